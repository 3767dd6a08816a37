"""Checks of parameter values, with errors that give the value and what was expected."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import InputError, Parameter

MAX_LENGTH = 1000  # of an n-gram or a window, which keeps a mistyped size from filling memory


def refusal(name: str, demand: str, value: Any) -> InputError:
    return InputError(Parameter(name), f" must {demand}, got {value!r}")


def check_int(name: str, value: Any, least: int, most: int = MAX_LENGTH) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= int(value) <= most):
        raise refusal(name, f"be a whole number from {least} to {most}", value)
    return int(value)


def check_number(
    name: str, value: Any, *, above: float | None = None, least: float | None = None
) -> float:
    """A finite number, optionally bounded below."""
    if not isinstance(value, bool) and isinstance(value, Real) and math.isfinite(value):
        number = float(value)
        if (above is None or number > above) and (least is None or number >= least):
            return number
    bound = f" above {above:g}" if above is not None else ""
    bound += f" of at least {least:g}" if least is not None else ""
    raise refusal(name, f"be a finite number{bound}", value)


def check_lengths(name: str, value: Any) -> tuple[int, int]:
    """One length, or an inclusive (shortest, longest) pair, as a pair."""
    if not isinstance(value, tuple | list):
        value = (value, value)
    elif len(value) != 2:
        raise refusal(name, "be a length or a pair (shortest, longest)", value)
    shortest, longest = (check_int(name, end, 1) for end in value)
    if shortest > longest:
        raise refusal(name, "give the shorter length first", value)
    return shortest, longest


def check_choice(name: str, value: Any, choices: Collection[str | None]) -> None:
    if not (isinstance(value, str | None) and value in choices):
        raise refusal(name, f"be one of {', '.join(map(repr, choices))}", value)


def check_flag(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise refusal(name, "be true or false", value)
