"""The textbook statements about kernels in general, each against its definition."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
import svm
from wfst import EPSILON, Fst

RANDOM = np.random.default_rng(1)
POINTS = RANDOM.normal(size=(12, 3))
WORDS = ["cat", "cart", "card", "scat", "tact", "attract", "dart", "a", "trade"]
COUNTS, GAPPY = rk.NGram((1, 2)), rk.GappyNGram(2)


def edit_distance(x, y):
    if not x or not y:
        return len(x + y)
    swap = edit_distance(x[1:], y[1:]) + (x[0] != y[0])
    return min(swap, edit_distance(x[1:], y) + 1, edit_distance(x, y[1:]) + 1)


def test_a_pds_kernel_obeys_cauchy_schwarz_and_has_mercer_features():
    gram = GAPPY.gram(WORDS)
    assert (gram**2 <= np.outer(gram.diagonal(), gram.diagonal()) + 1e-12).all()
    features = rk.MercerFeatures(GAPPY).fit_transform(WORDS)
    assert_allclose(features @ features.T, gram, atol=1e-10)


def test_normalising_gives_zero_where_a_diagonal_value_is_zero():
    gram = rk.Linear().normalized().gram([[3, 4], [0, 0], [0, 2]])
    assert_allclose(gram, [[1, 0, 0.8], [0, 0, 0], [0.8, 0, 1]])


@pytest.mark.parametrize(
    ("combine", "formula"),
    [
        (lambda k, g: k + g, np.add),
        (lambda k, g: 2.5 * k, lambda k, g: 2.5 * k),
        (lambda k, g: k * g, np.multiply),
        (lambda k, g: k**3, lambda k, g: k**3),
        (lambda k, g: k.normalized(), lambda k, g: k / np.sqrt(np.outer(*[k.diagonal()] * 2))),
        (lambda k, g: rk.PowerSeries(k, [2, 0, 0.5]), lambda k, g: 2 + 0.5 * k**2),
        (lambda k, g: rk.Exp(g, scale=0.3), lambda k, g: np.exp(0.3 * g)),
    ],
)
def test_closure(combine, formula):
    kernel = combine(COUNTS, GAPPY)
    assert_allclose(kernel.gram(WORDS), formula(COUNTS.gram(WORDS), GAPPY.gram(WORDS)))
    assert kernel.is_pds and rk.check_pds(kernel, WORDS)


def test_a_tensor_product_on_all_pairs_is_the_kronecker_product():
    kernel = rk.TensorProduct([("word", COUNTS), ("point", rk.Gaussian(1.0))])
    gram = kernel.gram(list(itertools.product(WORDS, POINTS)))
    assert_allclose(gram, np.kron(COUNTS.gram(WORDS), rk.Gaussian(1.0).gram(POINTS)))
    assert kernel.is_pds and rk.check_pds(gram)


@pytest.mark.parametrize(
    ("coefficient", "limit"),
    [(lambda n: 1 / math.factorial(n), np.exp), (lambda n: 1, lambda k: 1 / (1 - k))],
)
def test_the_pointwise_limit_of_a_power_series_is_pds(coefficient, limit):
    inner = 0.5 * COUNTS.normalized()
    series = rk.PowerSeries(inner, [coefficient(n) for n in range(60)], radius=1)
    assert_allclose(series.gram(WORDS), limit(inner.gram(WORDS)))
    assert rk.check_pds(limit(inner.gram(WORDS)))


@pytest.mark.parametrize(("size", "degree"), [(1, 1), (2, 3), (3, 4)])
def test_polynomial_features(size, degree):
    kernel, points = rk.Polynomial(degree, scale=0.7, offset=1.5), POINTS[:, :size]
    features = kernel.features(points)
    assert features.shape[1] == math.comb(size + degree, degree)
    assert_allclose(features @ features.T, (0.7 * points @ points.T + 1.5) ** degree, atol=1e-10)


def test_the_six_features_of_the_quadratic_kernel():
    a, b, c = 2, 5, 3
    expected = [c, (2 * c) ** 0.5 * a, (2 * c) ** 0.5 * b, a**2, 2**0.5 * a * b, b**2]
    assert_allclose(rk.Polynomial(2, offset=c).features([[a, b]]), [expected])


def test_the_gaussian_is_the_normalised_exponential_and_is_stationary():
    gram = rk.Gaussian(2.0).gram(POINTS)
    assert_allclose(rk.Exp(rk.Linear(), scale=1 / 4).normalized().gram(POINTS), gram)
    stationary = rk.FunctionKernel(lambda d: np.exp(-d @ d / 8), stationary=True)
    assert_allclose(stationary.gram(POINTS), gram)


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_an_nds_kernel_gives_pds_kernels(power):
    distance = rk.Distance(COUNTS, power=power)
    assert rk.check_nds(distance, WORDS)
    derived = [rk.Exp(distance, scale=-t) for t in (0.01, 1, 100)]
    for kernel in [*derived, rk.Schoenberg(distance, "cat"), rk.Schoenberg(distance, "elsewhere")]:
        assert kernel.is_pds and rk.check_pds(kernel, WORDS)


def test_edit_distance_is_not_nds_so_neither_construction_is_pds():
    strings = ["".join(letters) for letters in itertools.product("ab", repeat=3)]
    distance = rk.FunctionKernel(edit_distance)
    verdict = rk.check_nds(distance, strings)
    assert not verdict and verdict.eigenvalue == pytest.approx(0.302776, abs=1e-6)
    for kernel in (rk.Exp(distance, scale=-0.05), rk.Schoenberg(distance, "aaa")):
        assert not kernel.is_pds and not rk.check_pds(kernel, strings)


def test_schoenberg_centring_follows_its_formula():
    def k(x, y):
        return abs(x - y) + 3  # so that K(x₀, x₀) is not 0

    xs = [0.0, 1.0, 4.5]
    expected = [[k(x, 2) + k(y, 2) - k(x, y) - k(2, 2) for y in xs] for x in xs]
    kernel = rk.Schoenberg(rk.FunctionKernel(k, definite="negative"), 2.0)
    assert_allclose(kernel.gram(xs), expected)
    assert kernel.is_pds


def test_the_root_of_the_squared_feature_distance_is_a_hilbert_metric():
    gram = COUNTS.gram(WORDS)
    squares = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    assert_allclose(rk.Distance(COUNTS, power=2).gram(WORDS), squares)
    metric = rk.Distance(COUNTS).gram(WORDS)
    assert ((metric == 0) == np.eye(len(WORDS))).all()
    assert (metric[:, None, :] <= metric[:, :, None] + metric[None] + 1e-12).all()
    centred = 0.5 * rk.Schoenberg(rk.Distance(COUNTS, power=2), "cat")
    points = rk.MercerFeatures(centred).fit_transform(WORDS)
    assert_allclose(np.linalg.norm(points[:, None] - points, axis=2), metric, atol=1e-7)


def test_the_rademacher_bound_holds_and_is_within_root_two_of_the_complexity():
    gram, count = COUNTS.gram(WORDS), len(WORDS)
    signs = np.array(list(itertools.product([-1, 1], repeat=count)))
    complexity = 3 * np.sqrt(((signs @ gram) * signs).sum(axis=1)).mean() / count
    bound = rk.rademacher_bound(COUNTS, WORDS, norm=3)
    assert bound == pytest.approx(3 * math.sqrt(np.trace(gram)) / count)
    assert bound == rk.rademacher_bound(gram, norm=3)
    assert bound / math.sqrt(2) <= complexity <= bound


def test_functions_that_are_pds():
    numbers = POINTS[:, 0]
    assert rk.check_pds(rk.FunctionKernel(math.cos, stationary=True), numbers)
    assert rk.check_pds(lambda x, y: math.sin(x) * math.sin(y), numbers)


@pytest.mark.parametrize("seed", range(3))
def test_any_transducer_composed_with_its_inverse_is_pds(seed):
    random = np.random.default_rng(seed)
    moves = itertools.product(range(2), range(2), "ab", ["a", "b", EPSILON])
    transducer = Fst.from_arcs([(*move, random.normal()) for move in moves], finals=[1])
    strings = ["".join(s) for size in (1, 2, 3) for s in itertools.product("ab", repeat=size)]
    gram = rk.RationalKernel(transducer).gram(strings)
    assert gram.trace() > 0 and rk.check_pds(gram)


@pytest.mark.parametrize(
    ("kernel", "sample", "least"),
    [
        (lambda x, y: sum(x) + sum(y), [(1, 0), (0, 2)], -0.162278),
        (lambda x, y: -rk.Linear().normalized().value(x, y), [(1, 2)], -1),
        (lambda x, y: math.sqrt(math.dist(x, y) ** 2 + 1), [(1, 0), (0, 1)], -0.732051),
        (rk.Exp(rk.Distance(power=3), scale=-1), [0, 0.5, 1], -0.077581),
        (rk.Sigmoid(scale=1, offset=0), [1, 2], -0.090867),
    ],
)
def test_functions_that_are_not_pds(kernel, sample, least):
    verdict = rk.check_pds(kernel, sample)
    assert not verdict and verdict.eigenvalue == pytest.approx(least, abs=1e-6)


@pytest.mark.parametrize("power", [1, 2, 2.1, 2.5, 4])
def test_exp_of_minus_a_power_of_distance_is_pds_only_up_to_two(power):
    kernel = rk.Exp(rk.Distance(power=power), scale=-1)
    assert kernel.is_pds == bool(rk.check_pds(kernel, [0, 0.1, 0.2])) == (power <= 2)


def test_xor():
    corners = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])
    model = svm.SVC(rk.Polynomial(2), tol=1e-9).fit(corners, [1, 1, -1, -1])
    assert_allclose(abs(model.dual_coef_), 1 / 8)
    assert_allclose(model.decision_function(POINTS[:, :2]), POINTS[:, :2].prod(axis=1), atol=1e-7)
    assert_allclose(model.margin_, math.sqrt(2))
