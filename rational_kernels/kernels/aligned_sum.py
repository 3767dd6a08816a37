"""A sum of kernels whose weights are learned from the labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import scipy.optimize

from svm.interface import check_column, encode_labels

from ..inputs.collection import Inputs
from ..runtime.checks import check_number
from ..runtime.errors import InputError, warn
from ..runtime.run import Run
from ..runtime.threads import serial_blas
from .algebra import Sum
from .sampling import fixed_sample

_SAMPLE = 2000
_MOST_VALUES = 50_000_000  # of all the terms' Gram matrices together


@dataclass(eq=False, repr=False)
class AlignedSum(Sum):
    """The sum, with non-negative weights, that has the best centred alignment with the labels.

    It has no values until `fit(X, y)`, which uses a fixed sample of up to 2,000 inputs. Floats in
    y are quantities; text, integers and booleans are classes.

    Args:
        kernels: A non-empty list of (name, kernel), as for `Sum`.

    Attributes:
        weights_: The weight of each kernel. They add up to 1.

    Example:
        >>> import rational_kernels as rk
        >>> kernel = rk.AlignedSum([("letters", rk.NGram(1)), ("pairs", rk.NGram(2))])
        >>> kernel.fit(["ab", "ab", "ba", "ba"], [0, 0, 1, 1]).weights_.tolist()
        [0.0, 1.0]
    """

    weights: Sequence[float] | None = field(default=None, init=False)

    _learned: ClassVar[tuple[str, ...]] = ("weights_",)

    @property
    def _weights(self) -> list[float]:
        if len(getattr(self, "weights_", ())) != len(self.kernels):
            raise InputError("an AlignedSum must first learn its weights: call kernel.fit(X, y)")
        return [*map(float, self.weights_)]

    def _validate(self) -> None:
        super()._validate()
        for weight in getattr(self, "weights_", ()):
            check_number("each of weights_", weight, least=0)

    def _fit(self, x: Inputs, y: Any, run: Run) -> None:
        if y is None:
            raise InputError("an AlignedSum learns its weights from labels, but y is None")
        labels = check_column("y", y, len(x))
        are_classes = labels.dtype.kind != "f"
        if are_classes:
            _, labels = encode_labels(labels, len(x))
        super()._fit(x, y, run)
        count = len(self.kernels)
        chosen = fixed_sample(x, min(_SAMPLE, math.isqrt(_MOST_VALUES // count)), labels)
        sample, labels = x[chosen], labels[chosen]
        grams, norms = np.empty((count, len(sample) ** 2)), np.empty(count)
        with serial_blas():
            for term, kernel in enumerate(self._parts()):
                grams[term], norms[term] = _centred_unit(kernel._gram(sample, None, run))
            if are_classes:
                ideal = np.equal.outer(labels, labels).astype(float)
            else:
                ideal = np.outer(labels - labels[0], labels - labels[0])
            weights = _nearest_mixture(grams, _centred_unit(ideal)[0]) / norms
        if not weights.any():
            warn("no kernel is aligned with the labels; using equal weights")
            weights = np.ones(count)
        self.weights_: np.ndarray = weights / weights.sum()


def _centred_unit(gram: np.ndarray) -> tuple[np.ndarray, float]:
    """HKH, flattened and divided by its norm, and that norm (infinite for a constant kernel)."""
    before = np.linalg.norm(gram)
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    norm = float(np.linalg.norm(gram))
    norm = norm if norm > 1e-12 * before else math.inf
    return np.divide(gram, norm, out=gram).ravel(), norm


def _nearest_mixture(grams: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The v ≥ 0 that minimises ‖vᵀ grams − target‖, found in the span of the rows."""
    values, directions = np.linalg.eigh(grams @ grams.T)
    kept = values > 1e-12
    if not kept.any():
        return np.zeros(len(grams))
    roots, basis = np.sqrt(values[kept]), directions[:, kept].T
    weights = scipy.optimize.nnls(roots[:, None] * basis, basis @ (grams @ target) / roots)[0]
    return np.where(weights > 1e-12, weights, 0.0)
