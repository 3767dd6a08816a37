"""Numeric inputs as vectors, and their inner product."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse

from ..inputs.collection import Inputs
from ..runtime.errors import InputError, InputTypeError
from ..runtime.run import Run, serial_blas
from .base import Kernel

_ROWS_PER_TASK = 512


def vectors(x: Inputs) -> Any:
    """A float64 array or CSR matrix with a row for each input. Images are flattened."""
    whole = x.root.cached("vectors", _read)
    return whole if x is x.root else x.cached("vectors", lambda z: whole[z.indices])


def check_same_size(first: Any, second: Any) -> None:
    if first.shape[1] != second.shape[1]:
        raise InputError(
            f"vectors of {first.shape[1]:,} numbers cannot be compared with vectors of "
            f"{second.shape[1]:,}; expected the same size"
        )


def near_origin(x: Inputs, y: Inputs | None) -> tuple[Inputs, Inputs | None]:
    """Dense vectors all moved by one step, so that rounding in ‖x‖² cannot swamp ‖x − y‖²."""
    anchor = (x if y is None else y).root
    check_same_size(vectors(x), vectors(anchor))
    if scipy.sparse.issparse(vectors(x)) or scipy.sparse.issparse(vectors(anchor)):
        return x, y

    def move(z: Inputs) -> tuple[np.ndarray, Inputs]:
        # A value that occurs, unlike a mean, keeps whole numbers exact.
        centre = np.quantile(vectors(z)[:: 1 + len(z) // 32], 0.5, axis=0, method="lower")
        return centre, Inputs(vectors(z) - centre)

    centre, moved = anchor.cached("near origin", move)

    def follow(z: Inputs) -> Inputs:
        if z.root is not anchor:
            return Inputs(vectors(z) - centre)
        return moved if z is anchor else z.cached("moved", lambda _: moved[z.indices])

    return follow(x), None if y is None else follow(y)


def _read(x: Inputs) -> Any:
    items = x.items
    if isinstance(items, list):
        rows = [_row(x, index, item) for index, item in enumerate(items)]
        for index, row in enumerate(rows):
            if row.shape != rows[0].shape:
                raise InputError(
                    f"{x.name(index)} has {row.shape[1]:,} numbers, but {x.name(0)} has "
                    f"{rows[0].shape[1]:,}; expected vectors of one size"
                )
        if any(map(scipy.sparse.issparse, rows)):
            items = scipy.sparse.vstack([*map(scipy.sparse.csr_array, rows)], format="csr")
        else:
            items = np.concatenate(rows)
    if items.dtype.kind == "c":
        raise InputTypeError(f"expected vectors of real numbers, got {items.dtype}")
    if scipy.sparse.issparse(items):
        matrix = scipy.sparse.csr_array(items.reshape(len(x), -1), dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        values, offsets = matrix.data, matrix.indptr
    else:
        matrix = np.ascontiguousarray(items, np.float64).reshape(len(x), -1)
        values, offsets = matrix.ravel(), np.arange(len(x)) * matrix.shape[1]
    if not (finite := np.isfinite(values)).all():
        place = finite.argmin()
        name = x.name(int(np.searchsorted(offsets, place, side="right")) - 1)
        raise InputError(f"{name} holds {values[place]}; expected no missing or infinite value")
    return matrix


def _row(x: Inputs, index: int, item: Any) -> Any:
    try:
        row = item if scipy.sparse.issparse(item) else np.asarray(item)
    except ValueError:  # ragged
        row = None
    if row is None or row.dtype.kind not in "biuf":
        raise InputTypeError(
            f"{x.name(index)} is {item!r:.40}; expected a vector of real numbers with none "
            "missing (for sequences, give an inner kernel such as kernel=rk.NGram(3))"
        )
    return row.reshape(1, -1)


@dataclass(eq=False, repr=False)
class Linear(Kernel):
    """x·y, on numbers, rows of an array or a sparse matrix, or images."""

    _name = "linear"

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        other = x if y is None else y
        first, second = vectors(x), vectors(other)
        check_same_size(first, second)
        for side in (x, other):
            self._diagonal(side, run)  # no product overflows if no square does
        is_sparse = scipy.sparse.issparse(second)
        columns = other.cached("transposed", lambda _: second.T.tocsr()) if is_sparse else second.T
        matrix = np.empty((len(x), len(other)))

        def fill(low: int) -> None:
            part = slice(low, low + _ROWS_PER_TASK)
            rows = first[part]
            if y is None and not is_sparse:  # half the work, and exactly symmetric
                matrix[part, part] = rows @ rows.T
                matrix[part, :low] = rows @ columns[:, :low]
                matrix[:low, part] = matrix[part, :low].T
            else:
                block = rows @ columns
                matrix[part] = block.toarray() if scipy.sparse.issparse(block) else block

        with serial_blas():
            run.each(fill, range(0, len(x), _ROWS_PER_TASK))
        return matrix

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        squares: np.ndarray = x.per_input("squared norms", _squared_norms)
        return squares


def _squared_norms(x: Inputs) -> np.ndarray:
    rows = vectors(x)
    with np.errstate(over="ignore"):
        is_sparse = scipy.sparse.issparse(rows)
        squares = rows.multiply(rows).sum(axis=1) if is_sparse else np.vecdot(rows, rows)
    if not np.isfinite(squares).all():
        raise InputError(f"x·x overflows for {x.name(squares.argmax())}; scale the vectors down")
    return np.asarray(squares)
