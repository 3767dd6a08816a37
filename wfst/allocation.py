"""Room for the columns of a table, such as a machine's arcs."""

from typing import Any

import numpy as np

Arcs = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

INT32 = np.dtype(np.int32)
_HUGE_PAGE, _CACHE_LINE = 2 << 20, 64
# Less would waste most of a huge page. More gets huge pages anyway, and is best freed by column.
_FEWEST_BYTES, _MOST_BYTES = 1 << 20, 64 << 20
_FEWEST_ROWS = _FEWEST_BYTES // 32  # no table has wider rows


def new_columns(rows: int, *dtypes: np.dtype[Any]) -> tuple[np.ndarray, ...]:
    """An uninitialised array of `rows` entries for each dtype. They may be views of one block.

    First touching a few megabytes of small pages takes longer than most algorithms' own work.
    NumPy asks Linux for huge pages from 4 MiB on, and only the aligned part can get them.
    """
    if rows >= _FEWEST_ROWS and not any(dtype.hasobject for dtype in dtypes):
        sizes = [_round_up(rows * dtype.itemsize, _CACHE_LINE) for dtype in dtypes]
        if _FEWEST_BYTES <= sum(sizes) <= _MOST_BYTES:
            block = np.empty(_round_up(sum(sizes), _HUGE_PAGE) + _HUGE_PAGE, np.uint8)
            first = -block.ctypes.data % _HUGE_PAGE
            return tuple(
                np.ndarray(rows, dtype, block, first + sum(sizes[:i]))
                for i, dtype in enumerate(dtypes)
            )
    return tuple([np.empty(rows, dtype) for dtype in dtypes])


def new_arcs(count: int, weight: np.dtype[Any]) -> Arcs:
    """Uninitialised input labels, output labels, targets and weights."""
    if count < _FEWEST_ROWS:  # spares tiny compositions a microsecond
        empty = np.empty
        return empty(count, INT32), empty(count, INT32), empty(count, INT32), empty(count, weight)
    ilabels, olabels, targets, weights = new_columns(count, INT32, INT32, INT32, weight)
    return ilabels, olabels, targets, weights


def new_zeros(rows: int, dtype: np.dtype[Any]) -> np.ndarray:
    if not _FEWEST_BYTES <= rows * dtype.itemsize <= _MOST_BYTES:
        return np.zeros(rows, dtype)
    (column,) = new_columns(rows, dtype)
    column.fill(0)
    return column


def enlarged(rows: int, *columns: np.ndarray) -> tuple[np.ndarray, ...]:
    """Copies of the columns with room for `rows` entries each."""
    larger = new_columns(rows, *(np.dtype((old.dtype, old.shape[1:])) for old in columns))
    for new, old in zip(larger, columns, strict=True):
        new[: len(old)] = old
    return larger


def _round_up(size: int, unit: int) -> int:
    return size + -size % unit
