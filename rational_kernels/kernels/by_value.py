"""Kernel values that come from the user's own Python code, which is checked and not trusted."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..runtime.errors import InputError

Value = Callable[[Any, Any], Any]


def pair_by_pair(value: Value, x: list[Any], y: list[Any] | None, *, symmetric: bool) -> np.ndarray:
    """Unless the kernel is known to be `symmetric`, any asymmetry stays visible."""
    columns, mirror = x if y is None else y, symmetric and y is None
    matrix = np.empty((len(x), len(columns)))
    for i, row in enumerate(x):
        end = i + 1 if mirror else len(columns)
        matrix[i, :end] = [one_value(value, row, column) for column in columns[:end]]
        if mirror:
            matrix[:i, i] = matrix[i, :i]
    return matrix


def one_value(value: Value, x: Any, y: Any) -> float:
    number = result = value(x, y)
    if not isinstance(result, float):
        array = np.asarray(result)
        number = array.item() if array.size == 1 and array.dtype.kind in "biuf" else math.nan
    if not math.isfinite(number):
        raise InputError(
            f"the kernel's function gave {result!r:.40} for {x!r:.40} and {y!r:.40}; expected "
            "one finite real number"
        )
    return float(number)


def checked(values: Any, shape: tuple[int, ...], source: str) -> np.ndarray:
    """A copy, since the caller may overwrite it."""
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise InputError(
            f"{source} gave {array.dtype} of shape {array.shape}; expected finite real numbers of "
            f"shape {shape}"
        )
    return np.array(array, float, order="C")
