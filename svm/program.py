"""The quadratic program that all solvers take, what they return, and how they are watched."""

import math
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event

import numpy as np

from svm.errors import InputError


@dataclass
class Program:
    """Minimise ½ βᵀQβ + linear·β over lower ≤ β ≤ upper, with Q[s, t] = K[index[s], index[t]].

    SMO keeps Σβ at its value in `start` (zeros if None). Variables carry their own sign, so that
    β is yα in a classifier and no solver knows about labels.
    """

    index: np.ndarray
    linear: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    start: np.ndarray | None = None


@dataclass
class Optimum:
    """One solved program: f(x) = Σ weights[k] K(x, rows[k]) + intercept."""

    rows: np.ndarray
    weights: np.ndarray
    intercept: float
    objective: float  # minus the program's minimum, which is the dual objective as usually stated
    squared_norm: float  # ‖w‖² in feature space
    n_iter: int
    violation: float  # of the optimality conditions; above the tolerance if the solver gave up


class Monitor:
    """Turns a falling violation into progress, and ends a solver whose caller has gone."""

    def __init__(self, tol: float, advance: Callable[[float], None], stop: Event) -> None:
        self._tol, self._advance, self._stop = tol, advance, stop
        self._worst, self._done = tol, 0.0

    def check(self) -> None:
        if self._stop.is_set():
            raise CancelledError

    def update(self, violation: float) -> None:
        self.check()
        if not math.isfinite(violation):
            raise InputError("training overflowed; normalise the kernel or the targets, or lower C")
        self._worst = max(self._worst, violation)
        if violation > self._tol:
            self._reach(math.log(self._worst / violation) / math.log(2 * self._worst / self._tol))

    def finish(self, optima: list[Optimum]) -> None:
        self.update(0.0 if all(math.isfinite(each.objective) for each in optima) else math.inf)
        self._reach(1.0)

    def _reach(self, fraction: float) -> None:
        if fraction > self._done:
            self._advance(fraction - self._done)
            self._done = fraction
