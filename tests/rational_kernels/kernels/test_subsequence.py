import itertools
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
from tests.support import needs
from tests.support.pairwise import random_strings

every_route = pytest.mark.parametrize("route", ["features", "pairwise", "reference"])


def naive(x, y, lengths, decay):
    def features(text):
        weights = Counter()
        for n in lengths:
            for places in itertools.combinations(range(len(text)), n):
                weights[tuple(text[i] for i in places)] += decay ** (places[-1] - places[0] + 1)
        return weights

    of_y = features(y)
    return sum(weight * of_y[key] for key, weight in features(x).items())


@every_route
def test_worked_values(route):
    gram = rk.Subsequence(3).gram(["ACGTAC", "ACTTAC"], route=route)
    assert gram.tolist() == [[0.0927734375, 0.0498046875], [0.0498046875, 0.13623046875]]
    pairs = rk.Subsequence(2, decay=0.3).gram(["cat"], ["car", "cat"], route=route)
    assert_allclose(pairs, [[0.3**4, 2 * 0.3**4 + 0.3**6]])


@every_route
@pytest.mark.parametrize(
    ("n", "value"), [(1, 0.8487), (2, 0.580), (3, 0.478), (4, 0.439), (5, 0.406)]
)
def test_values_of_the_paper(route, n, value):
    x, y = "science is organized knowledge", "wisdom is organized life"
    assert rk.Subsequence(n).normalized().value(x, y, route=route) == pytest.approx(value, abs=5e-4)


@every_route
@pytest.mark.parametrize(("shortest", "longest"), [(1, 1), (4, 4), (2, 4)])
def test_against_listing_the_subsequences(route, shortest, longest):
    X = random_strings(longest, 6, 9)
    expected = [[naive(x, y, range(shortest, longest + 1), 0.7) for y in X] for x in X]
    assert_allclose(rk.Subsequence((shortest, longest), decay=0.7).gram(X, route=route), expected)


@pytest.mark.parametrize("decay", [0.01, 0.5, 0.9])
def test_against_strkernels(decay):
    strkernels = pytest.importorskip("strkernels")
    lines = needs.data("protein/1.1.train.fasta").read_text().upper().split()
    X = np.array(lines[1::200])
    theirs = strkernels.SubsequenceStringKernel(normalizer=None, maxlen=5, ssk_lambda=decay)(X, X)
    assert_allclose(rk.Subsequence((1, 5), decay=decay).gram(X), theirs, rtol=1e-10)


@pytest.mark.parametrize("parameters", [{"n": 0}, {"n": (3, 2)}, {"decay": 0}, {"decay": "half"}])
def test_bad_parameters_are_named(parameters):
    with pytest.raises(ValueError, match=f"^{next(iter(parameters))} must"):
        rk.Subsequence(**parameters)
