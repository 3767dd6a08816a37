import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import svm
from tests.support.svm_cases import Gaussian, blobs

# The checks compare weighted with repeated rows to seven digits, which needs a tight tolerance.
ESTIMATORS = [
    svm.SVC(),
    svm.SVC("linear", tol=1e-10, multi_class="ovo"),
    svm.SVR(),
    svm.SVR("linear", tol=1e-10),
    svm.OneClassSVM("linear", tol=1e-10),
    svm.RankSVM(),
    svm.LinearSVC(tol=1e-10),
    svm.LinearSVR(tol=1e-10, max_iter=300),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_scikit_learn_checks(estimator, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    assert {result["status"] for result in check_estimator(estimator)} == {"passed"}


def test_prediction_evaluates_the_kernel_on_support_vectors_only():
    X, y = blobs()
    model = svm.SVC(Gaussian()).fit(X, y)
    expected = model.decision_function(X)
    assert model.kernel_.blocks == [(300, 300), (300, len(model.support_))]
    model.set_params(memory=8 * 7 * len(model.support_))
    np.testing.assert_allclose(model.decision_function(X), expected)
    assert max(rows for rows, _ in model.kernel_.blocks[2:]) == 7


class SharedLetters:
    def gram(self, X, Y=None):
        return [[len(set(x) & set(y)) for y in (X if Y is None else Y)] for x in X]

    def diagonal(self, X):
        return [len(set(x)) for x in X]


@pytest.mark.parametrize("memory", [2e9, 9000])
@pytest.mark.parametrize(
    "collect", [list, tuple, np.array, lambda values: pd.Series(values, range(40, 0, -1))]
)
def test_any_collection_of_any_inputs(collect, memory):
    X, y = collect(["ab", "abc", "xy", "xyz"] * 10), collect(["a", "a", "x", "x"] * 10)
    model = svm.SVC(SharedLetters(), memory=memory)
    assert model.fit(X, y).predict(["b", "y"]).tolist() == ["a", "x"]
    assert cross_val_score(model, X, y, cv=2).min() == 1


def test_the_margin_is_half_the_gap():
    model = svm.SVC("linear", C=100, tol=1e-9).fit([[0, 0], [3, 4], [6, 9]], [0, 1, 1])
    assert model.margin_ == pytest.approx(2.5)
