"""The two kinds of number that a generated loop can work in, as LLVM vector instructions."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

LANES = 4
# Added to the exponents of wide values, so that memory full of zeros holds zeros.
EXPONENT_BIAS = 2.0**40

FLOATS = ir.VectorType(ir.DoubleType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(64), LANES)

Number = tuple[Any, ...]  # one vector for each part
# A weight (None for one), and the numbers whose sum it multiplies.
Product = tuple[Number | None, list[Number]]


def floats(value: float) -> Any:
    return ir.Constant(FLOATS, [float(value)] * LANES)


def integers(value: int) -> Any:
    return ir.Constant(INTEGERS, [value] * LANES)


class Plain:
    """float64."""

    parts = 1

    def __init__(self, builder: Any) -> None:
        self.builder = builder
        signature = ir.FunctionType(FLOATS, [FLOATS] * 3)
        self._fused = ir.Function(builder.module, signature, f"llvm.fmuladd.v{LANES}f64")

    def weight(self, vector: Any) -> Number:
        return (vector,)

    value = weight

    def total(self, products: Sequence[Product]) -> Number:
        total = None
        for weight, numbers in products:
            term = numbers[0][0]
            for (vector,) in numbers[1:]:
                term = self.builder.fadd(term, vector)
            total = self._add_product(total, weight[0] if weight else None, term)
        return (total,)

    def _add_product(self, total: Any, weight: Any, term: Any) -> Any:
        if weight is None:
            return term if total is None else self.builder.fadd(total, term)
        if total is None:
            return self.builder.fmul(weight, term)
        return self.builder.call(self._fused, [weight, term, total])


class Wide(Plain):
    """mantissa × 2^exponent, with an exponent of its own for every value.

    One scale for a row, or even for a cell, would not do: a state that is negligible beside its
    neighbours now may lead to the heaviest paths later.
    """

    parts = 2
    _INTEGER = 2.0**52  # adding it leaves a whole number in the low bits of a float

    def weight(self, vector: Any) -> Number:
        return self._normalised(vector, floats(0), -2 * EXPONENT_BIAS)

    def value(self, vector: Any) -> Number:
        return self._normalised(vector, floats(EXPONENT_BIAS), 0)

    def total(self, products: Sequence[Product]) -> Number:
        b = self.builder
        if len(products) == 1 and products[0][0] is None and len(products[0][1]) == 1:
            return products[0][1][0]
        terms = [
            (m, e) if weight is None else (b.fmul(m, weight[0]), b.fadd(e, weight[1]))
            for weight, numbers in products
            for m, e in numbers
        ]
        top, total = terms[0][1], None
        for _, exponent in terms[1:]:
            top = self._larger(top, exponent)
        for mantissa, exponent in terms:
            scale = self._power_of_two(b.fsub(exponent, top)) if len(terms) > 1 else None
            total = self._add_product(total, scale, mantissa)
        return self._normalised(total, top, 0)

    def _larger(self, first: Any, second: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", first, second), first, second)

    def _power_of_two(self, exponent: Any) -> Any:
        """For exponents up to 0. Those below the range of float64 give zero."""
        b = self.builder
        field = b.fadd(self._larger(exponent, floats(-1023)), floats(self._INTEGER + 1023))
        return b.bitcast(b.shl(b.bitcast(field, INTEGERS), integers(52)), FLOATS)

    def _normalised(self, mantissa: Any, exponent: Any, exponent_of_zero: float) -> Number:
        b = self.builder
        bits = b.bitcast(mantissa, INTEGERS)
        field = b.and_(bits, integers(0x7FF << 52))
        is_zero = b.icmp_unsigned("==", field, integers(0))
        mantissa = b.bitcast(b.or_(b.xor(bits, field), integers(1023 << 52)), FLOATS)
        shift = b.or_(b.lshr(field, integers(52)), b.bitcast(floats(self._INTEGER), INTEGERS))
        shift = b.fsub(b.bitcast(shift, FLOATS), floats(self._INTEGER + 1023))
        return (
            b.select(is_zero, floats(0), mantissa),
            b.select(is_zero, floats(exponent_of_zero), b.fadd(exponent, shift)),
        )
