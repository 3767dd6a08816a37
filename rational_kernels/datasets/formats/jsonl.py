"""JSON Lines: an object, or a bare string, on each line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..columns import choose_columns
from ..records import Options, Origin, Record, peek, shown
from ..source import Source
from .table import input_maker

# Numbers stay as they were written, like the cells of a table.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
_START = re.compile(r'[\s[]*\{\s*"[^"]*"\s*:')
_MAX_KEYS = 1000


def recognises(source: Source, options: Options) -> bool:
    return bool(_START.match(" ".join(source.filled[:3])))


def read(source: Source, options: Options) -> Iterator[Record]:
    origin = source.origin
    parsed = ((n, len(text), _parse(text, n, origin)) for n, text in source.lines if text.strip())
    sample, objects = peek(parsed, lambda item: item[1])
    if not sample:
        return
    names = list({name: None for _, _, item in sample for name in item})[:_MAX_KEYS]
    columns = [[_text(item.get(name)).strip() for _, _, item in sample] for name in names]
    roles = choose_columns(names, columns, options, origin)
    make_input = input_maker(columns[roles["input"]], source)
    key = names[roles.pop("input")]
    for line, _, item in objects:
        value = item.get(key)
        if isinstance(value, str):
            value = make_input(value)
        elif not (isinstance(value, list) and all(isinstance(token, str) for token in value)):
            found = shown(json.dumps(value)) if key in item else "nothing"
            raise origin.error(
                line, f"expected text or a list of tokens under {shown(key)} but found {found}"
            )
        fields = {role: item.get(names[position]) for role, position in roles.items()}
        for role, field in fields.items():
            several = isinstance(field, dict) or (isinstance(field, list) and len(field) > 1)
            if several and not options.streaming:
                raise origin.error(line, f"the {role} {shown(json.dumps(field))} is not one value")
        yield Record(origin, line, value, **{role: _text(field) for role, field in fields.items()})


def _parse(text: str, line: int, origin: Origin) -> dict[str, Any]:
    expected = "JSON Lines has one whole object on each line"
    try:
        item = _decode(text.strip())
        if "\\ud" in text or "\\uD" in text:
            json.dumps(item, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise origin.error(line, f"{error.msg} at column {error.colno}; {expected}") from None
    except UnicodeEncodeError:
        raise origin.error(line, "a \\u escape gives half of a surrogate pair") from None
    except RecursionError:
        raise origin.error(line, "the JSON is nested too deeply") from None
    if isinstance(item, str):
        return {"text": item}
    if not isinstance(item, dict):
        raise origin.error(line, f"found {shown(text.strip())}, but {expected}")
    return item


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(token for token in value if isinstance(token, str))
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else ""
