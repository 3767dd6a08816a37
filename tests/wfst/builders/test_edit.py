import math
import random

import pytest

import wfst


def edit_distance(x, y, substitute, insert, delete):
    row = [j * insert for j in range(len(y) + 1)]
    for a in x:
        above, row = row, [row[0] + delete]
        for j, b in enumerate(y):
            change = 0 if a == b else substitute(a, b)
            row.append(min(above[j] + change, above[j + 1] + delete, row[j] + insert))
    return row[-1]


def test_default_is_levenshtein_distance():
    assert wfst.edit_transducer().weight("kitten", "sitting") == 3


def test_costs_agree_with_dynamic_programming():
    def by_letter(a, b):
        return 0.4 if a < b else 1.3

    rng = random.Random(0)
    constant = wfst.edit_transducer(substitute=0.9, insert=0.7, delete=1.1)
    varying = wfst.edit_transducer("abc", substitute=by_letter, insert=0.7, delete=1.1)
    for _ in range(40):
        x, y = (rng.choices("abc", k=rng.randint(0, 6)) for _ in range(2))
        assert constant.weight(x, y) == pytest.approx(edit_distance(x, y, lambda *_: 0.9, 0.7, 1.1))
        assert varying.weight(x, y) == pytest.approx(edit_distance(x, y, by_letter, 0.7, 1.1))


def test_real_weights_count_alignments():
    delannoy_3_3 = 63
    assert wfst.edit_transducer("ab", semiring=wfst.REAL).weight("aab", "abb") == delannoy_3_3


def test_zero_forbids_an_operation():
    hamming = wfst.edit_transducer(insert=math.inf, delete=math.inf)
    assert (hamming.num_arcs, hamming.weight("abab", "baba")) == (2, 4)


@pytest.mark.parametrize("options", [{"semiring": wfst.LOG}, {"match": 2.0}, {"insert": len}])
def test_what_wildcards_cannot_express_asks_for_an_alphabet(options):
    with pytest.raises(ValueError, match="alphabet="):
        wfst.edit_transducer(**options)


def test_alphabet_limit():
    with pytest.raises(wfst.SizeLimitError, match="2,001 symbols"):
        wfst.edit_transducer(map(str, range(2001)))
