import numpy as np
import pytest
from sklearn import metrics

from rational_kernels.evaluation.metrics import measure, rejection_curve, roc_n
from rational_kernels.evaluation.outcome import Outcome

CLASSES = np.array(["a", "b"])


@pytest.mark.parametrize("n", [1, 7, 50, 1000])
@pytest.mark.parametrize("decimals", [0, 12])
def test_roc_n_counts_the_positives_above_each_of_the_first_negatives(n, decimals):
    rng = np.random.default_rng(n)
    positive = rng.random(200) < 0.2
    scores = (rng.normal(size=200) + positive).round(decimals)
    negatives = np.sort(scores[~positive])[::-1]
    above = []
    for rank, score in enumerate(negatives[:n]):
        place = (rank - np.sum(negatives > score) + 0.5) / np.sum(negatives == score)
        above.append(np.mean(scores[positive] > score) + place * np.mean(scores[positive] == score))
    assert roc_n(positive, scores, n) == pytest.approx(np.mean(above))


@pytest.mark.parametrize(("label", "sign"), [(None, 1), ("a", -1)])
def test_two_class_metrics_follow_the_positive_label(label, sign):
    rng = np.random.default_rng(0)
    truth = rng.choice(CLASSES, 100, p=[0.8, 0.2])
    scores = rng.normal(size=100) + (truth == "b")
    found = measure(Outcome(truth, scores, CLASSES, label))
    positive, predicted = truth == (label or "b"), np.where(scores > 0, "b", "a")
    assert found["accuracy"] == metrics.accuracy_score(truth, predicted)
    assert found["balanced_accuracy"] == metrics.balanced_accuracy_score(truth, predicted)
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth == "b", scores))
    assert found["average_precision"] == metrics.average_precision_score(positive, sign * scores)


def test_undefined_metrics_are_none():
    assert measure(Outcome(np.array(["a", "a"]), np.array([1.0, -1]), CLASSES))["roc_auc"] is None
    flat = measure(Outcome(np.array([1.0, 5]), np.array([3.0, 3]), None))
    assert flat == {"rmse": pytest.approx(2), "spearman": None}


def test_rejection_drops_the_least_confident_and_keeps_ties_together():
    outcome = Outcome(np.array([*"aabbb"]), np.array([0.1, -2, -0.5, 0.5, 3]), CLASSES)
    assert rejection_curve(outcome, [0, 0.2, 0.4, 0.6]) == [
        {"rejected": 0, "error": 0.4, "threshold": 0.1},
        {"rejected": 0.2, "error": 0.25, "threshold": 0.5},
        {"rejected": 0.6, "error": 0, "threshold": 2},
    ]
