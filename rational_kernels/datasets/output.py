"""Writing result rows as TSV, CSV or JSON Lines, so that text stays text."""

import csv
import json
import math
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, TextIO

from wfst.interface import atomic_path

from ..runtime.errors import InputError
from .columns import finite_number
from .records import shown

OUTPUT_FORMATS = ("tsv", "csv", "jsonl")

_SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_TSV_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@]")
_JOINERS = "\u200c\u200d"  # part of the spelling of Persian words and of emoji


def visible(value: Any) -> str:
    """Control and direction characters are spelt as escapes, such as \\x1b."""
    return "".join(
        c if c.isprintable() or c in _JOINERS or unicodedata.category(c) == "Zs" else ascii(c)[1:-1]
        for c in str(value)
    )


class RowWriter:
    """Writes the header at once and each row as it comes. None is an empty cell, or null."""

    def __init__(self, stream: TextIO, columns: Sequence[str], format: str = "tsv") -> None:
        self._stream, self._columns, self._format = stream, list(columns), format
        if format != "jsonl":
            self.write([columns])

    def write(self, rows: Iterable[Sequence[Any]]) -> None:
        """Write rows of text and numbers, and flush them for whoever reads the pipe."""
        line = {"tsv": _tsv_line, "csv": _csv_line, "jsonl": self._json_line}[self._format]
        is_terminal = self._stream.isatty()
        for row in rows:
            if len(row) != len(self._columns):
                raise InputError(f"a row has {len(row)} values; expected {len(self._columns)}")
            # NumPy's scalars become Python's, which print and serialise plainly.
            text = line([v.item() if hasattr(v, "item") else v for v in row])
            if is_terminal:
                text = "\t".join(map(visible, text[:-1].split("\t"))) + "\n"
            try:
                self._stream.write(text)
            except UnicodeEncodeError:
                advice = "rename any file whose name is not UTF-8, or check the data's encoding"
                raise InputError(f"cannot write {shown(text)} as UTF-8; {advice}") from None
        self._stream.flush()

    def _json_line(self, values: list[Any]) -> str:
        finite = [None if isinstance(v, float) and not math.isfinite(v) else v for v in values]
        return json.dumps(dict(zip(self._columns, finite, strict=True)), ensure_ascii=False) + "\n"


@contextmanager
def opened(path: str | os.PathLike[str] | None, *, binary: bool = False) -> Iterator[Any]:
    """Standard output (None or "-"), or a file that appears only when complete."""
    if path is None or path == "-":
        yield sys.stdout.buffer if binary else sys.stdout
        return
    how: Any = {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    with atomic_path(path) as scratch, open(scratch, **how) as stream:
        yield stream


@contextmanager
def open_rows(
    path: str | os.PathLike[str] | None, columns: Sequence[str], *, format: str | None = None
) -> Iterator[RowWriter]:
    """A writer to `opened(path)`. Without `format`, the suffix decides, and TSV is the default."""
    format = format or _SUFFIXES.get(os.path.splitext(path or "")[1].lower(), "tsv")
    with opened(path) as stream:
        yield RowWriter(stream, columns, format)


def _tsv_line(values: list[Any]) -> str:
    return "\t".join("" if v is None else str(v).translate(_TSV_ESCAPES) for v in values) + "\n"


def _csv_line(values: list[Any]) -> str:
    # `writerow` returns what `write` does, here the line. Ending it in CRLF, the default, makes the
    # writer quote both kinds of line break in a cell.
    line: str = csv.writer(SimpleNamespace(write=str)).writerow(map(_inert, values))
    return line.removesuffix("\r\n") + "\n"


def _inert(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from evaluating a cell; labels like -1 need none."""
    if not isinstance(value, str) or not _FORMULA.match(value):
        return value
    is_number = value == value.strip() and value.isascii() and finite_number(value) is not None
    return value if is_number else "'" + value
