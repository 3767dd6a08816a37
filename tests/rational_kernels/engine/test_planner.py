"""Jobs that once hung or overran their budget. Each counts steps or bytes, and times nothing."""

import warnings

import numpy as np
import pytest

import rational_kernels as rk
from benchmarks.planner_jobs import AMINO_ACIDS, variants
from rational_kernels.engine.features.trie_walk import TrieWalk
from rational_kernels.inputs.collection import as_inputs
from rational_kernels.runtime import prices
from rational_kernels.runtime.run import Run
from tests.support.memory import peak_growth
from tests.support.pairwise import random_strings
from tests.support.scenarios import dna
from wfst import ANY, EPSILON, SAME, Fst


@pytest.fixture
def walked(monkeypatch):
    """`walked(function)` is the price of the steps that all walks take during the call."""
    take, work = TrieWalk._take_block, []

    def counting(walk):
        block = take(walk)
        work.append(prices.WALK_STEP * block.work.steps + prices.WALK_NODE * block.work.visits)
        return block

    def price(function):
        work.clear()
        function()
        return sum(work)

    monkeypatch.setattr(TrieWalk, "_take_block", counting)
    return price


def gappy_question(length=8):
    skips = [(state, state, ANY, EPSILON, 0.5) for state in range(length + 2)]
    copies = [(state, state + 1, SAME, SAME) for state in range(length)]
    arcs = [*skips, *copies, (length, length + 1, "?", "?")]
    return rk.RationalKernel(Fst.from_arcs(arcs, finals=[length + 1]))


@pytest.mark.parametrize(
    ("kernel", "X"),
    [
        (rk.Subsequence(30), random_strings(0, 100, 40, AMINO_ACIDS, 40)),
        (gappy_question(), random_strings(0, 100, 80, "abcdefghijklmnop ", 80)),
    ],
    ids=["long subsequences", "no question"],
)
def test_a_walk_that_finds_nothing_is_sampled_for_a_tenth_of_the_job(kernel, X, walked):
    job = kernel._engine.cost(as_inputs(X), None, Run.of("pairwise")).seconds
    assert 0 < walked(lambda: kernel.choose_route(X)) < job / 10
    assert kernel.choose_route(X) == "pairwise"


def test_long_inputs_with_positional_features_take_the_features_route(walked):
    kernel, X = rk.WeightedDegree(8), dna(200, 5000)
    assert kernel.choose_route(X) == "features"
    assert walked(lambda: kernel.gram(X)) < 1.1 * walked(lambda: kernel.gram(X, route="features"))


@pytest.mark.parametrize(
    ("kernel", "examples", "memory", "factor"),
    [
        (rk.GappedKmer(8, 6, both_strands=True), (dna(1500, 100), [0, 1] * 750), "15MB", 4),
        # Its walk is a hundredth of the job, and is repeated for each batch of rows.
        (None, variants(3000, 240), "40MB", 40),
    ],
    ids=["gapped k-mers", "variants"],
)
@pytest.mark.parametrize("solver", ["auto", "cache"])
def test_a_tight_budget_does_not_walk_the_inputs_for_each_row(
    kernel, examples, memory, factor, solver, walked
):
    roomy = rk.SequenceClassifier(kernel, solver="gram")
    tight = rk.SequenceClassifier(kernel, solver=solver, memory=memory)
    assert walked(lambda: tight.fit(*examples)) < factor * walked(lambda: roomy.fit(*examples))
    assert tight.solver_ in ("cache", "operator")
    X = examples[0][:50]
    assert tight.decision_function(X) == pytest.approx(roomy.decision_function(X), abs=5e-3)


@pytest.mark.parametrize("job", ["fit", "gram"])
def test_a_job_of_hours_says_so_before_it_starts(job):
    kernel, X = rk.Subsequence(20), dna(3000, 1000)
    with warnings.catch_warnings(), pytest.raises(UserWarning, match=r"about [\d.]+ hours"):
        warnings.simplefilter("error")
        kernel.gram(X) if job == "gram" else rk.SequenceClassifier(kernel).fit(X, [0, 1] * 1500)


@pytest.mark.parametrize("solver", ["gram", "linear", "cache"])
def test_long_documents_stay_within_the_budget(solver):
    words = random_strings(0, 3000, 9, "etaoinshrdlu", 2)
    X = [" ".join(np.random.default_rng(i).choice(words, 7500)) for i in range(200)]
    model = rk.SequenceClassifier(rk.NGram((3, 4), idf=True), solver=solver, memory="200MB")
    model.fit(X[:4], [0, 1] * 2)  # compiling takes memory too
    assert peak_growth(lambda: model.fit(X, [0, 1] * 100)) <= 1.5 * 200


def test_inputs_that_are_much_alike_go_to_smo_since_descent_would_crawl():
    kernel, (X, y) = rk.WeightedDegree(1), variants(5000, 240)
    assert rk.SequenceRegressor(kernel).fit(X, y * 1.0).solver_ == "gram"
    unlike = random_strings(0, 5000, 240, AMINO_ACIDS, 240)
    assert rk.SequenceRegressor(kernel).fit(unlike, y * 1.0).solver_ == "linear"
