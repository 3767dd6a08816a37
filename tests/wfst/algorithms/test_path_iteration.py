import itertools

import pytest

from tests.support.machines import LANGUAGES, SEMIRINGS, enumerate_paths, random_machine
from wfst import Fst, paths


@pytest.mark.parametrize("semiring", [*SEMIRINGS, LANGUAGES], ids=str)
def test_matches_enumeration_in_order(semiring):
    for seed in range(15):
        fst = random_machine(seed, semiring, wildcards=0.2)
        assert list(paths(fst)) == enumerate_paths(fst)


def test_is_lazy_and_resumes_between_batches():
    fst = Fst.from_arcs([(i, i + 1, s, s) for i in range(60) for s in "ab"], finals=[60])
    expected = itertools.islice(itertools.product("ab", repeat=60), 5000)
    assert [path.input for path in itertools.islice(paths(fst), 5000)] == list(expected)


def test_only_useful_cycles_are_refused():
    arcs = [(0, 1, "a", "a"), (1, 1, "a", "a")]
    assert list(paths(Fst.from_arcs(arcs, finals=[0]))) == [((), (), 1.0)]
    assert list(paths(Fst.from_arcs(arcs, finals=[]))) == []
    with pytest.raises(ValueError, match="infinitely many"):
        paths(Fst.from_arcs(arcs, finals=[1]))
