"""Support vector machines on strings, token lists and lattices, as scikit-learn estimators."""

import functools
import os
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from svm.interface import (
    Classifier,
    Regressor,
    Solution,
    Task,
    check_column_names,
    check_parameters,
)

from ..inputs.collection import Inputs, as_inputs
from ..kernels.base import Kernel
from ..kernels.docstrings import InheritsDocs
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
class SequenceEstimator(InheritsDocs, HasClient, BaseEstimator):
    """The parameters that classification and regression share.

    Args:
        kernel: Any kernel, which is cloned and fitted. None picks one that suits the inputs.
        C: The cost of a training error, above 0. A larger value fits the training set more closely.
        normalize: Train on the normalised kernel. An unweighted sum of normalised kernels is left
            as it is.
        solver: "gram" (SMO on the whole matrix), "cache" (SMO on cached rows), "linear" (coordinate
            descent on explicit features), "operator" (products with a matrix that is never held),
            or "auto" to choose by time and memory.
        loss: "hinge" charges an error by its size. "squared_hinge" charges its square, and takes
            the linear or the operator solver.
        tol: The largest violation of the optimality conditions to accept, above 0. None is 0.001
            for SMO and 0.01 for the linear solver. For the operator solver it is the duality gap as
            a share of the objective, and None is 0.0001.
        max_iter: The most SMO steps, passes of the linear solver or products, for each problem.
            None leaves it to the solver. Stopping short of `tol` gives a ConvergenceWarning.
        route: How to compute: "features", "pairwise", "reference", or "auto" for the one that is
            expected to be quickest. The values agree up to rounding.
        n_jobs: The number of threads. None is one, and -1 one for each core. The result does not
            depend on it.
        memory: The budget, in bytes or as a size such as "2GB" or "500MB".
        client: A `distributed.Client` for features, Gram tiles, products and prediction. It is
            never saved.

    Attributes:
        kernel_: The fitted copy of the kernel, normalised if that was asked for.
        solver_: The solver that was used.
        support_: The positions of the support vectors in the training set.
        dual_coef_: Their coefficients, as problems × support vectors.
        intercept_: One bias for each problem.
        n_iter_: The most iterations that any problem took.
        metadata_: A dict for plain values of your own, which is saved with the model.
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

    # The fitted attributes in a model file, each with the attribute that holds it if that differs.
    _saved: ClassVar[dict[str, str]] = {
        "kernel_": "", "solver_": "", "support_": "", "dual_coef_": "_dual", "intercept_": "",
        "n_iter_": "", "metadata_": "",
    }  # fmt: skip

    @functools.cached_property
    def dual_coef_(self) -> np.ndarray:
        """Problems × support vectors. With many classes it is kept sparse until it is asked for."""
        return self._dual if isinstance(self._dual, np.ndarray) else self._dual.toarray()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the trained model, atomically and without pickle, for `rk.load`.

        Args:
            path: The file to write or replace.

        Raises:
            TypeError: The kernel holds Python code: a function or your own subclass.
        """
        from ..storage.model_files import save

        check_is_fitted(self)
        save(self, path)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of release 0.1 has the fitted attributes under their public names."""
        super().__setstate__({self._saved.get(name) or name: v for name, v in state.items()})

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
        check_column_names(self, X, reset=True)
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
        self.kernel_, self.solver_, self.support_ = kernel, training.plan.solver, solution.support
        self.intercept_, self.n_iter_ = solution.intercept, int(solution.n_iter.max())
        self._dual = compact(solution.dual)
        self.__dict__.pop("dual_coef_", None)
        self.metadata_: dict[str, Any] = {}  # saved with the model; `rk train` notes its settings
        return solution

    def _solver_options(self) -> dict[str, Any]:
        return {"tol": self.tol, "max_iter": self.max_iter, "n_jobs": self.n_jobs}

    def _raw_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        check_column_names(self, X, reset=False)
        scores = predict_scores(self._predictor, self.kernel_, as_inputs(X), self._run())
        return scores + self.intercept_


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceClassifier(Classifier, SequenceEstimator):
    """A support vector classifier on any kernel's inputs.

    Args:
        (inherited Args)
        class_weight: "balanced" to give each class the same total weight, or a dict from label to a
            factor on `C`. None weighs all inputs alike.
        multi_class: With more than two classes, "ovr" solves a problem for each class against the
            rest, and "ovo" one for each pair of classes.
        probability: Provide `predict_proba`, at the cost of five more fits.

    Attributes:
        classes_: The labels, sorted.
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> X, y = ["abab", "baba", "cdcd", "dcdc"], ["first", "first", "second", "second"]
        >>> rk.SequenceClassifier(rk.NGram(2)).fit(X, y).predict(["aba", "dcd"]).tolist()
        ['first', 'second']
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

    Args:
        (inherited Args)
        epsilon: Errors up to this size, in the units of y, cost nothing. At least 0.

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> model = rk.SequenceRegressor(rk.NGram(1), normalize=False, epsilon=0.01)
        >>> model = model.fit(["a", "aa", "aaa"], [1.0, 2.0, 3.0])
        >>> model.predict(["aaaa"]).round(1).tolist()
        [4.0]
    """

    epsilon: float = 0.1

    _name = "regressor"


ESTIMATORS: dict[str, Any] = {kind._name: kind for kind in (SequenceClassifier, SequenceRegressor)}
