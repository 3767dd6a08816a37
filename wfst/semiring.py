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

    REAL, LOG, TROPICAL, MAX_TIMES and BOOLEAN are built in. In one of your own, if `zero` or `one`
    is a float, weights are float64 and the operations are compiled when Numba can. Otherwise
    weights are any Python objects that `==` compares. The laws and the declared properties are
    taken on trust; `check_semiring` tests them. Each argument is also an attribute.

    Args:
        name: What messages call the semiring.
        zero: The weight of no path: a ⊕ zero = a, and a ⊗ zero = zero.
        one: The weight of the empty path: a ⊗ one = a.
        plus: The function a ⊕ b, which combines the weights of alternative paths.
        times: The function a ⊗ b, which combines the weights along a path.
        star: `star(a)` is 1 ⊕ a ⊕ a² ⊕ …, and raises `DivergenceError` where that has no limit.
            Sums over cycles need it, unless ⊕ is selective and no arc is better than one.
        divide: `divide(a, b)` is the c with b ⊗ c = a. `minimize`, `push_weights` and
            `equivalent` need it, and `determinize` uses it if it is given.
        commutative: Whether a ⊗ b = b ⊗ a, as composition and reversal need.
        idempotent: Whether a ⊕ a = a, as sums over a wildcard need.
        selective: Whether a ⊕ b is always a or b, as best paths need. It implies `idempotent`.

    Example:
        >>> import math
        >>> import wfst
        >>> widest = wfst.Semiring("widest", zero=0.0, one=math.inf, plus=max, times=min)
        >>> pipes = [(0, 1, "a", "a", 7.0), (1, 2, "b", "b", 3.0), (0, 2, "c", "c", 2.0)]
        >>> wfst.total_weight(wfst.Fst.from_arcs(pipes, finals=[2], semiring=widest))
        3.0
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
        """Raise ValueError unless the semiring has an operation or a property.

        Args:
            feature: "star", "divide", "commutative", "idempotent" or "selective".
            for_what: The work that needs it, for the message.
        """
        if not getattr(self, feature):
            raise InputError(
                f"{for_what} needs {_LACKS[feature]}, which the {self.name} semiring lacks"
            )

    def full(self, count: int, weight: Any) -> np.ndarray:
        """A new array that repeats one weight.

        Args:
            count: The length of the array.
            weight: The weight of every cell. It is not checked.
        """
        array = np.empty(count, self.dtype)
        array.fill(weight)  # np.full would spread a tuple over the cells
        return array

    def zeros(self, count: int) -> np.ndarray:
        """A new array of the semiring's zero, which for costs is infinity.

        Args:
            count: The length of the array.
        """
        return self.full(count, self.zero)

    def array(self, weights: Iterable[Any]) -> np.ndarray:
        """A new array of weights, each checked to belong to the semiring.

        Args:
            weights: The weights. Where `dtype` is object, anything is accepted.

        Raises:
            TypeError: A float weight is given as something other than a number.
            ValueError: A number is NaN, or outside a built-in semiring's range.
        """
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
        """A boolean array that says which weights are the semiring's zero.

        Args:
            weights: An array of the semiring's `dtype`.
        """
        return weights == self._zero_cell

    def is_nonzero(self, weights: np.ndarray) -> np.ndarray:
        """A boolean array that says which weights are not the semiring's zero.

        Args:
            weights: An array of the semiring's `dtype`.
        """
        return weights != self._zero_cell

    @functools.cached_property
    def _zero_cell(self) -> np.ndarray:
        """Zero as an array of no dimensions, so that NumPy does not look inside a tuple."""
        return self.zeros(1).reshape(())

    def times_arrays(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """A new array of a[i] ⊗ b[i].

        Args:
            a: The left factors, as an array of the semiring's `dtype`.
            b: The right factors, as such an array of the same length.
        """
        if len(a) != len(b):
            raise InputError(f"cannot multiply {len(a)} weights by {len(b)}")
        product = np.empty(len(a), self.dtype)
        _multiply(self, np.ascontiguousarray(a), np.ascontiguousarray(b), product)
        return product

    def sum_groups(self, weights: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        """For each g below `count`, the ⊕ of the weights[i] with groups[i] == g.

        Args:
            weights: An array of the semiring's `dtype`.
            groups: An integer array with the group of each weight, from 0 to `count` − 1.
            count: The number of groups. An empty one sums to zero.
        """
        if len(groups) != len(weights) or (
            len(groups) and not 0 <= groups.min() <= groups.max() < count
        ):
            raise InputError(f"each weight needs one group from 0 to {count - 1}")
        sums = self.zeros(count)
        _add_up(self, np.ascontiguousarray(weights), np.ascontiguousarray(groups, np.int32), sums)
        return sums

    def check_result(self, weights: np.ndarray, what: str) -> np.ndarray:
        """Return `weights`, or raise ValueError if computing them overflowed or failed.

        Args:
            weights: An array of the semiring's `dtype`. Object weights are not checked.
            what: The computation that made them, for the message.
        """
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


def _built_in(name: str, tag: int, add: Callable[[float, float], float], doc: str) -> Semiring:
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
    vars(semiring)["__doc__"] = doc  # what help() shows
    _TAGS[semiring] = tag
    return semiring


_TAGS: dict[Semiring, int] = {}
REAL = _built_in(
    "real",
    loops.REAL_TAG,
    operator.add,
    "The semiring of finite numbers of either sign, such as probabilities or counts.\n\n"
    "⊕ is +, ⊗ is ×, zero is 0 and one is 1. Tiny products become 0, so keep long paths in LOG.",
)
LOG = _built_in(
    "log",
    loops.LOG_TAG,
    loops.log_plus,
    "The semiring of costs −ln p, which sums probabilities without underflow.\n\n"
    "a ⊕ b is −ln(exp(−a) + exp(−b)), ⊗ is +, zero is infinity and one is 0.",
)
TROPICAL = _built_in(
    "tropical",
    loops.TROPICAL_TAG,
    min,
    "The semiring of costs in which the cheapest path decides.\n\n"
    "⊕ is min, ⊗ is +, zero is infinity and one is 0.",
)
BOOLEAN = _built_in(
    "boolean",
    loops.BOOLEAN_TAG,
    max,
    "The semiring of false and true, held as 0.0 and 1.0: a string is accepted or it is not.\n\n"
    "⊕ is 'or', ⊗ is 'and', zero is 0 and one is 1.",
)
MAX_TIMES = _built_in(
    "max_times",
    loops.MAX_TIMES_TAG,
    max,
    "The semiring of finite numbers from 0 in which the likeliest path decides.\n\n"
    "⊕ is max, ⊗ is ×, zero is 0 and one is 1.",
)
BUILT_IN = {semiring.name: semiring for semiring in _TAGS}

_COSTS = (lambda w: w > -math.inf, "finite costs or +inf")
_DOMAINS: dict[Semiring, tuple[Callable[[np.ndarray], np.ndarray], str]] = {
    REAL: (np.isfinite, "finite numbers"),
    LOG: _COSTS,
    TROPICAL: _COSTS,
    BOOLEAN: (lambda w: (w == 0) | (w == 1), "0 and 1 (False and True)"),
    MAX_TIMES: (lambda w: (w >= 0) & (w < math.inf), "finite and not negative"),
}
