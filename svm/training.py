"""Solve a family of programs on one design, in threads, and gather them into one model."""

import itertools
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cached_property
from threading import Event, Lock
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.exceptions import ConvergenceWarning

from svm import linear, operator, smo
from svm.budget import LANES
from svm.errors import Message, Parameter
from svm.linear import SparseFeatures
from svm.operator import Operator
from svm.program import Monitor, Optimum, Program
from svm.rows import CachedRows, Rows
from svm.validation import check_parameters, thread_count

SMO_TOL, LINEAR_TOL, OPERATOR_TOL = 1e-3, 1e-2, 1e-4

Design = Rows | SparseFeatures | Operator
Progress = Callable[[float], None]


@dataclass
class Solution:
    """Raw scores are `K(x, support) @ dual_coef.T + intercept`, or `x @ coef + intercept`."""

    support: np.ndarray
    dual: scipy.sparse.csr_array  # problems × support
    intercept: np.ndarray  # this and the next three have one value for each problem
    n_iter: np.ndarray
    objective: np.ndarray
    squared_norm: np.ndarray
    coef: np.ndarray | None  # features × problems, from SparseFeatures that keep their weights
    calibration: list[float] | None = None

    @cached_property
    def dual_coef(self) -> np.ndarray:
        return self.dual.toarray()


def train(
    design: Design,
    program: Callable[[int], Program],
    count: int = 1,
    *,
    epsilon: float = 0.0,
    tol: float | None = None,
    max_iter: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Solve `program(0)` to `program(count - 1)`. The result does not depend on `n_jobs`.

    `tol` and `max_iter` default to the solver's own; SMO takes no `epsilon`.
    `progress` is given fractions that add up to 1, by one thread at a time.
    """
    check_parameters({"tol": tol, "max_iter": max_iter})
    default, width, measure = SMO_TOL, 1, "violation"
    if isinstance(design, SparseFeatures):
        default, width = LINEAR_TOL, LANES
    elif isinstance(design, Operator):
        default, width, measure = OPERATOR_TOL, design.width, "relative duality gap"
    tolerance = float(tol or default)
    coef = None
    if isinstance(design, SparseFeatures) and design.keeps_weights:
        coef = np.empty((design.matrix.shape[1], count))
    groups = np.array_split(np.arange(count), -(-count // width))
    stop, lock = Event(), Lock()

    @np.errstate(over="ignore", invalid="ignore")  # the monitor raises instead
    def solve(group: np.ndarray) -> list[Optimum]:
        def advance(fraction: float) -> None:
            if progress is not None:
                with lock:
                    progress(fraction * len(group) / count)

        watch = Monitor(tolerance, advance, stop)
        if isinstance(design, SparseFeatures):
            out = None if coef is None else coef[:, group[0] : group[-1] + 1]
            programs = map(program, group)
            optima = linear.solve(
                design, programs, len(group), out, epsilon, tolerance, max_iter, watch
            )
        elif isinstance(design, Operator):
            programs = map(program, group)
            optima = operator.solve(design, programs, epsilon, tolerance, max_iter, watch)
        else:
            optima = [smo.solve(design, program(group[0]), tolerance, max_iter, watch)]
        watch.finish(optima)
        return optima

    # Problems take turns at a cache, each finding the rows that the others computed. An operator
    # uses the threads within a product.
    in_turn = isinstance(design, CachedRows | Operator)
    threads = min(thread_count(n_jobs), 1 if in_turn else len(groups))
    results = _in_threads(solve, groups, threads, stop) if threads > 1 else map(solve, groups)
    optima = [optimum for result in results for optimum in result]

    worst = max(optima, key=lambda optimum: optimum.violation)
    if worst.violation > tolerance:
        message = Message(
            f"the solver stopped after {worst.n_iter:,} iterations with a {measure} of "
            f"{worst.violation:.3g}, above the tolerance of {tolerance:g}; normalise the kernel "
            "or the features, lower C, or raise ",
            *(Parameter("max_iter"), " or ", Parameter("tol")),
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return _gather(optima, len(design), coef)


def _in_threads(
    work: Callable[[Any], Any], tasks: list[Any], threads: int, stop: Event
) -> list[Any]:
    """Each task's result. The first error or interrupt sets `stop`, which ends the others."""
    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(work, task) for task in tasks]
            for future in as_completed(futures):
                future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def _gather(optima: list[Optimum], n_samples: int, coef: np.ndarray | None) -> Solution:
    used = np.zeros(n_samples, dtype=bool)
    for optimum in optima:
        used[optimum.rows] = True
    support, place = np.flatnonzero(used), np.cumsum(used) - 1
    offsets = np.cumsum([0, *(len(optimum.rows) for optimum in optima)], dtype=np.int32)
    members = place[np.concatenate([optimum.rows for optimum in optima])].astype(np.int32)
    weights = np.concatenate([optimum.weights for optimum in optima])
    dual = scipy.sparse.csr_array((weights, members, offsets), (len(optima), len(support)))
    columns = {
        name: np.array([getattr(optimum, name) for optimum in optima])
        for name in ("intercept", "n_iter", "objective", "squared_norm")
    }
    return Solution(support, dual, coef=coef, calibration=None, **columns)


def training_scores(design: Design, solution: Solution) -> np.ndarray:
    """The raw scores of the design's own rows, one column for each problem."""
    if isinstance(design, SparseFeatures) and solution.coef is not None:
        return design.matrix @ solution.coef + solution.intercept
    scores, dual = np.empty((len(design), len(solution.intercept))), solution.dual
    for problem, own in enumerate(itertools.starmap(slice, itertools.pairwise(dual.indptr))):
        scores[:, problem] = design.combine(solution.support[dual.indices[own]], dual.data[own])
    return np.add(scores, solution.intercept, out=scores)
