"""Which route computes a kernel soonest."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...runtime import prices
from ...runtime.errors import InputError, Parameter
from ...runtime.run import Run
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
from ..windows import matrices as windows
from ..windows.simd import BYTES

# Each has the functions gram(job, run) and diagonal(job, run).
ROUTES: dict[str, Any] = {"features": features, "pairwise": pairwise, "reference": reference}
# Ways for window kernels, each with the route that a user knows it by.
SHORTCUTS = {"lanes": "pairwise", "tables": "features"}
ROUTES |= dict.fromkeys(SHORTCUTS, windows)
_TOO_SMALL_TO_SAMPLE = 2 * prices.WALK_SET_UP


class Quote(NamedTuple):
    route: str
    seconds: float  # an upper bound, where that was enough to settle the choice
    walk: Cost | None = None  # of the features, where the planner has looked at them


def choose(job: Job, run: Run, *, diagonal: bool = False) -> Quote:
    """The route of `run` or, if that is "auto", the quickest. Cheap evidence comes first."""
    route = _allowed(job, run.route)
    size = costs.Size.of(job.x, job.y, diagonal=diagonal, symmetric=job.formula.squared)
    if route == "pairwise":
        *_, quote = _rivals(job, size, None, run, diagonal)
        return quote
    if route == "reference":
        states = size.cells * job.formula.transducer.num_states
        return Quote(route, prices.COMPOSITION * size.pairs + prices.COMPOSED_STATE * states)
    quote = features_quote(job, job.bound(), diagonal)
    if route == "features":  # with no rival, the price need only tell whether the job is long
        for allowance in (_TOO_SMALL_TO_SAMPLE, math.inf):
            if quote.seconds > prices.LONG_JOB:
                quote = features_quote(job, job.sample(allowance), diagonal)
        return quote
    for rival in _rivals(job, size, quote.seconds, run, diagonal):
        price = rival.seconds
        if quote.seconds > min(price, prices.LONG_JOB) and price > _TOO_SMALL_TO_SAMPLE:
            quote = features_quote(job, job.sample(prices.SAMPLING_SHARE * price), diagonal)
        if quote.seconds <= price:
            return quote
    return rival._replace(walk=quote.walk)


def features_quote(job: Job, walk: Cost | None, diagonal: bool = False) -> Quote:
    if walk is None or walk.nonzeros > MAX_FEATURES_PER_INPUT * sum(map(len, job.batches)):
        return Quote("features", math.inf)
    pairs = 0 if diagonal else job.pairs / job.formula.strands  # whose features mostly have twins
    slower = 1 if job.formula.position_weights is None else prices.WEIGHTED_WALK
    return Quote("features", slower * walk.gram_seconds(pairs), walk)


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


def _rivals(
    job: Job, size: costs.Size, at_most: float | None, run: Run, diagonal: bool
) -> Iterator[Quote]:
    """The best way that lists no features. A lower bound, which has no route, may come first.

    The pairwise price needs T ∘ T⁻¹ built, and that of a shortcut needs G. `at_most` is the price
    of the features, or None if they are no option.
    """
    squaring = costs.squaring_seconds(job.formula.transducer) * job.formula.squared
    floor = squaring + costs.least_seconds(job.formula.transducer.num_states, size)
    best = Quote("pairwise", math.inf)
    # Looking for a window takes time too, so a shortcut must have a chance at its very best.
    by_lanes = prices.LANES_SET_UP + prices.BYTE_STEP * size.cells / BYTES / job.formula.strands**2
    by_tables = prices.TABLE_SET_UP + prices.LISTING * size.rows
    if min(by_lanes, by_tables) < min(floor, math.inf if at_most is None else at_most):
        best = _shortcut(job, run, diagonal) or best
    if best.seconds > floor:
        if (at_most or 0) <= floor or squaring > _TOO_SMALL_TO_SAMPLE:
            yield Quote("", floor)
        if at_most is None or _has_recurrence(job):
            best = min(
                Quote("pairwise", _pairwise_seconds(job, size)), best, key=lambda q: q.seconds
            )
    yield best


def _shortcut(job: Job, run: Run, diagonal: bool) -> Quote | None:
    if (own := job.windows) is None:
        return None
    if diagonal:
        return Quote("lanes", own.diagonal_seconds(run)[0])
    lanes = own.lane_seconds(run)
    tables = own.table_seconds(run) if run.route == "auto" else math.inf
    return Quote("lanes" if lanes <= tables else "tables", min(lanes, tables))


def _pairwise_seconds(job: Job, size: costs.Size) -> float:
    formula = job.formula
    recurrence = recurrence_for(formula.transducer, job.batches, squared=formula.squared)
    return costs.seconds(
        recurrence, size._replace(chains=size.chains and not formula.position_weights)
    )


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
