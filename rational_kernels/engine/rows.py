"""Rows of a Gram matrix that is too large for memory, for SMO's cache."""

import logging
import math
import shutil
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm.interface import CachedRows, cache_capacity

from ..inputs.collection import Inputs
from ..runtime import prices, progress
from ..runtime.run import Run, format_size, release_freed_memory
from .planner.solvers import Planner
from .tiles import MatrixFile

_log = logging.getLogger("rational_kernels")


class RowSource:
    """Computes the rows that are asked for, until it would have paid to write them all to disk.

    An easy problem needs few rows, and a hard one needs each many times. Neither is known in
    advance, and this way both cost little more than they must.
    """

    def __init__(self, planner: Planner, run: Run) -> None:
        self._gram, self._run, self._size = planner.gram, run, planner.size
        self._call, self._each, self._index_bytes = planner.row_seconds()
        self._file: MatrixFile | None = None
        self._patience = math.inf  # the price of the rows that may come before the file
        with suppress(OSError):  # there may be no temporary folder
            if 8 * self._size**2 <= shutil.disk_usage(tempfile.gettempdir()).free / 2:
                self._patience = prices.DISK_PATIENCE * planner.disk_seconds()

    def cache(self, diagonal: Callable[[Inputs, Run], np.ndarray]) -> CachedRows:
        memory, every = self._run.memory, np.arange(self._size)
        capacity = cache_capacity(self._size, memory)  # refuses before any work
        # A batch is at most a quarter of the cache, and SMO will want a quarter of the rows.
        if max(4, self._size / capacity) * self._call > self._patience:
            file = self._write(self._run)
            return CachedRows(self._rows, file.read(every, every, 1)[:, 0], memory, self._batch)
        if self._patience == math.inf:  # the plan counted on a file
            self._run.announce(3 * self._size * (self._each + self._call / capacity), "training")
        self._gram.x.root.reused = True
        if 400 * self._size < memory - self._index_bytes:  # which leaves the cache 40 rows
            memory -= int(self._index_bytes)
        norms = np.array(diagonal(self._gram.x, self._run))
        return CachedRows(self._rows, norms, memory, self._batch)

    def _batch(self) -> tuple[int, int]:
        """The fewest and the most rows that are worth fetching together."""
        least = math.ceil(2 * self._call / self._each)  # so that a call is a third of the price
        return (least, max(least, prices.ROW_BATCH)) if self._file is None else (1, 8)

    def _rows(self, rows: np.ndarray) -> np.ndarray:
        self._patience -= self._call + self._each * len(rows)
        # The cache has the budget, but for working buffers and the engines' inverted indexes.
        run = replace(self._run, held=self._run.memory - 1.1 * self._index_bytes)
        if self._file is None and self._patience < 0:
            self._write(run)
        if self._file is not None:
            return self._file.read(rows, 0 * rows, self._size)
        with progress.reporting(None):  # the solver's own bar covers its cache misses
            return self._gram.compute(self._gram.x[rows], self._gram.x, run)

    def _write(self, run: Run) -> MatrixFile:
        size, folder = format_size(8 * self._size**2), tempfile.gettempdir()
        _log.info("keeping the Gram matrix (%s) in a temporary file in %s", size, folder)
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        self._file = MatrixFile(file, self._gram, run)
        release_freed_memory()
        return self._file
