import numpy as np
import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
from tests.support.features import random_strings

STRINGS = ["", *random_strings(0, 8, 10)]


def test_sums_are_flat_and_expose_their_terms():
    bigram, gappy = rk.NGram(2), rk.GappyNGram(2)
    kernel = 2 * (bigram + np.float64(0.5) * gappy) + bigram
    assert [name for name, _ in kernel.kernels] == ["ngram", "gappy", "ngram2"]
    assert_allclose(kernel.gram(STRINGS), 3 * bigram.gram(STRINGS) + gappy.gram(STRINGS))
    kernel.set_params(ngram2__n=1, gappy=rk.NGram(3))
    expected = sum(w * rk.NGram(n).gram(STRINGS) for w, n in ((2, 2), (1, 3), (1, 1)))
    assert_allclose(kernel.gram(STRINGS), expected)


def test_a_sum_is_a_transducer_only_with_tags():
    bigram = rk.NGram(2)
    assert rk.RationalKernel(bigram.transducer | bigram.transducer).value("ab", "ab") == 4
    assert rk.RationalKernel((bigram + bigram).transducer).value("ab", "ab") == 2
    kernel = 3 * bigram + rk.GappyNGram((1, 2))
    assert_allclose(rk.RationalKernel(kernel.transducer).gram(STRINGS), kernel.gram(STRINGS))


@pytest.mark.parametrize(
    ("other", "message"),
    [(rk.NGram(1, tokens="words"), "differently"), (rk.NGram(1).normalized(), "not a raw")],
)
def test_a_sum_without_a_transducer_says_why(other, message):
    with pytest.raises(AttributeError, match=message):
        _ = (rk.NGram(2) + other).transducer


def test_a_negative_multiple_is_refused():
    with pytest.raises(ValueError, match="positive definite"):
        _ = -1 * rk.NGram(2)


def test_normalising_gives_zero_for_inputs_without_features():
    raw, gram = rk.NGram(3).gram(STRINGS), rk.NGram(3).normalized().gram(STRINGS)
    norms = np.sqrt(np.outer(raw.diagonal(), raw.diagonal()))
    assert_allclose(gram, np.divide(raw, norms, out=np.zeros_like(raw), where=norms > 0))
    assert (gram == gram.T).all()
