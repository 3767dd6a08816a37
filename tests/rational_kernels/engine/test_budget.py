"""A budget refuses only work that truly exceeds it, and holds nothing for a discarded model."""

import gc
import random

import numpy as np
import pytest

import rational_kernels as rk
from rational_kernels.engine.features.held import InvertedIndex
from rational_kernels.engine.planner.solvers import Planner
from tests.support.pairwise import random_strings
from tests.support.scenarios import dna

LETTERS = "abcdefghijklmnopqrst"


def strings(count, length, seed=0):
    return random_strings(seed, count, length, LETTERS, length)


def test_a_linear_model_whose_weights_exceed_the_budget_can_be_explained():
    X, y = strings(600, 60), np.arange(600) % 60
    tight, roomy = (
        rk.SequenceClassifier(rk.NGram(4), solver="linear", memory=memory).fit(X, y)
        for memory in ("6MB", "2GB")
    )
    assert tight._predictor.form == "support"
    ours, theirs = (rk.explain(model, X[:1])[0].contributions for model in (tight, roomy))
    assert ours == pytest.approx(theirs, abs=1e-9)


def test_a_loose_bound_does_not_refuse_a_small_job():
    X, y = strings(6, 12), [0, 1] * 3
    model = rk.SequenceClassifier(rk.GappyNGram(5), loss="squared_hinge", memory="100MB")
    assert model.fit(X, y).predict(X).tolist() == y


def test_rows_for_the_cache_may_take_more_than_a_third_of_the_budget():
    X, y = dna(12, 3000), [0, 1] * 6
    options = {"solver": "cache", "route": "pairwise", "memory": "2MB"}
    model = rk.SequenceClassifier(rk.GappyNGram(4, decay=0.5), **options).fit(X, y)
    assert len(model.support_) > 0


def test_auto_turns_to_smo_if_the_features_outgrow_their_estimate(monkeypatch):
    monkeypatch.setattr(Planner, "_linear_bytes", lambda planner: 0)
    monkeypatch.setattr(Planner, "_smo_seconds", lambda planner: 100)
    X, y = strings(100, 1000), [random.Random(i).random() < 0.5 for i in range(100)]
    model = rk.SequenceClassifier(rk.NGram(5), memory="600kB").fit(X, y)
    assert model.solver_ == "gram"
    assert model.predict(X).tolist() == y


def test_prepared_inputs_do_not_keep_the_indexes_of_discarded_models():
    def indexes():
        gc.collect()
        return sum(type(item) is InvertedIndex for item in gc.get_objects())

    X, y, before = rk.NGram(4).prepare(strings(1500, 100)), [0, 1] * 750, indexes()
    model = rk.SequenceClassifier(rk.NGram(4), solver="cache").fit(X, y)
    assert indexes() == before + 1
    del model
    assert indexes() == before
