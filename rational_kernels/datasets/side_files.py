"""Labels or groups kept in a file of their own: one for each input in order, or one for each id."""

from wfst.errors import FormatError, Message

from .columns import NAMES, find_column, folded, repeat
from .formats.cells import Row, split_rows
from .formats.layout import column_of
from .records import Column, Options, Origin, Record, flag, listed, log, shown
from .source import Line, open_source

_HEADINGS = {"label": NAMES["label"], "group": {"group", "speaker"}}


def attach(
    records: list[Record], role: str, path: str, encoding: str | None, column: Column | None = None
) -> list[Record]:
    """The records with their `role` ("label" or "group") taken from the file at `path`."""
    with open_source(path, Options(encoding=encoding)) as source:
        lines = [(number, text) for number, text in source.lines if text.strip()]
    origin = source.origin
    if keyed := _keyed_rows(lines, {(record.id or "").strip() for record in records}, origin):
        log.info("%s: a %s for each id", origin.name, role)
        table = _table(*keyed, role, column, origin)
        values = [table.get((record.id or "").strip(), "") for record in records]
        if "" in values:
            record = records[values.index("")]
            missing = f"{shown(record.id)} of {record.origin.name}"
            raise FormatError(f"{origin.name} has no {role} for {missing}")
    else:
        log.info("%s: a %s on each line, in the order of the inputs", origin.name, role)
        records, values = _in_parallel(records, lines, role, origin)
    return [
        record._replace(label=value) if role == "label" else record._replace(group=value)
        for record, value in zip(records, values, strict=True)
    ]


def _keyed_rows(lines: list[Line], ids: set[str], origin: Origin) -> tuple[list[Row], int] | None:
    """The rows and the position of their key, if some column holds the records' ids."""
    for delimiter in "\t;, ":
        if ids == {""} or 2 * sum(delimiter in text for _, text in lines) <= len(lines):
            continue
        if delimiter == " ":
            rows = [Row(number, text.split(None, 1)) for number, text in lines]
        else:
            quotes = None if delimiter == "\t" else True
            rows = list(split_rows(lines, delimiter, origin, quotes=quotes, spaced=False))
        width = min(50, max((len(row.cells) for row in rows), default=0))
        found = [len(ids.intersection(column_of(rows, i)) - {""}) for i in range(width)]
        if any(found):
            return rows, found.index(max(found))
    return None


def _table(
    rows: list[Row], key: int, role: str, column: Column | None, origin: Origin
) -> dict[str, str]:
    names = [cell.strip() for cell in rows[0].cells]
    if column is not None:
        candidates = [find_column(column, names, role, origin)]
    else:
        others = [i for i, name in enumerate(names) if i != key and name]
        candidates = [i for i in others if folded(names[i]) in _HEADINGS[role]] or others
    if len(candidates) != 1:
        remedy = (
            Message("choose with ", flag("label_column")) if role == "label" else "name it 'group'"
        )
        raise origin.error(rows[0].line, f"which of {listed(names)} is the {role}? ", remedy)
    table: dict[str, str] = {}
    pairs = zip(rows, column_of(rows, key), column_of(rows, candidates[0]), strict=True)
    for row, name, value in pairs:
        if any(cell.strip() for cell in row.cells[len(names) :]):
            raise origin.error(row.line, f"expected {len(names)} cells but found {len(row.cells)}")
        if table.setdefault(name, value) != value:
            raise origin.error(
                row.line, f"{shown(name)} has two {role}s, {listed([table[name], value])}"
            )
    return table


def _in_parallel(
    records: list[Record], lines: list[Line], role: str, origin: Origin
) -> tuple[list[Record], list[str]]:
    values = [text for _, text in lines]
    pairs = [value.replace(";", " ").split() for value in values]
    looks_keyed = len(values) > 2 and all(len(pair) > 1 for pair in pairs) and not repeat(values)
    if records[0].id and looks_keyed:
        raise FormatError(
            f"{origin.name} seems to give a {role} for each id, but none of its keys, such as "
            f"{shown(pairs[0][0])}, is the id of an input; check ",
            flag("id_column"),
        )
    if values and folded(values[0]) in _HEADINGS[role] and values.count(values[0]) == 1:
        lines, values = lines[1:], values[1:]
    if len(records) == len(values):
        return records, values
    # A blank line in both files, or after the last label, is no record.
    numbers = {number for number, _ in lines}
    kept = [record for record in records if record.input != "" or record.line in numbers]
    if len(kept) != len(values) or [record.line for record in kept] != sorted(numbers):
        kept = [record for record in records if record.input != ""]
    if len(kept) != len(values):
        raise FormatError(
            f"{origin.name} has {len(values):,} {role}s for {len(records):,} inputs; "
            "expected one on each line for each input, or an id before each"
        )
    log.info("%s: skipped %d blank line(s)", records[0].origin.name, len(records) - len(kept))
    return kept, values
