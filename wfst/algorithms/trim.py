"""Keep part of a machine."""

from typing import Any

import numpy as np

from ..allocation import new_arcs
from ..construction import offsets_of
from ..fst import Fst
from ..weighted_loop import weighted_loop
from .structure import look_ahead, useful


def trim(fst: Fst) -> Fst:
    """`fst` without zero-weight arcs and states on no accepting path. Linear time."""
    fst = without_zero_arcs(fst)
    return keep_states(fst, useful(fst))


def without_zero_arcs(fst: Fst) -> Fst:
    return keep_arcs(fst, fst._semiring.is_nonzero(fst._weights))


def keep_arcs(fst: Fst, kept: np.ndarray) -> Fst:
    """`fst` with all its states, and the arcs that the mask selects."""
    if kept.all():
        return fst
    return take_arcs(fst, np.flatnonzero(kept), offsets_of(kept)[fst._offsets])


def take_arcs(fst: Fst, arcs: np.ndarray, offsets: np.ndarray) -> Fst:
    """`fst` with the arcs of these indices, divided among its states by `offsets`."""
    return fst._replace(
        offsets=offsets,
        ilabels=fst._ilabels.take(arcs),
        olabels=fst._olabels.take(arcs),
        targets=fst._targets.take(arcs),
        weights=fst._weights.take(arcs),
    )


def keep_states(fst: Fst, kept: np.ndarray) -> Fst:
    """The states that the mask selects, renumbered in order. Empty if the start is not one."""
    if kept.all():
        return fst
    return select_states(fst, np.flatnonzero(kept).astype(np.int32))


def select_states(fst: Fst, states: np.ndarray) -> Fst:
    """The machine whose state i is `states[i]` (distinct int32), with the arcs among those."""
    numbers = np.full(fst.num_states, -1, np.int32)
    numbers[states] = np.arange(len(states), dtype=np.int32)
    if not len(states) or numbers[fst._start] < 0:
        return Fst._empty(fst._table, fst._semiring)
    room = int(np.diff(fst._offsets).take(states).sum())
    offsets, names = np.zeros(len(states) + 1, np.int64), fst._state_names
    columns = (fst._ilabels, fst._olabels, fst._targets, fst._weights)
    selected = new_arcs(room, fst._semiring.dtype)
    _select(fst._semiring, fst._offsets, columns, states, numbers, offsets, selected)
    ilabels, olabels, targets, weights = (column[: offsets[-1]] for column in selected)
    return Fst._trusted(
        offsets,
        ilabels,
        olabels,
        targets,
        weights,
        fst._finals.take(states),
        numbers[fst._start],
        fst._table,
        fst._semiring,
        names and tuple(names[state] for state in states.tolist()),
    )


@weighted_loop
def _select(
    ring: Any,
    offsets: np.ndarray,
    columns: tuple[np.ndarray, ...],
    states: np.ndarray,
    numbers: np.ndarray,
    new_offsets: np.ndarray,
    selected: tuple[np.ndarray, ...],
) -> None:
    ilabels, olabels, targets, weights = columns
    new_ilabels, new_olabels, new_targets, new_weights = selected
    count = 0
    for place in range(len(states)):
        look_ahead(offsets, ilabels, states, place, len(states))
        look_ahead(offsets, olabels, states, place, len(states))
        look_ahead(offsets, targets, states, place, len(states))
        look_ahead(offsets, weights, states, place, len(states))
        for arc in range(np.uint64(offsets[states[place]]), np.uint64(offsets[states[place] + 1])):
            at, target = np.uint64(count), numbers[np.uint32(targets[arc])]
            new_ilabels[at], new_olabels[at] = ilabels[arc], olabels[arc]
            new_targets[at], new_weights[at] = target, weights[arc]
            count += int(target >= 0)
        new_offsets[place + 1] = count
