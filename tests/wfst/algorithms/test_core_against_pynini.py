"""The same operations in OpenFst, compared by the weights they give to pairs of strings."""

import itertools
import math

import pytest

import wfst
from tests.support.machines import random_machine, relation
from tests.support.pynini_machines import from_pynini, pynini, to_pynini
from wfst import EPSILON, LOG, TROPICAL

pytestmark = pytest.mark.parametrize("semiring", [TROPICAL, LOG], ids=repr)


# Ours, Pynini's, and whether the two must also have the same size.
OPERATIONS = {
    "compose": (wfst.compose, lambda a, b: pynini.compose(a, b, compose_filter="sequence"), True),
    "union": (wfst.union, pynini.union, False),
    "concatenate": (wfst.concatenate, pynini.concat, False),
    "reverse": (lambda a, _: a.reverse(), lambda a, _: pynini.reverse(a), True),
    "inverse": (lambda a, _: a.inverse(), lambda a, _: pynini.invert(a), True),
    "project": (lambda a, _: a.project("output"), lambda a, _: pynini.project(a, "output"), True),
    "trim": (lambda a, _: a.trim(), lambda a, _: pynini.connect(a), True),
    "sort": (lambda a, _: wfst.topological_sort(a), lambda a, _: pynini.topsort(a), True),
    "remove_epsilon": (
        lambda a, _: wfst.remove_epsilon(a),
        lambda a, _: pynini.rmepsilon(a),
        False,
    ),
    "intersect": (
        lambda a, b: wfst.intersect(a.project("input"), b.project("input")),
        lambda a, b: pynini.intersect(a.project("input"), b.project("input")),
        False,
    ),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_operation(semiring, name):
    operation, peer_operation, same_size = OPERATIONS[name]
    for seed in range(15):
        a, b = (random_machine(s, semiring, epsilon=0.4) for s in (seed, seed + 100))
        ours, theirs = operation(a, b), peer_operation(to_pynini(a), to_pynini(b))
        assert relation(ours) == pytest.approx(relation(from_pynini(theirs, semiring)), abs=1e-4)
        if same_size:
            assert ours.num_states == theirs.num_states()


@pytest.mark.parametrize("name", ["closure", "rmepsilon"])
def test_cyclic_operation(semiring, name):
    for seed in range(8):
        f = random_machine(seed, semiring, acceptor=True, acyclic=False, epsilon=0.5)
        f = f.map_weights(lambda cost: cost + 1)  # so that the closure converges
        ours = f.closure() if name == "closure" else wfst.remove_epsilon(f)
        theirs = from_pynini(getattr(pynini, name)(to_pynini(f)), semiring)
        for string in itertools.product([EPSILON, "a", "b"], repeat=2):
            assert ours.weight(string) == pytest.approx(theirs.weight(string), abs=1e-3)


@pytest.mark.parametrize("reverse", [False, True])
def test_shortest_distance(semiring, reverse):
    for seed, states in enumerate([5, 5, 20, 20, 200, 600]):
        f = random_machine(seed, semiring, states=states, arcs=3 * states, acyclic=seed in (0, 2))
        theirs = list(
            map(float, pynini.shortestdistance(to_pynini(f), delta=1e-10, reverse=reverse))
        )
        theirs += [math.inf] * (f.num_states - len(theirs))
        assert wfst.shortest_distance(f, reverse=reverse) == pytest.approx(theirs, abs=1e-4)
