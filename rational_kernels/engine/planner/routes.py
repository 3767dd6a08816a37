"""Which route computes a kernel soonest."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...runtime import prices
from ...runtime.errors import InputError, Parameter
from .. import reference
from ..analysis import NoFeaturesError, analyse
from ..features import matrices as features
from ..features.costs import Cost
from ..features.general_walk import outputs_of_cyclic_inputs
from ..features.walk import MAX_FEATURES_PER_INPUT
from ..job import Job
from ..pairwise import costs
from ..pairwise import matrices as pairwise
from ..pairwise.recurrence import recurrence_for
from ..weight_range import check_no_lost_paths

# Each has the functions gram(job, run) and diagonal(job, run).
ROUTES: dict[str, Any] = {"features": features, "pairwise": pairwise, "reference": reference}
_TOO_SMALL_TO_SAMPLE = 2 * prices.WALK_SET_UP


class Quote(NamedTuple):
    route: str
    seconds: float  # an upper bound, where that was enough to settle the choice
    walk: Cost | None = None  # of the features, where the planner has looked at them


def choose(job: Job, route: str, *, diagonal: bool = False) -> Quote:
    """The route to take, which is `route` unless that is "auto". Cheap evidence comes first."""
    route = _allowed(job, route)
    size = costs.Size.of(job.x, job.y, diagonal=diagonal, symmetric=job.formula.squared)
    if route == "pairwise":
        return Quote(route, _pairwise_seconds(job, size))
    if route == "reference":
        states = size.cells * job.formula.transducer.num_states
        return Quote(route, prices.COMPOSITION * size.pairs + prices.COMPOSED_STATE * states)
    quote = features_quote(job, job.bound(), diagonal)
    if route == "features":  # with no rival, the price need only tell whether the job is long
        for allowance in (_TOO_SMALL_TO_SAMPLE, math.inf):
            if quote.seconds > prices.LONG_JOB:
                quote = features_quote(job, job.sample(allowance), diagonal)
        return quote
    for rival in _rivals(job, size, quote.seconds):
        if quote.seconds > min(rival, prices.LONG_JOB) and rival > _TOO_SMALL_TO_SAMPLE:
            quote = features_quote(job, job.sample(prices.SAMPLING_SHARE * rival), diagonal)
        if quote.seconds <= rival:
            return quote
    return Quote("pairwise", rival, quote.walk)


def features_quote(job: Job, walk: Cost | None, diagonal: bool = False) -> Quote:
    if walk is None or walk.nonzeros > MAX_FEATURES_PER_INPUT * sum(map(len, job.batches)):
        return Quote("features", math.inf)
    strands = 1 if job.formula.complement is None else 2  # whose features mostly come in twins
    return Quote("features", walk.gram_seconds(0 if diagonal else job.pairs / strands), walk)


def _allowed(job: Job, route: str) -> str:
    """`route`, or the only one that can do the job; "auto" if features and pairwise both may."""
    forced = Parameter("route", route)
    if not job.formula.is_rational:
        if route not in ("auto", "features"):
            reason = " cannot compute a kernel with rescale or idf, which is not rational; use "
            raise InputError(forced, reason, Parameter("route", "features"))
        return "features"
    if route == "features" and not job.formula.squared:
        reason = " needs a kernel of the form T ∘ T⁻¹, which this one is not; use "
        raise InputError(forced, reason, Parameter("route", "pairwise"))
    if route != "auto" or _has_features(job):
        return route
    return "pairwise" if _has_recurrence(job) else "reference"


def _rivals(job: Job, size: costs.Size, at_most: float) -> Iterator[float]:
    """The pairwise price. A lower bound may come first, as the price needs T ∘ T⁻¹ built."""
    squaring = costs.squaring_seconds(job.formula.transducer)
    floor = squaring + costs.least_seconds(job.formula.transducer.num_states, size)
    if at_most <= floor or squaring > _TOO_SMALL_TO_SAMPLE:
        yield floor
    yield _pairwise_seconds(job, size) if _has_recurrence(job) else math.inf


def _pairwise_seconds(job: Job, size: costs.Size) -> float:
    formula = job.formula
    recurrence = recurrence_for(formula.transducer, job.batches, squared=formula.squared)
    return costs.seconds(recurrence, size)


def _has_features(job: Job) -> bool:
    if not job.formula.squared:
        return False
    try:
        machine = analyse(job.formula.transducer).machine
        for batch in job.batches:
            check_no_lost_paths(job.formula.transducer, batch)
            outputs_of_cyclic_inputs(machine, batch)
    except NoFeaturesError:
        return False
    return True


def _has_recurrence(job: Job) -> bool:
    try:
        recurrence_for(job.formula.transducer, job.batches, squared=job.formula.squared)
    except InputError:  # if the fault lies in T, the reference route names it too
        return False
    return True
