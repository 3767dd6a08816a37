import random

import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
from rational_kernels.engine.features.strands import treats_strands_alike
from tests.support.features import random_strings
from wfst import ANY, EPSILON, Fst, Mark

STRINGS = random_strings(0, 6, 14, "ACGT")
COMPLEMENTS = dict(zip("ACGT", "TGCA", strict=True))


def check(kernel, alike):
    assert treats_strands_alike(kernel._machine, kernel._alphabet.complement) == alike
    assert_allclose(
        kernel.gram(STRINGS, route="features"), kernel.gram(STRINGS, route="reference"), atol=1e-9
    )


@pytest.mark.parametrize(
    ("kernel", "alike"),
    [
        (rk.NGram((1, 4)), True),
        (rk.GappedKmer(5, 3), True),
        (rk.Mismatch(3, 1), True),
        (rk.GappyPair(1, 2), True),
        (rk.GappyNGram(2), True),
        (rk.PatternCount("GATC"), True),
        (rk.PatternCount("AC"), False),
        (rk.WeightedDegree(2), False),
        (rk.Motifs(["AC"]), False),
    ],
    ids=repr,
)
def test_the_catalogue(kernel, alike):
    check(kernel.set_params(both_strands=True), alike)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_transducer_united_with_its_reverse_complement(seed):
    rng = random.Random(seed)
    arcs = [(0, 0, ANY, EPSILON, 0.9), (3, 3, ANY, EPSILON, 1.0)]
    for source in (0, 1, 2) * 3:
        labels = rng.choice([*"ACGT", ANY]), rng.choice([*"ACGT", Mark("m"), EPSILON])
        arcs.append((source, rng.randint(source + 1, 3), *labels, rng.uniform(0.2, 1)))
    half = Fst.from_arcs(arcs, finals=[3])
    twin = half.reverse().map_labels(COMPLEMENTS)
    check(rk.RationalKernel(half | twin, both_strands=True), True)
    check(
        rk.RationalKernel(half | twin.map_weights(lambda w: w * 1.000001), both_strands=True), False
    )
