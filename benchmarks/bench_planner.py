"""Training on `auto` against every forced route and solver, and estimated against measured memory.

`python -m benchmarks.bench_planner 3 17` runs only the jobs with those numbers.
"""

import contextlib
import itertools
import signal
import sys
import warnings
from unittest import mock

import numpy as np

import rational_kernels as rk
from benchmarks.harness import measure
from benchmarks.planner_jobs import JOBS, WORDS, Job
from rational_kernels.engine.pairwise import codegen, recurrence
from rational_kernels.engine.planner.solvers import Planner
from wfst.errors import UserError

FORCED = [
    {"route": "features", "solver": "linear"},
    {"route": "features", "solver": "gram"},
    {"route": "features", "solver": "cache"},
    {"route": "features", "solver": "operator"},
    {"route": "pairwise", "solver": "gram"},
    {"route": "pairwise", "solver": "cache"},
]
LONGEST_SECONDS = 120
NOTICEABLE_MB = 20  # below this, resident memory says more about the allocator than about the job


class Overtaken(BaseException):
    """A fit has passed its deadline. For a forced plan, that means that it is not the best."""


@contextlib.contextmanager
def deadline(seconds):
    def stop(*_):
        raise Overtaken

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def fit(model, X, y):
    """Pays for building and compiling a pairwise loop, as the first fit in a process does."""
    recurrence._analyse.cache_clear()
    codegen.compile_row.cache_clear()
    return model.fit(X, y)


def timed_plan(model, X, y, limit):
    """The plan of a fit and its measurement. A quick fit is repeated, and its best time counts."""
    plans, plan = [], Planner.plan
    with mock.patch.object(Planner, "plan", lambda *a: plans.append(plan(*a)) or plans[-1]):
        with deadline(limit):
            first = measure(lambda: fit(model, X, y), repeats=1)
        if first.seconds < 3:
            first.seconds = min(first.seconds, measure(lambda: fit(model, X, y), repeats=2).seconds)
    return plans[0], first


def agree(ours, theirs, X):
    """The solvers stop at different tolerances, and the linear one regularises its bias."""
    method = "decision_function" if hasattr(ours, "classes_") else "predict"
    a, b = (getattr(model, method)(X[:200]).ravel() for model in (ours, theirs))
    assert np.corrcoef(a, b)[0, 1] > 0.98


def contest(number, job):
    (X, y), auto = job.examples(), job.model()
    try:
        plan, ours = timed_plan(auto, X, y, LONGEST_SECONDS)
    except Overtaken:
        print(f"{number:2} {job.name:18}stopped after {LONGEST_SECONDS} s", flush=True)
        return np.nan, np.nan
    best, winner = ours.seconds, "none quicker"
    for options in FORCED:
        rival = job.model(**options)
        with contextlib.suppress(Overtaken, UserError):  # refused or beaten
            seconds = timed_plan(rival, X, y, 1.3 * best + 0.2)[1].seconds
            agree(auto, rival, X)
            if seconds < best:
                best, winner = seconds, "{route}, {solver}".format(**options)
    estimate = plan.peak / 1e6
    print(
        f"{number:2} {job.name:18}{job.source:11}{len(X):7,}{job.memory:>6} {plan.solver:7}"
        f"{plan.seconds:7.2f}{ours.seconds:7.2f}{ours.seconds / best:7.2f}{estimate:7.0f}"
        f"{ours.megabytes:7.0f}{estimate / max(ours.megabytes, 1):6.2f}  {winner}",
        flush=True,
    )
    noticeable = max(estimate, ours.megabytes) >= NOTICEABLE_MB
    return ours.seconds / best, estimate / ours.megabytes if noticeable else np.nan


def summarise(what, ratios):
    ratios = ratios[~np.isnan(ratios)]
    if not len(ratios):
        return
    within = np.count_nonzero((ratios >= 1 / 1.5) & (ratios <= 1.5))
    low, middle, high = np.percentile(ratios, [0, 50, 100])
    print(f"{what}: {low:.2f} to {high:.2f}, median {middle:.2f}; ", end="")
    print(f"{within} of {len(ratios)} within 1.5x")


def warm_up():
    """Load the compiled loops of every plan, which would cost the first rival time and memory."""
    JOBS[0].model(solver="gram").fit(*JOBS[0].examples())
    for source, options in itertools.product(("ZZZ3", "GB1", "TREC", "lattices"), FORCED):
        for kernel in (rk.NGram(2, tokens="words" if source == "lattices" else "chars"), WORDS):
            job = Job("", kernel, source, 60)
            job.model(**options).fit(*job.examples())
    for options in FORCED:
        job = JOBS[-1]._replace(count=200)
        job.model(**options).fit(*job.examples())


def main():
    warnings.simplefilter("ignore")
    numbers = [int(number) for number in sys.argv[1:]] or range(len(JOBS))
    warm_up()
    print(f"{'':32} inputs memory solver  priced   took ÷ best est MB   peak ratio  best forced")
    times, sizes = np.array([contest(number, JOBS[number]) for number in numbers]).T
    summarise("auto ÷ best", times)
    summarise(f"estimated ÷ measured memory, from {NOTICEABLE_MB} MB", sizes)


if __name__ == "__main__":
    main()
