"""A machine as a graph: order, components and reachability, each in linear time."""

import numpy as np

from ..construction import offsets_of
from ..fst import Fst
from ..jit import jit
from ..prefetch import prefetch
from ..weighted_loop import loop_helper


def topological_order(fst: Fst) -> np.ndarray | None:
    """All states, with every arc's source before its target; None if there is a cycle."""
    if arcs_lead_forward(fst._offsets, fst._targets):
        return np.arange(fst.num_states, dtype=np.int32)
    order = np.empty(fst.num_states, np.int32)
    placed = _peel(fst._offsets, fst._targets, np.zeros(fst.num_states, np.int32), order)
    return order if placed == fst.num_states else None


def strongly_connected_components(fst: Fst) -> tuple[np.ndarray, int]:
    """Each state's component, and their number. No arc leads to a lower-numbered component."""
    component = np.full(fst.num_states, -1, np.int32)
    stacks = np.empty((3, fst.num_states), np.int32)
    next_arcs = np.empty(fst.num_states, np.int64)
    count = _tarjan(fst._offsets, fst._targets, component, stacks, next_arcs)
    return component, count


def accessible(fst: Fst) -> np.ndarray:
    """Which states the start leads to."""
    return _search_from_start(fst)[0]


def useful(fst: Fst) -> np.ndarray:
    """Which states lie on an accepting path."""
    reached, order = _search_from_start(fst)
    live = reached & fst._semiring.is_nonzero(fst._finals)
    mark_ancestors(fst._offsets, fst._targets, live, order)
    return live & reached


def _search_from_start(fst: Fst) -> tuple[np.ndarray, np.ndarray]:
    reached, order = np.zeros(fst.num_states, bool), np.empty(fst.num_states, np.int32)
    if fst.num_states:
        reached[fst._start] = True
    return reached, order[: _spread(fst._offsets, fst._targets, reached, order)]


def coaccessible(fst: Fst) -> np.ndarray:
    """Which states lead to a final state."""
    reached = fst._semiring.is_nonzero(fst._finals)
    mark_ancestors(fst._offsets, fst._targets, reached, np.arange(fst.num_states, dtype=np.int32))
    return reached


def mark_ancestors(
    offsets: np.ndarray, targets: np.ndarray, reached: np.ndarray, order: np.ndarray
) -> None:
    """Extend the mask `reached` to at least the states of `order` that lead to one in it.

    `order` holds the successors of its states. The more nearly topological it is, the faster.
    """
    if not _sweep_back(offsets, targets, reached, order):
        starts, sources = np.zeros(len(reached) + 2, np.int64), np.empty(len(targets), np.int32)
        _reverse_unreached(offsets, targets, reached, starts, sources)
        _spread(starts, sources, reached, np.empty(len(reached), np.int32))


def incoming_arcs(fst: Fst) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arcs grouped by target: offsets per state, and each arc's source and index in `fst`."""
    offsets, arcs = group_by(fst._targets, fst.num_states)
    return offsets, fst._sources()[arcs], arcs


def group_by(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Counting sort of int32 keys below `count`: offsets per key, and the stable order."""
    offsets = offsets_of(np.bincount(keys, minlength=count))
    order = np.empty(len(keys), np.int64)
    _place(keys, offsets.copy(), order)
    return offsets, order


@loop_helper
def look_ahead(
    offsets: np.ndarray, column: np.ndarray, states: np.ndarray, place: int, end: int
) -> None:
    """Prefetch a column of the arcs that a loop over `states[:end]` will soon reach."""
    prefetch(offsets, states[min(place + 16, end - 1)])
    first = offsets[states[min(place + 8, end - 1)]]
    prefetch(column, first)
    prefetch(column, first + 8)


@jit
def arcs_lead_forward(offsets: np.ndarray, targets: np.ndarray) -> bool:
    for state in range(len(offsets) - 1):
        for arc in range(offsets[state], offsets[state + 1]):
            if targets[arc] <= state:
                return False
    return True


@jit
def _place(keys: np.ndarray, cursors: np.ndarray, order: np.ndarray) -> None:
    for i in range(len(keys)):
        order[cursors[keys[i]]] = i
        cursors[keys[i]] += 1


@jit
def _peel(offsets: np.ndarray, targets: np.ndarray, waiting: np.ndarray, order: np.ndarray) -> int:
    """Kahn's algorithm. Returns how many states it placed in `order`."""
    for arc in range(len(targets)):
        waiting[targets[arc]] += 1
    placed = 0
    for state in range(len(waiting)):
        if waiting[state] == 0:
            order[placed] = state
            placed += 1
    done = 0
    while done < placed:
        look_ahead(offsets, targets, order, done, placed)
        for arc in range(offsets[order[done]], offsets[order[done] + 1]):
            waiting[targets[arc]] -= 1
            if waiting[targets[arc]] == 0:
                order[placed] = targets[arc]
                placed += 1
        done += 1
    return placed


@jit
def _spread(
    offsets: np.ndarray, targets: np.ndarray, reached: np.ndarray, queue: np.ndarray
) -> int:
    """Mark all that marked states lead to, listing them breadth first. Returns how many."""
    queued = 0
    for state in range(len(reached)):
        if reached[state]:
            queue[queued] = state
            queued += 1
    done = 0
    while done < queued < len(reached):
        look_ahead(offsets, targets, queue, done, queued)
        for arc in range(offsets[queue[done]], offsets[queue[done] + 1]):
            if not reached[targets[arc]]:
                reached[targets[arc]] = True
                queue[queued] = targets[arc]
                queued += 1
        done += 1
    return queued


@jit
def _sweep_back(
    offsets: np.ndarray, targets: np.ndarray, reached: np.ndarray, order: np.ndarray
) -> bool:
    """Mark predecessors of marked states, last state first. Returns whether that settled.

    Most arcs of most machines lead forward, so a few sweeps spare building the reversed graph.
    """
    for _ in range(4):
        changed = False
        for place in range(len(order) - 1, -1, -1):
            state = order[place]
            if not reached[state]:
                for arc in range(offsets[state], offsets[state + 1]):
                    if reached[targets[arc]]:
                        reached[state] = changed = True
                        break
        if not changed:
            return True
    return False


@jit
def _reverse_unreached(
    offsets: np.ndarray,
    targets: np.ndarray,
    reached: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
) -> None:
    """Group by target the sources of the arcs that leave unmarked states."""
    for state in range(len(reached)):
        if not reached[state]:
            for arc in range(offsets[state], offsets[state + 1]):
                starts[targets[arc] + 2] += 1
    for state in range(len(reached)):
        starts[state + 2] += starts[state + 1]
    for state in range(len(reached)):
        if not reached[state]:
            for arc in range(offsets[state], offsets[state + 1]):
                sources[starts[targets[arc] + 1]] = state
                starts[targets[arc] + 1] += 1


@jit
def _tarjan(
    offsets: np.ndarray,
    targets: np.ndarray,
    rank: np.ndarray,
    stacks: np.ndarray,
    next_arcs: np.ndarray,
) -> int:
    """Tarjan's algorithm without recursion, leaving component numbers in `rank`.

    While it runs, rank is -1 for a new state, the low link for an open one, and counts down
    from the largest int32 for finished components, which thus never lower a link.
    """
    path, entered, open_states = stacks[0], stacks[1], stacks[2]
    finished = 2**31 - 1
    opened = 0
    for root in range(len(rank)):
        if rank[root] >= 0:
            continue
        depth, state = -1, root
        while True:
            if rank[state] < 0:
                depth += 1
                path[depth], entered[depth], next_arcs[depth] = state, opened, offsets[state]
                rank[state], open_states[opened] = opened, state
                opened += 1
            arc, low = next_arcs[depth], rank[state]
            while arc < offsets[state + 1] and rank[targets[arc]] >= 0:
                low = min(low, rank[targets[arc]])
                arc += 1
            next_arcs[depth], rank[state] = arc, low
            if arc < offsets[state + 1]:
                state = targets[arc]
                continue
            if low == entered[depth]:
                while opened > low:
                    opened -= 1
                    rank[open_states[opened]] = finished
                finished -= 1
            depth -= 1
            if depth < 0:
                break
            state = path[depth]
    for state in range(len(rank)):
        rank[state] -= finished + 1
    return 2**31 - 1 - finished
