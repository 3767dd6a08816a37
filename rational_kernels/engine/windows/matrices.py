"""Gram matrices and diagonals of a window kernel: by lanes or, for long inputs, by tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ...runtime import prices, progress
from ...runtime.run import Run
from . import tables
from .circuit import Circuit, Words
from .counts import WindowCounts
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
        if tables.table_bytes(self._least_cells()) > run.memory:
            return None
        words = self.listed(run)[0]
        return words if tables.table_bytes(words.size) <= run.memory else None

    def listed(self, run: Run) -> list[Words]:
        """The words of x and of y, however many. They must be few enough to number."""
        if not self._words:
            x = self.x.words(self.form, run)
            self._words = [x, x if self.y is self.x else self.y.words(self.form, run)]
        return self._words

    def lane_seconds(self, run: Run) -> float:
        """Of the Gram matrix."""
        return self.lanes.seconds(False) if self.lanes.fits(run) else math.inf

    def table_seconds(self, run: Run) -> float:
        """Of the Gram matrix, by one product for each column. It is a bound if lanes beat that."""

        def seconds(cells: float) -> float:
            if tables.table_bytes(cells) > run.memory:
                return math.inf
            each = tables.product_seconds(self.form, cells) + prices.CELL_ACCESS * self.x.total
            listing = prices.LISTING * (self.x.total + self.y.total)
            return prices.TABLE_SET_UP + listing + each * len(self.y.counts)

        if (least := seconds(self._least_cells())) >= self.lane_seconds(run):
            return least
        return seconds(max(words.size for words in self.listed(run)))

    def diagonal_seconds(self, run: Run) -> tuple[float, np.ndarray]:
        """The price, and the inputs that are so long that each is better off with a table."""
        order = np.argsort(-self.x.counts, kind="stable")
        longest = self.lanes.seconds(True, order[:1]) - prices.LANES_SET_UP
        if run.route != "auto" or longest < prices.TABLE_SET_UP or not self.can_list:
            return self.lanes.seconds(True), order[:0]
        counts = self.x.counts[order] * 1.0
        cells = math.prod(
            min(side, counts[0] * self.x.strands) for side in self.listed(run)[0].shape
        )
        by_table = tables.product_seconds(self.form, cells) * math.ceil(
            cells / tables.cells_within(run)
        )
        by_table += prices.TABLE_SET_UP + (prices.LISTING + prices.CELL_ACCESS) * 2 * counts
        # A group of lanes costs what its longest input does. So taking the first few out of a group
        # saves the difference between the first and the next that is left.
        count, by_lanes = 0, np.append(longest * (counts / max(counts[0], 1)) ** 2, 0)
        while count < len(order):
            group = slice(count, count + BYTES)
            left = np.append(by_lanes[group][1 : len(counts[group])], 0)
            gains = by_lanes[count] - left - by_table[group].cumsum()
            if not gains.max() > 0:
                break
            count += int(gains.argmax()) + 1
        return by_table[:count].sum() + self.lanes.seconds(True, order[count:]), order[:count]

    @property
    def can_list(self) -> bool:
        return tables.can_list(self.form.base, self.form.length)

    def _least_cells(self) -> float:
        """A low guess at the size of x's table, which takes no pass over x."""
        if not self.can_list:
            return math.inf
        shares, half = self.x.shares, self.form.length // 2
        letters = 1 / (shares @ shares)  # as many, if all were equally common
        return math.prod(min(letters**n, self.x.total / 2) for n in (half, self.form.length - half))


def gram(job: Job, run: Run) -> np.ndarray:
    own = job.windows
    assert own is not None
    if run.route != "auto" or own.lane_seconds(run) <= own.table_seconds(run):
        return own.lanes.gram(run)
    (written, read), ones = own.listed(run), np.ones((len(own.y.counts), 1))
    circuit, listed = Circuit(own.form.narrowest, read, written), tables.Listed(own.x, written, run)
    matrix = np.empty((len(job.x), len(ones)))
    with progress.task("Gram matrix", len(ones)) as advance:
        for index in range(len(ones)):
            (table,) = tables.count(own.y.take(np.array([index])), read, ones, run)
            matrix[:, index] = listed.scores(circuit(table, run), run)
            advance(1)
    return (matrix + matrix.T) / 2 if job.y is None and own.form.is_symmetric else matrix


def diagonal(job: Job, run: Run) -> np.ndarray:
    own = job.windows
    assert own is not None
    values, long = np.zeros(len(job.x)), own.diagonal_seconds(run)[1]
    for index in long.tolist():
        one, ones = own.x.take(np.array([index])), np.ones((len(values), 1))
        words = own.listed(run)[0] if len(values) == 1 else one.words(own.form, run)
        values[index] = WindowCounts.of(own.form, one, words, ones, run).squared_norm(own.form, run)
    if len(others := np.delete(np.arange(len(values)), long)):
        values[others] = own.lanes.diagonal(others, run)
    return values
