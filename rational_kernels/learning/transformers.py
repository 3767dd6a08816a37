"""scikit-learn transformers from inputs to Gram rows or dense features, and between Gram rows."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import scipy.linalg
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from svm.interface import check_column_names

from ..inputs.collection import Inputs, as_inputs
from ..kernels.algebra import check_kernel
from ..kernels.base import Kernel
from ..kernels.docstrings import InheritsDocs
from ..kernels.sampling import fixed_sample
from ..runtime.checks import check_choice, check_int
from ..runtime.errors import InputError
from ..runtime.run import DEFAULT_MEMORY, Run
from .definiteness import hermitian_part, square_matrix

_MOST_LANDMARKS = 100_000
_ROWS_PER_BLOCK = 4096


@dataclass(eq=False, repr=False)
class _KernelTransformer(
    InheritsDocs, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """What the transformers that evaluate a kernel share.

    Args:
        kernel: Any kernel, which is cloned and fitted. It is not normalised for you.
        route: How to compute: "features", "pairwise", "reference", or "auto" for the one that is
            expected to be quickest. The values agree up to rounding.
        n_jobs: The number of threads. None is one, and -1 one for each core. The result does not
            depend on it.
        memory: The budget, in bytes or as a size such as "2GB" or "500MB".

    Attributes:
        kernel_: The fitted copy of the kernel.
    """

    kernel: Kernel
    _: KW_ONLY
    route: str = "auto"
    n_jobs: int | None = 1
    memory: int | str = DEFAULT_MEMORY

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_n_features_out")

    def _fit_kernel(self, X: Any, y: Any) -> Inputs:
        check_kernel("kernel", self.kernel)
        check_column_names(self, X, reset=True)
        x, kernel = as_inputs(X), clone(self.kernel)
        if not len(x):
            raise InputError("X is empty; expected at least one input to fit on")
        self.__dict__.pop("_n_features_out", None)
        kernel._fit(x, y, Run.of(self.route, self.n_jobs, self.memory))
        self.kernel_: Kernel = kernel
        return x

    def _gram(self, X: Any, Y: Inputs | None = None) -> np.ndarray:
        # A subclass's own `gram` need not take these options. A multiple of it does, and calls it.
        kernel = self.kernel_ * 1 if self.kernel_._is_users else self.kernel_
        return kernel.gram(X, Y, route=self.route, n_jobs=self.n_jobs, memory=self.memory)


class GramTransformer(_KernelTransformer):
    """Each input's kernel values with the inputs seen in `fit`.

    Put it in a pipeline before any estimator that takes a precomputed kernel.

    Args:
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.GramTransformer(rk.NGram(1)).fit(["ab", "bc"]).transform(["abb"]).tolist()
        [[3.0, 2.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the kernel, and keep the inputs.

        Args:
            X: The training inputs.
            y: Their labels or targets, for a kernel that learns from them.
        """
        self._seen = Inputs(self._fit_kernel(X, y)[:].items)  # a copy
        self._n_features_out = len(self._seen)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the square Gram matrix of the training inputs.

        Args:
            X: The training inputs.
            y: Their labels or targets, for a kernel that learns from them.
        """
        return self.fit(X, y)._gram(self._seen)

    def transform(self, X: Any) -> np.ndarray:
        """Kernel values, with a row for each input and a column for each training input.

        Args:
            X: Inputs of the kind that `fit` was given.
        """
        check_is_fitted(self)
        check_column_names(self, X, reset=False)
        return self._gram(X, self._seen)


@dataclass(eq=False, repr=False, kw_only=True)
class MercerFeatures(_KernelTransformer):
    """Dense features Φ with ΦΦᵀ = K on the training set, from the eigenvectors of its matrix.

    The kernel must be positive definite on the training set.

    Args:
        (inherited Args)
        n_landmarks: From 1 to 100,000. Beyond this many inputs, a fixed sample of them is
            decomposed, and ΦΦᵀ only approximates K (Nyström's method). Time is cubic in it, and
            linear in the inputs.
        n_components: The most features to keep, from 1 to 100,000: those with the largest
            eigenvalues. None keeps all whose eigenvalue is above rounding error.

    Attributes:
        (inherited Attributes)
        eigenvalues_: One for each feature, the largest first.

    Example:
        >>> import rational_kernels as rk
        >>> features = rk.MercerFeatures(rk.NGram(1)).fit_transform(["ab", "bc"])
        >>> (features @ features.T).round(6).tolist()
        [[2.0, 1.0], [1.0, 2.0]]
    """

    n_landmarks: int = 1000
    n_components: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the kernel, and decompose the Gram matrix of the landmarks.

        Args:
            X: The training inputs.
            y: Their labels or targets, for a kernel that learns from them.
        """
        most = check_int("n_landmarks", self.n_landmarks, 1, _MOST_LANDMARKS)
        if self.n_components is not None:
            check_int("n_components", self.n_components, 1, _MOST_LANDMARKS)
        x = self._fit_kernel(X, y)
        self._landmarks = Inputs(x[fixed_sample(x, most)].items)
        values, directions, tolerance = _spectrum(self._gram(self._landmarks))
        if values[0] < -tolerance:
            raise InputError(
                f"the Gram matrix has the eigenvalue {values[0]:.6g}, so the kernel is not "
                "positive definite and has no features; use rk.GramTransformer and rk.GramRepair"
            )
        kept = np.flatnonzero(values > tolerance)[::-1][: self.n_components]
        if not len(kept):
            raise InputError("the kernel is 0 on all the inputs, so they have no features")
        self.eigenvalues_ = values[kept]
        self._projection = directions[:, kept] / np.sqrt(self.eigenvalues_)
        self._n_features_out = len(kept)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A dense row of features for each input.

        Args:
            X: Inputs of the kind that `fit` was given.
        """
        check_is_fitted(self)
        check_column_names(self, X, reset=False)
        x = as_inputs(X)
        features = np.empty((len(x), self._n_features_out))
        budget = Run.of(memory=self.memory).memory // (8 * len(self._landmarks))
        step = max(1, min(_ROWS_PER_BLOCK, budget))
        for part in (slice(low, low + step) for low in range(0, len(x), step)):
            features[part] = self._gram(x[part], self._landmarks) @ self._projection
        return features


@dataclass(eq=False, repr=False)
class GramRepair(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Make a symmetric Gram matrix positive definite, and treat test rows to match. Time is cubic.

    Args:
        method: "clip" sets negative eigenvalues to 0, and projects test rows in the same way.
            "shift" raises the diagonal in `fit_transform` until none is negative; that changes only
            an input's value with itself, so `transform` leaves test rows as they are.

    Attributes:
        least_eigenvalue_: That of the training matrix, before repair.
        n_features_in_: The number of training inputs.

    Example:
        >>> import rational_kernels as rk
        >>> rk.GramRepair().fit_transform([[1, 2], [2, 1]]).round(6).tolist()
        [[1.5, 1.5], [1.5, 1.5]]
    """

    method: str = "clip"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the negative eigenvalues and their directions.

        Args:
            X: The symmetric Gram matrix of the training inputs.
            y: Ignored.
        """
        check_choice("method", self.method, ("clip", "shift"))
        check_column_names(self, X, reset=True)
        values, directions, _ = _spectrum(square_matrix(X, real=True))
        self._dropped = directions[:, (values < 0) & (self.method == "clip")]
        self.least_eigenvalue_, self.n_features_in_ = float(values[0]), len(values)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the repaired matrix.

        Args:
            X: The symmetric Gram matrix of the training inputs.
            y: Ignored.
        """
        matrix = self.fit(X)._project(X)
        if self.method == "shift":
            matrix[np.diag_indices_from(matrix)] -= min(self.least_eigenvalue_, 0)
        return (matrix + matrix.T) / 2

    def transform(self, X: Any) -> np.ndarray:
        """Test rows that match the repaired matrix.

        Args:
            X: Kernel values, with a row for each test input and a column for each training input.
        """
        check_is_fitted(self)
        check_column_names(self, X, reset=False)
        return self._project(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        return tags

    def _project(self, X: Any) -> np.ndarray:
        rows: np.ndarray = check_array(X, dtype=np.float64)
        if rows.shape[1] != self.n_features_in_:
            raise InputError(
                f"expected a column for each of {self.n_features_in_:,} training inputs, got shape "
                f"{rows.shape}"
            )
        return rows - (rows @ self._dropped) @ self._dropped.T


def _spectrum(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Ascending eigenvalues, their eigenvectors, and the size below which one counts as 0."""
    matrix, symmetric, tolerance = hermitian_part(gram)
    if not symmetric:
        gap = np.abs(gram - gram.T).max()
        raise InputError(f"the Gram matrix must be symmetric, but is {gap:.6g} from its transpose")
    values, directions = scipy.linalg.eigh(matrix, driver="evd")
    return values, directions, tolerance
