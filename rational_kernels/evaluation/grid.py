"""The settings that tuning chooses among."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sklearn.base import clone

from ..kernels.algebra import Combination, Normalized
from ..kernels.base import Kernel
from ..runtime.checks import check_number
from ..runtime.errors import USER_ERRORS, InputError, Parameter
from ..storage.spec import spec_parameters
from ..storage.spec_syntax import SpecParameter, split_items

DEFAULT_COSTS = (0.1, 1.0, 10.0, 100.0)
MAX_SETTINGS = 1000
_GRID = Parameter("grid")


class Grid(NamedTuple):
    """Every kernel is tried with every C. Of equally good settings the first wins."""

    kernels: Sequence[Kernel]
    costs: Sequence[float]


class _Parameter(NamedTuple):
    path: str  # as `set_params` spells it
    label: str  # as a user types it: with dots, and without the `kernel` of a Normalized
    kind: SpecParameter
    value: Any
    is_size: bool  # whether it is its kernel's first positional parameter and a size, as n is


def make_grid(
    kernel: Kernel,
    entries: Sequence[str] = (),
    C: float | None = None,
    fit: Callable[[Kernel], None] | None = None,
) -> Grid:
    """All combinations of entries such as "n=2,3,4" and "C=1,10".

    With no entries, the kernel competes with its neighbours. C is fixed if it is given.
    `fit` fits a kernel to the data, which shows the scale of a width that was left open.
    """
    costs: Sequence[float] = DEFAULT_COSTS if C is None else [C]
    parameters = list(_parameters(kernel))
    if not entries:
        return Grid([kernel, *_neighbours(kernel, parameters, fit)], costs)
    axes: dict[str, list[Any]] = {}
    for entry in entries:
        name, _, rest = entry.partition("=")
        if not rest.strip():
            raise InputError(_GRID, f" is {entry!r:.60}; expected values, as in n=2,3,4")
        if name.strip() == "C":
            path, values = "C", [_cost(text) for text in split_items(rest)]
        else:
            found = _find(name.strip(), parameters)
            path, values = found.path, [found.kind.read([text]) for text in split_items(rest)]
        if path in axes or (path == "C" and C is not None):
            raise InputError(f"{name} is given twice; list all its values in one ", _GRID)
        axes[path] = values
    costs = axes.pop("C", costs)
    settings = list(itertools.islice(itertools.product(*axes.values()), MAX_SETTINGS + 1))
    if len(settings) > MAX_SETTINGS:
        raise InputError(_GRID, f" gives more than {MAX_SETTINGS:,} kernels; list fewer values")
    return Grid([_with(kernel, dict(zip(axes, own, strict=True))) for own in settings], costs)


def _cost(text: str) -> float:
    try:
        return check_number("C", float(text), above=0)
    except ValueError:
        raise InputError(f"C must be a finite number above 0, got {text!r:.40}") from None


def _with(kernel: Kernel, settings: dict[str, Any]) -> Kernel:
    return clone(kernel).set_params(**settings)


def _parameters(kernel: Kernel, path: str = "", label: str = "") -> Iterator[_Parameter]:
    parameters = spec_parameters(type(kernel))
    first = next((key for key in parameters if key != "t"), None)  # LsGkm's t is a kind
    for key, parameter in parameters.items():
        value = getattr(kernel, key)
        if isinstance(value, Kernel):
            inner = label if isinstance(kernel, Normalized) else f"{label}{key}."
            yield from _parameters(value, f"{path}{key}__", inner)
        elif isinstance(kernel, Combination) and key == "kernels":
            for name, term in kernel.kernels:
                yield from _parameters(term, f"{path}{name}__", f"{label}{name}.")
        else:
            leads = key == first and parameter.kind is not parameter.KEYWORD_ONLY
            yield _Parameter(path + key, label + key, parameter, value, leads and parameter.is_size)


def _find(name: str, parameters: list[_Parameter]) -> _Parameter:
    found = [p for p in parameters if name in (p.label, p.path, p.label.replace(".", "__"))]
    found = found or [p for p in parameters if p.label.endswith(f".{name}")]
    if len(found) == 1:
        return found[0]
    problem = "is in several kernels" if found else "is no parameter of the kernel"
    choices = [p.label for p in found] or ["C", *(p.label for p in parameters)]
    raise InputError(_GRID, f": {name!r:.40} {problem}; expected one of {', '.join(choices)}")


def _median_width(kernel: Kernel, path: str, fit: Callable[[Kernel], None]) -> float:
    owner = path.rpartition("__")[0]
    fit(fitted := clone(kernel))
    return float((fitted.get_params()[owner] if owner else fitted).sigma_)


def _neighbours(
    kernel: Kernel, parameters: list[_Parameter], fit: Callable[[Kernel], None] | None
) -> Iterator[Kernel]:
    """One change at a time, so that their number grows only linearly with a sum's terms."""
    for parameter in parameters:
        value, nearby = parameter.value, list[Any]()
        if parameter.is_size and isinstance(value, int):
            nearby = [value - 1, value + 1]
        elif parameter.is_size and isinstance(value, tuple | list):
            nearby = [(value[0], value[1] - 1), (value[0], value[1] + 1)]
        elif parameter.kind.name == "decay":
            nearby = [decay for decay in (value / 2, (1 + value) / 2) if decay != value]
        elif parameter.kind.name == "sigma":
            width = value or (fit and _median_width(kernel, parameter.path, fit))
            nearby = [float(f"{width * factor:.2g}") for factor in (0.5, 2)] if width else []
        for other in nearby:
            with suppress(*USER_ERRORS):  # beyond the parameter's range
                yield _with(kernel, {parameter.path: other})
