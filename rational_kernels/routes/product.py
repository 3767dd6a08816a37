"""Adding ΦΦᵀ to a Gram matrix: BLAS for the frequent features, an inverted index for the rest."""

from typing import Any

import numpy as np

from wfst.batch import running_total
from wfst.jit import jit

from ..execution import Run, serial_blas, spans
from .walk import Columns

# A multiply-add in BLAS costs about this part of one through the index.
DENSE_COST = 0.07
_STRIP = 128  # rows of the dense product at a time
_PRODUCTS_PER_TASK = 50_000_000
_TILE = 64

# One of a row's features: its value, and the range of the index that it multiplies.
POSTING = np.dtype([("low", np.uint32), ("high", np.uint32), ("value", np.float64)], align=True)


def add_product(matrix: np.ndarray, block: Columns, symmetric: bool, run: Run) -> None:
    """If `symmetric`, fills at least the lower triangle. If not, the block's first rows are the
    matrix's rows and the rest are its columns."""
    height, width = matrix.shape
    shift = 0 if symmetric else height
    frequent = np.zeros(len(block.offsets) - 1, bool)
    counts, work = np.zeros((2, height), np.int64)
    _survey(block.offsets, block.rows, shift, DENSE_COST * height * width, frequent, counts, work)
    starts = running_total(counts)
    postings = np.empty(starts[-1], POSTING)
    dense = np.zeros((shift + width, np.count_nonzero(frequent)))
    _distribute(*block[1:4], shift, frequent, starts[:-1].copy(), postings, dense)
    columns = block.rows - np.uint32(shift) if shift else block.rows

    def add_rows(span: tuple[int, int]) -> None:
        for low in range(*span, _STRIP):
            high = min(low + _STRIP, span[1])
            if dense.size:
                reach = high if symmetric else width
                matrix[low:high, :reach] += dense[low:high] @ dense[shift : shift + reach].T
            add_postings(matrix, low, high, starts, postings, columns, block.values)

    reaches = np.arange(1, height + 1) if symmetric else width
    cost = running_total(work + np.int64(reaches * (1 + DENSE_COST * dense.shape[1])))
    # Tasks end on strips, so that the result is the same on any number of threads.
    strip_costs = np.append(cost[:-1:_STRIP], cost[-1])
    tasks = spans(strip_costs, min(_PRODUCTS_PER_TASK, cost[-1] / (8 * run.threads) + 1e5))
    with serial_blas():
        run.each(add_rows, [(a * _STRIP, min(b * _STRIP, height)) for a, b in reversed(tasks)])


def mirror(matrix: np.ndarray, run: Run) -> None:
    """Copy the lower triangle to the upper."""
    step = 8 * _TILE
    run.each(
        lambda low: _mirror(matrix, low, min(low + step, len(matrix))), range(0, len(matrix), step)
    )


@jit(_nrt=False, forceinline=True)
def _first_of_columns(rows: np.ndarray, low: int, high: int, shift: int) -> int:
    while low < high and rows[low] < shift:
        low += 1
    return low


@jit(_nrt=False)
def _survey(
    offsets: np.ndarray,
    rows: np.ndarray,
    shift: int,
    dense_cost: float,
    frequent: np.ndarray,
    counts: np.ndarray,
    work: np.ndarray,
) -> None:
    """Mark the frequent columns, and count each row's postings and products in the others."""
    for column in range(len(frequent)):
        low, high = offsets[column], offsets[column + 1]
        middle = _first_of_columns(rows, low, high, shift)
        last = middle if shift else high
        frequent[column] = (last - low) * (high - middle) > dense_cost
        if not frequent[column] and middle < high:
            for entry in range(low, last):
                counts[rows[entry]] += 1
                work[rows[entry]] += (high if shift else entry + 1) - middle


@jit(_nrt=False)
def _distribute(
    offsets: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    shift: int,
    frequent: np.ndarray,
    places: np.ndarray,
    postings: Any,
    dense: np.ndarray,
) -> None:
    dense_column = 0
    for column in range(len(frequent)):
        low, high = offsets[column], offsets[column + 1]
        if frequent[column]:
            for entry in range(low, high):
                dense[rows[entry], dense_column] = values[entry]
            dense_column += 1
            continue
        middle = _first_of_columns(rows, low, high, shift)
        if middle < high:
            for entry in range(low, middle if shift else high):
                posting = postings[places[rows[entry]]]
                places[rows[entry]] += 1
                posting.low, posting.high = middle, high if shift else entry + 1
                posting.value = values[entry]


@jit(_nrt=False, fastmath={"contract"})
def add_postings(
    matrix: np.ndarray,
    low: int,
    high: int,
    starts: np.ndarray,
    postings: Any,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    for row in range(low, high):
        sums = matrix[row]
        for index in range(starts[row], starts[row + 1]):
            posting = postings[index]
            value = posting.value
            for entry in range(np.uint64(posting.low), np.uint64(posting.high)):
                sums[columns[entry]] += value * values[entry]


@jit(_nrt=False)
def _mirror(matrix: np.ndarray, low: int, high: int) -> None:
    for top in range(low, high, _TILE):
        for left in range(top, len(matrix), _TILE):
            for row in range(top, min(top + _TILE, high)):
                for column in range(max(left, row + 1), min(left + _TILE, len(matrix))):
                    matrix[np.uint64(row), np.uint64(column)] = matrix[
                        np.uint64(column), np.uint64(row)
                    ]
