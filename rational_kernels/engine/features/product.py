"""Adding ΦΦᵀ to a Gram matrix. Each feature takes the cheapest of three ways: an inverted index
if it is rare, byte arithmetic if it is a small count, and otherwise BLAS."""

from typing import Any, NamedTuple

import numpy as np

from wfst.interface import jit, offsets_of

from ...runtime.prices import BYTE_SHARE, DENSE_SHARE, PASS_SHARE
from ...runtime.run import Run, spans
from ...runtime.threads import serial_blas
from .count_product import MAX_COUNT, add_counts
from .trie_walk import Columns, Entries

_LEAST_SAVING = 1e6  # products; less would not repay the set-up
_STRIP = 128  # rows of the dense product at a time
_PRODUCTS_PER_TASK = 50_000_000
_TILE = 64

# One of a row's features: its value, and the range of the index that it multiplies.
POSTING = np.dtype([("low", np.uint32), ("high", np.uint32), ("value", np.float64)], align=True)


class Index(NamedTuple):
    """An inverted index, with the postings of row r at starts[r]:starts[r + 1]."""

    starts: np.ndarray
    postings: np.ndarray  # POSTING
    columns: np.ndarray  # uint32: for each feature in turn, the inputs that have it
    values: np.ndarray


class Product:
    """A block's ΦΦᵀ, planned on one thread and then added on many.

    If `symmetric`, it fills at least the lower triangle. If not, the block's first rows are the
    matrix's rows and the rest are its columns.
    """

    def __init__(self, block: Columns, shape: tuple[int, ...], symmetric: bool) -> None:
        height, width = shape
        self.block = block
        self.shift = shift = 0 if symmetric else height
        middles = np.empty(len(block.offsets) - 1, np.int64)
        units, occurrences = np.zeros((2, len(middles)))
        _survey(block.entries, shift, BYTE_SHARE * width, middles, units, occurrences)
        lefts = (middles if shift else block.offsets[1:]) - block.offsets[:-1]
        by_index, by_blas = lefts * (block.offsets[1:] - middles), DENSE_SHARE * height * width
        savings = np.minimum(by_index, by_blas) - BYTE_SHARE * width * occurrences
        self.counted, self.unit = _worth_counting(units, savings, height * width)
        by_index[self.counted] = 0
        rare = np.flatnonzero((by_index > 0) & (by_index <= by_blas))
        frequent = np.flatnonzero(by_index > by_blas)

        counts, work = np.zeros((2, height), np.int64)
        _count_postings(block.entries, middles, shift, rare, counts, work)
        starts = offsets_of(counts)
        columns = block.rows - np.uint32(shift) if shift else block.rows
        self.index = Index(starts, np.empty(starts[-1], POSTING), columns, block.values)
        _list_postings(block.entries, middles, shift, rare, starts[:-1].copy(), self.index.postings)
        self.dense = np.zeros((shift + width, len(frequent)))
        _fill_dense(block.entries, frequent, self.dense)
        reaches = np.arange(1, height + 1) if symmetric else width
        self.costs = offsets_of(work + np.int64(reaches * (1 + DENSE_SHARE * len(frequent))))

    def add_to(self, matrix: np.ndarray, run: Run) -> None:
        if len(self.counted):
            add_counts(matrix, self.block, self.counted, self.unit, self.shift, run)
        # Tasks end on strips, so that the result is the same on any number of threads.
        total = self.costs[-1]
        size = min(_PRODUCTS_PER_TASK, total / (8 * run.threads) + 1e5)
        tasks = spans(np.append(self.costs[:-1:_STRIP], total), size)
        with serial_blas():
            run.each(lambda strips: self._add_strips(matrix, *strips), reversed(tasks))

    def _add_strips(self, matrix: np.ndarray, first: int, last: int) -> None:
        dense, shift = self.dense, self.shift
        for low in range(first * _STRIP, last * _STRIP, _STRIP):
            high = min(low + _STRIP, len(matrix))
            if dense.size:
                reach = matrix.shape[1] if shift else high
                matrix[low:high, :reach] += dense[low:high] @ dense[shift : shift + reach].T
            add_postings(matrix, low, high, self.index)


def _worth_counting(units: np.ndarray, savings: np.ndarray, size: int) -> tuple[np.ndarray, float]:
    """The columns to add as bytes, which must share a unit and together repay a pass."""
    counted = np.flatnonzero((units != 0) & (savings > 0))
    if not len(counted):
        return counted, 0.0
    unit = np.partition(units[counted], len(counted) // 2)[len(counted) // 2]
    counted = counted[units[counted] == unit]
    pays = savings[counted].sum() > PASS_SHARE * size + _LEAST_SAVING
    return counted if pays else counted[:0], unit


def mirror(matrix: np.ndarray, run: Run) -> None:
    """Copy the lower triangle to the upper."""
    step = 8 * _TILE
    run.each(
        lambda low: _mirror(matrix, low, min(low + step, len(matrix))), range(0, len(matrix), step)
    )


@jit(_nrt=False)
def _survey(
    entries: Entries,
    shift: int,
    least_size: float,
    middles: np.ndarray,
    units: np.ndarray,
    occurrences: np.ndarray,
) -> None:
    """Find where each column passes from the matrix's rows to its columns. For one of `least_size`
    whose values are small multiples of the least, note that unit and the rows' total count."""
    offsets, rows, values = entries
    for column in range(len(middles)):
        low, high = offsets[column], offsets[column + 1]
        middle = low
        while middle < high and rows[middle] < shift:
            middle += 1
        middles[column] = middle
        if high - middle < least_size:
            continue
        own = values[low:high]
        unit = own[0]
        for value in own:
            unit = value if value < unit else unit
        per_unit, misfits, total = 1 / unit, 0, np.int64(0)
        lefts = middle - low if shift else high - low
        for index in range(len(own)):
            ratio = own[index] * per_unit
            count = np.rint(ratio)
            misfits += (abs(ratio - count) > 1e-14) | (count > MAX_COUNT)
            total += np.int32(count) if index < lefts else 0
        if unit > 1e-100 and misfits == 0:
            units[column], occurrences[column] = unit, total


@jit(_nrt=False)
def _count_postings(
    entries: Entries,
    middles: np.ndarray,
    shift: int,
    chosen: np.ndarray,
    counts: np.ndarray,
    work: np.ndarray,
) -> None:
    offsets, rows, _ = entries
    for column in chosen:
        middle, high = middles[column], offsets[column + 1]
        for entry in range(offsets[column], middle if shift else high):
            row = rows[entry]
            counts[row] += 1
            work[row] += (high if shift else entry + 1) - middle


@jit(_nrt=False)
def _list_postings(
    entries: Entries,
    middles: np.ndarray,
    shift: int,
    chosen: np.ndarray,
    places: np.ndarray,
    postings: Any,
) -> None:
    offsets, rows, values = entries
    for column in chosen:
        middle, high = middles[column], offsets[column + 1]
        for entry in range(offsets[column], middle if shift else high):
            row, value = rows[entry], values[entry]
            posting = postings[np.uint64(places[row])]
            places[row] += 1
            posting.low, posting.high, posting.value = middle, high if shift else entry + 1, value


@jit(_nrt=False)
def _fill_dense(entries: Entries, chosen: np.ndarray, dense: np.ndarray) -> None:
    offsets, rows, values = entries
    for feature, column in enumerate(chosen):
        for entry in range(offsets[column], offsets[column + 1]):
            dense[rows[entry], feature] = values[entry]


@jit(_nrt=False, fastmath={"contract"})
def add_postings(matrix: np.ndarray, low: int, high: int, index: Index) -> None:
    starts, postings, columns, values = index
    for row in range(low, high):
        sums = matrix[row]
        for number in range(starts[row], starts[row + 1]):
            posting = postings[number]
            value, span = posting.value, slice(posting.low, posting.high)
            places, others = columns[span], values[span]
            for four in range(len(places) // 4):  # loads before stores, as in radix.py
                i = 4 * four
                a, b, c, d = places[i], places[i + 1], places[i + 2], places[i + 3]
                sums[a], sums[b], sums[c], sums[d] = (
                    sums[a] + value * others[i],
                    sums[b] + value * others[i + 1],
                    sums[c] + value * others[i + 2],
                    sums[d] + value * others[i + 3],
                )
            for i in range(len(places) // 4 * 4, len(places)):
                sums[places[i]] += value * others[i]


@jit(_nrt=False)
def _mirror(matrix: np.ndarray, low: int, high: int) -> None:
    for left in range(low, len(matrix), _TILE):
        for top in range(low, min(high, left + 1), _TILE):
            for row in range(top, min(top + _TILE, high)):
                target = matrix[row, max(left, row + 1) : left + _TILE]
                source = matrix[max(left, row + 1) : left + _TILE, row]
                for index in range(len(target)):
                    target[index] = source[index]
