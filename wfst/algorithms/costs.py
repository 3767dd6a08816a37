"""Read weights as costs, for the algorithms that rank paths or need their probabilities."""

import numpy as np

from ..errors import InputError
from ..fst import Fst
from ..semiring import BUILT_IN, LOG, MAX_TIMES, REAL, TROPICAL, Semiring

_SMALLEST_SAFE = 1e-290  # below it, a few more products would lose digits to underflow


def has_costs(fst: Fst) -> bool:
    """Whether every weight is known to stand for a mass p ≥ 0, and so for the cost −ln p."""
    if fst._semiring is REAL:
        return bool(fst._weights.min(initial=0) >= 0 and fst._finals.min(initial=0) >= 0)
    return fst._semiring in BUILT_IN.values()


def as_costs(fst: Fst, what: str, semiring: Semiring = LOG) -> Fst:
    """`fst` in LOG or TROPICAL, with the same arcs in the same order."""
    if has_costs(fst):
        return fst.to_semiring(semiring)
    if fst._semiring is REAL:
        lowest = min(fst._weights.min(initial=0), fst._finals.min(initial=0))
        raise InputError(
            f"{what} reads real weights as probabilities, but one is negative ({lowest}); "
            "use map_weights(abs) to go by magnitude"
        )
    raise InputError(
        f"{what} cannot read weights of the {fst._semiring.name} semiring as probabilities or "
        "costs; convert them with map_weights(function, semiring=wfst.REAL)"
    )


def as_selective(fst: Fst, what: str) -> Fst:
    """`fst`, arc for arc, in a semiring whose ⊕ picks the better of two weights."""
    if fst._semiring in BUILT_IN.values():
        return as_costs(fst, what, TROPICAL)
    fst._semiring.require("selective", what)
    return fst


def out_of_range(semiring: Semiring, products: np.ndarray) -> bool:
    """Whether some of these products of non-zero weights are too small or large for float64."""
    if semiring not in (REAL, MAX_TIMES) or not len(products):
        return False
    sizes = np.abs(products)
    return not _SMALLEST_SAFE < sizes.min() <= sizes.max() < 1 / _SMALLEST_SAFE


def in_log_domain(fst: Fst, what: str) -> Fst:
    """A REAL or MAX_TIMES machine with the same sums over paths, safe from underflow."""
    if not has_costs(fst):
        raise InputError(
            f"{what} met path weights beyond the range of float64, and negative weights rule out "
            "the log domain; rescale them with map_weights"
        )
    return fst.to_semiring(TROPICAL if fst._semiring.selective else LOG)
