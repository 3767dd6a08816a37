import itertools

import pytest

from tests.support.machines import (
    assert_same_relation,
    assert_same_weight,
    every_semiring,
    random_machine,
    relation,
)
from wfst import ANY, EPSILON, LOG, SAME, TROPICAL, Fst, Semiring, SizeLimitError
from wfst.algorithms.best_strings import best_strings
from wfst.algorithms.few_paths import outputs_of_few_paths


@every_semiring
def test_matches_enumeration_best_first(semiring):
    for seed in range(12):
        fst = random_machine(seed, semiring, arcs=14)
        for x in ("", "a", "ab"):
            expected = {"".join(y): w for (read, y), w in relation(fst).items() if read == tuple(x)}
            assert_same_relation(dict(fst.apply(x)), expected, semiring)
            ranked = sorted(expected.values(), reverse=semiring not in (LOG, TROPICAL))
            for (y, weight), best in zip(fst.apply(x, n=2), ranked[:2], strict=True):
                assert_same_weight(weight, best)
                assert_same_weight(weight, expected[y])


def test_the_prefix_search_ranks_by_summed_weight():
    for seed in range(30):
        fst = random_machine(seed, LOG, arcs=14, acceptor=True, epsilon=0).trim()
        costs = {x: cost for (x, _), cost in relation(fst).items()}
        if costs:
            assert best_strings(fst, 4, 10**6) == sorted(costs, key=costs.get)[:4]


def test_ambiguous_insertions():
    arcs = [(0, 0, SAME, SAME, 1), (0, 0, ANY, EPSILON, 0.11)]
    fst = Fst.from_arcs([*arcs, (0, 0, EPSILON, "a", 0.2), (0, 0, EPSILON, "b", 0.13)], finals=[0])
    strings = ["".join(y) for k in range(7) for y in itertools.product("ab", repeat=k)]
    best = sorted((fst.weight("aab", y) for y in strings), reverse=True)[:5]
    assert [weight for _, weight in fst.apply("aab", n=5)] == pytest.approx(best)
    with pytest.raises(ValueError, match="infinitely many"):
        fst.apply("aab")


def test_kinds_of_input_and_output():
    fst = Fst.from_arcs([(0, 0, "a", "b", 0.5)], finals=[0])
    assert fst.apply("aa") == [("bb", 0.25)]
    assert fst.apply(["a"]) == fst.apply(Fst.from_string("a")) == [(("b",), 0.5)]
    assert fst.map_labels({"b": "bee"}).apply("a") == [(("bee",), 0.5)]
    assert fst.apply("c") == []


def test_refusals():
    with pytest.raises(ValueError, match="expand"):
        Fst.from_arcs([(0, 0, "a", ANY)], finals=[0]).apply("a")
    with pytest.raises(SizeLimitError, match="n="):
        Fst.from_arcs([(0, 0, "a", s) for s in "xy"], finals=[0]).apply("a" * 40, max_size=5000)


@every_semiring
def test_following_few_paths_agrees_with_composing(semiring):
    followed = 0
    for seed in range(25):
        fst = random_machine(seed, semiring, arcs=14, wildcards=0.2)
        for x in ("", "a", "ba", "zb"):
            if (found := outputs_of_few_paths(fst, x, 10**7)) is not None:
                composed = fst.apply(Fst.from_string(x, semiring=semiring))
                assert_same_relation(dict(found), dict(composed), semiring)
                assert len(found) == len(composed)
                followed += len(found)
    assert followed > 20


def test_short_inputs_get_the_same_checks():
    with pytest.raises(ValueError, match="numbered symbols"):
        Fst.from_string("a").apply([1])
    with pytest.raises(ValueError, match="overflows"):
        Fst.from_arcs([(0, 0, "a", "a", 1e200)], finals=[0]).apply("aa")
    assert Fst.from_arcs([(0, 1, "a", "b", 0.0)], finals=[1]).apply("a") == []
    assert Fst.from_string("a").apply([EPSILON, "a"]) == [(("a",), 1.0)]
    with pytest.raises(SizeLimitError, match="max_size"):
        Fst.from_string("a" * 50).apply("a" * 50, max_size=20)


def test_a_selective_plus_decides_the_order():
    def shorter(a, b):
        return b if a is None else a if b is None else min(a, b, key=lambda w: (len(w), w))

    def joined(a, b):
        return None if None in (a, b) else "".join(sorted(a + b))

    ring = Semiring("shortest", zero=None, one="", plus=shorter, times=joined, selective=True)
    fst = Fst.from_arcs([(0, 1, "a", "x", "pp"), (0, 1, "a", "y", "q")], finals=[1], semiring=ring)
    assert fst.apply("a") == [("y", "q"), ("x", "pp")]
    assert fst.apply("a", n=1) == [("y", "q")]
