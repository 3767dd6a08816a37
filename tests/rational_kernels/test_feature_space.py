import pytest

import rational_kernels as rk
from rational_kernels.engine.features.space import FeatureSpace
from tests.support.features import ngrams, random_strings


def space_of(strings):
    return rk.SequenceVectorizer(rk.NGram((2, 4))).fit(strings)._spaces[0]


@pytest.mark.parametrize("seed", range(10))
def test_union_and_lookup_against_sets(seed):
    groups = [
        random_strings(seed + i, 3, 7, letters) for i, letters in enumerate(["abc", "bcd", "ae"])
    ]
    spaces = [space_of(strings) for strings in groups]
    expected = sorted({gram for strings in groups for s in strings for gram in ngrams(s, 2, 4)})
    assert FeatureSpace.union(spaces).sequences() == expected
    ours = spaces[0].sequences()
    for other in spaces:
        places = [ours.index(s) if s in ours else -1 for s in other.sequences()]
        assert spaces[0].locate(other).tolist() == places
