import pytest

from tests.support.machines import assert_same_relation, every_semiring, random_machine, relation
from wfst import LOG, SAME, Fst, SizeLimitError, difference


@every_semiring
def test_matches_enumeration(semiring):
    for seed in range(20):
        a = random_machine(seed, semiring, acceptor=True)
        b = random_machine(seed + 99, LOG, acceptor=True, alphabet="cba", wildcards=0.2)
        removed = relation(b.expand("ab"))
        expected = {key: weight for key, weight in relation(a).items() if key not in removed}
        assert_same_relation(relation(difference(a, b)), expected, semiring)


def test_cycles_limits_and_refusals():
    any_length = Fst.from_arcs([(0, 0, "a", "a", 0.5)], finals=[0])
    even = Fst.from_arcs([(0, 1, SAME, SAME), (1, 0, SAME, SAME)], finals=[0])
    odd = difference(any_length, even)
    assert [odd.weight("a" * i) for i in range(4)] == [0, 0.5, 0, 0.125]
    assert difference(any_length, Fst.from_arcs([], finals=[])) == any_length
    with pytest.raises(SizeLimitError, match="max_size=5"):
        difference(any_length, Fst.from_string("a" * 9), max_size=5)
    with pytest.raises(ValueError, match="expand"):
        difference(even, any_length)
    with pytest.raises(ValueError, match="acceptors"):
        difference(any_length, Fst.from_arcs([(0, 1, "a", "b")], finals=[1]))
