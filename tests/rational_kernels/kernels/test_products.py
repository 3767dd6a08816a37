import numpy as np
import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk

PAIR = rk.TensorProduct([("text", rk.NGram(1)), ("age", rk.Linear())])


def test_products_are_flat_and_each_factor_has_its_own_parameters():
    letters = rk.NGram(1)
    kernel = letters * letters * rk.GappyNGram(2)
    assert [name for name, _ in kernel.kernels] == ["ngram", "ngram2", "gappy"]
    assert kernel.set_params(ngram2__n=2).value("aab", "ab") == 3 * 1 * 1.5
    assert letters.n == 1


def test_a_tensor_product_stays_one_factor():
    assert (PAIR * PAIR).value(("ab", 2), ("b", 3)) == 36


def test_a_table_has_a_column_for_each_factor():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"text": ["ab", "b"], "age": [2, 3]})
    assert_allclose(PAIR.gram(table), [[8, 6], [6, 9]])


@pytest.mark.parametrize("wrong", ["ab", ("ab",), ("ab", 1, 2), np.float64(2)])
def test_an_input_must_have_each_part(wrong):
    with pytest.raises(ValueError, match=r"input 1 is .*expected a tuple \(text, age\)"):
        PAIR.gram([("ab", 1), wrong])


def test_overflow():
    with pytest.raises(ValueError, match="product kernel overflow"):
        (rk.Linear() * rk.Linear()).gram([1e100])
