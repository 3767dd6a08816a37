"""Splitting lines into cells, with or without CSV quoting."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from wfst.errors import Message, SizeLimitError

from ..records import Origin, flag, log, peek
from ..source import MAX_RECORD_CHARACTERS, Line, too_long
from .quoting import Quoting

MAX_COLUMNS = 10_000


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(
    lines: Iterable[Line], delimiter: str, origin: Origin, *, quotes: bool | None, spaced: bool
) -> Iterator[Row]:
    """The rows that are not blank. `spaced` says that a space follows each delimiter."""
    head, rest = peek(lines, lambda line: len(line[1]))
    quoting = Quoting([text for _, text in head], delimiter)
    rewrite = quoting.as_csv
    for number, text in rest:
        if quotes is not False and '"' in rewrite(text):
            # Whether cells are quoted only matters from the first quotation mark on.
            sample, rest = peek(chain([(number, text)], rest), lambda line: len(line[1]))
            if quotes is None:
                quotes = _are_quoted([rewrite(line) for _, line in sample], delimiter)
                enclose = Message("enclose cells (else give ", flag("quotes", False), ")")
                meaning = enclose if quotes else "are text"
                log.info(Message(f"{origin.name}: quotation marks ", meaning))
            if quotes:
                rewritten = ((number, rewrite(text)) for number, text in rest)
                for row in _quoted_rows(rewritten, delimiter, origin, spaced=spaced, strict=True):
                    yield Row(row.line, quoting.as_written(row.cells))
            else:
                yield from split_rows(rest, delimiter, origin, quotes=False, spaced=spaced)
            return
        cells = text.split(delimiter, MAX_COLUMNS)
        if spaced:
            cells = [cell.lstrip(" ") for cell in cells]
        if is_filled(cells, number, origin):
            yield Row(number, cells)


def trial_rows(lines: list[Line], delimiter: str, origin: Origin) -> list[Row]:
    """A forgiving split, for comparing delimiters that may be wrong."""
    rewrite = Quoting([text for _, text in lines], delimiter).as_csv
    lines = [(number, rewrite(text).replace("\r", " ")) for number, text in lines]
    try:
        if delimiter == "\t" and not _are_quoted([text for _, text in lines], delimiter):
            return list(split_rows(lines, delimiter, origin, quotes=False, spaced=False))
        return list(_quoted_rows(lines, delimiter, origin, spaced=delimiter != " ", strict=False))
    except SizeLimitError:
        return []


def is_filled(cells: list[str], line: int, origin: Origin) -> bool:
    if len(cells) > MAX_COLUMNS:
        raise SizeLimitError(
            f"{origin.name}, line {line}: more than the limit of {MAX_COLUMNS:,} columns"
        )
    return any(map(str.strip, cells))


def _quoted_rows(
    lines: Iterable[Line], delimiter: str, origin: Origin, *, spaced: bool, strict: bool
) -> Iterator[Row]:
    start = size = 0

    def texts() -> Iterator[str]:
        nonlocal start, size
        for number, text in lines:
            start, size = start or number, size + len(text) + 1
            if size > MAX_RECORD_CHARACTERS + 1:
                raise too_long(origin.name, start)
            yield text

    try:
        for cells in _reader(texts(), delimiter, skipinitialspace=spaced, strict=strict):
            if is_filled(cells, start, origin):
                yield Row(start, cells)
            start = size = 0
    except csv.Error as error:
        if "new-line" in str(error):
            raise origin.error(start, "a carriage return stands in an unquoted cell") from None
        problem = "a quoted cell is not closed, or text follows its closing mark"
        advice = "or give ", flag("quotes", False), " if quotation marks are plain text"
        raise origin.error(start, f"{problem}; double the marks inside it, ", *advice) from None


def _reader(texts: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    """A `csv.reader`. Its limit on a cell, which is process-wide, is raised to fit a document."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS + 1))
    return csv.reader((text + "\n" for text in texts), delimiter=delimiter, **dialect)


def _are_quoted(texts: list[str], delimiter: str) -> bool:
    """Whether a program that quotes cells could have written these lines."""
    reader = _reader(texts, delimiter, strict=True)
    done, has_bare_marks, breaks_a_row = 0, False, False
    try:
        for cells in reader:
            written, done = texts[done : reader.line_num], reader.line_num
            if _are_whole_rows(written, delimiter, len(cells)):
                return False
            joined = "\n".join(written)
            breaks_a_row |= any(text.count(delimiter) < len(cells) - 1 for text in written)
            has_bare_marks |= any(
                '"' in c and c.replace('"', '""') not in joined for c in cells[:50]
            )
    except csv.Error:
        # An unclosed cell is forgiven only if a long sample, mostly well formed, ends inside it.
        if not (reader.line_num == len(texts) and done > len(texts) // 2 > 100):
            return False
    # Some writers quote only the cells that would otherwise break a row.
    return breaks_a_row or not has_bare_marks


def _are_whole_rows(texts: list[str], delimiter: str, width: int) -> bool:
    """Several rows that two stray quotation marks would merge into one."""
    filled = [text for text in texts if text.strip()]
    return len(filled) > 1 and width > 1 and all(t.count(delimiter) == width - 1 for t in filled)
