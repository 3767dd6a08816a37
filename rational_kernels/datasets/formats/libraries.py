"""Workbooks, Parquet and ARFF, each parsed by an optional library and then read as any table."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wfst.errors import FormatError, UserError

from ...runtime.errors import import_extra
from ..archives import first_bytes, is_workbook_archive
from ..records import Options, Record, flag, listed, log, shown
from ..source import Source, name_of, origin_of
from .cells import Row, is_filled
from .objects import records_of_objects
from .table import records_of_rows

_ADVICE = '{} needs a package that is not installed: pip install "rational-kernels[tables]"'
_NOT_NOMINAL = re.compile(r"""(?i)^(@attribute\s+(?:'.*?'|".*?"|\S+))\s+(integer|date\b.*)$""")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(path: str) -> bool:
    return first_bytes(path, 4) == _OLD_EXCEL or is_workbook_archive(path)


def read_workbook(path: str, options: Options) -> Iterator[Record]:
    calamine = import_extra("python_calamine", _ADVICE.format(name_of(path)))
    try:
        with open(path, "rb") as file:  # given a path, it would go by the suffix
            book = calamine.CalamineWorkbook.from_filelike(file)
        kind, seen = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
        shown_sheets = [s.name for s in book.sheets_metadata if (s.typ, s.visible) == (kind, seen)]
        names = shown_sheets if options.sheet is None else [_named(book.sheet_names, path, options)]
        sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]
    except calamine.CalamineError as error:
        raise FormatError(f"{name_of(path)} is a damaged or locked workbook: {error}") from None
    if len(sheets) > 1:
        problem = f"{name_of(path)} has the sheets {listed(sheet.name for sheet in sheets)}"
        raise FormatError(f"{problem}; choose one with ", flag("sheet"))
    for sheet in sheets:
        origin = replace(origin_of(path), unit="row")
        log.info("%s: the sheet %s", origin.name, shown(sheet.name))
        numbered = enumerate(sheet.to_python(skip_empty_area=False), 1)
        rows = (Row(number, [*map(_cell, values)]) for number, values in numbered)
        filled = (row for row in rows if is_filled(row.cells, row.line, origin))
        yield from records_of_rows(filled, None, options, origin)


def _named(names: list[str], path: str, options: Options) -> str:
    wanted = str(options.sheet)
    for key in (str, str.casefold):
        if found := [name for name in names if key(name) == key(wanted)]:
            return found[0]
    if wanted in map(str, range(1, len(names) + 1)):
        return names[int(wanted) - 1]
    problem = f"{name_of(path)} has no sheet {shown(wanted)}; "
    raise FormatError(problem, flag("sheet"), f" takes one of {listed(names)}, or a number from 1")


def _cell(value: Any) -> str:
    """As a spreadsheet would write it to CSV, where the number 1.0 is 1."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def is_parquet(path: str) -> bool:
    return first_bytes(path, 5) == b"PAR1\x15"


def read_parquet(path: str, options: Options) -> Iterator[Record]:
    advice = _ADVICE.format(name_of(path))
    arrow, parquet = import_extra("pyarrow", advice), import_extra("pyarrow.parquet", advice)

    def objects() -> Iterator[dict[str, Any]]:
        try:
            with parquet.ParquetFile(path) as file:
                if len(set(names := file.schema_arrow.names)) < len(names):
                    raise FormatError(f"{name_of(path)} has columns of one name: {listed(names)}")
                for batch in file.iter_batches(1024):
                    yield from batch.to_pylist()
        except (arrow.ArrowException, OSError, OverflowError, UnicodeError) as error:
            reason = str(error).partition("\n")[0]
            raise FormatError(f"{name_of(path)} is a damaged Parquet file: {reason}") from None

    numbered = enumerate(({k: _plain(v) for k, v in own.items()} for own in objects()), 1)
    return records_of_objects(numbered, options, replace(origin_of(path), unit="row"))


def _plain(value: Any) -> Any:
    """As JSON is read, with numbers as text. NaN is a missing value."""
    if isinstance(value, list):
        return [*map(_plain, value)]
    if isinstance(value, bytes | dict):
        return {}
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return value if isinstance(value, bool) else str(value)


def recognises_arff(source: Source, options: Options) -> bool:
    return any(
        text.lstrip().lower().startswith(("@relation ", "@relation\t")) for text in source.filled
    )


def read_arff(source: Source, options: Options) -> Iterator[Record]:
    arff, line, text = import_extra("arff", _ADVICE.format(source.origin.name)), 1, ""

    def texts() -> Iterator[str]:
        nonlocal line, text
        for line, text in source.lines:  # noqa: B007
            # liac-arff would cut 1.7 to 1 in an integer attribute, and knows no dates.
            yield _NOT_NOMINAL.sub(r"\1 string", text.strip())

    def rows() -> Iterator[Row]:
        try:
            table = arff.ArffDecoder().decode(texts(), return_type=arff.DENSE_GEN)
            yield Row(line, [name for name, _ in table["attributes"]])
            for values in table["data"]:
                if not is_filled(cells := [*map(_cell, values)], line, source.origin):
                    raise source.origin.error(line, "every value of the record is missing")
                yield Row(line, cells)
        except UserError:
            raise
        except (arff.ArffException, ValueError, OverflowError) as error:
            problem = f"{shown(text)} is not valid ARFF ({type(error).__name__})"
            raise source.origin.error(line, problem) from None

    return records_of_rows(rows(), None, replace(options, header=True), source.origin)
