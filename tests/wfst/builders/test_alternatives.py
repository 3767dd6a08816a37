import itertools
import math

import numpy as np
import pytest

import wfst
from wfst import EPSILON, LOG


def test_nbest_sums_repeats_and_normalises():
    lattice = wfst.from_nbest([("a b", 2), (["a", "c"], 4), ("a  b", 3), ("", 1), ("d", 0)])
    weights = [lattice.weight(tokens) for tokens in (["a", "b"], ["a", "c"], [], ["d"])]
    assert weights == pytest.approx([0.5, 0.4, 0.1, 0])


def test_nbest_costs_far_beyond_the_range_of_probabilities():
    lattice = wfst.from_nbest({"yes": 30_000, "no": 30_010}, semiring=LOG, scale=0.1)
    assert math.exp(-lattice.weight(["yes"])) == pytest.approx(1 / (1 + math.exp(-1)))


@pytest.mark.parametrize(("normalize", "expected"), [(True, 0.6), (False, 3)])
def test_nbest_scale_is_a_power(normalize, expected):
    lattice = wfst.from_nbest({"yes": 9, "no": 4}, scale=0.5, normalize=normalize)
    assert lattice.weight(["yes"]) == pytest.approx(expected)


def test_confusion_network_multiplies_slots_and_skips_epsilon():
    network = wfst.confusion_network([{"a": 3, EPSILON: 1}, [("a", 0.5), (EPSILON, 0.5)]])
    assert [network.weight("a" * n) for n in range(3)] == pytest.approx([0.125, 0.5, 0.375])


def test_confusion_network_of_costs():
    network = wfst.confusion_network([{"a": 1, "b": 2}, {"c": 4}], semiring=LOG, normalize=False)
    assert network.weight("bc") == pytest.approx(6)


def test_profile_weighs_a_string_by_its_columns():
    counts = np.array([[1, 3, 0], [2, 2, 4]])
    raw, normalised = wfst.profile(counts, "xyz", normalize=False), wfst.profile(counts, "xyz")
    for i, j in itertools.product(range(3), repeat=2):
        text, product = "xyz"[i] + "xyz"[j], counts[0, i] * counts[1, j]
        assert (raw.weight(text), normalised.weight(text)) == pytest.approx((product, product / 32))


def test_iupac_codes_and_their_complements_agree():
    def bases(code):
        return {arc.input for arc in wfst.iupac(code).arcs()}

    complement = dict(zip("ACGT", "TGCA", strict=True))
    for code, opposite in zip("ACRKBDSWN", "TGYMVHSWN", strict=True):
        assert {complement[base] for base in bases(code)} == bases(opposite)
    assert [bases(code) for code in "RKSBD"] == [set(s) for s in ("AG", "GT", "CG", "CGT", "AGT")]


def test_iupac_reads_case_rna_and_gaps():
    assert wfst.iupac("a-uRn.").weight("ATGC") == pytest.approx(1 / 8)
    assert wfst.iupac("").weight("") == 1


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: wfst.from_nbest([]), "at least one alternative"),
        (lambda: wfst.from_nbest(["a b"]), r"hypotheses\[0\] must be \(hypothesis, weight\)"),
        (lambda: wfst.from_nbest({"a": -2.5}), "semiring=LOG takes costs"),
        (lambda: wfst.from_nbest({"a": "0.5"}), "not a number"),
        (lambda: wfst.from_nbest({"a": math.nan}, semiring=LOG), "not a cost"),
        (lambda: wfst.from_nbest({"a": 1}, scale=0), "scale must be"),
        (lambda: wfst.from_nbest({"a": 1}, semiring=wfst.BOOLEAN), "must be REAL"),
        (lambda: wfst.confusion_network([{"a": 1}, {"b": 0}]), r"slots\[1\] needs"),
        (lambda: wfst.profile([[1, 2]], "abc"), r"shape \(1, 2\)"),
        (lambda: wfst.profile([[1, -2]], "ab"), r"matrix\[0, 1\] is -2"),
        (lambda: wfst.profile([[1, 2], [0, 0]], "ab"), "row 1"),
        (lambda: wfst.profile([[1, 2]], "aab"), "each column once"),
        (lambda: wfst.profile([[1, 2]], {"a", "b"}), "in order"),
        (lambda: wfst.iupac("ACXG"), "'X' at position 2"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
