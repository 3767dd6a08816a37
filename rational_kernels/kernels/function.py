"""A kernel given as a Python function."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import scipy.sparse

from ..inputs.collection import Inputs
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputError, InputTypeError
from ..runtime.run import Run
from .base import Kernel
from .vector import check_same_size, vectors


@dataclass(eq=False, repr=False)
class FunctionKernel(Kernel):
    """function(x, y), called once for each pair of inputs of any kind. It cannot be saved.

    stationary: the inputs are numeric, and the kernel is function(x − y).
    definite: "positive" or "negative", if you know it to be so. Your word is taken;
        `check_pds` and `check_nds` test it.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    stationary: bool = False
    definite: str | None = None

    _name = "function"

    @property
    def is_pds(self) -> bool:
        return self.definite == "positive"

    @property
    def _is_nds(self) -> bool:
        return self.definite == "negative"

    @property
    def _has_norms(self) -> bool:
        return self.is_pds

    def _validate(self) -> None:
        if not callable(self.function):
            raise InputTypeError(f"function must be a Python function, got {self.function!r:.60}")
        check_flag("stationary", self.stationary)
        check_choice("definite", self.definite, (None, "positive", "negative"))

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        other = x if y is None else y
        if self.stationary:
            check_same_size(vectors(x), vectors(other))
        columns = self._arguments(other)
        matrix = np.empty((len(x), len(other)))
        mirror = y is None and self.definite is not None  # else asymmetry must stay visible
        for i, row in enumerate(self._arguments(x)):
            end = i + 1 if mirror else len(columns)
            matrix[i, :end] = [self._call(row, column) for column in columns[:end]]
            if mirror:
                matrix[:i, i] = matrix[i, :i]
        return matrix

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        def compute(inputs: Inputs) -> tuple[np.ndarray, Any]:
            values = np.array([self._call(item, item) for item in self._arguments(inputs)])
            return values, self.function  # which may be unhashable; this keeps its id in use

        values, _ = x.root.cached(("diagonal", id(self.function), self.stationary), compute)
        return values[x.indices]

    def _arguments(self, x: Inputs) -> list[Any]:
        def numeric(inputs: Inputs) -> list[Any]:
            rows = vectors(inputs)
            if scipy.sparse.issparse(rows):
                return list(rows.toarray())
            return list(rows.reshape(len(inputs), *np.shape(inputs[0])))

        return x.cached(("arguments", self.stationary), numeric if self.stationary else list)

    def _call(self, x: Any, y: Any) -> float:
        result = self.function(x - y) if self.stationary else self.function(x, y)
        value = result
        if not isinstance(result, float):
            array = np.asarray(result)
            value = array.item() if array.size == 1 and array.dtype.kind in "biuf" else math.nan
        if not math.isfinite(value):
            raise InputError(
                f"the kernel's function gave {result!r:.40} for {x!r:.40} and {y!r:.40}; expected "
                "one finite real number"
            )
        return float(value)
