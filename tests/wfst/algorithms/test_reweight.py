import math
from fractions import Fraction

import pytest

from tests.support.machines import RATIONAL
from wfst import BOOLEAN, LOG, MAX_TIMES, REAL, TROPICAL, Fst

TWO_WAYS = Fst.from_arcs([(0, 1, *"aa", 0.5), (0, 1, *"aa", 0.25), (0, 1, *"bb", 0)], finals=[1])


@pytest.mark.parametrize("via", [REAL, LOG, TROPICAL, MAX_TIMES], ids=repr)
def test_conversion_keeps_the_meaning(via):
    expected = {REAL: 0.75, LOG: -math.log(0.75), TROPICAL: math.log(2), MAX_TIMES: 0.5, BOOLEAN: 1}
    for semiring, weight in expected.items():
        converted = TWO_WAYS.to_semiring(via).to_semiring(semiring)
        assert converted.weight("a") == pytest.approx(weight)
        assert converted.weight("b") == converted.weight("") == semiring.zero


def test_mapping_leaves_zero_alone():
    assert TWO_WAYS.map_weights(lambda w: w + 1).finals == {1: 2}
    assert TWO_WAYS.map_weights(Fraction, semiring=RATIONAL).weight("a") == Fraction(3, 4)


def test_lossy_conversions_are_refused():
    with pytest.raises(ValueError, match="negative weight -1"):
        Fst.from_arcs([], finals={0: -1}).to_semiring(LOG)
    with pytest.raises(ValueError, match="cost 3000"):
        Fst.from_arcs([], finals={0: 3000}, semiring=LOG).to_semiring(REAL)
    with pytest.raises(ValueError, match="map_weights"):
        TWO_WAYS.to_semiring(RATIONAL)
