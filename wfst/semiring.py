"""Semirings: what a weight is, and how weights combine along and across paths."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

import numpy as np

from . import weighted_loop as loops
from .errors import DivergenceError, InputError, InputTypeError
from .weighted_loop import plus, times, weighted_loop

_LACKS = {
    "star": "a star operation (give Semiring(star=...))",
    "divide": "division (give Semiring(divide=...))",
    "commutative": "a commutative ⊗",
    "idempotent": "an idempotent ⊕ (a ⊕ a = a), as in TROPICAL",
    "selective": "a selective ⊕ (a ⊕ b is a or b), as in TROPICAL",
}


@dataclass(frozen=True, repr=False)
class Semiring:
    """Weights with a ⊕ (`plus`) across paths and a ⊗ (`times`) along them.

    If `zero` or `one` is a float, weights are float64 and the operations are compiled when Numba
    can. Otherwise weights are any Python objects that `==` compares. `star(a)` is 1 ⊕ a ⊕ a² ⊕ …
    and raises where that has no limit. `divide(a, b)` is the c with b ⊗ c = a. `selective` says
    that a ⊕ b is always a or b, and implies `idempotent`. See also `check_semiring`.
    """

    name: str
    _: KW_ONLY
    zero: Any
    one: Any
    plus: Callable[[Any, Any], Any]
    times: Callable[[Any, Any], Any]
    star: Callable[[Any], Any] | None = None
    divide: Callable[[Any, Any], Any] | None = None
    commutative: bool = True
    idempotent: bool = False
    selective: bool = False

    def __post_init__(self) -> None:
        for name in ("plus", "times", "star", "divide"):
            operation = getattr(self, name)
            if not callable(operation) and (operation is not None or name in ("plus", "times")):
                raise InputTypeError(f"a semiring's {name} must be a function, not {operation!r}")
        if self.zero == self.one:
            raise InputError(f"a semiring's zero and one must differ, but both are {self.one!r}")
        vars(self)["idempotent"] = self.idempotent or self.selective
        if self.dtype != object:
            vars(self).update(zero=float(self.zero), one=float(self.one))

    @functools.cached_property
    def dtype(self) -> np.dtype:
        """The type of weight arrays: float64 or object."""
        units = (self.zero, self.one)
        numeric = all(isinstance(unit, int | float) for unit in units)
        return np.dtype(float if numeric and any(isinstance(u, float) for u in units) else object)

    def require(self, feature: str, for_what: str) -> None:
        """Refuse `for_what` unless the semiring has the named operation or property."""
        if not getattr(self, feature):
            raise InputError(
                f"{for_what} needs {_LACKS[feature]}, which the {self.name} semiring lacks"
            )

    def full(self, count: int, weight: Any) -> np.ndarray:
        array = np.empty(count, self.dtype)
        array.fill(weight)  # np.full would spread a tuple over the cells
        return array

    def zeros(self, count: int) -> np.ndarray:
        return self.full(count, self.zero)

    def array(self, weights: Iterable[Any]) -> np.ndarray:
        """A new array of `weights`, each checked to belong to the semiring."""
        if self.dtype == object:
            return np.fromiter(weights, object)
        array = _as_floats(weights, self.name)
        belongs, domain = _DOMAINS.get(self, (lambda w: ~np.isnan(w), "numbers"))
        valid = belongs(array)
        if not valid.all():
            raise InputError(
                f"{array[np.argmin(valid)]} is not a weight of the {self.name} semiring, "
                f"whose weights are {domain}"
            )
        return array

    def is_zero(self, weights: np.ndarray) -> np.ndarray:
        return weights == self._zero_cell

    def is_nonzero(self, weights: np.ndarray) -> np.ndarray:
        return weights != self._zero_cell

    @functools.cached_property
    def _zero_cell(self) -> np.ndarray:
        """Zero as an array of no dimensions, so that NumPy does not look inside a tuple."""
        return self.zeros(1).reshape(())

    def times_arrays(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """a[i] ⊗ b[i], for two weight arrays of one length."""
        if len(a) != len(b):
            raise InputError(f"cannot multiply {len(a)} weights by {len(b)}")
        product = np.empty(len(a), self.dtype)
        _multiply(self, np.ascontiguousarray(a), np.ascontiguousarray(b), product)
        return product

    def sum_groups(self, weights: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        """For each g below `count`, the ⊕ of the weights[i] with groups[i] == g."""
        if len(groups) != len(weights) or (
            len(groups) and not 0 <= groups.min() <= groups.max() < count
        ):
            raise InputError(f"each weight needs one group from 0 to {count - 1}")
        sums = self.zeros(count)
        _add_up(self, np.ascontiguousarray(weights), np.ascontiguousarray(groups, np.int32), sums)
        return sums

    def check_result(self, weights: np.ndarray, what: str) -> np.ndarray:
        """`weights`, unless computing them overflowed or failed."""
        if self.dtype == object:
            return weights
        if self in _DOMAINS:
            if not _DOMAINS[self][0](weights).all():
                hint = "" if self.zero else "; use to_semiring(wfst.LOG) or smaller weights"
                raise InputError(f"{what} overflows float64 in the {self.name} semiring{hint}")
        elif np.isnan(weights).any():
            raise InputError(f"{what}: an operation of the {self.name} semiring raised or gave NaN")
        return weights

    @functools.cached_property
    def _ring(self) -> tuple[int, ...] | None:
        """What compiled loops receive; None if the operations need Python."""
        if self in _TAGS:
            return (_TAGS[self], 0, 0, 0, 0)
        if self.dtype == object:
            return None
        operations = ((self.plus, 2), (self.times, 2), (self.divide, 2), (self.star, 1))
        compiled = [loops.compile_operation(f or _undefined, n) for f, n in operations]
        if None in compiled:
            return None
        vars(self).setdefault("_code", []).append(compiled)  # keeps the addresses valid
        return (loops.USER_TAG, *(function.address for function in compiled))

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> Any:
        if self in _TAGS:
            return self.name.upper()
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return functools.partial(Semiring, **values), ()

    def __deepcopy__(self, memo: object) -> Semiring:
        return self

    def __repr__(self) -> str:
        return self.name.upper() if self in _TAGS else f"<Semiring {self.name}>"


def check_is_semiring(value: object) -> None:
    if not isinstance(value, Semiring):
        raise InputTypeError(
            f"semiring must be a Semiring such as wfst.REAL or wfst.LOG, not {value!r}"
        )


def _as_floats(weights: Iterable[Any], name: str) -> np.ndarray:
    if isinstance(weights, np.ndarray) and weights.ndim == 1 and weights.dtype.kind in "biuf":
        return weights.astype(float)
    given = list(weights)
    for weight in dict(zip(map(type, given), given, strict=True)).values():
        if isinstance(weight, str | complex | np.ndarray) or not hasattr(weight, "__float__"):
            raise InputTypeError(
                f"a weight of the {name} semiring must be a number, not {weight!r}"
            )
    try:
        return np.array(given, float)
    except OverflowError:
        raise InputError(f"a weight is too large for the float64 of the {name} semiring") from None


def _undefined(a: float, b: float = 0.0) -> float:
    return math.nan


@weighted_loop
def _multiply(ring: Any, a: np.ndarray, b: np.ndarray, product: np.ndarray) -> None:
    for i in range(len(a)):
        product[i] = times(ring, a[i], b[i])


@weighted_loop
def _add_up(ring: Any, weights: np.ndarray, groups: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(weights)):
        sums[groups[i]] = plus(ring, sums[groups[i]], weights[i])


def _star(tag: int, a: float) -> float:
    result = loops.built_in_star(tag, a)
    if math.isnan(result):
        raise DivergenceError(f"the sum over a cycle of weight {a} has no limit")
    return result


def _built_in(name: str, tag: int, add: Callable[[float, float], float]) -> Semiring:
    costs = tag in (loops.LOG_TAG, loops.TROPICAL_TAG)
    semiring = Semiring(
        name,
        zero=math.inf if costs else 0.0,
        one=0.0 if costs else 1.0,
        plus=add,
        times=operator.add if costs else operator.mul,
        star=functools.partial(_star, tag),
        divide=operator.sub if costs else operator.truediv,
        selective=add in (min, max),
    )
    _TAGS[semiring] = tag
    return semiring


_TAGS: dict[Semiring, int] = {}
REAL = _built_in("real", loops.REAL_TAG, operator.add)
LOG = _built_in("log", loops.LOG_TAG, loops.log_plus)
TROPICAL = _built_in("tropical", loops.TROPICAL_TAG, min)
BOOLEAN = _built_in("boolean", loops.BOOLEAN_TAG, max)
MAX_TIMES = _built_in("max_times", loops.MAX_TIMES_TAG, max)
BUILT_IN = {semiring.name: semiring for semiring in _TAGS}

_COSTS = (lambda w: w > -math.inf, "finite costs or +inf")
_DOMAINS: dict[Semiring, tuple[Callable[[np.ndarray], np.ndarray], str]] = {
    REAL: (np.isfinite, "finite numbers"),
    LOG: _COSTS,
    TROPICAL: _COSTS,
    BOOLEAN: (lambda w: (w == 0) | (w == 1), "0 and 1 (False and True)"),
    MAX_TIMES: (lambda w: (w >= 0) & (w < math.inf), "finite and not negative"),
}
