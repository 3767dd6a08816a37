"""Numeric inputs as vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse

from ..runtime.errors import InputError, InputTypeError, Parameter
from .collection import Inputs


@dataclass(eq=False)
class Vectors:
    rows: Any  # a float64 array or CSR matrix; images are flattened
    moved: Inputs | None = None  # the rows less the root's `centre`, once `near_origin` has run

    @cached_property
    def columns(self) -> Any:
        return self.rows.T.tocsr() if scipy.sparse.issparse(self.rows) else self.rows.T

    @cached_property
    def centre(self) -> np.ndarray:
        """Values that occur, unlike a mean, so that whole numbers stay exact."""
        return np.quantile(self.rows[:: 1 + len(self.rows) // 32], 0.5, axis=0, method="lower")


def vectors(x: Inputs) -> Vectors:
    if x.vectors is None:
        x.vectors = Vectors(_read(x) if x is x.root else vectors(x.root).rows[x.indices])
    return x.vectors


def check_same_size(x: Inputs, y: Inputs) -> None:
    first, second = vectors(x).rows.shape[1], vectors(y).rows.shape[1]
    if first != second:
        raise InputError(
            f"vectors of {first:,} numbers cannot be compared with vectors of {second:,}; "
            "expected the same size"
        )


def near_origin(x: Inputs, y: Inputs | None) -> tuple[Inputs, Inputs | None]:
    """Dense vectors all moved by one step, so that rounding in ‖x‖² cannot swamp ‖x − y‖²."""
    anchor = (x if y is None else y).root
    check_same_size(x, anchor)
    if scipy.sparse.issparse(vectors(x).rows) or scipy.sparse.issparse(vectors(anchor).rows):
        return x, y

    def moved(z: Inputs) -> Inputs:
        own, centre = vectors(z), vectors(anchor).centre
        if z.root is not anchor:
            return Inputs(own.rows - centre)
        if own.moved is None:
            own.moved = Inputs(own.rows - centre) if z is anchor else moved(anchor)[z.indices]
        return own.moved

    return moved(x), None if y is None else moved(y)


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
            "missing (for sequences, give an inner kernel such as ",
            Parameter("kernel", "ngram:n=3", "kernel=rk.NGram(3)"),
            ")",
        )
    return row.reshape(1, -1)
