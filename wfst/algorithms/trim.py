"""Keep part of a machine."""

import numpy as np

from ..construction import offsets_of
from ..fst import Fst
from ..jit import jit
from .structure import accessible, coaccessible


def trim(fst: Fst) -> Fst:
    """`fst` without zero-weight arcs and states on no accepting path. Linear time."""
    fst = without_zero_arcs(fst)
    return keep_states(fst, accessible(fst) & coaccessible(fst))


def without_zero_arcs(fst: Fst) -> Fst:
    return keep_arcs(fst, ~fst._semiring.is_zero(fst._weights))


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
    offsets = np.zeros(len(states) + 1, np.int64)
    arcs, targets = np.empty(fst.num_arcs, np.int64), np.empty(fst.num_arcs, np.int32)
    _select(fst._offsets, fst._targets, states, numbers, offsets, arcs, targets)
    arcs, names = arcs[: offsets[-1]], fst._state_names
    return Fst._trusted(
        offsets,
        fst._ilabels.take(arcs),
        fst._olabels.take(arcs),
        targets[: len(arcs)].copy(),
        fst._weights.take(arcs),
        fst._finals.take(states),
        numbers[fst._start],
        fst._table,
        fst._semiring,
        names and tuple(names[state] for state in states.tolist()),
    )


@jit
def _select(
    offsets: np.ndarray,
    targets: np.ndarray,
    states: np.ndarray,
    numbers: np.ndarray,
    new_offsets: np.ndarray,
    arcs: np.ndarray,
    new_targets: np.ndarray,
) -> None:
    count = 0
    for i in range(len(states)):
        for arc in range(offsets[states[i]], offsets[states[i] + 1]):
            arcs[count], new_targets[count] = arc, numbers[targets[arc]]
            count += new_targets[count] >= 0
        new_offsets[i + 1] = count
