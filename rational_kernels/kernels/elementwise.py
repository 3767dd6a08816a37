"""Kernels that apply a function to each value of another kernel."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.preprocessing import PolynomialFeatures

from ..inputs.collection import Inputs, as_inputs
from ..inputs.vectors import vectors
from ..runtime.checks import check_int, check_number
from ..runtime.errors import InputError
from ..runtime.run import Run
from .algebra import check_coefficient, check_kernel
from .base import Kernel
from .vector import Linear

_VALUES_PER_TASK = 1 << 16  # temporaries of this size stay in the processor's cache


def row_blocks(matrix: np.ndarray) -> list[slice]:
    step = max(1, _VALUES_PER_TASK * len(matrix) // matrix.size)
    return [slice(low, low + step) for low in range(0, len(matrix), step)]


def check_no_overflow(kernel: Kernel, values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InputError(
            f"the values of the {kernel._name} kernel overflow; scale its inputs down, or "
            "normalise the kernels that it is built from"
        )
    return values


class Derived(Kernel):
    """Built on the kernel in its parameter `kernel`, where None stands for x·y."""

    kernel: Kernel | None

    @property
    def _inner(self) -> Kernel:
        return Linear() if self.kernel is None else self.kernel

    def _validate(self) -> None:
        check_kernel("kernel", self._inner)

    def _parts(self) -> list[Kernel]:
        return [self._inner]


class Elementwise(Derived):
    """f(K(x, y)), where a subclass gives f as `_apply`."""

    def _apply(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        return self._overwrite(self._inner._gram(x, y, run), run)

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        return self._overwrite(np.array(self._inner._diagonal(x, run)), replace(run, threads=1))

    def _overwrite(self, values: np.ndarray, run: Run) -> np.ndarray:
        def apply(part: slice) -> None:
            with np.errstate(over="ignore", invalid="ignore"):
                values[part] = check_no_overflow(self, self._apply(values[part]))

        run.each(apply, row_blocks(values))
        return values


@dataclass(eq=False, repr=False)
class Polynomial(Elementwise):
    """(scale × x·y + offset)^degree. With `kernel`, its values take the place of x·y.

    Args:
        degree: A whole number from 1 to 1,000.
        scale: The factor on x·y, at least 0.
        offset: The constant, at least 0. With 0 there are no terms of lower degree.
        kernel: A kernel whose values take the place of x·y. With None the inputs are vectors.

    Example:
        >>> import rational_kernels as rk
        >>> rk.Polynomial(2).value([1.0, 2.0], [3.0, 4.0])  # (11 + 1)²
        144.0
    """

    degree: int = 2
    _: KW_ONLY
    scale: float = 1.0
    offset: float = 1.0
    kernel: Kernel | None = None

    def features(self, X: Any) -> np.ndarray:
        """The dense matrix Φ with ΦΦᵀ = K, which has a column for each monomial.

        There are C(N + degree, degree), in the order 1, x₁, x₂, x₁², x₁x₂, x₂², ...

        Args:
            X: At least one vector of N numbers. `kernel` must be None or `Linear`.
        """
        if not isinstance(self._inner, Linear):
            raise InputError(
                f"features needs vectors, but this acts on the {self._inner._name} kernel; use "
                "rk.MercerFeatures"
            )
        x = as_inputs(X)
        if not len(x):
            raise InputError("X is empty; expected at least one vector")
        rows = vectors(x).rows
        count = math.comb(rows.shape[1] + self.degree, self.degree)
        if 8 * count * (len(x) + rows.shape[1]) > Run.of().memory:
            raise InputError(
                f"degree {self.degree} on {rows.shape[1]:,} numbers has too many features to list "
                f"for {len(x):,} inputs; use gram or rk.MercerFeatures"
            )
        rows = rows.toarray() if scipy.sparse.issparse(rows) else rows
        monomials = PolynomialFeatures(self.degree).set_output(transform="default").fit(rows)
        powers = monomials.powers_
        rest = self.degree - powers.sum(axis=1)
        log_factorial = np.array([math.lgamma(n + 1) for n in range(self.degree + 1)])
        log_ways = log_factorial[-1] - log_factorial[rest] - log_factorial[powers].sum(axis=1)
        with np.errstate(over="ignore", invalid="ignore"):
            factors = np.exp(log_ways / 2) * math.sqrt(self.offset) ** rest
            values = monomials.transform(math.sqrt(self.scale) * rows) * factors
        return check_no_overflow(self, values)

    def _validate(self) -> None:
        super()._validate()
        if isinstance(self.degree, Real) and (self.degree < 0 or self.degree % 1):
            raise InputError(
                f"degree must be a positive whole number, got {self.degree}: other powers of a "
                "kernel need not be positive definite"
            )
        check_int("degree", self.degree, 1)
        check_coefficient("scale", self.scale)
        check_coefficient("offset", self.offset)

    def _apply(self, values: np.ndarray) -> np.ndarray:
        base = self.scale * values + self.offset
        return math.prod([base] * (self.degree - 1), start=base)  # several times as fast as pow


@dataclass(eq=False, repr=False, kw_only=True)
class Sigmoid(Elementwise):
    """tanh(scale × x·y + offset), which is not positive definite, even for positive parameters.

    Args:
        scale: The factor on x·y, of either sign.
        offset: The constant, of either sign. If it or `scale` is negative, the kernel cannot be
            normalised.
        kernel: A kernel whose values take the place of x·y. With None the inputs are vectors.

    Example:
        >>> import rational_kernels as rk
        >>> round(rk.Sigmoid(scale=0.5).value([1.0], [2.0]), 4)  # tanh(1)
        0.7616
    """

    scale: float = 1.0
    offset: float = 0.0
    kernel: Kernel | None = None

    is_pds = False

    @property
    def _has_norms(self) -> bool:
        return self.scale >= 0 and self.offset >= 0 and self._inner._has_norms

    def _validate(self) -> None:
        super()._validate()
        check_number("scale", self.scale)
        check_number("offset", self.offset)

    def _apply(self, values: np.ndarray) -> np.ndarray:
        return np.tanh(self.scale * values + self.offset)


@dataclass(eq=False, repr=False)
class PowerSeries(Elementwise):
    """Σ coefficients[n] × K(x, y)ⁿ, from n = 0, with no negative coefficient.

    Args:
        kernel: K.
        coefficients: One or more numbers of at least 0, the constant first.
        radius: If these are the first terms of an infinite series, its radius of convergence, above
            0. A value of K that is not inside it is an error.

    Example:
        >>> import rational_kernels as rk
        >>> rk.PowerSeries(rk.NGram(1), [1, 0, 0.5]).value("ab", "ab")  # 1 + 0.5 × 2²
        3.0
    """

    kernel: Kernel
    coefficients: Sequence[float]
    _: KW_ONLY
    radius: float | None = None

    def _validate(self) -> None:
        super()._validate()
        terms = np.asarray(self.coefficients, object)
        if terms.ndim != 1 or not len(terms):
            raise InputError(f"coefficients must list numbers, got {self.coefficients!r:.60}")
        for power, coefficient in enumerate(terms):
            check_coefficient(f"coefficients[{power}]", coefficient)
        if self.radius is not None:
            check_number("radius", self.radius, above=0)

    def _apply(self, values: np.ndarray) -> np.ndarray:
        if self.radius is not None and (largest := np.abs(values).max()) >= self.radius:
            raise InputError(
                f"the kernel reaches {largest:.6g}, which is not inside the radius of convergence "
                f"{self.radius:g}; normalise it and scale it down"
            )
        return np.polynomial.polynomial.polyval(values, np.asarray(self.coefficients, float))


@dataclass(eq=False, repr=False)
class Exp(Elementwise):
    """exp(scale × K(x, y)).

    Args:
        kernel: K.
        scale: At least 0 for a positive definite K, and at most 0 for a negative definite one, such
            as a `Distance`. Either way the result is positive definite.

    Example:
        >>> import rational_kernels as rk
        >>> round(rk.Exp(rk.Distance(), scale=-1).value([0.0], [1.0]), 4)
        0.3679
    """

    kernel: Kernel
    _: KW_ONLY
    scale: float = 1.0

    _has_norms = True

    @property
    def is_pds(self) -> bool:
        return self.kernel.is_pds if self.scale >= 0 else self.kernel._is_nds

    def _validate(self) -> None:
        check_kernel("kernel", self.kernel)
        scale = check_number("scale", self.scale)
        if scale and not self.is_pds and (self.kernel.is_pds or self.kernel._is_nds):
            sign = "positive" if scale < 0 else "negative"
            raise InputError(
                f"scale must be {sign} for a {sign} definite kernel, got {self.scale}: the "
                "result would not be positive definite"
            )

    def _apply(self, values: np.ndarray) -> np.ndarray:
        return np.exp(self.scale * values)
