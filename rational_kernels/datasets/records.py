"""What every format is given (options) and what it yields (records)."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from wfst.errors import FormatError, Parameter

log = logging.getLogger("rational_kernels")

Item = TypeVar("Item")
Column = str | int

SAMPLE_ITEMS = 1000
SAMPLE_CHARACTERS = 1 << 21


@dataclass(frozen=True)
class Options:
    """The caller's choices; None leaves a choice to be inferred.

    Attributes:
        classes: The labels that can occur: a model's classes, or the empty set when the labels
            come from another file or from a folder's name.
        trained_on: The input column of a model's training file, taken if this file has it too.
        blank_lines: Which blank lines of plain text are empty inputs; "inner" leaves out those at
            the end.
        streaming: For prediction: labels are not checked, and a file's size is not limited.
    """

    format: str | None = None
    sheet: Column | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quotes: bool | None = None
    input_column: Column | None = None
    label_column: Column | None = None
    id_column: Column | None = None
    group_column: Column | None = None
    split_column: Column | None = None
    numeric: bool = False
    classes: frozenset[str] | None = None
    trained_on: str | None = None
    blank_lines: Literal["all", "inner", "none"] = "inner"
    streaming: bool = False

    @property
    def columns(self) -> dict[str, Column]:
        """The columns that the caller chose, by role."""
        roles = ("input", "label", "id", "group", "split")
        chosen = {role: getattr(self, f"{role}_column") for role in roles}
        return {role: column for role, column in chosen.items() if column is not None}

    def for_one_class(self) -> "Options":
        return replace(self, classes=frozenset(), blank_lines="none")

    @property
    def labelled_elsewhere(self) -> bool:
        return self.classes == frozenset()


@dataclass
class Origin:
    """The file that a record came from."""

    name: str
    input_column: str | None = None
    folder: Path = Path()  # that paths in it are relative to
    unit: str = "line"

    def error(self, line: int, *parts: str | Parameter) -> FormatError:
        return FormatError(f"{self.name}, {self.unit} {line}: ", *parts)


class Record(NamedTuple):
    origin: Origin
    line: int
    input: Any
    label: str | None = None
    id: str | None = None
    group: str | None = None
    split: str | None = None

    def error(self, *parts: str | Parameter) -> FormatError:
        return self.origin.error(self.line, *parts)


def flag(name: str, value: str | bool | None = None) -> Parameter:
    """A parameter of `read_dataset`, whose messages spell it as a flag even in Python."""
    wording = ("--no-" if value is False else "--") + name.replace("_", "-")
    return Parameter(name, value, f"{wording} {value}" if isinstance(value, str) else wording)


def column_flag(role: str) -> Parameter:
    """The parameter that chooses the column of the input, label, id, group or split."""
    return flag("groups" if role == "group" else f"{role}_column")


def take(items: Iterator[Item], size: Callable[[Item], int], count: int, total: int) -> list[Item]:
    """The next `count` items, or fewer once their sizes add up to `total`."""
    taken = []
    for item in items:
        taken.append(item)
        total -= size(item)
        if len(taken) >= count or total <= 0:
            break
    return taken


def peek(items: Iterable[Item], size: Callable[[Item], int]) -> tuple[list[Item], Iterator[Item]]:
    """A bounded sample to infer from, and all the items again."""
    rest = iter(items)
    sample = take(rest, size, SAMPLE_ITEMS, SAMPLE_CHARACTERS)
    return sample, chain(sample, rest)


def shown(text: object) -> str:
    """A value as a message quotes it: short and on one line."""
    return repr(text[:40] + "…" if isinstance(text, str) and len(text) > 40 else text)


def listed(values: Iterable[object]) -> str:
    items = list(values)
    return ", ".join(map(shown, items[:12])) + (", …" if len(items) > 12 else "")
