"""The interface that every kernel shares."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from ..engine import tiles
from ..inputs.collection import Inputs, PreparedInputs, as_inputs, check_same_order
from ..runtime.errors import InputError, InputTypeError, Parameter
from ..runtime.run import DEFAULT_MEMORY, Run
from .by_value import checked, one_value, pair_by_pair
from .docstrings import InheritsDocs

if TYPE_CHECKING:
    from .factored import FactoredKernel
    from .sequence import SequenceKernel


class _ClassName:
    """The default `_name`, on a class or an instance: WeightedDegree gives "weighted_degree".

    A user's subclass of a built-in kernel keeps that kernel's name.
    """

    def __get__(self, kernel: Any, kind: type) -> str:
        built_in = next(base for base in kind.__mro__ if base.__module__.startswith(__package__))
        name = (kind if built_in is Kernel else built_in).__name__
        return re.sub(r"_+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()


class Kernel(InheritsDocs, BaseEstimator):
    """A function K(x, y), evaluated on pairs of inputs or on whole collections.

    Kernels combine by `+`, `*`, `**` and `sum`. They clone, pickle and expose their parameters as
    scikit-learn estimators do.

    To write your own, subclass this and define `value(self, x, y)`, which returns a finite real
    number. Store each argument of `__init__` unchanged under its own name. The algebra, the
    estimators, cloning and pickling then work. Saving does not, since a saved file holds no code.
    A subclass may also define:

    - `gram(self, X, Y=None)` and `diagonal(self, X)`, for speed. They must agree with `value`.
    - `fit(self, X, y=None)`, to learn from the training inputs. Estimators call it on a clone.
    - `is_pds = True`, if it is positive definite symmetric. Your word is taken, and only half of a
      square matrix is computed.

    Sums and estimators do not call these methods of a built-in kernel, so to change one, call it
    from a subclass of `Kernel` rather than override them.

    Example:
        >>> import rational_kernels as rk
        >>> class Shared(rk.Kernel):
        ...     is_pds = True
        ...     def value(self, x, y):
        ...         return len(set(x) & set(y))
        >>> (Shared() + rk.NGram(2)).gram(["abc", "bcd"]).tolist()
        [[5.0, 3.0], [3.0, 5.0]]
    """

    _name: ClassVar[str] = _ClassName()  # type: ignore[assignment]  # in SPECs and in JSON
    _engine: Any = None  # the `Engine` of a kernel that is one transducer
    _version: object = None  # replaced when any attribute is set, which voids cached results
    _learned: ClassVar[tuple[str, ...]] = ()  # the attributes that `_fit` sets, which are saved
    _is_normalized = False  # K(x, x) is 1 or 0 by construction
    _features_hint = ""  # what to add when saying that it has no explicit features
    _is_nds: Any = False  # negative definite symmetric by construction
    __array_ufunc__ = None  # so that a NumPy number times a kernel reaches __rmul__

    def __post_init__(self) -> None:
        self._validate()

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__["_version"] = object()
        super().__setattr__(name, value)

    @property
    def is_pds(self) -> bool:
        """Whether the kernel is positive definite symmetric by construction."""
        return bool(self._parts()) and all(part.is_pds for part in self._parts())

    def value(self, x: Any, y: Any, *, route: str = "auto") -> float:
        """K(x, y) for two inputs.

        Args:
            x: One input. For a sequence kernel, a string, a list of tokens or an acceptor.
            y: Another.
            route: How to compute: "features", "pairwise", "reference", or "auto" for the one that
                is expected to be quickest. The values agree up to rounding.
        """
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
        """The float64 matrix of K(x, y), with a row for each x in X and a column for each y in Y.

        Args:
            X: A list or array of inputs, or the result of `prepare`.
            Y: Likewise. None stands for X.
            route: How to compute: "features", "pairwise", "reference", or "auto" for the one that
                is expected to be quickest. The values agree up to rounding.
            n_jobs: The number of threads. None is one, and -1 one for each core. The result does
                not depend on it.
            memory: The budget, in bytes or as a size such as "2GB" or "500MB".
            out: A .npy file to write, in tiles that fit `memory`. A read-only map of it is
                returned.
            client: A `distributed.Client`, whose workers then compute the tiles.

        Raises:
            wfst.SizeLimitError: The matrix exceeds `memory`, and `out` is not given.
        """
        run = Run.of(route, n_jobs, memory, client)
        check_same_order(X, Y)
        x, y = as_inputs(X), None if Y is None or Y is X else as_inputs(Y, "Y")
        gram = self._matrix(x, y, values_only=True)
        if self._is_users:  # an overriding `gram` may have called this one, so do not call it back
            gram = gram._replace(compute=self._gram_by_value)
        if out is not None:
            tiles.write_npy(gram, out, run)
            return np.load(out, mmap_mode="r")
        what = "computing a {:,} × {:,} Gram matrix".format(*gram.shape)
        run.require(gram.nbytes, what, "write it to a file with ", Parameter("out", "gram.npy"))
        return tiles.in_memory(gram, run)

    def diagonal(self, X: Any, *, route: str = "auto", n_jobs: int | None = 1) -> np.ndarray:
        """K(x, x) for each x in X.

        Args:
            X: A list or array of inputs.
            route: How to compute: "features", "pairwise", "reference", or "auto" for the one that
                is expected to be quickest. The values agree up to rounding.
            n_jobs: The number of threads. None is one, and -1 one for each core. The result does
                not depend on it.
        """
        x, run = as_inputs(X), Run.of(route, n_jobs)
        diagonal = self._diagonal_by_value if self._is_users else self._diagonal
        return np.array(diagonal(x, run)) if len(x) else np.zeros(0)

    def prepare(self, X: Any) -> PreparedInputs:
        """X in a form that is tokenised only once, however many blocks of it are asked for.

        The result takes the place of X in any method, and so do its slices and subsets.

        Args:
            X: A list or array of inputs.
        """
        inputs = as_inputs(X)
        inputs.root.reused = True
        return inputs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what the kernel takes from training data, such as IDF weights, if anything.

        Args:
            X: The training inputs.
            y: Their labels or targets. Of the built-in kernels, only `AlignedSum` needs them.
        """
        if not self._is_users:
            self._fit(as_inputs(X), y, Run.of())
        return self

    def normalized(self) -> Kernel:
        """K(x, y) / √(K(x, x) K(y, y)), and 0 where either of those is 0."""
        from .algebra import Normalized

        return self if self._is_normalized else Normalized(self)

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place, check them, and return the kernel.

        Args:
            **params: New values by name. Those of a part are named `part__parameter`.
        """
        super().set_params(**params)
        self._validate()
        return self

    def to_json(self) -> dict[str, Any]:
        """A tree of plain values, with all that was learned, which `from_json` turns back.

        Raises:
            TypeError: The kernel or a part of it is Python code: a function or your own subclass.
        """
        from ..storage.codec import Codec

        return Codec().encode(self)

    @staticmethod
    def from_json(tree: dict[str, Any]) -> Kernel:
        """Rebuild a kernel, with what it had learned. No code from the tree is run.

        Args:
            tree: What `to_json` returned.
        """
        from ..storage.codec import Codec

        kernel = Codec().decode(tree)
        if not isinstance(kernel, Kernel):
            raise InputError(f'expected a kernel such as {{"type": "ngram"}}, got {tree!r:.60}')
        return kernel

    def __add__(self, other: Kernel) -> Kernel:
        from .algebra import Sum

        return Sum._of([(1.0, self), (1.0, other)]) if isinstance(other, Kernel) else NotImplemented

    def __radd__(self, other: Any) -> Kernel:
        """`sum` starts from 0."""
        return self if isinstance(other, Real) and other == 0 else NotImplemented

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
        """Whether it can be normalised: not if K(x, x) may be 0 or less while K(x, y) is not 0."""
        return all(part._has_norms for part in self._parts())

    @property
    def _matrices_held(self) -> int:
        """How many matrices of the result's size `_gram` has in memory at once."""
        return max((part._matrices_held for part in self._parts()), default=1)

    @property
    def _raw(self) -> Kernel:
        """The kernel before any outermost normalising."""
        return self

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

    def _inputs_of(self, part: int, x: Inputs) -> Inputs:
        """What the part with this number is given."""
        return x

    def _used_parts(self) -> list[tuple[int, Kernel]]:
        """The parts that affect this kernel's values, with their numbers."""
        return list(enumerate(self._parts()))

    def _operands(self, x: Inputs, unused: bool) -> Iterator[tuple[Kernel, Inputs]]:
        """The kernels within this one that have no parts, each with what it reads of x."""
        if not self._parts():
            yield self, x
        for number, part in enumerate(self._parts()) if unused else self._used_parts():
            yield from part._operands(self._inputs_of(number, x), unused)

    def _matrix(self, x: Inputs, y: Inputs | None = None, values_only: bool = False) -> tiles.Gram:
        """Encode the inputs, and describe their Gram matrix to the planner and the executor.

        Terms of weight 0 count only where a solver may list their features.
        """
        unused = not values_only and self._terms() is not None
        rows = self._encoded(x, unused)
        columns = [(None, None)] * len(rows) if y is None else self._encoded(y, unused)
        terms = [
            (k._engine, a, b) for (k, a), (_, b) in zip(rows, columns, strict=True) if k._engine
        ]
        # Only a kernel built from positive definite ones is known to be symmetric.
        is_symmetric = y is None and all(kernel.is_pds for kernel, _ in rows)
        return tiles.Gram(self._gram, x, y, is_symmetric, self._matrices_held, terms)

    def _encoded(self, x: Inputs, unused: bool = False) -> list[tuple[Kernel, Inputs]]:
        """The operands, once each has read and checked the collection that x is part of."""
        operands = list(self._operands(x, unused))
        for kernel, inputs in operands if len(x) else ():
            kernel._encode(inputs)
        return operands

    def _encode(self, x: Inputs) -> None:
        """For a kernel with no parts: tokenise or convert its inputs."""

    def _is_below(self, x: Inputs, limit: float) -> np.ndarray:
        """Which inputs have a non-zero K(x, x) below `limit`, here or in a part that counts."""
        parts = (k._is_below(self._inputs_of(i, x), limit) for i, k in self._used_parts())
        return np.any([np.zeros(len(x), bool), *parts], axis=0)

    def _fit(self, x: Inputs, y: Any, run: Run) -> None:
        if self._is_users and type(self).fit is not Kernel.fit:
            self.fit(x.items, y)
        for number, part in enumerate(self._parts()):
            part._fit(self._inputs_of(number, x), y, run)

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        """A new C-ordered matrix that the caller may overwrite. Neither collection is empty."""
        if type(self).gram is Kernel.gram:
            return self._gram_by_value(x, y, run)
        values = self.gram(x.items) if y is None else self.gram(x.items, y.items)
        return checked(values, (len(x), len(y or x)), f"{type(self).__name__}.gram")

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        """K(x, x). The array may be cached, so the caller must not write to it."""

        def compute(z: Inputs) -> np.ndarray:
            if not self._is_users or type(self).diagonal is Kernel.diagonal:
                return self._diagonal_by_value(z, run)
            return checked(self.diagonal(z.items), (len(z),), f"{type(self).__name__}.diagonal")

        return x.numbers(self._identity, compute)

    @property
    def _identity(self) -> tuple[Any, ...]:
        """A cache key that changes when an attribute of this kernel, or of a part, is set."""
        return tuple((type(part), part._version) for part in self._walk())

    @property
    def _is_users(self) -> bool:
        """Whether this is a subclass that defines `value`, and none of the private hooks."""
        return type(self)._gram is Kernel._gram

    def _gram_by_value(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        rows, columns = self._arguments(x), None if y is None else self._arguments(y)
        return pair_by_pair(self._own_value, rows, columns, symmetric=self.is_pds or self._is_nds)

    def _diagonal_by_value(self, x: Inputs, run: Run) -> np.ndarray:
        return np.array([one_value(self._own_value, item, item) for item in self._arguments(x)])

    def _arguments(self, x: Inputs) -> list[Any]:
        return list(x)

    def _own_value(self, x: Any, y: Any) -> Any:
        if type(self).value is Kernel.value:
            raise InputTypeError(f"{type(self).__name__} must define value(self, x, y)")
        return self.value(x, y)

    def _terms(self) -> list[tuple[str, SequenceKernel]] | None:
        """The named kernels of one transducer that add up to this one, or None if there are none.

        Each is multiplied on both sides by its `_leaf_scales`.
        """
        return None

    def _leaves(self) -> list[tuple[str, FactoredKernel]] | None:
        """The terms, if all are T∘T⁻¹. Their features side by side are then this kernel's."""
        terms: Any = self._terms()
        return terms if terms and all(term._writes_features for _, term in terms) else None

    def _leaf_scales(self, diagonals: np.ndarray, x: Inputs) -> np.ndarray:
        """From the terms' K(x, x) to their factors; both have the shape (terms, inputs)."""
        return np.ones_like(diagonals)
