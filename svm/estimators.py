"""The scikit-learn estimators."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils import Tags

from svm import problems
from svm.base import KernelEstimator, LinearEstimator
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
class SVC(_Classifier, KernelEstimator):
    """Classification with a kernel, by sequential minimal optimisation (SMO).

    The Gram matrix is computed whole if it fits in `memory`, and otherwise row by row through a
    cache of that size. Time grows at least with the square of the number of inputs. Two classes
    make one problem for the solver, and more make several.

    Args:
        kernel: "precomputed" if X is a Gram matrix: n × n in `fit`, and afterwards m × n against
            the training set. "linear" if X holds dense or sparse vectors. Otherwise an object
            with `gram(X, Y=None)` and `diagonal(X)`, such as any kernel of `rational_kernels`.
        tol: The largest violation of the optimality conditions to accept.
        max_iter: The most solver steps for each problem. None is 10⁷, or 100 per variable if that
            is more. Stopping short of `tol` gives a ConvergenceWarning.
        memory: The room for kernel values, in bytes or as a size such as "2GB" or "500MB".
        C: The cost of a margin error. A larger value fits the training set more closely.
        class_weight: "balanced" to give each class the same total weight, or a dict from label to
            a factor on `C`. None weighs all inputs alike.
        multi_class: With more than two classes, "ovr" solves a problem for each class against the
            rest, and "ovo" one for each pair of classes.
        probability: Provide `predict_proba`, at the cost of five more fits.
        n_jobs: Threads over a multi-class model's problems. None is one, and -1 one for each
            core. The model does not depend on it.

    Attributes:
        classes_: The labels, sorted.
        support_: The positions of the support vectors in the training set.
        support_vectors_: Those inputs themselves, or None if the kernel is precomputed.
        dual_coef_: Their coefficients, as problems × support vectors. Raw scores are
            `K(x, support) @ dual_coef_.T + intercept_`.
        intercept_: One bias for each problem.
        margin_: 1/‖w‖ for each problem; infinite if ‖w‖² ≤ 0, as an indefinite kernel can make it.
        kernel_: The fitted copy of the kernel, or None if it is precomputed.
        dual_objective_: The maximised dual of each problem.
        n_iter_: The most iterations that any problem took.

    Example:
        >>> import numpy as np
        >>> import svm
        >>> X = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])
        >>> gram = (X @ X.T + 1) ** 2  # a quadratic kernel separates XOR
        >>> model = svm.SVC("precomputed").fit(gram, ["same", "same", "differ", "differ"])
        >>> model.predict(gram).tolist()
        ['same', 'same', 'differ', 'differ']
    """


@dataclass(kw_only=True, eq=False, repr=False)
class SVR(_Regressor, KernelEstimator):
    """Regression with a kernel, in which errors up to `epsilon` cost nothing.

    Time and memory are as for `SVC`. There is one problem, with two variables for each input.

    Args:
        kernel: "precomputed" if X is a Gram matrix: n × n in `fit`, and afterwards m × n against
            the training set. "linear" if X holds dense or sparse vectors. Otherwise an object
            with `gram(X, Y=None)` and `diagonal(X)`, such as any kernel of `rational_kernels`.
        tol: The largest violation of the optimality conditions to accept.
        max_iter: The most solver steps for each problem. None is 10⁷, or 100 per variable if that
            is more. Stopping short of `tol` gives a ConvergenceWarning.
        memory: The room for kernel values, in bytes or as a size such as "2GB" or "500MB".
        C: The cost of an error beyond `epsilon`. A larger value fits the training set more closely.
        epsilon: Errors up to this size, in the units of y, cost nothing.

    Attributes:
        support_: The positions of the support vectors in the training set.
        support_vectors_: Those inputs themselves, or None if the kernel is precomputed.
        dual_coef_: Their coefficients, as problems × support vectors. Raw scores are
            `K(x, support) @ dual_coef_.T + intercept_`.
        intercept_: The bias, in an array of one.
        margin_: 1/‖w‖ for each problem; infinite if ‖w‖² ≤ 0, as an indefinite kernel can make it.
        kernel_: The fitted copy of the kernel, or None if it is precomputed.
        dual_objective_: The maximised dual of each problem.
        n_iter_: The most iterations that any problem took.

    Example:
        >>> import svm
        >>> model = svm.SVR("linear", C=100, epsilon=0.01).fit([[0], [1], [2]], [1, 3, 5])
        >>> model.predict([[3]]).round(1).tolist()
        [7.0]
    """


@dataclass(kw_only=True, eq=False, repr=False)
class OneClassSVM(OutlierMixin, KernelEstimator):
    """Novelty detection with a kernel: learn where the training inputs lie, without labels.

    Time and memory are as for `SVC`, with one problem. The threshold is lowered by `tol`, so that
    support vectors on the boundary count as inliers.

    Args:
        kernel: "precomputed" if X is a Gram matrix: n × n in `fit`, and afterwards m × n against
            the training set. "linear" if X holds dense or sparse vectors. Otherwise an object
            with `gram(X, Y=None)` and `diagonal(X)`, such as any kernel of `rational_kernels`.
        tol: The largest violation of the optimality conditions to accept.
        max_iter: The most solver steps for each problem. None is 10⁷, or 100 per variable if that
            is more. Stopping short of `tol` gives a ConvergenceWarning.
        memory: The room for kernel values, in bytes or as a size such as "2GB" or "500MB".
        nu: At most this share of the training set is left outside, and at least this share are
            support vectors. Above 0 and at most 1.

    Attributes:
        offset_: The threshold: `decision_function` is `score_samples` less this.
        support_: The positions of the support vectors in the training set.
        support_vectors_: Those inputs themselves, or None if the kernel is precomputed.
        dual_coef_: Their coefficients, as problems × support vectors. Raw scores are
            `K(x, support) @ dual_coef_.T + intercept_`.
        intercept_: The bias, which is −`offset_`, in an array of one.
        margin_: 1/‖w‖ for each problem; infinite if ‖w‖² ≤ 0, as an indefinite kernel can make it.
        kernel_: The fitted copy of the kernel, or None if it is precomputed.
        dual_objective_: The maximised dual of each problem.
        n_iter_: The most iterations that any problem took.

    Example:
        >>> import numpy as np
        >>> import svm
        >>> def gaussian(x, y):
        ...     return np.exp(-np.subtract.outer(x, y) ** 2)
        >>> usual = [0.0, 0.1, 0.2, 0.3, 0.4]
        >>> model = svm.OneClassSVM("precomputed", nu=0.2).fit(gaussian(usual, usual))
        >>> model.predict(gaussian([0.25, 3.0], usual)).tolist()
        [1, -1]
    """

    nu: float = 0.5

    def fit(self, X: Any, y: None = None, sample_weight: Any = None) -> Self:
        """Learn a boundary around the training inputs, and return the estimator.

        Args:
            X: The training inputs, or with a precomputed kernel their n × n Gram matrix.
            y: Ignored. It is there for scikit-learn's pipelines.
            sample_weight: How much each input counts; 0 leaves it out. None gives each a 1.
        """
        X, n_samples = self._training_inputs(X)
        options = {"weights": sample_weights(sample_weight, n_samples), **self._options()}
        self._keep(problems.enclose(self._design(X, None), nu=self.nu, **options), X)
        # Free support vectors lie on the boundary to within tol. Without this allowance, rounding
        # would decide which of them are outliers.
        self.intercept_ = self.intercept_ + (self.tol or SMO_TOL)
        self.offset_ = -float(self.intercept_[0])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """A value for each input, which is negative for an outlier.

        Args:
            X: The inputs, or with a precomputed kernel their m × n matrix against the training set.
        """
        return self._raw_scores(X)[:, 0]

    def score_samples(self, X: Any) -> np.ndarray:
        """`decision_function` plus `offset_`, for each input. The lower, the more unusual.

        Args:
            X: The inputs, or with a precomputed kernel their m × n matrix against the training set.
        """
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> np.ndarray:
        """-1 for each outlier and 1 for any other input.

        Args:
            X: The inputs, or with a precomputed kernel their m × n matrix against the training set.
        """
        return np.where(self.decision_function(X) >= 0, 1, -1)


@dataclass(kw_only=True, eq=False, repr=False)
class RankSVM(KernelEstimator):
    """Pairwise ranking with a kernel: learn scores that order the inputs of each group.

    There is one problem, with a variable for each pair of inputs that share a group and differ in
    y. Time grows with the square of the number of pairs.

    Args:
        kernel: "precomputed" if X is a Gram matrix: n × n in `fit`, and afterwards m × n against
            the training set. "linear" if X holds dense or sparse vectors. Otherwise an object
            with `gram(X, Y=None)` and `diagonal(X)`, such as any kernel of `rational_kernels`.
        tol: The largest violation of the optimality conditions to accept.
        max_iter: The most solver steps for each problem. None is 10⁷, or 100 per variable if that
            is more. Stopping short of `tol` gives a ConvergenceWarning.
        memory: The room for kernel values, in bytes or as a size such as "2GB" or "500MB".
            While fitting, half is for values between inputs and half for those between pairs.
        C: The cost of a pair that is out of order, or in order by less than the margin.

    Attributes:
        support_: The positions of the support vectors in the training set.
        support_vectors_: Those inputs themselves, or None if the kernel is precomputed.
        dual_coef_: Their coefficients, as problems × support vectors. Raw scores are
            `K(x, support) @ dual_coef_.T + intercept_`.
        intercept_: Zero, in an array of one, since a bias would change no order.
        margin_: 1/‖w‖ for each problem; infinite if ‖w‖² ≤ 0, as an indefinite kernel can make it.
        kernel_: The fitted copy of the kernel, or None if it is precomputed.
        dual_objective_: The maximised dual of each problem.
        n_iter_: The most iterations that any problem took.

    Example:
        >>> import svm
        >>> X, relevance = [[0], [1], [2], [10], [11]], [3, 4, 5, 0, 1]
        >>> queries = ["a", "a", "a", "b", "b"]
        >>> ranker = svm.RankSVM("linear").fit(X, relevance, groups=queries)
        >>> ranker.predict([[7], [5], [6]]).argsort().tolist()  # worst first
        [1, 2, 0]
        >>> ranker.score(X, relevance, groups=queries)
        1.0
    """

    C: float = 1.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn to score a higher y higher, and return the estimator.

        Args:
            X: The training inputs, or with a precomputed kernel their n × n Gram matrix.
            y: A number for each input. Only their order matters.
            groups: A label for each input, such as its query. Only inputs with the same label are
                compared. None makes one group, in which n distinct y make n(n − 1)/2 pairs.

        Raises:
            ValueError: No group has two different values of y, or the pairs exceed `memory`.
        """
        X, n_samples = self._training_inputs(X)
        y = check_targets(y, n_samples)
        options = {"C": self.C, "memory": parse_size(self.memory) / 2, **self._options()}
        self._keep(problems.rank(self._design(X, y, share=0.5), y, groups, **options), X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A score for each input, to sort by. Only their differences have a meaning.

        Args:
            X: The inputs, or with a precomputed kernel their m × n matrix against the training set.
        """
        return self._raw_scores(X)[:, 0]

    def score(self, X: Any, y: Any, groups: Any = None) -> float:
        """The share of pairs put in the right order. A tie counts as a half.

        Args:
            X: The inputs, or with a precomputed kernel their m × n matrix against the training set.
            y: A number for each input, higher for one that should come first.
            groups: A label for each input. Only inputs with the same label are compared. None
                makes one group.
        """
        scores = self.predict(X)
        order, starts, counts = problems.ranked_below(y, groups, len(scores))
        scores = scores[order]
        balance = sum(
            np.sign(score - scores[start : start + count]).sum()
            for score, start, count in zip(scores, starts, counts, strict=True)
        )
        return float(1 + balance / counts.sum()) / 2


@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVC(_Classifier, LinearEstimator):
    """Classification on dense or sparse feature vectors, by dual coordinate descent.

    Time is linear in the number of non-zeros, and least when rows have unit length. Unlike in
    `SVC`, the bias is penalised, as the weight of a constant feature 1. Two classes make one
    problem for the solver, and more make several.

    Args:
        loss: "hinge" charges a margin error by its size, and "squared_hinge" by its square.
        tol: The largest violation of the optimality conditions to accept.
        max_iter: The most passes over the rows for each problem. None is 1,000. Stopping short of
            `tol` gives a ConvergenceWarning.
        C: The cost of a margin error. A larger value fits the training set more closely.
        class_weight: "balanced" to give each class the same total weight, or a dict from label to
            a factor on `C`. None weighs all inputs alike.
        multi_class: With more than two classes, "ovr" solves a problem for each class against the
            rest, and "ovo" one for each pair of classes.
        probability: Provide `predict_proba`, at the cost of five more fits.
        n_jobs: Threads over a multi-class model's problems. None is one, and -1 one for each
            core. The model does not depend on it.

    Attributes:
        classes_: The labels, sorted.
        coef_: The weights, as problems × features. Raw scores are `X @ coef_.T + intercept_`.
        intercept_: One bias for each problem.
        dual_objective_: The maximised dual of each problem.
        n_iter_: The most iterations that any problem took.

    Example:
        >>> import svm
        >>> model = svm.LinearSVC().fit([[2, 0], [1, 0], [0, 1], [0, 2]], ["x", "x", "y", "y"])
        >>> model.predict([[3, 1], [1, 3]]).tolist()
        ['x', 'y']
    """

    loss: str = "squared_hinge"


@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVR(_Regressor, LinearEstimator):
    """Regression on dense or sparse feature vectors, by dual coordinate descent.

    Time is as for `LinearSVC`, with one problem. The bias is penalised for its distance from the
    mean of y, so shifting the targets shifts the predictions equally.

    Args:
        loss: "hinge" charges an error beyond `epsilon` by its size, and "squared_hinge" by its
            square.
        tol: The largest violation of the optimality conditions to accept.
        max_iter: The most passes over the rows for each problem. None is 1,000. Stopping short of
            `tol` gives a ConvergenceWarning.
        C: The cost of an error beyond `epsilon`. A larger value fits the training set more closely.
        epsilon: Errors up to this size, in the units of y, cost nothing.

    Attributes:
        coef_: One weight for each feature. Predictions are `X @ coef_ + intercept_`.
        intercept_: The bias, in an array of one.
        dual_objective_: The maximised dual of each problem.
        n_iter_: The most iterations that any problem took.

    Example:
        >>> import svm
        >>> model = svm.LinearSVR(C=100, epsilon=0.01).fit([[-1], [0], [1]], [1, 3, 5])
        >>> model.predict([[2]]).round(1).tolist()
        [7.0]
    """

    def _keep(self, solution: Solution, X: Any) -> None:
        super()._keep(solution, X)
        self.coef_ = self.coef_[0]
