"""Distances in feature space, and the positive definite kernels that they give."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from wfst.interface import jit

from ..inputs.collection import Inputs
from ..inputs.vectors import near_origin, vectors
from ..runtime.checks import check_number
from ..runtime.errors import InputError
from ..runtime.run import Run
from .algebra import check_kernel
from .base import Kernel
from .elementwise import Derived, Elementwise, check_no_overflow, row_blocks
from .sampling import fixed_sample
from .vector import Linear

_MEDIAN_SAMPLE = 1000
_ROUNDING, _SURELY_NEGATIVE = 1e-14, -1e-9  # as shares of K(x, x) + K(y, y)


def squared_distances(kernel: Kernel, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
    """K(x, x) + K(y, y) − 2K(x, y), which is exactly 0 for equal inputs."""
    if isinstance(kernel, Linear):
        x, y = near_origin(x, y)
    matrix = kernel._gram(x, y, run)
    if y is None:
        rows = columns = matrix.diagonal().copy()
    else:
        rows, columns = kernel._diagonal(x, run), kernel._diagonal(y, run)

    def replace(part: slice) -> None:
        if (least := _to_squares(matrix[part], rows[part], columns)) < 0:
            raise InputError(
                f"a squared distance is {least:.6g}, so the {kernel._name} kernel is not positive "
                "definite and has no feature space to measure in"
            )

    run.each(replace, row_blocks(matrix))
    return matrix


@jit(_nrt=False)
def _to_squares(block: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> float:
    """Overwrite inner products, and return a square that is negative beyond rounding, or 0."""
    negative = 0.0
    for i in range(len(rows)):
        for j in range(len(columns)):
            total = rows[i] + columns[j]
            square = total - 2 * block[i, j]
            if square < _SURELY_NEGATIVE * abs(total):
                negative = square
            block[i, j] = 0.0 if square <= _ROUNDING * abs(total) < np.inf else square
    return negative


class Radial(Elementwise):
    """f(‖Φ(x) − Φ(y)‖²), where a subclass gives f as `_apply`."""

    def _operands(self, x: Inputs, unused: bool) -> Iterator[tuple[Kernel, Inputs]]:
        """`Linear` is left out: it gets the vectors once they are moved, so x·x may overflow."""
        if not isinstance(self._inner, Linear):
            yield from super()._operands(x, unused)
        elif len(x):
            vectors(x.root)  # refuses inputs of the wrong kind

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        return self._overwrite(squared_distances(self._inner, x, y, run), run)

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        self._inner._diagonal(x, run)  # refuses inputs of the wrong kind
        return np.full(len(x), self._apply(np.zeros(1))[0])


@dataclass(eq=False, repr=False)
class Distance(Radial):
    """‖Φ(x) − Φ(y)‖^power, between vectors or in the feature space of `kernel`.

    Args:
        kernel: A positive definite kernel, in whose feature space to measure. With None the inputs
            are vectors.
        power: Above 0. Power 1 is the metric, and 2 is K(x, x) + K(y, y) − 2K(x, y). Up to 2 the
            result is negative definite.

    Example:
        >>> import rational_kernels as rk
        >>> rk.Distance().value([0.0, 0.0], [3.0, 4.0])
        5.0
    """

    kernel: Kernel | None = None
    _: KW_ONLY
    power: float = 1.0

    is_pds = _has_norms = False

    @property
    def _is_nds(self) -> bool:
        return self.power <= 2 and self._inner.is_pds

    def _validate(self) -> None:
        super()._validate()
        check_number("power", self.power, above=0)

    def _apply(self, values: np.ndarray) -> np.ndarray:
        return values ** (self.power / 2)


@dataclass(eq=False, repr=False)
class Gaussian(Radial):
    """exp(−‖x − y‖² / 2σ²), between vectors or in the feature space of `kernel`.

    Args:
        sigma: The width σ, above 0, in the units of the distance. With None it is `sigma_`, and the
            kernel has no values until `fit`.
        kernel: A positive definite kernel, in whose feature space to measure. With None the inputs
            are vectors.

    Attributes:
        sigma_: After `fit` with `sigma=None`, the median of the non-zero distances among up to
            1,000 training inputs, or 1 if there are none.

    Example:
        >>> import rational_kernels as rk
        >>> round(rk.Gaussian(5.0).value([0.0, 0.0], [3.0, 4.0]), 4)  # exp(−1/2)
        0.6065
    """

    sigma: float | None = None
    _: KW_ONLY
    kernel: Kernel | None = None

    _learned = ("sigma_",)
    _has_norms = True

    @property
    def _width(self) -> float:
        if self.sigma is None and not hasattr(self, "sigma_"):
            raise InputError(
                "a Gaussian with sigma=None must first learn its width: call kernel.fit(X), or "
                "give sigma"
            )
        return float(self.sigma_ if self.sigma is None else self.sigma)

    def _validate(self) -> None:
        super()._validate()
        if self.sigma is not None:
            check_number("sigma", self.sigma, above=0)
        check_number("sigma_", getattr(self, "sigma_", 1.0), above=0)

    def _fit(self, x: Inputs, y: Any, run: Run) -> None:
        super()._fit(x, y, run)
        if self.sigma is None:
            squares = squared_distances(self._inner, x[fixed_sample(x, _MEDIAN_SAMPLE)], None, run)
            apart = squares[squares > 0]
            self.sigma_: float = float(np.median(np.sqrt(apart))) if len(apart) else 1.0

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        _ = self._width  # refuse before the inner kernel's work
        return super()._gram(x, y, run)

    def _apply(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values * max(-0.5 / self._width / self._width, -1e308))


@dataclass(eq=False, repr=False)
class Schoenberg(Derived):
    """K(x, x₀) + K(y, x₀) − K(x, y) − K(x₀, x₀), where x₀ is the input `origin`.

    It is positive definite exactly when K is negative definite.

    Args:
        kernel: K, such as a `Distance`. One that is known to be positive definite is refused.
        origin: x₀, an input of the kind that K takes.

    Example:
        >>> import rational_kernels as rk
        >>> rk.Schoenberg(rk.Distance(power=2), [0.0]).value([2.0], [3.0])  # 2 x·y
        12.0
    """

    kernel: Kernel
    origin: Any

    @property
    def is_pds(self) -> bool:
        return self.kernel._is_nds

    @property
    def _has_norms(self) -> bool:
        return self.is_pds

    def _validate(self) -> None:
        check_kernel("kernel", self.kernel)
        if self.kernel.is_pds:
            raise InputError(
                f"kernel must be negative definite, such as rk.Distance(k), got the positive "
                f"definite {self.kernel._name} kernel: the result would not be positive definite"
            )

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        rows = self._to_origin(x, run)
        columns = rows if y is None else self._to_origin(y, run)
        matrix = self.kernel._gram(x, y, run)
        for part in row_blocks(matrix):
            matrix[part] = check_no_overflow(self, rows[part, None] + columns - matrix[part])
        return matrix

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        return 2 * self._to_origin(x, run) - self.kernel._diagonal(x, run)

    def _to_origin(self, x: Inputs, run: Run) -> np.ndarray:
        """K(x, x₀) − K(x₀, x₀) / 2, worked out once for a collection."""

        def compute(inputs: Inputs) -> np.ndarray:
            origin = Inputs([self.origin])
            own = self.kernel._diagonal(origin, run)[0]
            return self.kernel._gram(origin, inputs, run)[0] - own / 2

        return x.numbers(("to origin", run.route, self._identity), compute)
