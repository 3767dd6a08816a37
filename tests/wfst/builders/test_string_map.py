import itertools
import random
from collections import Counter

import pytest

import wfst


def test_random_entries_keep_their_summed_weights():
    rng = random.Random(0)
    words = ["".join(word) for n in range(4) for word in itertools.product("ab", repeat=n)]
    entries = [(rng.choice(words), rng.choice(words), rng.random()) for _ in range(120)]
    expected = Counter()
    for x, y, weight in entries:
        expected[x, y] += weight
    transducer = wfst.string_map(entries)
    for x, y in itertools.product(words, words):
        assert transducer.weight(x, y) == pytest.approx(expected[x, y])


def test_mapping_from_characters_to_tokens():
    lexicon = wfst.string_map({"ny": ["new", "york"], "nj": ["jersey"]}, semiring=wfst.TROPICAL)
    assert lexicon.weight("ny", ["new", "york"]) == 0.0
    assert sum(arc.input == "n" for arc in lexicon.arcs()) == 1


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["ab"], r"entries\[0\] must be \(input, output"),
        ("ab", "mapping or a collection"),
        ({"a": 0.5}, "output of entry 0"),
        ([(b"a", "b")], "input of entry 0"),
    ],
)
def test_bad_entries(entries, message):
    with pytest.raises((ValueError, TypeError), match=message):
        wfst.string_map(entries)
