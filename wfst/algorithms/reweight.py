"""Change a machine's weights, or the semiring they are read in."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError
from ..fst import Fst
from ..semiring import BOOLEAN, BUILT_IN, LOG, TROPICAL, Semiring, check_is_semiring


def map_weights(fst: Fst, function: Callable[[Any], Any], semiring: Semiring | None) -> Fst:
    target = fst._semiring if semiring is None else semiring
    check_is_semiring(target)
    return _converted(fst, target, lambda weights: target.array(map(function, weights.tolist())))


def to_semiring(fst: Fst, semiring: Semiring) -> Fst:
    check_is_semiring(semiring)
    source = fst._semiring
    if semiring == source:
        return fst
    if semiring is BOOLEAN or source is BOOLEAN:
        return _converted(fst, semiring, lambda weights: semiring.full(len(weights), semiring.one))
    if not {source, semiring} <= set(BUILT_IN.values()):
        raise InputError(
            f"no conversion from the {source.name} to the {semiring.name} semiring is known; "
            "give one with map_weights(function, semiring=...)"
        )
    from_costs, to_costs = source in (LOG, TROPICAL), semiring in (LOG, TROPICAL)
    if from_costs and to_costs:
        return fst._replace(semiring=semiring)

    def convert(weights: np.ndarray) -> np.ndarray:
        if not from_costs:
            if (weights < 0).any():
                raise InputError(
                    f"the {semiring.name} semiring has no negative weight {weights.min()}"
                )
            return 0.0 - np.log(weights) if to_costs else weights
        with np.errstate(over="ignore", under="ignore"):
            masses = np.exp(-weights)
        lost = (masses == 0) | np.isinf(masses)
        if lost.any():
            raise InputError(
                f"the cost {weights[lost][0]} is beyond float64 as a {semiring.name} weight; "
                "normalise the machine with wfst.push_weights first, or keep it in LOG"
            )
        return masses

    return _converted(fst, semiring, convert)


def _converted(fst: Fst, semiring: Semiring, convert: Callable[[np.ndarray], np.ndarray]) -> Fst:
    """Zero stays zero, so that no state becomes final by accident."""

    def column(weights: np.ndarray) -> np.ndarray:
        present = fst._semiring.is_nonzero(weights)
        if present.all():
            return convert(weights)
        result = semiring.zeros(len(weights))
        result[present] = convert(weights[present])
        return result

    return fst._replace(weights=column(fst._weights), finals=column(fst._finals), semiring=semiring)
