"""Write a loop that needs ⊕ and ⊗ once, and run it in every semiring.

    from wfst.weighted_loop import plus, times, weighted_loop

    @weighted_loop
    def _dot(ring, left, right, out):
        for i in range(len(left)):
            out[0] = plus(ring, out[0], times(ring, left[i], right[i]))

    out = semiring.zeros(1)
    _dot(semiring, left, right, out)

The caller passes a Semiring first, and the loop receives an opaque `ring` for `plus`, `times`,
`divide` and `star`. Over floats the loop is compiled, once for all semirings: `ring` holds a tag
that selects inlined built-in arithmetic, or the addresses of a user's compiled functions. For
object weights, or functions that Numba cannot compile, the same source runs as plain Python.

- Allocate weight arrays outside (`semiring.zeros`), and pass `semiring.zero` and `.one` as needed.
- A helper that touches weights takes `ring` too, and is decorated with `@loop_helper`. One that
  touches only integers can be an ordinary `@jit` function.
- Compiled `star` gives NaN where there is no limit, and so does a user's compiled function that
  raises. Look for NaN afterwards (`semiring.check_result`).
"""

from __future__ import annotations

import functools
import hashlib
import inspect
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload, register_jitable

from .jit import jit

if TYPE_CHECKING:
    from .semiring import Semiring

USER_TAG, REAL_TAG, LOG_TAG, TROPICAL_TAG, MAX_TIMES_TAG, BOOLEAN_TAG = range(6)
# A cycle whose mass is this close to 1 cannot be told from a divergent one in float64.
CONVERGENCE_MARGIN = 1e-12

loop_helper = register_jitable(error_model="numpy", forceinline=True)


def weighted_loop(function: Callable[..., Any]) -> Callable[..., Any]:
    """Turn `function(ring, ...)` into `function(semiring, ...)`, compiled where possible."""
    function.__qualname__ += "_" + _helper_digest(function)
    compiled = jit(function)

    @functools.wraps(function)
    def run(semiring: Semiring, *arguments: Any) -> Any:
        ring = semiring._ring
        return function(semiring, *arguments) if ring is None else compiled(ring, *arguments)

    return run


def _helper_digest(function: Callable[..., Any]) -> str:
    """Cached code inlines helpers from other files, so its name must change when they do."""
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    files = {__file__, *(f.__code__.co_filename for f in used if inspect.isfunction(f))}
    sources = (path.read_bytes() for path in map(Path, sorted(files)) if path.is_file())
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]


def plus(ring: Any, a: Any, b: Any) -> Any:
    return ring.plus(a, b)


def times(ring: Any, a: Any, b: Any) -> Any:
    return ring.times(a, b)


def divide(ring: Any, a: Any, b: Any) -> Any:
    return ring.divide(a, b)


def star(ring: Any, a: Any) -> Any:
    return ring.star(a)


@loop_helper
def log_plus(a: float, b: float) -> float:
    low, high = min(a, b), max(a, b)
    return low if high == math.inf else low - math.log1p(math.exp(low - high))


@loop_helper
def built_in_star(tag: int, a: float) -> float:
    """1 ⊕ a ⊕ a² ⊕ …, or NaN if it has no limit."""
    if tag == REAL_TAG:
        return 1.0 / (1.0 - a) if abs(a) < 1.0 - CONVERGENCE_MARGIN else math.nan
    if tag == LOG_TAG:
        return math.log(-math.expm1(-a)) if a > CONVERGENCE_MARGIN else math.nan
    if tag == TROPICAL_TAG:
        return 0.0 if a >= -CONVERGENCE_MARGIN else math.nan
    return 1.0 if a <= 1.0 + CONVERGENCE_MARGIN else math.nan


def compile_operation(operation: Callable[..., Any], arity: int) -> Any:
    """A user's float function as a C function of two doubles, or None if it needs Python."""
    inner = numba.njit(operation) if inspect.isfunction(operation) else operation

    def unary(a: float, _: float) -> float:
        try:
            return inner(a)
        except Exception:
            return math.nan

    def binary(a: float, b: float) -> float:
        try:
            return inner(a, b)
        except Exception:
            return math.nan

    try:
        return numba.cfunc("float64(float64, float64)")(unary if arity == 1 else binary)
    except Exception:  # Numba has no one type for "cannot compile this"
        return None


def _call_code(context: Any, address: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = ir.DoubleType()
        pointer = ir.FunctionType(double, [double, double]).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], pointer), arguments[1:])

    return numba.float64(numba.int64, numba.float64, numba.float64), generate


_call: Any = intrinsic(_call_code)


# A compiled ring is the tuple (tag, address of plus, of times, of divide, of star).
def _compiled_as(operation: Callable[..., Any]) -> Callable[..., Any]:
    def register(body: Callable[..., Any]) -> None:
        options: Any = {"error_model": "numpy", "forceinline": True}
        overload(operation, jit_options=options, strict=False)(lambda *types: body)

    return register


@_compiled_as(plus)
def _plus(ring: Any, a: float, b: float) -> float:
    tag = ring[0]
    if tag == REAL_TAG:
        return a + b
    if tag == TROPICAL_TAG:
        return min(a, b)
    if tag == LOG_TAG:
        return log_plus(a, b)
    return _call(ring[1], a, b) if tag == USER_TAG else max(a, b)


@_compiled_as(times)
def _times(ring: Any, a: float, b: float) -> float:
    tag = ring[0]
    if tag == LOG_TAG or tag == TROPICAL_TAG:  # noqa: SIM109
        return a + b
    return _call(ring[2], a, b) if tag == USER_TAG else a * b


@_compiled_as(divide)
def _divide(ring: Any, a: float, b: float) -> float:
    tag = ring[0]
    if tag == LOG_TAG or tag == TROPICAL_TAG:  # noqa: SIM109
        return a - b
    return _call(ring[3], a, b) if tag == USER_TAG else a / b


@_compiled_as(star)
def _star(ring: Any, a: float) -> float:
    return _call(ring[4], a, 0.0) if ring[0] == USER_TAG else built_in_star(ring[0], a)
