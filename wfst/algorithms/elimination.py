"""Sums over a large component in any semiring with a star, by sparse state elimination."""

import heapq
from typing import Any

import numpy as np

from ..fst import Fst


def eliminate_states(graph: Fst, seeds: np.ndarray, flipped: bool) -> np.ndarray:
    """Solve x = seeds ⊕ x ⊗ A, always removing the state that adds the fewest arcs.

    Near linear time for ring-like and tree-like graphs, and cubic at worst.
    """
    semiring = graph._semiring
    plus, zero, star = semiring.plus, semiring.zero, semiring.star
    assert star is not None

    def times(a: Any, b: Any) -> Any:
        return semiring.times(b, a) if flipped else semiring.times(a, b)

    leaving: list[dict[int, Any]] = [{} for _ in seeds]
    entering: list[set[int]] = [set() for _ in seeds]

    def add_arc(source: int, target: int, weight: Any) -> None:
        leaving[source][target] = plus(leaving[source].get(target, zero), weight)
        entering[target].add(source)

    def fill(state: int) -> int:
        return len(entering[state]) * len(leaving[state])

    columns = (graph._sources(), graph._targets, graph._weights)
    for arc in zip(*(column.tolist() for column in columns), strict=True):
        add_arc(*arc)
    sums = seeds.tolist()
    heap = sorted((fill(state), state) for state in range(len(sums)))
    removed: dict[int, tuple[Any, dict[int, Any]]] = {}
    while heap:
        cost, state = heapq.heappop(heap)
        if state in removed or cost != fill(state):
            continue
        row = leaving[state]
        loops = star(row.pop(state)) if state in row else semiring.one
        column = {source: leaving[source].pop(state) for source in entering[state] - {state}}
        removed[state] = loops, column
        for target, weight in row.items():
            onward = times(loops, weight)
            entering[target].remove(state)
            sums[target] = plus(sums[target], times(sums[state], onward))
            for source, arriving in column.items():
                add_arc(source, target, times(arriving, onward))
        for neighbour in row.keys() | column.keys():
            heapq.heappush(heap, (fill(neighbour), neighbour))
    for state, (loops, column) in reversed(removed.items()):
        for source, arriving in column.items():
            sums[state] = plus(sums[state], times(sums[source], arriving))
        sums[state] = times(sums[state], loops)
    return np.fromiter(sums, semiring.dtype, len(sums))
