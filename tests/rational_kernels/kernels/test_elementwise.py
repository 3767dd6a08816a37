import numpy as np
import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk

K, WORDS = rk.NGram(1), ["aab", "abb", "bc", "cc"]


@pytest.mark.parametrize(
    "build",
    [
        lambda: -1 * K,
        lambda: K**0.5,
        lambda: K**-1,
        lambda: rk.Polynomial(offset=-1),
        lambda: rk.Polynomial().set_params(scale=-2),
        lambda: rk.PowerSeries(K, [1, -0.5]),
        lambda: rk.Exp(K, scale=-1),
        lambda: rk.Exp(2 * rk.Distance(K), scale=1),
        lambda: rk.Schoenberg(K, "a"),
    ],
)
def test_what_would_break_definiteness_says_so(build):
    with pytest.raises(ValueError, match="not be positive definite"):
        build()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rk.PowerSeries(K, [1, 1], radius=5).gram(WORDS), "reaches 5.*convergence 5"),
        (lambda: rk.PowerSeries(K, []), "must list numbers"),
        (lambda: rk.PowerSeries(K, [[1, 2], 3]), r"coefficients\[0\]"),
        (lambda: rk.Exp(K).gram(["a" * 30]), "exp kernel overflow"),
        (lambda: (K**500).diagonal(WORDS), "polynomial kernel overflow"),
        (lambda: K**K, "degree must be a whole number"),
        (lambda: rk.Sigmoid(kernel="rbf"), "must be a kernel.*'rbf'"),
        (lambda: rk.Sigmoid(offset=np.nan), "offset must be a finite number"),
        (lambda: (K**2).features(WORDS), "MercerFeatures"),
        (lambda: rk.Polynomial(9).features(np.ones((2, 500))), "too many features"),
    ],
)
def test_errors(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize("kind", [rk.Polynomial, rk.Sigmoid, rk.Gaussian])
def test_an_inner_kernel_stands_for_its_features(kind):
    features = rk.SequenceVectorizer(K).fit_transform(WORDS)
    assert_allclose(kind(kernel=K).fit(WORDS).gram(WORDS), kind().fit(features).gram(features))


@pytest.mark.parametrize(
    "kernel",
    [
        rk.Sigmoid(offset=-1, kernel=K.normalized()),
        rk.Distance(K),
        2 * rk.Distance(K) * K,
        rk.FunctionKernel(lambda x, y: x != y),
    ],
)
def test_an_estimator_refuses_to_normalise_a_zero_diagonal_away(kernel):
    assert not kernel.diagonal(WORDS).round(12).any()
    with pytest.raises(ValueError, match="normalize=False"):
        rk.SequenceClassifier(kernel).fit(WORDS, [0, 0, 1, 1])


def test_an_estimator_normalises_a_sigmoid_with_a_positive_diagonal():
    model = rk.SequenceClassifier(rk.Sigmoid(scale=0.1, kernel=K), C=10).fit(WORDS, [0, 0, 1, 1])
    raw = np.tanh(0.1 * K.gram(WORDS))
    assert_allclose(model.kernel_.gram(WORDS), raw / np.sqrt(np.outer(*[raw.diagonal()] * 2)))
    assert model.predict(WORDS).tolist() == [0, 0, 1, 1]
