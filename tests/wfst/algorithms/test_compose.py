import math
from fractions import Fraction

import numpy as np
import pytest

import wfst
from tests.support.machines import (
    LANGUAGES,
    RATIONAL,
    add_up,
    assert_same_relation,
    enumerate_paths,
    every_semiring,
    random_machine,
    relation,
)
from wfst import ANY, EPSILON, LOG, SAME, TROPICAL, Fst, compose


def chain(*pairs):
    arcs = [(i, i + 1, *pair) for i, pair in enumerate(pairs)]
    return Fst.from_arcs(arcs, finals=[len(pairs)])


LEFT = chain("aa", ("b", EPSILON), ("c", EPSILON), "dd")
RIGHT = chain("ad", (EPSILON, "e"), "da")


def joined_paths(a, b):
    times, rights = a.semiring.times, enumerate_paths(b)
    return [
        ((x, y), times(u, v))
        for x, z, u in enumerate_paths(a)
        for middle, y, v in rights
        if z == middle
    ]


@every_semiring
@pytest.mark.parametrize("kind", ["two_state", "three_state"])
def test_has_one_path_for_each_pair_of_paths(semiring, kind):
    paths = 0
    for seed in range(30):
        a = random_machine(seed, semiring, epsilon=0.4)
        b = random_machine(seed + 100, semiring, epsilon=0.4, alphabet="bac", arcs=8 + seed % 5)
        composed, expected = compose(a, b, filter=kind), joined_paths(a, b)
        assert len(enumerate_paths(composed)) == len(expected)
        assert_same_relation(relation(composed), add_up(semiring, expected), semiring)
        assert composed == composed.trim()
        paths += len(expected)
    assert paths > 100


@pytest.mark.parametrize("semiring", [wfst.REAL, TROPICAL], ids=repr)
def test_wildcards_agree_with_their_expansion(semiring):
    compared = refused = 0
    for seed in range(120):
        a, b = (
            random_machine(s, semiring, states=4, arcs=5, wildcards=0.4) for s in (seed, seed + 500)
        )
        try:
            composed = a @ b
        except ValueError as error:
            assert "expand" in str(error)
            refused += 1
            continue
        expected = relation(a.expand("abc") @ b.expand("abc"))
        assert_same_relation(relation(composed.expand("abc")), expected, semiring)
        compared += composed.has_wildcards
    assert compared > 20
    assert bool(refused) != semiring.idempotent


def test_any_meeting_any_matters_only_on_an_accepting_path():
    a = Fst.from_arcs([(0, 1, "a", ANY), (0, 2, "a", "b")], finals=[2])
    b = Fst.from_arcs([(0, 1, ANY, "c")], finals=[1])
    assert relation(a @ b) == {(("a",), ("c",)): 1.0}


@pytest.mark.parametrize(("kind", "weight"), [("two_state", 1), ("three_state", 1), (None, 5)])
def test_textbook_epsilon_example(kind, weight):
    assert compose(LEFT, RIGHT, filter=kind).weight("abcd", "dea") == weight


@every_semiring
def test_marked_machines_and_filter_give_the_composition(semiring):
    f = wfst.epsilon_filter("ab", semiring=semiring)
    for seed in range(10):
        a, b = (random_machine(s, semiring, epsilon=0.4) for s in (seed, seed + 50))
        composed = wfst.mark_epsilons(a, "output") @ f @ wfst.mark_epsilons(b, "input")
        assert_same_relation(relation(composed), add_up(semiring, joined_paths(a, b)), semiring)


def test_marking_refuses_wildcards():
    with pytest.raises(ValueError, match="expand"):
        wfst.mark_epsilons(chain((SAME, SAME)), "input")


def counter(pattern):
    skip = Fst.from_arcs([(0, 0, ANY, EPSILON)], finals=[0])
    return skip + pattern + skip


def test_counting_transducers():
    ab_star_a = Fst.from_arcs([(0, 1, *"aa"), (1, 1, *"bb"), (1, 2, *"aa")], finals=[2])
    assert counter(Fst.from_string("ab")).weight("bbabaabba") == 2
    assert counter(ab_star_a).weight("bbabaabba") == 3


def test_kernels_as_compositions():
    copy = chain((SAME, SAME))
    bigram = counter(copy + copy)
    gappy = counter(copy + Fst.from_arcs([(0, 0, ANY, EPSILON, 0.5)], finals=[0]) + copy)
    assert (bigram @ bigram.inverse()).weight("abab", "bab") == 3
    assert (gappy @ gappy.inverse()).weight("cat", "car") == 1
    assert (gappy @ gappy.inverse()).weight("cat", "cat") == 2.25
    twice = bigram | bigram
    assert (twice @ twice.inverse()).weight("ab", "ab") == 4
    endless = Fst.from_arcs([(0, 0, EPSILON, s, 0.6) for s in "ab"], finals=[0])
    assert (endless @ endless.inverse()).weight("", "") == pytest.approx(1 / 0.28)


def test_lattice_kernel():
    bigram = counter(chain((SAME, SAME), (SAME, SAME)))
    lattice = Fst.from_arcs([(0, 1, *"aa"), (1, 2, *"bb", 0.6), (1, 2, *"cc", 0.4)], finals=[2])
    left = lattice @ bigram @ bigram.inverse()
    assert wfst.total_weight(left @ lattice) == pytest.approx(0.52)
    assert wfst.total_weight(left @ Fst.from_string("ac")) == pytest.approx(0.4)


def test_symbols_match_by_name():
    a = Fst.from_arrays([0], [1], [0], [0], labels="xy", finals=[1])
    x, y = (Fst.from_arrays([0], [1], [i], [i], labels="yx", finals=[1]) for i in (1, 0))
    assert (a @ x).weight("x") == 1
    assert (a @ y).num_states == 0
    with pytest.raises(ValueError, match="numbered symbols"):
        a @ Fst.from_string([1])


def test_buffers_grow_and_wide_states_are_searched():
    rng = np.random.default_rng(0)
    labels, weights = rng.permutation(6000) % 3000, rng.random(6000)
    zeros = np.zeros(6000, int)
    wide = Fst.from_arrays(zeros, zeros, labels, labels, weights, labels=range(3000), finals=[0])
    string = rng.integers(3000, size=2000)
    expected = -np.log(np.bincount(labels, weights)[string]).sum()
    wide, x = wide.to_semiring(LOG), Fst.from_string(string, semiring=LOG)
    for composed in (x @ wide, wide @ x):
        assert (composed.num_states, composed.num_arcs) == (2001, 4000)
        assert wfst.total_weight(composed) == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["two_state", "three_state"])
def test_large_products_are_associative(kind):
    a, b = (
        random_machine(seed, LOG, states=150, arcs=700, epsilon=0.1, acyclic=False)
        for seed in (1, 2)
    )
    composed = compose(a, b, filter=kind, keep_pairs=True)
    assert len(set(composed._state_names)) == composed.num_states > 1000
    for string in ("aab", "abba", "bbaba"):
        x = Fst.from_string(string, semiring=LOG)
        assert math.inf > composed.weight(string) == pytest.approx(wfst.total_weight(x @ a @ b))


def test_size_limit_is_exact():
    loops = Fst.from_arcs([(0, 0, "a", "a")] * 40, finals=[0])
    assert compose(loops, loops, max_size=1600).num_arcs == 1600
    with pytest.raises(wfst.SizeLimitError, match=r"1,599 arcs.*max_size"):
        compose(loops, loops, max_size=1599)


def test_pairs_name_the_states():
    x = Fst.from_string("ab")
    assert compose(x, x, keep_pairs=True)._state_names == ((0, 0), (1, 1), (2, 2))
    names = compose(LEFT, RIGHT, filter="three_state", keep_pairs=True)._state_names
    assert names == ((0, 0, 0), (1, 1, 0), (2, 2, 0), (3, 2, 2), (4, 3, 0))


@pytest.mark.parametrize("pairs", [("a", EPSILON), (EPSILON, "a")])
def test_filter_states_are_numbered_as_in_the_drawn_filter(pairs):
    moving, still = Fst.from_arcs([(0, 1, *pairs)], finals=[1]), Fst.from_string("")
    a, b = (moving, still) if pairs[1] is EPSILON else (still, moving)
    left = compose(wfst.mark_epsilons(a, "output"), wfst.epsilon_filter(), keep_pairs=True)
    by_hand = compose(left, wfst.mark_epsilons(b, "input"), keep_pairs=True)
    built_in = compose(a, b, filter="three_state", keep_pairs=True)
    assert built_in._state_names == tuple((p, q, f) for (p, f), q in by_hand._state_names)


def test_fractions_stay_exact():
    third = Fst.from_arcs([(0, 1, *"aa", Fraction(1, 3))], finals=[1], semiring=RATIONAL)
    assert (third @ third).weight("a") == Fraction(1, 9)


def test_mistakes_are_named():
    x = Fst.from_string("a")
    with pytest.raises(ValueError, match="real and log"):
        x @ x.to_semiring(LOG)
    with pytest.raises(TypeError, match="from_string"):
        x @ "a"
    for unknown in ("three", []):
        with pytest.raises(ValueError, match="'three_state'"):
            compose(x, x, filter=unknown)
    with pytest.raises(ValueError, match=r"commutative.*languages"):
        compose(*[Fst.from_string("a", semiring=LANGUAGES)] * 2)
    for arc_weight, final_weight in ((1e200, 1), (1, 1e200)):
        huge = Fst.from_arcs([(0, 1, *"aa", arc_weight)], finals={1: final_weight})
        with pytest.raises(ValueError, match="overflows"):
            huge @ huge


def test_intersection_multiplies_and_needs_acceptors():
    a, b = (random_machine(seed, LOG, acceptor=True) for seed in (1, 2))
    first, second = relation(a), relation(b)
    expected = {key: first[key] + second.get(key, math.inf) for key in first}
    assert min(expected.values()) < math.inf
    assert_same_relation(relation(wfst.intersect(a, b)), expected, LOG)
    with pytest.raises(ValueError, match="second machine is a transducer"):
        wfst.intersect(Fst.from_string("a"), LEFT)
