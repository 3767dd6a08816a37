"""Sums over paths: per state, and over all accepting paths."""

from typing import Any

import numpy as np

from ..fst import Fst
from ..weighted_loop import plus, times, weighted_loop
from .operands import check_alphabet_free_sum, common_semiring
from .path_sums import path_sums
from .structure import accessible, coaccessible, group_by, look_ahead, topological_order
from .trim import keep_arcs, trim, without_zero_arcs


def shortest_distance(fst: Fst, *, reverse: bool = False) -> np.ndarray:
    """For each state, the ⊕ over all paths to it from the start.

    Linear time if the machine is acyclic. Cycles are summed exactly, one strongly connected
    component at a time.

    Args:
        fst: The machine. Unless ⊕ is idempotent, its wildcards must be expanded first.
        reverse: Give instead the ⊕ over all paths from each state to a final state, final weight
            included.

    Returns:
        An array of weights, indexed by state.

    Raises:
        DivergenceError: Some state's sum has no limit.

    Example:
        >>> import wfst
        >>> roads = [(0, 1, "a", "a", 1.0), (1, 2, "b", "b", 2.0), (0, 2, "c", "c", 5.0)]
        >>> fst = wfst.Fst.from_arcs(roads, finals=[2], semiring=wfst.TROPICAL)
        >>> wfst.shortest_distance(fst).tolist()
        [0.0, 1.0, 3.0]
        >>> wfst.shortest_distance(fst, reverse=True).tolist()
        [3.0, 2.0, 0.0]
    """
    semiring = common_semiring("shortest_distance", fst)
    return semiring.check_result(_distances(fst, reverse), "a sum over paths")


def total_weight(fst: Fst) -> Any:
    """The ⊕ over all accepting paths, or the semiring's zero if there are none.

    The method and cost are those of `shortest_distance`, but only cycles on accepting paths count.

    Args:
        fst: The machine. Unless ⊕ is idempotent, its wildcards must be expanded first.

    Raises:
        DivergenceError: The sum has no limit.

    Example:
        >>> import wfst
        >>> halving = wfst.Fst.from_arcs([(0, 0, "a", "a", 0.5)], finals=[0])
        >>> wfst.total_weight(halving)  # 1 + 1/2 + 1/4 + ...
        2.0
    """
    semiring = common_semiring("total_weight", fst)
    order = None if _sums_wildcards(fst) else topological_order(fst)
    if order is not None and fst.num_states:
        total = _acyclic_distances(fst, order, True)[fst._start : fst._start + 1]
    else:
        fst = trim(fst)
        if not fst.num_states:
            return semiring.zero
        ends = np.flatnonzero(semiring.is_nonzero(fst._finals))
        terms = semiring.times_arrays(_distances(fst, False)[ends], fst._finals[ends])
        total = semiring.sum_groups(terms, np.zeros(len(ends), np.int32), 1)
    return semiring.check_result(total, "the total weight").item()


def _sums_wildcards(fst: Fst) -> bool:
    return not fst._semiring.idempotent and fst.has_wildcards


def _distances(fst: Fst, reverse: bool) -> np.ndarray:
    order = None if _sums_wildcards(fst) else topological_order(fst)
    if order is not None:
        return _acyclic_distances(fst, order, reverse)
    # Cycles and wildcards that no counted path meets must not raise.
    fst = without_zero_arcs(fst)
    counted = coaccessible(fst) if reverse else accessible(fst)
    if not counted.all():
        fst = keep_arcs(fst, counted[fst._targets if reverse else fst._sources()])
    if _sums_wildcards(fst):
        check_alphabet_free_sum("a sum over paths", fst._semiring)
    if reverse:
        offsets, arcs = group_by(fst._targets, fst.num_states)
        graph = fst._replace(
            offsets=offsets, targets=fst._sources()[arcs], weights=fst._weights[arcs]
        )
        return path_sums(graph, fst._finals, flipped=True)
    return path_sums(fst, _start_weights(fst), flipped=False)


def _start_weights(fst: Fst) -> np.ndarray:
    weights = fst._semiring.zeros(fst.num_states)
    if fst.num_states:
        weights[fst._start] = fst._semiring.one
    return weights


def _acyclic_distances(fst: Fst, order: np.ndarray, reverse: bool) -> np.ndarray:
    sums = fst._finals.copy() if reverse else _start_weights(fst)
    sweep, order = (_sweep_backward, order[::-1].copy()) if reverse else (_sweep_forward, order)
    sweep(fst._semiring, fst._offsets, fst._targets, fst._weights, order, sums, fst._semiring.zero)
    return sums


@weighted_loop
def _sweep_forward(
    ring: Any,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    sums: np.ndarray,
    zero: Any,
) -> None:
    for place in range(len(order)):
        look_ahead(offsets, targets, order, place, len(order))
        look_ahead(offsets, weights, order, place, len(order))
        state = order[place]
        here = sums[state]
        if here != zero:
            for arc in range(offsets[state], offsets[state + 1]):
                target = targets[arc]
                sums[target] = plus(ring, sums[target], times(ring, here, weights[arc]))


@weighted_loop
def _sweep_backward(
    ring: Any,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    sums: np.ndarray,
    zero: Any,
) -> None:
    for place in range(len(order)):
        look_ahead(offsets, targets, order, place, len(order))
        look_ahead(offsets, weights, order, place, len(order))
        state = order[place]
        here = sums[state]
        for arc in range(offsets[state], offsets[state + 1]):
            if weights[arc] != zero:
                here = plus(ring, here, times(ring, weights[arc], sums[targets[arc]]))
        sums[state] = here
