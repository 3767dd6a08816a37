"""A collection of inputs, and what has been worked out from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple, Protocol

import numpy as np
import scipy.sparse

from wfst import Fst
from wfst.interface import Batch

from ..runtime.errors import InputError, InputTypeError


class Encoded(NamedTuple):
    batch: Batch
    kinds: frozenset[str]  # of symbol, as `check_comparable` knows them


class PreparedInputs(Protocol):
    """What `Kernel.prepare` returns: a collection that remembers its tokenisation.

    It has a length, can be iterated over, and can be indexed by a number, a slice or an array of
    numbers. Any method that takes inputs takes it or its subsets in their place.

    Args:
        *args: Unused. This is a protocol, for type hints, and cannot be instantiated.
        **kwargs: Unused.

    Example:
        >>> import rational_kernels as rk
        >>> inputs = rk.NGram(2).prepare(["abab", "baba", "aabb"])
        >>> len(inputs), inputs[0], list(inputs[1:])
        (3, 'abab', ['baba', 'aabb'])
    """

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __getitem__(self, chosen: Any) -> Any: ...


class Inputs(PreparedInputs):
    """Inputs of any kind, in a list, an array or a CSR matrix. `ids` name them in messages.

    A subset is a view of its `root`, and shares what has been worked out from that.
    """

    def __init__(self, items: Any, ids: Sequence[str] | None = None) -> None:
        self._items, self._ids = items, ids
        self._root: Inputs | None = None  # the whole, if this is a subset
        self.indices = np.arange(len(items) if isinstance(items, list) else items.shape[0])
        self._positions = self.indices  # for messages; a worker's block keeps the whole's
        # These three are read on the root.
        self.reused = False  # many blocks of one Gram matrix will be asked for
        self.encodings: dict[Hashable, Encoded] = {}  # by `Preprocessing`
        self._columns: list[Inputs] = []  # the parts of inputs that are tuples
        # These three belong to one subset.
        self.vectors: Any = None  # a `Vectors`, once numeric inputs have been read
        self._own_columns: list[Inputs] = []
        self._numbers: dict[Hashable, np.ndarray] = {}  # one for each input, such as K(x, x)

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
        subset = object.__new__(Inputs)
        vars(subset).update(vars(self), _root=self.root, indices=indices)
        subset.vectors, subset._own_columns, subset._numbers = None, [], {}
        return subset

    def __reduce__(self) -> tuple[Any, ...]:
        return Inputs, (self.items,)

    def _reduce_for_worker(self) -> tuple[Any, ...]:
        """Names and encodings travel too, so errors and warnings are those of the whole."""
        ids = None if self._ids is None else [self._ids[i] for i in self.indices.tolist()]
        encodings = {key: self.encoded(key) for key in self.root.encodings}
        columns = [column[self.indices] for column in self.root._columns]
        state = {"_positions": self._positions[self.indices], "encodings": encodings}
        return Inputs, (self.items, ids), state | {"_columns": columns}

    def name(self, index: int) -> str:
        """How a message refers to one input."""
        at = self.indices[index]
        return f"input {self._positions[at]}" if self._ids is None else f"record {self._ids[at]!r}"

    def encoded(self, key: Hashable) -> Encoded:
        whole = self.root.encodings[key]
        return whole if self._root is None else whole._replace(batch=whole.batch.take(self.indices))

    def columns(self, names: Sequence[str]) -> list[Inputs]:
        """For inputs that are tuples with these parts, a collection for each part."""
        root = self.root
        if len(root._columns) != len(names):
            rows = list(root)
            for index, row in enumerate(rows):
                is_row = isinstance(row, tuple | list) or getattr(row, "ndim", 0) > 0
                if not is_row or len(row) != len(names):
                    expected = f"expected a tuple ({', '.join(names)})"
                    raise InputError(f"{root.name(index)} is {row!r:.40}; {expected}")
            root._columns = [Inputs([row[i] for row in rows], root._ids) for i in range(len(names))]
        for column in root._columns:
            column.reused = root.reused
        if self._root is not None and not self._own_columns:
            self._own_columns = [column[self.indices] for column in root._columns]
        return self._own_columns or root._columns

    def numbers(self, key: Hashable, compute: Callable[[Inputs], np.ndarray]) -> np.ndarray:
        """A number for each input, computed once for each `key`. The result is read-only."""
        root = self.root
        if key not in self._numbers:
            from_root = self is not root and (root.reused or key in root._numbers)
            values = root.numbers(key, compute)[self.indices] if from_root else compute(self)
            self._numbers[key] = values
        return self._numbers[key]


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


def check_same_order(X: Any, Y: Any) -> None:
    """Columns go by position, so two data frames must not have one name in different places."""
    ours, theirs = (list(z.columns) if hasattr(z, "iloc") and z.ndim == 2 else [] for z in (X, Y))
    if ours != theirs and set(ours) == set(theirs):
        raise InputError(f"X has the columns {ours!r:.80} but Y has {theirs!r:.80}; reorder them")
