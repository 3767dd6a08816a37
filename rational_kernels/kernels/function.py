"""A kernel given as a Python function."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import scipy.sparse

from ..inputs.collection import Inputs
from ..inputs.vectors import check_same_size, vectors
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputTypeError
from ..runtime.run import Run
from .base import Kernel


@dataclass(eq=False, repr=False)
class FunctionKernel(Kernel):
    """function(x, y), called once for each pair of inputs of any kind. It cannot be saved.

    Args:
        function: Returns one finite real number.
        stationary: The inputs are numeric, and the kernel is function(x − y).
        definite: "positive" or "negative" if you know it to be so, and otherwise None. Your word is
            taken; `check_pds` and `check_nds` test it. Only "positive" can be normalised.

    Example:
        >>> import rational_kernels as rk
        >>> rk.FunctionKernel(min, definite="positive").gram([1, 2]).tolist()
        [[1.0, 1.0], [1.0, 2.0]]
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
        if self.stationary:
            check_same_size(x, y or x)
        return self._gram_by_value(x, y, run)

    def _arguments(self, x: Inputs) -> list[Any]:
        if not self.stationary:
            return list(x)
        rows = vectors(x).rows
        is_sparse = scipy.sparse.issparse(rows)
        return list(rows.toarray() if is_sparse else rows.reshape(len(x), *np.shape(x[0])))

    def _own_value(self, x: Any, y: Any) -> Any:
        return self.function(x - y) if self.stationary else self.function(x, y)
