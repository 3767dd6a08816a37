"""Held-out scores for many splits and values of C, from as few Gram matrices as possible."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from svm import problems, validation
from svm.training import Design, training_scores

from ..kernels.base import Kernel
from ..learning.feature_map import fit_kernel
from ..learning.training import Training
from .examples import Examples
from .splits import Split


@dataclass
class _Prepared:
    design: Design
    rows: np.ndarray  # of the examples, in the design's order


class HeldOut:
    """What `model` would score on a split's test rows if it were trained on the others.

    The design (a Gram matrix, sparse features or cached rows, as the model's solver and memory
    budget decide) covers both sides, and a bound of 0 keeps the test rows out of training. One
    design thus serves every split, unless the kernel learns from data: then each split has its own,
    learned from its training rows, which still serves every C.
    """

    def __init__(self, model: Any, kernel: Kernel, examples: Examples) -> None:
        model._training_inputs(examples.x)  # checks the parameters
        self._model, self.examples, self._classes = model, examples, examples.classes
        self.kernel = kernel
        self._prepared: _Prepared | None = None
        self._learned_on: Split | None = None

    def scores(self, split: Split, C: float) -> np.ndarray:
        model, classes, prepared = self._model, self._classes, self._prepare(split)
        design, y = prepared.design, self.examples.y[prepared.rows]
        weights = np.isin(prepared.rows, split.train) * 1.0
        options = model._solver_options()
        if classes is None:
            solution = problems.regress(design, y, C=C * weights, epsilon=model.epsilon, **options)
        else:
            codes = np.searchsorted(classes, y)
            present = classes[: codes.max() + 1]  # the last classes may have no row here
            weights = validation.weigh_classes(model.class_weight, present, codes, weights)
            solution = problems.classify(
                design, codes, len(classes), C=C * weights, multi_class=model.multi_class, **options
            )
        raw = training_scores(design, solution)[np.searchsorted(prepared.rows, split.test)]
        if classes is None:
            return raw[:, 0]
        return problems.class_scores(raw, len(classes), model.multi_class)

    def has_one_gram(self) -> bool:
        """Whether a single Gram matrix will serve every split."""
        kernel = self._fitted(np.arange(len(self.examples)))
        solver = self._solver(Training(kernel, self.examples.x, self._model._run()))
        return solver == "gram" and not _has_learned(kernel)

    def _prepare(self, split: Split) -> _Prepared:
        if self._prepared is None or not (self._learned_on is None or self._learned_on is split):
            self._prepared = None  # frees the last design before the next is made
            model, examples, kernel = self._model, self.examples, self._fitted(split.train)
            learns = _has_learned(kernel)
            rows = np.union1d(*split) if learns else np.arange(len(examples))
            x = examples.x if len(rows) == len(examples) else examples.x[rows]
            training = Training(kernel, x, model._run())
            self._prepared = _Prepared(training.design(self._solver(training), model.loss), rows)
            self._learned_on = split if learns else None
        return self._prepared

    def _fitted(self, rows: np.ndarray) -> Kernel:
        kernel: Kernel = clone(
            self.kernel._normalized_for_training() if self._model.normalize else self.kernel
        )
        fit_kernel(kernel, self.examples.x[rows], self.examples.y[rows], self._model._run())
        return kernel

    def _solver(self, training: Training) -> str:
        model, count = self._model, 1
        if self._classes is not None:
            count = problems.problem_count(len(self._classes), model.multi_class)
        return training.choose_solver(model.solver, model.loss, count)


def _has_learned(kernel: Kernel) -> bool:
    return any(hasattr(part, name) for part in kernel._walk() for name in part._learned)
