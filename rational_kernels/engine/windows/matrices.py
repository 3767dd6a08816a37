"""Gram matrices and diagonals of a window kernel: by lanes or, for long inputs, by tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ...runtime import prices, progress
from ...runtime.run import Run
from . import tables
from .circuit import Circuit, Words
from .form import Form
from .lanes import Lanes
from .listing import Windows
from .simd import BYTES

if TYPE_CHECKING:
    from ..job import Job


class WindowJob:
    """A job on strings whose formula is a sum over pairs of windows."""

    def __init__(self, form: Form, x: Windows, y: Windows | None, strands_alike: bool) -> None:
        self.form, self.x, self.y = form, x, x if y is None else y
        self.lanes, self._words = Lanes(form, x, y, strands_alike), list[Words]()

    def words(self, run: Run) -> Words | None:
        """Those of x, unless a table of them would not fit the budget."""
        if not self._words and self._cells(self.x.total) <= tables.MOST_CELLS:
            self._words.append(self.x.words(self.form, run))
        return next((w for w in self._words if tables.table_bytes(w.size) <= run.memory), None)

    def table_seconds(self) -> float:
        """Of the Gram matrix, by one product for each column."""
        product = tables.product_seconds(self.form, self._cells(self.x.total + self.y.total))
        each = product + prices.CELL_ACCESS * self.x.total
        listing = prices.LISTING * (self.x.total + self.y.total)
        return prices.TABLE_SET_UP + listing + each * len(self.y.counts)

    def diagonal_seconds(self, route: str) -> tuple[float, np.ndarray]:
        """The price, and the inputs that are so long that each is better off with a table."""
        order = np.argsort(-self.x.counts, kind="stable")
        counts = self.x.counts[order] * 1.0
        by_table = tables.product_seconds(self.form, self._cells(counts.max(initial=0)))
        by_table += prices.TABLE_SET_UP + (prices.LISTING + prices.CELL_ACCESS) * 2 * counts
        # Lanes cost as much for one input as for a full group, so the longest pays for all.
        count, each = 0, self.lanes.seconds(True, order[:1]) - prices.LANES_SET_UP
        while route == "auto" and count < len(order):
            group = slice(count, count + BYTES)
            saved = (1 - np.append(counts[group], 0)[1:] ** 2 / max(counts[count], 1) ** 2) * each
            gains = saved * (counts[count] / max(counts[0], 1)) ** 2 - by_table[group].cumsum()
            if not gains.max() > 0:
                break
            count += int(gains.argmax()) + 1
        return by_table[:count].sum() + self.lanes.seconds(True, order[count:]), order[:count]

    def _cells(self, windows: float) -> float:
        """About how many a table of that many windows has."""
        if not tables.can_list(self.form.base, self.form.length):
            return math.inf
        letters, half = float(np.count_nonzero(self.x.shares > 0.02)), self.form.length // 2
        return min(letters**half, windows) * min(letters ** (self.form.length - half), windows)


def gram(job: Job, run: Run) -> np.ndarray:
    own = job.windows
    assert own is not None
    if run.route != "auto" or own.lanes.seconds(False) <= own.table_seconds():
        return own.lanes.gram(run)
    read, written = own.y.words(own.form, run), own.x.words(own.form, run)
    if tables.table_bytes(max(read.size, written.size)) > run.memory:
        return own.lanes.gram(run)
    circuit, matrix = (
        Circuit(own.form.narrowest, read, written),
        np.empty((len(job.x), len(own.y.counts))),
    )
    listed, ones = tables.Listed(own.x, own.form, written, run), np.ones((matrix.shape[1], 1))
    with progress.task("Gram matrix", len(ones)) as advance:
        for index in range(len(ones)):
            (table,) = tables.count(own.y.take(np.array([index])), read, ones, run)
            matrix[:, index] = listed.scores(circuit(table, run), run)
            advance(1)
    return (matrix + matrix.T) / 2 if job.y is None and own.form.is_symmetric else matrix


def diagonal(job: Job, run: Run) -> np.ndarray:
    own = job.windows
    assert own is not None
    values, is_left = np.zeros(len(job.x)), np.ones(len(job.x), bool)
    for index in own.diagonal_seconds(run.route)[1].tolist():
        one = own.x.take(np.array([index]))
        if tables.table_bytes((words := one.words(own.form, run)).size) <= run.memory:
            (table,) = tables.count(one, words, np.ones((len(values), 1)), run)
            product = Circuit(own.form.narrowest, words, words)(table, run)
            values[index], is_left[index] = np.einsum("i,i", table, product), False
    if is_left.any():
        values[is_left] = own.lanes.diagonal(np.flatnonzero(is_left), run)
    return values
