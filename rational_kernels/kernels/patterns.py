"""Counts of the occurrences of patterns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wfst import ANY, EPSILON, REAL, SAME, Fst, Mark, iupac, regex
from wfst.interface import Symbol

from ..inputs.tokenize import split
from ..runtime.errors import InputError
from .factored import CatalogueKernel
from .ngrams import windowed


@dataclass(eq=False, repr=False)
class PatternCount(CatalogueKernel):
    """Occurrences of a string, a token list, or the strings of an acceptor (see `wfst.regex`).

    Each string that matches is a feature of its own, times its weight in the acceptor.

    Args:
        pattern: What to count. A string is split as the inputs are, and is taken literally.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> import wfst
        >>> rk.PatternCount(wfst.regex("ab*a")).value("aba abba", "abba")  # only abba is shared
        1.0
    """

    pattern: str | Sequence[Symbol] | Fst

    _name = "pattern"

    def _build(self) -> Fst:
        pattern = self.pattern
        if isinstance(pattern, str):
            pattern = split(pattern.lower() if self.lowercase else pattern, self.tokens)
        if isinstance(pattern, list | tuple):
            pattern = Fst.from_string(pattern)
        return windowed(_occurrences(_as_read(self, pattern, "pattern"), None), "start", "end")


@dataclass(eq=False, repr=False)
class Motifs(CatalogueKernel):
    """One feature for each of a list of regular expressions or acceptors: how often it occurs.

    Args:
        patterns: A non-empty list of acceptors or distinct expressions (see `wfst.regex`). With the
            DNA or RNA alphabet, an expression may use IUPAC codes, as in "TGASTCA".
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.Motifs(["TGASTCA"], alphabet="dna").value("TGACTCA", "ATGAGTCAT")
        1.0
    """

    patterns: Sequence[str | Fst]

    def _build(self) -> Fst:
        if not isinstance(self.patterns, list | tuple) or not self.patterns:
            raise InputError(f"patterns must be a non-empty list, got {self.patterns!r:.60}")
        arcs = []
        names: set[str] = set()
        for index, pattern in enumerate(self.patterns):
            name = pattern if isinstance(pattern, str) else f"motif {index}"
            if name in names:
                raise InputError(f"patterns lists {name!r} twice")
            names.add(name)
            acceptor = self._compile(pattern) if isinstance(pattern, str) else pattern
            arcs += _occurrences(_as_read(self, acceptor, f"pattern {name!r}"), Mark(name))
        return windowed(arcs, "start", "end")

    def _compile(self, pattern: str) -> Fst:
        alphabet = self._alphabet
        if alphabet is None:
            return regex(pattern)

        def spell(letter: str) -> str:
            folded = str(alphabet.fold(letter))
            if alphabet.complements is None or folded not in alphabet.codes or folded == "X":
                return folded
            return "".join(str(alphabet.fold(base)) for base in iupac(folded).symbols)

        def expand(match: re.Match[str]) -> str:
            """Escapes stay as they are; a letter or a [class] becomes a class of plain letters."""
            letters = re.sub(r"[A-Za-z]", lambda letter: spell(letter[0]), match[0])
            return {"\\": match[0], "[": letters}.get(match[0][0], f"[{letters}]")

        return regex(re.sub(r"\\.|\[[^]]*\]|[A-Za-z]", expand, pattern), alphabet=alphabet.letters)


def _as_read(kernel: CatalogueKernel, pattern: Any, name: str) -> Fst:
    """The acceptor, with its symbols folded as the kernel folds its inputs."""
    if not isinstance(pattern, Fst) or not pattern.is_acceptor:
        raise InputError(f"{name} must be text or an acceptor, got {pattern!r:.60}")
    if kernel.lowercase:
        pattern = pattern.map_labels(lambda s: s.lower() if isinstance(s, str) else s)
    if (alphabet := kernel._alphabet) is not None:
        pattern = pattern.map_labels(alphabet.fold)
        if strays := [s for s in pattern.symbols if s not in alphabet.letters]:
            raise InputError(f"{name} holds {strays[0]!r}, outside the {alphabet.name} alphabet")
    return pattern.to_semiring(REAL).trim()


def _occurrences(acceptor: Fst, tag: Mark | None) -> list[tuple[Any, ...]]:
    """Arcs from "start" to "end" that read a match, and write either it or only `tag`."""
    finals = acceptor.finals
    arcs: list[tuple[Any, ...]] = []
    has_arcs = {arc.source for arc in acceptor.arcs()}
    entered = {arc.target for arc in acceptor.arcs()}
    if acceptor.start in finals:
        arcs.append(("start", "end", EPSILON, tag or EPSILON, finals[acceptor.start]))
    for source, target, label, _, weight in acceptor.arcs():
        read = ANY if tag and label is SAME else label
        origins = ["start"] * (source == acceptor.start) + [(tag, source)] * (source in entered)
        for origin in origins:
            if target in has_arcs:
                arcs.append((origin, (tag, target), read, EPSILON if tag else label, weight))
            if target in finals:
                arcs.append((origin, "end", read, tag or label, weight * finals[target]))
    return arcs
