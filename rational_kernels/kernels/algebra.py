"""Sums, multiples and normalisation: the operations that keep a kernel's features explicit."""

import copy
import itertools
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from wfst import EPSILON, Fst, Mark, remove_epsilon, union
from wfst.interface import jit

from ..inputs.collection import Inputs
from ..runtime.checks import check_number
from ..runtime.errors import InputError, InputTypeError, Parameter
from ..runtime.run import Run
from .base import Kernel
from .factored import FactoredKernel
from .sequence import SequenceKernel

_ROWS_PER_TASK = 256
_LEAST_NORM = 1e-300  # a smaller K(x, x) has lost digits
_SUSPECT = 1e-60  # a part's K(x, x) below this may underflow to 0 in a power or product


def check_kernel(name: str, value: Any) -> None:
    if not isinstance(value, Kernel):
        raise InputTypeError(f"{name} must be a kernel, such as rk.NGram(3), got {value!r:.60}")


def check_coefficient(name: str, value: Any) -> None:
    if check_number(name, value) < 0:
        raise InputError(
            f"{name} must be at least 0, got {value}: a negative multiple would not be positive "
            "definite"
        )


@dataclass(eq=False, repr=False)
class Combination(Kernel):
    """Several named kernels, whose parameters are reached as `name__parameter`.

    Args:
        kernels: A non-empty list of (name, kernel). Names are distinct and hold no "__". A part's
            parameters are reached as `name__parameter`.
    """

    kernels: Sequence[tuple[str, Kernel]]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name.

        Args:
            deep: Include each part as `name`, and its parameters as `name__parameter`.
        """
        params: dict[str, Any] = super().get_params(deep=False)
        for name, kernel in self.kernels if deep else ():
            params[name] = kernel
            params |= {f"{name}__{key}": value for key, value in kernel.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        self.kernels = params.pop("kernels", self.kernels)
        if any(name in params for name, _ in self.kernels):
            self.kernels = [(name, params.pop(name, kernel)) for name, kernel in self.kernels]
        return super().set_params(**params)

    def _validate(self) -> None:
        pairs = self.kernels if isinstance(self.kernels, list | tuple) else ()
        if not pairs or not all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs):
            raise InputError(f"kernels must be a list of (name, kernel), got {self.kernels!r:.60}")
        taken = set(self._get_param_names())
        for name, kernel in pairs:
            if not isinstance(name, str) or not name or "__" in name or name in taken:
                raise InputError(f"each kernel needs a name of its own without '__', got {name!r}")
            check_kernel(repr(name), kernel)
            taken.add(name)

    def _parts(self) -> list[Kernel]:
        return [kernel for _, kernel in self.kernels]

    @property
    def _matrices_held(self) -> int:
        """The running total is held while each later term is computed."""
        return max(part._matrices_held + (i > 0) for i, part in enumerate(self._parts()))


def with_distinct_names(pairs: Sequence[tuple[str, Kernel]]) -> list[tuple[str, Kernel]]:
    """A name that is taken, by another term or by a parameter of Sum, gains a number from 2 up.

    A repeated kernel is copied, so that setting one term's parameter cannot reach another.
    """
    named: dict[str, Kernel] = {}
    for name, kernel in pairs:
        candidates = (f"{name}{number if number > 1 else ''}" for number in itertools.count(1))
        free = next(c for c in candidates if c not in (*named, "kernels", "weights"))
        named[free] = copy.deepcopy(kernel) if any(kernel is k for k in named.values()) else kernel
    return list(named.items())


@dataclass(eq=False, repr=False)
class Sum(Combination):
    """Σ weight × kernel, with non-negative weights. This is what `+` and `2 * k` build.

    Args:
        (inherited Args)
        weights: A number of at least 0 for each kernel. None weighs them all by 1.

    Example:
        >>> import rational_kernels as rk
        >>> kernel = rk.Sum([("letters", rk.NGram(1)), ("pairs", rk.NGram(2))], weights=[1, 10])
        >>> kernel.value("ab", "abc"), kernel.get_params()["pairs__n"]
        (12.0, 2)
    """

    _: KW_ONLY
    weights: Sequence[float] | None = None

    @staticmethod
    def _of(terms: Sequence[tuple[float, Kernel]]) -> Kernel:
        """One flat sum, even where the terms are sums."""
        pairs: list[tuple[str, Kernel]] = []
        weights = []
        for factor, kernel in terms:
            check_coefficient("a kernel's weight", factor)
            is_sum = type(kernel) is Sum
            pairs += kernel.kernels if is_sum else [(kernel._name, kernel)]
            weights += [factor * weight for weight in (kernel._weights if is_sum else [1.0])]
        return Sum(with_distinct_names(pairs), weights=None if set(weights) == {1} else weights)

    @property
    def transducer(self) -> Fst:
        """T such that the sum is T ∘ T⁻¹. Each term first writes its name, to keep them apart."""
        branches, readings = [], set()
        for (name, kernel), weight in zip(self.kernels, self._weights, strict=True):
            is_raw = isinstance(kernel, FactoredKernel) and kernel._engine.formula.is_rational
            is_raw = is_raw and kernel.position_weights is None
            if not (is_raw or isinstance(kernel, Sum)):
                raise AttributeError(f"the term {name!r} is not a raw T∘T⁻¹, so the sum has no T")
            readings |= {leaf._engine.reading for _, leaf in kernel._leaves() or ()}
            tag = Fst.from_arcs([(0, 1, EPSILON, Mark(name), math.sqrt(weight))], finals=[1])
            branches.append(tag + (kernel._machine if is_raw else kernel.transducer))
        if len(readings) > 1:
            raise AttributeError("the terms read their inputs differently, so the sum has no T")
        return remove_epsilon(union(*branches)).trim()

    @property
    def _weights(self) -> list[float]:
        return [1.0] * len(self.kernels) if self.weights is None else [*map(float, self.weights)]

    def _used_parts(self) -> list[tuple[int, Kernel]]:
        return list(itertools.compress(super()._used_parts(), self._weights))

    @property
    def _is_nds(self) -> bool:
        return all(part._is_nds for part in self._parts())

    def _normalized_for_training(self) -> Kernel:
        """An unweighted sum of normalised kernels is not normalised again."""
        ready = all(kernel._is_normalized for kernel in self._parts())
        return self if ready and type(self) is Sum and self.weights is None else self.normalized()

    def _validate(self) -> None:
        super()._validate()
        if self.weights is not None:
            if np.ndim(self.weights) != 1 or len(self.weights) != len(self.kernels):
                raise InputError(f"expected {len(self.kernels)} weights, got {self.weights!r:.60}")
            for weight in self.weights:
                check_coefficient("a kernel's weight", weight)

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        total = None
        for number, kernel in self._used_parts():
            term = kernel._gram(x, y, run)
            if (weight := self._weights[number]) != 1:
                term *= weight
            total = term if total is None else np.add(total, term, out=total)
            del term  # free it before the next matrix is made
        return np.zeros((len(x), len(x if y is None else y))) if total is None else total

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        terms = zip(self._parts(), self._weights, strict=True)
        return sum((w * k._diagonal(x, run) for k, w in terms if w), np.zeros(len(x)))

    def _terms(self) -> list[tuple[str, SequenceKernel]] | None:
        leaves = []
        for name, kernel in self.kernels:
            if (own := kernel._terms()) is None:
                return None
            leaves += [(f"{name}__{inner}" if inner else name, leaf) for inner, leaf in own]
        return leaves

    def _leaf_scales(self, diagonals: np.ndarray, x: Inputs) -> np.ndarray:
        ends = np.cumsum([len(kernel._terms() or ()) for kernel in self._parts()])
        terms = zip(self._parts(), self._weights, np.split(diagonals, ends[:-1]), strict=True)
        return np.concatenate([math.sqrt(w) * k._leaf_scales(own, x) for k, w, own in terms])


@dataclass(eq=False, repr=False)
class Normalized(Kernel):
    """K(x, y) / √(K(x, x) K(y, y)), and 0 where either of those is 0.

    Args:
        kernel: K. Its K(x, x) must not be negative, and a distance is refused.

    Example:
        >>> import rational_kernels as rk
        >>> round(rk.Normalized(rk.NGram(1)).value("ab", "ac"), 6)
        0.5
    """

    kernel: Kernel

    _is_normalized = True

    @property
    def _raw(self) -> Kernel:
        return self.kernel._raw

    def _validate(self) -> None:
        check_kernel("kernel", self.kernel)
        if not self.kernel._has_norms:
            raise InputError(
                f"this {self.kernel._name} kernel is not known to be positive definite and its "
                "K(x, x) need not be positive, so it cannot be normalised; use ",
                Parameter("normalize", False),
            )

    def _parts(self) -> list[Kernel]:
        return [self.kernel]

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        matrix = self.kernel._gram(x, y, run)
        if y is None:
            rows = columns = self._inverse_norms(matrix.diagonal(), x)
        else:
            rows, columns = (self._inverse_norms(self.kernel._diagonal(z, run), z) for z in (x, y))
        parts = (slice(low, low + _ROWS_PER_TASK) for low in range(0, len(x), _ROWS_PER_TASK))
        run.each(lambda part: _scale(matrix[part], rows[part], columns), parts)
        if y is None:
            np.fill_diagonal(matrix, rows > 0)
        return matrix

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        return (self._inverse_norms(self.kernel._diagonal(x, run), x) > 0) * 1.0

    def _terms(self) -> list[tuple[str, SequenceKernel]] | None:
        return self.kernel._terms()

    def _leaf_scales(self, diagonals: np.ndarray, x: Inputs) -> np.ndarray:
        scales = self.kernel._leaf_scales(diagonals, x)
        return scales * self._inverse_norms((scales**2 * diagonals).sum(axis=0), x)

    def _inverse_norms(self, diagonal: np.ndarray, x: Inputs) -> np.ndarray:
        # Signed weights that cancel can leave a rounding error below zero.
        if diagonal.min(initial=0) < -1e-12 * max(1.0, diagonal.max(initial=0)):
            raise InputError(
                f"K(x, x) is {diagonal.min():.6g} for {x.name(int(diagonal.argmin()))}, so the "
                "kernel is not positive definite and cannot be normalised; use ",
                Parameter("normalize", False),
            )
        if len(tiny := np.flatnonzero(diagonal < _LEAST_NORM)):
            lost = (diagonal[tiny] > 0) | self._is_below(x[tiny], _SUSPECT)
            if lost.any():
                raise InputError(
                    f"K(x, x) for {x.name(tiny[lost][0])} is below the range of float64 "
                    f"({_LEAST_NORM:g}) without being 0, so it cannot be normalised; use larger "
                    "weights or shorter inputs"
                )
        return np.where(diagonal > 0, np.where(diagonal > 0, diagonal, 1.0) ** -0.5, 0.0)


@jit(_nrt=False)
def _scale(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    for i in range(len(rows)):
        for j in range(len(columns)):
            matrix[i, j] *= rows[i] * columns[j]  # in this order, symmetry is exact
