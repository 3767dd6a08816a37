import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import rational_kernels as rk
import wfst
from tests.support.features import named_features, random_strings

TRAIN, TEST = random_strings(0, 50, 12, "abcd"), random_strings(1, 20, 12, "abcdXé")


@pytest.mark.parametrize(
    ("kernel", "peer"),
    [
        (rk.NGram((1, 3)), CountVectorizer()),
        (rk.NGram((1, 3), idf=True), TfidfVectorizer(norm=None)),
    ],
)
def test_against_scikit_learn(kernel, peer):
    peer.set_params(analyzer="char", ngram_range=(1, 3), lowercase=False)
    ours = rk.SequenceVectorizer(kernel)
    assert_allclose(ours.fit_transform(TRAIN).toarray(), peer.fit_transform(TRAIN).toarray())
    assert_array_equal(ours.get_feature_names_out(), peer.get_feature_names_out())
    assert_allclose(ours.transform(TEST).toarray(), peer.transform(TEST).toarray())


def test_unseen_features_count_in_the_norm():
    kernel = (rk.NGram(2, idf=True).normalized() + 3 * rk.GappyNGram((1, 2))).normalized()
    vectorizer = rk.SequenceVectorizer(kernel)
    train = vectorizer.fit_transform(TRAIN)
    expected = kernel.fit(TRAIN).gram(TEST, TRAIN)
    assert_allclose((vectorizer.transform(TEST) @ train.T).toarray(), expected, atol=1e-12)


def test_names():
    assert list(named_features(rk.GappedKmer(3, 2), "ACG")) == ["AC⟨_⟩", "A⟨_⟩G", "⟨_⟩CG"]
    kernel = rk.Sum([("chars", rk.NGram(5)), ("words", rk.NGram(2, tokens="words"))])
    assert list(named_features(kernel, "to be")) == ["chars__to be", "words__to be"]


def test_no_inputs_and_no_features():
    vectorizer = rk.SequenceVectorizer(rk.NGram(3))
    assert vectorizer.fit_transform(["ab", ""]).shape == (2, 0)
    assert vectorizer.fit(["abcd"]).transform([]).shape == (0, 2)


def test_idf_must_be_fitted_again_after_a_change():
    kernel = rk.NGram(1, idf=True).fit(TRAIN).set_params(n=2)
    with pytest.raises(ValueError, match="fit"):
        kernel.gram(TRAIN)


def test_the_memory_budget():
    with pytest.raises(wfst.SizeLimitError, match="memory="):
        rk.SequenceVectorizer(rk.NGram(2), memory="1kB").fit(TRAIN)
