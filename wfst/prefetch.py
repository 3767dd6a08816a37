"""A hint that lets the cache misses of a compiled loop overlap instead of queueing."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, overload


def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`. Harmless out of bounds, and nothing in plain Python."""


def _load_hint(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, into every cache level, as data.
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), word(0), word(3), word(1)])

    return numba.void(numba.int64), generate


_hint: Any = intrinsic(_load_hint)


@overload(prefetch, strict=False)
def _compiled_prefetch(*types: Any) -> Any:
    return lambda array, index: _hint(np.int64(array.ctypes.data) + index * array.strides[0])
