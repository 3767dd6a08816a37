"""The text of a SPEC: comma-separated items, quoting, and values read by a parameter's type."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from wfst import Fst

from ..kernels.base import Kernel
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


class SpecParameter(inspect.Parameter):
    """A kernel's parameter, with what its type hint says about how to read and write its value.

    Attributes:
        takes_several: One of its forms is a sequence of any length.
        is_list: It has no other form but None, so even one value makes a sequence.
        is_text: A value is text even if it looks like a number, true or false.
        is_size: It is a whole number, or a range of them.
        takes_kernels: It is a kernel or, with `is_list`, several.
        takes_machine: It can be one Fst.
        takes_mapping: It can be a mapping, such as a table of scores.
        takes_function: It can be a Python function.
    """

    def __init__(self, parameter: inspect.Parameter, owner: type) -> None:
        super().__init__(parameter.name, parameter.kind, default=parameter.default)
        forms = _forms(_resolved(parameter, owner))
        kinds = {kind for kind, _ in forms}
        sequences = {k: args for k, args in forms if k in (Sequence, list) or ... in args[1:]}
        self.takes_several = bool(sequences)
        self.is_list = self.takes_several and kinds <= {*sequences, NoneType}
        items = {kind for args in sequences.values() for arg in args for kind, _ in _forms(arg)}
        single = items if self.is_list else kinds
        self.is_text = str in single and not single & {int, float, bool}
        is_choice = get_origin(_resolved(parameter, owner)) is Literal
        self.is_size = int in kinds and not (self.takes_several or is_choice)
        self.takes_kernels = _holds_kernel(forms)
        self.takes_machine = Fst in kinds
        self.takes_mapping = bool(kinds & {Mapping, dict})
        self.takes_function = Callable in kinds
        self._takes_none, self._as_tuple = NoneType in kinds, set(sequences) == {tuple}

    def read(self, texts: list[str]) -> Any:
        values = [self._read_one(text) for text in texts]
        if len(values) == 1 and (values[0] is None or not self.is_list):
            return values[0]
        if not self.takes_several:
            raise InputError(f"{self.name} takes one value, got {','.join(texts)!r:.60}")
        return tuple(values) if self._as_tuple else values

    def write(self, value: Any) -> str:
        """Text that `read` turns back into `value`, or a description in angle brackets."""
        if isinstance(value, list | tuple):
            return ("," if self.takes_several else "-").join(map(self.write, value))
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
        if self.is_text and not (word == "none" and self._takes_none):
            return text
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        if re.fullmatch("[-+]?[0-9]{1,18}", text):
            return int(text)
        if ends := re.fullmatch("([0-9]{1,18})-([0-9]{1,18})", text):
            return int(ends[1]), int(ends[2])
        return float(text) if len(text) < 100 and re.fullmatch(_NUMBER, text) else text


def _resolved(parameter: inspect.Parameter, owner: type) -> Any:
    """The hint as an object, looked up in the module of the class that declares the parameter."""
    fields = (base for base in owner.__mro__ if parameter.name in inspect.get_annotations(base))
    module = next(fields, inspect.getattr_static(owner, "__init__")).__module__
    # A module may import Kernel and Fst only for type checkers, to avoid a cycle.
    names = {"Kernel": Kernel, "Fst": Fst} | vars(sys.modules[module])
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    return get_type_hints(holder, names)["hint"]


def _forms(hint: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """The class and the type arguments of each alternative that a hint allows."""
    if alias := getattr(hint, "__value__", None) or getattr(hint, "__supertype__", None):
        return _forms(alias)  # made by a `type` statement or by NewType
    kind, args = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return [form for arg in args for form in _forms(arg)]
    return [(type(arg), ()) for arg in args] if kind is Literal else [(kind, args)]


def _holds_kernel(forms: list[tuple[Any, tuple[Any, ...]]]) -> bool:
    inner = (_forms(arg) for kind, args in forms if kind is not Callable for arg in args)
    is_kernel = any(Kernel in getattr(kind, "__mro__", ()) for kind, _ in forms)
    return is_kernel or any(map(_holds_kernel, inner))
