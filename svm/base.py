"""How an estimator turns its inputs into a design for a solver, and later into raw scores."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, _safe_indexing, gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from svm.budget import DEFAULT_MEMORY, choose_solver, parse_size
from svm.errors import InputError
from svm.linear import SparseFeatures
from svm.rows import GramMatrix, KernelRows, Rows, kernel_block
from svm.tasks import Task
from svm.training import LINEAR_TOL, SMO_TOL, Solution
from svm.validation import check_column_names, check_finite_gram, check_parameters, count_inputs

_BLOCK_BYTES = 128_000_000  # kernel values held at once while predicting


class _DotProduct:
    def gram(self, X: Any, Y: Any = None) -> np.ndarray:
        return safe_sparse_dot(X, (X if Y is None else Y).T, dense_output=True)

    def diagonal(self, X: Any) -> np.ndarray:
        return row_norms(X, squared=True)


class Estimator(BaseEstimator):
    """Fitting calls `_training_inputs`, then `_design`, then `_keep` with the solution."""

    def _train(self, X: Any, task: Task) -> Solution:
        solution = task.train(self._design(X, task.targets), self.C, **self._options())
        self._keep(solution, X)
        return solution

    def _training_inputs(self, X: Any) -> tuple[Any, int]:
        check_parameters(self.get_params(deep=False))
        X = self._inputs(X, reset=True)
        return X, count_inputs(X)

    def _options(self) -> dict[str, Any]:
        return {name: getattr(self, name, None) for name in ("tol", "max_iter", "n_jobs")}

    def _keep(self, solution: Solution, X: Any) -> None:
        self.intercept_, self.dual_objective_ = solution.intercept, solution.objective
        self.n_iter_ = int(solution.n_iter.max())


@dataclass(kw_only=True, eq=False, repr=False)
class KernelEstimator(Estimator):
    kernel: Any = field(default="precomputed", kw_only=False)
    tol: float = SMO_TOL
    max_iter: int | None = None
    memory: float | str = DEFAULT_MEMORY

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._kernel_is("precomputed")
        tags.input_tags.sparse = self._kernel_is("linear")
        return tags

    def _kernel_is(self, name: str) -> bool:
        return isinstance(self.kernel, str) and self.kernel == name

    def _inputs(self, X: Any, reset: bool) -> Any:
        if self._kernel_is("precomputed"):
            matrix = check_array(X, dtype=np.float64, ensure_all_finite=False, estimator=self)
            if not reset:  # GramMatrix checks the training matrix
                check_finite_gram(matrix)
            validate_data(self, X, reset=reset, skip_check_array=True)
            return matrix
        if self._kernel_is("linear"):
            return validate_data(self, X, reset=reset, dtype=np.float64, accept_sparse="csr")
        if not (hasattr(self.kernel, "gram") and hasattr(self.kernel, "diagonal")):
            raise InputError(
                "kernel must be 'precomputed', 'linear' or an object with the methods gram and "
                f"diagonal, got {self.kernel!r}"
            )
        check_column_names(self, X, reset=reset)
        return X  # each kernel checks its own kind of input

    def _design(self, X: Any, y: Any, share: float = 1.0) -> Rows:
        self.kernel_: Any = None
        if self._kernel_is("precomputed"):
            return GramMatrix(X)
        solver, _ = choose_solver(count_inputs(X), 1, None, share * parse_size(self.memory))
        kernel = _DotProduct() if self._kernel_is("linear") else clone(self.kernel, safe=False)
        self.kernel_ = kernel = kernel.fit(X, y) if hasattr(kernel, "fit") else kernel
        if solver == "gram":
            return GramMatrix(kernel_block(kernel, X))
        inputs = kernel.prepare(X) if hasattr(kernel, "prepare") else X
        return KernelRows(kernel, inputs, share * parse_size(self.memory))

    def _keep(self, solution: Solution, X: Any) -> None:
        super()._keep(solution, X)
        self.support_, self.dual_coef_ = solution.support, solution.dual_coef
        self.support_vectors_ = None if self.kernel_ is None else _safe_indexing(X, self.support_)
        squares = solution.squared_norm
        self.margin_ = np.array([square**-0.5 if square > 0 else np.inf for square in squares])

    def _raw_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "dual_coef_")
        X = self._inputs(X, reset=False)
        scores = np.tile(self.intercept_, (count_inputs(X), 1))
        if len(self.support_):
            size = int(min(parse_size(self.memory), _BLOCK_BYTES) // (8 * len(self.support_)))
            for part in gen_batches(len(scores), max(size, 1)):
                scores[part] += self._support_columns(X, part) @ self.dual_coef_.T
        return scores

    def _support_columns(self, X: Any, part: slice) -> np.ndarray:
        if self.kernel_ is None:
            return X[part].take(self.support_, axis=1)
        inputs = _safe_indexing(X, np.arange(part.start, part.stop))
        block = kernel_block(self.kernel_, inputs, self.support_vectors_)
        check_finite_gram(block)
        return block


@dataclass(kw_only=True, eq=False, repr=False)
class LinearEstimator(Estimator):
    loss: str = "hinge"
    tol: float = LINEAR_TOL
    max_iter: int | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _inputs(self, X: Any, reset: bool) -> Any:
        floats = (np.float64, np.float32)
        return validate_data(self, X, reset=reset, dtype=floats, accept_sparse="csr")

    def _design(self, X: Any, y: Any) -> SparseFeatures:
        return SparseFeatures(X, self.loss)

    def _keep(self, solution: Solution, X: Any) -> None:
        super()._keep(solution, X)
        self.coef_ = np.asarray(solution.coef).T

    def _raw_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "coef_")
        return self._inputs(X, reset=False) @ np.atleast_2d(self.coef_).T + self.intercept_
