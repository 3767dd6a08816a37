"""JSON records: an object or a bare string on each line, or all of them in one array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..records import Options, Origin, Record, shown
from ..source import MAX_RECORD_CHARACTERS, Source, too_long
from .objects import records_of_objects

SUFFIXES = (".jsonl", ".ndjson", ".json")
# Numbers stay as they were written, like the cells of a table.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_OBJECT = re.compile(r'[\s[]*\{\s*"[^"]*"\s*:')
_SPACE = re.compile(r"\s*")
_EXPECTED = "expected one whole object on each line, or one array of objects"


def recognises(source: Source, options: Options) -> bool:
    return bool(_OBJECT.match(source.start)) or (_is_array(source) and source.suffix in SUFFIXES)


def _is_array(source: Source) -> bool:
    return source.start.lstrip().startswith("[")


def read(source: Source, options: Options) -> Iterator[Record]:
    items = _array(source) if _is_array(source) else _lines(source)
    return records_of_objects(items, options, source.origin)


def _lines(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in source.lines:
        if text := text.strip():
            item, end = _parse(text, 0, line, source.origin)
            if end < len(text):
                raise source.origin.error(line, f"more follows at column {end + 1}; {_EXPECTED}")
            yield line, item


def _array(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """An element at a time, so that each has its line."""
    text, origin = "".join(source.texts), source.origin
    place, counted, line = text.index("["), 0, 1

    def skip_to(start: int) -> str:
        """Move past any spaces, and give the next character."""
        nonlocal place, counted, line
        place = _SPACE.match(text, start).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, place), place
        return text[place : place + 1]

    mark = "]" if skip_to(place + 1) == "]" else ","
    while mark == ",":
        item, end = _parse(text, place, line, origin)
        yield line, item
        if (mark := skip_to(end)) == ",":
            skip_to(place + 1)
    if mark != "]" or skip_to(place + 1):
        found = shown(text[place : place + 50]) if place < len(text) else "the end of the file"
        raise origin.error(line, f"found {found}, but {_EXPECTED}")


def _parse(text: str, start: int, line: int, origin: Origin) -> tuple[dict[str, Any], int]:
    """The record at `start`, which is on that line, and where it ends."""
    try:
        item, end = _DECODER.raw_decode(text, start)
        if "\\ud" in text[start:end].lower():
            json.dumps(item, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        line += text.count("\n", start, error.pos)
        raise origin.error(line, f"{error.msg} at column {error.colno}; {_EXPECTED}") from None
    except UnicodeEncodeError:
        raise origin.error(line, "a \\u escape gives half of a surrogate pair") from None
    except RecursionError:
        raise origin.error(line, "the JSON is nested too deeply") from None
    if end - start > MAX_RECORD_CHARACTERS:
        raise too_long(origin.name, line)
    if text[start] not in '{"':
        raise origin.error(line, f"found {shown(text[start:end])}, but {_EXPECTED}")
    return ({"text": item} if isinstance(item, str) else item), end
