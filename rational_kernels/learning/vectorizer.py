"""A kernel's features as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..inputs.collection import as_inputs
from ..kernels.algebra import check_kernel
from ..kernels.base import Kernel
from ..runtime.cluster import HasClient
from ..runtime.run import DEFAULT_MEMORY, Run
from .feature_map import FeatureMap


@dataclass(eq=False, repr=False)
class SequenceVectorizer(HasClient, TransformerMixin, BaseEstimator):
    """The sparse matrix Φ with ΦΦᵀ = K, over the features seen in `fit`, in sorted order.

    `transform` drops other features only after they have counted in any normalisation, so its
    product with the training matrix is exactly the kernel.

    Args:
        kernel: A T∘T⁻¹ kernel, or a sum, multiple or normalisation of such kernels. It is cloned
            and fitted.
        n_jobs: The number of threads. None is one, and -1 one for each core. The result does not
            depend on it.
        memory: The budget, in bytes or as a size such as "2GB" or "500MB".
        client: A `distributed.Client`, on whose cluster the features are then extracted.

    Attributes:
        kernel_: The fitted copy of the kernel.

    Example:
        >>> import rational_kernels as rk
        >>> vectorizer = rk.SequenceVectorizer(rk.NGram(2))
        >>> vectorizer.fit_transform(["abab", "bc"]).toarray().tolist()
        [[2.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
        >>> vectorizer.get_feature_names_out().tolist()
        ['ab', 'ba', 'bc']
    """

    kernel: Kernel
    _: KW_ONLY
    n_jobs: int | None = 1
    memory: int | str = DEFAULT_MEMORY
    client: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the kernel, and list the features of the training inputs.

        Args:
            X: The training inputs.
            y: Their labels or targets, for a kernel that learns from them.
        """
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> scipy.sparse.csr_array:
        """Fit, and return Φ of the training inputs as a CSR array.

        Args:
            X: The training inputs.
            y: Their labels or targets, for a kernel that learns from them.
        """
        check_kernel("kernel", self.kernel)
        x, run, kernel = as_inputs(X), self._run(), clone(self.kernel)
        FeatureMap(kernel)  # refuses a kernel with no features before it is fitted
        kernel._fit(x, y, run)
        features = FeatureMap(kernel)
        self._spaces, matrix = features.matrix(x, run)
        self.kernel_, self._kinds = kernel, features.kinds(x)
        return matrix

    def transform(self, X: Any) -> scipy.sparse.csr_array:
        """A CSR array with a row for each input and a column for each feature seen in `fit`.

        Args:
            X: Inputs of the kind that `fit` was given.
        """
        check_is_fitted(self)
        x, features = as_inputs(X), FeatureMap(self.kernel_)
        features.check_kinds(x, self._kinds)
        return features.matrix(x, self._run(), self._spaces).matrix

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each column. In a sum of several terms, it starts with `term__`.

        Args:
            input_features: Ignored. scikit-learn's pipelines pass it.
        """
        check_is_fitted(self)
        features = FeatureMap(self.kernel_)
        names = [n for leaf, space in enumerate(self._spaces) for n in features.names(leaf, space)]
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _run(self) -> Run:
        return Run.of("features", self.n_jobs, self.memory, self.client)
