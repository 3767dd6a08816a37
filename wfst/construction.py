"""Check what a machine is built from. Compiled loops trust the result and check no bounds."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .errors import InputError, InputTypeError, SizeLimitError
from .semiring import Semiring, check_is_semiring
from .symbols import ANY_ID, SAME_ID, Label, SymbolTable, number_labels

MAX_STATES = 2**31 - 2
MAX_SIZE = 50_000_000  # the usual limit on a result that can explode
Finals = Mapping[int, Any] | Iterable[int]
Fields = tuple[Any, ...]  # the arguments of Fst._trusted


def fields_from_ids(
    sources: Any,
    targets: Any,
    ilabels: Any,
    olabels: Any,
    weights: Any,
    finals: Any,
    start: int,
    table: SymbolTable,
    semiring: Semiring,
) -> Fields:
    check_is_semiring(semiring)
    weights, finals = semiring.array(weights), semiring.array(finals)
    states = len(finals)
    sources, targets = indices(sources, states, "state"), indices(targets, states, "state")
    ilabels, olabels = (indices(ids, len(table.labels), "label") for ids in (ilabels, olabels))
    columns = [targets, ilabels, olabels, weights]
    if any(len(column) != len(sources) for column in columns):
        raise InputError(
            "sources, targets, inputs, outputs and weights must be equally long, not "
            + ", ".join(str(len(column)) for column in (sources, *columns))
        )
    if not (0 <= start < states or (start == -1 and not states)):
        raise InputError(f"the start state {start} is not one of the machine's {states} states")
    unpaired = (ilabels == SAME_ID) != (olabels == SAME_ID)
    if unpaired.any():
        arc = np.argmax(unpaired)
        raise InputError(
            f"the arc {sources[arc]} → {targets[arc]} is labelled {table.label_of(ilabels[arc])!r}:"
            f"{table.label_of(olabels[arc])!r}, but SAME pairs only with SAME; use ANY instead"
        )
    if (sources[1:] < sources[:-1]).any():
        order = np.argsort(sources, kind="stable")
        targets, ilabels, olabels, weights = (column[order] for column in columns)
    offsets = offsets_of(np.bincount(sources, minlength=states))
    return offsets, ilabels, olabels, targets, weights, finals, int(start), table, semiring


def fields_from_arrays(
    sources: Any,
    targets: Any,
    inputs: Any,
    outputs: Any,
    weights: Any,
    labels: Iterable[Label],
    start: int | None,
    finals: Finals,
    semiring: Semiring,
) -> Fields:
    table, ids = number_labels(labels)
    ilabels, olabels = (ids[indices(side, len(ids), "label index")] for side in (inputs, outputs))
    return _with_finals(sources, targets, ilabels, olabels, weights, finals, start, table, semiring)


def fields_from_arcs(
    arcs: Iterable[Any], start: int | None, finals: Finals, semiring: Semiring
) -> Fields:
    check_is_semiring(semiring)
    rows = []
    for arc in arcs:
        if not isinstance(arc, tuple | list) or len(arc) not in (4, 5):
            raise InputError(f"an arc is (source, target, input, output[, weight]), not {arc!r}")
        rows.append(arc if len(arc) == 5 else (*arc, semiring.one))
    sources, targets, inputs, outputs, weights = ([row[i] for row in rows] for i in range(5))
    table, ids = number_labels(inputs + outputs)
    ilabels, olabels = ids[: len(rows)], ids[len(rows) :]
    return _with_finals(sources, targets, ilabels, olabels, weights, finals, start, table, semiring)


def fields_from_string(string: Iterable[Label], semiring: Semiring) -> Fields:
    check_is_semiring(semiring)
    if isinstance(string, bytes | set | frozenset | Mapping) or not isinstance(string, Iterable):
        raise InputTypeError(
            f"a string is a str or a sequence of symbols, not {type(string).__name__}"
        )
    table, ids = number_labels(string)
    if ANY_ID in ids or SAME_ID in ids:
        raise InputError(
            "a string holds symbols, not the wildcards ANY and SAME; use Fst.from_arcs"
        )
    offsets = np.arange(len(ids) + 2)
    offsets[-1] = len(ids)
    finals = semiring.zeros(len(ids) + 1)
    finals[-1] = semiring.one
    targets = np.arange(1, len(ids) + 1, dtype=np.int32)
    return (
        offsets,
        ids,
        ids,
        targets,
        semiring.full(len(ids), semiring.one),
        finals,
        0,
        table,
        semiring,
    )


def offsets_of(counts: np.ndarray | Sequence[int]) -> np.ndarray:
    """Where each piece starts when pieces of these lengths are laid end to end, and the total."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def indices(values: Any, bound: int, what: str) -> np.ndarray:
    """A new int32 array of `values`, each checked to be a whole number below `bound`."""
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"expected a flat list with one {what} each, not shape {array.shape}")
    if len(array):
        if array.dtype.kind not in "iu":
            wrong = next((v for v in values if type(v) is not int), max(array.tolist(), key=str))
            raise InputTypeError(
                f"a {what} must be an integer from 0 to {bound - 1}, not {wrong!r}"
            )
        for extreme in (array.min(), array.max()):
            if not 0 <= extreme < bound:
                raise InputError(f"a {what} must be from 0 to {bound - 1}, not {extreme}")
    return array.astype(np.int32)


def check_limit(limit: int, name: str) -> int:
    """A size limit given by the caller, as an int that int32 state and arc numbers can reach."""
    if not isinstance(limit, (int, np.integer)) or limit < 0:
        raise InputError(f"{name} must be an integer of at least 0, not {limit!r}")
    return min(operator.index(limit), MAX_STATES - 1)


def _with_finals(
    sources: Any,
    targets: Any,
    ilabels: np.ndarray,
    olabels: np.ndarray,
    weights: Any,
    finals: Finals,
    start: int | None,
    table: SymbolTable,
    semiring: Semiring,
) -> Fields:
    check_is_semiring(semiring)
    if not isinstance(finals, Iterable):
        raise InputTypeError(
            f"finals must be {{state: weight}} or a list of states, not {finals!r}"
        )
    if start is None:
        if np.size(sources) or list(finals):
            raise InputError("start=None is only for the machine with no arcs and no final states")
        return fields_from_ids([], [], [], [], [], [], -1, table, semiring)
    named = [indices(s, MAX_STATES, "state") for s in (sources, targets, list(finals), [start])]
    sources, targets, final_states, _ = named
    states = 1 + max(int(column.max(initial=0)) for column in named)
    if states > 10**7 + 100 * sum(map(len, named)):
        raise SizeLimitError(
            f"state {states - 1} would make a machine of {states:,} states, nearly all unused; "
            "number the states from 0"
        )
    dense = semiring.zeros(states)
    dense[final_states] = (
        semiring.array(finals.values())
        if isinstance(finals, Mapping)
        else semiring.full(len(final_states), semiring.one)
    )
    if weights is None:
        weights = semiring.full(len(sources), semiring.one)
    return fields_from_ids(
        sources, targets, ilabels, olabels, weights, dense, start, table, semiring
    )
