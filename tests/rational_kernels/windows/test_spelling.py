"""What the engine finds in a transducer does not depend on how it was drawn."""

import numpy as np
import pytest

import rational_kernels as rk
from benchmarks.bench_windows import reweighted, with_silent_arcs
from rational_kernels.engine.normal_form import normal_form
from rational_kernels.inputs.collection import Inputs
from tests.support.windows import random_t, strings
from wfst import ANY, EPSILON, SAME, Fst, union

X = strings(0, 300, 60, "ACGT")
LABELS = ["GAT" in x for x in X]
CATALOGUE = [
    rk.NGram(4),
    rk.NGram((2, 4)),
    rk.GappyPair(1, 2),
    rk.Mismatch(5, 1),
    rk.GappedKmer(7, 4),
]


def form_of(fst, kind=rk.RationalKernel):
    job = kind(fst, alphabet="dna")._engine.job(Inputs(X)).windows
    return job and job.form


def halves(fst):
    half = Fst.from_arcs([(0, 1, EPSILON, EPSILON, 0.5)], finals=[1]) + fst
    return union(half, half)


@pytest.mark.parametrize("kernel", CATALOGUE, ids=repr)
@pytest.mark.parametrize("respell", [lambda t: t.expand("ACGT"), with_silent_arcs, halves])
def test_other_spellings_have_the_same_window(kernel, respell):
    original, other = form_of(kernel.transducer), form_of(respell(kernel.transducer))
    assert (other.length, other.shortest) == (original.length, original.shortest)
    assert (other.counting is None) == (original.counting is None)
    if original.counting is not None:
        assert other.counting.values == pytest.approx(original.counting.values)


@pytest.mark.parametrize("kernel", CATALOGUE, ids=repr)
def test_a_reweighted_window_is_still_one(kernel):
    form = form_of(reweighted(kernel.transducer))
    assert form.length == form_of(kernel.transducer).length


def test_a_model_whose_skips_are_spelt_out_gives_nothing_to_other_letters():
    kernel = rk.RationalKernel(rk.GappedKmer(7, 4).transducer.expand("ACGT"))
    model = rk.SequenceClassifier(kernel, solver="operator").fit(X, LABELS)
    probes = [X[1], X[1] + "N"]
    expected = model.kernel_.gram(probes, [X[i] for i in model.support_], route="features")
    scores = model.decision_function(probes)
    assert scores == pytest.approx(expected @ model.dual_coef_[0] + model.intercept_)
    assert scores[1] == model.intercept_[0]


@pytest.mark.parametrize(
    "arcs",
    [
        [(0, 0, ANY, EPSILON, 0.9), (0, 1, SAME, SAME), (1, 1, ANY, EPSILON)],
        [(0, 0, ANY, EPSILON), (0, 1, SAME, SAME), (1, 1, ANY, EPSILON, 0.9)],
        [(0, 1, SAME, SAME), (1, 1, ANY, EPSILON)],
        [(0, 0, ANY, EPSILON), (0, 1, SAME, SAME)],
        [(0, 0, ANY, EPSILON), (0, 0, SAME, SAME), (0, 1, SAME, SAME), (1, 1, ANY, EPSILON)],
        [(0, 0, "A", EPSILON), (0, 1, SAME, SAME), (1, 1, ANY, EPSILON)],
    ],
)
def test_what_is_no_window(arcs):
    assert form_of(Fst.from_arcs(arcs, finals=[1])) is None


def test_a_u_that_skips_in_either_order_counts_alignments_and_is_no_window():
    skips = [(state, state, *pair) for state in (0, 1) for pair in [(ANY, EPSILON), (EPSILON, ANY)]]
    fst = Fst.from_arcs([*skips, (0, 1, SAME, SAME)], finals=[1])
    assert form_of(fst, rk.TransducerKernel) is None


@pytest.mark.parametrize("seed", range(20))
def test_the_normal_form_means_the_same_and_merges_copies(seed):
    fst = random_t(seed)
    normal = normal_form(halves(with_silent_arcs(fst)))
    assert normal.num_states <= normal_form(fst).num_states + 1
    grams = (
        rk.RationalKernel(t).gram(strings(seed, 4, 8), route="reference") for t in (normal, fst)
    )
    np.testing.assert_allclose(*grams, atol=1e-9)
