"""The machine: an immutable weighted transducer held in flat arrays."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from . import construction
from .construction import Finals
from .errors import InputTypeError
from .semiring import REAL, Semiring
from .symbols import ANY_ID, FIRST_SYMBOL_ID, SAME_ID, Label, Symbol, SymbolTable

_FIELDS = (
    "_offsets", "_ilabels", "_olabels", "_targets", "_weights", "_finals",
    "_start", "_table", "_semiring", "_state_names",
)  # fmt: skip


class Arc(NamedTuple):
    source: int
    target: int
    input: Label
    output: Label
    weight: Any


class Fst:
    """A weighted transducer. Build one with `from_arcs`, `from_string` or `from_arrays`."""

    # The arrays are C-contiguous, may be shared between machines, and are never written to.
    _offsets: np.ndarray  # int64; the arcs of state q are _offsets[q]:_offsets[q + 1]
    _ilabels: np.ndarray  # int32 ids in _table, in no particular order
    _olabels: np.ndarray  # SAME on one side implies SAME on the other
    _targets: np.ndarray  # int32
    _weights: np.ndarray  # of the semiring's dtype
    _finals: np.ndarray  # one weight per state; zero means not final
    _start: int  # -1 exactly when there are no states
    _table: SymbolTable
    _semiring: Semiring
    _state_names: tuple[Any, ...] | None  # for diagrams; no part of the machine's identity
    _indexes: dict[str, Any]  # what algorithms have derived from the arrays and will need again

    def __init__(self, *arguments: object, **options: object) -> None:
        raise InputTypeError(
            "build a machine with Fst.from_arcs, Fst.from_string or Fst.from_arrays"
        )

    @classmethod
    def from_arcs(
        cls,
        arcs: Iterable[Any],
        *,
        start: int | None = 0,
        finals: Finals,
        semiring: Semiring = REAL,
    ) -> Fst:
        """A machine of (source, target, input, output[, weight]) arcs; states count from 0.

        `finals` maps states to weights, or lists them. A weight left out is the semiring's one.
        """
        return cls._trusted(*construction.fields_from_arcs(arcs, start, finals, semiring))

    @classmethod
    def from_string(cls, string: Iterable[Label], *, semiring: Semiring = REAL) -> Fst:
        """The acceptor of one string: a symbol per character of a str, or per item otherwise."""
        return cls._trusted(*construction.fields_from_string(string, semiring))

    @classmethod
    def from_arrays(
        cls,
        sources: Any,
        targets: Any,
        inputs: Any,
        outputs: Any,
        weights: Any = None,
        *,
        labels: Iterable[Label],
        start: int | None = 0,
        finals: Finals,
        semiring: Semiring = REAL,
    ) -> Fst:
        """`from_arcs` in bulk. `inputs` and `outputs` index `labels`. The arrays are copied."""
        columns = (sources, targets, inputs, outputs, weights)
        return cls._trusted(
            *construction.fields_from_arrays(*columns, labels, start, finals, semiring)
        )

    @classmethod
    def _trusted(
        cls,
        offsets: np.ndarray,
        ilabels: np.ndarray,
        olabels: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        finals: np.ndarray,
        start: int,
        table: SymbolTable,
        semiring: Semiring,
        state_names: tuple[Any, ...] | None = None,
    ) -> Fst:
        """Wrap arrays that already meet the invariants above."""
        fst = object.__new__(cls)
        fst._offsets, fst._targets, fst._start = offsets, targets, int(start)
        fst._ilabels, fst._olabels, fst._table = ilabels, olabels, table
        fst._weights, fst._finals, fst._semiring = weights, finals, semiring
        fst._state_names, fst._indexes = state_names, {}
        return fst

    @classmethod
    def _from_ids(cls, *arguments: Any, **named: Any) -> Fst:
        """Check and group arcs given in any order; see `construction.fields_from_ids`."""
        return cls._trusted(*construction.fields_from_ids(*arguments, **named))

    @classmethod
    def _empty(cls, table: SymbolTable, semiring: Semiring) -> Fst:
        ids, none = np.empty(0, np.int32), semiring.zeros(0)
        return cls._trusted(np.zeros(1, np.int64), ids, ids, ids, none, none, -1, table, semiring)

    def _replace(self, **changes: Any) -> Fst:
        """A machine with some of the arguments of `_trusted` changed, unchecked."""
        return self._trusted(**{name[1:]: getattr(self, name) for name in _FIELDS} | changes)

    def _sources(self) -> np.ndarray:
        return np.repeat(np.arange(self.num_states, dtype=np.int32), np.diff(self._offsets))

    @property
    def start(self) -> int | None:
        """The start state; None for the machine with no states."""
        return self._start if self._start >= 0 else None

    @property
    def finals(self) -> dict[int, Any]:
        states = np.flatnonzero(self._semiring.is_nonzero(self._finals))
        return dict(zip(states.tolist(), self._finals[states].tolist(), strict=True))

    @property
    def semiring(self) -> Semiring:
        return self._semiring

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        """The symbols that arcs name, on either side."""
        return tuple(self._table.labels[i] for i in self._symbol_ids().tolist())

    @property
    def num_states(self) -> int:
        return len(self._finals)

    @property
    def num_arcs(self) -> int:
        return len(self._targets)

    @cached_property
    def is_acceptor(self) -> bool:
        """Whether every arc writes what it reads (which ANY:ANY does not)."""
        return np.array_equal(self._ilabels, self._olabels) and ANY_ID not in self._ilabels

    @cached_property
    def is_acyclic(self) -> bool:
        from .algorithms.structure import topological_order

        return topological_order(self) is not None

    @cached_property
    def has_wildcards(self) -> bool:
        return ANY_ID in self._ilabels or SAME_ID in self._ilabels or ANY_ID in self._olabels

    @cached_property
    def content_hash(self) -> str:
        """A hex digest that equal machines share, in any process. Object weights count by repr."""
        digest = hashlib.sha256(self._structure_hash + self._semiring.name.encode())
        for weights in (self._weights, self._finals):
            if weights.dtype == object:
                digest.update(ascii(weights.tolist()).encode())
            else:
                digest.update((weights + 0.0).astype("<f8"))  # adding 0 turns -0.0 into 0.0
        return digest.hexdigest()

    @cached_property
    def _structure_hash(self) -> bytes:
        names = {ascii(self._table.labels[i]): i for i in self._symbol_ids().tolist()}
        ordered = sorted(names)
        ranks = np.arange(len(self._table.labels), dtype="<i4")
        ranks[[names[name] for name in ordered]] = FIRST_SYMBOL_ID + np.arange(len(names))
        digest = hashlib.sha256(repr((self._start, self.num_states, ordered)).encode())
        digest.update(self._offsets.astype("<i8").data)
        for column in (self._targets.astype("<i4"), ranks[self._ilabels], ranks[self._olabels]):
            digest.update(column.data)
        return digest.digest()

    def _symbol_ids(self) -> np.ndarray:
        used = np.zeros(len(self._table.labels), bool)
        used[self._ilabels] = used[self._olabels] = True
        return FIRST_SYMBOL_ID + np.flatnonzero(used[FIRST_SYMBOL_ID:])

    def arcs(self) -> Iterator[Arc]:
        """Every arc, by source state and then in the order given."""
        labels = self._table.labels
        columns = (self._sources(), self._targets, self._ilabels, self._olabels, self._weights)
        for first in range(0, self.num_arcs, 4096):
            block = (column[first : first + 4096].tolist() for column in columns)
            for source, target, ilabel, olabel, weight in zip(*block, strict=True):
                yield Arc(source, target, labels[ilabel], labels[olabel], weight)

    def weight(self, x: Iterable[Label], y: Iterable[Label] | None = None) -> Any:
        """T(x, y): the ⊕ over accepting paths that read x and write y (anything, if y is None)."""
        from .algorithms.string_weight import string_weight

        return string_weight(self, x, y)

    def apply(
        self, x: Iterable[Label] | Fst, *, n: int | None = None, max_size: int = 10_000_000
    ) -> list[tuple[Any, Any]]:
        """Each distinct output y for the input x with T(x, y), best first; at most `n` of them.

        x is a str, a sequence of symbols or an acceptor. An output is a str if x is one and the
        machine writes only single characters, and otherwise a tuple. No match gives an empty
        list. Without `n` the outputs must be finitely many. Raises SizeLimitError if finding or
        listing them takes more than `max_size` arcs.
        """
        from .algorithms.apply import apply

        return apply(self, x, n, max_size)

    def inverse(self) -> Fst:
        """T⁻¹: inputs and outputs swapped."""
        return self._replace(ilabels=self._olabels, olabels=self._ilabels)

    def project(self, side: Literal["input", "output"]) -> Fst:
        """The acceptor of one side's strings, each weighted by its sum over the other side."""
        from .algorithms.relabel import project

        return project(self, side)

    def trim(self) -> Fst:
        """Only the states and arcs on accepting paths of non-zero arcs, in their present order."""
        from .algorithms.trim import trim

        return trim(self)

    def reverse(self) -> Fst:
        """The machine that gives the reversed strings the same weights."""
        from .algorithms.rational import reverse

        return reverse(self)

    def closure(self) -> Fst:
        """T*: any number of repetitions, including none."""
        from .algorithms.rational import closure

        return closure(self)

    def expand(self, alphabet: Iterable[Symbol], *, max_size: int = 100_000_000) -> Fst:
        """Each wildcard arc written out over `alphabet`. Other arcs stay as they are."""
        from .algorithms.relabel import expand

        return expand(self, alphabet, max_size)

    def map_labels(
        self,
        mapping: Mapping[Any, Label] | Callable[[Any], Label],
        *,
        side: Literal["input", "output", "both"] = "both",
    ) -> Fst:
        """Rename symbols by a function or a dict (which may leave some out); EPSILON erases."""
        from .algorithms.relabel import map_labels

        return map_labels(self, mapping, side)

    def to_semiring(self, semiring: Semiring) -> Fst:
        """The same weights in another built-in semiring: a probability p is the cost −ln p."""
        from .algorithms.reweight import to_semiring

        return to_semiring(self, semiring)

    def map_weights(
        self, function: Callable[[Any], Any], *, semiring: Semiring | None = None
    ) -> Fst:
        """`function` of each non-zero arc and final weight, optionally in another semiring."""
        from .algorithms.reweight import map_weights

        return map_weights(self, function, semiring)

    def to_dot(self, **options: Any) -> str:
        """The diagram as Graphviz source. The options are `title`, `arc_values` and `max_arcs`."""
        from .drawing import to_dot

        return to_dot(self, **options)

    def draw(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the diagram in the format that the suffix of `path` names. Options as `to_dot`."""
        from .drawing import draw

        draw(self, path, **options)

    def _repr_svg_(self) -> str | None:
        from .drawing import notebook_svg

        return notebook_svg(self)

    def __matmul__(self, other: Fst) -> Fst:
        from .algorithms.compose import compose

        return compose(self, other)

    def __or__(self, other: Fst) -> Fst:
        from .algorithms.rational import union

        return union(self, other)

    def __add__(self, other: Fst) -> Fst:
        from .algorithms.rational import concatenate

        return concatenate(self, other)

    def __eq__(self, other: object) -> bool:
        """The same states and the same arcs in the same order, however symbols are numbered."""
        if not isinstance(other, Fst):
            return NotImplemented
        return (
            self._semiring == other._semiring
            and np.array_equal(self._weights, other._weights)
            and np.array_equal(self._finals, other._finals)
            and self._structure_hash == other._structure_hash
        )

    def __hash__(self) -> int:
        return hash(self._structure_hash)

    def __copy__(self) -> Fst:
        return self

    def __deepcopy__(self, memo: object) -> Fst:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Fst._trusted, tuple(getattr(self, name) for name in _FIELDS)

    def __repr__(self) -> str:
        return f"<Fst: {self.num_states} states, {self.num_arcs} arcs, {self._semiring.name}>"
