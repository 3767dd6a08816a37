"""The window kernels of sequence biology."""

import math
from dataclasses import dataclass, field
from typing import Any

from wfst import ANY, EPSILON, SAME, Fst, Mark

from ..inputs.alphabets import resolve_alphabet
from ..runtime.checks import check_int
from .factored import CatalogueKernel
from .ngrams import windowed

GAP = Mark("_")
MAX_WINDOW = 64


@dataclass(eq=False, repr=False)
class Mismatch(CatalogueKernel):
    """Each stretch of k letters counts for every k-mer that differs from it in at most m places.

    The alphabet is "dna" unless another is given, and cannot be None.

    Args:
        k: The length in letters, from 1 to 64.
        m: The most letters that may differ, from 0 to k.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.Mismatch(3, 1).value("ACG", "ACT")  # both are near ACA, ACC, ACG and ACT
        4.0
    """

    k: int = 5
    m: int = 1
    alphabet: str | tuple[str, ...] | None = field(default="dna", kw_only=True)

    def _build(self) -> Fst:
        k = check_int("k", self.k, 1, MAX_WINDOW)
        m = check_int("m", self.m, 0, k)
        letters = resolve_alphabet(self.alphabet).letters
        arcs = [
            ((place, used), (place + 1, used + (a != b)) if place + 1 < k else "end", a, b, 1.0)
            for place in range(k)
            for used in range(min(place, m) + 1)
            for a in letters
            for b in (letters if used < m else [a])
        ]
        return windowed(arcs, (0, 0), "end")


@dataclass(eq=False, repr=False)
class GappyPair(CatalogueKernel):
    """Pairs of k-mers up to m letters apart, with a feature for each pair and distance.

    Args:
        k: The length of each k-mer, from 1 to 64.
        m: The most letters between the two, from 0 to 1,000.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.GappyPair(1, 2).value("ACG", "ATG")  # A_G
        1.0
    """

    k: int = 1
    m: int = 2

    def _build(self) -> Fst:
        k, m = check_int("k", self.k, 1, MAX_WINDOW), check_int("m", self.m, 0)
        arcs: list[tuple[Any, ...]] = [(i, i + 1, SAME, SAME, 1.0) for i in range(2 * k)]
        for gap in range(1, m + 1):
            arcs.append((("gap", gap - 1) if gap > 1 else k, ("gap", gap), ANY, GAP, 1.0))
            arcs.append((("gap", gap), k + 1, SAME, SAME, 1.0))
        return windowed(arcs, 0, 2 * k)


@dataclass(eq=False, repr=False)
class GappedKmer(CatalogueKernel):
    """Every way to keep k letters of a window of `length` and blank out the others (gkm).

    The alphabet is "dna" unless another is given.

    Args:
        length: The width of the window in letters, from 1 to 64.
        k: How many of its letters are kept, from 1 to `length`.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.GappedKmer(4, 2).value("ACGT", "ACGA")  # AC__, A_G_ and _CG_
        3.0
    """

    length: int = 10
    k: int = 6
    alphabet: str | tuple[str, ...] | None = field(default="dna", kw_only=True)

    _name = "gkm"

    def _build(self) -> Fst:
        length = check_int("length", self.length, 1, MAX_WINDOW)
        k = check_int("k", self.k, 1, length)
        arcs: list[tuple[Any, ...]] = []
        for kept in range(k + 1):
            for blank in range(length - k + 1):
                if kept < k:
                    arcs.append(((kept, blank), (kept + 1, blank), SAME, SAME, 1.0))
                if blank < length - k:
                    arcs.append(((kept, blank), (kept, blank + 1), ANY, GAP, 1.0))
        return windowed(arcs, (0, 0), (k, length - k))


@dataclass(eq=False, repr=False)
class WeightedDegree(CatalogueKernel):
    """Stretches of 1 to `degree` letters at the same position; one of k weighs degree − k + 1.

    Args:
        degree: The longest stretch in letters, from 1 to 1,000.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> round(rk.WeightedDegree(2).value("ACG", "ACT"), 6)  # A and C weigh 2, and AC 1
        5.0
    """

    degree: int = 3

    def _build(self) -> Fst:
        degree = check_int("degree", self.degree, 1)
        arcs: list[tuple[Any, ...]] = [(0, 0, ANY, GAP, 1.0), (degree, degree, ANY, EPSILON, 1.0)]
        for done in range(degree):
            arcs.append((done, degree, SAME, SAME, math.sqrt(degree - done)))
            if done + 1 < degree:
                arcs.append((done, done + 1, SAME, SAME, 1.0))
        return Fst.from_arcs(arcs, finals=[degree])
