import pytest

from tests.support.machines import BUILT_IN, RATIONAL, random_machine, relation
from wfst import SAME, Fst, equivalent, minimize, push_weights


@pytest.mark.parametrize("semiring", [*BUILT_IN, RATIONAL], ids=str)
def test_rearranged_machines_are_equivalent(semiring):
    for seed in range(12):
        fst = random_machine(seed, semiring, acceptor=True)
        assert equivalent(fst, push_weights(minimize(fst), to="finals"))
        assert not equivalent(fst, fst | Fst.from_string("aaaaaa", semiring=semiring))


def test_matches_enumeration():
    machines = [
        random_machine(seed, RATIONAL, states=3, arcs=2, acceptor=True).map_weights(
            lambda w: RATIONAL.one + (w > 0.9)
        )
        for seed in range(25)
    ]
    for a in machines:
        assert [equivalent(a, b) for b in machines] == [
            relation(a) == relation(b) for b in machines
        ]


def test_cycles_of_different_lengths_and_tolerance():
    loop = Fst.from_arcs([(0, 0, "a", "a", 3)], finals=[0])
    pair = Fst.from_arcs([(0, 1, "a", "a", 1), (1, 0, "a", "a", 9.00001)], finals={0: 1, 1: 3})
    assert not equivalent(loop, pair)
    assert equivalent(loop, pair, tolerance=1e-5)


def test_a_wildcard_is_more_than_the_named_symbols():
    def one_symbol(*arcs):
        return Fst.from_arcs([(0, 1, s, s, w) for s, w in arcs], finals=[1])

    assert not equivalent(one_symbol((SAME, 1)), one_symbol(("a", 1)))
    assert equivalent(one_symbol((SAME, 2)), one_symbol((SAME, 1), ("a", 1), (SAME, 1), ("a", -1)))


def test_transducers_are_refused():
    with pytest.raises(ValueError, match="acceptors"):
        equivalent(Fst.from_string("a"), Fst.from_arcs([(0, 1, "a", "b")], finals=[1]))
