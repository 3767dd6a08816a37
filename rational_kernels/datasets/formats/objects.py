"""Records with named fields, as JSON and Parquet have them. Numbers have been turned into text."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..columns import choose_columns
from ..records import Options, Origin, Record, peek, shown
from .table import input_maker

_MAX_KEYS = 1000


def records_of_objects(
    numbered: Iterable[tuple[int, dict[str, Any]]], options: Options, origin: Origin
) -> Iterator[Record]:
    sample, objects = peek(numbered, lambda pair: len(str(pair[1])))
    if not sample:
        return
    names = list({name: None for _, item in sample for name in item})[:_MAX_KEYS]
    columns = [[_text(item.get(name)).strip() for _, item in sample] for name in names]
    roles = choose_columns(names, columns, options, origin)
    make_input = input_maker(columns[roles["input"]], origin)
    key = names[roles.pop("input")]
    for line, item in objects:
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


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(token for token in value if isinstance(token, str))
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else ""
