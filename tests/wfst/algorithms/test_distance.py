import dataclasses
import functools
import math
from fractions import Fraction

import numpy as np
import pytest

from tests.support.machines import (
    LANGUAGES,
    RATIONAL,
    SEMIRINGS,
    assert_same_weight,
    enumerate_paths,
    every_semiring,
    random_machine,
)
from wfst import (
    ANY,
    EPSILON,
    LOG,
    MAX_TIMES,
    REAL,
    TROPICAL,
    DivergenceError,
    Fst,
    shortest_distance,
    total_weight,
)


def graph(sources, targets, weights, semiring=REAL, finals=(0,)):
    zeros = np.zeros(len(sources), int)
    return Fst.from_arrays(
        sources, targets, zeros, zeros, weights, labels="a", finals=finals, semiring=semiring
    )


def loops(weights, semiring=REAL):
    return graph([0] * len(weights), [0] * len(weights), weights, semiring)


def ring(weights, semiring=REAL):
    states = np.arange(len(weights))
    return graph(states, np.roll(states, -1), weights, semiring)


def markov_chain(states, mass, degree=5):
    """A well-connected graph in which the weights that leave each state add up to `mass`."""
    rng = np.random.default_rng(0)
    targets, weights = rng.integers(states, size=(states, degree)), rng.random((states, degree))
    targets[:, 0] = np.roll(np.arange(states), -1)
    weights *= mass / weights.sum(axis=1, keepdims=True)
    return np.repeat(np.arange(states), degree), targets.ravel(), weights.ravel()


def torus(side, mass):
    """A random walk on a grid, which mixes slowly."""
    states = np.arange(side * side).reshape(side, side)
    targets = np.ravel([np.roll(states, step, axis) for step in (1, -1) for axis in (0, 1)])
    return graph(np.tile(states.ravel(), 4), targets, np.full(len(targets), mass / 4))


def by_iteration(f, reverse, rounds):
    """The sums over paths of at most `rounds` arcs."""
    s, arcs = f.semiring, list(f.arcs())
    given = f.finals if reverse else {f.start: s.one}
    sums = seeds = [given.get(state, s.zero) for state in range(f.num_states)]
    for _ in range(rounds):
        sums, previous = list(seeds), sums
        for p, q, _, _, w in arcs:
            if reverse:
                sums[p] = s.plus(sums[p], s.times(w, previous[q]))
            else:
                sums[q] = s.plus(sums[q], s.times(previous[p], w))
        if sums == previous:
            break
    return sums


@pytest.mark.parametrize("semiring", [*SEMIRINGS, LANGUAGES], ids=repr)
def test_acyclic_sums_match_enumeration(semiring):
    for seed in range(20):
        f = random_machine(seed, semiring)
        weights = (weight for *_, weight in enumerate_paths(f))
        assert_same_weight(total_weight(f), functools.reduce(semiring.plus, weights, semiring.zero))
        for reverse in (False, True):
            actual = shortest_distance(f, reverse=reverse).tolist()
            for pair in zip(actual, by_iteration(f, reverse, 5), strict=True):
                assert_same_weight(*pair)


@every_semiring
@pytest.mark.parametrize("reverse", [False, True])
def test_cyclic_sums_match_iteration(semiring, reverse):
    for seed, states in enumerate([2, 4, 4, 6, 6, 9, 9, 30, 90]):
        f = random_machine(seed, semiring, states=states, arcs=states * 5 // 2, acyclic=False)
        oracle = f.map_weights(float, semiring=REAL) if semiring is RATIONAL else f
        expected = by_iteration(oracle, reverse, 150)
        assert shortest_distance(f, reverse=reverse).astype(float) == pytest.approx(expected)
        if reverse:
            assert float(total_weight(f)) == pytest.approx(expected[f.start])


@pytest.mark.parametrize("states", [6, 70])
@pytest.mark.parametrize("reverse", [False, True])
def test_cycles_keep_the_order_of_factors(states, reverse):
    def times(a, b):
        return frozenset((x + y)[:3] for x in a for y in b)

    def star(a):
        return LANGUAGES.one | a | times(a, a) | times(a, times(a, a))

    prefixes = dataclasses.replace(LANGUAGES, times=times, star=star)
    f = random_machine(1, LANGUAGES, states=states, arcs=3 * states, acyclic=False)
    f = f.map_weights(frozenset, semiring=prefixes)
    assert shortest_distance(f, reverse=reverse).tolist() == by_iteration(f, reverse, 200)


def test_a_likely_loop_sums_to_one():
    f = graph([0, 0], [0, 1], -np.log([0.9999, 0.0001]), LOG, finals=[1])
    assert total_weight(f) == pytest.approx(0, abs=1e-9)


def test_fractions_are_exact_over_cycles():
    for states in (3, 100):
        assert total_weight(ring([Fraction(1, 2)] * states, RATIONAL)) == 1 / (
            1 - Fraction(1, 2**states)
        )


@pytest.mark.parametrize(
    "f",
    [
        loops([-1]),
        loops([0.6, -0.6]),
        loops([0.7, 0.2, 0.1]),
        loops([0], LOG),
        loops([-1], TROPICAL),
        loops([1.1], MAX_TIMES),
        loops([Fraction(1)], RATIONAL),
        ring([2, -0.5]),
        ring([1] * 1000),
        ring([1.001] * 1000),
        ring([-1] * 100),
        ring([1] * 999 + [-1000], TROPICAL),
        graph(*markov_chain(20_000, 1.0)),
        graph(*markov_chain(20_000, 1.0001)),
        graph(*markov_chain(20_000, 1.8, degree=20)),
        graph(*markov_chain(100, 1.0)),
        torus(15, 1 - 1e-13),
        torus(100, 1 - 1e-14),
    ],
)
def test_divergence(f):
    for measure in (total_weight, shortest_distance):
        with pytest.raises(DivergenceError, match=f.semiring.name):
            measure(f)


def test_cycles_off_the_counted_paths_do_not_matter():
    f = graph([0, 0, 2, 3, 3], [1, 2, 2, 3, 1], [0.5, 1, 2, 2, 1], finals=[1])
    assert total_weight(f) == 0.5
    assert shortest_distance(graph([1, 1], [1, 0], [2, 1])).tolist() == [1, 0]
    assert total_weight(graph([0, 1, 1], [1, 1, 0], [0, 2, 1])) == 1


@pytest.mark.parametrize("repeats", [1, 100])
def test_rounding_does_not_make_a_free_cycle_negative(repeats):
    f = ring([0.3, -0.1, -0.2] * repeats, TROPICAL)
    assert total_weight(f) == pytest.approx(0, abs=1e-12)


def test_negative_costs_in_a_large_component():
    sources, targets, weights = markov_chain(500, 1.0)
    heights = np.random.default_rng(1).normal(size=500)
    plain = shortest_distance(graph(sources, targets, weights, TROPICAL))
    tilted = graph(sources, targets, weights + heights[targets] - heights[sources], TROPICAL)
    assert shortest_distance(tilted) == pytest.approx(plain + heights - heights[0])


@pytest.mark.parametrize("states", [100, 20_000])
@pytest.mark.parametrize("mass", [0.5, 0.9999])
def test_large_components_keep_their_mass_at_any_scale(states, mass):
    sources, targets, weights = markov_chain(states, mass)
    heights = np.random.default_rng(1).uniform(0, 3000, states)
    costs = -np.log(weights) + heights[targets] - heights[sources]
    finals = dict(enumerate(3000 - math.log(1 - mass) - heights))
    f = graph(sources, targets, costs, LOG, finals)
    assert shortest_distance(f, reverse=True) == pytest.approx(3000 - heights, abs=1e-8)
    assert total_weight(f) == pytest.approx(3000 - heights[0], abs=1e-8)


@pytest.mark.parametrize("states", [100, 600])
def test_signed_weights_match_a_dense_solve(states):
    sources, targets, weights = markov_chain(states, 0.95)
    weights *= np.random.default_rng(1).choice([-1, 1], len(weights))
    system = np.eye(states)
    np.subtract.at(system, (targets, sources), weights)
    expected = np.linalg.solve(system, np.eye(states)[0])
    assert shortest_distance(graph(sources, targets, weights)) == pytest.approx(
        expected, rel=1e-10, abs=1e-15
    )


def test_a_slowly_mixing_grid():
    assert shortest_distance(torus(100, 0.9999)).sum() == pytest.approx(10_000, rel=1e-10)


def test_a_long_ring():
    expected = np.arange(20_000) * 1e-5 + math.log(1 - math.exp(-0.2))
    assert shortest_distance(ring([1e-5] * 20_000, LOG)) == pytest.approx(expected, abs=1e-9)


def test_sums_that_dwarf_the_best_path():
    # Every state loops with probability 0.9, so the sum is 10**states times the best path.
    states = np.arange(500)
    costs = -np.log([0.9] * 500 + [0.1] * 499 + [0.05])
    f = graph(np.tile(states, 2), np.append(states, np.roll(states, -1)), costs, LOG)
    assert shortest_distance(f) == pytest.approx([-math.log(20)] * 500)


def test_wildcards_need_an_alphabet_unless_plus_is_idempotent():
    f = Fst.from_arcs([(0, 1, ANY, EPSILON, 0.5)], finals=[1])
    for measure in (total_weight, shortest_distance):
        with pytest.raises(ValueError, match="expand"):
            measure(f)
    assert total_weight(f.expand("abc")) == 1.5
    assert total_weight(f.to_semiring(MAX_TIMES)) == 0.5


def test_overflow_is_an_error():
    with pytest.raises(ValueError, match=r"overflows.*LOG"):
        total_weight(graph([0, 1], [1, 2], [1e200, 1e200], finals=[2]))


@every_semiring
def test_the_empty_machine(semiring):
    empty = Fst.from_arcs([], finals=[], semiring=semiring).trim()
    assert empty.start is None and total_weight(empty) == semiring.zero
    assert len(shortest_distance(empty)) == len(shortest_distance(empty, reverse=True)) == 0
