import numpy as np
import pytest
import sklearn.svm
from sklearn.multiclass import OneVsRestClassifier

import svm
from svm.problems import class_scores
from tests.support.svm_cases import Gaussian, blobs


def test_one_vs_rest_agrees_with_libsvm():
    X, y = blobs(200, 4)
    theirs = OneVsRestClassifier(sklearn.svm.SVC(gamma=0.2, tol=1e-8)).fit(X, y)
    ours = svm.SVC(Gaussian(), tol=1e-8).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


def test_one_vs_one_agrees_with_libsvm():
    X, y = blobs(200, 4)
    theirs = sklearn.svm.SVC(gamma=0.2, tol=1e-8, decision_function_shape="ovo").fit(X, y)
    ours = svm.SVC(Gaussian(), multi_class="ovo", tol=1e-8).fit(X, y)
    duels = Gaussian().gram(X, ours.support_vectors_) @ ours.dual_coef_.T + ours.intercept_
    np.testing.assert_allclose(duels, -theirs.decision_function(X), atol=1e-4)
    votes = theirs.set_params(decision_function_shape="ovr").decision_function(X).round()
    np.testing.assert_array_equal(votes[np.arange(200), ours.predict(X)], votes.max(axis=1))


def test_tied_votes_go_to_the_narrowest_loser():
    scores = class_scores(np.array([[0.5, -0.1, 0.9]]), 3, "ovo")  # 1 beats 0 beats 2 beats 1
    assert scores.argmax() == 2


def test_one_vs_one_always_predicts_a_class_with_most_votes():
    raw = np.random.default_rng(0).normal(size=(500, 15))
    winners = np.where(raw > 0, *reversed(np.triu_indices(6, 1)))
    votes = np.array([np.bincount(row, minlength=6) for row in winners])
    predicted = class_scores(raw, 6, "ovo").argmax(axis=1)
    np.testing.assert_array_equal(votes[np.arange(500), predicted], votes.max(axis=1))


def test_a_class_without_weight_is_never_predicted():
    X, y = blobs(90, 3)
    for multi_class in ("ovr", "ovo"):
        model = svm.SVC(Gaussian(), multi_class=multi_class).fit(X, y, sample_weight=y != 1)
        assert set(model.predict(X)) == {0, 2}


def test_regression_inside_the_tube_has_no_support_vectors():
    X, y = blobs(20)
    model = svm.SVR(Gaussian(), epsilon=5).fit(X, y)
    assert len(model.support_) == 0
    np.testing.assert_allclose(model.predict(X), 0.5)


@pytest.mark.parametrize("nu", [0.1, 0.5, 1])
def test_nu_bounds_outliers_and_support_vectors(nu):
    X, _ = blobs()
    model = svm.OneClassSVM(Gaussian(), nu=nu).fit(X)
    assert np.mean(model.predict(X) == -1) <= nu <= len(model.support_) / len(X)
    assert model.predict(X + 100).max() == -1


@pytest.mark.parametrize("memory", [2e9, 400_000])
def test_ranking_is_classification_of_differences_without_a_bias(memory):
    X, y = blobs(240, 3)
    groups = np.array(list("abcdefghijklmnopqrstuvwxyz0123"))[np.arange(240) % 30]
    better, worse = np.nonzero((y[:, None] > y) & (groups[:, None] == groups))
    differences, signs = X[better] - X[worse], (-1) ** np.arange(len(better))
    peer = sklearn.svm.LinearSVC(
        C=0.1, loss="hinge", fit_intercept=False, tol=1e-8, max_iter=10**6, random_state=0
    ).fit(differences * signs[:, None], signs)
    model = svm.RankSVM("linear", C=0.1, tol=1e-6, memory=memory).fit(X, y, groups)
    np.testing.assert_allclose(model.predict(X), X @ peer.coef_[0], atol=1e-3)
    assert model.score(X, y, groups) == pytest.approx(np.mean(differences @ peer.coef_[0] > 0))


def test_ranking_refuses_no_pairs_and_too_many():
    with pytest.raises(ValueError, match="at least one pair"):
        svm.RankSVM().fit(np.eye(4), [0, 0, 1, 1], groups=[0, 0, 1, 1])
    with pytest.raises(ValueError, match="ranking 49,995,000 pairs needs"):
        svm.RankSVM("linear", memory=1e7).fit(np.ones((10_000, 1)), np.arange(10_000))
