"""Dual coordinate descent on sparse features (Hsieh et al., 2008), for several problems at once.

The weights of one feature in all the problems lie side by side, so that one pass over the rows
serves them all with vector instructions.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import scipy.sparse
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from svm.budget import LANES
from svm.errors import InputError
from svm.jit import jit, read_only
from svm.program import Monitor, Optimum, Program
from svm.validation import check_choice

_BETA, _LINEAR, _LOWER, _UPPER = range(4)  # a row's state, each with one value per problem
_BURST_WORK = 5_000_000  # non-zeros between chances to be stopped


class SparseFeatures:
    """A feature matrix and a loss. A CSR matrix of float32 or float64 is never copied.

    Without `keeps_weights` a solution has only dual coefficients, which are far fewer than its
    weights when there are many problems.
    """

    def __init__(self, matrix: Any, loss: str = "hinge", *, keeps_weights: bool = True) -> None:
        check_choice("loss", loss, ("hinge", "squared_hinge"))
        matrix = scipy.sparse.csr_array(matrix)
        if matrix.dtype not in (np.float32, np.float64):
            matrix = matrix.astype(np.float64)
        self.matrix, self.squared = matrix, loss == "squared_hinge"
        self.keeps_weights = keeps_weights
        offsets = matrix.indptr.astype(np.int64)
        if (np.diff(offsets) < 0).any():
            raise InputError("the sparse matrix is damaged: its row offsets must not decrease")
        self.arrays = read_only(offsets), read_only(matrix.indices), read_only(matrix.data)
        self.burst = max(1, _BURST_WORK * len(self) // (matrix.nnz + 10 * len(self) + 1))
        self.squared_norms, scratch = np.empty(len(self)), np.zeros(matrix.shape[1])
        for part in self.bursts(len(self)):
            _square_rows(offsets[part.start :], *self.arrays[1:], scratch, self.squared_norms[part])
        if not np.isfinite(self.squared_norms).all():
            raise InputError(
                f"row {np.argmin(np.isfinite(self.squared_norms))} of the features must hold "
                f"finite values (no NaN or inf) in columns below {matrix.shape[1]}"
            )

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def combine(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Σ weights[k] · K[rows[k]], as `Rows.combine` gives it."""
        return self.matrix @ (weights @ self.matrix[rows])

    def bursts(self, count: int) -> Iterator[slice]:
        return (slice(start, start + self.burst) for start in range(0, count, self.burst))


def solve(
    features: SparseFeatures,
    programs: Iterable[Program],
    count: int,
    coef: np.ndarray | None,
    epsilon: float,
    tol: float,
    max_iter: int | None,
    watch: Monitor,
) -> list[Optimum]:
    """Solve `count` ≤ LANES programs, each plus epsilon·‖β‖₁, and write their weights to `coef`.

    There is no constraint on Σβ: the bias is the weight of one more feature, equal to 1. Under
    the squared loss a bound C becomes a term β²/4C. No row may occur twice in a program.
    Iterations count visits to rows, in units of a whole pass.
    """
    lanes = (0,) * (1 if count == 1 else LANES)  # a tuple's length is known when compiling
    state = _aligned_zeros((len(features), 4, len(lanes)))
    for lane, program in enumerate(programs):
        for field, values in enumerate((program.linear, program.lower, program.upper), _LINEAR):
            state[program.index, field, lane] = values
    weights = _aligned_zeros((features.matrix.shape[1] + 1, len(lanes)))
    members = np.flatnonzero((state[:, _LOWER] < state[:, _UPPER]).any(axis=1))
    rows, loss = (*features.arrays, features.squared_norms), (features.squared, epsilon)

    random, size = np.random.default_rng(0), max(len(members), 1)
    limit = size * (1000 if max_iter is None else max_iter)
    order, margin = members.copy(), np.full(len(lanes), np.inf)
    visits = sweeps = last_whole = 0
    while True:
        whole = len(order) == len(members)
        if whole:
            sweeps, last_whole = 0, visits
        random.shuffle(order)
        worst, keep = np.zeros(len(lanes)), np.empty(len(order), dtype=bool)
        for part in features.bursts(len(order)):
            watch.check()
            _sweep(rows, loss, state, weights, lanes, order[part], (margin, worst, keep[part]))
        visits, sweeps = visits + len(order), sweeps + 1
        watch.update(worst.max())
        if whole and (worst.max() <= tol or visits + size > limit):
            break
        # Shrinking can be wrong, so a long search looks at every row again now and then.
        overdue = visits - last_whole > 5 * size or sweeps > 100 or visits + 2 * size > limit
        order = members.copy() if worst.max() <= tol or overdue else order[keep]
        margin = np.maximum(worst, tol)

    if coef is not None:
        coef[:] = weights[:-1, :count]
    squares = np.einsum("ij,ij->j", weights, weights)
    optima = []
    for lane in range(count):
        used = np.flatnonzero(state[:, _BETA, lane])
        beta, linear, lower, upper = state[used, :, lane].T
        value = squares[lane] / 2 + beta @ linear + epsilon * abs(beta).sum()
        if features.squared:
            value += beta @ (beta / np.maximum(upper, -lower)) / 4
        bias, epochs = weights[-1, lane], -(-visits // size)
        optima.append(
            Optimum(used, beta.copy(), bias, -value, squares[lane] - bias**2, epochs, worst[lane])
        )
    return optima


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Zeros that start on a cache line, so that no group of lanes straddles two."""
    size = int(np.prod(shape))
    buffer = np.zeros(size + 8)
    return buffer[-buffer.ctypes.data % 64 // 8 :][:size].reshape(shape)


@jit
def _square_rows(
    offsets: np.ndarray, columns: np.ndarray, values: np.ndarray, sums: np.ndarray, out: np.ndarray
) -> None:
    """Squared norms, right even if a row repeats a column; NaN if a column is out of range."""
    for row in range(len(out)):
        total = 0.0
        for k in range(offsets[row], offsets[row + 1]):
            if not 0 <= columns[k] < len(sums):
                out[row:] = np.nan
                return
            sums[columns[k]] += values[k]
        for k in range(offsets[row], offsets[row + 1]):
            total += sums[columns[k]] ** 2
            sums[columns[k]] = 0.0
        out[row] = total


@jit
def _sweep(
    rows: tuple[np.ndarray, ...],
    loss: tuple[bool, float],
    state: np.ndarray,
    weights: np.ndarray,
    lanes: tuple[int, ...],
    order: np.ndarray,
    shrinking: tuple[np.ndarray, ...],
) -> None:
    """Minimise along each row of `order` in turn, and raise `worst` to the violations met.

    A row is not kept if, in every problem, moving it would go uphill by more than `margin`.
    """
    (offsets, columns, values, squared_norms), (squared, epsilon) = rows, loss
    margin, worst, keep = shrinking
    scores, steps, bias = np.empty(len(lanes)), np.empty(len(lanes)), weights[-1]
    for turn in range(len(order)):
        # The order is random, so only we can tell the processor which rows come next.
        _prefetch(offsets, order[min(turn + 6, len(order) - 1)])
        ahead = order[min(turn + 3, len(order) - 1)]
        _prefetch(squared_norms, ahead)
        for k in range(0, 4 * len(lanes), 8):
            _prefetch(state, 4 * len(lanes) * ahead + k)
        for k in range(offsets[ahead], min(offsets[ahead + 1] + 7, offsets[ahead] + 256), 8):
            _prefetch(columns, k)
            _prefetch(values, k)

        row = order[turn]
        start, stop = offsets[row], offsets[row + 1]
        _dot(columns, values, start, stop, weights, scores, lanes)
        if len(lanes) > 1:  # the next row's weights can travel while this one's steps are found
            ahead = order[min(turn + 1, len(order) - 1)]
            for k in range(offsets[ahead], offsets[ahead + 1]):
                _prefetch(weights, len(lanes) * columns[np.uint64(k)])
        moved, keep[turn] = False, False
        for lane in range(len(lanes)):
            beta = state[row, _BETA, lane]
            lower, upper = state[row, _LOWER, lane], state[row, _UPPER, lane]
            ridge = 0.0
            if squared and lower < upper:
                ridge = 0.5 / max(upper, -lower)
                lower, upper = -np.inf if lower < 0 else 0.0, np.inf if upper > 0 else 0.0
            gradient = scores[lane] + bias[lane] + state[row, _LINEAR, lane] + ridge * beta
            rising = gradient + (epsilon if beta >= 0 else -epsilon)
            falling = gradient + (epsilon if beta > 0 else -epsilon)
            descent = max(
                -rising if beta < upper else -np.inf, falling if beta > lower else -np.inf
            )
            worst[lane] = max(worst[lane], descent if np.isfinite(gradient) else np.inf)
            keep[turn] |= descent > -margin[lane]
            curvature = squared_norms[row] + 1 + ridge
            target, shrink = beta - gradient / curvature, epsilon / curvature
            target = min(max(target - min(max(target, -shrink), shrink), lower), upper)
            steps[lane], state[row, _BETA, lane] = target - beta, target
            bias[lane] += target - beta
            moved |= target != beta
        if moved:
            _add(columns, values, start, stop, weights, steps, lanes)


def _row_operation(add: bool) -> Any:
    """`weights[column] += value * vector` over a row if `add`, else `vector = row @ weights`.

    Written as LLVM vectors, because Numba leaves a loop as short as the lanes scalar.
    """

    def operation(
        _: Any, columns: Any, values: Any, start: Any, stop: Any, weights: Any, out: Any, lanes: Any
    ) -> Any:
        wide = ir.VectorType(ir.DoubleType(), len(lanes))

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            def data(place: int) -> Any:
                return context.make_array(signature.args[place])(
                    context, builder, arguments[place]
                ).data

            def entry(place: int, k: Any, kind: Any) -> Any:
                item = builder.load(builder.gep(data(place), [k]))
                return context.cast(builder, item, signature.args[place].dtype, kind)

            table, vector = (builder.bitcast(data(place), wide.as_pointer()) for place in (4, 5))
            held = cgutils.alloca_once_value(
                builder, builder.load(vector, align=8) if add else wide(None)
            )
            first = ir.VectorType(ir.IntType(32), len(lanes))(None)
            with cgutils.for_range(builder, arguments[3], start=arguments[2]) as loop:
                value = entry(1, loop.index, types.float64)
                value = builder.insert_element(wide(None), value, ir.IntType(32)(0))
                value = builder.shuffle_vector(value, value, first)
                cell = builder.gep(table, [entry(0, loop.index, types.int64)])
                source, target = (held, cell) if add else (cell, held)
                term = builder.fmul(value, builder.load(source, align=8))
                builder.store(builder.fadd(builder.load(target, align=8), term), target, align=8)
            builder.store(builder.load(held), vector, align=8)

        return types.void(columns, values, types.int64, types.int64, weights, out, lanes), generate

    return intrinsic(operation)


_dot, _add = _row_operation(add=False), _row_operation(add=True)


def _prefetch_operation(_: Any, array: Any, position: Any) -> Any:
    """Start loading `array.flat[position]`. A position beyond the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return types.void(array, types.int64), generate


_prefetch: Any = intrinsic(_prefetch_operation)
