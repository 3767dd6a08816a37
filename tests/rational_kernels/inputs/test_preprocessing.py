import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rational_kernels as rk
from tests.support.features import dot_products, named_features, ngrams
from wfst import ANY, EPSILON, LOG, SAME, Fst


@pytest.mark.parametrize(
    ("tokens", "text", "expected"),
    [
        ("words", "Don't stop_me, 2day!", ["Don't", "stop", "_", "me", ",", "2day", "!"]),
        ("words", "l’été हिन्दी e\u0301x 😀_", ["l’été", "हिन्दी", "e\u0301x", "😀", "_"]),
        ("whitespace", " a,b\tc\n", ["a,b", "c"]),
        ("chars", "é\0😀\ud800", ["é", "\0", "😀", "\ud800"]),
    ],
)
def test_splitting(tokens, text, expected):
    assert named_features(rk.NGram(1, tokens=tokens), text) == dict.fromkeys(expected, 1)


def test_no_text_is_special():
    strings = ["a\0b\0", "\0", "", "<eps>", "a\0"]
    assert_array_equal(
        rk.NGram((1, 2)).gram(strings), dot_products([ngrams(s, 1, 2) for s in strings])
    )


def test_every_kind_of_input_and_collection_agrees():
    kernel, texts = rk.NGram((1, 2), tokens="words", lowercase=True), ["New York", "york york"]
    expected = [[3, 2], [2, 5]]
    tokens = [text.split() for text in texts]
    for collection in (
        np.array(texts),
        pd.Series(texts, index=[7, 3]),
        iter(texts),
        tokens,
        np.array(tokens),
        [Fst.from_string(tokens[0]), tuple(tokens[1])],
    ):
        assert_array_equal(kernel.gram(collection), expected)
    assert_array_equal(kernel.gram(np.array([[0, 1], [1, 1]])), expected)
    assert kernel.gram([], texts).shape == (0, 2)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        ("abc", TypeError, "single str 'abc'; put it in a list"),
        (Fst.from_string("a"), TypeError, "single Fst"),
        ({"a", "b"}, TypeError, "list or array"),
        (pd.DataFrame({"text": ["a", "b"]}), TypeError, "one column"),
        (["a", b"b"], TypeError, "input 1 is bytes"),
        (["a", None], TypeError, "input 1 is None"),
        (pd.Series(["a", None]), TypeError, "input 1 is nan"),
        ([["a"], ["b", 1.5]], TypeError, "input 1 holds the token 1.5"),
        ([["a"], [["b"]]], TypeError, r"input 1 holds the token \['b'\]"),
        ([["a"], [1]], ValueError, "numbered symbols"),
        ([Fst.from_arcs([(0, 1, "a", "b")], finals=[1])], ValueError, "input 0 .* transducer"),
        ([Fst.from_arcs([(0, 1, SAME, SAME)], finals=[1])], ValueError, "expand"),
        (
            [Fst.from_arcs([(0, 1, "a", "a", 3e3)], finals=[1], semiring=LOG)],
            ValueError,
            "normalise",
        ),
    ],
)
def test_bad_inputs(X, error, message):
    with pytest.raises(error, match=message):
        rk.NGram(1).gram(X)


def test_characters_never_meet_a_word_lattice_silently():
    lattice, kernel = Fst.from_string(["new", "york"]), rk.NGram(1)
    assert kernel.value(lattice, lattice) == 2
    model = rk.SequenceClassifier(kernel).fit(["new york", "boston"], [0, 1])
    vectorizer = rk.SequenceVectorizer(kernel).fit([lattice])
    for meet in (
        lambda: kernel.value("new york", lattice),
        lambda: kernel.gram(["new york", lattice]),
        lambda: model.predict([lattice]),
        lambda: vectorizer.transform(["new york"]),
    ):
        with pytest.raises(ValueError, match="tokens='whitespace'"):
            meet()


def test_a_transducer_over_other_symbols_is_an_error():
    with pytest.raises(ValueError, match="reads the word 'york'"):
        rk.PatternCount(["york"]).value("york", "york")
    numbered = Fst.from_arcs([(0, 0, ANY, EPSILON), (0, 1, 5, 5)], finals=[1])
    with pytest.raises(ValueError, match="numbered symbols"):
        rk.RationalKernel(numbered).value("5", "5")


def test_unknown_letters_get_one_warning_and_another_alphabet_an_error():
    kernel = rk.NGram(2, alphabet="dna").normalized() + rk.GappedKmer(3, 2)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        kernel.gram(["ACGT", "ACNNGT", "ARGT"])
    assert [str(w.message)[:76] for w in caught] == [
        "3 of 14 letters are outside the DNA alphabet ('N', 'R'; first in input 1); t"
    ]
    with pytest.raises(ValueError, match="not DNA sequences"):
        kernel.gram(["MKVLAAGIVGLLLAQW"])


def test_both_strands_of_strings_lattices_and_rna():
    kernel = rk.NGram((1, 3), both_strands=True)
    expected = (ngrams("AACGG", 1, 3) + ngrams("CCGTT", 1, 3)).values()
    square = sum(count**2 for count in expected) / 2
    assert_allclose(
        kernel.gram(["AACGG", "ccgtt", Fst.from_string("AACGG")]), np.full((3, 3), square)
    )
    assert rk.NGram((1, 3), alphabet="rna", both_strands=True).value(
        "AACGG", "CCGUU"
    ) == pytest.approx(square)
