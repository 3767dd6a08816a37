"""Figures of merit. One that is undefined for the data at hand is None."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.linalg import norm
from scipy.stats import spearmanr
from sklearn.metrics import (
    accuracy_score,
    average_precision_score,
    f1_score,
    recall_score,
    roc_auc_score,
)

from .outcome import Outcome, scores_by_class

Metric = Callable[[Outcome], float | None]
RATES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.5)


def roc_n(is_positive: np.ndarray, scores: np.ndarray, n: int = 50) -> float:
    """The area under the ROC curve up to the n-th false positive, scaled to at most 1."""
    limit = min(1.0, n / np.count_nonzero(~is_positive))
    # scikit-learn maps the area from chance to perfection onto 0.5 to 1.
    above_chance = 2 * roc_auc_score(is_positive, scores, max_fpr=limit) - 1
    return float(max(0, limit / 2 + above_chance * (1 - limit / 2)))


def _accuracy(outcome: Outcome) -> float:
    return float(accuracy_score(outcome.truth, outcome.predicted))


def _balanced_accuracy(outcome: Outcome) -> float:
    present = np.unique(outcome.truth)
    return float(recall_score(outcome.truth, outcome.predicted, labels=present, average="macro"))


def _macro_f1(outcome: Outcome) -> float:
    return float(f1_score(outcome.truth, outcome.predicted, average="macro", zero_division=0))


def _of_ranking(metric: Callable[[np.ndarray, np.ndarray], float]) -> Metric:
    def measure(outcome: Outcome) -> float | None:
        is_positive = outcome.truth == outcome.positive
        if is_positive.all() or not is_positive.any():
            return None
        return float(metric(is_positive, outcome.positive_scores))

    return measure


def _rmse(outcome: Outcome) -> float:
    """Unlike scikit-learn's, SciPy's norm lets no square overflow."""
    errors = outcome.scores - outcome.truth
    return float(norm(errors, check_finite=False) / len(errors) ** 0.5)


def _spearman(outcome: Outcome) -> float | None:
    if np.ptp(outcome.scores) == 0 or np.ptp(outcome.truth) == 0:
        return None
    return float(spearmanr(outcome.truth, outcome.scores).statistic)


_REGRESSION: dict[str, Metric] = {"rmse": _rmse, "spearman": _spearman}
_ANY_CLASSES: dict[str, Metric] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "macro_f1": _macro_f1,
}
_TWO_CLASSES: dict[str, Metric] = {
    "roc_auc": _of_ranking(roc_auc_score),
    "average_precision": _of_ranking(average_precision_score),
    "roc50": _of_ranking(roc_n),
}


def metrics_for(classes: np.ndarray | None) -> dict[str, Metric]:
    """The metrics that suit these classes (None for regression), the principal one first."""
    if classes is None:
        return _REGRESSION
    return _ANY_CLASSES | _TWO_CLASSES if len(classes) == 2 else _ANY_CLASSES


def measure(outcome: Outcome) -> dict[str, Any]:
    return {name: metric(outcome) for name, metric in metrics_for(outcome.classes).items()}


def rejection_curve(outcome: Outcome, rates: Sequence[float] = RATES) -> list[dict[str, float]]:
    """For each rate below 1, a threshold, the share that scores below it and the rest's error.

    Tied scores are kept or rejected together, so fewer may be rejected than the rate asks for.
    """
    confidence = scores_by_class(outcome.scores).max(axis=1)
    wrong = outcome.predicted != outcome.truth
    places = [int(rate * len(confidence)) for rate in rates]
    return [
        {
            "rejected": float(np.mean(confidence < threshold)),
            "error": float(np.mean(wrong[confidence >= threshold])),
            "threshold": float(threshold),
        }
        for threshold in np.unique(np.sort(confidence)[places])
    ]
