"""Test a semiring's laws, and the properties it declares, on sample weights."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .errors import InputError
from .semiring import Semiring, check_is_semiring

Law = tuple[str, Any, Any]  # its statement, and the two sides that must be equal


def check_semiring(
    semiring: Semiring, weights: Iterable[Any], *, equal: Callable[[Any, Any], bool] | None = None
) -> None:
    """Test a semiring's laws, and the properties that it declares, on sample weights.

    Args:
        semiring: The semiring to test.
        weights: The samples. Every triple from these, zero and one is tried, so a handful is
            enough.
        equal: A function that says whether two weights are equal. By default floats, also inside
            tuples, may differ by rounding.

    Raises:
        ValueError: A law is broken. The message names it and the weights.

    Example:
        >>> import wfst
        >>> wfst.check_semiring(wfst.LOG, [0.5, 2.0])
        >>> wrong = wfst.Semiring("wrong", zero=0, one=1, plus=max, times=min)
        >>> try:
        ...     wfst.check_semiring(wrong, [2])
        ... except ValueError as error:
        ...     print(error)
        the wrong semiring breaks a ⊗ one = a for a = 2: 1 is not 2
    """
    check_is_semiring(semiring)
    samples = [*semiring.array(weights).tolist(), semiring.zero, semiring.one]
    equal = equal or _close
    for laws, arity in ((_laws_of_one, 1), (_laws_of_two, 2), (_laws_of_three, 3)):
        for chosen in itertools.product(samples, repeat=arity):
            for statement, left, right in laws(semiring, *chosen):
                if not equal(left, right):
                    values = ", ".join(f"{n} = {w!r}" for n, w in zip("abc", chosen, strict=False))
                    raise InputError(
                        f"the {semiring.name} semiring breaks {statement} for {values}: "
                        f"{left!r} is not {right!r}"
                    )


def _laws_of_one(s: Semiring, a: Any) -> Iterator[Law]:
    yield "a ⊕ zero = a", s.plus(a, s.zero), a
    yield "a ⊗ one = a", s.times(a, s.one), a
    yield "one ⊗ a = a", s.times(s.one, a), a
    yield "a ⊗ zero = zero", s.times(a, s.zero), s.zero
    yield "zero ⊗ a = zero", s.times(s.zero, a), s.zero
    if s.idempotent:
        yield "a ⊕ a = a (declared idempotent)", s.plus(a, a), a
    if s.star:
        try:
            loops = s.star(a)
        except ArithmeticError:  # no limit
            return
        yield "a* = one ⊕ a ⊗ a*", loops, s.plus(s.one, s.times(a, loops))
        yield "a* = one ⊕ a* ⊗ a", loops, s.plus(s.one, s.times(loops, a))


def _laws_of_two(s: Semiring, a: Any, b: Any) -> Iterator[Law]:
    total, product = s.plus(a, b), s.times(a, b)
    yield "a ⊕ b = b ⊕ a", total, s.plus(b, a)
    if s.commutative:
        yield "a ⊗ b = b ⊗ a (declared commutative)", product, s.times(b, a)
    if s.selective:
        yield "a ⊕ b = a or b (declared selective)", total, a if total == a else b
    if s.divide and a != s.zero:
        yield "a ⊗ divide(a ⊗ b, a) = a ⊗ b", s.times(a, s.divide(product, a)), product


def _laws_of_three(s: Semiring, a: Any, b: Any, c: Any) -> Iterator[Law]:
    plus, times = s.plus, s.times
    yield "(a ⊕ b) ⊕ c = a ⊕ (b ⊕ c)", plus(plus(a, b), c), plus(a, plus(b, c))
    yield "(a ⊗ b) ⊗ c = a ⊗ (b ⊗ c)", times(times(a, b), c), times(a, times(b, c))
    yield "a ⊗ (b ⊕ c) = a ⊗ b ⊕ a ⊗ c", times(a, plus(b, c)), plus(times(a, b), times(a, c))
    yield "(a ⊕ b) ⊗ c = a ⊗ c ⊕ b ⊗ c", times(plus(a, b), c), plus(times(a, c), times(b, c))


def _close(a: Any, b: Any) -> bool:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_close, a, b))
    if isinstance(a, float) or isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12)
    return bool(a == b)
