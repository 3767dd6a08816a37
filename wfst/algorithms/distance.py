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

    With `reverse`, the ⊕ over all paths from it to a final state, final weight included.
    Linear time if the machine is acyclic. Cycles are summed exactly, one strongly connected
    component at a time, and DivergenceError is raised if any state's sum has no limit.
    """
    semiring = common_semiring("shortest_distance", fst)
    return semiring.check_result(_distances(fst, reverse), "a sum over paths")


def total_weight(fst: Fst) -> Any:
    """The ⊕ over all accepting paths. As `shortest_distance`, but only their cycles count."""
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
