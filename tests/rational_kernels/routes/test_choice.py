import numpy as np
import pytest

import rational_kernels as rk
from rational_kernels.engine.features import costs as feature_costs
from rational_kernels.inputs.collection import as_inputs
from tests.support.pairwise import random_lattices, random_strings
from wfst import EPSILON, Fst

PROTEINS = random_strings(0, 2000, 200, "ARNDCQEGHILKMFPSTWYV", 100)
DNA = random_strings(0, 2000, 100, "ACGT", 100)


@pytest.mark.parametrize(
    ("kernel", "inputs", "route"),
    [
        (rk.NGram(3), PROTEINS[:2], "features"),
        (rk.NGram((1, 5)), PROTEINS, "features"),
        (rk.GappedKmer(8, 6), DNA, "features"),
        (rk.GappedKmer(20, 10), DNA[:50], "pairwise"),
        (rk.Mismatch(3, 1, alphabet="protein"), PROTEINS, "features"),
        (rk.Mismatch(4, 3, alphabet="protein"), PROTEINS[:50], "pairwise"),
        (rk.WeightedDegree(8), DNA, "features"),
        (rk.Subsequence(3), PROTEINS[:30], "pairwise"),
        (rk.Subsequence(3), PROTEINS, "features"),
        (rk.Subsequence((1, 5)), PROTEINS, "pairwise"),
        (rk.Subsequence(5), DNA, "features"),
        (rk.NGram(2), random_lattices(0, 300), "features"),
    ],
    ids=lambda value: str(len(value) if isinstance(value, list) else value),
)
def test_clear_cases_go_by_structure_and_size(kernel, inputs, route):
    assert kernel.choose_route(inputs) == route
    t = kernel.transducer
    last = t.num_states - 1
    arcs = [(last - p, last - q, a, b, 0.9 * weight) for p, q, a, b, weight in t.arcs()]
    drawn = Fst.from_arcs(arcs[::-1], start=last - t.start, finals=[last - q for q in t.finals])
    assert rk.RationalKernel(drawn).choose_route(inputs) == route


def test_what_ran_before_changes_neither_the_choice_nor_the_bits():
    kernel, X = rk.Subsequence(3, decay=0.3), PROTEINS[:3]
    route, gram = kernel.choose_route(X), kernel.gram(X)
    kernel.gram(PROTEINS[:20], route="pairwise")
    assert kernel.choose_route(X) == route
    assert np.array_equal(kernel.gram(X), gram)


def test_infinitely_many_features_go_pairwise_and_cyclic_inputs_to_reference():
    kernel = rk.RationalKernel(
        Fst.from_arcs([(0, 0, EPSILON, "a", 0.5), (0, 0, "b", "b")], finals=[0])
    )
    assert kernel.choose_route(["b"]) == "pairwise"
    assert (
        kernel.choose_route(["b"], [Fst.from_arcs([(0, 0, "b", "b", 0.1)], finals=[0])])
        == "reference"
    )


def test_no_inputs_have_a_route_too():
    assert rk.Subsequence(5).choose_route([]) in ("features", "pairwise")


@pytest.mark.parametrize(
    "kernel",
    [rk.NGram((1, 4)), rk.GappedKmer(7, 4), rk.Mismatch(6, 2), rk.Subsequence(4)],
    ids=repr,
)
def test_the_bound_and_the_sample_are_near_the_true_size(kernel):
    batch = kernel._engine.job(as_inputs(DNA[:40])).x
    nonzeros = sum(len(block.rows) for block in kernel._engine.formula.columns(batch))
    assert nonzeros <= feature_costs.bound(kernel.transducer, [batch]).nonzeros < 4 * nonzeros
    assert 0.5 < feature_costs.sample(kernel.transducer, [batch], 1.0).nonzeros / nonzeros < 2
