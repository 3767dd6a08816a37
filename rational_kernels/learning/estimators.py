"""Support vector machines on strings, token lists and lattices, as scikit-learn estimators."""

import functools
import os
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from svm.interface import Classifier, Regressor, Solution, Task, check_parameters

from ..inputs.collection import Inputs, as_inputs
from ..kernels.base import Kernel
from ..runtime import progress
from ..runtime.checks import check_choice, check_flag
from ..runtime.cluster import HasClient
from ..runtime.errors import InputError
from ..runtime.prices import SOLVERS
from ..runtime.run import DEFAULT_MEMORY, Run
from .defaults import default_kernel
from .predictors import Predictor, predict_scores
from .training import Training, compact, fitted_kernel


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

    # The fitted attributes in a model file, with the names that they have here if those differ.
    _saved: ClassVar[dict[str, str]] = {
        "kernel_": "", "solver_": "", "support_": "", "dual_coef_": "_dual", "intercept_": "",
        "n_iter_": "", "metadata_": "",
    }  # fmt: skip

    @functools.cached_property
    def dual_coef_(self) -> np.ndarray:
        """Problems × support vectors. With many classes it is kept sparse until it is asked for."""
        return self._dual if isinstance(self._dual, np.ndarray) else self._dual.toarray()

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

    def _training_inputs(self, X: Any) -> tuple[Inputs, int]:
        check_parameters(self.get_params(deep=False) | {"memory": self._run().memory})
        check_flag("normalize", self.normalize)
        check_choice("solver", self.solver, SOLVERS)
        x = as_inputs(X)
        if not len(x):
            raise InputError("X is empty; expected at least one input to train on")
        return x, len(x)

    def _train(self, x: Inputs, task: Task) -> Solution:
        kernel = default_kernel(x) if self.kernel is None else self.kernel
        kernel = fitted_kernel(self, kernel, x, task)
        training = Training(self, kernel, x, task)
        solver, options = training.plan.solver, self._solver_options()
        # The design is freed before the model's weights are made.
        solution = task.train(training.design(solver), self.C, progress.task, **options)
        self._predictor: Predictor = training.predictor(solution)
        self.kernel_, self.solver_, self.support_ = kernel, solver, solution.support
        self.intercept_, self.n_iter_ = solution.intercept, int(solution.n_iter.max())
        self._dual = compact(solution.dual)
        self.__dict__.pop("dual_coef_", None)
        self.metadata_: dict[str, Any] = {}  # saved with the model; `rk train` notes its settings
        return solution

    def _solver_options(self) -> dict[str, Any]:
        return {"tol": self.tol, "max_iter": self.max_iter, "n_jobs": self.n_jobs}

    def _raw_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        scores = predict_scores(self._predictor, self.kernel_, as_inputs(X), self._run())
        return scores + self.intercept_


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceClassifier(Classifier, SequenceEstimator):
    """A support vector classifier on any kernel's inputs.

    class_weight: None, "balanced", or a factor on C for each label.
    multi_class: "ovr" (one against the rest) or "ovo" (every pair).
    probability: also calibrate `predict_proba`, by five more fits.
    The other parameters are those of `SequenceEstimator`, listed in docs/estimators.md.
    """

    class_weight: Any = None
    multi_class: str = "ovr"
    probability: bool = False

    _name = "classifier"  # in a model file
    _saved: ClassVar[dict[str, str]] = SequenceEstimator._saved | {
        "classes_": "", "multi_class_": "_multi_class", "calibration_": "_calibration",
    }  # fmt: skip

    @property
    def multi_class_(self) -> str:
        """The `multi_class` that it was trained with."""
        return self._multi_class

    @property
    def calibration_(self) -> list[float] | None:
        """What turns scores into probabilities, or None without `probability`."""
        return self._calibration


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceRegressor(Regressor, SequenceEstimator):
    """Support vector regression on any kernel's inputs. Errors up to `epsilon` cost nothing.

    The other parameters are those of `SequenceEstimator`, listed in docs/estimators.md.
    """

    epsilon: float = 0.1

    _name = "regressor"


ESTIMATORS: dict[str, Any] = {kind._name: kind for kind in (SequenceClassifier, SequenceRegressor)}
