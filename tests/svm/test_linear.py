import tracemalloc

import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.exceptions import ConvergenceWarning

import svm
from svm.linear import SparseFeatures
from svm.problems import classify
from tests.support.svm_cases import blobs

pytestmark = pytest.mark.filterwarnings("error")
TIGHT = {"tol": 1e-8, "max_iter": 100_000}


def sparse_blobs(n_classes=2):
    X, y = blobs(200, n_classes)
    return scipy.sparse.csr_array(np.where(abs(X) > 1, X / 3, 0)), y


@pytest.mark.parametrize("n_classes", [2, 3, 11])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_classification_agrees_with_liblinear(loss, n_classes):
    X, y = sparse_blobs(n_classes)
    weights = np.random.default_rng(0).integers(0, 3, len(y))
    ours = svm.LinearSVC(loss=loss, C=0.5, **TIGHT).fit(X, y, weights)
    theirs = sklearn.svm.LinearSVC(loss=loss, C=0.5, random_state=0, **TIGHT).fit(X, y, weights)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)

    signs = np.where(y[:, None] == (np.arange(n_classes) if n_classes > 2 else 1), 1, -1)
    slack = np.maximum(1 - signs * (X @ ours.coef_.T + ours.intercept_), 0)
    losses = weights @ (slack if loss == "hinge" else slack**2)
    primal = ((ours.coef_**2).sum(1) + ours.intercept_**2) / 2 + 0.5 * losses
    np.testing.assert_allclose(ours.dual_objective_, primal, rtol=1e-6)


@pytest.mark.parametrize("epsilon", [0, 0.3])
@pytest.mark.parametrize(("loss", "prefix"), [("hinge", ""), ("squared_hinge", "squared_")])
def test_regression_agrees_with_liblinear_on_centred_targets(loss, prefix, epsilon):
    X, codes = sparse_blobs()
    y = X @ np.arange(5.0) + np.sin(np.arange(len(codes))) + 1000
    ours = svm.LinearSVR(loss=loss, epsilon=epsilon, **TIGHT).fit(X, y)
    theirs = sklearn.svm.LinearSVR(
        loss=prefix + "epsilon_insensitive", epsilon=epsilon, random_state=0, **TIGHT
    ).fit(X, y - y.mean())
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X) + y.mean(), atol=1e-4, rtol=0)


def test_one_vs_one_solves_each_pair_alone():
    X, y = sparse_blobs(3)
    together = svm.LinearSVC(multi_class="ovo", **TIGHT).fit(X, y)
    alone = svm.LinearSVC(**TIGHT).fit(X[y != 1], y[y != 1])
    np.testing.assert_allclose(together.coef_[1], alone.coef_[0], atol=1e-6)


def test_weights_are_the_sum_of_the_support_vectors():
    X, y = sparse_blobs(3)
    solution = classify(SparseFeatures(X), y, 3)
    expansion = solution.dual_coef @ X[solution.support]
    np.testing.assert_allclose(solution.coef.T, expansion, atol=1e-12)
    np.testing.assert_allclose(solution.intercept, solution.dual_coef.sum(1))


def test_storage_does_not_change_the_model():
    X, y = sparse_blobs()
    expected = svm.LinearSVC().fit(X, y).coef_
    quarters = np.repeat(X.data / 4, 4).astype(np.float32)
    columns, offsets = np.repeat(X.indices, 4).astype(np.int64), 4 * X.indptr.astype(np.int64)
    for other in (X.toarray(), X.tocsc(), scipy.sparse.csr_array((quarters, columns, offsets))):
        np.testing.assert_allclose(svm.LinearSVC().fit(other, y).coef_, expected, atol=1e-5)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_copies_of_two_vectors_need_few_passes(loss):
    y = np.arange(200_000) % 2
    X = scipy.sparse.csr_array([[2.0, 1, 0, 0], [0, 0, 2, 1]])[y] / np.sqrt(5)
    model = svm.LinearSVC(loss=loss).fit(X, y)
    assert model.n_iter_ < 50
    np.testing.assert_allclose(model.decision_function(X[:2]), [-1, 1], atol=0.02)


def test_the_matrix_is_not_copied():
    X = scipy.sparse.csr_array(np.random.default_rng(0).normal(size=(2000, 1000)) / 30)
    y = np.arange(2000) % 2
    svm.LinearSVC().fit(X[:10], y[:10])
    tracemalloc.start()
    svm.LinearSVC().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.indices.nbytes / 4


def test_giving_up_warns():
    with pytest.warns(ConvergenceWarning, match="after 2 iterations"):
        svm.LinearSVC(max_iter=2).fit(*blobs())


@pytest.mark.parametrize(("field", "value"), [("indices", 5), ("indices", -1), ("data", np.nan)])
def test_a_damaged_matrix_is_refused(field, value):
    X = scipy.sparse.csr_array(np.eye(5))
    getattr(X, field)[3] = value
    with pytest.raises(ValueError, match="row 3 of the features"):
        SparseFeatures(X)
