import numpy as np
import pytest
import sklearn.svm
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import linear_kernel

import svm
from benchmarks import bench_svm
from svm.program import Program
from svm.rows import GramMatrix
from svm.training import train
from tests.support import needs
from tests.support.svm_cases import Gaussian, blobs

pytestmark = pytest.mark.filterwarnings("error")


def test_xor_has_the_textbook_solution():
    X = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])
    model = svm.SVC(tol=1e-12).fit((X @ X.T + 1) ** 2, [1, 1, -1, -1])
    np.testing.assert_allclose(model.dual_coef_, [[1 / 8, 1 / 8, -1 / 8, -1 / 8]])
    assert model.intercept_ == pytest.approx(0, abs=1e-10)
    assert model.margin_ == pytest.approx(np.sqrt(2))
    assert model.dual_objective_ == pytest.approx(1 / 4)
    points = np.random.default_rng(0).normal(size=(20, 2))
    np.testing.assert_allclose(model.decision_function((points @ X.T + 1) ** 2), points.prod(1))


@pytest.mark.parametrize("seed", range(5))
def test_a_general_program_agrees_with_slsqp(seed):
    random = np.random.default_rng(seed)
    root, index = random.normal(size=(8, 8)), random.integers(8, size=12)
    K, linear = root @ root.T, 3 * random.normal(size=12)
    lower, upper, Q = -random.random(12), random.random(12), K[np.ix_(index, index)]
    start = random.uniform(lower, upper)
    program = Program(index, linear, lower, upper, start)
    peer = minimize(
        lambda beta: beta @ Q @ beta / 2 + linear @ beta,
        start,
        bounds=np.c_[lower, upper],
        constraints={"type": "eq", "fun": lambda beta: beta.sum() - start.sum()},
        tol=1e-10,
    )
    solution = train(GramMatrix(K), lambda _: program, tol=1e-10)
    assert solution.objective == pytest.approx(-peer.fun, abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("SVC", {"C": 30, "class_weight": {0: 0.5, 1: 2}}),
        ("SVC", {"C": 1e-4}),
        ("SVR", {"C": 10, "epsilon": 0.05}),
        ("SVR", {"epsilon": 0}),
        ("OneClassSVM", {"nu": 0.3}),
    ],
)
def test_weighted_problems_agree_with_libsvm(kind, options):
    X, y = blobs(600)
    K, weights = Gaussian().gram(X), np.random.default_rng(1).uniform(0.5, 2, len(y))
    ours, theirs = (
        getattr(module, kind)(kernel="precomputed", tol=1e-8, **options).fit(K, y, weights)
        for module in (svm, sklearn.svm)
    )
    expected = bench_svm.dual_objective(theirs, K, y)
    assert ours.dual_objective_ == pytest.approx(expected, rel=1e-6)
    method = "predict" if kind == "SVR" else "decision_function"
    np.testing.assert_allclose(getattr(ours, method)(K), getattr(theirs, method)(K), atol=1e-3)


@pytest.mark.parametrize("name", ["dna/EP300.train.fasta", "text/SMSSpamCollection"])
def test_objectives_agree_with_libsvm_on_real_sequences(name):
    needs.data(name)
    (texts, y), n = (bench_svm.fasta(name), 6) if "dna" in name else (bench_svm.sms(), 4)
    K = linear_kernel(bench_svm.ngrams(n).fit_transform(texts))
    for kind in ("SVC", "SVR", "OneClassSVM") if "dna" in name else ("SVC",):
        ours = getattr(svm, kind)(tol=1e-7).fit(K, y)
        theirs = getattr(sklearn.svm, kind)(kernel="precomputed", tol=1e-7).fit(K, y)
        expected = bench_svm.dual_objective(theirs, K, y)
        assert ours.dual_objective_ == pytest.approx(expected, rel=1e-6)


def assert_optimal(model, K, y, C):
    alpha = np.zeros(len(y))
    alpha[model.support_] = abs(model.dual_coef_[0])
    margins = (2 * y - 1) * model.decision_function(K)
    assert model.dual_coef_.sum() == pytest.approx(0, abs=1e-8)
    assert alpha.max() <= C
    assert (margins[alpha < C] >= 1 - 1.001e-3).all()
    assert (margins[alpha > 0] <= 1 + 1.001e-3).all()


def test_shrinking_leaves_every_variable_optimal():
    X, y = blobs(800)
    model = svm.SVC(C=50).fit(X @ X.T, y)
    assert model.n_iter_ > 5000  # long enough to shrink
    assert_optimal(model, X @ X.T, y, 50)


@pytest.mark.parametrize("case", ["indefinite", "negative", "duplicates", "constant", "zero"])
def test_degenerate_matrices_end_at_a_stationary_point(case):
    X, y = blobs(120)
    noise, twins = np.random.default_rng(0).normal(size=(120, 120)), X[np.arange(120) % 7]
    K = {
        "indefinite": noise + noise.T,
        "negative": -X @ X.T,
        "duplicates": twins @ twins.T,
        "constant": np.ones((120, 120)),
        "zero": np.zeros((120, 120)),
    }[case]
    assert_optimal(svm.SVC().fit(K, y), K, y, 1)


def test_giving_up_warns():
    X, y = blobs()
    with pytest.warns(ConvergenceWarning, match="after 5 iterations"):
        assert svm.SVC("linear", max_iter=5).fit(X, y).n_iter_ == 5


def test_a_tolerance_below_rounding_still_ends():
    X, y = blobs(60)
    with pytest.warns(ConvergenceWarning):
        model = svm.SVC("linear", tol=1e-300).fit(X, y)
    assert_optimal(model, X, y, 1)


def test_overflow_is_an_error():
    K = 1e300 * np.array([[1.0, 2.0], [2.0, 1.0]])
    with pytest.raises(ValueError, match="overflowed"):
        svm.SVC(C=1e300).fit(K, [0, 1])
