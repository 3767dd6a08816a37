"""The share of a machine's mass that passes through each arc."""

import numpy as np

from ..errors import InputError
from ..fst import Fst
from .costs import as_costs
from .distance import shortest_distance
from .operands import check_alphabet_free_sum, common_semiring
from .structure import accessible, coaccessible
from .trim import keep_states, without_zero_arcs


def arc_posteriors(fst: Fst) -> np.ndarray:
    """For each arc, the probability that a path takes it.

    Paths count in proportion to their weight, with a cost c standing for exp(−c). Costs two
    shortest distances, computed in the log domain so that long paths do not underflow.

    Args:
        fst: A machine in a built-in semiring, with no negative real weight, no wildcard on an
            accepting path, and a finite, non-zero total.

    Returns:
        An array in the order of `fst.arcs()`. On a cycle the value is the expected number of
        passes, which may exceed 1.

    Example:
        >>> import wfst
        >>> arcs = [(0, 1, "a", "a", 3.0), (0, 1, "b", "b", 1.0), (1, 2, "c", "c", 5.0)]
        >>> wfst.arc_posteriors(wfst.Fst.from_arcs(arcs, finals=[2])).round(6).tolist()
        [0.75, 0.25, 1.0]
    """
    common_semiring("arc_posteriors", fst)
    costs = as_costs(fst, "arc_posteriors")
    live = without_zero_arcs(costs)
    useful = accessible(live) & coaccessible(live)
    live = keep_states(live, useful)
    if not live.num_states:
        raise InputError("arc_posteriors needs an accepting path, but the machine has none")
    if live.has_wildcards:
        check_alphabet_free_sum("arc_posteriors", live._semiring)
    before, after = np.full((2, fst.num_states), np.inf)
    before[useful], after[useful] = shortest_distance(live), shortest_distance(live, reverse=True)
    through = np.repeat(before, np.diff(fst._offsets)) + costs._weights + after[fst._targets]
    return np.exp(after[fst._start] - through)
