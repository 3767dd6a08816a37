from fractions import Fraction

import pytest

import wfst
from tests.support.machines import BOTTLENECK, RATIONAL, enumerate_paths, random_machine
from wfst import EPSILON, LOG, MAX_TIMES, REAL, SAME, TROPICAL, Fst, n_best, shortest_path

EXACT_MAX = wfst.Semiring(
    "exact max",
    zero=Fraction(0),
    one=Fraction(1),
    plus=max,
    times=RATIONAL.times,
    selective=True,
)


@pytest.mark.parametrize("distinct", [False, True])
@pytest.mark.parametrize(
    "semiring", [TROPICAL, LOG, REAL, MAX_TIMES, BOTTLENECK, EXACT_MAX], ids=str
)
def test_matches_enumeration(semiring, distinct):
    costs = semiring in (TROPICAL, LOG)
    for seed in range(20):
        fst = random_machine(seed, RATIONAL, arcs=14, epsilon=0.4, acceptor=seed % 2)
        fst = fst.map_weights(lambda w: w - Fraction(1, 2) * costs, semiring=semiring)
        ranked = sorted(enumerate_paths(fst), key=lambda path: path[2], reverse=not costs)
        if distinct:
            best = {(x, y): w for x, y, w in reversed(ranked)}
            ranked = list(dict.fromkeys(p for p in ranked if best[p[:2]] == p[2]))
        for n in (1, 5, 1000):
            found = n_best(fst, n, distinct=distinct)
            assert [p.weight for p in found] == pytest.approx([w for *_, w in ranked[:n]])
            assert {p[:2] for p in found} <= {p[:2] for p in ranked}
            assert not distinct or len({p[:2] for p in found}) == len(found)


def test_best_path_in_the_log_semiring():
    fst = Fst.from_arcs([(0, 1, 1, 1, 1), (0, 1, 2, 2, 2)], finals=[1], semiring=LOG)
    assert shortest_path(fst) == ((1,), (1,), 1.0)


def test_a_negative_cycle_diverges():
    with pytest.raises(wfst.DivergenceError):
        shortest_path(Fst.from_arcs([(0, 0, 1, 1, -1)], finals=[0], semiring=TROPICAL))


def test_distinct_strings_survive_free_cycles():
    arcs = [(0, 0, EPSILON, EPSILON, 0), (0, 0, "a", "a", 1), (0, 0, "a", "a", 2)]
    found = n_best(Fst.from_arcs(arcs, finals=[0], semiring=TROPICAL), 900, distinct=True)
    assert [(len(path.input), path.weight) for path in found] == [(i, i) for i in range(900)]


def test_no_path_and_no_request():
    assert shortest_path(Fst.from_arcs([(0, 1, "a", "a")], finals=[])) is None
    assert n_best(Fst.from_string("a"), 0) == []


def test_refusals():
    loop = Fst.from_arcs([(0, 0, SAME, SAME, 0.5)], finals=[0])
    with pytest.raises(wfst.SizeLimitError, match="max_size=1,000"):
        n_best(loop, 100, max_size=1000)
    with pytest.raises(ValueError, match="expand"):
        n_best(loop, 2, distinct=True)
    with pytest.raises(ValueError, match="negative"):
        shortest_path(loop.map_weights(lambda w: -w))
