"""What HFST and foma add to AT&T text: special symbols, and labels that only tabs delimit."""

import re
from collections.abc import Iterable

from ..errors import FormatError
from ..symbols import EPSILON, Label
from .fields import Lines, is_float

EPSILON_NAMES = ("@0@", "@_EPSILON_SYMBOL_@")
_ESCAPES = {"@_SPACE_@": " ", "@_TAB_@": "\t", "@_COLON_@": ":"}
_OTHERS = ("@_IDENTITY_SYMBOL_@", "@_UNKNOWN_SYMBOL_@", "@_DEFAULT_SYMBOL_@")
_FLAG = re.compile(r"@[PNDRCUE]\.[^@]+@")
_ARC_WITH_GAPS = re.compile(rb"^(\d+\t\d+)(?=.*?(?: |\t[\t\n]))\t(.*)", re.MULTILINE)


def is_special(name: str) -> bool:
    """Whether `meanings` would change or refuse the symbol."""
    return name in _OTHERS or bool(_FLAG.fullmatch(name)) or any(e in name for e in _ESCAPES)


def meanings(labels: Iterable[Label], where: str) -> list[Label]:
    """The labels that HFST's spellings stand for. Those with no equivalent here are refused."""
    return [_meaning(x, where) if isinstance(x, str) and "@" in x else x for x in labels]


def _meaning(name: str, where: str) -> Label:
    if name in _OTHERS:
        # ANY and SAME would be wrong, because they also match the symbols that the machine names.
        raise FormatError(
            f"{where}: {name} stands for the symbols that the machine does not name, which is not "
            "supported: in HFST or foma, compose the machine with the alphabet that you need"
        )
    if _FLAG.fullmatch(name):
        raise FormatError(
            f"{where}: the flag diacritic {name:.60} is not supported: remove the flags with "
            "hfst-eliminate-flags, or with foma's 'eliminate flags'"
        )
    for escape, character in _ESCAPES.items():
        name = name.replace(escape, character)
    return EPSILON if name in EPSILON_NAMES else name


def arc_lines(name: str, line: int, block: bytes, labels: int) -> Lines:
    """A block's fields, where a label between tabs may be empty or hold spaces.

    Such a label is disguised so that it stays one field. `undisguised` gives it back.
    """
    lines = Lines(name, line, block, comments=True)
    if b"\t" in block and (b" " in block or not lines.has_single_separators()):
        marked = _ARC_WITH_GAPS.sub(lambda arc: _disguised(arc, labels), block)
        if marked != block:
            return Lines(name, line, marked, comments=True)
    return lines


def undisguised(word: str) -> str:
    return word[1:].replace("\r", " ") if word[0] == "\r" else word


def _disguised(arc: re.Match[bytes], count: int) -> bytes:
    cells = arc[2].split(b"\t")
    labels, weight = cells[:count], b"".join(cells[count:]).strip()
    if len(cells) not in (count, count + 1) or (weight and not is_float(weight.decode("latin-1"))):
        return arc[0]  # the extra tabs only line up columns
    if len(cells) > count and not any(cells):
        return arc[0]  # a final state and its weight, padded by a spreadsheet
    words = arc[2].split()
    if len(words) in (count, count + 1) and all(map(bytes.strip, labels)):
        if len(words) == count or is_float(words[-1].decode("latin-1")):
            return arc[0]  # a whole arc that mixes spaces and tabs
    elif len(words) == count and all(map(bytes.isdigit, words)) and b"" in labels:
        return arc[0]  # lined-up numbers, among which ε would be written 0
    # Blocks hold no CR, so it can stand for a space and mark the field.
    fields = [b"\r" + (label.strip(b" ") or label).replace(b" ", b"\r") for label in labels]
    return b"\t".join([arc[1], *fields, weight])
