"""Running a generated row loop over pairs of strings, several pairs at a time."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from wfst.interface import Batch, jit

from ...runtime.run import Run
from ...runtime.threads import checkpoint
from .arithmetic import EXPONENT_BIAS, LANES
from .codegen import CLASS, ID, ROW_SIGNATURE, RowLoop, Shape, compile_row
from .recurrence import Recurrence
from .underflow import least_safe_value, underflows

_TERMS_PER_CALL = 20_000_000


class _Buffers(NamedTuple):
    row: np.ndarray
    places: np.ndarray  # x's symbol, and then all of y's
    results: np.ndarray
    cursor: np.ndarray  # the first pair in the lanes, their next row, and the last call's cells


class Lanes:
    """Values for pairs of pieces of two batches of chains."""

    def __init__(self, recurrence: Recurrence, x: Batch, y: Batch, run: Run) -> None:
        self._recurrence, self._run = recurrence, run
        self._shape = Shape.of(recurrence)
        self._x, self._y = recurrence.sides(x, y)

    def plain(
        self, left: np.ndarray, right: np.ndarray, advance: Callable[[float], None]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The values in float64, and which of them left its range on the way."""
        results, underflowed = self._run_rows(compile_row(self._shape, False), left, right, advance)
        values = results[0]
        doubtful = ~np.isfinite(values)
        if underflowed:
            longest = _longest(self._x.bounds, left) + _longest(self._y.bounds, right)
            doubtful |= np.abs(values) <= least_safe_value(self._recurrence, longest.bit_length())
        return values, doubtful

    def wide(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        results, _ = self._run_rows(compile_row(self._shape, True), left, right, lambda _: None)
        return results[0], (results[1] - EXPONENT_BIAS).astype(np.int64)

    def _run_rows(
        self, loop: RowLoop, left: np.ndarray, right: np.ndarray, advance: Callable[[float], None]
    ) -> tuple[np.ndarray, bool]:
        columns = _longest(self._y.bounds, right)
        what = f"the pairwise route on an input of {columns - 1:,} symbols"
        self._run.require(8 * LANES * columns * (loop.width + 2), what)
        # A row starts on a cache line, so that no vector straddles two.
        spare = np.empty(columns * loop.width * LANES + 8)
        row = spare[-spare.ctypes.data % 64 // 8 :][: len(spare) - 8].reshape(columns, -1, LANES)
        places = np.empty((columns + 1, 2, LANES), np.int64)
        results, cursor = np.empty((2, len(left))), np.zeros(3, np.int64)
        job = (loop.address, self._recurrence.factors, (self._x, self._y), (left, right))
        resume = functools.partial(_advance, *job, _Buffers(row, places, results, cursor))
        resume(0)  # compiling may itself raise the underflow flag
        underflowed, cells = False, _TERMS_PER_CALL // (len(self._shape.terms) + 4)
        while cursor[0] < len(left):
            checkpoint()
            underflowed |= underflows(lambda: resume(cells))
            advance(float(cursor[2]))
        return results, underflowed


def _longest(bounds: np.ndarray, pieces: np.ndarray) -> int:
    return int((bounds[pieces + 1] - bounds[pieces]).max())


@intrinsic
def _call_row(typing: Any, address: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        function = builder.inttoptr(values[0], ROW_SIGNATURE.as_pointer())
        builder.call(function, [builder.extract_value(values[1], i) for i in range(len(arguments))])

    return types.void(types.int64, types.UniTuple(types.int64, len(ROW_SIGNATURE.args))), emit


@jit(_nrt=False, forceinline=True)
def _set_place(places: np.ndarray, place: int, lane: int, side: Any, piece: int, at: int) -> None:
    """Describe the symbol before position `at`. Beyond the ends, no result depends on it."""
    arc = side.bounds[piece] + at - 1
    inside = at > 0 and arc < side.bounds[piece + 1] - 1
    places[place, ID, lane] = side.ids[arc] if inside else -2 - place
    places[place, CLASS, lane] = side.classes[arc] if inside else 0


@jit(_nrt=False)
def _advance(
    address: int, factors: Any, sides: Any, pairs: Any, buffers: _Buffers, budget: int
) -> None:
    """Fill about `budget` cells in each lane."""
    (x, y), (left, right), (row, places, results, cursor) = sides, pairs, buffers
    first, at, done = cursor[0], cursor[1], 0
    while first < len(left) and budget > 0:
        count, rows, columns = min(LANES, len(left) - first), 0, 0
        for pair in range(first, first + count):
            rows = max(rows, x.bounds[left[pair] + 1] - x.bounds[left[pair]])
            columns = max(columns, y.bounds[right[pair] + 1] - y.bounds[right[pair]])
        if at == 0:
            for column in range(columns):
                for lane in range(LANES):
                    piece = right[first + min(lane, count - 1)]
                    _set_place(places, column + 1, lane, y, piece, column)
                for slot in range(row.shape[1]):
                    for lane in range(LANES):
                        row[column, slot, lane] = 0.0
        while at < rows and budget > 0:
            for lane in range(LANES):
                _set_place(places, 0, lane, x, left[first + min(lane, count - 1)], at)
            x_place = np.int64(places.ctypes.data)
            sizes = columns, np.int64(at == 0), factors.vectors.shape[2]
            cells = np.int64(row.ctypes.data), x_place, x_place + places.strides[0]
            weights = np.int64(factors.vectors.ctypes.data), np.int64(factors.tables.ctypes.data)
            _call_row(address, sizes + cells + weights)  # type: ignore[call-arg]
            at += 1
            budget -= columns + 8
            for lane in range(count):
                pair = first + lane
                height = x.bounds[left[pair] + 1] - x.bounds[left[pair]]
                length = y.bounds[right[pair] + 1] - y.bounds[right[pair]]
                done += length if at <= height else 0
                if at == height:
                    results[0, pair] = row[length - 1, 0, lane]
                    results[1, pair] = row[length - 1, min(1, row.shape[1] - 1), lane]
        if at == rows:
            first, at = first + count, 0
    cursor[0], cursor[1], cursor[2] = first, at, done
