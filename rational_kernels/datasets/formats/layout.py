"""The shape of a table, inferred from its first rows: delimiter, titles, header and width."""

import re
from collections import Counter
from typing import NamedTuple

from ...runtime.errors import warn
from ..columns import are_classes, are_numbers, is_known_name, is_number, repeat
from ..records import Options, Origin, flag, listed, log, shown
from ..source import Source
from .cells import Row, trial_rows

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_MAX_TITLE_ROWS = 20
_NOT_A_NAME = re.compile(r"[,!]|\.$|(\S+\s+){4}|.{41}")


class Layout(NamedTuple):
    names: list[str]  # "" for a column without one
    header: list[str] | None
    body: list[Row]  # a sample
    first_line: int  # of the body
    padding: int  # empty cells that end most rows


def column_of(rows: list[Row], position: int) -> list[str]:
    return [row.cells[position].strip() if position < len(row.cells) else "" for row in rows]


def choose_delimiter(source: Source, options: Options, *, declared: bool) -> str | None:
    """None when the lines are not divided into columns.

    Prose has commas too, so unless the file is `declared` to be a table, they count only with a
    header or a column of labels to show for it.
    """
    if options.delimiter:
        return options.delimiter
    if source.filled and (hint := re.fullmatch(r'"?sep=([,;|\t])"?\s*', source.filled[0])):
        return hint[1]
    evidence = {
        delimiter: _evidence(source, delimiter, options, declared)
        for delimiter in "\t;,|"
        if any(delimiter in text for text in source.filled)
    }
    best = max(evidence, key=evidence.__getitem__, default=None)
    return best if best and evidence[best] else None


def _evidence(source: Source, delimiter: str, options: Options, declared: bool) -> list[float]:
    """How well the delimiter fits, as a list to compare with others'; empty if it does not."""
    rows = trial_rows(source.head, delimiter, source.origin)
    header = _named_header(rows, options)
    prose = _is_punctuation(delimiter, source.filled)
    if header is not None and len(rows[header].cells) > 1:
        names = sum(is_known_name(cell, options) for cell in rows[header].cells)
        fitting = 2 * sum(len(row.cells) > 1 for row in rows[header:]) >= len(rows) - header
        if (declared or fitting) and (declared or names > 1 or not prose):
            return [2, names]
    rows = rows[_count_titles(rows) :]
    divided = [row for row in rows if len(row.cells) > 1]
    if delimiter == "|" or not rows or len(divided) < 0.75 * len(rows):
        return []
    width, agreeing = Counter(len(row.cells) for row in divided).most_common(1)[0]
    columns = [column_of(divided, position) for position in range(min(width, 50))]
    columns.append([row.cells[-1].strip() for row in divided])
    known = any(are_classes(column, options.classes) for column in columns)
    labelled = known or (
        options.classes is None and any(repeat(c) or are_numbers(c) for c in columns)
    )
    if delimiter == "\t" or known or declared + labelled + (not prose) >= 2:
        return [1, known, delimiter == "\t", labelled, agreeing / len(rows)]
    return []


def _is_punctuation(delimiter: str, lines: list[str]) -> bool:
    """Whether a space often follows both a line's first delimiter and its last, as in prose."""
    lines = [line for line in lines if delimiter in line]
    first = sum(line.partition(delimiter)[2].startswith(" ") for line in lines)
    last = sum(line.rpartition(delimiter)[2].startswith(" ") for line in lines)
    return 3 * min(first, last) > len(lines)


def infer_layout(rows: list[Row], delimiter: str, options: Options, origin: Origin) -> Layout:
    named = _named_header(rows, options) if options.header is not False else None
    start = _count_titles(rows) if named is None else named
    if start:
        titles = listed(" ".join(row.cells).strip() for row in rows[:start])
        message = f"{origin.name}: skipped {titles} above the table"
        if named is None:
            warn(message)
        else:
            log.info("%s", message)
    first, *rest = rows[start:]
    if named is None and not _has_unknown_header(first, rest, options, origin):
        body = [first, *rest]
        if delimiter == " ":  # two columns: the first word, and the rest of the line
            return Layout(["", ""], None, body, first.line, 0)
        width = _usual_length(body if delimiter == "\t" else _before_spills(body, 2))
        padding = _count_padding(body, width)
        return Layout([""] * (width - padding), None, body, first.line, padding)
    log.info("%s: header on line %d", origin.name, first.line)
    names = [cell.strip() for cell in first.cells]
    while not names[-1]:
        names.pop()
    width = _usual_length(_before_spills(rest, len(names))) if rest else len(names)
    padding = _count_padding(rest, width)
    if width - padding > len(names) and len(first.cells) >= width:
        names += [""] * (width - padding - len(names))
    elif width - padding == len(names) + 1 and _are_row_numbers(column_of(rest, 0)):
        names.insert(0, "")  # R gives its row names no heading
    elif width - padding > len(names) > 1 and len(rest) > 2:
        raise origin.error(
            rest[0].line,
            f"the rows have {width - padding} cells but the header names {len(names)}; put "
            "cells that hold the delimiter in quotation marks, or check ",
            flag("delimiter"),
        )
    padding = max(0, min(padding, width - len(names)))
    return Layout(names, first.cells, rest, first.line + 1, padding)


def _are_row_numbers(values: list[str]) -> bool:
    return values == [str(number) for number in range(1, len(values) + 1)]


def _before_spills(rows: list[Row], least: int) -> list[Row]:
    """The rows without the cells that an unquoted delimiter split off from a sentence.

    Past the first `least` cells, such a cell is recognised by its leading space.
    """
    ends = (
        next((i for i, cell in enumerate(row.cells) if i >= least and cell[:1] == " "), None)
        for row in rows
    )
    return [Row(row.line, row.cells[:end]) for row, end in zip(rows, ends, strict=True)]


def _usual_length(rows: list[Row]) -> int:
    """The least length that is not rare among the rows, since unquoted delimiters add cells."""
    lengths = sorted(len(row.cells) for row in rows)
    divided = [length for length in lengths if length > 1] or lengths
    commonest, count = Counter(divided).most_common(1)[0]
    return commonest if count >= 0.8 * len(divided) else divided[len(divided) // 10]


def _count_padding(rows: list[Row], width: int) -> int:
    """The number of columns at the end that are empty in 95% of the rows."""
    filled = sorted(
        max(i for i, cell in enumerate(row.cells, 1) if cell.strip()) for row in rows
    ) or [width]
    return max(0, width - max(2, filled[len(filled) * 19 // 20]))


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether a row shares a value with its column, as data does and a heading does not."""
    return any(
        cell.strip().casefold() in map(str.casefold, column_of(below, position))
        for position, cell in enumerate(row.cells[:50])
        if cell.strip()
    )


def _could_be_names(row: Row) -> bool:
    return not any(_NOT_A_NAME.search(cell.strip()[:41]) for cell in row.cells)


def _named_header(rows: list[Row], options: Options) -> int | None:
    """The position of the first row of well-known column names, unless data comes before it."""
    best, most = None, 0
    for position, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        below = rows[position + 1 :]
        known = sum(is_known_name(cell, options) for cell in row.cells)
        filled = sum(bool(cell.strip()) for cell in row.cells)
        if known < min(2, filled) or len(row.cells) == 1:
            is_data = any(cell.strip() in (options.classes or ()) for cell in row.cells)
            # Concatenated files repeat the header, so copies of the row do not count.
            others = [other for other in below if not known or other.cells != row.cells]
            if is_data or _recurs(row, others):
                break
            # One name could be chance, or a line of export details such as "Date,1 May".
            spans = not below or filled >= min(2, _usual_length(below))
            if not spans or (best is not None) or not _could_be_names(row):
                continue
            if position > _count_titles(rows) or any(is_number(c.strip()) for c in row.cells):
                continue
        if known > most:
            best, most = position, known
    return best


def _count_titles(rows: list[Row]) -> int:
    """Leading rows of one cell, above a table of several."""
    for position, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        alone = not any(cell.strip() for cell in row.cells[1:])
        if not (alone or row.cells[0].startswith("# ")) or _recurs(row, rows[position + 1 :]):
            return position if 2 * position <= len(rows) - position else 0
    return 0


def _has_unknown_header(first: Row, rest: list[Row], options: Options, origin: Origin) -> bool:
    """Whether a first row without well-known names stands out from the rows below it."""
    if options.header is not None:
        return options.header
    cells = [cell.strip() for cell in first.cells]
    if not rest or len(cells) == 1 or not _could_be_names(first) or _recurs(first, rest):
        return False
    if any(is_number(cell) or cell in (options.classes or ()) for cell in cells):
        return False
    columns = [column_of(rest, i) for i, cell in enumerate(cells[:50]) if cell]
    if any(are_numbers(c) or are_classes(c, options.classes) for c in columns):
        return True
    class_sizes = [Counter(column).values() for column in columns if repeat(column)]
    is_header = any(min(sizes) > 1 for sizes in class_sizes)
    if class_sizes:
        taken = f"{shown(', '.join(cells))} is taken as {'the header' if is_header else 'data'}"
        guess = f"{origin.name}, line {first.line}: {taken}; if it is not, give "
        warn(guess, flag("header", not is_header))
    return is_header
