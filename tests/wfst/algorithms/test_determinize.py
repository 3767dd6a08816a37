import math
import random

import pytest

import wfst
from tests.support.machines import (
    LANGUAGES,
    RATIONAL,
    SEMIRINGS,
    assert_same_relation,
    random_machine,
    relation,
)
from wfst import BOOLEAN, EPSILON, LOG, REAL, SAME, TROPICAL, Fst, determinize


def assert_deterministic(fst):
    moves = [(arc.source, arc.input) for arc in fst.arcs()]
    assert len(set(moves)) == len(moves)
    assert all(arc.output is not EPSILON for arc in fst.arcs() if arc.input is EPSILON)


@pytest.mark.parametrize("semiring", [*SEMIRINGS, LANGUAGES], ids=str)
def test_acceptors_keep_their_weights(semiring):
    for seed in range(25):
        fst = random_machine(seed, semiring, states=6, arcs=14, acceptor=True)
        result = determinize(fst)
        assert_deterministic(result)
        assert_same_relation(relation(result), relation(fst), semiring)


@pytest.mark.parametrize("semiring", [TROPICAL, LOG, RATIONAL], ids=str)
def test_transducers_are_determinised_exactly_when_functional(semiring):
    refused = 0
    for seed in range(120):
        fst = random_machine(seed, semiring, states=6, arcs=7, alphabet="abc", epsilon=0.3)
        expected = relation(fst)
        inputs = ["".join(x) for x, _ in expected]
        if len(set(inputs)) == len(inputs):
            assert_deterministic(determinize(fst))
            assert_same_relation(relation(determinize(fst)), expected, semiring)
        else:
            refused += 1
            with pytest.raises(ValueError, match=r"has two outputs.*apply") as error:
                determinize(fst)
            assert inputs.count(str(error.value).split("'")[1]) > 1
    assert 10 < refused < 110


def test_a_large_lexicon_delays_its_outputs():
    rng = random.Random(0)
    words = {"".join(rng.choices("abc", k=9)): rng.choices("xyz", k=9) for _ in range(4000)}
    arcs = [
        (9 * w + i if i else 0, 9 * w + i + 1, x[i], y[i])
        for w, (x, y) in enumerate(words.items())
        for i in range(9)
    ]
    result = determinize(Fst.from_arcs(arcs, finals=range(9, len(arcs) + 1, 9)))
    assert_deterministic(result)
    assert {"".join(p.input): list(p.output) for p in wfst.paths(result)} == words


def test_cycles_with_and_without_epsilon():
    arcs = [(0, 0, EPSILON, EPSILON, 0.5), (0, 1, "a", "x", 0.25), (1, 0, EPSILON, "y", 1)]
    result = determinize(Fst.from_arcs(arcs, finals=[0]))
    assert_deterministic(result)
    assert result.weight("aa", "xyxy") == pytest.approx(0.5)


def test_signed_weights_that_cancel():
    arcs = [(0, 1, "a", "a", 1), (0, 2, "a", "a", -1), (1, 3, "b", "b", 2), (2, 3, "b", "b", 2)]
    result = determinize(Fst.from_arcs([*arcs, (2, 3, "c", "c", 3)], finals=[3]))
    assert list(wfst.paths(result)) == [(("a", "c"), ("a", "c"), -3)]


def siblings(second_loop):
    arcs = [(0, 1, 1, 1), (0, 2, 1, 2), (1, 1, 2, 3), (2, 2, 2, second_loop)]
    arcs += [(1, 3, 3, 5), (2, 3, 4, 6)]
    return Fst.from_arcs([(p, q, x, x, w) for p, q, x, w in arcs], finals=[3], semiring=TROPICAL)


@pytest.mark.parametrize("semiring", [TROPICAL, LOG, REAL], ids=str)
def test_the_twins_property_decides(semiring):
    assert determinize(siblings(math.pi - (math.pi - 3)).to_semiring(semiring)).num_states == 3
    with pytest.raises(ValueError, match="no deterministic equivalent exists"):
        determinize(siblings(4).to_semiring(semiring))


def test_unbounded_output_delay():
    arcs = [(0, 1, "a", "x"), (1, 1, "a", "x"), (1, 3, "b", "b")]
    arcs += [(0, 2, "a", "y"), (2, 2, "a", "y"), (2, 3, "c", "c")]
    with pytest.raises(ValueError, match="no deterministic equivalent exists"):
        determinize(Fst.from_arcs(arcs, finals=[3]))


def test_exponential_growth_meets_the_limit():
    arcs = [(0, 0, "a", "a"), (0, 0, "b", "b"), (0, 1, "a", "a")]
    arcs += [(i, i + 1, s, s) for i in range(1, 14) for s in "ab"]
    fst = Fst.from_arcs(arcs, finals=[14], semiring=BOOLEAN)
    assert determinize(fst).num_states == 2**14
    with pytest.raises(wfst.SizeLimitError, match="max_size=10,000"):
        determinize(fst, max_size=10_000)


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        ([(0, 1, 1, 2, 1), (0, 1, 1, 3, 2)], r"the input \[1\] has two outputs"),
        ([(0, 1, "a", "a"), (1, 1, EPSILON, "b")], "writes without reading"),
        ([(0, 1, SAME, SAME)], "expand"),
    ],
)
def test_refusals(arcs, message):
    with pytest.raises(ValueError, match=message):
        determinize(Fst.from_arcs(arcs, finals=[1], semiring=TROPICAL))
