"""Which route computes a kernel soonest.

Costs are seconds on one core, worked out from counts alone: nothing is timed and nothing depends
on what ran before, so the same job always takes the same route.
"""

from wfst import Fst
from wfst.interface import Batch

from .features import costs as feature_costs
from .features.general_walk import outputs_of_cyclic_inputs
from .features.layout import InfiniteFeaturesError, analyse
from .pairwise import costs
from .pairwise.recurrence import recurrence_for

_SQUARING_ARC = 2e-5  # for each arc of T
_SAMPLING_SHARE = 0.05  # of the pairwise route's cost


def choose(transducer: Fst, x: Batch, y: Batch | None, route: str, *, diagonal: bool) -> str:
    """The route for T ∘ T⁻¹: `route`, unless that is "auto". Cheap evidence is tried first."""
    if route != "auto":
        return route
    batches = [x] if y is None else [x, y]
    if not _has_features(transducer, batches):
        return "pairwise" if _has_recurrence(transducer, batches, squared=True) else "reference"
    size = costs.Size.of(x, y, diagonal=diagonal, symmetric=True)
    entries = 0 if diagonal else len(x) * (len(x) / 2 if y is None else len(y))
    at_most = feature_costs.seconds(feature_costs.bound(transducer, batches), entries)
    squaring = _SQUARING_ARC * transducer.num_arcs
    if at_most <= squaring + costs.least_seconds(transducer.num_states, size):
        return "features"
    if not _has_recurrence(transducer, batches, squared=True):
        return "features"
    pairwise = costs.seconds(recurrence_for(transducer, batches, squared=True), size)
    if at_most <= pairwise:
        return "features"
    if pairwise <= 4 * feature_costs.SET_UP:  # a sample would cost more than it could save
        return "pairwise"
    sampled = feature_costs.sample(transducer, batches, _SAMPLING_SHARE * pairwise)
    return "features" if feature_costs.seconds(sampled, entries) <= pairwise else "pairwise"


def choose_direct(transducer: Fst, x: Batch, y: Batch | None, route: str) -> str:
    """The same for K = U, which has no features. A composition never beats the recurrence."""
    if route != "auto":
        return route
    batches = [x] if y is None else [x, y]
    return "pairwise" if _has_recurrence(transducer, batches, squared=False) else "reference"


def feature_cost(transducer: Fst, batch: Batch, *, only_route: bool) -> feature_costs.Cost | None:
    """What the features of a training set take, or None if a model is better off without them."""
    if only_route or choose(transducer, batch, None, "auto", diagonal=False) == "features":
        return feature_costs.sample(transducer, [batch])
    return None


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
