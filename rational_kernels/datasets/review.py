"""Records that are read as written, although their author may have meant something else."""

import re
import unicodedata

from wfst.errors import FormatError

from ..runtime.errors import warn
from .records import Record, flag, log

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\xa0]")


def review(records: list[Record], name: str) -> None:
    texts = [record for record in records if isinstance(record.input, str)]
    empty = [record for record in texts if not record.input.strip()]
    if len(empty) == len(records):
        raise FormatError(f"{name}: every input is empty; check ", flag("input_column"))
    if empty:
        log.info("%s: %s are empty", name, _counted(empty))
    if invisible := [record for record in texts if _INVISIBLE.search(record.input)]:
        log.info("%s: %s hold no-break spaces or control characters", name, _counted(invisible))
    if apart := [r for r in texts if not unicodedata.is_normalized("NFC", r.input)]:
        warn(
            f"{name}: {_counted(apart)} are not in Unicode's composed form (NFC); they are kept "
            "as written, so an accent stored apart from its letter counts as a character"
        )
    last = records[-1]
    if any(isinstance(c, str) and c.strip().casefold() == "total" for c in (last.input, last.id)):
        warn(f"{name}, line {last.line}: this looks like a row of totals, but is read as data")


def _counted(records: list[Record]) -> str:
    return f"{len(records):,} input(s), the first on line {records[0].line},"
