import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise

import rational_kernels as rk
from rational_kernels.inputs import vectors as vector

X = np.random.default_rng(0).integers(0, 256, (9, 6), dtype=np.uint8)
FORMS = {
    "bytes": lambda a: a,
    "rows": lambda a: a.tolist(),
    "images": lambda a: a.reshape(-1, 2, 3),
    "list of images": lambda a: list(a.reshape(-1, 3, 2)),
    "sparse": scipy.sparse.coo_matrix,
    "sparse rows": lambda a: list(scipy.sparse.csr_array(a)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        (rk.Linear(), {"metric": "linear"}),
        (rk.Polynomial(3, scale=0.1, offset=2), {"metric": "poly", "gamma": 0.1, "coef0": 2}),
        (rk.Gaussian(100), {"metric": "rbf", "gamma": 0.5e-4}),
        (rk.Sigmoid(scale=1e-5, offset=-1), {"metric": "sigmoid", "gamma": 1e-5, "coef0": -1}),
    ],
)
def test_values_match_scikit_learn(kernel, peer, form):
    expected = pairwise.pairwise_kernels(X.astype(float), **peer)
    assert_allclose(kernel.gram(form(X)), expected)
    assert_allclose(kernel.gram(form(X[:4]), X), expected[:4])
    assert_allclose(kernel.gram(X[:4], form(X)), expected[:4])


def test_many_blocks_are_symmetric_and_the_same_on_any_number_of_threads():
    points = np.random.default_rng(1).normal(size=(1100, 7))
    gram = rk.Gaussian(2).gram(points)
    assert_allclose(gram, pairwise.rbf_kernel(points, gamma=1 / 8))
    assert_array_equal(gram, gram.T)
    assert_array_equal(gram, rk.Gaussian(2).gram(points, n_jobs=2))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([[1, 2], [3]], "input 1 has 1 numbers, but input 0 has 2"),
        (np.array([[1, 2], [3, np.nan]]), "input 1 holds nan"),
        (scipy.sparse.csr_array([[0, 0], [1, 0], [0, np.inf]]), "input 2 holds inf"),
        (["1.5", "2"], "input 0 is '1.5'.*inner kernel"),
        ([[1, None]], r"input 0 is \[1, None\]"),
        ([[[1, 2], [3]]], "input 0 is"),
        (np.array([[1j]]), "real numbers"),
        ([[1.0], [1e200]], "overflows for input 1"),
    ],
)
def test_bad_vectors(inputs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rk.Linear().gram(inputs)


@pytest.mark.parametrize(
    "kernel", [rk.Linear(), rk.Gaussian(1), rk.FunctionKernel(sum, stationary=True)]
)
def test_sizes_must_match(kernel):
    with pytest.raises(ValueError, match="1 numbers cannot be compared with vectors of 6"):
        kernel.gram(X[:, :1], X)


def test_cached_rows_read_a_collection_once(monkeypatch):
    sizes, read = [], vector._read
    monkeypatch.setattr(vector, "_read", lambda x: sizes.append(len(x)) or read(x))
    kernel = rk.TensorProduct([("a", rk.Gaussian(50)), ("b", rk.Polynomial())]).normalized()
    prepared = kernel.prepare(list(zip(X, X, strict=True)))
    kernel.gram(prepared[[0]], prepared)
    sizes.clear()
    kernel.gram(prepared[[1, 2]], prepared)
    assert sizes == []
