"""The methods of every classifier and regressor, whatever its inputs and its solver.

An estimator supplies `_training_inputs(X)`, `_train(X, task)` and `_raw_scores(X)`.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from svm import problems
from svm.calibration import probabilities
from svm.tasks import Classification, Regression
from svm.validation import check_targets, encode_labels, sample_weights


def _has_probabilities(estimator: Any) -> bool:
    if not estimator.probability:
        raise AttributeError("predict_proba needs probability=True, got probability=False")
    return True


class Classifier(ClassifierMixin):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on labelled inputs.

        Args:
            X: The inputs.
            y: A label for each: all text, or all whole numbers.
            sample_weight: A factor on C for each input; 0 leaves it out.
        """
        X, n_samples = self._training_inputs(X)
        task = self._task(y, n_samples, sample_weight)
        self._calibration: list[float] | None = self._train(X, task).calibration
        self.classes_, self._multi_class = task.classes, task.multi_class
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores: positive for `classes_[1]` with two classes, or else a column for each class.

        Args:
            X: Inputs of the kind that `fit` was given.
        """
        return problems.class_scores(self._raw_scores(X), len(self.classes_), self._multi_class)

    def predict(self, X: Any) -> np.ndarray:
        """The label of each input.

        Args:
            X: Inputs of the kind that `fit` was given.
        """
        codes = problems.predicted_codes(self.decision_function(X))
        return self.classes_[codes]

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column of probabilities for each class. The largest in a row is that of `predict`.

        Args:
            X: Inputs of the kind that `fit` was given, with `probability=True`.
        """
        scores = self.decision_function(X)
        if self._calibration is None:
            raise NotFittedError("predict_proba needs a model fitted with probability=True")
        return probabilities(scores, self._calibration)

    def _task(self, y: Any, n_samples: int, sample_weight: Any = None) -> Classification:
        classes, codes = encode_labels(y, n_samples)
        settings = self.class_weight, self.multi_class, self.probability
        return Classification(codes, sample_weights(sample_weight, n_samples), classes, *settings)


class Regressor(RegressorMixin):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on inputs with real targets.

        Args:
            X: The inputs.
            y: A finite number for each.
            sample_weight: A factor on C for each input; 0 leaves it out.
        """
        X, n_samples = self._training_inputs(X)
        self._train(X, self._task(y, n_samples, sample_weight))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The predicted number for each input.

        Args:
            X: Inputs of the kind that `fit` was given.
        """
        return self._raw_scores(X)[:, 0]

    def _task(self, y: Any, n_samples: int, sample_weight: Any = None) -> Regression:
        y, weights = check_targets(y, n_samples), sample_weights(sample_weight, n_samples)
        return Regression(y, weights, self.epsilon)
