"""Text as arrays of fields, so that no text reader makes a Python object per arc."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..errors import FormatError
from . import scanning
from .source import NOT_UTF8


class Lines:
    """The non-blank lines of a block from `Source.blocks`, split at spaces and tabs.

    With `comments`, lines that begin with # are passed over. With `quotes` too, any field may
    begin a comment, and name="a value" or name='a value' is one field.
    """

    def __init__(
        self, name: str, line: int, block: bytes, *, comments: bool = False, quotes: bool = False
    ) -> None:
        self._name, self._line, self.block = name, line, block
        self.text = np.frombuffer(block, np.uint8)
        starts, ends, firsts, lines = (np.empty(len(block) // 2 + 1, np.int64) for _ in range(4))
        rows = scanning.split(self.text, comments, quotes, starts, ends, firsts, lines)
        self.fields = Spans(self, starts[: firsts[rows]], ends[: firsts[rows]])
        self.firsts = firsts[:rows]  # the index of each row's first field
        self.widths = firsts[1 : rows + 1] - self.firsts
        self.numbers = line + lines[:rows]

    def column(self, rows: np.ndarray, index: int | np.ndarray) -> Spans:
        """Field `index` of each of `rows`, which must all be that wide."""
        return self.fields[self.firsts[rows] + index]

    def has_single_separators(self) -> bool:
        """Whether exactly one byte follows each field: no padding, comments or empty fields."""
        filled = self.fields.ends.sum() - self.fields.starts.sum()
        return bool(filled + len(self.fields) == len(self.block))

    def error(self, offset: int, problem: str) -> FormatError:
        line = self._line + self.block.count(b"\n", 0, offset)
        return FormatError(f"{self._name}, line {line}: {problem}")

    def row_error(self, row: int | np.integer, problem: str) -> FormatError:
        return self.error(self.fields.starts[self.firsts[row]], problem)


@dataclass
class Spans:
    """Pieces of a block's text."""

    lines: Lines
    starts: np.ndarray
    ends: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> Spans:
        return Spans(self.lines, self.starts[chosen], self.ends[chosen])

    def __len__(self) -> int:
        return len(self.starts)

    def string(self, index: int | np.integer) -> str:
        try:
            return self.lines.block[self.starts[index] : self.ends[index]].decode()
        except UnicodeDecodeError:
            raise self.error(index, NOT_UTF8) from None

    def error(self, index: int | np.integer, problem: str) -> FormatError:
        return self.lines.error(self.starts[index], problem)

    def unexpected(self, index: int | np.integer, expected: str) -> FormatError:
        return self.error(index, f"expected {expected}, found {self.string(index)!r:.40}")

    def partition(self, separator: str) -> tuple[Spans, np.ndarray, Spans]:
        """What comes before the first separator, whether there is one, and what comes after."""
        at = np.empty(len(self), np.int64)
        scanning.find(self.lines.text, self.starts, self.ends, ord(separator), at)
        found = at < self.ends
        return Spans(self.lines, self.starts, at), found, Spans(self.lines, at + found, self.ends)

    def integers(self, what: str) -> np.ndarray:
        values = np.empty(len(self), np.int32)
        bad = scanning.parse_integers(self.lines.text, self.starts, self.ends, values)
        if bad >= 0:
            raise self.unexpected(bad, f"{what} (a whole number from 0 to {2**31 - 1})")
        return values

    def floats(self, what: str, *, comma: bool = False) -> np.ndarray:
        """Correctly rounded values, which may be infinite but are never NaN.

        With `comma`, a comma may stand for the decimal point.
        """
        values = np.empty(len(self))
        block = self.lines.block.replace(b",", b".") if comma else self.lines.block
        scanning.parse_floats(np.frombuffer(block, np.uint8), self.starts, self.ends, values)
        hard = np.isnan(values).nonzero()[0]
        if len(hard):
            bounds = zip(self.starts[hard].tolist(), self.ends[hard].tolist(), strict=True)
            fields = [block[start:end] for start, end in bounds]
            try:
                values[hard] = list(map(float, fields))
            except ValueError:
                values[hard] = list(map(_unusual_float, fields))
            if np.isnan(values).any():
                raise self.unexpected(np.argmax(np.isnan(values)), f"{what} such as 0.5")
        return values


def is_float(text: str) -> bool:
    """Whether `Spans.floats` would take the text, with a decimal point or comma."""
    return not math.isnan(_unusual_float(text.replace(",", ".").encode()))


def _unusual_float(field: bytes) -> float:
    try:
        return float.fromhex(field.decode()) if b"0x" in field.lower() else float(field)
    except (ValueError, OverflowError):
        return math.nan


class Vocabulary:
    """Numbers distinct spans by first appearance, across blocks. Code k stands for `words[k]`."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._slots = np.empty(0, np.int32)
        self._pool, self._bounds = np.empty(0, np.uint8), np.zeros(1, np.int64)

    def codes(self, spans: Spans) -> np.ndarray:
        known = len(self.words)
        self._make_room(known + len(spans), self._bounds[known] + len(spans.lines.text))
        count, codes = self._intern(spans.lines.text, spans.starts, spans.ends, known)
        bounds = self._bounds[known : count + 1]
        pool, cuts = self._pool[bounds[0] : bounds[-1]].tobytes(), (bounds - bounds[0]).tolist()
        try:
            for k in range(count - known):
                self.words.append(pool[cuts[k] : cuts[k + 1]].decode())
        except UnicodeDecodeError:
            raise spans.error(np.argmax(codes == len(self.words)), NOT_UTF8) from None
        return codes

    def _intern(
        self, text: np.ndarray, starts: np.ndarray, ends: np.ndarray, known: int
    ) -> tuple[int, np.ndarray]:
        codes, table = np.empty(len(starts), np.int32), (self._slots, self._pool, self._bounds)
        return scanning.intern(text, starts, ends, *table, known, codes), codes

    def _make_room(self, entries: int, size: int) -> None:
        if entries < len(self._bounds) and size <= len(self._pool):
            return
        bounds = self._bounds[: len(self.words) + 1]
        text = np.frombuffer(self._pool[: bounds[-1]].tobytes(), np.uint8)
        capacity = max(1 << entries.bit_length(), len(self._bounds))
        self._slots = np.full(2 * capacity, -1, np.int32)
        self._pool, self._bounds = np.empty(2 * size, np.uint8), np.zeros(capacity, np.int64)
        if self.words:
            self._intern(text, bounds[:-1], bounds[1:], 0)
