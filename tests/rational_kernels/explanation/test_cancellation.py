"""Paths whose weights cancel leave a rounding residue, which `presence` and `sqrt` magnify."""

import random

import pytest

import rational_kernels as rk
from tests.support.explanations import trained
from wfst import ANY, EPSILON, Fst

WEIGHTS = [-1, 1, -0.1, 0.1, 0.2, -0.3, 0.3, 0.7, -0.7]  # many sums are 0, but not in binary


def random_case(seed):
    rng = random.Random(seed)
    states = rng.randint(1, 3)
    skips = [(state, state, ANY, EPSILON, 1.0) for state in (0, states - 1)]
    arcs = skips[: rng.randint(0, min(states, 2))]
    for _ in range(rng.randint(2, 6)):
        ends = rng.randrange(states), rng.randrange(states)
        labels = rng.choice([*"ACGT", ANY]), rng.choice(["A", "T", EPSILON])
        arcs.append((*ends, *labels, rng.choice(WEIGHTS)))
    X = ["".join(rng.choices("ACGT", k=rng.randint(1, 7))) for _ in range(8)]
    return Fst.from_arcs(arcs, finals=[states - 1]), X


def assert_contributions_add_up(transducer, X, rescale, normalize=False):
    kernel = rk.RationalKernel(transducer, both_strands=True, rescale=rescale)
    model = trained(kernel, X, solver="gram", normalize=normalize)
    sums = [e.contributions.sum() + e.remainder + e.bias for e in rk.explain(model, X)]
    assert sums == pytest.approx(model.decision_function(X), abs=1e-10)


@pytest.mark.parametrize("rescale", ["presence", "sqrt"])
@pytest.mark.parametrize("seed", range(60))
def test_random_signed_transducers(seed, rescale):
    assert_contributions_add_up(*random_case(seed), rescale, normalize=seed % 2 == 1)


@pytest.mark.parametrize(
    ("seed", "rescale"),
    [(90, "presence"), (546, "presence"), (1148, "presence"), (213, "sqrt"), (603, "sqrt")],
)
def test_random_cases_that_leave_a_residue(seed, rescale):
    assert_contributions_add_up(*random_case(seed), rescale)


@pytest.mark.parametrize("rescale", ["presence", "sqrt"])
@pytest.mark.parametrize(
    ("steps", "X"),
    [
        (
            [("C", "A", -1), ("T", "T", -1), ("G", "A", -0.1), ("T", "T", 0.7), ("A", "T", 0.3)],
            ["T", "TTTTCA", "AAG", "GC", "CTC", "GGTT", "AT", "ACG"],
        ),
        (
            [
                (ANY, EPSILON, 1.0),
                ("C", EPSILON, 0.3),
                (ANY, EPSILON, -0.7),
                ("T", EPSILON, -0.3),
                ("G", EPSILON, 0.2),
            ],
            ["T", "GTCTACA", "CCTC", "CCC", "G", "CGC", "C", "CTAGT"],
        ),
        (
            [("G", "T", 1), ("C", "A", -0.3), ("T", "A", 0.2), (ANY, EPSILON, -0.1)],
            ["ATATAGC", "CATTTG", "CA", "TCCG", "GGATCGC", "TACA", "C", "TTTACCA"],
        ),
    ],
)
def test_strands_that_cancel(steps, X, rescale):
    transducer = Fst.from_arcs([(0, 0, *step) for step in steps], finals=[0])
    assert_contributions_add_up(transducer, X, rescale)
