import pytest

import wfst
from tests.support.machines import (
    LANGUAGES,
    SEMIRINGS,
    add_up,
    assert_same_relation,
    every_semiring,
    random_machine,
    relation,
)
from wfst import Fst

any_order = pytest.mark.parametrize("semiring", [*SEMIRINGS, LANGUAGES], ids=repr)


def three_machines(seed, semiring):
    return [
        random_machine(3 * seed + i, semiring, states=3, arcs=4, alphabet=alphabet, wildcards=0.1)
        for i, alphabet in enumerate(["ab", "cb", "ad"])
    ]


def product(semiring, first, second):
    terms = (
        ((x + u, y + v), semiring.times(p, q))
        for (x, y), p in first.items()
        for (u, v), q in second.items()
    )
    return add_up(semiring, terms)


@any_order
def test_union_adds(semiring):
    for seed in range(10):
        machines = three_machines(seed, semiring)
        expected = add_up(semiring, (item for f in machines for item in relation(f).items()))
        assert_same_relation(relation(wfst.union(*machines)), expected, semiring)


@any_order
def test_concatenation_multiplies(semiring):
    for seed in range(10):
        a, b, c = three_machines(seed, semiring)
        expected = product(semiring, product(semiring, relation(a), relation(b)), relation(c))
        assert_same_relation(relation(wfst.concatenate(a, b, c)), expected, semiring)


@every_semiring
def test_reversal(semiring):
    for seed in range(10):
        f = random_machine(seed, semiring)
        expected = {(x[::-1], y[::-1]): weight for (x, y), weight in relation(f).items()}
        assert_same_relation(relation(f.reverse()), expected, semiring)


def test_closure_sums_over_every_split():
    arcs = [(0, 1, "a", "a", 0.5), (1, 0, "a", "a", 0.1)]  # the start lies on a cycle
    repeated = Fst.from_arcs(arcs, finals={1: 2}).closure()
    assert [repeated.weight("a" * n) for n in range(4)] == pytest.approx([1, 1, 1, 1.05])


def test_weights_keep_their_order_where_it_matters():
    arcs = [(0, 1, "a", "a", frozenset("p"))]
    f = Fst.from_arcs(arcs, finals={1: frozenset("q")}, semiring=LANGUAGES)
    assert f.closure().weight("aa") == {"pqpq"}
    with pytest.raises(ValueError, match="commutative"):
        f.reverse()


def test_the_empty_machine_is_the_zero():
    x = Fst.from_string("x")
    empty = x @ Fst.from_string("y")
    assert relation(empty | x) == relation(x | empty) == relation(x)
    assert relation(empty + x) == relation(x + empty) == relation(empty.reverse()) == {}
    assert relation(empty | empty) == {}
    assert empty.closure() == Fst.from_string("")


def test_operands_must_agree():
    x = Fst.from_string("x")
    with pytest.raises(ValueError, match="real and tropical"):
        x | x.to_semiring(wfst.TROPICAL)
    with pytest.raises(ValueError, match="numbered symbols"):
        x + Fst.from_string([7])
