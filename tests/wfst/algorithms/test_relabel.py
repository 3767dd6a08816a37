import pytest

import wfst
from tests.support.machines import (
    add_up,
    assert_same_relation,
    every_semiring,
    random_machine,
    relation,
)
from wfst import ANY, EPSILON, SAME, Fst


def one_arc(*labels):
    return Fst.from_arcs([(0, 1, *labels)], finals=[1])


@every_semiring
def test_projection_and_inversion(semiring):
    for seed in range(10):
        f = random_machine(seed, semiring)
        weights = relation(f).items()
        for i, side in enumerate(["input", "output"]):
            expected = add_up(semiring, (((key[i], key[i]), w) for key, w in weights))
            assert_same_relation(relation(f.project(side)), expected, semiring)
        assert_same_relation(relation(f.inverse()), {key[::-1]: w for key, w in weights}, semiring)


def test_projecting_wildcards():
    assert one_arc(ANY, "b").project("input") == one_arc(SAME, SAME)
    with pytest.raises(ValueError, match="expand"):
        one_arc(ANY, "b").project("output")


@pytest.mark.parametrize(
    ("labels", "pairs"),
    [
        ((SAME, SAME), ["aa", "bb"]),
        ((ANY, ANY), ["aa", "ab", "ba", "bb"]),
        ((ANY, "z"), ["az", "bz"]),
        (("z", ANY), ["za", "zb"]),
        (("z", "a"), ["za"]),
    ],
)
def test_expansion(labels, pairs):
    assert [arc.input + arc.output for arc in one_arc(*labels).expand("aba").arcs()] == pairs


def test_expansion_has_a_limit():
    with pytest.raises(wfst.SizeLimitError, match="400,000,000 arcs"):
        one_arc(ANY, ANY).expand(range(20_000))


def test_renaming():
    f = Fst.from_string("abc")
    assert f.map_labels(str.upper) == Fst.from_string("ABC")
    assert f.map_labels({"a": "c", "b": EPSILON}, side="output").weight("abc", "cc") == 1
    assert Fst.from_string([1, 0]).map_labels("xy".__getitem__).weight("yx") == 1
    assert one_arc(ANY, "a").map_labels(str.upper) == one_arc(ANY, "A")
    with pytest.raises(ValueError, match="expand"):
        one_arc(SAME, SAME).map_labels(str.upper, side="input")
    with pytest.raises(ValueError, match="not to ANY"):
        f.map_labels({"a": ANY})
