"""Lanes and tables against composition, on random window transducers."""

import math

import numpy as np
import pytest
from sklearn.base import clone

import rational_kernels as rk
from rational_kernels.engine.products import Products, Term
from rational_kernels.engine.windows import listing, matrices
from rational_kernels.inputs.collection import Inputs
from rational_kernels.kernels.ngrams import windowed
from rational_kernels.runtime.run import Run
from tests.support.pairwise import random_lattices
from tests.support.scenarios import dna
from tests.support.windows import by_windows, random_kernel, strings

pytestmark = pytest.mark.filterwarnings("ignore:.*outside the dna alphabet")
RUN, WIDE = Run.of(), [chr(0x4E00 + number) for number in range(64)]
COUNTING = [
    rk.NGram(1),
    rk.NGram(4),
    rk.GappedKmer(7, 2, both_strands=True),
    rk.GappedKmer(5, 3, alphabet=None),
    rk.Mismatch(5, 2),
    rk.LsGkm(1, 6, 3, 6)._raw,
    rk.LsGkm(4, 4, 3, 1, H=5)._raw,
]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-10 * (1 + np.abs(expected).max()), rtol=0)


def check_every_way(kernel, X, expected, monkeypatch):
    engine, x, half = kernel._engine, Inputs(X), len(X) // 2
    square, block = engine.job(x), engine.job(Inputs(X[:half]), Inputs(X[half:]))
    lanes = square.windows.lanes
    assert_close(lanes.gram(RUN), expected)
    assert_close(block.windows.lanes.gram(RUN), expected[:half, half:])
    assert_close(lanes.diagonal(np.arange(len(X)), RUN), expected.diagonal())

    alpha = np.random.default_rng(0).normal(size=(len(X), 2))
    term = Term(engine, x, np.ones(len(X)), square.windows.words(RUN))
    assert_close(Products([term], RUN)(alpha), expected @ alpha)
    counts = engine.window_counts(Inputs(X[half:]), alpha[half:], RUN)
    for rows in (slice(1), slice(half)):  # the second may bring parts that the table lacks
        scores = engine.scores(Inputs(X[rows]), counts, RUN)[0]
        assert_close(scores, expected[rows, half:] @ alpha[half:])

    monkeypatch.setattr(matrices.WindowJob, "table_seconds", lambda *_: -math.inf)
    monkeypatch.setattr(matrices.WindowJob, "diagonal_seconds", lambda *_: (0, np.arange(half)))
    assert_close(matrices.gram(block, RUN), expected[:half, half:])
    assert_close(matrices.diagonal(square, RUN), expected.diagonal())


@pytest.mark.parametrize("seed", [*range(48), 1052, 1244])
def test_random_windows_with_unknown_letters_and_unequal_lengths(seed, monkeypatch):
    kernel, X = random_kernel(seed), [*strings(seed, 7, 14), "ACGTXAC"]
    check_every_way(kernel, X, kernel.gram(X, route="reference"), monkeypatch)


@pytest.mark.parametrize("kernel", COUNTING, ids=lambda k: repr(k)[:40])
def test_more_inputs_than_lanes_and_repeats_that_would_overflow_a_byte(kernel, monkeypatch):
    X = ["A" * 300, "AC" * 150, *strings(0, 135, 20), "A" * 140 + "N" + "T" * 140]
    job = kernel._engine.job(Inputs(X))
    assert job.windows.form.counting is not None
    with monkeypatch.context() as patch:
        patch.setattr("rational_kernels.engine.job.Job.windows", None)
        expected = kernel.gram(X, route="pairwise")
    check_every_way(kernel, X, expected, monkeypatch)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("weights", "weight"),
    [(2.5, lambda d: 2 ** (-d / 2.5)), ([3, 0, 1], lambda d: [3, 0, 1][min(d, 2)])],
)
def test_position_weights_on_every_route(seed, weights, weight, monkeypatch):
    kernel, X = random_kernel(seed, 3, 0, position_weights=weights), strings(seed, 6, 12)
    plain = clone(kernel).set_params(position_weights=None, both_strands=False)
    plain.alphabet = "dna" if kernel.both_strands else kernel.alphabet
    expected = by_windows(plain.gram, X, 3, weight, kernel.both_strands)
    for route in ("reference", "pairwise", "auto", "features")[: 4 - seed % 2]:
        assert_close(kernel.gram(X, route=route), expected)
    check_every_way(kernel, X, expected, monkeypatch)


@pytest.mark.parametrize("seed", range(12))
def test_a_table_scores_lattices(seed):
    kernel, X = random_kernel(seed), strings(seed, 6, 12)
    lattices = [
        f.map_labels(dict(zip("abc", "ACT", strict=True))) for f in random_lattices(seed, 4)
    ]
    alpha = np.arange(6.0)[:, None]
    counts = kernel._engine.window_counts(Inputs(X), alpha, RUN)
    scores = kernel._engine.scores(Inputs(lattices), counts, RUN)[0]
    assert_close(scores, kernel.gram(lattices, X, route="reference") @ alpha)


def test_strands_are_not_paired_if_the_complement_of_a_letter_is_no_letter(monkeypatch):
    X = strings(0, 20, 60)
    kernel = rk.RationalKernel(
        windowed([(0, 1, "G", "G", 1), (1, 2, "A", "A", 1), (0, 1, "C", "C", 1)], 0, 2),
        both_strands=True,
    )
    check_every_way(kernel, X, kernel.gram(X, route="features"), monkeypatch)


@pytest.mark.parametrize("seed", range(6))
def test_a_table_beyond_the_budget_goes_in_pieces(seed, monkeypatch):
    kernel, X = random_kernel(seed, 7, 0), strings(seed, 8, 90)
    monkeypatch.setattr("rational_kernels.engine.windows.counts.cells_within", lambda _: 1500)
    monkeypatch.setattr("rational_kernels.engine.windows.counts.table_bytes", lambda _: math.inf)
    check_every_way(kernel, X, kernel.gram(X, route="pairwise"), monkeypatch)


@pytest.mark.parametrize(
    ("kernel", "X", "memory"),
    [
        (rk.GappedKmer(10, 9), dna(20, 50_000), "30MB"),
        (rk.GappedKmer(4, 3, alphabet=tuple(WIDE)), strings(0, 100, 40_000, WIDE), "2GB"),
    ],
    ids=["small budget", "large alphabet"],
)
def test_long_inputs_whose_table_is_too_large_take_the_features(kernel, X, memory):
    assert kernel._engine.cost(Inputs(X), None, Run.of(memory=memory)).route == "features"


def test_a_long_input_is_cut_into_stretches(monkeypatch):
    monkeypatch.setattr(listing, "_LONGEST_STRETCH", 7)
    kernel, X = rk.GappedKmer(4, 2, both_strands=True, position_weights=9), strings(3, 6, 60)
    check_every_way(kernel, X, kernel.gram(X, route="features"), monkeypatch)


def test_the_norm_of_a_long_sequence_takes_a_table_and_not_all_pairs(monkeypatch):
    kernel, x = rk.GappedKmer(8, 5), "".join(strings(0, 3000, 200, "ACGT"))
    expected = kernel.diagonal([x], route="features")
    monkeypatch.setattr("rational_kernels.engine.windows.lanes.Lanes.diagonal", None)
    monkeypatch.setattr("rational_kernels.engine.features.matrices.diagonal", None)
    assert_close(kernel.diagonal([x]), expected)


def test_threads_change_no_bit():
    kernel, X = rk.LsGkm(4, 8, 5, 3), strings(0, 400, 90)
    assert np.array_equal(kernel.gram(X, n_jobs=2), kernel.gram(X))
    one, two = (
        rk.SequenceClassifier(kernel, solver="operator", n_jobs=n).fit(X, [0, 1] * 200)
        for n in (1, 2)
    )
    assert np.array_equal(one.decision_function(X), two.decision_function(X))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rk.Subsequence(3, position_weights=5), "needs a window kernel"),
        (lambda: rk.NGram(2, position_weights=0), "position_weights must be"),
        (lambda: rk.NGram(2, position_weights=[1, -1]), "position_weights must be"),
        (lambda: rk.NGram(2, position_weights=[]), "position_weights must be"),
        (lambda: rk.NGram(2, position_weights=3).gram(random_lattices(0, 2)), "has no middle"),
    ],
)
def test_position_weights_that_mean_nothing_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
