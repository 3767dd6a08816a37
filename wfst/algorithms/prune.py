"""Drop what lies only on paths much worse than the best."""

import math
from typing import Any

import numpy as np

from ..errors import InputError
from ..fst import Fst
from ..semiring import Semiring
from ..weighted_loop import plus, times, weighted_loop
from .costs import as_selective
from .distance import shortest_distance
from .operands import common_semiring
from .trim import keep_arcs


def prune(fst: Fst, threshold: Any) -> Fst:
    """Keep the arcs and final weights on some path at least as good as best ⊗ `threshold`.

    Paths are compared one by one, never summed, and kept weights are unchanged. Costs two shortest
    distances.

    Args:
        fst: A machine in a selective or built-in semiring, with no negative real weight.
        threshold: A weight: a cost such as 5.0 in LOG and TROPICAL, a ratio such as 0.01 in REAL
            and MAX_TIMES. The semiring's one keeps only the best paths, and its zero keeps all.

    Raises:
        DivergenceError: A cycle improves a path.

    Example:
        >>> import wfst
        >>> heard = wfst.from_nbest({"home": 0.6, "Rome": 0.39, "comb": 0.01})
        >>> [path.input for path in wfst.paths(wfst.prune(heard, 0.1))]
        [('home',), ('Rome',)]
    """
    semiring = common_semiring("prune", fst)
    fst = fst.trim()
    ranked = as_selective(fst, "prune")
    ring = ranked._semiring
    margin = as_selective(Fst.from_arcs([], finals={0: threshold}, semiring=semiring), "prune")
    if ring.plus(ring.one, margin._finals[0]) != ring.one:
        raise InputError(
            f"the threshold {threshold!r} would drop even the best path; in the {semiring.name} "
            f"semiring it runs from {semiring.one!r} (the best only) to {semiring.zero!r} (all)"
        )
    if not fst.num_states:
        return fst
    before, after = shortest_distance(ranked), shortest_distance(ranked, reverse=True)
    limit = _loosened(ring, ring.times(after[fst._start], margin._finals[0]))
    arcs, finals = np.empty(fst.num_arcs, bool), np.empty(fst.num_states, bool)
    graph = (ranked._offsets, ranked._targets, ranked._weights, ranked._finals)
    _mark_within(ring, *graph, before, after, limit, arcs, finals)
    kept_finals = semiring.zeros(fst.num_states)
    kept_finals[finals] = fst._finals[finals]
    return keep_arcs(fst._replace(finals=kept_finals), arcs).trim()


def _loosened(ring: Semiring, limit: Any) -> Any:
    """A slightly worse limit, since one path's weight rounds differently at each of its arcs."""
    if ring.dtype == object or not math.isfinite(limit):
        return limit
    slack = 1e-12 * abs(limit) + (1e-10 if ring.one == 0 else 0.0)
    low, high = limit - slack, limit + slack
    return high if ring.plus(low, high) == low else low


@weighted_loop
def _mark_within(
    ring: Any,
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    finals: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    limit: Any,
    kept_arcs: np.ndarray,
    kept_finals: np.ndarray,
) -> None:
    for state in range(len(finals)):
        best = times(ring, before[state], finals[state])
        kept_finals[state] = plus(ring, best, limit) == best
        for arc in range(offsets[state], offsets[state + 1]):
            best = times(ring, before[state], times(ring, weights[arc], after[targets[arc]]))
            kept_arcs[arc] = plus(ring, best, limit) == best
