"""Vectors for compiled loops: 64 bytes, or 8 floats. LLVM fits them to the processor at hand.

Numba vectorises a plain loop, but keeps no running vector in a register across an outer one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

BYTES, FLOATS = 64, 8
intrinsic: Any = extending.intrinsic  # Numba's own hints count the typing context as an argument


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.width = dtype, BYTES if dtype.bitwidth == 8 else FLOATS
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = context.get_value_type(Vector(kind.dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The vector that starts at the flat `index` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *values), align=1)

    return Vector(array.dtype)(array, types.int64), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.int64, Vector(array.dtype)), emit


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, word = context.get_value_type(signature.return_type), ir.IntType(32)
        first = builder.insert_element(kind(ir.Undefined), values[0], word(0))
        return builder.shuffle_vector(first, first, ir.VectorType(word, kind.count)(None))

    return Vector(value)(value), emit


def _operation(emit: Callable[..., Any]) -> Any:
    """An intrinsic of three vectors, whose result is like them."""

    def typer(typing: Any, a: Any, b: Any, c: Any) -> Any:
        return a(a, b, c), lambda _, builder, __, values: emit(builder, *values)

    return intrinsic(typer)


def _multiply_add(builder: Any, total: Any, a: Any, b: Any) -> Any:
    return builder.fadd(total, builder.fmul(a, b, flags=["contract"]), flags=["contract"])


def _equal(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.icmp_unsigned("==", a, b), a.type)


multiply_add = _operation(_multiply_add)  # total + a·b
count_equal = _operation(lambda builder, total, a, b: builder.add(total, _equal(builder, a, b)))
uncount_equal = _operation(lambda builder, total, a, b: builder.sub(total, _equal(builder, a, b)))
masked = _operation(lambda builder, a, b, c: builder.and_(a, builder.and_(b, c)))


@intrinsic
def reaching(typing: Any, counts: Any, least: Any) -> Any:
    """A bit for each lane where counts ≥ least. Both must be below 128."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.icmp_signed(">=", *values), ir.IntType(BYTES))

    return types.uint64(counts, least), emit


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.uint64), emit


@intrinsic
def transpose(
    typing: Any, source: Any, start: Any, step: Any, target: Any, place: Any, stride: Any
) -> Any:
    """Copy 8 vectors that are `step` apart, so that their lanes become vectors `stride` apart."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row(kind: Any, side: Any, number: int) -> Any:
            array, first, apart = side
            index = builder.add(first, builder.mul(apart, apart.type(number)))
            return _pointer(context, builder, kind, array, index)

        rows = [builder.load(row(source, values[:3], i), align=1) for i in range(FLOATS)]
        mask = ir.VectorType(ir.IntType(32), FLOATS)
        for _ in range(3):  # each round interleaves row i with row i + 4
            rows = [
                builder.shuffle_vector(
                    rows[i], rows[i + 4], mask([half + k // 2 + k % 2 * 8 for k in range(8)])
                )
                for i in range(4)
                for half in (0, 4)
            ]
        for number, vector in enumerate(rows):
            builder.store(vector, row(target, values[3:], number), align=1)

    whole = types.int64
    return types.void(source, whole, whole, target, whole, whole), emit
