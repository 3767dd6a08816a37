import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk

RANDOM = np.random.default_rng(0)
TEXTS = ["".join(RANDOM.choice(list("abc"), 12)) for _ in range(45)]
CLASSES = np.array([min(text.count("ab"), 2) for text in TEXTS])
TERMS = [(f"n{n}", rk.NGram(n)) for n in (1, 2, 5)]


def alignment(gram, ideal):
    centring = np.eye(len(gram)) - 1 / len(gram)
    first, second = (centring @ matrix @ centring for matrix in (gram, ideal))
    return (first * second).sum() / np.linalg.norm(first) / np.linalg.norm(second)


@pytest.mark.parametrize(
    ("y", "ideal"),
    [
        (CLASSES, CLASSES[:, None] == CLASSES),
        (CLASSES.astype(str), CLASSES[:, None] == CLASSES),
        (CLASSES + 100.0, np.outer(CLASSES, CLASSES)),
    ],
)
def test_no_weights_on_a_grid_align_better(y, ideal):
    kernel = rk.AlignedSum(TERMS).fit(TEXTS, y)
    assert kernel.weights_.min() >= 0 and kernel.weights_.sum() == pytest.approx(1)
    grams = np.array([term.gram(TEXTS) for _, term in TERMS])
    grid = list(itertools.product([0, 0.1, 0.3, 1, 3], repeat=3))[1:]
    rival = max(alignment(np.tensordot(weights, grams, 1), ideal) for weights in grid)
    assert alignment(kernel.gram(TEXTS), ideal) >= rival - 1e-12


def test_rescaled_repeated_and_constant_terms_change_nothing():
    extra = [("again", 1e6 * rk.NGram(2)), ("length", rk.Motifs(["."])), ("none", rk.NGram(20))]
    plain, padded = (rk.AlignedSum(terms).fit(TEXTS, CLASSES) for terms in (TERMS, TERMS + extra))
    assert_allclose(padded.normalized().gram(TEXTS), plain.normalized().gram(TEXTS), atol=1e-9)
    assert not padded.weights_[-2:].any()


def test_a_large_set_is_sampled_with_its_rare_class():
    points, labels = np.zeros(100_000), np.zeros(100_000, int)
    points[777] = labels[777] = 1
    terms = [("useful", rk.Linear()), ("constant", rk.Polynomial(scale=0))]
    assert rk.AlignedSum(terms).fit(points, labels).weights_.tolist() == [1, 0]


def test_it_keeps_explicit_features():
    model = rk.SequenceClassifier(rk.AlignedSum(TERMS), solver="linear").fit(TEXTS, CLASSES)
    features = rk.SequenceVectorizer(rk.AlignedSum(TERMS).normalized()).fit_transform(
        TEXTS, CLASSES
    )
    assert_allclose((features @ features.T).toarray(), model.kernel_.gram(TEXTS))


def test_without_any_alignment_the_weights_are_equal():
    with pytest.warns(UserWarning, match="equal weights"):
        assert_allclose(rk.AlignedSum(TERMS).fit(TEXTS, np.ones(45)).weights_, 1 / 3)


@pytest.mark.parametrize(
    ("y", "message"), [(None, "y is None"), ([0, 1], "each of 45"), (["a"] * 45, "only one class")]
)
def test_bad_labels(y, message):
    with pytest.raises(ValueError, match=message):
        rk.AlignedSum(TERMS).fit(TEXTS, y)


def test_it_must_be_fitted():
    with pytest.raises(ValueError, match=r"kernel.fit\(X, y\)"):
        rk.AlignedSum(TERMS).gram(TEXTS)
