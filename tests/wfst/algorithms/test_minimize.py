import pytest

from tests.support.machines import (
    BOTTLENECK,
    BUILT_IN,
    RATIONAL,
    assert_same_relation,
    random_machine,
    relation,
)
from wfst import SAME, Fst, minimize


@pytest.mark.parametrize("semiring", [*BUILT_IN, RATIONAL], ids=str)
def test_keeps_the_weights(semiring):
    for seed in range(20):
        fst = random_machine(seed, semiring, states=6, arcs=12, acceptor=seed % 2)
        assert_same_relation(relation(minimize(fst)), relation(fst), semiring)


def test_has_one_state_per_future_up_to_scale():
    for seed in range(40):
        fst = random_machine(seed, RATIONAL, states=6, arcs=12, acceptor=True)
        weights = sorted((x, w) for (x, _), w in relation(fst).items())
        futures = set()
        for prefix in {x[:i] for x, _ in weights for i in range(len(x) + 1)}:
            rests = [(x[len(prefix) :], w) for x, w in weights if x[: len(prefix)] == prefix]
            futures.add(tuple((rest, w / rests[0][1]) for rest, w in rests))
        assert minimize(fst).num_states == len(futures)
        assert minimize(fst.map_weights(float, semiring=BUILT_IN[0])).num_states == len(futures)


def test_needs_no_finite_total():
    result = minimize(
        Fst.from_arcs([(0, 1, "a", "a", 1), (1, 0, "a", "a", 9)], finals={0: 3, 1: 9})
    )
    assert (result.num_states, result.weight("aaa")) == (1, pytest.approx(81))


def test_long_real_paths_do_not_underflow():
    arcs = [(0, 1, "a", "a", 0.5), (0, 2, "b", "b", 0.5)]
    arcs += [(i, i + 2, "a", "a", 0.1) for i in range(1, 2001)]
    assert minimize(Fst.from_arcs(arcs, finals=[2001, 2002])).num_states == 1002


def test_refusals():
    with pytest.raises(ValueError, match=r"division.*bottleneck"):
        minimize(Fst.from_string("a", semiring=BOTTLENECK))
    with pytest.raises(ValueError, match="expand"):
        minimize(Fst.from_arcs([(0, 1, SAME, SAME)], finals=[1]))
