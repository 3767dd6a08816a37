"""The inner product of numeric inputs."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from ..inputs.collection import Inputs
from ..inputs.vectors import check_same_size, vectors
from ..runtime.errors import InputError
from ..runtime.run import Run
from ..runtime.threads import serial_blas
from .base import Kernel

_ROWS_PER_TASK = 512


@dataclass(eq=False, repr=False)
class Linear(Kernel):
    """x·y, on numbers, rows of an array or a sparse matrix, or images.

    Example:
        >>> import rational_kernels as rk
        >>> rk.Linear().gram([[1.0, 2.0], [3.0, 4.0]]).tolist()
        [[5.0, 11.0], [11.0, 25.0]]
    """

    is_pds = True

    def _encode(self, x: Inputs) -> None:
        x.root.numbers("x·x", _squared_norms)  # no product overflows if no square does

    def _is_below(self, x: Inputs, limit: float) -> np.ndarray:
        return (abs(vectors(x).rows).sum(axis=1) > 0) & (_squared_norms(x) < limit)

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        other = x if y is None else y
        check_same_size(x, other)
        for side in (x, other):
            self._encode(side)
        first, columns = vectors(x).rows, vectors(other).columns
        matrix = np.empty((len(x), len(other)))

        def fill(low: int) -> None:
            part = slice(low, low + _ROWS_PER_TASK)
            rows = first[part]
            if y is None and not scipy.sparse.issparse(rows):  # half the work, exactly symmetric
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
        return x.numbers("x·x", _squared_norms)


def _squared_norms(x: Inputs) -> np.ndarray:
    rows = vectors(x).rows
    with np.errstate(over="ignore"):
        is_sparse = scipy.sparse.issparse(rows)
        squares = rows.multiply(rows).sum(axis=1) if is_sparse else np.vecdot(rows, rows)
    if not np.isfinite(squares).all():
        raise InputError(f"x·x overflows for {x.name(squares.argmax())}; scale the vectors down")
    return np.asarray(squares)
