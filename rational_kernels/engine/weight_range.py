"""Whether the weights of paths stay within float64's range, judged by their logarithms."""

import functools
import math

import numpy as np

from wfst import TROPICAL, Fst, compose, total_weight
from wfst.interface import EPSILON_ID, Arrays, Batch, jit

from .analysis import NoFeaturesError

# A path's weight may round to 0 below 1e-300. Unless it then grows by 1e140, its square, which is
# what K holds, is out of range anyway.
_LOSS, _GAIN = math.log(1e300), math.log(1e140)


def check_no_lost_paths(transducer: Fst, batch: Batch) -> None:
    """Refuse a walk in which a weight could round to zero and then be multiplied back up."""
    steps = int(np.diff(batch.bounds).max(initial=0))
    if _swing(transducer, batch, steps, 1) > _GAIN and _swing(transducer, batch, steps, -1) > _LOSS:
        raise NoFeaturesError.because(
            "the weight of a path underflows or overflows float64 on its way; spread the weights "
            "more evenly with wfst.push_weights, or use the pairwise route"
        )


def has_only_light_paths(
    transducer: Fst, batch: Batch, limit: float, *, squared: bool
) -> np.ndarray:
    """For each input x, whether K(x, x) has terms but none as large as `limit`."""
    fst, most_cost = Arrays.of(transducer), -math.log(limit) / (2 if squared else 1)
    steps = 2 * np.diff(batch.input_bounds) * (fst.num_states if EPSILON_ID in fst.ilabels else 1)
    weights = np.abs(np.r_[fst.weights, fst.finals])
    lightest = weights[weights > 0].min(initial=1)
    light = (steps * -math.log(lightest) > most_cost) | (batch.graph is not None)
    for index in np.flatnonzero(light).tolist():
        x = _as_costs(batch.acceptor(index))
        paths = compose(x, _cost_transducer(transducer))
        light[index] = most_cost < total_weight(paths if squared else compose(paths, x)) < math.inf
    return light


def _as_costs(machine: Fst) -> Fst:
    return machine.map_weights(abs).to_semiring(TROPICAL)


_cost_transducer = functools.lru_cache(maxsize=8)(_as_costs)


def _swing(transducer: Fst, batch: Batch, steps: int, sign: int) -> float:
    """The logarithm of the most that a stretch of a path gains, or with the sign -1, loses."""
    fst, total = Arrays.of(transducer), 0.0
    graphs = [((fst.offsets, fst.targets, fst.weights, fst.finals), steps + fst.num_states)]
    graphs += [(batch.graph, 1)] if batch.graph else []
    for (offsets, targets, *weights), rounds in graphs:
        if sign < 0 or max(np.abs(w).max(initial=0) for w in weights) > 1:
            arcs, finals = (sign * np.log(np.where(w == 0, 1, np.abs(w))) for w in weights)
            total += _longest(offsets, targets, arcs, np.maximum(finals, 0), rounds)
    return total + (sign * np.log(np.abs(batch.scales))).max(initial=0)


@jit(_nrt=False)
def _longest(
    offsets: np.ndarray, targets: np.ndarray, lengths: np.ndarray, best: np.ndarray, rounds: int
) -> float:
    """Bellman and Ford's passes, of which one will do for states in topological order."""
    longest = 0.0
    for _ in range(rounds):
        settled = True
        for state in range(len(best) - 1, -1, -1):
            for arc in range(offsets[state], offsets[state + 1]):
                if lengths[arc] + best[targets[arc]] > best[state]:
                    best[state], settled = lengths[arc] + best[targets[arc]], False
            longest = max(longest, best[state])
        if settled or longest > _LOSS:
            break
    return longest
