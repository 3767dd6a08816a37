"""When two computed float weights count as one: within about 1e-9, which rounding never spans."""

from typing import Any

from ..semiring import Semiring
from ..weighted_loop import loop_helper

_GRID = 1.5 * 2.0**22  # adding it rounds to a multiple of 2⁻³⁰
_SPLIT = 2.0**23 + 1  # Veltkamp's constant for keeping 30 bits


def is_additive(semiring: Semiring) -> bool:
    """Whether weights are like costs, whose errors are absolute instead of relative."""
    return semiring.one == 0


@loop_helper
def rounded(weight: Any, additive: bool) -> Any:
    """A float cut to 30 bits, after the point if `additive`. Other weights are exact already."""
    if not isinstance(weight, float) or not abs(weight) < 1e300:
        return weight
    if additive:
        return (weight + _GRID) - _GRID
    scaled = weight * _SPLIT
    return scaled - (scaled - weight)
