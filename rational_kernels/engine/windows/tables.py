"""Kα without K or Φ: add α to the cells of its windows, multiply by G, and read the cells back."""

from __future__ import annotations

import functools
import math

import numpy as np

from wfst.interface import jit

from ...runtime import prices
from ...runtime.run import Run
from .circuit import Words, aligned, passes
from .form import Form
from .listing import Windows, no_words, ranks

_MOST_PARTS, MOST_CELLS = 2**22, 2**26
_TABLES_HELD = 5  # the table, its product, and the circuit's buffers


def can_list(base: int, length: int) -> bool:
    """Whether there are few enough left parts to number them all."""
    return bool(base ** (length - length // 2) <= _MOST_PARTS)


def table_bytes(cells: float) -> float:
    return 8 * _TABLES_HELD * cells if cells <= MOST_CELLS else math.inf


def cells_within(run: Run) -> float:
    """The most that one table may have."""
    return min(max(run.memory, run.room()) / 8 / _TABLES_HELD, MOST_CELLS)


def product_seconds(form: Form, cells: float) -> float:
    """Of one multiplication by G."""
    return prices.CELL_PASS * cells * (_passes(form) + 10)


@functools.lru_cache(maxsize=16)
def _passes(form: Form) -> float:
    return passes(form.narrowest)


def all_words(form: Form) -> Words:
    """Those made of the form's letters."""
    words, digits = no_words(form.base, form.length), np.arange(len(form.letters))

    def spell(length: int) -> np.ndarray:
        numbers = np.zeros(1, np.int64)
        for _ in range(length):
            numbers = (numbers[:, None] * form.base + digits).ravel()
        return numbers

    return words._replace(left=spell(words.lengths[0]), right=spell(words.lengths[1]))


def count(windows: Windows, words: Words, coefficients: np.ndarray, run: Run) -> np.ndarray:
    """A table for each column of `coefficients`, which has a row for each input."""
    tables = np.zeros((coefficients.shape[1], words.size + words.shape[1]))
    for part, cells in windows.with_cells(words, run):
        for table, column in zip(tables, coefficients.T, strict=True):
            part.add(cells, column, table)
    return tables[:, : words.size]


def look_up(
    windows: Windows, words: Words, tables: list[np.ndarray], inputs: int, run: Run
) -> np.ndarray:
    """A row for each input, with its sum in each table."""
    places, sums = ranks(words), np.zeros((inputs, len(tables)))

    def read(part: Windows) -> tuple[np.ndarray, np.ndarray]:
        cells = part.cells(words, places)
        return part.stretches["owner"], np.stack([part.read(cells, table) for table in tables], 1)

    for owners, values in run.map(read, windows.cut()):
        np.add.at(sums, owners, values)
    return sums


class Listed:
    """Inputs that are multiplied many times, with a slot for each distinct window.

    If windows have twins, each shares its slot with its twin, so one strand will do.
    """

    def __init__(self, windows: Windows, words: Words, run: Run) -> None:
        self._size, self._inputs, places = words.size, len(windows.counts), ranks(words)
        twins = windows.has_twins
        reverse_ends = windows.stretches["end"][windows.strands - 1 :: windows.strands]
        forward = windows._replace(stretches=windows.stretches[:: 1 + twins])
        # For the lower cell of each pair that occurs, the higher one plus 1.
        partners = np.zeros(words.size, np.uint32)

        def list_cells(part: Windows) -> tuple[Windows, np.ndarray]:
            own = mirrored = part.cells(words, places)
            if twins:  # the reverse strand follows the END of the forward one, as its mirror image
                other = part.stretches[::-1].copy()
                other["first"] = (
                    2 * other["end"] + 2 - sum(words.lengths) - other["first"] - other["count"]
                )
                other["end"] = reverse_ends[other["owner"]]
                mirrored = part._replace(stretches=other).cells(words, places)[::-1]
            _pair_up(own, mirrored, partners)
            return part, own

        # Each part has its own sums, which must stay few beside its windows.
        self._parts = list(run.map(list_cells, forward.cut(max(2**21, 4 * words.size))))
        lower = np.flatnonzero(partners).astype(np.uint32)
        self._cells = np.stack([lower, partners[lower] - 1][: 1 + twins], axis=1)
        partners[lower] = np.arange(len(lower))
        run.each(lambda task: _renumber(task[1], partners), self._parts)

    def __sizeof__(self) -> int:
        return self._cells.nbytes + sum(slots.nbytes for _, slots in self._parts)

    def weights(self, coefficients: np.ndarray, run: Run) -> np.ndarray:
        """The table of Σ coefficient × the input's windows."""

        def add(task: tuple[Windows, np.ndarray]) -> np.ndarray:
            task[0].add(task[1], coefficients, sums := np.zeros(len(self._cells)))
            return sums

        table = aligned(self._size)
        if self._parts:
            _spread(
                self._cells, functools.reduce(np.ndarray.__iadd__, run.map(add, self._parts)), table
            )
        return table

    def scores(self, table: np.ndarray, run: Run) -> np.ndarray:
        values, sums = np.empty(len(self._cells)), np.zeros(self._inputs)
        _collect(self._cells, table, values)
        found = run.map(lambda task: task[0].read(task[1], values), self._parts)
        for (part, _), own in zip(self._parts, found, strict=True):
            np.add.at(sums, part.stretches["owner"], own)
        return sums


@jit(_nrt=False)
def _pair_up(own: np.ndarray, mirrored: np.ndarray, partners: np.ndarray) -> None:
    for at in range(len(own)):
        low, high = min(own[at], mirrored[at]), max(own[at], mirrored[at])
        own[at], partners[low] = low, high + 1


@jit(_nrt=False)
def _renumber(cells: np.ndarray, numbers: np.ndarray) -> None:
    for at in range(len(cells)):
        cells[at] = numbers[cells[at]]


@jit(_nrt=False)
def _spread(cells: np.ndarray, sums: np.ndarray, table: np.ndarray) -> None:
    for slot in range(len(cells)):
        for strand in range(cells.shape[1]):
            table[cells[slot, strand]] += sums[slot]


@jit(_nrt=False)
def _collect(cells: np.ndarray, table: np.ndarray, values: np.ndarray) -> None:
    for slot in range(len(cells)):
        values[slot] = table[cells[slot, 0]] + (table[cells[slot, 1]] if cells.shape[1] > 1 else 0)
