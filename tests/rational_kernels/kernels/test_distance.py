import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist

import rational_kernels as rk

POINTS = np.random.default_rng(0).normal(size=(30, 5))


def test_the_width_is_the_median_distance_and_is_kept_for_new_inputs():
    kernel = rk.Gaussian().fit(POINTS)
    assert kernel.sigma_ == pytest.approx(np.median(pdist(POINTS)))
    assert_allclose(kernel.gram(9 * POINTS), rk.Gaussian(kernel.sigma_).gram(9 * POINTS))
    assert_allclose(kernel.set_params(sigma=7).gram(POINTS), rk.Gaussian(7).gram(POINTS))


def test_duplicates_cannot_make_the_width_zero():
    assert rk.Gaussian().fit([0.1] * 9 + [2.1]).sigma_ == pytest.approx(2)
    assert rk.Gaussian().fit([3, 3]).sigma_ == 1


def test_a_large_set_is_sampled_in_the_same_way_each_time():
    line = np.linspace(0, 1, 200_000)
    width = rk.Gaussian().fit(line).sigma_
    assert width == rk.Gaussian().fit(line).sigma_ == pytest.approx(1 - 0.5**0.5, rel=0.05)


def test_an_unfitted_gaussian_has_no_values():
    for method in (rk.Gaussian().gram, rk.Gaussian().diagonal):
        with pytest.raises(ValueError, match=r"kernel.fit\(X\), or give sigma"):
            method(POINTS)
    with pytest.raises(ValueError, match="X is empty"):
        rk.Gaussian().fit([])


@pytest.mark.parametrize("field", ["sigma", "sigma_"])
def test_the_width_must_be_positive(field):
    with pytest.raises(ValueError, match="above 0, got 0"):
        rk.Kernel.from_json({"type": "gaussian", field: 0})


def test_distances_survive_a_large_offset_and_are_zero_for_equal_inputs():
    far = POINTS + 1e9
    assert_allclose(rk.Distance().gram(far[:9], far), cdist(far[:9], far), rtol=1e-9, atol=0)
    words = ["abracadabra", "cadabra", "abacus"]
    assert not rk.Distance(rk.Subsequence(2, decay=0.3)).gram(words, words[:]).diagonal().any()


def test_an_indefinite_kernel_has_no_distance():
    kernel = rk.Gaussian(1, kernel=rk.Sigmoid())
    assert not kernel.is_pds
    with pytest.raises(ValueError, match="sigmoid kernel is not positive definite"):
        kernel.gram([1, 2])


def test_centring_is_done_once_for_prepared_inputs_but_follows_the_parameters():
    calls = []
    distance = rk.FunctionKernel(lambda x, y: calls.append(x) or abs(x - y), definite="negative")
    kernel = rk.Schoenberg(distance, 0.0).normalized()
    prepared = kernel.prepare([1.0, 2.0, 4.0])
    kernel.gram(prepared[[0]], prepared)
    calls.clear()
    kernel.gram(prepared[[1]], prepared)
    assert calls == [2.0] * 3
    assert_allclose(kernel.kernel.set_params(origin=3.0).diagonal(prepared), [4, 2, 2])
