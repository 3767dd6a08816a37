"""From a file's labels, which are numbers or names, to a machine's symbols."""

from __future__ import annotations

import os
import struct
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..errors import FormatError, InputTypeError
from ..jit import jit
from ..symbols import EPSILON, Label, SymbolTable, number_labels
from . import hfst
from .source import FilePath, Source, open_source

Symbols = FilePath | Mapping[str, int]
EPSILON_NAMES = ("<eps>", "<epsilon>", *hfst.EPSILON_NAMES)  # in text without a table
_LIKE_EPSILON = ("eps", "EPS", "epsilon", "EPSILON", "<EPS>", "<EPSILON>")
TABLE_MAGIC = struct.pack("<i", 2125658996)


class Numbering:
    """An OpenFst symbol table. Number 0 is ε, whatever its name."""

    def __init__(self, numbers: dict[str, int], origin: str) -> None:
        self.numbers, self.origin = numbers, origin

    @classmethod
    def of(cls, symbols: Symbols | None) -> Numbering | None:
        """The table in a text or binary file, or in a mapping from symbols to numbers."""
        if symbols is None:
            return None
        if isinstance(symbols, str | os.PathLike):
            return cls(_read_table(symbols), f"the symbol table {os.fspath(symbols)}")
        if not isinstance(symbols, Mapping):
            raise InputTypeError(
                f"a symbol table is a path or {{symbol: number}}, not {symbols!r:.60}"
            )
        for name, number in symbols.items():
            if not (isinstance(name, str) and isinstance(number, int | np.integer) and number >= 0):
                raise InputTypeError(
                    f"a symbol table maps each str to a number from 0, not {name!r} to {number!r}"
                )
        return cls({name: int(number) for name, number in symbols.items()}, "the symbol table")

    @cached_property
    def names(self) -> dict[int, str]:
        return {number: name for name, number in self.numbers.items()}

    @cached_property
    def is_hfst(self) -> bool:
        """Whether its names follow HFST's conventions. In other tables no name is special."""
        return any(self.numbers.get(name) == 0 for name in hfst.EPSILON_NAMES)


def read_binary_table(source: Source) -> dict[str, int]:
    what = "a symbol table"
    if source.take(4, what) != TABLE_MAGIC:
        raise source.error("the header promises a symbol table, but none follows")
    source.string(what)
    numbers: dict[str, int] = {}
    for _ in range(source.unpack("<qq", what)[1]):
        numbers.setdefault(source.string(what), *source.unpack("<q", what))
    return numbers


def _read_table(path: FilePath) -> dict[str, int]:
    with open_source(path) as source:
        if source.peek(4) == TABLE_MAGIC:
            table = read_binary_table(source)
            source.expect_end()
            return table
        lines = source.text().split("\n")
    numbers: dict[str, int] = {}
    for index, line in enumerate(lines, 1):
        # Only spaces and tabs separate: other white space can be a symbol.
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if len(fields) == 2 and is_number(fields[1]):
            numbers.setdefault(fields[0], int(fields[1]))
        elif fields:
            raise FormatError(
                f"{source.name}, line {index}: expected a symbol and then its number, "
                f"found {line!r:.60}"
            )
    return numbers


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


class Column(NamedTuple):
    """One side of the arcs: arc i has the label values[codes[i]]."""

    codes: np.ndarray
    values: Sequence[Any]


def column_of(numbers: np.ndarray) -> Column:
    """The column of int32 numbers, none negative. It may take over the array."""
    highest = int(numbers.max(initial=0))
    if highest > 4 * len(numbers) + 4096:
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return Column(ranks.astype(np.int32), distinct.tolist())
    codes, values = np.full((2, highest + 1), -1, np.int32)
    return Column(numbers, values[: _compact(numbers, codes, values)].tolist())


@jit
def _compact(numbers: np.ndarray, codes: np.ndarray, values: np.ndarray) -> int:
    count = 0
    for i in range(len(numbers)):
        number = np.uint32(numbers[i])  # unsigned, to spare the test for counting from the end
        if codes[number] < 0:
            codes[number], values[count] = count, number
            count += 1
        numbers[i] = codes[number]
    return count


def from_numbers(numbers: Sequence[int], table: Numbering | None, where: str) -> list[Label]:
    if table is None:
        return [number or EPSILON for number in numbers]
    try:
        names = table.names
        labels: list[Label] = [names[number] if number else EPSILON for number in numbers]
    except KeyError as error:
        raise FormatError(f"{where}: the label {error} is not in {table.origin}") from None
    return hfst.meanings(labels, where) if table.is_hfst else labels


def from_text(
    words: Sequence[str], table: Numbering | None, where: str, *, numbered: bool
) -> list[Label]:
    """The labels that a text's fields spell: numbers if `numbered`, and otherwise names.

    An empty field is ε.
    """
    if numbered:
        return from_numbers([int(word or 0) for word in words], table, where)
    if table is None:
        for word in filter(_LIKE_EPSILON.__contains__, words):
            warnings.warn(
                f"{where}: {word!r} is read as an ordinary symbol: if it means ε, write <eps> or "
                "give a symbol table that numbers it 0",
                stacklevel=2,
            )
        return hfst.meanings((w if w and w not in EPSILON_NAMES else EPSILON for w in words), where)
    try:
        labels: list[Label] = [w if w and table.numbers[w] else EPSILON for w in words]
    except KeyError as error:
        raise FormatError(f"{where}: the symbol {error!s:.60} is not in {table.origin}") from None
    return hfst.meanings(labels, where) if table.is_hfst else labels


def shared_table(inputs: Column, outputs: Column) -> tuple[SymbolTable, np.ndarray, np.ndarray]:
    """One table for two columns of labels, and each column's ids in it. Overwrites the codes."""
    table, ids = number_labels([*inputs.values, *outputs.values])
    _recode(inputs.codes, ids[: len(inputs.values)])
    if outputs.codes is not inputs.codes:
        _recode(outputs.codes, ids[len(inputs.values) :])
    return table, inputs.codes, outputs.codes


@jit
def _recode(codes: np.ndarray, ids: np.ndarray) -> None:
    for i in range(len(codes)):
        codes[i] = ids[np.uint32(codes[i])]
