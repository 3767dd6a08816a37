import math

import pytest

from tests.support.machines import enumerate_paths, random_machine
from wfst import LOG, SAME, DivergenceError, Fst, arc_posteriors


def test_matches_enumeration():
    for seed in range(30):
        base = random_machine(seed, LOG)
        named = [(a.source, a.target, i, i, a.weight) for i, a in enumerate(base.arcs())]
        fst = Fst.from_arcs(named, start=base.start, finals=base.finals, semiring=LOG)
        masses = [(x, math.exp(-w)) for x, _, w in enumerate_paths(fst)]
        if total := sum(mass for _, mass in masses):
            expected = [sum(m for x, m in masses if i in x) / total for i in range(len(named))]
            assert arc_posteriors(base) == pytest.approx(expected)


def test_long_real_paths_do_not_underflow():
    arcs = [(i, i + 1, s, s, w) for i in range(1000) for s, w in (("a", 0.03), ("b", 0.01))]
    assert arc_posteriors(Fst.from_arcs(arcs, finals=[1000])) == pytest.approx([0.75, 0.25] * 1000)


def test_a_loop_counts_its_passes_and_a_useless_one_nothing():
    arcs = [(0, 0, "a", "a", 0.75), (0, 1, "b", "b", 1), (1, 1, "b", "b", 2)]
    assert arc_posteriors(Fst.from_arcs(arcs, finals=[0])) == pytest.approx([3, 0, 0])


@pytest.mark.parametrize(
    ("arc", "error", "message"),
    [
        ((0, 1, "a", "a", -1), ValueError, "negative"),
        ((0, 2, "a", "a", 1), ValueError, "has none"),
        ((0, 1, SAME, SAME, 1), ValueError, "expand"),
        ((0, 1, "a", "a", 1), DivergenceError, None),
    ],
)
def test_refusals(arc, error, message):
    with pytest.raises(error, match=message):
        arc_posteriors(Fst.from_arcs([arc, (1, 1, "a", "a", 1)], finals=[1]))
