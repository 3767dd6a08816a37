"""Optimisation and search in OpenFst, on the same seeded machines."""

import math
from collections import Counter

import pytest

import wfst
from tests.support.machines import enumerate_paths, random_machine, relation
from tests.support.pynini_machines import LABELS, from_pynini, pynini, to_pynini
from wfst import LOG, TROPICAL

both_semirings = pytest.mark.parametrize("semiring", [TROPICAL, LOG], ids=repr)


def machines(semiring, count=25, **options):
    options = {"states": 6, "arcs": 12, "acceptor": True, "epsilon": 0} | options
    drawn = (random_machine(seed, semiring, **options).trim() for seed in range(count))
    return [fst for fst in drawn if fst.num_states]


def assert_agree(ours, theirs, *, same_size=True):
    theirs = from_pynini(theirs, ours.semiring).trim()
    assert relation(ours) == pytest.approx(relation(theirs), abs=1e-4)
    assert not same_size or (ours.num_states, ours.num_arcs) == (theirs.num_states, theirs.num_arcs)


def costs_of(peer):
    return sorted(float(weight) for weight in peer.paths().weights())


@both_semirings
def test_determinize(semiring):
    for fst in machines(semiring):
        assert_agree(wfst.determinize(fst), pynini.determinize(to_pynini(fst)))


def test_determinize_transducers():
    for fst in machines(TROPICAL, 100, acceptor=False, arcs=7):
        if len({x for x, _ in relation(fst)}) == len(relation(fst)):
            assert_agree(wfst.determinize(fst), pynini.determinize(to_pynini(fst)), same_size=False)


@pytest.mark.parametrize("acyclic", [True, False])
def test_minimize(acyclic):
    for fst in machines(TROPICAL, states=8, arcs=16, acyclic=acyclic):
        fst = fst.map_weights(round if acyclic else lambda cost: 0)
        ours, theirs = wfst.minimize(fst), pynini.determinize(to_pynini(fst)).minimize()
        assert ours.num_states == theirs.num_states()
        assert pynini.equivalent(to_pynini(ours), theirs)


@both_semirings
@pytest.mark.parametrize("to", ["start", "finals"])
def test_push_weights(semiring, to):
    for fst in machines(semiring):
        direction = "to_initial" if to == "start" else "to_final"
        theirs = from_pynini(to_pynini(fst).push(reweight_type=direction), semiring)
        weights = [arc.weight for arc in wfst.push_weights(fst, to=to).arcs()]
        assert weights == pytest.approx([arc.weight for arc in theirs.arcs()], abs=1e-4)


def test_prune():
    for fst in machines(TROPICAL, acceptor=False, epsilon=0.2):
        assert_agree(wfst.prune(fst, 1.0), pynini.prune(to_pynini(fst), weight=1.0).connect())


@pytest.mark.parametrize(("n", "distinct"), [(1, False), (8, False), (8, True)])
def test_n_best_on_cyclic_machines(n, distinct):
    for fst in machines(TROPICAL, acyclic=False):
        theirs = pynini.shortestpath(to_pynini(fst), nshortest=n, unique=distinct)
        ours = [path.weight for path in wfst.n_best(fst, n, distinct=distinct)]
        assert ours == pytest.approx(costs_of(theirs), abs=1e-4)


def test_paths():
    for fst in machines(TROPICAL, epsilon=0.2):
        ours = sorted(path.weight for path in wfst.paths(fst))
        assert ours == pytest.approx(costs_of(to_pynini(fst)), abs=1e-4)


def test_sample():
    for fst in machines(LOG, 3):
        normal = to_pynini(fst).push(remove_total_weight=True)
        drawn = pynini.randgen(normal, npath=4000, seed=1, select="log_prob")
        ours = Counter(path[:2] for path in wfst.sample(fst, 4000, seed=1))
        theirs = Counter(path[:2] for path in enumerate_paths(from_pynini(drawn, LOG)))
        theirs[(), ()] += 4000 - theirs.total()  # Pynini keeps only one of its empty samples
        assert all(abs(ours[strings] - theirs[strings]) < 150 for strings in ours | theirs)


def test_arc_posteriors():
    for fst in machines(LOG, acyclic=False):
        before, after = (
            [float(w) for w in pynini.shortestdistance(to_pynini(fst), 1e-12, reverse=reverse)]
            for reverse in (False, True)
        )
        costs = [before[arc.source] + arc.weight + after[arc.target] for arc in fst.arcs()]
        expected = [math.exp(after[fst.start] - cost) for cost in costs]
        assert wfst.arc_posteriors(fst) == pytest.approx(expected, rel=1e-4)


def test_equivalent():
    small = machines(TROPICAL, states=2, arcs=3, acyclic=False)
    small = [fst.map_weights(lambda cost: 0) for fst in small]
    peers = [pynini.determinize(to_pynini(fst)) for fst in small]
    for fst, peer in zip(small, peers, strict=True):
        expected = [pynini.equivalent(peer, other) for other in peers]
        assert [wfst.equivalent(fst, other) for other in small] == expected


def test_difference():
    drawn = machines(TROPICAL)
    for a, b in zip(drawn, drawn[::-1], strict=True):
        removed = pynini.determinize(to_pynini(b.map_weights(lambda cost: 0)))
        theirs = pynini.difference(to_pynini(a), removed)
        assert_agree(wfst.difference(a, b), theirs, same_size=False)


def test_apply():
    chain = to_pynini(wfst.Fst.from_string(LABELS[1:], semiring=TROPICAL))
    for fst in machines(TROPICAL, acceptor=False, epsilon=0.3, acyclic=False):
        outputs = (chain @ to_pynini(fst)).project("output").rmepsilon()
        theirs = pynini.shortestpath(outputs, nshortest=4, unique=True)
        ours = [weight for _, weight in fst.apply("ab", n=4)]
        assert ours == pytest.approx(costs_of(theirs), abs=1e-4)
