"""Rows of a Gram matrix, as SMO reads them: all in memory, or computed on demand and cached."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from sklearn.utils import _safe_indexing

from svm.budget import cache_capacity
from svm.errors import InputError
from svm.jit import jit, read_only
from svm.validation import check_finite_gram, count_inputs

_BATCH = 64


class Kernel(Protocol):
    """What the solvers ask of a kernel. Two more methods are optional.

    `fit(X, y)` learns from the training set and returns the kernel. `prepare(X)` returns a
    collection with a length, indexed by integer arrays, that both methods accept in place of X.
    """

    def gram(self, X: Any, Y: Any = None) -> np.ndarray: ...

    def diagonal(self, X: Any) -> np.ndarray: ...


class Rows:
    """Row r is `store[slot[r]]`, or absent if `slot[r]` is -1. Readers mark slots as `touched`."""

    def __init__(self, store: np.ndarray, slot: np.ndarray, diagonal: np.ndarray) -> None:
        self.store, self.slot, self.diagonal = read_only(store), slot, diagonal
        self.touched = np.zeros(len(store), dtype=bool)

    def __len__(self) -> int:
        return len(self.slot)

    @property
    def largest_batch(self) -> int:
        """The most rows to fetch at once."""
        return _BATCH

    def fetch(self, needed: np.ndarray, guesses: np.ndarray | None = None) -> None:
        """Make the `needed` rows present, and perhaps the first few `guesses`."""

    def combine(
        self, rows: np.ndarray, weights: np.ndarray, check: Callable[[], None] = lambda: None
    ) -> np.ndarray:
        """Σ weights[k] · K[rows[k]], calling `check` between batches."""
        total = np.zeros(len(self))
        order = np.argsort(self.slot[rows] < 0, kind="stable")  # use what is present, then evict
        size = self.largest_batch
        for start in range(0, len(rows), size):
            check()
            batch = order[start : start + size]
            self.fetch(rows[batch])
            _add_rows(total, self.store, self.slot[rows[batch]], weights[batch])
        return total


class GramMatrix(Rows):
    """A symmetric matrix in memory. One that is contiguous and float64 is never copied."""

    def __init__(self, matrix: Any) -> None:
        matrix = np.asarray(matrix, dtype=np.float64)
        check_finite_gram(np.atleast_2d(matrix))
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(
                f"the Gram matrix must be square, got shape {matrix.shape}; "
                "for feature vectors use kernel='linear'"
            )
        _check_symmetry(matrix)
        store = matrix.T if matrix.flags.f_contiguous else matrix
        super().__init__(store, np.arange(len(matrix)), matrix.diagonal().copy())


class CachedRows(Rows):
    """The most recently used rows that fit in `memory` bytes; `compute(rows)` gives the others.

    `batch()` gives the fewest and the most rows that are now worth computing in one call.
    """

    def __init__(
        self,
        compute: Callable[[np.ndarray], np.ndarray],
        diagonal: np.ndarray,
        memory: float,
        batch: Callable[[], tuple[int, int]] = lambda: (1, _BATCH),
    ) -> None:
        size, capacity = len(diagonal), cache_capacity(len(diagonal), memory)
        self._compute = compute
        self._buffer = np.empty((capacity, size))
        self._owner = np.full(capacity, -1)
        self._last_use = np.zeros(capacity, dtype=np.int64)
        self._unused = np.zeros(capacity, dtype=bool)  # fetched on a guess and not read since
        self._clock, self._batch, self._batch_range = 0, 8, batch
        super().__init__(self._buffer, np.full(size, -1), diagonal)

    @property
    def largest_batch(self) -> int:
        return max(1, min(self._batch_range()[1], len(self.store) // 4))

    def fetch(self, needed: np.ndarray, guesses: np.ndarray | None = None) -> None:
        self._clock += 1
        present = self.slot[needed]
        self.touched[present[present >= 0]] = True
        self._last_use[self.touched] = self._clock
        self._unused[self.touched] = False
        self.touched[:] = False
        missing = needed[present < 0]
        if guesses is not None:
            missing = np.concatenate([missing, guesses[: self._guess_count()]])
        missing = np.unique(missing)
        if not len(missing):
            return
        values = self._compute(missing)
        check_finite_gram(values)
        priority = self._last_use.copy()
        priority[present[present >= 0]] += 1
        slots = np.argpartition(priority, len(missing) - 1)[: len(missing)]
        evicted = self._owner[slots]
        self.slot[evicted[evicted >= 0]] = -1
        self._buffer[slots], self._owner[slots], self.slot[missing] = values, missing, slots
        self._last_use[slots], self._unused[slots] = self._clock, True
        self._unused[self.slot[needed]] = False

    def _guess_count(self) -> int:
        """Guess more while guesses get used, so that wasted rows stay fewer than useful ones."""
        paying = 2 * np.count_nonzero(self._unused) <= np.count_nonzero(self._owner >= 0)
        wanted = 2 * self._batch if paying else self._batch // 2
        self._batch = min(max(wanted, self._batch_range()[0], 1), self.largest_batch)
        return self._batch - 1


class KernelRows(CachedRows):
    """Cached rows of a kernel on `inputs`, which come from its `prepare` if it has one."""

    def __init__(self, kernel: Kernel, inputs: Any, memory: float) -> None:
        def compute(rows: np.ndarray) -> np.ndarray:
            chosen = inputs[rows] if hasattr(kernel, "prepare") else _safe_indexing(inputs, rows)
            return kernel_block(kernel, chosen, inputs)

        size = count_inputs(inputs)
        cache_capacity(size, memory)  # refuse before any kernel value is computed
        diagonal = np.asarray(kernel.diagonal(inputs), dtype=np.float64)
        if diagonal.shape != (size,) or not np.isfinite(diagonal).all():
            raise InputError(f"the kernel's diagonal must be {size} finite values, got {diagonal}")
        super().__init__(compute, diagonal, memory)


def kernel_block(kernel: Kernel, X: Any, Y: Any = None) -> np.ndarray:
    """`kernel.gram(X, Y)`, with its shape checked."""
    block = np.asarray(kernel.gram(X) if Y is None else kernel.gram(X, Y), dtype=np.float64)
    shape = (count_inputs(X), count_inputs(X if Y is None else Y))
    if block.shape != shape:
        raise InputError(f"the kernel's gram gave shape {block.shape}; expected {shape}")
    return block


def _check_symmetry(matrix: np.ndarray) -> None:
    """Look at an even sample only: reading every column would take longer than training."""
    step = 1 + len(matrix) // 64
    sample = matrix[::step, ::step]
    uneven = np.argwhere(abs(sample - sample.T) > 1e-4 * abs(sample).max())
    if len(uneven):
        i, j = step * uneven[0]
        raise InputError(
            f"the Gram matrix must be symmetric, but [{i}, {j}] is {matrix[i, j]} "
            f"and [{j}, {i}] is {matrix[j, i]}"
        )


@jit
def _add_rows(total: np.ndarray, store: np.ndarray, slots: np.ndarray, weights: np.ndarray) -> None:
    for k in range(len(slots)):
        row, weight = store[slots[k]], weights[k]
        for column in range(len(total)):
            total[column] += weight * row[column]
