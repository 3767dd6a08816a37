"""A collection of inputs that remembers what has been worked out from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, TypeVar

import numpy as np
import scipy.sparse

from wfst import Fst

from ..runtime.errors import InputTypeError

Value = TypeVar("Value")


class Inputs:
    """Inputs of any kind. A subset is a view of its `root`, and shares the root's tokenisation.

    `root.reused` says that many blocks of one Gram matrix will be asked for, so that keeping the
    features in memory pays.
    """

    def __init__(self, items: Any, ids: Sequence[str] | None = None) -> None:
        self._items = items  # a list, an array or a CSR matrix
        self._ids = ids
        self._root: Inputs | None = None
        self._memo: dict[Hashable, Any] = {}
        self.reused = False
        self.indices = np.arange(len(items) if isinstance(items, list) else items.shape[0])

    @property
    def root(self) -> Inputs:
        return self if self._root is None else self._root

    @property
    def items(self) -> Any:
        if self._root is None:
            return self._items
        if isinstance(self._items, list):
            return [self._items[i] for i in self.indices.tolist()]
        return self._items[self.indices]

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __getitem__(self, chosen: Any) -> Any:
        """One input, or a view of several."""
        indices = self.indices[chosen]
        if indices.ndim == 0:
            return self._items[indices]
        view = object.__new__(Inputs)
        view.__dict__.update(self.__dict__, _root=self.root, _memo={}, indices=indices)
        return view

    def __reduce__(self) -> tuple[Any, ...]:
        return Inputs, (self.items,)

    def name(self, index: int) -> str:
        """How a message refers to one input."""
        position = self.indices[index]
        return f"input {position}" if self._ids is None else f"record {self._ids[position]!r}"

    def cached(self, key: Hashable, compute: Callable[[Inputs], Value]) -> Value:
        if key not in self._memo:
            self._memo[key] = compute(self)
        return self._memo[key]

    def per_input(self, key: Hashable, compute: Callable[[Inputs], Any]) -> Any:
        """Like `cached`, for a value with a `take` method, which is computed once on the root."""
        whole = self.root.cached(key, compute)
        return whole if self._root is None else whole.take(self.indices)


def as_inputs(collection: Any, name: str = "X") -> Inputs:
    if isinstance(collection, Inputs):
        return collection
    if isinstance(collection, str | bytes | Fst):
        raise InputTypeError(
            f"{name} must be a collection of inputs, got the single {type(collection).__name__} "
            f"{collection!r:.40}; put it in a list"
        )
    if isinstance(collection, Mapping | Set) or not isinstance(collection, Iterable):
        raise InputTypeError(f"{name} must be a list or array of inputs, got {collection!r:.40}")
    if scipy.sparse.issparse(collection):
        return Inputs(scipy.sparse.csr_array(collection))
    if not hasattr(collection, "__array__"):
        return Inputs(list(collection))
    array = np.asarray(collection)
    if array.ndim == 0:
        return as_inputs(array.item(), name)
    if array.dtype.kind in "biufc":
        return Inputs(array)
    if array.shape[1:] == (1,):
        raise InputTypeError(
            f"{name} is a table of shape {array.shape}; pass its one column, such as {name}[:, 0] "
            "or frame['text']"
        )
    return Inputs(array.tolist())
