"""Solve x = seeds ⊕ x ⊗ A exactly, one strongly connected component at a time.

Only a machine's offsets, targets and weights are read here. `flipped` swaps the operands of ⊗,
for a graph whose arcs have been turned round.
"""

from typing import Any

import numpy as np

from ..errors import DivergenceError
from ..fst import Fst
from ..semiring import LOG, REAL
from ..weighted_loop import plus, star, weighted_loop
from .best_sums import best_sums, extend, never_improves
from .elimination import eliminate_states
from .structure import group_by, strongly_connected_components

_DENSE = 48  # components up to this size are eliminated as dense matrices, inside the loop
_BUDGET = 1 << 24
_DONE, _PAUSED, _LARGE, _DIVERGES = range(4)


def path_sums(graph: Fst, seeds: np.ndarray, *, flipped: bool) -> np.ndarray:
    """For each state, the ⊕ over paths to it of the first state's seed ⊗ the path's weight.

    Every cycle of `graph` must converge, whether or not a seed reaches it.
    """
    semiring = graph._semiring
    if semiring.selective and never_improves(graph):
        return best_sums(graph, seeds, flipped)
    component, count = strongly_connected_components(graph)
    if not semiring.star and (count < graph.num_states or not graph.is_acyclic):
        semiring.require("star", "a sum over cycles")
    if semiring is REAL and (graph._weights < 0).any():
        # Terms that merely cancel have no sum, so the magnitudes must converge.
        _solve(graph._replace(weights=abs(graph._weights)), abs(seeds), component, count, flipped)
    return _solve(graph, seeds, component, count, flipped)


def _solve(
    graph: Fst, seeds: np.ndarray, component: np.ndarray, count: int, flipped: bool
) -> np.ndarray:
    semiring = graph._semiring
    bounds, members = group_by(component, count)
    places = np.empty(graph.num_states, np.int32)  # of each state within its component
    places[members] = np.arange(len(members)) - bounds[component[members]]
    sums, matrix = seeds.copy(), semiring.zeros(_DENSE**2).reshape(_DENSE, _DENSE)
    arrays = (graph._offsets, graph._targets, graph._weights, component, bounds, members, places)
    cursor, solved = np.zeros(1, np.int64), -1
    while True:
        try:
            status = _sweep(semiring, *arrays, sums, matrix, semiring.zero, flipped, cursor, solved)
            if status == _LARGE:
                solved = int(cursor[0])
                states = members[bounds[solved] : bounds[solved + 1]]
                inner = _inner_graph(graph, states, component, places)
                sums[states] = _solve_large(inner, sums[states], flipped)
        except (DivergenceError, ZeroDivisionError):  # the latter from a user's 1 / (1 - a)
            status = _DIVERGES
        if status == _DONE:
            return sums
        if status == _DIVERGES:
            causes = {
                "real": "their absolute weights add up to 1 or more",
                "log": "their probabilities add up to 1 or more",
                "tropical": "one has a negative cost",
                "max_times": "one weighs more than 1",
            }
            cause = causes.get(semiring.name, "star has no value for their weight")
            raise DivergenceError(
                f"the sum over a machine's cycles has no limit in the {semiring.name} semiring: "
                f"{cause}"
            ) from None


def _inner_graph(graph: Fst, states: np.ndarray, component: np.ndarray, places: np.ndarray) -> Fst:
    """One component as a graph of its own, in time proportional to its size."""
    if len(states) == graph.num_states:
        return graph
    degrees = graph._offsets[states + 1] - graph._offsets[states]
    ends = np.cumsum(degrees)
    arcs = np.arange(ends[-1]) + np.repeat(graph._offsets[states + 1] - ends, degrees)
    inside = np.flatnonzero(component[graph._targets[arcs]] == component[states[0]])
    arcs = arcs[inside]
    return graph._replace(
        offsets=np.searchsorted(inside, np.append(0, ends)),
        targets=places[graph._targets[arcs]],
        weights=graph._weights[arcs],
        finals=graph._finals[states],
    )


def _solve_large(graph: Fst, seeds: np.ndarray, flipped: bool) -> np.ndarray:
    semiring, sums = graph._semiring, None
    if semiring.is_zero(seeds).all():  # they underflowed or cancelled; divergence still counts
        _solve_large(graph, semiring.full(len(seeds), semiring.one), flipped)
        return seeds
    if semiring.selective:
        return best_sums(graph, seeds, flipped)
    if semiring in (REAL, LOG):
        from .linear_sums import linear_sums  # imports SciPy

        sums = linear_sums(graph, semiring.check_result(seeds, "a sum over paths"))
    return eliminate_states(graph, seeds, flipped) if sums is None else sums


@weighted_loop
def _sweep(
    ring: Any,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    component: np.ndarray,
    bounds: np.ndarray,
    members: np.ndarray,
    places: np.ndarray,
    sums: np.ndarray,
    matrix: np.ndarray,
    zero: Any,
    flipped: bool,
    cursor: np.ndarray,
    solved: int,
) -> int:
    """Solve components in order from `cursor`, passing each one's sums on along its exits.

    Stops at a large component, unless it is the one that the caller has just `solved`.
    """
    steps = 0
    for current in range(cursor[0], len(bounds) - 1):
        cursor[0], first = current, bounds[current]
        size = bounds[current + 1] - first
        if current != solved:
            if size > _DENSE:
                return _LARGE
            if steps > _BUDGET:
                return _PAUSED
            steps += size**3
            for i in range(size):
                for j in range(size):
                    matrix[i, j] = zero
                state = members[first + i]
                for arc in range(offsets[state], offsets[state + 1]):
                    if component[targets[arc]] == current:
                        j = places[targets[arc]]
                        matrix[i, j] = plus(ring, matrix[i, j], weights[arc])
            # Gaussian elimination, with star in place of 1 / (1 - pivot).
            for k in range(size):
                looped, seed = matrix[k, k] != zero, sums[members[first + k]]
                if looped:
                    matrix[k, k] = star(ring, matrix[k, k])
                    if matrix[k, k] != matrix[k, k]:
                        return _DIVERGES
                for j in range(k + 1, size):
                    if matrix[k, j] != zero:
                        onward, state = matrix[k, j], members[first + j]
                        if looped:
                            onward = extend(ring, matrix[k, k], onward, flipped)
                        sums[state] = plus(ring, sums[state], extend(ring, seed, onward, flipped))
                        for i in range(k + 1, size):
                            if matrix[i, k] != zero:
                                through = extend(ring, matrix[i, k], onward, flipped)
                                matrix[i, j] = plus(ring, matrix[i, j], through)
            for k in range(size - 1, -1, -1):
                total = sums[members[first + k]]
                for i in range(k + 1, size):
                    arriving = extend(ring, sums[members[first + i]], matrix[i, k], flipped)
                    total = plus(ring, total, arriving)
                if matrix[k, k] != zero:
                    total = extend(ring, total, matrix[k, k], flipped)
                sums[members[first + k]] = total
        for i in range(size):
            state = members[first + i]
            for arc in range(offsets[state], offsets[state + 1]):
                target = targets[arc]
                if component[target] != current:
                    arriving = extend(ring, sums[state], weights[arc], flipped)
                    sums[target] = plus(ring, sums[target], arriving)
    return _DONE
