"""Measure the prices in `rational_kernels/runtime/prices.py`, and print them beside the table's.

Each probe is a job on a forced route or solver. Nudging a price shows what part of a probe's
estimate it makes up. Least squares then finds the prices that best explain the measured times,
and leaves a price where it is if no probe depends on it.
"""

import functools
import warnings
from unittest import mock

import numpy as np

import rational_kernels as rk
from benchmarks.bench_windows import reweighted
from benchmarks.harness import measure
from benchmarks.planner_jobs import GKM, WORDS, Job, random_transducer
from rational_kernels.engine.pairwise import codegen, costs, recurrence
from rational_kernels.learning.training import Training, fitted_kernel
from rational_kernels.runtime import prices
from rational_kernels.runtime.run import Run

NAMES = [n for n, value in vars(prices).items() if isinstance(value, float) and 0 < value < 0.01]
NUDGE, STIFFNESS = 1e-6, 0.3
GRAMS = [
    ("features", rk.NGram(3), "SCOP", 2),
    ("features", rk.NGram(6), "ZZZ3", 5000),
    ("features", rk.NGram(12), "ZZZ3", 5000),
    ("features", rk.NGram((2, 5)), "SMS", 5000),
    ("features", GKM, "ZZZ3", 500),
    ("features", rk.Subsequence(4), "ZZZ3", 1000),
    ("features", rk.Mismatch(8, 1), "ZZZ3", 1000),
    ("features", rk.WeightedDegree(8), "long reads", 200),
    ("features", random_transducer(0, "ACGT"), "ZZZ3", 500),
    ("features", rk.NGram((1, 3), tokens="whitespace"), "lattices", 900),
    ("pairwise", rk.NGram(3), "SCOP", 2),
    ("pairwise", rk.NGram(1), "TREC", 1000),
    ("pairwise", rk.NGram(2, tokens="words"), "TREC", 2000),
    ("pairwise", rk.Subsequence(5), "SCOP", 150),
    ("pairwise", rk.Subsequence(12), "ZZZ3", 100),
    ("pairwise", rk.GappedKmer(10, 6), "ZZZ3", 60),
    ("pairwise", rk.Mismatch(5, 1, alphabet="protein"), "SCOP", 40),
    ("pairwise", random_transducer(1, "ACGT"), "ZZZ3", 100),
    ("pairwise", rk.NGram(2, tokens="whitespace"), "lattices", 60),
    ("pairwise", rk.NGram(10), "ZZZ3", 500),
    ("pairwise", rk.GappedKmer(10, 6, position_weights=50), "ZZZ3", 300),
    ("pairwise", rk.RationalKernel(reweighted(GKM.transducer)), "ZZZ3", 100),
    ("reference", rk.NGram(2), "TREC", 30),
    ("reference", rk.NGram(3), "SCOP", 10),
]
FITS = [
    *((Job("", rk.NGram(6), "ZZZ3", 6000), solver) for solver in ("gram", "linear")),
    *((Job("", WORDS, "TREC", 5000), solver) for solver in ("gram", "linear")),
    *((Job("", rk.NGram(4), "Banking77", 6000), solver) for solver in ("gram", "linear")),
    *((Job("", rk.WeightedDegree(8), "ZZZ3", 3000), solver) for solver in ("gram", "linear")),
    (Job("", rk.GappedKmer(6, 3, alphabet="protein"), "SCOP", 2000), "linear"),
    *((Job("", kernel, "ZZZ3", 6000), "operator") for kernel in (GKM, rk.NGram(6))),
    (Job("", rk.Subsequence(3), "ZZZ3", 9000, "500MB"), "cache"),
]


def afresh(kernel, X):
    """Encoded inputs, with nothing else remembered of them or of the kernel."""
    for cached in (recurrence._analyse, codegen.compile_row, costs.squaring_seconds):
        cached.cache_clear()
    x = kernel.prepare(X)
    x.reused = False
    kernel._encoded(x)
    return x


def gram_probe(route, kernel, source, count):
    """A function that gives the estimate, and one that gives the work to be timed."""
    (X, _), run = Job("", kernel, source, count).examples(), Run.of(route)

    def estimate():
        x = afresh(kernel, X)
        seconds = kernel._engine.cost(x, None, run).seconds
        return seconds + prices.ENTRY * len(x) ** 2

    return estimate, lambda: functools.partial(kernel.gram, afresh(kernel, X), route=route)


def fit_probe(job, solver):
    (X, y), model = job.examples(), job.model(solver=solver, route="features")
    task = model._task(y, len(y))

    def estimate():
        x = afresh(job.kernel, X)
        return Training(model, fitted_kernel(model, job.kernel, x, task), x, task).plan.seconds

    return estimate, lambda: functools.partial(model.fit, afresh(job.kernel, X), y)


def shares(estimate):
    """How the estimate's logarithm moves with each price's."""
    base, moved = estimate(), []
    for name in NAMES:
        with mock.patch.object(prices, name, getattr(prices, name) * (1 + NUDGE)):
            moved.append(estimate())
    return (np.log(np.array(moved) / base) / NUDGE).clip(0, 1)


def main():
    warnings.simplefilter("ignore")
    probes = [gram_probe(*case) for case in GRAMS] + [fit_probe(*case) for case in FITS]
    parts = np.array([shares(estimate) for estimate, _ in probes])
    taken = [min(measure(work(), repeats=1).seconds for _ in range(3)) for _, work in probes]
    errors = np.log(np.array(taken) / [estimate() for estimate, _ in probes])
    stiff = parts.T @ parts + STIFFNESS * np.eye(len(NAMES))
    factors = np.exp(np.linalg.solve(stiff, parts.T @ errors))
    print(f"{'':20}   table  measured  largest share of a probe")
    for name, factor, share in zip(NAMES, factors, parts.max(axis=0), strict=True):
        price = getattr(prices, name)
        print(f"{name:20}{price:8.1e}  {price * factor:8.1e}  {share:.0%}")
    low, middle, high = np.exp(np.percentile(errors, [0, 50, 100]))
    print(f"measured ÷ priced, {len(probes)} probes: {low:.2f} to {high:.2f}, median {middle:.2f}")


if __name__ == "__main__":
    main()
