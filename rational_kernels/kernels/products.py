"""Products of kernels, on the same input or on the parts of a tuple."""

from dataclasses import dataclass

import numpy as np

from ..inputs.collection import Inputs
from ..runtime.run import Run
from .algebra import Combination, with_distinct_names
from .base import Kernel
from .elementwise import check_no_overflow


@dataclass(eq=False, repr=False)
class Product(Combination):
    """K₁(x, y) × K₂(x, y) × ... This is what `*` builds from two kernels.

    Args:
        (inherited Args)

    Example:
        >>> import rational_kernels as rk
        >>> rk.Product([("a", rk.NGram(1)), ("b", rk.NGram(2))]).value("abc", "abc")  # 3 × 2
        6.0
    """

    @staticmethod
    def _of(*factors: Kernel) -> Kernel:
        """One flat product, even where the factors are products."""
        pairs: list[tuple[str, Kernel]] = []
        for kernel in factors:
            pairs += kernel.kernels if type(kernel) is Product else [(kernel._name, kernel)]
        return Product(with_distinct_names(pairs))

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        def term(factor: int) -> np.ndarray:
            columns = None if y is None else self._inputs_of(factor, y)
            return self._parts()[factor]._gram(self._inputs_of(factor, x), columns, run)

        total = term(0)
        for factor in range(1, len(self.kernels)):
            self._multiply(total, term(factor))
        return total

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        total = np.ones(len(x))
        for factor, kernel in enumerate(self._parts()):
            self._multiply(total, kernel._diagonal(self._inputs_of(factor, x), run))
        return total

    def _is_below(self, x: Inputs, limit: float) -> np.ndarray:
        """Not where a factor is truly 0, however small the others are."""
        below = super()._is_below(x, limit)
        for factor, kernel in self._used_parts() if below.any() else ():
            own = self._inputs_of(factor, x)
            below &= (kernel._diagonal(own, Run.of()) != 0) | kernel._is_below(own, limit)
        return below

    def _multiply(self, total: np.ndarray, factor: np.ndarray) -> None:
        with np.errstate(over="ignore"):
            check_no_overflow(self, np.multiply(total, factor, out=total))


@dataclass(eq=False, repr=False)
class TensorProduct(Product):
    """K₁(x₁, y₁) × K₂(x₂, y₂) × ... on tuples, or on the rows of a table with a column each.

    The first kernel reads the first part of each input, and so on.

    Args:
        (inherited Args)

    Example:
        >>> import rational_kernels as rk
        >>> kernel = rk.TensorProduct([("text", rk.NGram(1)), ("size", rk.Linear())])
        >>> kernel.value(("ab", 2.0), ("bc", 3.0))
        6.0
    """

    def _inputs_of(self, part: int, x: Inputs) -> Inputs:
        return x.columns([name for name, _ in self.kernels])[part]
