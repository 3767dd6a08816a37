"""Which route computes T ∘ T⁻¹ soonest."""

import numpy as np

from wfst import Fst
from wfst.batch import Batch

from ..execution import Run
from . import features
from .plan import InfiniteFeaturesError, analyse
from .walk import outputs_of_cyclic_inputs


def choose(transducer: Fst, x: Batch, y: Batch | None, route: str, *, diagonal: bool) -> str:
    if route != "auto":
        return route
    return "features" if _has_features(transducer, [x] if y is None else [x, y]) else "reference"


def feature_cost(transducer: Fst, batch: Batch, *, only_route: bool) -> features.Cost | None:
    """What the features of a training set take, or None if a model is better off without them."""
    if only_route or choose(transducer, batch, None, "auto", diagonal=False) == "features":
        return features.estimate(transducer, batch)
    return None


def pairwise_gram(transducer: Fst, x: Batch, y: Batch | None, run: Run) -> np.ndarray:
    raise NotImplementedError


def pairwise_diagonal(transducer: Fst, x: Batch, run: Run) -> np.ndarray:
    raise NotImplementedError


def _has_features(transducer: Fst, batches: list[Batch]) -> bool:
    try:
        machine = analyse(transducer).machine
        for batch in batches:
            outputs_of_cyclic_inputs(machine, batch)
    except InfiniteFeaturesError:
        return False
    return True
