"""Move weight along paths without changing what any path weighs."""

from typing import Any, Literal

import numpy as np

from ..errors import InputError
from ..fst import Fst
from ..semiring import Semiring
from ..weighted_loop import divide, times, weighted_loop
from .costs import has_costs, in_log_domain, out_of_range
from .distance import shortest_distance
from .operands import common_semiring


def push_weights(
    fst: Fst, *, to: Literal["start", "finals"] = "start", remove_total: bool = False
) -> Fst:
    """The trimmed machine with its weight as near to the start, or to the final states, as can be.

    If the total must be put on a start state that arcs enter, that state is duplicated. Costs one
    shortest distance.

    Args:
        fst: A machine with a finite total, in a semiring with division and a commutative ⊗.
        to: With "start", each other state's arcs and final weight sum to one. With "finals", the
            arcs entering each other state do.
        remove_total: Divide every path by the total weight, which in REAL and LOG gives a
            probability distribution. Otherwise every path keeps its weight.

    Raises:
        DivergenceError: The total has no limit.

    Example:
        >>> import wfst
        >>> counts = wfst.Fst.from_arcs([(0, 1, "a", "a"), (0, 2, "b", "b")], finals={1: 3, 2: 1})
        >>> [arc.weight for arc in wfst.push_weights(counts).arcs()]
        [3.0, 1.0]
        >>> [arc.weight for arc in wfst.push_weights(counts, remove_total=True).arcs()]
        [0.75, 0.25]
    """
    semiring = common_semiring("push_weights", fst)
    if to not in ("start", "finals"):
        raise InputError(f'to must be "start" or "finals", not {to!r}')
    for feature in ("divide", "commutative"):
        semiring.require(feature, "push_weights")
    fst = fst.trim()
    if not fst.num_states:
        return fst
    distance = shortest_distance(fst, reverse=to == "start")
    if out_of_range(semiring, distance) and has_costs(fst):
        costs = in_log_domain(fst, "push_weights")
        return push_weights(costs, to=to, remove_total=remove_total).to_semiring(semiring)
    if to == "start":
        total = distance[fst._start : fst._start + 1].copy()
    else:
        ends = semiring.times_arrays(distance, fst._finals)
        total = semiring.sum_groups(ends, np.zeros(len(ends), np.int32), 1)
    if remove_total and semiring.is_zero(total)[0]:
        raise InputError("the machine's paths cancel to a total of zero, which cannot be removed")
    distance[semiring.is_zero(distance)] = semiring.one  # where signed weights cancel
    ones = semiring.full(fst.num_states, semiring.one)
    potentials = distance if to == "start" else quotients(semiring, ones, distance)
    factor = potentials[fst._start : fst._start + 1]
    if remove_total:
        factor = quotients(semiring, factor, total)
    pushed = reweighted(fst, potentials)
    if to == "finals":
        scale = factor.repeat(fst.num_states)
        pushed = pushed._replace(finals=semiring.times_arrays(pushed._finals, scale))
    elif factor[0] != semiring.one:
        pushed = _scaled_at_start(pushed, factor)
    for weights in (pushed._weights, pushed._finals):
        semiring.check_result(weights, "push_weights")
    return pushed


def reweighted(fst: Fst, potentials: np.ndarray) -> Fst:
    """`fst` with the future of each state divided by its potential, which must not be zero."""
    weights, finals = np.empty_like(fst._weights), np.empty_like(fst._finals)
    graph = (fst._offsets, fst._targets, fst._weights, fst._finals)
    _reweigh(fst._semiring, *graph, potentials, weights, finals)
    return fst._replace(weights=weights, finals=finals)


def quotients(semiring: Semiring, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """a[i] divided by b[i], for two weight arrays of one length."""
    result = a.copy()
    _divide(semiring, result, b)
    return result


def _scaled_at_start(fst: Fst, factor: np.ndarray) -> Fst:
    semiring, start = fst._semiring, fst._start
    own = slice(*fst._offsets[start : start + 2])
    scaled = semiring.times_arrays(factor.repeat(own.stop - own.start), fst._weights[own])
    final = semiring.times_arrays(factor, fst._finals[start : start + 1])
    if start not in fst._targets:
        weights, finals = fst._weights.copy(), fst._finals.copy()
        weights[own], finals[start] = scaled, final[0]
        return fst._replace(weights=weights, finals=finals)
    return fst._replace(
        offsets=np.append(fst._offsets, fst.num_arcs + len(scaled)),
        ilabels=np.append(fst._ilabels, fst._ilabels[own]),
        olabels=np.append(fst._olabels, fst._olabels[own]),
        targets=np.append(fst._targets, fst._targets[own]),
        weights=np.append(fst._weights, scaled),
        finals=np.append(fst._finals, final),
        start=fst.num_states,
        state_names=None,
    )


@weighted_loop
def _reweigh(
    ring: Any,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    finals: np.ndarray,
    potentials: np.ndarray,
    new_weights: np.ndarray,
    new_finals: np.ndarray,
) -> None:
    for state in range(len(finals)):
        new_finals[state] = divide(ring, finals[state], potentials[state])
        for arc in range(offsets[state], offsets[state + 1]):
            onward = times(ring, weights[arc], potentials[targets[arc]])
            new_weights[arc] = divide(ring, onward, potentials[state])


@weighted_loop
def _divide(ring: Any, a: np.ndarray, b: np.ndarray) -> None:
    for i in range(len(a)):
        a[i] = divide(ring, a[i], b[i])
