"""Subclasses of built-in kernels, terms of weight 0, and values near the ends of float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import rational_kernels as rk
from rational_kernels.runtime.threads import serial_blas
from wfst import Fst


def test_a_subclass_of_a_built_in_kernel_keeps_its_name_in_a_sum():
    class Mine(rk.NGram):
        pass

    assert (Mine(2) + rk.GappyNGram()).get_params()["ngram__n"] == 2


def test_a_subclass_of_function_kernel_can_call_the_diagonal_that_it_overrides():
    class Logged(rk.FunctionKernel):
        def diagonal(self, X, **options):
            return super().diagonal(X, **options)

    assert Logged(min).diagonal([1, 2]).tolist() == [1, 2]


def test_a_subclass_of_rational_kernel_can_compute_its_transducer():
    class Pairs(rk.RationalKernel):
        def __init__(self, n=2):
            self.n = n

        @property
        def transducer(self):
            return rk.NGram(self.n).transducer

    assert Pairs().value("abab", "ab") == 2


@pytest.mark.parametrize("unused", [rk.Linear(), rk.NGram(1, alphabet="dna")])
def test_a_term_of_weight_zero_does_not_read_the_inputs(unused, tmp_path):
    kernel = 0 * unused + rk.NGram(1)
    assert kernel.value("hello", "hello") == 7
    assert kernel.gram(["hello"], out=tmp_path / "gram.npy").tolist() == [[7]]
    assert kernel.normalized().gram(["hello", ""]).tolist() == [[1, 0], [0, 0]]
    assert (0 * unused).gram(["hello"], out=tmp_path / "zero.npy").tolist() == [[0]]


def test_a_model_trains_with_a_term_of_weight_zero_that_cannot_read_the_inputs():
    X, y = ["aab", "aba", "xxy", "xyx"], [0, 0, 1, 1]
    model = rk.SequenceClassifier(0 * rk.Linear() + rk.NGram(1)).fit(X, y)
    assert model.predict(X).tolist() == y


def test_distances_between_vectors_whose_squares_overflow():
    X = [[1e200, 0], [1e200, 1]]
    assert_allclose(rk.Gaussian(1.0).gram(X)[0], [1, np.exp(-0.5)])
    with pytest.raises(ValueError, match="overflows for input 0"):
        rk.Linear().gram(X)


def test_a_product_with_a_factor_of_zero_normalises_to_zero_however_small_the_other():
    kernel = rk.TensorProduct([("text", rk.NGram(1)), ("size", rk.Linear())]).normalized()
    assert kernel.gram([("", 1e-40), ("a", 1.0)]).tolist() == [[0, 0], [0, 1]]
    with pytest.raises(ValueError, match="below the range"):
        kernel.gram([("a", 1e-200), ("a", 1.0)])


def test_the_last_caller_to_leave_restores_blas_in_whatever_order_they_came():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with threadpool_limits(2, user_api="blas"):
        before, first, second = threads(), serial_blas(), serial_blas()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert set(threads()) <= {1}
        assert threads() == before


def test_a_transducer_may_read_characters_and_write_words():
    kernel = rk.TransducerKernel(Fst.from_arcs([(0, 1, "a", "one")], finals=[1]))
    with pytest.warns(UserWarning, match="longer tokens"):
        assert kernel.value("a", ["one"]) == 1
