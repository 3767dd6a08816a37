"""Held-out scores for many splits and values of C, from as few Gram matrices as possible."""

from typing import Any

import numpy as np

from svm.interface import Design, Task, training_scores

from ..kernels.base import Kernel
from ..learning.training import Training, fitted_kernel
from .examples import Examples
from .splits import Split


class HeldOut:
    """What `model` would score on a split's test rows if it were trained on the others.

    The design (a Gram matrix, sparse features or cached rows, as the model's solver and memory
    budget decide) covers both sides, and a bound of 0 keeps the test rows out of training. One
    design thus serves every split, unless the kernel learns from data: then each split has its own,
    learned from its training rows, which still serves every C.
    """

    def __init__(self, model: Any, kernel: Kernel, examples: Examples) -> None:
        model._training_inputs(examples.x)  # checks the parameters
        self._model, self.examples, self.kernel = model, examples, kernel
        self._task: Task = model._task(examples.y, len(examples))
        self._design: Design | None = None
        self._only_for: Split | None = None  # the split that the design's kernel learned from

    def scores(self, split: Split, C: float) -> np.ndarray:
        if self._design is None or not (self._only_for is None or self._only_for is split):
            self._design = None  # frees the last design before the next is made
            training, self._rows, learns = self._training(split)
            self._design = training.design()
            self._only_for = split if learns else None
        design, rows = self._design, self._rows
        task = self._task.subset(rows, np.isin(rows, split.train) * 1.0)
        solution = task.train(design, C, **self._model._solver_options())
        return task.decisions(training_scores(design, solution)[np.searchsorted(rows, split.test)])

    def has_one_gram(self) -> bool:
        """Whether a single Gram matrix will serve every split."""
        training, _, learns = self._training(Split(np.arange(len(self.examples)), np.arange(0)))
        return training.plan.solver == "gram" and not learns

    def _training(self, split: Split) -> tuple[Training, np.ndarray, bool]:
        """The split's Training, the rows that it covers, and whether its kernel learns."""
        x, task = self.examples.x, self._task.subset(split.train, np.ones(len(split.train)))
        kernel = fitted_kernel(self._model, self.kernel, x[split.train], task)
        learns = _has_learned(kernel)
        rows = np.union1d(*split) if learns else np.arange(len(x))
        covered = x if len(rows) == len(x) else x[rows]
        return Training(self._model, kernel, covered, task), rows, learns


def _has_learned(kernel: Kernel) -> bool:
    return any(hasattr(part, name) for part in kernel._walk() for name in part._learned) or any(
        part._is_users and type(part).fit is not Kernel.fit for part in kernel._walk()
    )
