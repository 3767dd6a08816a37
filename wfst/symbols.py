"""Labels, and the tables that number them inside a machine."""

from __future__ import annotations

import enum
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .errors import InputError, InputTypeError, Parameter

EPSILON_ID, ANY_ID, SAME_ID, FIRST_SYMBOL_ID = range(4)


class Special(enum.Enum):
    """The labels that are not symbols. No text is ever mistaken for one.

    Attributes:
        EPSILON: ε. On that side, the arc reads or writes nothing.
        ANY: A wildcard for every symbol, named elsewhere or not, and never for ε. ANY:ANY is every
            pair of symbols.
        SAME: A wildcard that pairs only with itself. SAME:SAME copies any one symbol.

    Example:
        >>> from wfst import ANY, EPSILON, SAME, Fst
        >>> drop_first = Fst.from_arcs([(0, 1, ANY, EPSILON), (1, 1, SAME, SAME)], finals=[1])
        >>> drop_first.apply("scat")
        [('cat', 1.0)]
    """

    EPSILON = EPSILON_ID
    ANY = ANY_ID
    SAME = SAME_ID

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


EPSILON, ANY, SAME = Special.EPSILON, Special.ANY, Special.SAME


@dataclass(frozen=True)
class Mark:
    """A symbol that no text can equal, for the gap marks and tags that transducers write.

    Args:
        name: What tells it from other marks: two with one name are equal. Diagrams show ⟨name⟩.

    Example:
        >>> import wfst
        >>> gap = wfst.Mark("gap")
        >>> gap == "gap"
        False
        >>> wfst.string_map({"a-b": ["a", gap, "b"]}).apply("a-b")
        [(('a', Mark('gap'), 'b'), 1.0)]
    """

    name: str

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputTypeError(f"a Mark's name must be a str, not {self.name!r}")

    def __repr__(self) -> str:
        return f"Mark({self.name!r})"


Symbol = str | int | Mark
Label = Symbol | Special


def as_symbol(value: object) -> Symbol:
    """`value` as a plain str, int or Mark."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mark):
        return value
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return int(value)
    hint = "; write wfst.EPSILON for no symbol" if value is None else ""
    raise InputTypeError(f"a symbol must be a str, an int or a wfst.Mark, not {value!r}{hint}")


class SymbolTable:
    """Distinct symbols in a fixed order: `symbols[i]` has the id `FIRST_SYMBOL_ID + i`."""

    __slots__ = ("_ids", "_kinds", "labels", "symbols")

    def __init__(self, symbols: Iterable[Symbol] = ()) -> None:
        given = list(symbols)
        kinds = set(map(type, given))
        if not kinds <= {str, int, Mark}:
            given = [as_symbol(symbol) for symbol in given]
            kinds = set(map(type, given))
        self._kinds = kinds - {Mark}
        self.symbols: tuple[Symbol, ...] = tuple(dict.fromkeys(given))
        self.labels: tuple[Label, ...] = (EPSILON, ANY, SAME, *self.symbols)  # indexed by id
        self._ids = dict(zip(self.labels, range(len(self.labels)), strict=True))

    def id_of(self, label: Label) -> int:
        """The label's id, or -1 if the table lacks it."""
        return self._ids.get(label, -1)

    def can_look_up(self, string: Iterable[object]) -> bool:
        """Whether these are all plain symbols, of a kind that may meet this table's."""
        kinds = {str} if isinstance(string, str) else set(map(type, string))
        return kinds <= (self._kinds or {str, int})

    def label_of(self, label_id: int) -> Label:
        return self.labels[label_id]

    def merged(self, other: SymbolTable) -> tuple[SymbolTable, np.ndarray]:
        """A table of both, which keeps this one's ids, and the new id of each id of `other`."""
        if other is self or other.symbols == self.symbols:
            return self, np.arange(len(self.labels), dtype=np.int32)
        if self._kinds and other._kinds and not self._kinds & other._kinds:
            ours, theirs = (
                next(s for s in table.symbols if not isinstance(s, Mark)) for table in (self, other)
            )
            raise InputError(
                f"numbered symbols cannot be matched with named ones ({ours!r} and {theirs!r}); "
                "read the machine with its symbol table, or with ",
                Parameter("token_type", "byte"),
                " if it is Pynini's, or name its symbols with map_labels",
            )
        ids = self._ids
        missing = [symbol for symbol in other.symbols if symbol not in ids]
        table = SymbolTable([*self.symbols, *missing]) if missing else self
        return table, np.fromiter(map(table._ids.get, other.labels), np.int32, len(other.labels))

    def __reduce__(self) -> tuple[type, tuple[tuple[Symbol, ...]]]:
        return SymbolTable, (self.symbols,)

    def __repr__(self) -> str:
        return f"<SymbolTable of {len(self.symbols)} symbols>"


def number_labels(labels: Iterable[Label]) -> tuple[SymbolTable, np.ndarray]:
    """A table of the symbols among `labels`, and the id of each label."""
    given = list(labels)
    if not set(map(type, given)) <= {str, int, Mark, Special}:
        given = [label if isinstance(label, Special) else as_symbol(label) for label in given]
    table = SymbolTable(s for s in dict.fromkeys(given) if not isinstance(s, Special))
    return table, np.fromiter(map(table._ids.get, given), np.int32, len(given))
