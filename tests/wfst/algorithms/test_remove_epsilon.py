import itertools
from fractions import Fraction

import pytest

import wfst
from tests.support.machines import (
    LANGUAGES,
    RATIONAL,
    SEMIRINGS,
    assert_same_relation,
    assert_same_weight,
    every_semiring,
    random_machine,
    relation,
)
from wfst import EPSILON, Fst, remove_epsilon

SILENT = (EPSILON, EPSILON)


def has_silent_arcs(f):
    return any((arc.input, arc.output) == SILENT for arc in f.arcs())


@pytest.mark.parametrize("semiring", [*SEMIRINGS, LANGUAGES], ids=repr)
def test_acyclic_machines_keep_their_relation(semiring):
    for seed in range(25):
        f = random_machine(seed, semiring, states=6, arcs=12, epsilon=0.7, wildcards=0.1)
        removed = remove_epsilon(f)
        assert not has_silent_arcs(removed)
        assert_same_relation(relation(removed), relation(f), semiring)


@every_semiring
def test_epsilon_cycles_are_summed_exactly(semiring):
    strings = ["".join(s) for n in range(3) for s in itertools.product("ab", repeat=n)]
    for seed in range(12):
        f = random_machine(
            seed, semiring, states=8, arcs=20, epsilon=0.7, acyclic=False, acceptor=True
        )
        removed = remove_epsilon(f)
        assert not has_silent_arcs(removed)
        for string in strings:
            assert_same_weight(removed.weight(string), f.weight(string))


def test_a_large_epsilon_component():
    f = random_machine(0, wfst.LOG, states=90, arcs=400, epsilon=0.9, acyclic=False, acceptor=True)
    assert remove_epsilon(f).weight("aba") == pytest.approx(f.weight("aba"))


def test_a_loop_becomes_its_geometric_sum():
    arcs = [(0, 0, *SILENT, Fraction(2, 3)), (0, 1, "a", "b")]
    expected = Fst.from_arcs([(0, 1, "a", "b", Fraction(3))], finals=[1], semiring=RATIONAL)
    assert remove_epsilon(Fst.from_arcs(arcs, finals=[1], semiring=RATIONAL)) == expected


def test_a_certain_loop_diverges_unless_it_is_useless():
    with pytest.raises(wfst.DivergenceError):
        remove_epsilon(Fst.from_arcs([(0, 0, *SILENT, 0)], finals=[0], semiring=wfst.LOG))
    dead_end = Fst.from_arcs([(0, 1, *SILENT), (1, 1, *SILENT)], finals=[0])
    assert remove_epsilon(dead_end) == Fst.from_string("")


def test_size_limit():
    arcs = [(i, i + 1, label, label) for i in range(100) for label in ("a", EPSILON)]
    f = Fst.from_arcs(arcs, finals=[100])
    assert remove_epsilon(f, max_size=5050).num_arcs == 5050
    with pytest.raises(wfst.SizeLimitError, match="max_size"):
        remove_epsilon(f, max_size=5049)
