import pytest

from tests.support.machines import (
    BUILT_IN,
    RATIONAL,
    assert_same_relation,
    assert_same_weight,
    random_machine,
    relation,
)
from wfst import Fst, push_weights, shortest_distance, total_weight


@pytest.mark.parametrize("to", ["start", "finals"])
@pytest.mark.parametrize("semiring", [*BUILT_IN, RATIONAL], ids=str)
def test_keeps_paths_and_leaves_unit_sums(semiring, to):
    for seed in range(12):
        fst = random_machine(seed, semiring, acyclic=seed % 2)
        assert_same_relation(relation(push_weights(fst, to=to), 4), relation(fst, 4), semiring)
        if seed % 2 and fst.trim().num_states:
            normal = push_weights(fst, to=to, remove_total=True)
            sums = shortest_distance(normal, reverse=to == "start").tolist()
            for weight in [total_weight(normal), *sums]:
                assert_same_weight(weight, semiring.one)


def test_normalises_real_paths_too_small_for_float64():
    arcs = [(i, i + 1, s, s, w) for i in range(1000) for s, w in (("a", 0.03), ("b", 0.01))]
    normal = push_weights(Fst.from_arcs(arcs, finals=[1000]), remove_total=True)
    assert [arc.weight for arc in normal.arcs()] == pytest.approx([0.75, 0.25] * 1000)


def test_cancelling_paths():
    fst = Fst.from_arcs([(0, 1, "a", "a", 2), (0, 1, "b", "b", -2)], finals={1: 3})
    assert relation(push_weights(fst)) == relation(fst)
    with pytest.raises(ValueError, match="total of zero"):
        push_weights(fst, remove_total=True)
    with pytest.raises(ValueError, match="'end'"):
        push_weights(fst, to="end")
