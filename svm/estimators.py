"""The scikit-learn estimators."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils import Tags

from svm import problems
from svm.base import KernelMachine, LinearMachine
from svm.budget import parse_size
from svm.supervised import Classifier, Regressor
from svm.training import SMO_TOL, Solution
from svm.validation import check_targets, sample_weights


@dataclass(kw_only=True, eq=False, repr=False)
class _Classifier(Classifier):
    C: float = 1.0
    class_weight: Any = None
    multi_class: str = "ovr"
    probability: bool = False
    n_jobs: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class _Regressor(Regressor):
    C: float = 1.0
    epsilon: float = 0.1


@dataclass(kw_only=True, eq=False, repr=False)
class SVC(_Classifier, KernelMachine):
    """Classification with a kernel: "precomputed", "linear", or an object with `gram`.

    The Gram matrix is computed whole if it fits in `memory` bytes, and otherwise row by row
    through a cache of that size. Time grows at least with the square of the number of inputs.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class SVR(_Regressor, KernelMachine):
    """Regression with a kernel, as for `SVC`. Errors up to `epsilon` cost nothing."""


@dataclass(kw_only=True, eq=False, repr=False)
class OneClassSVM(OutlierMixin, KernelMachine):
    """Novelty detection with a kernel, leaving at most a share `nu` of the training set outside."""

    nu: float = 0.5

    def fit(self, X: Any, y: None = None, sample_weight: Any = None) -> Self:
        X, n_samples = self._training_inputs(X)
        options = {"weights": sample_weights(sample_weight, n_samples), **self._options()}
        self._keep(problems.enclose(self._design(X, None), nu=self.nu, **options), X)
        # Free support vectors lie on the boundary to within tol. Without this allowance, rounding
        # would decide which of them are outliers.
        self.intercept_ = self.intercept_ + (self.tol or SMO_TOL)
        self.offset_ = -float(self.intercept_[0])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Negative for an outlier."""
        return self._raw_scores(X)[:, 0]

    def score_samples(self, X: Any) -> np.ndarray:
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> np.ndarray:
        """-1 for an outlier and 1 for any other input."""
        return np.where(self.decision_function(X) >= 0, 1, -1)


@dataclass(kw_only=True, eq=False, repr=False)
class RankSVM(KernelMachine):
    """Pairwise ranking with a kernel. Time grows with the square of the number of pairs."""

    C: float = 1.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn to score a higher y higher, comparing only inputs with the same `groups` value."""
        X, n_samples = self._training_inputs(X)
        y = check_targets(y, n_samples)
        options = {"C": self.C, "memory": parse_size(self.memory) / 2, **self._options()}
        self._keep(problems.rank(self._design(X, y, share=0.5), y, groups, **options), X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Scores to sort by; only their differences have a meaning."""
        return self._raw_scores(X)[:, 0]

    def score(self, X: Any, y: Any, groups: Any = None) -> float:
        """The share of pairs put in the right order. A tie counts as a half."""
        scores = self.predict(X)
        order, starts, counts = problems.ranked_below(y, groups, len(scores))
        scores = scores[order]
        balance = sum(
            np.sign(score - scores[start : start + count]).sum()
            for score, start, count in zip(scores, starts, counts, strict=True)
        )
        return float(1 + balance / counts.sum()) / 2


@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVC(_Classifier, LinearMachine):
    """Classification on feature vectors, in time linear in the number of non-zeros.

    Unlike in `SVC`, the bias is penalised, as the weight of a constant feature 1.
    """

    loss: str = "squared_hinge"


@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVR(_Regressor, LinearMachine):
    """Regression on feature vectors. The bias is penalised for its distance from the mean of y."""

    def _keep(self, solution: Solution, X: Any) -> None:
        super()._keep(solution, X)
        self.coef_ = self.coef_[0]
