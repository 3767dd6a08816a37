import itertools
import math
import re
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rational_kernels as rk
import wfst
from tests.support.features import dot_products, named_features, ngrams, random_strings
from wfst import LOG, Fst

every_route = pytest.mark.parametrize("route", ["features", "pairwise", "reference"])


@every_route
@pytest.mark.parametrize(
    ("kernel", "xy", "xx", "yy"),
    [
        (rk.NGram(2), 5, 7, 7),
        (rk.Mismatch(3, 1), 28, 40, 52),
        (rk.GappyPair(1, 2), 9, 14, 14),
        (rk.WeightedDegree(3), 22, 32, 32),
        (rk.GappedKmer(4, 2), 9, 18, 18),
    ],
    ids=repr,
)
def test_enumerated_values(kernel, xy, xx, yy, route):
    assert_allclose(kernel.gram(["ACGTAC", "ACTTAC"], route=route), [[xx, xy], [xy, yy]])


@every_route
def test_textbook_values(route):
    assert rk.NGram(2).value("abab", "bab", route=route) == 3
    gappy = rk.GappyNGram(2, decay=0.3)
    assert gappy.value("cat", "car", route=route) == pytest.approx(1)
    assert gappy.value("cat", "cat", route=route) == pytest.approx(2 + 0.3**2)


@every_route
@pytest.mark.parametrize("extra_cost", [0, 1000])
def test_a_lattice_of_two_paths(route, extra_cost):
    arcs = [
        (0, 1, "a", "a", extra_cost),
        (1, 2, "b", "b", -math.log(0.6)),
        (1, 2, "c", "c", -math.log(0.4)),
    ]
    lattice = Fst.from_arcs(arcs, finals=[2], semiring=LOG)
    total = wfst.total_weight(lattice)
    lattice += Fst.from_arcs([], finals={0: -total}, semiring=LOG)
    gram = rk.NGram(2, tokens="words").gram([lattice], [lattice, "a c"], route=route)
    assert_allclose(gram, [[0.52, 0.4]])


@every_route
def test_the_rules_for_dna(route):
    def normalized(kernel, x, y):
        return kernel.normalized().value(x, y, route=route)

    assert normalized(rk.NGram(3, alphabet="dna"), "acgtacgt", "ACGTACGT") == pytest.approx(1)
    assert normalized(rk.GappedKmer(6, 3), "AAAAAA", "TTTTTT") == 0
    both = rk.GappedKmer(6, 3, both_strands=True)
    assert normalized(both, "AAAAAA", "TTTTTT") == pytest.approx(1)
    assert normalized(rk.NGram(2), "AAAC", "AAAG") == pytest.approx(4 / 5)
    assert normalized(rk.Mismatch(3, 1), "AAAC", "AAAG") == pytest.approx(22 / 28)
    assert rk.NGram(2, both_strands=True).value("AT", "AT", route=route) == pytest.approx(2)
    with pytest.warns(UserWarning, match="outside the DNA alphabet"):
        assert rk.GappedKmer(3, 2).value("ANA", "AAA", route=route) == 1
        assert normalized(rk.GappedKmer(6, 3), "N" * 12, "A" * 12) == 0
        assert rk.Mismatch(3, 1).value("ANA", "AAA", route=route) == 0


@every_route
def test_ls_gkm_type_0(route):
    kernel = rk.GappedKmer(11, 7, both_strands=True).normalized()
    value = kernel.value("ACGTTGCATGCCATGA", "ACGTTGCTTGCCATGA", route=route)
    assert value == pytest.approx(0.362087, abs=5e-7)


def test_long_sequences_are_not_cut():
    rng = np.random.default_rng(0)
    shared, one, other = ("".join(rng.choice(list("ACGT"), n)) for n in (2047, 500, 500))
    assert 0.5 < rk.GappedKmer(10, 6).normalized().value(shared + one, shared + other) < 0.95


@pytest.mark.parametrize("n", [1, 3, (1, 3), (2, 5)])
def test_ngrams_are_counted(n):
    strings = random_strings(0, 12, 9)
    lengths = n if isinstance(n, tuple) else (n, n)
    assert_array_equal(
        rk.NGram(n).gram(strings), dot_products([ngrams(s, *lengths) for s in strings])
    )


@pytest.mark.parametrize("max_gap", [None, 0, 2])
def test_gappy_ngrams_against_listing_subsequences(max_gap):
    def listed(string):
        found = Counter()
        for n in (1, 2, 3):
            for places in itertools.combinations(range(len(string)), n):
                gaps = np.diff(places) - 1
                if max_gap is None or all(gaps <= max_gap):
                    found[tuple(string[i] for i in places)] += 0.7 ** gaps.sum()
        return found

    strings = random_strings(1, 8, 9)
    kernel = rk.GappyNGram((1, 3), decay=0.7, max_gap=max_gap)
    assert_allclose(kernel.gram(strings), dot_products([listed(s) for s in strings]))


def test_counting_a_pattern():
    assert named_features(rk.PatternCount("ab"), "bbabaabba") == {"ab": 2}
    counts = named_features(rk.PatternCount(wfst.regex("ab*a")), "bbabaabba")
    assert counts == {"aba": 1, "aa": 1, "abba": 1}
    phrase = rk.PatternCount("New York", tokens="words", lowercase=True)
    assert named_features(phrase, "NEW YORK, new york") == {"new york": 2}


@every_route
def test_motifs_against_re(route):
    patterns = ["AC", "T.C", "G+A", "(AC|A)C?", "C*"]
    strings = random_strings(2, 5, 12, "ACGT")

    def listed(s):
        spans = list(itertools.combinations_with_replacement(range(len(s) + 1), 2))
        return {p: sum(bool(re.fullmatch(p, s[i:j])) for i, j in spans) for p in patterns}

    assert_allclose(
        rk.Motifs(patterns).gram(strings, route=route), dot_products([*map(listed, strings)])
    )


def test_motifs_take_iupac_codes():
    kernel = rk.Motifs(["tgaStca", "A[YG]N"], alphabet="dna")
    assert named_features(kernel, "TGACTCAGTGAGTCA") == {"⟨tgaStca⟩": 2, "⟨A[YG]N⟩": 3}


@pytest.mark.parametrize(
    ("rescale", "function"), [("sqrt", math.sqrt), ("log", math.log1p), ("presence", lambda c: 1)]
)
def test_rescaling(rescale, function):
    strings, kernel = random_strings(3, 8, 15), rk.NGram(2, rescale=rescale)
    rescaled = [{k: function(c) for k, c in ngrams(s, 2).items()} for s in strings]
    assert_allclose(kernel.gram(strings), dot_products(rescaled))
    with pytest.raises(ValueError, match="not rational"):
        kernel.gram(strings, route="reference")


def test_the_transducer_follows_set_params():
    kernel = rk.GappyNGram(2, decay=0.5)
    assert kernel.transducer.weight("cat", "ct") == 0.5
    assert kernel.set_params(decay=0.25).transducer.weight("cat", "ct") == 0.25


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rk.NGram(0), "n must be a whole number from 1 to 1000, got 0"),
        (lambda: rk.NGram((3, 1)), "shorter length first"),
        (lambda: rk.NGram(2.5), "got 2.5"),
        (lambda: rk.NGram(2, tokens="word"), "got 'word'"),
        (lambda: rk.NGram(2, lowercase="no"), "got 'no'"),
        (lambda: rk.NGram(2, rescale="root"), "got 'root'"),
        (lambda: rk.NGram(2, alphabet="protein", both_strands=True), "both_strands needs"),
        (lambda: rk.GappyNGram(2, decay=math.nan), "got nan"),
        (lambda: rk.GappedKmer(4, 6), "k must be a whole number from 1 to 4, got 6"),
        (lambda: rk.Mismatch(3, 1, alphabet=None), "alphabet must be"),
        (lambda: rk.Motifs("ACGT"), "non-empty list"),
        (lambda: rk.Motifs(["A", "A"]), "twice"),
        (lambda: rk.PatternCount("AZ", alphabet="dna"), "'Z', outside the DNA alphabet"),
        (lambda: rk.NGram(2).set_params(m=1), "Invalid parameter 'm'"),
    ],
)
def test_bad_parameters(make, message):
    with pytest.raises(ValueError, match=message):
        make()
