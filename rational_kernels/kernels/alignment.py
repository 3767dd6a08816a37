"""The local alignment kernel of Saigo, Vert, Ueda and Akutsu (2004)."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wfst import ANY, EPSILON, Fst

from ..inputs.alphabets import Alphabet, resolve_alphabet
from ..runtime.checks import check_number
from ..runtime.errors import InputError
from .substitution import is_blosum62, scores_of
from .transducer import DirectKernel

_LARGEST_EXPONENT = 700  # for exp() in float64


@dataclass(eq=False, repr=False, kw_only=True)
class LocalAlignment(DirectKernel):
    """The logarithm of 1 + Σ exp(beta · score) over all local alignments, with affine gaps.

    It is not known to be positive definite; see `check_pds` and `GramRepair`.

    Args:
        matrix: The substitution scores: "blosum62", a dict from pairs of letters to scores, or the
            text of a table in NCBI's layout. Unless an alphabet is given, its letters are the
            alphabet.
        gap_open: The cost of a gap's first letter, in the units of the scores. At least 0.
        gap_extend: The cost of each further letter. At least 0.
        beta: Above 0, and at most 700 divided by the size of any score or cost. The larger it is,
            the nearer the value is to beta times the Smith-Waterman score.
        (inherited Args)

    Example:
        >>> import rational_kernels as rk
        >>> round(rk.LocalAlignment().value("W", "W"), 3)  # ln(1 + exp(0.5 × 11))
        5.504
    """

    matrix: str | Mapping[tuple[str, str], float] = "blosum62"
    gap_open: float = 11.0
    gap_extend: float = 1.0
    beta: float = 0.5
    log: bool = True

    _name = "alignment"

    @property
    def transducer(self) -> Fst:
        """The transducer U with one path for each local alignment, the empty one included."""
        return self._machine

    @property
    def _alphabet(self) -> Alphabet:
        if self.alphabet is None and is_blosum62(self.matrix):
            return resolve_alphabet("protein")
        return super()._alphabet or resolve_alphabet(sorted({a for a, _ in scores_of(self.matrix)}))

    def _build(self) -> Fst:
        beta = check_number("beta", self.beta, above=0)

        def weight(score: float) -> float:
            if abs(beta * score) > _LARGEST_EXPONENT:
                raise InputError(
                    f"beta times a score must be within ±{_LARGEST_EXPONENT}, got {beta:g} × "
                    f"{score:g}; lower beta"
                )
            return math.exp(beta * score)

        opening = weight(-check_number("gap_open", self.gap_open, least=0))
        extension = weight(-check_number("gap_extend", self.gap_extend, least=0))
        y_before, x_before, aligned, x_gap, y_gap, ready, y_after, x_after = range(8)
        in_x, in_y, neither = (ANY, EPSILON), (EPSILON, ANY), (EPSILON, EPSILON)
        # Where both inputs are skipped, one goes first, so that each alignment has one path.
        arcs: list[tuple[Any, ...]] = [
            (y_before, y_before, *in_y),
            (y_before, x_before, *neither),
            (x_before, x_before, *in_x),
            *((state, ready, *neither) for state in (x_before, aligned, x_gap, y_gap)),
            *((ready, aligned, a, b, weight(score)) for a, b, score in self._scores()),
            (aligned, x_gap, *in_x, opening),
            (x_gap, x_gap, *in_x, extension),
            *((state, y_gap, *in_y, opening) for state in (aligned, x_gap)),
            (y_gap, y_gap, *in_y, extension),
            (aligned, y_after, *neither),
            (y_after, y_after, *in_y),
            (y_after, x_after, *neither),
            (x_after, x_after, *in_x),
        ]
        return Fst.from_arcs(arcs, finals=[x_before, x_after])

    def _scores(self) -> list[tuple[str, str, float]]:
        alphabet, given = self._alphabet, scores_of(self.matrix)
        scores = {(alphabet.fold(a), alphabet.fold(b)): s for (a, b), s in given.items()}
        scores.update(given.items())  # a pair that is spelt exactly wins over a folded one
        pairs = list(itertools.product(alphabet.letters, repeat=2))
        if missing := [pair for pair in pairs if pair not in scores]:
            raise InputError(
                f"the matrix has no score for {missing[0]!r}; it needs one for each pair of letters"
            )
        return [(a, b, scores[a, b]) for a, b in pairs]
