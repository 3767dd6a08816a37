"""Sums over paths when ⊕ picks one of its operands, so that each sum is one best path."""

from typing import Any

import numpy as np

from ..errors import DivergenceError
from ..fst import Fst
from ..jit import jit
from ..prefetch import prefetch
from ..semiring import MAX_TIMES, TROPICAL
from ..weighted_loop import loop_helper, plus, times, weighted_loop

_BUDGET = 1 << 22


def never_improves(graph: Fst) -> bool:
    """Whether no arc is better than one, so that extending a path cannot help it."""
    return _all_absorbed(graph._semiring, graph._weights, graph._semiring.one)


def best_sums(graph: Fst, seeds: np.ndarray, flipped: bool) -> np.ndarray:
    """Dijkstra's algorithm where it applies, and otherwise Bellman and Ford's."""
    semiring, states = graph._semiring, graph.num_states
    sums = seeds.copy()
    arrays = (graph._offsets, graph._targets, graph._weights, sums, flipped)
    seeded = np.flatnonzero(semiring.is_nonzero(seeds))
    queue = np.empty(states, np.int32)
    queue[: len(seeded)] = seeded
    if never_improves(graph):
        keys, places = np.empty(states, semiring.dtype), np.full(states, -1, np.int32)
        size, unplaced = 0, len(seeded)
        while size or unplaced:
            size, unplaced = _dijkstra(semiring, *arrays, queue, keys, places, size, unplaced), 0
        return sums
    parents, queued = np.full(states, -1, np.int32), semiring.is_nonzero(seeds)
    # Rounding must not pass off a cycle of weight one as an improving one.
    slack = 1e-14 if semiring in (TROPICAL, MAX_TIMES) else 0.0
    options = (slack, semiring is TROPICAL)
    head, size = 0, len(seeded)
    while size:
        head, size = _bellman_ford(semiring, *arrays, queue, queued, parents, head, size, *options)
        if _has_cycle(parents, np.full(states, -1, np.int32)):
            raise DivergenceError("a cycle makes every path through it better")
    return sums


@loop_helper
def extend(ring: Any, path: Any, weight: Any, flipped: bool) -> Any:
    return times(ring, weight, path) if flipped else times(ring, path, weight)


@loop_helper
def _better(ring: Any, a: Any, b: Any) -> bool:
    return plus(ring, a, b) != b


@weighted_loop
def _all_absorbed(ring: Any, weights: np.ndarray, one: Any) -> bool:
    for arc in range(len(weights)):  # noqa: SIM110
        if _better(ring, weights[arc], one):
            return False
    return True


@loop_helper
def _sift_up(
    ring: Any, heap: np.ndarray, keys: np.ndarray, places: np.ndarray, at: int, state: int, key: Any
) -> None:
    while at > 0 and _better(ring, key, keys[(at - 1) >> 1]):
        parent = (at - 1) >> 1
        heap[at], keys[at], places[heap[parent]] = heap[parent], keys[parent], at
        at = parent
    heap[at], keys[at], places[state] = state, key, at


@weighted_loop
def _dijkstra(
    ring: Any,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    flipped: bool,
    heap: np.ndarray,
    keys: np.ndarray,
    places: np.ndarray,
    size: int,
    unplaced: int,
) -> int:
    """Settle states for a while, and return the heap's size. Places: -1 unseen, -2 settled."""
    for at in range(unplaced):
        _sift_up(ring, heap, keys, places, at, heap[at], sums[heap[at]])
    size += unplaced
    steps = 0
    while size and steps < _BUDGET:
        state, here = heap[0], keys[0]
        size -= 1
        at = 0
        while 2 * at + 1 < size:
            child = 2 * at + 1
            child += int(_better(ring, keys[child + 1], keys[child]) and child + 1 < size)
            heap[at], keys[at], places[heap[child]] = heap[child], keys[child], at
            at = child
        _sift_up(ring, heap, keys, places, at, heap[size], keys[size])
        places[state] = -2
        prefetch(targets, offsets[heap[0]])  # most likely the next to be settled
        prefetch(weights, offsets[heap[0]])
        steps += 8 + offsets[state + 1] - offsets[state]
        for arc in range(offsets[state], offsets[state + 1]):
            target, reached = targets[arc], extend(ring, here, weights[arc], flipped)
            if _better(ring, reached, sums[target]) and places[target] != -2:
                sums[target], at = reached, int(places[target])
                if at < 0:
                    at, size = size, size + 1
                _sift_up(ring, heap, keys, places, at, target, reached)
    return size


@weighted_loop
def _bellman_ford(
    ring: Any,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    flipped: bool,
    queue: np.ndarray,
    queued: np.ndarray,
    parents: np.ndarray,
    head: int,
    size: int,
    slack: float,
    costs: bool,
) -> tuple[int, int]:
    """Scan as many queued states as the graph has, and return the queue's head and size."""
    for _ in range(len(queue)):
        if not size:
            break
        state = queue[head]
        head, size, queued[state] = (head + 1) % len(queue), size - 1, False
        for arc in range(offsets[state], offsets[state + 1]):
            target, reached = targets[arc], extend(ring, sums[state], weights[arc], flipped)
            if not _better(ring, reached, sums[target]):
                continue
            if slack and abs(reached - sums[target]) < slack * (
                abs(reached) + costs * abs(sums[state])
            ):
                continue
            sums[target], parents[target] = reached, state
            if not queued[target]:
                queue[(head + size) % len(queue)], queued[target] = target, True
                size += 1
    return head, size


@jit
def _has_cycle(parents: np.ndarray, visitor: np.ndarray) -> bool:
    for root in range(len(parents)):
        state = root
        while state >= 0 and visitor[state] < 0:
            visitor[state] = root
            state = parents[state]
        if state >= 0 and visitor[state] == root:
            return True
    return False
