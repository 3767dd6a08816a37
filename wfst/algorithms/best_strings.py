"""The strings of highest total mass, where a string's paths are summed."""

import heapq
import itertools
from collections import defaultdict
from typing import Any

import numpy as np

from ..errors import DivergenceError, SizeLimitError
from ..fst import Fst
from ..symbols import Label
from ..weighted_loop import log_plus

_EXTRA_SWEEPS = 10_000


def best_strings(fst: Fst, n: int, max_size: int) -> list[tuple[Label, ...]]:
    """The `n` cheapest strings of a trimmed, ε-free LOG acceptor, which may be ambiguous.

    An A* search over prefixes. The problem is NP-hard, so it stops after `max_size` arcs.
    """
    bound, finals = _cost_bounds(fst).tolist(), fst.finals
    leaving = defaultdict(list)
    for arc in fst.arcs():
        leaving[arc.source].append((arc.input, arc.target, arc.weight))
    newest = itertools.count(-1, -1)
    # Each entry: a bound on the cost, a tie-break, a prefix, and its cost per state (None: whole).
    queue: list[tuple[float, int, tuple[Label, ...], Any]] = [(0.0, 0, (), {fst._start: 0.0})]
    found: list[tuple[Label, ...]] = []
    work = 0
    while queue and len(found) < n:
        _, _, prefix, costs = heapq.heappop(queue)
        if costs is None:
            found.append(prefix)
            continue
        onward: dict[Label, dict[int, float]] = defaultdict(dict)
        for state, cost in costs.items():
            work += len(leaving[state])
            for label, target, weight in leaving[state]:
                reached = onward[label]
                reached[target] = log_plus(reached.get(target, np.inf), cost + weight)
        work += len(onward) * len(prefix) // 8
        if work > max_size:
            raise SizeLimitError(
                f"ranking outputs by their summed weight passed max_size={max_size:,}; ask for "
                "fewer, or rank by best path with to_semiring(wfst.TROPICAL)"
            )
        for label, reached in onward.items():
            promise = _total([cost + bound[state] for state, cost in reached.items()])
            heapq.heappush(queue, (promise, next(newest), (*prefix, label), reached))
        if ends := [cost + finals[state] for state, cost in costs.items() if state in finals]:
            heapq.heappush(queue, (_total(ends), next(newest), prefix, None))
    return found


def _total(costs: list[float]) -> float:
    """Their ⊕, rounded so that equal masses tie and the search finishes one string at a time."""
    return round(-float(np.logaddexp.reduce(np.negative(costs))), 9)


def _cost_bounds(fst: Fst) -> np.ndarray:
    """For each state, a cost that no one string from it beats: sum within a label, pick across."""
    if not fst.num_arcs:
        return fst._finals
    keys = fst._sources().astype(np.int64) << 32 | fst._ilabels
    order = np.argsort(keys, kind="stable")
    groups, group_starts = np.unique(keys[order], return_index=True)
    states, state_starts = np.unique(groups >> 32, return_index=True)
    log_masses, targets, best = -fst._weights[order], fst._targets[order], -fst._finals
    for _ in range(fst.num_states + _EXTRA_SWEEPS):
        by_label = np.logaddexp.reduceat(log_masses + best[targets], group_starts)
        better = np.maximum(best[states], np.maximum.reduceat(by_label, state_starts))
        if (better <= best[states] + 1e-12).all():
            return -best
        best[states] = better
    raise DivergenceError("no output is best: cycles make ever longer ones weigh ever more")
