"""The part of a large training set that a kernel learns from."""

import numpy as np

from ..inputs.collection import Inputs
from ..runtime.errors import InputError


def fixed_sample(x: Inputs, most: int, strata: np.ndarray | None = None) -> np.ndarray:
    """Up to `most` sorted indices, the same every time, spread evenly over sorted `strata`."""
    if not len(x):
        raise InputError("X is empty; expected at least one input to learn from")
    order = np.random.RandomState(0).permutation(len(x))  # NumPy never changes this stream
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    return np.sort(order[np.linspace(0, len(x) - 1, min(most, len(x))).round().astype(int)])
