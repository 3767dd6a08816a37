"""The interface that every kernel shares."""

from __future__ import annotations

import os
from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from ..engine import tiles
from ..inputs.collection import Inputs, as_inputs
from ..runtime.errors import InputError
from ..runtime.run import DEFAULT_MEMORY, Run

if TYPE_CHECKING:
    from .factored import FactoredKernel


class Kernel(BaseEstimator):
    """A function K(x, y), evaluated on pairs of inputs or on whole collections.

    Kernels clone, pickle and expose their parameters as scikit-learn estimators do.
    """

    # A subclass is a dataclass(eq=False, repr=False) that defines `_gram` and `_diagonal`.

    _name: ClassVar[str]  # in SPECs and in JSON
    _learned: ClassVar[tuple[str, ...]] = ()  # the attributes that `_fit` sets, which are saved
    __array_ufunc__ = None  # so that a NumPy number times a kernel reaches __rmul__

    def __post_init__(self) -> None:
        self._validate()

    @property
    def is_pds(self) -> bool:
        """Whether the kernel is positive definite symmetric by construction."""
        return all(part.is_pds for part in self._parts())

    def value(self, x: Any, y: Any, *, route: str = "auto") -> float:
        """K(x, y) for two inputs."""
        return float(self.gram([x], [y], route=route)[0, 0])

    def gram(
        self,
        X: Any,
        Y: Any = None,
        *,
        route: str = "auto",
        n_jobs: int | None = 1,
        memory: int | str = DEFAULT_MEMORY,
        out: str | os.PathLike[str] | None = None,
        client: Any = None,
    ) -> np.ndarray:
        """The matrix of K(x, y) for x in X and y in Y, which defaults to X.

        out: write it to this .npy file in tiles that fit `memory`, and return a read-only map.
        client: a `distributed.Client`, whose workers then compute the tiles.
        """
        run = Run.of(route, n_jobs, memory, client)
        x = as_inputs(X)
        y = None if Y is None or Y is X else as_inputs(Y, "Y")
        if out is not None:
            tiles.write_npy(self, x, y, out, run)
            mapped: np.ndarray = np.load(out, mmap_mode="r")
            return mapped
        rows, columns = len(x), len(x if y is None else y)
        what = f"computing a {rows:,} × {columns:,} Gram matrix"
        needed = 8 * rows * columns * self._matrices_held
        run.require(needed, what, "write it to a file with gram(..., out='gram.npy')")
        return tiles.gram(self, x, y, run) if rows and columns else np.zeros((rows, columns))

    def diagonal(self, X: Any, *, route: str = "auto", n_jobs: int | None = 1) -> np.ndarray:
        """K(x, x) for each x in X."""
        x, run = as_inputs(X), Run.of(route, n_jobs)
        return np.array(self._diagonal(x, run)) if len(x) else np.zeros(0)

    def prepare(self, X: Any) -> Inputs:
        """X in a form that is tokenised only once, however many blocks of it are asked for.

        The result takes the place of X in any method, and so do its slices and subsets.
        """
        inputs = as_inputs(X)
        inputs.root.reused = True
        return inputs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what the kernel takes from training data, such as IDF weights, if anything."""
        self._fit(as_inputs(X), y, Run.of())
        return self

    def normalized(self) -> Kernel:
        """K(x, y) / √(K(x, x) K(y, y)), and 0 where either of those is 0."""
        from .algebra import Normalized

        return Normalized(self)

    def set_params(self, **params: Any) -> Self:
        super().set_params(**params)
        self._validate()
        return self

    def to_json(self) -> dict[str, Any]:
        """A tree of plain values, with all that was learned, which `from_json` turns back."""
        from ..storage.codec import Codec

        tree: dict[str, Any] = Codec().encode(self)
        return tree

    @staticmethod
    def from_json(tree: dict[str, Any]) -> Kernel:
        from ..storage.codec import Codec

        kernel = Codec().decode(tree)
        if not isinstance(kernel, Kernel):
            raise InputError(f'expected a kernel such as {{"type": "ngram"}}, got {tree!r:.60}')
        return kernel

    def __add__(self, other: Kernel) -> Kernel:
        from .algebra import Sum

        return Sum._of([(1.0, self), (1.0, other)]) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: Kernel | float) -> Kernel:
        from .algebra import Sum
        from .products import Product

        if isinstance(other, Kernel):
            return Product._of(self, other)
        return Sum._of([(float(other), self)]) if isinstance(other, Real) else NotImplemented

    __rmul__ = __mul__

    def __pow__(self, degree: int) -> Kernel:
        from .elementwise import Polynomial

        return Polynomial(degree, offset=0.0, kernel=self)

    @property
    def _has_norms(self) -> bool:
        """False where K(x, x) may well be 0 beside other values, which normalising would erase."""
        return all(part._has_norms for part in self._parts())

    @property
    def _matrices_held(self) -> int:
        """How many matrices of the result's size `_gram` has in memory at once."""
        return max((part._matrices_held for part in self._parts()), default=1)

    def _normalized_for_training(self) -> Kernel:
        return self.normalized()

    def _validate(self) -> None:
        """Raise if a parameter is out of range."""

    def _parts(self) -> list[Kernel]:
        """The kernels that this one is built from."""
        return []

    def _walk(self) -> Iterator[Kernel]:
        yield self
        for part in self._parts():
            yield from part._walk()

    def _fit(self, x: Inputs, y: Any, run: Run) -> None:
        for part in self._parts():
            part._fit(x, y, run)

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        """A new C-ordered matrix that the caller may overwrite. Neither collection is empty."""
        raise NotImplementedError

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        """May be shared, so the caller must not write to it."""
        raise NotImplementedError

    # A kernel has explicit features when they are those of some T∘T⁻¹ kernels, its leaves, side by
    # side, each scaled per input by a factor that depends only on the leaves' diagonals.

    def _leaves(self) -> list[tuple[str, FactoredKernel]] | None:
        """The leaves with their names, or None if the kernel is not of that form."""
        return None

    def _leaf_scales(self, diagonals: np.ndarray) -> np.ndarray:
        """From the leaves' K(x, x) to their factors; both have the shape (leaves, inputs)."""
        raise NotImplementedError
