import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
from rational_kernels.kernels.substitution import scores_of
from tests.support.pairwise import LOOPS, random_strings, use_loop

BLOSUM62 = scores_of("blosum62")
AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"


def by_listing_alignments(x, y, opening, extension, beta):
    def gaps(places):
        sizes = [b - a - 1 for a, b in itertools.pairwise(places)]
        return sum(opening + (size - 1) * extension for size in sizes if size)

    total = 0
    for n in range(min(len(x), len(y)) + 1):
        for a, b in itertools.product(*(itertools.combinations(range(len(s)), n) for s in (x, y))):
            score = sum(BLOSUM62.get((x[i], y[j]), -math.inf) for i, j in zip(a, b, strict=True))
            total += math.exp(beta * (score - gaps(a) - gaps(b)))
    return total


def by_logarithms(x, y, opening=11, extension=1, beta=0.5):
    """The recurrence of the paper, a row at a time."""
    add, d, e = np.logaddexp, -beta * opening, -beta * extension
    aligned = x_gap = y_gap = np.full(len(y) + 1, -np.inf)
    total, slope = 0.0, e * np.arange(len(y))
    for a in x:
        before = add.reduce([np.zeros(len(y) + 1), aligned, x_gap, y_gap])[:-1]
        x_gap = add(aligned + d, x_gap + e)
        aligned = np.append(-np.inf, before + [beta * BLOSUM62[a, b] for b in y])
        y_gap = np.append(-np.inf, add.accumulate(add(aligned, x_gap)[:-1] + d - slope) + slope)
        total = add(total, add.reduce(aligned))
    return total


@pytest.mark.parametrize("route", ["pairwise", "reference"])
def test_against_listing_the_alignments(route):
    X = [*random_strings(3, 4, 6, "AWCHK"), "", "WXW"]
    expected = np.array([[by_listing_alignments(x, y, 3, 0.5, 0.4) for y in X] for x in X])
    kernel = rk.LocalAlignment(gap_open=3, gap_extend=0.5, beta=0.4)
    with pytest.warns(UserWarning, match="outside the protein alphabet"):
        assert_allclose(kernel.gram(X, route=route), np.log(expected), rtol=1e-12)
        assert_allclose(kernel.set_params(log=False).gram(X, route=route), expected, rtol=1e-12)


@pytest.mark.parametrize("loop", LOOPS)
def test_exact_where_the_plain_value_overflows(loop, monkeypatch):
    use_loop(monkeypatch, loop)
    short, long = random_strings(0, 1, 350, AMINO_ACIDS, 350) + random_strings(
        1, 1, 800, AMINO_ACIDS, 800
    )
    X = [short + long, long + short, short[:50]]  # the second shared part outweighs the first
    expected = [[by_logarithms(X[0], y) for y in X]]
    assert expected[0][1] > 2000
    assert_allclose(rk.LocalAlignment().gram(X[:1], X), expected, rtol=1e-12)
    with pytest.raises(ValueError, match="overflows float64"):
        rk.LocalAlignment(log=False).value(short, short)


def test_a_large_beta_gives_the_smith_waterman_score():
    # AWGHE against AW-HE: 4 + 11 - 8 + 8 + 5.
    kernel = rk.LocalAlignment(gap_open=8, gap_extend=8, beta=50)
    assert kernel.value("HEAGAWGHEE", "pawheae") / 50 == pytest.approx(20, abs=0.02)


def test_blosum62():
    assert len(BLOSUM62) == 400
    diagonal = [BLOSUM62[a, a] for a in AMINO_ACIDS]
    assert diagonal == [4, 5, 6, 6, 9, 5, 5, 6, 8, 4, 4, 5, 5, 6, 7, 4, 5, 11, 7, 4]
    assert (BLOSUM62["F", "Y"], BLOSUM62["Y", "F"], BLOSUM62["W", "D"]) == (3, 3, -4)


@pytest.mark.parametrize(
    "matrix", [{("a", "a"): 2, ("a", "b"): -1, ("b", "b"): 3}, "# note\n a b\na 2 -1\nb -1 3\n"]
)
def test_a_matrix_of_ones_own_is_used_and_saved(matrix):
    kernel = rk.Kernel.from_json(rk.LocalAlignment(matrix=matrix, beta=1).to_json())
    assert kernel.value("ab", "B") == pytest.approx(math.log(1 + math.exp(-1) + math.exp(3)))
    assert not kernel.is_pds


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"matrix": "blosum26"}, "matrix must be 'blosum62'"),
        ({"matrix": np.eye(20)}, "matrix must be 'blosum62'"),
        ({"matrix": {"A": {"A": 1}}}, "keyed by pairs"),
        ({"matrix": {("A", "A"): math.nan}}, "finite number"),
        ({"matrix": {("A", "C"): 1}}, r"no score for \('A', 'A'\)"),
        ({"matrix": "A\nA 1 2"}, "row 'A' must hold at most 1 numbers"),
        ({"gap_open": -11}, "gap_open must be .* at least 0"),
        ({"beta": 0}, "beta must be"),
        ({"beta": 100}, "lower beta"),
        ({"both_strands": True}, "both_strands needs"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        rk.LocalAlignment(**parameters)
