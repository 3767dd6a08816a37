"""Support vector machines on strings, token lists and lattices, as scikit-learn estimators."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from svm import calibration, problems, validation
from svm.estimators import has_probabilities
from svm.training import Design, Solution

from ..inputs.collection import Inputs, as_inputs
from ..kernels.algebra import check_kernel
from ..kernels.base import Kernel
from ..runtime import progress
from ..runtime.checks import check_flag
from ..runtime.cluster import HasClient
from ..runtime.errors import InputError
from ..runtime.run import DEFAULT_MEMORY, Run
from .defaults import default_kernel
from .feature_map import fit_kernel
from .predictors import Predictor, predict_scores
from .training import Training


@dataclass(eq=False, repr=False)
class SequenceEstimator(HasClient, BaseEstimator):
    """The parameters that classification and regression share.

    kernel: any kernel. None picks one that suits the kind of input; `kernel_` is the one used.
    C: the cost of a training error.
    normalize: train on the normalised kernel. A plain sum of normalised kernels is left as it is.
    solver: "gram" (SMO on the whole matrix), "cache" (SMO on cached rows), "linear" (coordinate
        descent on the features) or "auto"; `solver_` is the one used.
    loss: "hinge", or "squared_hinge", which takes the linear solver.
    route, n_jobs, memory: as in `Kernel.gram`.
    client: a `distributed.Client` for features, Gram tiles and prediction. It is never saved.
    tol, max_iter: when the solver stops; None leaves that to it.
    """

    kernel: Kernel | None = None
    _: KW_ONLY
    C: float = 1.0
    normalize: bool = True
    solver: str = "auto"
    loss: str = "hinge"
    route: str = "auto"
    tol: float | None = None
    max_iter: int | None = None
    memory: int | str = DEFAULT_MEMORY
    n_jobs: int | None = 1
    client: Any = None

    _saved: ClassVar[tuple[str, ...]] = (
        "kernel_", "solver_", "support_", "dual_coef_", "intercept_", "n_iter_", "metadata_",
    )  # fmt: skip

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the trained model, atomically and without pickle, for `rk.load`."""
        from ..storage.model_files import save

        check_is_fitted(self)
        save(self, path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_predictor")

    def _run(self) -> Run:
        return Run.of(self.route, self.n_jobs, self.memory, self.client)

    def _training_inputs(self, X: Any) -> Inputs:
        validation.check_parameters(self.get_params(deep=False) | {"memory": self._run().memory})
        check_flag("normalize", self.normalize)
        x = as_inputs(X)
        if not len(x):
            raise InputError("X is empty; expected at least one input to train on")
        return x

    def _train(
        self, x: Inputs, y: np.ndarray, count: int, solve: Callable[..., Solution]
    ) -> Design:
        """`solve(design, **options)` solves `count` problems."""
        run, kernel = self._run(), default_kernel(x) if self.kernel is None else self.kernel
        check_kernel("kernel", kernel)
        kernel = clone(kernel._normalized_for_training() if self.normalize else kernel)
        fit_kernel(kernel, x, y, run)
        training = Training(kernel, x, run)
        solver = training.choose_solver(self.solver, self.loss, count)
        design = training.design(solver, self.loss)
        with progress.task("Training") as advance:
            solution = solve(design, progress=advance, **self._solver_options())
        self._predictor: Predictor = training.predictor(solution)
        self.kernel_, self.solver_ = kernel, solver
        self.support_, self.dual_coef_ = solution.support, solution.dual_coef
        self.intercept_, self.n_iter_ = solution.intercept, int(solution.n_iter.max())
        self.metadata_: dict[str, Any] = {}  # saved with the model; `rk train` notes its settings
        return design

    def _solver_options(self) -> dict[str, Any]:
        return {"tol": self.tol, "max_iter": self.max_iter, "n_jobs": self.n_jobs}

    def _raw_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        scores: np.ndarray = predict_scores(
            self._predictor, self.kernel_, as_inputs(X), self._run()
        )
        return scores + self.intercept_


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceClassifier(ClassifierMixin, SequenceEstimator):
    """A support vector classifier on any kernel's inputs.

    class_weight: None, "balanced", or a factor on C for each label.
    multi_class: "ovr" (one against the rest) or "ovo" (every pair).
    probability: also calibrate `predict_proba`, by five more fits.
    The other parameters are those of `SequenceEstimator`, listed in docs/estimators.md.
    """

    class_weight: Any = None
    multi_class: str = "ovr"
    probability: bool = False

    _saved: ClassVar[tuple[str, ...]] = (
        *SequenceEstimator._saved,
        "classes_",
        "multi_class_",
        "calibration_",
    )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        x = self._training_inputs(X)
        classes, codes = validation.encode_labels(y, len(x))
        weights = validation.sample_weights(sample_weight, len(x))
        bounds = self.C * validation.weigh_classes(self.class_weight, classes, codes, weights)
        task = {
            "codes": codes,
            "n_classes": len(classes),
            "C": bounds,
            "multi_class": self.multi_class,
        }
        count = problems.problem_count(len(classes), self.multi_class)
        # Labels reach the kernel as text, so that one that learns from them sees classes.
        design = self._train(
            x, classes.astype(str)[codes], count, functools.partial(problems.classify, **task)
        )
        self.classes_, self.multi_class_, self.calibration_ = classes, self.multi_class, None
        if self.probability:
            with progress.task("Calibrating") as advance:
                scores = calibration.held_out_scores(
                    design, progress=advance, **task, **self._solver_options()
                )
            self.calibration_ = calibration.calibrate(scores, codes, weights)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """With two classes, positive for `classes_[1]`; otherwise a column for each class."""
        return problems.class_scores(self._raw_scores(X), len(self.classes_), self.multi_class_)

    def predict(self, X: Any) -> np.ndarray:
        codes = problems.predicted_codes(self.decision_function(X))
        return self.classes_[codes]

    @available_if(has_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each class. The largest in each row is that of `predict`."""
        scores = self.decision_function(X)
        if self.calibration_ is None:
            raise InputError("predict_proba needs a model fitted with probability=True")
        return calibration.probabilities(scores, self.calibration_)


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceRegressor(RegressorMixin, SequenceEstimator):
    """Support vector regression on any kernel's inputs. Errors up to `epsilon` cost nothing.

    The other parameters are those of `SequenceEstimator`, listed in docs/estimators.md.
    """

    epsilon: float = 0.1

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        x = self._training_inputs(X)
        targets = validation.check_targets(y, len(x))
        bounds = self.C * validation.sample_weights(sample_weight, len(x))
        self._train(
            x,
            targets,
            1,
            functools.partial(problems.regress, y=targets, C=bounds, epsilon=self.epsilon),
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._raw_scores(X)[:, 0]
