"""Checks of the arguments that several builders share."""

from collections.abc import Iterable, Mapping
from typing import Any

from wfst.symbols import Symbol, SymbolTable

from ..errors import InputError, InputTypeError


def checked_alphabet(alphabet: Iterable[Symbol]) -> tuple[Symbol, ...]:
    """The distinct symbols of `alphabet` in the order given; a set is sorted."""
    if isinstance(alphabet, set | frozenset):
        alphabet = sorted(alphabet, key=str)
    symbols = SymbolTable(checked_string(alphabet, "alphabet")).symbols
    if not symbols:
        raise InputError("alphabet is empty; it needs at least one symbol")
    return symbols


def checked_string(string: Any, what: str) -> list[Any]:
    """The characters of a str, or the items of any other sequence."""
    if isinstance(string, bytes | bytearray) or not isinstance(string, Iterable):
        raise InputTypeError(f"{what} must be a str or a sequence of symbols, not {string!r:.60}")
    return list(string)


def checked_rows(rows: Any, what: str, form: str, lengths: tuple[int, ...] = (2,)) -> list[Any]:
    """The items of a mapping, or the tuples of a collection; `form` describes one in errors."""
    if isinstance(rows, Mapping):
        return list(rows.items())
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise InputTypeError(
            f"{what} must be a mapping or a collection of {form}, not {rows!r:.60}"
        )
    rows = list(rows)
    for index, row in enumerate(rows):
        if not isinstance(row, tuple | list) or len(row) not in lengths:
            raise InputError(f"{what}[{index}] must be {form}, not {row!r:.60}")
    return rows
