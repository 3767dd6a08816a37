import math
from collections import Counter

import pytest

from tests.support.machines import random_machine, relation
from wfst import LOG, DivergenceError, Fst, SizeLimitError, sample

LOOP = Fst.from_arcs([(0, 0, "a", "a", 0.9)], finals={0: 7.0})


def test_frequencies_follow_the_weights():
    for seed in range(3):
        fst = random_machine(seed, LOG, arcs=14)
        masses = {strings: math.exp(-cost) for strings, cost in relation(fst).items()}
        counts = Counter(path[:2] for path in sample(fst, 20_000, seed=seed))
        assert counts.keys() <= masses.keys()
        for strings, mass in masses.items():
            expected = 20_000 * mass / sum(masses.values())
            assert abs(counts[strings] - expected) < 5 * math.sqrt(expected) + 2


def test_a_loop_gives_geometric_lengths_with_their_own_weights():
    drawn = sample(LOOP, 5000, seed=0)
    assert sum(len(path.input) for path in drawn) / 5000 == pytest.approx(9, abs=0.5)
    assert drawn[0].weight == pytest.approx(7 * 0.9 ** len(drawn[0].input))


def test_the_seed_decides():
    assert sample(LOOP, 20, seed=1) == sample(LOOP, 500, seed=1)[:20] != sample(LOOP, 20, seed=2)


def test_refusals():
    with pytest.raises(SizeLimitError, match="max_size"):
        sample(LOOP, 100, seed=0, max_size=200)
    with pytest.raises(DivergenceError):
        sample(LOOP.map_weights(lambda w: 1.0))
    with pytest.raises(ValueError, match="has none"):
        sample(Fst.from_arcs([], finals=[]))
