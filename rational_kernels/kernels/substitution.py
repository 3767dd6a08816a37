"""Substitution matrices: the score for aligning one letter with another.

BLOSUM62 is that of Henikoff and Henikoff (1992), in half bits.
"""

from collections.abc import Mapping
from typing import Any

from ..runtime.checks import check_number
from ..runtime.errors import InputError

BLOSUM62 = """
   A  R  N  D  C  Q  E  G  H  I  L  K  M  F  P  S  T  W  Y  V
A  4
R -1  5
N -2  0  6
D -2 -2  1  6
C  0 -3 -3 -3  9
Q -1  1  0  0 -3  5
E -1  0  0  2 -4  2  5
G  0 -2  0 -1 -3 -2 -2  6
H -2  0  1 -1 -3  0  0 -2  8
I -1 -3 -3 -3 -1 -3 -3 -4 -3  4
L -1 -2 -3 -4 -1 -2 -3 -4 -3  2  4
K -1  2  0 -1 -3  1  1 -2 -1 -3 -2  5
M -1 -1 -2 -3 -1  0 -2 -3 -2  1  2 -1  5
F -2 -3 -3 -3 -2 -3 -3 -3 -1  0  0 -3  0  6
P -1 -2 -2 -1 -3 -1 -1 -2 -2 -3 -3 -1 -2 -4  7
S  1 -1  1  0 -1  0  0  0 -1 -2 -2  0 -1 -2 -1  4
T  0 -1  0 -1 -1 -1 -1 -2 -2 -1 -1 -1 -1 -2 -1  1  5
W -3 -3 -4 -4 -2 -2 -3 -2 -2 -3 -2 -3 -1  1 -4 -3 -2 11
Y -2 -2 -2 -3 -2 -1 -2 -3  2 -1 -1 -2 -1  3 -3 -2 -2  2  7
V  0 -3 -3 -3 -1 -2 -2 -3 -3  3  1 -2  1 -1 -2 -2  0 -3 -1  4
"""

Scores = dict[tuple[str, str], float]


def is_blosum62(matrix: Any) -> bool:
    return isinstance(matrix, str) and matrix.lower() == "blosum62"


def scores_of(matrix: Any) -> Scores:
    """From a name, the text of a table or a mapping of pairs. One order stands for both."""
    table = BLOSUM62 if is_blosum62(matrix) else matrix
    given = _parse(table) if isinstance(table, str) else table
    if not (isinstance(given, Mapping) and given):
        raise InputError(
            "matrix must be 'blosum62', a dict such as {('A', 'C'): -1, ...} or the text of a "
            f"table in NCBI's layout, got {matrix!r:.40}"
        )
    scores = {}
    for pair, score in given.items():
        if not (isinstance(pair, tuple) and [isinstance(s, str) for s in pair] == [True, True]):
            raise InputError(f"matrix must be keyed by pairs such as ('A', 'C'), got {pair!r:.40}")
        scores[pair] = check_number(f"the score of {pair!r}", score)
    return {(b, a): score for (a, b), score in scores.items()} | scores


def _parse(text: str) -> Scores:
    """A line of letters, and then lines of a letter and its scores."""
    rows = [line.split() for line in text.splitlines() if line.strip() and line.strip()[0] != "#"]
    scores = {}
    for letter, *cells in rows[1:]:
        try:
            for place, cell in enumerate(cells):
                scores[letter, rows[0][place]] = float(cell)
        except (ValueError, IndexError):
            raise InputError(
                f"the matrix's row {letter!r:.20} must hold at most {len(rows[0])} numbers, one "
                f"for each letter of the first line, got {' '.join(cells)!r:.60}"
            ) from None
    return scores
