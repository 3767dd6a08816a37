"""Which route computes a kernel soonest.

Costs are seconds on one core, worked out from counts alone: nothing is timed and nothing depends
on what ran before, so the same job always takes the same route.
"""

import functools
import math

import numpy as np

from wfst import Fst, SizeLimitError
from wfst.algorithms.structure import topological_order
from wfst.batch import Batch, running_total
from wfst.symbols import EPSILON_ID, FIRST_SYMBOL_ID

from ..execution import Run
from . import features
from .pairwise import costs, matrices
from .pairwise.recurrence import recurrence_for
from .plan import InfiniteFeaturesError, analyse
from .product import DENSE_COST
from .walk import MAX_FEATURES_PER_INPUT, outputs_of_cyclic_inputs

_FEATURES_SET_UP = 5e-4
_STEP, _NONZERO, _PRODUCT = 6e-9, 1.5e-8, 1e-9
_SAMPLING = 0.01  # what `features.estimate` takes at most
_SQUARING_ARC = 2e-5  # for each arc of T


def choose(transducer: Fst, x: Batch, y: Batch | None, route: str, *, diagonal: bool) -> str:
    """The route for T ∘ T⁻¹: `route`, unless that is "auto"."""
    if route != "auto":
        return route
    batches = [x] if y is None else [x, y]
    if not _has_features(transducer, batches):
        return "pairwise" if _has_recurrence(transducer, batches, squared=True) else "reference"
    size = costs.Size.of(x, y, diagonal=diagonal, symmetric=True)
    pairs = 0 if diagonal else size.pairs
    at_most = _features_seconds(_bound(transducer, batches), pairs)
    squaring = _SQUARING_ARC * transducer.num_arcs
    if at_most <= squaring + costs.least_seconds(transducer.num_states, size):
        return "features"
    if not _has_recurrence(transducer, batches, squared=True):
        return "features"
    pairwise = costs.seconds(recurrence_for(transducer, batches, squared=True), size)
    if at_most <= pairwise:
        return "features"
    if pairwise <= 2 * _SAMPLING:
        return "pairwise"
    sampled = _sample(transducer, batches)
    return "features" if _features_seconds(sampled, pairs) <= pairwise else "pairwise"


def choose_direct(transducer: Fst, x: Batch, y: Batch | None, route: str) -> str:
    """The same for K = U, which has no features. A composition never beats the recurrence."""
    if route != "auto":
        return route
    batches = [x] if y is None else [x, y]
    return "pairwise" if _has_recurrence(transducer, batches, squared=False) else "reference"


def feature_cost(transducer: Fst, batch: Batch, *, only_route: bool) -> features.Cost | None:
    """What the features of a training set take, or None if a model is better off without them."""
    if only_route or choose(transducer, batch, None, "auto", diagonal=False) == "features":
        return features.estimate(transducer, batch)
    return None


def pairwise_gram(transducer: Fst, x: Batch, y: Batch | None, run: Run) -> np.ndarray:
    return matrices.gram(transducer, x, y, run, squared=True)


def pairwise_diagonal(transducer: Fst, x: Batch, run: Run) -> np.ndarray:
    return matrices.diagonal(transducer, x, run, squared=True)


def _has_features(transducer: Fst, batches: list[Batch]) -> bool:
    try:
        machine = analyse(transducer).machine
        for batch in batches:
            outputs_of_cyclic_inputs(machine, batch)
    except InfiniteFeaturesError:
        return False
    return True


def _has_recurrence(machine: Fst, batches: list[Batch], *, squared: bool) -> bool:
    try:
        recurrence_for(machine, batches, squared=squared)
    except ValueError:  # if the cause is the machine's own, the other route names it too
        return False
    return True


def _features_seconds(cost: features.Cost | None, pairs: float) -> float:
    if cost is None:
        return math.inf
    walking = _STEP * cost.steps + _NONZERO * cost.nonzeros
    return _FEATURES_SET_UP + walking + _PRODUCT * cost.products_per_pair * pairs


def _sample(transducer: Fst, batches: list[Batch]) -> features.Cost | None:
    """None if an input has too many features."""
    batch = batches[0] if len(batches) == 1 else Batch.concatenate(batches)
    try:
        cost = features.estimate(transducer, batch)
    except SizeLimitError:
        return None
    return cost if cost.nonzeros <= MAX_FEATURES_PER_INPUT * len(batch) else None


def _bound(transducer: Fst, batches: list[Batch]) -> features.Cost | None:
    """The most that the features can take, if T has a bounded window."""
    if (window := _window_paths(transducer)) is None:
        return None
    steps, outputs = window
    arcs, inputs = sum(len(b.labels) for b in batches), sum(map(len, batches))
    return features.Cost(steps * arcs, outputs * arcs, outputs * arcs / max(inputs, 1))


@functools.lru_cache(maxsize=64)
def _window_paths(transducer: Fst) -> tuple[float, float] | None:
    """The most partial and whole paths of T that begin at one place in a string.

    None unless T has a bounded window: no cycles but silent loops on its start and absorbing states.
    """
    analysis = analyse(transducer)
    fst, sources = analysis.machine, analysis.machine._sources()
    if fst.num_states == 0:
        return 0, 0
    skips = (sources == fst._targets) & (fst._olabels == EPSILON_ID)
    kept = ~(skips & ((sources == fst._start) | analysis.absorbing[sources]))
    offsets, targets, labels = (
        running_total(kept)[fst._offsets],
        fst._targets[kept],
        fst._ilabels[kept],
    )
    order = topological_order(fst._replace(offsets=offsets, targets=targets))
    if order is None:
        return None
    paths = np.stack([np.ones(fst.num_states), fst._finals != 0])
    for state in order[::-1].tolist():
        arcs = slice(offsets[state], offsets[state + 1])
        for counts in paths:
            by_label = np.bincount(labels[arcs], counts[targets[arcs]], FIRST_SYMBOL_ID + 1)
            counts[state] += by_label[:FIRST_SYMBOL_ID].sum() + by_label[FIRST_SYMBOL_ID:].max()
    steps, outputs = paths[:, fst._start].tolist()
    return steps, outputs
