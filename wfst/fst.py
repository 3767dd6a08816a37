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
    """One transition of a machine, as `Fst.arcs` yields it and `Fst.from_arcs` takes it.

    Args:
        source: The state that the arc leaves.
        target: The state that it enters.
        input: The label that it reads: a symbol, EPSILON, ANY or SAME.
        output: The label that it writes.
        weight: Its weight, in the machine's semiring.

    Example:
        >>> import wfst
        >>> next(wfst.Fst.from_string("hi").arcs())
        Arc(source=0, target=1, input='h', output='h', weight=1.0)
    """

    source: int
    target: int
    input: Label
    output: Label
    weight: Any


class Fst:
    """A weighted transducer. Build one with `from_arcs`, `from_string` or `from_arrays`.

    A machine T gives each pair of strings a weight T(x, y): the ⊕, over the accepting paths that
    read x and write y, of the ⊗ of the path's arc weights and final weight. An acceptor is a
    machine that writes what it reads.

    Machines are immutable, hashable and picklable. `a @ b` is `compose`, `a | b` is `union` and
    `a + b` is `concatenate`. `==` compares states, arcs and weights in order, whereas `equivalent`
    compares what two acceptors compute.

    Args:
        *arguments: Refused: calling `Fst(...)` raises a TypeError that names the three builders.
        **options: Refused likewise.

    Example:
        >>> import wfst
        >>> swap = wfst.Fst.from_arcs([(0, 0, "a", "b", 0.5), (0, 0, "b", "a")], finals=[0])
        >>> swap.apply("aab")
        [('bba', 0.25)]
        >>> (swap @ swap).weight("ab", "ab")
        0.25
    """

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
        """Build a machine from a list of its arcs.

        Args:
            arcs: Tuples (source, target, input, output[, weight]). States count from 0. A label is
                a symbol (a str, an int or a `Mark`), EPSILON, ANY or SAME. A weight left out is
                the semiring's one.
            start: The start state. None is only for the machine with no states.
            finals: A mapping from final states to their weights, or a list of final states, each
                of which gets the semiring's one.
            semiring: The semiring of the weights.

        Example:
            >>> import wfst
            >>> fst = wfst.Fst.from_arcs([(0, 1, "a", "x", 0.5), (1, 2, "b", "y")], finals={2: 3})
            >>> fst.weight("ab", "xy")
            1.5
        """
        return cls._trusted(*construction.fields_from_arcs(arcs, start, finals, semiring))

    @classmethod
    def from_string(cls, string: Iterable[Label], *, semiring: Semiring = REAL) -> Fst:
        """Build the acceptor of one string, with weight one.

        Args:
            string: A str, which has a symbol per character, or a sequence of symbols.
            semiring: The semiring of the weights.

        Example:
            >>> import wfst
            >>> wfst.Fst.from_string("call home")
            <Fst: 10 states, 9 arcs, real>
            >>> wfst.Fst.from_string(["call", "home"])
            <Fst: 3 states, 2 arcs, real>
        """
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
        """Build a large machine from arrays with an entry for each arc. The arrays are copied.

        Args:
            sources: The state that each arc leaves. States count from 0.
            targets: The state that each arc enters.
            inputs: The label that each arc reads, as an index into `labels`.
            outputs: The label that each arc writes, as an index into `labels`.
            weights: The weight of each arc. None gives them all the semiring's one.
            labels: The symbols, and EPSILON, ANY or SAME if arcs use them.
            start: The start state. None is only for the machine with no states.
            finals: A mapping from final states to their weights, or a list of final states, each
                of which gets the semiring's one.
            semiring: The semiring of the weights.

        Example:
            >>> import wfst
            >>> fst = wfst.Fst.from_arrays(
            ...     [0, 1], [1, 2], [0, 1], [1, 2], labels=["a", "b", wfst.EPSILON], finals=[2]
            ... )
            >>> fst.apply("ab")
            [('b', 1.0)]
        """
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
        """A new dict from each final state to its final weight, which is never zero."""
        states = np.flatnonzero(self._semiring.is_nonzero(self._finals))
        return dict(zip(states.tolist(), self._finals[states].tolist(), strict=True))

    @property
    def semiring(self) -> Semiring:
        """The semiring that the weights belong to."""
        return self._semiring

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        """The symbols that arcs name, on either side."""
        return tuple(self._table.labels[i] for i in self._symbol_ids().tolist())

    @property
    def num_states(self) -> int:
        """The number of states. They are numbered from 0."""
        return len(self._finals)

    @property
    def num_arcs(self) -> int:
        """The number of arcs, those of weight zero included."""
        return len(self._targets)

    @cached_property
    def is_acceptor(self) -> bool:
        """Whether every arc writes what it reads (which ANY:ANY does not)."""
        return np.array_equal(self._ilabels, self._olabels) and ANY_ID not in self._ilabels

    @cached_property
    def is_acyclic(self) -> bool:
        """Whether there is no cycle, even among states that are on no accepting path."""
        from .algorithms.structure import topological_order

        return topological_order(self) is not None

    @cached_property
    def has_wildcards(self) -> bool:
        """Whether any arc is labelled ANY or SAME."""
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
        """Iterate over every `Arc`, by source state and then in the order given.

        Example:
            >>> import wfst
            >>> [(arc.source, arc.input, arc.target) for arc in wfst.Fst.from_string("hi").arcs()]
            [(0, 'h', 1), (1, 'i', 2)]
        """
        labels = self._table.labels
        columns = (self._sources(), self._targets, self._ilabels, self._olabels, self._weights)
        for first in range(0, self.num_arcs, 4096):
            block = (column[first : first + 4096].tolist() for column in columns)
            for source, target, ilabel, olabel, weight in zip(*block, strict=True):
                yield Arc(source, target, labels[ilabel], labels[olabel], weight)

    def weight(self, x: Iterable[Label], y: Iterable[Label] | None = None) -> Any:
        """T(x, y): the ⊕ over the accepting paths that read x and write y.

        Args:
            x: The input: a str, which has a symbol per character, or a sequence of symbols.
            y: The output, in the same form. None sums over all outputs, and so is all that an
                acceptor needs.

        Returns:
            A weight, which is the semiring's zero if there is no such path.

        Raises:
            DivergenceError: The paths are infinitely many and their sum has no limit.

        Example:
            >>> import wfst
            >>> fst = wfst.string_map([("a", "x", 0.5), ("a", "y", 0.25)])
            >>> fst.weight("a", "x"), fst.weight("a"), fst.weight("b")
            (0.5, 0.75, 0.0)
        """
        from .algorithms.string_weight import string_weight

        return string_weight(self, x, y)

    def apply(
        self, x: Iterable[Label] | Fst, *, n: int | None = None, max_size: int = 10_000_000
    ) -> list[tuple[Any, Any]]:
        """List each distinct output y for the input x, with T(x, y), best first.

        Args:
            x: A str, a sequence of symbols or an acceptor.
            n: The most outputs to give. Without it the outputs must be finitely many.
            max_size: The most arcs that finding or listing the outputs may take.

        Returns:
            (output, weight) pairs; an empty list if nothing matches. An output is a str if x is
            one and the machine writes only single characters, and otherwise a tuple.

        Raises:
            SizeLimitError: The work passed `max_size`.

        Example:
            >>> import wfst
            >>> spelling = wfst.string_map([("colour", "color", 0.75), ("colour", "colour", 0.25)])
            >>> spelling.apply("colour")
            [('color', 0.75), ('colour', 0.25)]
        """
        from .algorithms.apply import apply

        return apply(self, x, n, max_size)

    def inverse(self) -> Fst:
        """T⁻¹: the machine with inputs and outputs swapped.

        Example:
            >>> import wfst
            >>> wfst.string_map({"one": "1"}).inverse().apply("1")
            [('one', 1.0)]
        """
        return self._replace(ilabels=self._olabels, olabels=self._ilabels)

    def project(self, side: Literal["input", "output"]) -> Fst:
        """The acceptor of one side's strings, each weighted by its sum over the other side.

        Dropping an ANY sums over every symbol, so unless ⊕ is idempotent, `expand` must come first.

        Args:
            side: The side to keep, "input" or "output".

        Example:
            >>> import wfst
            >>> fst = wfst.string_map([("a", "x", 0.5), ("b", "x", 0.25)])
            >>> fst.project("output").weight("x")
            0.75
        """
        from .algorithms.relabel import project

        return project(self, side)

    def trim(self) -> Fst:
        """Keep only the states and arcs on accepting paths of non-zero arcs, in their order.

        Example:
            >>> import wfst
            >>> dead_end = wfst.Fst.from_arcs([(0, 1, "a", "a"), (0, 2, "b", "b")], finals=[1])
            >>> dead_end.trim()
            <Fst: 2 states, 1 arcs, real>
        """
        from .algorithms.trim import trim

        return trim(self)

    def reverse(self) -> Fst:
        """The machine that gives the reversed strings the same weights. Needs a commutative ⊗.

        Example:
            >>> import wfst
            >>> wfst.string_map({"ab": "xyz"}).reverse().apply("ba")
            [('zyx', 1.0)]
        """
        from .algorithms.rational import reverse

        return reverse(self)

    def closure(self) -> Fst:
        """T*: any number of repetitions, including none.

        Example:
            >>> import wfst
            >>> repeated = wfst.string_map([("ab", "x", 0.5)]).closure()
            >>> repeated.apply("abab"), repeated.apply("")
            ([('xx', 0.25)], [('', 1.0)])
        """
        from .algorithms.rational import closure

        return closure(self)

    def expand(self, alphabet: Iterable[Symbol], *, max_size: int = 100_000_000) -> Fst:
        """Write each wildcard arc out over an alphabet. Other arcs stay as they are.

        Args:
            alphabet: The symbols that ANY and SAME stand for. A str has a symbol per character.
            max_size: The most arcs that the result may have.

        Raises:
            SizeLimitError: The result would pass `max_size`.

        Example:
            >>> import wfst
            >>> wfst.total_weight(wfst.regex("A..").expand("ACGT"))
            16.0
        """
        from .algorithms.relabel import expand

        return expand(self, alphabet, max_size)

    def map_labels(
        self,
        mapping: Mapping[Any, Label] | Callable[[Any], Label],
        *,
        side: Literal["input", "output", "both"] = "both",
    ) -> Fst:
        """Rename symbols. Arcs keep their EPSILON, ANY and SAME labels.

        Args:
            mapping: A function from a symbol to its new name, or a dict, which may leave some
                symbols out. Renaming a symbol to EPSILON erases it.
            side: Where to rename: "input", "output" or "both". A machine with SAME arcs must be
                expanded before one side alone is renamed.

        Example:
            >>> import wfst
            >>> wfst.Fst.from_string("abc").map_labels(str.upper, side="output").apply("abc")
            [('ABC', 1.0)]
            >>> wfst.Fst.from_string("a-b").map_labels({"-": wfst.EPSILON}).weight("ab")
            1.0
        """
        from .algorithms.relabel import map_labels

        return map_labels(self, mapping, side)

    def to_semiring(self, semiring: Semiring) -> Fst:
        """The same weights in another built-in semiring: a probability p is the cost −ln p.

        To or from BOOLEAN, any non-zero weight becomes one. For other conversions see
        `map_weights`.

        Args:
            semiring: REAL, LOG, TROPICAL, MAX_TIMES or BOOLEAN.

        Raises:
            ValueError: The new semiring cannot hold a weight, such as a negative number as a
                cost, or a cost of 3,000 as a probability.

        Example:
            >>> import wfst
            >>> half = wfst.string_map([("a", "a", 0.5)])
            >>> round(half.to_semiring(wfst.LOG).weight("a"), 4)
            0.6931
        """
        from .algorithms.reweight import to_semiring

        return to_semiring(self, semiring)

    def map_weights(
        self, function: Callable[[Any], Any], *, semiring: Semiring | None = None
    ) -> Fst:
        """Replace each non-zero arc weight and final weight. Zero stays zero.

        Args:
            function: Takes a weight and returns the new one.
            semiring: The semiring of the new weights. None keeps the present one.

        Example:
            >>> import wfst
            >>> fst = wfst.Fst.from_arcs([(0, 1, "a", "a", 3.0)], finals={1: 2.0})
            >>> fst.map_weights(lambda weight: weight**2).weight("a")
            36.0
        """
        from .algorithms.reweight import map_weights

        return map_weights(self, function, semiring)

    def to_dot(self, **options: Any) -> str:
        """The diagram as Graphviz source. This does not need the `dot` program.

        States that `compose(..., keep_pairs=True)` named are drawn as pairs.

        Args:
            **options: Any of these three.

                - `title`: A caption above the diagram.
                - `arc_values`: One number for each arc, in the order of `arcs()`, to show in
                  place of the weights.
                - `max_arcs`: Draw at most this many arcs, those nearest the start.

        Raises:
            SizeLimitError: There are more than 300 arcs or states, and no `max_arcs`.

        Example:
            >>> import wfst
            >>> source = wfst.Fst.from_arcs([(0, 1, "a", "b", 0.5)], finals=[1]).to_dot()
            >>> [line.strip() for line in source.splitlines() if "->" in line]
            ['0 -> 1 [label="a:b/0.5"]']
        """
        from .drawing import to_dot

        return to_dot(self, **options)

    def draw(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the diagram to a file.

        Args:
            path: The file, whose suffix names the format: .svg, .png or .pdf, which need
                Graphviz's `dot` program, or .dot or .gv for the source, which do not.
            **options: `title`, `arc_values` and `max_arcs`, as for `to_dot`.

        Raises:
            SizeLimitError: There are more than 300 arcs or states, and no `max_arcs`.
            FileNotFoundError: The format needs `dot`, which is not installed.

        Example:
            >>> import pathlib
            >>> import wfst
            >>> wfst.regex("ab*").draw("pattern.svg", title="One a, then any b")
            >>> "One a, then any b" in pathlib.Path("pattern.svg").read_text(encoding="utf-8")
            True
        """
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
