"""Acceptors of a sequence that is known only up to weighted alternatives."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wfst.builders.checks import checked_alphabet, checked_rows, checked_string
from wfst.builders.string_map import prefix_tree
from wfst.fst import Fst
from wfst.semiring import LOG, REAL, Semiring
from wfst.symbols import FIRST_SYMBOL_ID, Symbol, SymbolTable

from ..errors import InputError, InputTypeError

Weighted = Mapping[Any, float] | Iterable[tuple[Any, float]]

_BASES = "ACGT"
_IUPAC = {
    **{base: base for base in _BASES},
    **{"U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"},
    **{"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT"},
}
_IUPAC_GAPS = "-."


def from_nbest(
    hypotheses: Weighted, *, semiring: Semiring = REAL, scale: float = 1.0, normalize: bool = True
) -> Fst:
    """The acceptor of a list of weighted hypotheses, such as a recogniser's. Linear time.

    Args:
        hypotheses: (hypothesis, weight) pairs, or a mapping. A hypothesis is a sequence of
            tokens, or a str that is split at whitespace.
        semiring: REAL if the weights are probabilities, or LOG if they are costs (−ln p).
        scale: The positive power to which each probability is raised.
        normalize: Make the probabilities sum to 1, after scaling.

    Example:
        >>> import wfst
        >>> heard = wfst.from_nbest([("call home", 3), ("call Rome", 1)])
        >>> heard.weight(["call", "home"])
        0.75
    """
    if not isinstance(scale, Real) or not 0 < scale < math.inf:
        raise InputError(f"scale must be a positive number, not {scale!r}")
    rows = checked_rows(hypotheses, "hypotheses", "(hypothesis, weight)")
    paths = []
    for text, weight in _distribution(rows, "hypotheses", semiring, normalize, scale):
        tokens = text.split() if isinstance(text, str) else checked_string(text, "a hypothesis")
        paths.append((zip(tokens, tokens, strict=True), weight))
    return prefix_tree(paths, semiring)


def confusion_network(
    slots: Iterable[Weighted], *, semiring: Semiring = REAL, normalize: bool = True
) -> Fst:
    """A chain acceptor that reads one symbol from each slot. Linear time.

    Args:
        slots: For each position, a mapping or (symbol, weight) pairs, with EPSILON for "nothing
            here".
        semiring: REAL if the weights are probabilities, or LOG if they are costs (−ln p).
        normalize: Make the probabilities of each slot sum to 1.

    Example:
        >>> import wfst
        >>> heard = wfst.confusion_network([{"please": 1, wfst.EPSILON: 1}, {"call": 3, "tall": 1}])
        >>> heard.weight(["call"])
        0.375
    """
    _require_probabilities(semiring)
    slots = list(slots)
    arcs = []
    for index, slot in enumerate(slots):
        what = f"slots[{index}]"
        rows = checked_rows(slot, what, "(symbol, weight)")
        for symbol, weight in _distribution(rows, what, semiring, normalize):
            arcs.append((index, index + 1, symbol, symbol, weight))
    return Fst.from_arcs(arcs, finals=[len(slots)], semiring=semiring)


def profile(matrix: ArrayLike, alphabet: Sequence[Symbol], *, normalize: bool = True) -> Fst:
    """A REAL chain that reads alphabet[j] at position i with weight matrix[i, j]. Linear time.

    Args:
        matrix: Counts or frequencies, not log-odds, with a row for each position and a column for
            each symbol. No row may be all zero.
        alphabet: The symbol of each column, in order. A str has a symbol per character.
        normalize: Make each row sum to 1.

    Example:
        >>> import wfst
        >>> wfst.profile([[3, 1], [0, 4]], "AC").weight("AC")
        0.75
    """
    symbols = checked_alphabet(alphabet)
    if not hasattr(alphabet, "__getitem__") or len(symbols) != len(alphabet):
        raise InputError(f"alphabet must name each column once, in order, not {alphabet!r:.60}")
    weights = np.asarray(matrix, dtype=np.float64)
    if weights.ndim != 2 or weights.shape[1] != len(symbols):
        raise InputError(
            f"matrix must have a row per position and a column for each of {len(symbols)} "
            f"symbols, but has shape {weights.shape}"
        )
    for row, column in np.argwhere(~np.isfinite(weights) | (weights < 0))[:1]:
        raise InputError(
            f"matrix[{row}, {column}] is {weights[row, column]}; expected a count or a frequency"
        )
    for row in np.flatnonzero(~weights.any(axis=1))[:1]:
        raise InputError(f"row {row} of matrix is all zero; each position needs a symbol")
    if normalize:
        weights = weights / weights.sum(axis=1, keepdims=True)
    positions, columns = np.nonzero(weights)
    labels = columns + FIRST_SYMBOL_ID
    finals = np.append(np.zeros(len(weights)), 1.0)
    table = SymbolTable(symbols)
    return Fst._from_ids(
        positions, positions + 1, labels, labels, weights[weights > 0], finals, 0, table, REAL
    )


def iupac(sequence: str) -> Fst:
    """A REAL chain over ACGT in which each IUPAC code is an even choice among its bases.

    Takes linear time.

    Args:
        sequence: Nucleotide codes, such as R for A or G, and N for any base. Letter case is
            ignored, U is read as T, and the gaps `-` and `.` as nothing.

    Example:
        >>> import wfst
        >>> wfst.iupac("GRN").weight("GAT")
        0.125
    """
    if not isinstance(sequence, str):
        raise InputTypeError(f"sequence must be a str, not {type(sequence).__name__}")
    known = {*_IUPAC, *map(str.lower, _IUPAC), *_IUPAC_GAPS}
    if unknown := set(sequence) - known:
        position = min(map(sequence.index, unknown))
        raise InputError(
            f"{sequence[position]!r} at position {position} is not an IUPAC nucleotide code "
            f"({''.join(_IUPAC)})"
        )
    allowed = np.zeros((128, len(_BASES)))
    for code, bases in _IUPAC.items():
        allowed[ord(code)] = [base in bases for base in _BASES]
    rows = allowed[np.frombuffer(sequence.upper().encode(), dtype=np.uint8)]
    return profile(rows[rows.any(axis=1)], _BASES)


def _require_probabilities(semiring: Semiring) -> None:
    if semiring not in (REAL, LOG):
        raise InputError(f"semiring must be REAL (probabilities) or LOG (costs), not {semiring!r}")


def _distribution(
    rows: list[Any], what: str, semiring: Semiring, normalize: bool, scale: float = 1.0
) -> list[tuple[Any, float]]:
    """The (alternative, weight) rows that are possible, scaled and normalised."""
    _require_probabilities(semiring)
    are_costs = semiring == LOG
    for alternative, weight in rows:
        if not isinstance(weight, Real):
            raise InputTypeError(
                f"{what}: the weight of {alternative!r} is {weight!r}, not a number"
            )
        if not (float(weight) > -math.inf if are_costs else 0 <= float(weight) < math.inf):
            expected = "a cost" if are_costs else "a probability; semiring=LOG takes costs (−ln p)"
            raise InputError(f"{what}: the weight {weight} of {alternative!r} is not {expected}")
    possible = [(item, float(weight)) for item, weight in rows if weight != semiring.zero]
    if not possible:
        raise InputError(f"{what} needs at least one alternative with a probability above 0")
    weights = np.array([weight for _, weight in possible])
    if are_costs:
        weights *= scale
        if normalize:
            weights -= weights.min()
            weights += np.log(np.exp(-weights).sum())
    elif normalize:
        weights = (weights / weights.max()) ** scale
        weights /= weights.sum()
    else:
        weights **= scale
    return [(item, weight) for (item, _), weight in zip(possible, weights.tolist(), strict=True)]
