"""CSV and TSV."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ...runtime.errors import InputError, warn
from ..columns import choose_columns, is_known_name, is_number, join_letter_columns, repeat
from ..lattices import lattice_locator
from ..records import Options, Origin, Record, flag, listed, log, peek, shown
from ..source import Source
from .cells import Row, split_rows
from .layout import SUFFIXES, Layout, choose_delimiter, column_of, infer_layout

_DELIMITER_NAMES = {"\t": "tab", ",": "comma", ";": "semicolon"}
_MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", "inf", "-inf"}
_UNIT = re.compile(r"\(.+\)|\[.+\]|%|°[CF]|[pnuµμm]M|\w{1,5}/\w{1,5}")


def recognises(source: Source, options: Options) -> bool:
    asked = options.columns or options.header
    return bool(asked or choose_delimiter(source, options, declared=False))


def read(source: Source, options: Options) -> Iterator[Record]:
    origin = source.origin
    delimiter = choose_delimiter(source, options, declared=True)
    if delimiter is None:
        yield from _read_one_column(source, options)
        return
    log.info("%s: %s-separated", origin.name, _DELIMITER_NAMES.get(delimiter, repr(delimiter)))
    # CSV always follows the rules of quoting. TSV often does not, so there it is inferred.
    quotes = True if options.quotes is None and delimiter != "\t" else options.quotes
    spaced = delimiter not in " \t" and _is_spaced(source.filled, delimiter)
    if spaced:
        log.info("%s: the spaces after delimiters are not part of the cells", origin.name)
    rows = split_rows(source.lines, delimiter, origin, quotes=quotes, spaced=spaced)
    yield from records_of_rows(rows, delimiter + " " * spaced, options, origin)


def records_of_rows(
    rows: Iterator[Row], joint: str | None, options: Options, origin: Origin
) -> Iterator[Record]:
    """`joint` is the text that stood between the cells, if they were ever one line."""
    sample, rows = peek(rows, lambda row: sum(map(len, row.cells)) + len(row.cells))
    if not sample:
        return
    layout = infer_layout(sample, (joint or "\t")[0], options, origin)
    if not layout.body:
        return
    whole, names = [row for row in layout.body if row.cells != layout.header], [*layout.names]
    columns = [column_of(whole, position) for position in range(len(names))]
    letters = join_letter_columns(names, columns, options)
    roles = choose_columns(names, columns, options, origin)
    if layout.header and whole:
        _refuse_units(whole[0], columns, roles.get("label"), origin)
    make_input = input_maker(columns[own := roles["input"]], origin)
    is_spelt = own in letters
    others = [roles.get(role) for role in ("label", "id", "group", "split")]
    body = (row for row in rows if row.line >= layout.first_line)
    for line, cells in _mended(body, layout, roles, joint, options, origin):
        text = "".join(c.strip() for c in cells[own : letters.stop]) if is_spelt else cells[own]
        if is_spelt and len(text) != len(letters):
            expected = f"expected one letter in each of {len(letters)} columns"
            raise origin.error(line, f"{expected}, got {shown(text)}")
        fields = [None if position is None else cells[position] for position in others]
        yield Record(origin, line, make_input(text), *fields)


def _refuse_units(first: Row, columns: list[list[str]], label: int | None, origin: Origin) -> None:
    """Text above a column of measurements is part of its heading, not a class of one record."""
    for position, (top, *rest) in enumerate(columns):
        are_numeric = len(rest) > 1 and all(map(is_number, filter(None, rest))) and any(rest)
        if not are_numeric or is_number(top) or top.casefold() in _MISSING or top[0] == "#":
            continue
        if (label in (None, position) and _UNIT.fullmatch(top)) or (
            position == label and not repeat(rest)
        ):
            problem = f"{shown(top)} stands above a column of numbers"
            raise origin.error(first.line, f"{problem}; if this is a row of units, delete it")


def read_tsv(source: Source, options: Options) -> Iterator[Record]:
    return read(source, replace(options, delimiter=options.delimiter or "\t"))


def _is_spaced(lines: list[str], delimiter: str) -> bool:
    """Whether the table was typed with a space after each delimiter."""
    unquoted = re.sub(r'"[^"]*"', '""', "\n".join(lines)).split("\n")
    divided = [line.split(delimiter) for line in unquoted if delimiter in line]
    spaced = sum(all(cell[:1] in ("", " ", '"') for cell in cells[1:]) for cells in divided)
    return spaced > 0.7 * len(divided) and any(delimiter + " " in line for line in unquoted)


def input_maker(sample: list[str], origin: Origin) -> Callable[[str], Any]:
    """Text is kept as it stands, but spaces around sequences and paths are not part of them."""
    if locate := lattice_locator(sample, origin):
        return locate
    if any(sample) and not any(" " in value for value in sample):
        return lambda cell: cell if " " in cell.strip() else cell.strip(" \xa0")
    return str


def _read_one_column(source: Source, options: Options) -> Iterator[Record]:
    delimiter = SUFFIXES.get(source.suffix, ",")
    rows = split_rows(source.lines, delimiter, source.origin, quotes=options.quotes, spaced=False)
    cells = ((row.line, delimiter.join(row.cells)) for row in rows)
    sample, cells_again = peek(cells, lambda cell: len(cell[1]))
    if not sample:
        return
    first = sample[0][1].strip()
    has_header = is_known_name(first, options) if options.header is None else options.header
    if has_header:
        log.info("%s: header on line %d", source.origin.name, next(cells_again)[0])
    values = [text.strip() for _, text in sample[has_header:]]
    if values:
        choose_columns([first if has_header else ""], [values], options, source.origin)
    make_input = input_maker(values, source.origin)
    for line, text in cells_again:
        yield Record(source.origin, line, make_input(text))


def _mended(
    rows: Iterator[Row],
    layout: Layout,
    roles: dict[str, int],
    joint: str | None,
    options: Options,
    origin: Origin,
) -> Iterator[Row]:
    """Fit rows to the table's width where there is only one way to, and warn of those mended."""
    width = len(layout.names)
    input_is_last = roles["input"] == width - 1
    faults: dict[str, tuple[int, int]] = {}

    def count(fault: str, line: int) -> None:
        total, first = faults.get(fault, (0, line))
        faults[fault] = total + 1, first

    for row in rows:
        line, cells = row
        if cells == layout.header:
            count("repeat the header and were skipped", line)
            continue
        end = len(cells)
        # Drop empty cells at the end. If the input is last, drop only the table's usual padding:
        # any more stand for delimiters at the end of its text.
        floor = max(width, end - layout.padding) if input_is_last and joint else width
        while end > floor and not cells[end - 1].strip():
            end -= 1
        if end < width:
            if end <= max(roles.values()):
                raise _misfit(row, width, joint, origin)
            count("end before the last column", line)
        elif end > width:
            split_number = options.numeric and cells[width - 1].strip().isdecimal()
            if joint is None or not input_is_last or split_number:
                raise _misfit(row, width, joint, origin)
            count("spill past the last column; their cells were joined back into the input", line)
            row = Row(line, [*cells[: width - 1], joint.join(cells[width - 1 : end])])
        yield row
    for fault, (total, first) in faults.items():
        message = f"{origin.name}: {total} row(s), the first on line {first}, {fault}"
        warn(message)


def _misfit(row: Row, width: int, joint: str | None, origin: Origin) -> InputError:
    if joint is None:
        return origin.error(row.line, f"{listed(row.cells[width:])} stands beside the table")
    problem = f"expected {width} cells but found {len(row.cells)} in {shown(joint.join(row.cells))}"
    quote = "quote cells that hold the delimiter or a line break, check "
    others = flag("delimiter"), ", or give ", flag("format", "lines"), " for plain text"
    return origin.error(row.line, f"{problem}; {quote}", *others)
