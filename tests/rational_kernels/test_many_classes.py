"""Weights that would not fit the budget as a dense table are kept sparse, and mean the same."""

import json
import zipfile

import numpy as np
import pytest
import scipy.sparse

import rational_kernels as rk
from tests.support.memory import peak_growth
from tests.support.pairwise import random_strings

KERNEL = rk.NGram((1, 2), tokens="words")


def texts(count, classes):
    """Each class has words of its own, and each text a few that are common to all."""
    rng, words = np.random.default_rng(0), random_strings(0, 20_000, 6, "abcdefghijklmnop", 6)
    own, y = rng.integers(0, len(words), (classes, 5)), np.arange(count) % classes
    chosen = ([*rng.choice(own[label], 3), *rng.zipf(1.3, 9) % len(words)] for label in y)
    return [" ".join(words[word] for word in text) for text in chosen], y


X, Y = texts(1000, 200)


@pytest.fixture(scope="module", params=["linear", "gram", "cache"])
def models(request):
    options = {"solver": request.param, "tol": 1e-6}
    sizes = ("16MB", "2GB")
    return [rk.SequenceClassifier(KERNEL, memory=size, **options).fit(X, Y) for size in sizes]


def test_sparse_weights_predict_and_explain_as_dense_ones_do(models):
    sparse, dense = models
    assert [scipy.sparse.issparse(m._predictor.tables[0].values) for m in models] == [True, False]
    assert sparse.decision_function(X) == pytest.approx(dense.decision_function(X), abs=1e-9)
    ours, theirs = (rk.explain(model, X[:1])[0] for model in models)
    assert ours.contributions == pytest.approx(theirs.contributions, abs=1e-9)
    ours, theirs = (rk.top_features(model, 3)[7] for model in models)
    assert [weight for _, weight in ours] == pytest.approx([weight for _, weight in theirs])


def test_only_a_model_with_sparse_weights_takes_the_newer_format(models, tmp_path):
    for model, version in zip(models, (1.1, 1), strict=True):
        model.save(tmp_path / "model.rk")
        with zipfile.ZipFile(tmp_path / "model.rk") as archive:
            assert json.loads(archive.read("model.json"))["version"] == version
        scores = rk.load(tmp_path / "model.rk").decision_function(X)
        assert np.array_equal(scores, model.decision_function(X))


def test_a_thousand_classes_train_within_the_budget():
    X, y = texts(5000, 1000)
    model = rk.SequenceClassifier(KERNEL, memory="200MB")
    model.fit(X[:20], y[:20])  # compiling takes memory too
    assert peak_growth(lambda: model.fit(X, y)) <= 1.5 * 200
    assert model.score(X[:500], y[:500]) > 0.95
