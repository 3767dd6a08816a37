import math

import pytest

from tests.support.machines import BOTTLENECK, RATIONAL, enumerate_paths, random_machine
from wfst import LOG, REAL, TROPICAL, Fst, prune


@pytest.mark.parametrize("semiring", [TROPICAL, LOG], ids=str)
def test_keeps_exactly_the_arcs_of_good_paths(semiring):
    for seed in range(30):
        arcs = list(random_machine(seed, semiring, arcs=12).arcs())
        named = [(a.source, a.target, i, i, a.weight - 0.5) for i, a in enumerate(arcs)]
        base = random_machine(seed, semiring, arcs=12)
        fst = Fst.from_arcs(named, start=base.start, finals=base.finals, semiring=semiring)
        every = enumerate_paths(fst)
        limit = min((w for *_, w in every), default=0) + 1.0
        good = [path for path in every if path[2] <= limit]
        pruned = prune(fst, 1.0)
        assert {arc.input for arc in pruned.arcs()} == {i for x, _, _ in good for i in x}
        assert not good or set(good) <= set(enumerate_paths(pruned))


@pytest.mark.parametrize(("semiring", "threshold"), [(REAL, 0.5), (BOTTLENECK, 0.3)], ids=str)
def test_the_threshold_is_a_weight(semiring, threshold):
    arcs = [(0, 1, "a", "a", 0.5), (0, 1, "b", "b", 0.3), (0, 1, "c", "c", 0.2)]
    assert prune(Fst.from_arcs(arcs, finals=[1], semiring=semiring), threshold).symbols == (
        "a",
        "b",
    )


def test_rounding_never_loses_the_best_path():
    arcs = [(i, i + 1, "a", "a", math.sqrt(i)) for i in range(5000)]
    fst = Fst.from_arcs(arcs, finals=[5000], semiring=LOG)
    assert prune(fst, 0.0) == fst


@pytest.mark.parametrize(
    ("semiring", "threshold", "message"),
    [(REAL, 5.0, "even the best"), (LOG, -1, "even the best"), (RATIONAL, 1, "selective")],
)
def test_refusals(semiring, threshold, message):
    with pytest.raises(ValueError, match=message):
        prune(Fst.from_string("a", semiring=semiring), threshold)
