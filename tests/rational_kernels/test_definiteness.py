import numpy as np
import pytest

import rational_kernels as rk

RANDOM = np.random.default_rng(0)
LOW_RANK = RANDOM.normal(size=(40, 3))
NOISE = RANDOM.normal(size=(6, 6)) + 1j * RANDOM.normal(size=(6, 6))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_verdict_does_not_depend_on_scale(scale):
    gram = LOW_RANK @ LOW_RANK.T
    assert rk.check_pds(scale * gram) and rk.check_nds(-scale * gram)
    spoiled = scale * (gram - 1e-6 * np.eye(40))
    assert not rk.check_pds(spoiled) and not rk.check_nds(-spoiled)
    assert rk.check_pds(spoiled, tol=1e-6)


def test_single_precision_rounding_is_forgiven():
    assert rk.check_pds((LOW_RANK @ LOW_RANK.T).astype(np.float32))


@pytest.mark.parametrize("matrix", [NOISE + NOISE.conj().T, NOISE.real + NOISE.real.T])
@pytest.mark.parametrize("check", [rk.check_pds, rk.check_nds])
def test_the_witness_attains_the_eigenvalue(check, matrix):
    verdict = check(matrix)
    assert verdict.symmetric and not verdict
    assert verdict.witness.conj() @ matrix @ verdict.witness == pytest.approx(verdict.eigenvalue)
    assert np.linalg.norm(verdict.witness) == pytest.approx(1)
    if check is rk.check_nds:
        assert verdict.eigenvalue > 0 and abs(verdict.witness.sum()) < 1e-12


def test_a_complex_kernel_must_be_hermitian():
    assert rk.check_pds(lambda x, y: np.exp(1j * (x - y)), [0, 1, 2.5])
    assert not rk.check_pds([[2, 1j], [1j, 2]]).symmetric


def test_small_cases():
    assert rk.check_pds([[0]]) and rk.check_nds([[5]]) and rk.check_nds(np.ones((4, 4)))
    assert not rk.check_pds([[2, 1], [0, 2]])


@pytest.mark.parametrize("function", [rk.check_pds, rk.check_nds, rk.rademacher_bound])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.ones((2, 3))], r"square.*\(2, 3\)"),
        ([[[1, np.nan], [0, 1]]], "nan at row 0, column 1"),
        ([["cat", "dog"]], "expected a Gram matrix"),
        ([rk.Linear()], "needs a sample"),
        ([rk.Linear(), []], "needs a sample"),
        ([rk.NGram(), "cat"], "put it in a list"),
        ([np.eye(2), [1, 2]], "expected a kernel"),
    ],
)
def test_bad_arguments(function, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        function(*arguments)


def test_the_bound_needs_a_definite_kernel():
    with pytest.raises(ValueError, match="-1 for input 1"):
        rk.rademacher_bound(np.diag([5, -1]))
