"""The text of a SPEC: comma-separated items, quoting, and values read by a parameter's type."""

import inspect
import re
from typing import Any

from ..runtime.errors import InputError

_QUOTED = r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'"""
_PIECE = re.compile(rf"(?<=[=,])\s*+(?:{_QUOTED})|\\.|.", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "none": None}
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


def split_items(text: str) -> list[str]:
    """Split at the commas that stand outside brackets and quotation marks."""
    cuts, depth = [], 0
    text = "," + text
    for piece in _PIECE.finditer(text):
        if piece[0] in ("(", "[", "{"):
            depth += 1
        elif piece[0] in (")", "]", "}"):
            depth = max(0, depth - 1)
        elif piece[0] == "," and not depth:
            cuts.append(piece.start())
    if depth:
        raise InputError(
            f"a bracket is never closed in {text[1:]!r:.60}; if it is text, put the value in "
            "double quotes"
        )
    return [text[a + 1 : b].strip() for a, b in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def unquote(text: str) -> str:
    return text[1:-1].replace(2 * text[0], text[0]) if re.fullmatch(_QUOTED, text) else text


class ValueType:
    """What a parameter's annotation says about how to read its value."""

    def __init__(self, parameter: inspect.Parameter) -> None:
        self.name = parameter.name
        annotation = parameter.annotation
        # Annotations are read as text, since many name types that only a type checker imports.
        text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
        self._words = re.findall(r"\.\.\.|\w+", re.sub(r"(?:\w+\.)+(?=\w)", "", text))
        self.is_list = self._words[0] in ("Sequence", "list")

    def mentions(self, *names: str) -> bool:
        return any(name in self._words for name in names)

    def read(self, texts: list[str]) -> Any:
        values = [self._read_one(text) for text in texts]
        if len(values) == 1 and (values[0] is None or not self.is_list):
            return values[0]
        if not self.mentions("Sequence", "list", "..."):
            raise InputError(f"{self.name} takes one value, got {','.join(texts)!r:.60}")
        return tuple(values) if self.mentions("...") else values

    def write(self, value: Any) -> str:
        """Text that `read` turns back into `value`, or a description in angle brackets."""
        if isinstance(value, list | tuple):
            joiner = "," if self.mentions("Sequence", "list", "...") else "-"
            return joiner.join(map(self.write, value))
        if value is None or isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int | float):
            return str(value)
        if not isinstance(value, str) or "\n" in value:
            return f"<{type(value).__name__}>"
        if re.fullmatch(r"[\w.*+?|/-]+", value) and self._read_one(value) == value:
            return value
        return '"' + value.replace('"', '""') + '"'

    def _read_one(self, text: str) -> Any:
        if not text:
            raise InputError(f"{self.name} has an empty value; remove the spare comma or give one")
        if unquote(text) != text:
            return unquote(text)
        word = text.lower()
        is_text = "str" in self._words[: 1 + self.is_list] and not self.mentions("float")
        if is_text and not (word == "none" and self.mentions("None")):
            return text
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        if re.fullmatch("[-+]?[0-9]{1,18}", text):
            return int(text)
        if ends := re.fullmatch("([0-9]{1,18})-([0-9]{1,18})", text):
            return int(ends[1]), int(ends[2])
        return float(text) if len(text) < 100 and re.fullmatch(_NUMBER, text) else text
