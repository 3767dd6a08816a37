"""The solver on products, against SMO and the linear solver on the same programs."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel

from svm import problems
from svm.calibration import held_out_scores
from svm.linear import SparseFeatures
from svm.operator import Operator
from svm.rows import GramMatrix
from svm.training import training_scores
from tests.support.svm_cases import blobs

pytestmark = pytest.mark.filterwarnings("error")


def operator_of(K, loss="hinge", width=1):
    return Operator(K.__matmul__, K.diagonal(), loss, width)


def random_case(seed):
    """Features of any rank and scale, with duplicates, zero rows and inputs of weight 0."""
    random = np.random.default_rng(seed)
    size, width = random.integers(4, 150), random.choice([1, 3, 20, 300])
    X = random.normal(size=(size, width)) + random.choice([0, 1])
    X *= random.uniform(0.3, 2, (size, 1)) / width**0.5
    X[-1], X[0] = X[1], 0
    C = 10.0 ** random.integers(-3, 2) * random.choice([0, 0.5, 1, 3], size)
    C[:4] = C.max() or 1
    return X, C, random


@pytest.mark.parametrize("seed", range(40))
def test_the_hinge_reaches_the_objective_of_smo(seed):
    X, C, random = random_case(seed)
    K, classes = X @ X.T, 2 + seed % 3
    codes, targets = np.arange(len(X)) % classes, X[:, 0] + random.normal(size=len(X))
    ours, theirs = operator_of(K, width=1 + seed % 4), GramMatrix(K)
    options = {"C": C, "multi_class": ["ovr", "ovo"][seed % 2]}
    expected = problems.classify(theirs, codes, classes, tol=1e-7, **options)
    found = problems.classify(ours, codes, classes, **options)
    assert_allclose(found.objective, expected.objective, rtol=1e-4)
    assert_allclose(found.dual.sum(axis=1), 0, atol=1e-8 * C.max())
    options = {"C": C, "epsilon": [0, 0.1, 1, 50][seed % 4]}
    expected = problems.regress(theirs, targets, tol=1e-7, **options)
    found = problems.regress(ours, targets, **options)
    assert_allclose(found.objective, expected.objective, rtol=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_the_squared_hinge_reaches_the_objective_of_the_linear_solver(seed):
    X, C, random = random_case(seed)
    codes, targets = np.arange(len(X)) % 3, X[:, 0] + random.normal(size=len(X))
    ours, theirs = operator_of(X @ X.T, "squared_hinge", 3), SparseFeatures(X, "squared_hinge")
    for task in (
        lambda design, **options: problems.classify(design, codes, 3, C=C, **options),
        lambda design, **options: problems.regress(design, targets, C=C, **options),
    ):
        expected = task(theirs, tol=1e-6, max_iter=10**6)
        assert_allclose(task(ours).objective, expected.objective, rtol=1e-4)
        scores = training_scores(ours, task(ours, tol=1e-11))
        assert_allclose(scores, training_scores(theirs, expected), atol=1e-4)


@pytest.mark.parametrize("C", [1e-4, 1, 30])
def test_a_tight_gap_gives_the_model_of_smo(C):
    X, codes = blobs()
    K = rbf_kernel(X, gamma=0.5)
    ours = problems.classify(operator_of(K), codes, 2, C=C, tol=1e-10)
    theirs = problems.classify(GramMatrix(K), codes, 2, C=C, tol=1e-10)
    assert ours.support.tolist() == theirs.support.tolist()
    assert_allclose(ours.intercept, theirs.intercept, atol=1e-6)
    assert_allclose(ours.squared_norm, theirs.squared_norm, rtol=1e-6)


def test_folds_leave_their_inputs_out():
    X, codes = blobs(120, 3)
    K = rbf_kernel(X, gamma=0.3)
    ours = held_out_scores(operator_of(K, width=8), codes, 3, tol=1e-9)
    assert_allclose(ours, held_out_scores(GramMatrix(K), codes, 3, tol=1e-9), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_a_slightly_indefinite_matrix_ends_where_smo_does(seed):
    X, codes = blobs(seed=seed)
    K = rbf_kernel(X, gamma=0.4)
    K[K < 0.05] = 0
    assert np.linalg.eigvalsh(K)[0] < -0.02
    ours, theirs = (problems.classify(d, codes, 2) for d in (operator_of(K), GramMatrix(K)))
    assert_allclose(ours.objective, theirs.objective, rtol=2e-3)


def test_a_few_large_eigenvalues_cost_few_products():
    random = np.random.default_rng(0)
    strong = random.normal(size=(500, 8)) * 3
    K = np.eye(500) + strong @ strong.T
    assert problems.classify(operator_of(K), np.arange(500) % 2, 2).n_iter[0] < 30


def test_stopping_early_warns_of_the_gap():
    X, codes = blobs()
    with pytest.warns(ConvergenceWarning, match="3 iterations with a relative duality gap of"):
        problems.classify(operator_of(rbf_kernel(X)), codes, 2, max_iter=3)


def test_overflow_is_an_error():
    with warnings.catch_warnings(), pytest.raises(ValueError, match="overflowed"):
        problems.classify(operator_of(-np.eye(4), "squared_hinge"), np.arange(4) % 2, 2, C=1e3)


@pytest.mark.parametrize("C", [1, 1e4])
def test_rough_products_do_not_have_the_last_word(C):
    X, _, random = random_case(3)
    K, codes = X @ X.T, np.arange(len(X)) % 2
    noise = random.normal(size=K.shape) * 1e-3
    ours = Operator(K.__matmul__, K.diagonal(), rough=(K + noise + noise.T).__matmul__)
    found, expected = (
        problems.classify(own, codes, 2, C=np.full(len(X), C)) for own in (ours, operator_of(K))
    )
    assert_allclose(found.objective, expected.objective, rtol=2e-4)
