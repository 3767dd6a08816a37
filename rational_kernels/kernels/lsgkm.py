"""The kernels of LS-GKM (Lee, 2016; Ghandi et al., 2014), each drawn as one transducer U."""

import math
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal

import numpy as np

from wfst import ANY, EPSILON, SAME, Fst

from ..engine.windows.form import blank_weights
from ..inputs.collection import Inputs
from ..runtime.checks import check_flag, check_int, check_number, refusal
from ..runtime.run import Run
from .algebra import Normalized
from .base import Kernel
from .elementwise import Elementwise
from .sequence import SequenceKernel
from .transducer import TransducerKernel

GAUSSIAN, WEIGHTED = (3, 5), (4, 5)  # types
_LONGEST, _LONGEST_HALF_LIFE = 20, 10_000


@dataclass(eq=False, repr=False)
class LsGkm(Elementwise):
    """The DNA kernels of LS-GKM, with its parameters and defaults. They are normalised.

    Each sums a function of the number of mismatches over all pairs of windows. Ignoring pairs with
    more than d makes most of them slightly indefinite. A letter such as N is a mismatch.

    Args:
        t: The type: 0 counts gapped k-mers; 1 and 2 estimate the counts of whole windows from
            those, by the full and by the truncated filter; 4 is 2 with more weight on the middle
            of a sequence; 3 and 5 are exp(gamma (K − 1)) of 2 and 4.
        length: The width of the window in letters, from 1 to 20.
        k: How many of its letters are informative, from 1 to `length`.
        d: The most mismatches that count, from 0 to `length`.
        gamma: Above 0, for types 3 and 5.
        M: For types 4 and 5, the weight of the middle window, from 1 to 255. Weights fall to 1.
        H: For types 4 and 5, the distance in letters over which the weight halves, up to 10,000.
        both_strands: Count a window's reverse complement as that window.

    Example:
        >>> import rational_kernels as rk
        >>> round(rk.LsGkm().value("ACGTTGCATGCCATGA", "ACGTTGCTTGCCATGA"), 5)
        0.27331
    """

    t: Literal[0, 1, 2, 3, 4, 5] = 2
    length: int = 11
    k: int = 7
    d: int = 3
    _: KW_ONLY
    gamma: float = 1.0
    M: int = 50
    H: float = 50.0
    both_strands: bool = True

    _name = "lsgkm"
    _is_normalized = True
    _features_hint = (
        ". GappedKmer has those of type 0. Types 0, 1, 2 and 4 can be explained without them, up "
        "to a length of 16"
    )

    @property
    def is_pds(self) -> bool:
        """Only type 0 with d of at least length − k is positive definite by construction."""
        return self.t == 0 and self.d >= self.length - self.k

    @property
    def transducer(self) -> Fst:
        """U, which gives the kernel on one strand before position weights and normalising."""
        return _transducer(_pair_values(self.t, self.length, self.k)[: self.d + 1], self.length)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__.pop("_inner", None)
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_inner"}

    def _validate(self) -> None:
        check_int("t", self.t, 0, 5)
        length = check_int("length", self.length, 1, _LONGEST)
        check_int("k", self.k, 1, length)
        check_int("d", self.d, 0, length)
        check_number("gamma", self.gamma, above=0)
        check_int("M", self.M, 1, 255)
        if check_number("H", self.H, above=0) > _LONGEST_HALF_LIFE:
            raise refusal("H", f"be at most {_LONGEST_HALF_LIFE:,}", self.H)
        check_flag("both_strands", self.both_strands)

    @cached_property
    def _inner(self) -> Kernel:
        self._validate()
        weights = None
        if self.t in WEIGHTED:
            distances = np.arange(self.H * math.log2(self.M) + 2)
            decayed = np.floor(self.M * 2 ** (-distances / self.H))
            weights = np.minimum(self.M, decayed + 1).tolist()
        options: dict[str, Any] = {"both_strands": self.both_strands, "position_weights": weights}
        return Normalized(TransducerKernel(self.transducer, alphabet="dna", **options))

    @property
    def _raw(self) -> Kernel:
        return self if self.t in GAUSSIAN else self._inner._raw

    def _overwrite(self, values: np.ndarray, run: Run) -> np.ndarray:
        return super()._overwrite(values, run) if self.t in GAUSSIAN else values

    def _apply(self, values: np.ndarray) -> np.ndarray:
        return np.exp(self.gamma * (values - 1))

    def _terms(self) -> list[tuple[str, SequenceKernel]] | None:
        return None if self.t in GAUSSIAN else self._inner._terms()

    def _leaf_scales(self, diagonals: np.ndarray, x: Inputs) -> np.ndarray:
        return self._inner._leaf_scales(diagonals, x)


def _pair_values(t: int, length: int, k: int) -> list[float]:
    """What a pair of windows adds, by its number of mismatches."""
    comb, every = math.comb, range(length + 1)
    if t == 0:
        return [float(comb(length - m, k)) for m in every]
    estimate = [
        sum(
            (-1) ** i * 3 ** (j - i) * comb(m, i) * comb(length - m, j - i)
            for j in range(k + 1)
            for i in range(j + 1)
        )
        for m in every
    ]
    if t != 1:
        estimate = [*takewhile(lambda value: value > 0, estimate), *[0] * length]

    def overlap(m: int) -> int:
        """Σ over windows z of the estimates for u and v, which differ at m places.

        z follows u at a of those, v at b and neither at the rest. It leaves both at c others.
        """
        return sum(
            comb(m, a) * comb(m - a, b) * 2 ** (m - a - b) * comb(length - m, c) * 3**c
            * estimate[m - a + c] * estimate[m - b + c]
            for a in range(m + 1)
            for b in range(m - a + 1)
            for c in range(length - m + 1)
        )  # fmt: skip

    return [float(Fraction(overlap(m), 16**length)) for m in every]


def _transducer(values: list[float], length: int) -> Fst:
    """Skips in x and then in y, matches or blanks out each place of a window, and skips again.

    The window's states are a grid from `first` to `last`, by place and by the blanks so far.
    """
    weights = blank_weights(np.pad(values, (0, length + 1 - len(values))))
    width, first, last = len(weights), 2, 2 + (length + 1) * len(weights)
    arcs: list[tuple[Any, ...]] = []
    for x_skips, after in ((0, first), (last, last + 2)):
        y_skips = x_skips + 1
        arcs += [(x_skips, x_skips, ANY, EPSILON), (x_skips, y_skips, EPSILON, EPSILON)]
        arcs += [(y_skips, y_skips, EPSILON, ANY), (y_skips, after, EPSILON, EPSILON)]
    for state in range(first, last - width):
        arcs.append((state, state + width, SAME, SAME))
        if (state - first) % width + 1 < width:
            arcs.append((state, state + width + 1, ANY, ANY))
    arcs += [(last - width + j, last, EPSILON, EPSILON, w) for j, w in enumerate(weights) if w]
    return Fst.from_arcs(arcs, finals=[last + 2]).trim()
