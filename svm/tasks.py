"""What is to be learned from a training set: its labels or targets, and each input's weight.

A task is checked before any kernel value is computed, and can then be solved on any design.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from svm import problems
from svm.calibration import calibrate, held_out_scores
from svm.training import Design, Progress, Solution
from svm.validation import weigh_classes

Report = Callable[[str], AbstractContextManager[Progress | None]]  # of a named stage


def _silent(stage: str) -> AbstractContextManager[None]:
    return nullcontext()


@dataclass
class Task:
    y: np.ndarray  # a target for each input, or the number of its class
    weights: np.ndarray  # factors on C; 0 leaves an input out

    @property
    def targets(self) -> np.ndarray:
        """What a kernel that learns from the labels is given."""
        return self.y

    @property
    def count(self) -> int:
        """How many quadratic programs it takes."""
        return 1

    @property
    def share(self) -> float:
        """The part of the inputs that one program holds."""
        return 1.0

    def subset(self, rows: np.ndarray, weights: np.ndarray) -> Self:
        return replace(self, y=self.y[rows], weights=weights)

    def train(self, design: Design, C: float, report: Report = _silent, **options: Any) -> Solution:
        """`options` are those of `svm.training.train`."""
        raise NotImplementedError

    def decisions(self, raw: np.ndarray) -> np.ndarray:
        """Decision values or predictions, from a column of scores for each program."""
        return raw[:, 0]


@dataclass
class Regression(Task):
    epsilon: float

    def train(self, design: Design, C: float, report: Report = _silent, **options: Any) -> Solution:
        options |= {"C": C * self.weights, "epsilon": self.epsilon}
        with report("Training") as advance:
            return problems.regress(design, self.y, progress=advance, **options)


@dataclass
class Classification(Task):
    classes: np.ndarray
    class_weight: Any
    multi_class: str
    probability: bool = False  # give the solution a calibration

    def __post_init__(self) -> None:
        self._factors = weigh_classes(self.class_weight, self.classes, self.y, self.weights)

    @property
    def targets(self) -> np.ndarray:
        return self.classes[self.y]

    @property
    def count(self) -> int:
        return problems.problem_count(len(self.classes), self.multi_class)

    @property
    def share(self) -> float:
        return 2 / len(self.classes) if self.multi_class == "ovo" else 1.0

    def subset(self, rows: np.ndarray, weights: np.ndarray) -> Self:
        return replace(self, y=self.y[rows], weights=weights, probability=False)

    def train(self, design: Design, C: float, report: Report = _silent, **options: Any) -> Solution:
        given = design, self.y, len(self.classes)
        options |= {"C": C * self._factors, "multi_class": self.multi_class}
        with report("Training") as advance:
            solution = problems.classify(*given, progress=advance, **options)
        if self.probability:
            with report("Calibrating") as advance:
                scores = held_out_scores(*given, progress=advance, **options)
            solution.calibration = calibrate(scores, self.y, self.weights)
        return solution

    def decisions(self, raw: np.ndarray) -> np.ndarray:
        return problems.class_scores(raw, len(self.classes), self.multi_class)
