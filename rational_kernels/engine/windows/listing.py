"""The windows of a batch of strings: where they start, what they weigh, and their table cells."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wfst.interface import Batch, jit, offsets_of

from ...runtime.run import Run, spans
from .circuit import Words
from .form import Form
from .positions import PositionWeights, profile, window_counts

# A stretch is some consecutive windows of one strand. Places are indices into the labels.
STRETCH = np.dtype([(name, np.int64) for name in ("first", "count", "middle", "end", "owner")])
_LONGEST_STRETCH, _PART = 2**18, 2**21


class Windows(NamedTuple):
    labels: np.ndarray
    classes: np.ndarray  # by label
    stretches: np.ndarray  # one for each strand of each input, until they are `cut`
    profile: np.ndarray  # weights by distance from the middle
    strands: int  # each of which weighs 1/√strands
    has_twins: bool = False  # a window's cell tells the cell of its reverse complement

    @staticmethod
    def of(batch: Batch, form: Form, strands: int, weights: PositionWeights) -> Windows:
        counts, middles = window_counts(batch, form.shortest, strands)
        stretches, firsts = np.empty(len(counts), STRETCH), batch.bounds[:-1]
        columns = firsts, counts, firsts + middles, batch.bounds[1:] - 1, batch.owners
        for name, column in zip(STRETCH.names or (), columns, strict=True):
            stretches[name] = column
        by_distance = profile(weights, counts.max(initial=0))
        return Windows(batch.labels, form.classes(batch.table), stretches, by_distance, strands)

    @property
    def counts(self) -> np.ndarray:
        """For each input, the windows on one strand."""
        return self.stretches["count"][:: self.strands]

    @property
    def total(self) -> int:
        return int(self.stretches["count"].sum())

    @property
    def shares(self) -> np.ndarray:
        """How common each class of symbol is, by a sample."""
        sample = self.classes[self.labels[:: len(self.labels) // 2003 + 1]]
        return np.bincount(sample) / max(len(sample), 1)

    def take(self, inputs: np.ndarray) -> Windows:
        """The inputs keep their numbers."""
        return self._replace(stretches=self.stretches.reshape(-1, self.strands)[inputs].ravel())

    def cut(self, size: float = _PART) -> list[Windows]:
        """Parts of about `size` windows, even of one long input."""
        stretches = self.stretches
        if stretches["count"].max(initial=0) > _LONGEST_STRETCH:
            pieces = -(-stretches["count"] // _LONGEST_STRETCH)
            stretches = np.repeat(stretches, pieces)
            numbers = np.arange(len(stretches)) - np.repeat(offsets_of(pieces)[:-1], pieces)
            stretches["first"] += numbers * _LONGEST_STRETCH
            left = stretches["count"] - numbers * _LONGEST_STRETCH
            stretches["count"] = np.minimum(left, _LONGEST_STRETCH)
        cuts = spans(offsets_of(stretches["count"]), size)
        return [self._replace(stretches=stretches[low:high]) for low, high in cuts]

    def words(self, form: Form, run: Run) -> Words:
        """The left and right parts that occur."""
        empty = no_words(form.base, form.length)
        seen, no_cells = ranks(empty), np.zeros(0, np.uint32)
        run.each(lambda part: _list(part, form.base, empty.lengths, seen, no_cells), self.cut())
        return empty._replace(left=np.flatnonzero(seen[0]), right=np.flatnonzero(seen[1]))

    def cells(self, words: Words, ranks: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Each window's place in a table over `words`, which must list all their right parts."""
        cells = np.empty(self.total, np.uint32)
        _list(self, words.base, words.lengths, ranks, cells)
        return cells

    def with_cells(self, words: Words, run: Run) -> Iterator[tuple[Windows, np.ndarray]]:
        places = ranks(words)
        return run.map(lambda part: (part, part.cells(words, places)), self.cut())

    def add(self, cells: np.ndarray, coefficients: np.ndarray, table: np.ndarray) -> None:
        """Add each window's weight, times its input's coefficient, to its cell."""
        factors = coefficients[self.stretches["owner"]] / math.sqrt(self.strands)
        _scatter(self, cells, factors, table)

    def read(self, cells: np.ndarray, table: np.ndarray) -> np.ndarray:
        """For each stretch, the sum of its windows' weights times their cells."""
        sums = np.empty(len(self.stretches))
        _gather(self, cells, table, sums)
        return sums / math.sqrt(self.strands)

    def credit(self, cells: np.ndarray, table: np.ndarray, shares: np.ndarray) -> None:
        """Add each window's weight times its cell to `shares`, at the place where it starts."""
        _credit(self, cells, table, shares)


def no_words(base: int, length: int) -> Words:
    empty = np.zeros(0, np.int64)
    return Words(empty, empty, base, (length - length // 2, length // 2))


def ranks(words: Words) -> tuple[np.ndarray, np.ndarray]:
    """By left part, where its row starts; by right part, its column.

    A left part that `words` lack has the row after the table's last.
    """
    left = np.full(words.base ** words.lengths[0], words.size, np.uint32)
    right = np.zeros(words.base ** words.lengths[1], np.uint32)
    left[words.left] = np.arange(len(words.left)) * words.shape[1]
    right[words.right] = np.arange(len(words.right))
    return left, right


@jit(_nrt=False, forceinline=True)
def weight_at(windows: Windows, middle: int, place: int) -> float:
    return float(windows.profile[min(abs(place - middle), len(windows.profile) - 1)])


@jit(_nrt=False, forceinline=True)
def class_at(windows: Windows, end: int, place: int) -> int:
    return int(windows.classes[np.uint32(windows.labels[np.uint64(min(place, end))])])


@jit(_nrt=False)
def _list(
    windows: Windows, base: int, lengths: tuple[int, int], ranks: Any, cells: np.ndarray
) -> None:
    """Fill in `cells` from the ranks or, if there are none, mark the parts that occur in those."""
    cut, length, done = lengths[0], lengths[0] + lengths[1], 0
    left_power, right_power = base**cut, base ** lengths[1]
    for number in range(len(windows.stretches)):
        stretch = windows.stretches[number]
        first, end, left, right = stretch.first, stretch.end, 0, 0
        if not stretch.count:
            continue
        for at in range(cut):
            left = left * base + class_at(windows, end, first + at)
        for at in range(cut, length):
            right = right * base + class_at(windows, end, first + at)
        for at in range(first, first + stretch.count):
            if len(cells):
                cells[np.uint64(done)] = ranks[0][np.uint64(left)] + ranks[1][np.uint64(right)]
            else:
                ranks[0][np.uint64(left)] = ranks[1][np.uint64(right)] = 1
            crossing, done = class_at(windows, end, at + cut), done + 1
            left = left * base + (crossing - class_at(windows, end, at) * left_power)
            right = right * base + (class_at(windows, end, at + length) - crossing * right_power)


@jit(_nrt=False)
def _scatter(windows: Windows, cells: np.ndarray, factors: np.ndarray, table: np.ndarray) -> None:
    for number in range(len(factors)):
        stretch, factor = windows.stretches[number], factors[number]
        own, cells = cells[: stretch.count], cells[stretch.count :]
        if factor and len(windows.profile) == 1:
            factor *= windows.profile[0]
            for at in range(len(own)):
                table[own[at]] += factor
        elif factor:
            for at in range(len(own)):
                table[own[at]] += factor * weight_at(windows, stretch.middle, stretch.first + at)


@jit(_nrt=False)
def _gather(windows: Windows, cells: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    for number in range(len(sums)):
        stretch, total = windows.stretches[number], 0.0
        own, cells = cells[: stretch.count], cells[stretch.count :]
        if len(windows.profile) == 1:
            for at in range(len(own)):
                total += table[own[at]]
            total *= windows.profile[0]
        else:
            for at in range(len(own)):
                total += table[own[at]] * weight_at(windows, stretch.middle, stretch.first + at)
        sums[number] = total


@jit(_nrt=False)
def _credit(windows: Windows, cells: np.ndarray, table: np.ndarray, shares: np.ndarray) -> None:
    factor, done = 1 / math.sqrt(windows.strands), 0
    for number in range(len(windows.stretches)):
        stretch = windows.stretches[number]
        for at in range(stretch.first, stretch.first + stretch.count):
            shares[at] += factor * table[cells[done]] * weight_at(windows, stretch.middle, at)
            done += 1
