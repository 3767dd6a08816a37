import json

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import svm
from svm.calibration import calibrate, held_out_scores, probabilities
from svm.rows import GramMatrix
from tests.support.svm_cases import blobs


def test_a_known_sigmoid_is_recovered():
    random = np.random.default_rng(0)
    scores = random.normal(size=20_000)
    codes = (random.random(len(scores)) < expit(3 * scores)).astype(int)
    calibration = json.loads(json.dumps(calibrate(scores, codes)))
    np.testing.assert_allclose(
        probabilities(scores, calibration)[:, 1], expit(3 * scores), atol=0.02
    )


@pytest.mark.parametrize(("n_classes", "multi_class"), [(2, "ovr"), (5, "ovr"), (5, "ovo")])
def test_probabilities_agree_with_predict_and_are_nearly_the_best(n_classes, multi_class):
    X, y = blobs(2000, n_classes)
    model = svm.SVC("linear", multi_class=multi_class, probability=True).fit(X[:500], y[:500])
    found = model.predict_proba(X[500:])
    np.testing.assert_allclose(found.sum(axis=1), 1)
    np.testing.assert_array_equal(found.argmax(axis=1), model.predict(X[500:]))
    best = LogisticRegression().fit(X[:500], y[:500]).predict_proba(X[500:])  # the true family
    assert log_loss(y[500:], found) < 1.2 * log_loss(y[500:], best)


def test_the_winner_leads_however_small_its_margin():
    found = probabilities(np.array([-1e-300, 0, 1e-300, 1e9]), [2.0, 1.0, 1.0])
    assert found.argmax(axis=1).tolist() == [0, 0, 1, 1]


def test_held_out_scores_have_not_seen_their_label():
    scores = held_out_scores(GramMatrix(np.eye(50)), np.arange(50) % 2, 2, C=10)
    np.testing.assert_allclose(scores, 0, atol=1e-3)


@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 0, 1], [0, 1, 2]])
def test_classes_of_one_input_can_be_calibrated(labels):
    X = np.eye(len(labels))
    for model in (svm.SVC(probability=True), svm.LinearSVC(probability=True)):
        found = model.fit(X, labels).predict_proba(X)
        np.testing.assert_array_equal(found.argmax(axis=1), model.predict(X))


def test_probabilities_must_be_asked_for_before_fitting():
    model = svm.SVC().fit(np.eye(2), [0, 1])
    assert not hasattr(model, "predict_proba")
    with pytest.raises(ValueError, match="probability=True"):
        model.set_params(probability=True).predict_proba(np.eye(2))
