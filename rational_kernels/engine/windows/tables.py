"""Kα without K or Φ: add α to the cells of its windows, multiply by G, and read the cells back."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wfst.interface import Symbol, jit, sorted_symbols

from ...runtime import prices
from ...runtime.errors import InputError
from ...runtime.run import Run
from .circuit import Circuit, Words, aligned, passes
from .form import MOST_LETTERS, Form
from .listing import Windows, no_words, ranks

_MOST_PARTS, MOST_CELLS = 2**22, 2**26
_TABLES_HELD = 5  # the table, its product, and the circuit's buffers


def can_list(base: int, length: int) -> bool:
    """Whether there are few enough left parts to number them all."""
    return bool(base ** (length - length // 2) <= _MOST_PARTS)


def table_bytes(cells: float) -> float:
    return 8 * _TABLES_HELD * cells if cells <= MOST_CELLS else math.inf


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
    tables = np.zeros((coefficients.shape[1], words.size))
    for part, cells in windows.with_cells(words, run):
        for table, column in zip(tables, coefficients.T, strict=True):
            part.add(cells, column, table)
    return tables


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

    A window of a fixed length shares its slot with its reverse complement, so one strand will do.
    """

    def __init__(self, windows: Windows, form: Form, words: Words, run: Run) -> None:
        self._size, self._inputs, places = words.size, len(windows.counts), ranks(words)
        twins = windows.strands == 2 and form.shortest == form.length
        reverse_ends = windows.stretches["end"][windows.strands - 1 :: windows.strands]
        forward = windows._replace(stretches=windows.stretches[:: 1 + twins])
        # For the lower cell of each pair that occurs, the higher one plus 1.
        partners = np.zeros(words.size, np.uint32)

        def list_cells(part: Windows) -> tuple[Windows, np.ndarray]:
            own = mirrored = part.cells(words, places)
            if twins:
                other = part.stretches[::-1].copy()
                other["first"] = (
                    2 * other["end"] + 2 - form.length - other["first"] - other["count"]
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


@dataclass(eq=False)
class WindowCounts:
    """Σ coefficient × each input's windows, for each problem. G times this is a trained model."""

    letters: tuple[Symbol, ...]  # as in `Form`
    length: int
    windows: np.ndarray  # int64, ascending, with a class for each digit
    values: np.ndarray  # windows × problems
    features: Any = field(default=None, init=False, repr=False)  # see `tabled.features`
    _scored: tuple[Words, list[np.ndarray]] | None = field(default=None, init=False, repr=False)

    @staticmethod
    def of(form: Form, words: Words, tables: np.ndarray) -> WindowCounts:
        cells = np.flatnonzero(tables.any(axis=0))
        rows, columns = np.divmod(cells, max(words.shape[1], 1))
        windows = words.left[rows] * words.base ** words.lengths[1] + words.right[columns]
        return WindowCounts(
            form.letters, form.length, windows, np.ascontiguousarray(tables[:, cells].T)
        )

    def __reduce__(self) -> tuple[object, ...]:
        return WindowCounts, (self.letters, self.length, self.windows, self.values)

    def validate(self) -> None:
        """For values from a file, since compiled loops check no bounds."""
        base, windows = len(self.letters) + 2, self.windows
        if not (
            list(self.letters) == sorted_symbols(self.letters)
            and type(self.length) is int
            and len(self.letters) <= MOST_LETTERS
            and 0 < self.length <= 64
            and can_list(base, self.length)
            and (windows.dtype, windows.ndim, self.values.dtype) == (np.int64, 1, np.float64)
            and self.values.shape[:1] == windows.shape
            and np.all(np.diff(windows, prepend=-1, append=base**self.length) > 0)
        ):
            raise InputError("its table of windows is damaged")

    @property
    def nbytes(self) -> int:
        return self.windows.nbytes + self.values.nbytes

    @functools.cached_property
    def words(self) -> Words:
        empty = no_words(len(self.letters) + 2, self.length)
        parts = np.divmod(self.windows, empty.base ** empty.lengths[1])
        left, right = (np.flatnonzero(np.bincount(part)) for part in parts)
        return empty._replace(left=left, right=right)

    def table(self, problem: int) -> np.ndarray:
        """Over `words`."""
        left, right = np.divmod(self.windows, self.words.base ** self.words.lengths[1])
        (rows, columns), table = ranks(self.words), np.zeros(self.words.size)
        table[rows[left] + columns[right]] = self.values[:, problem]
        return table

    def scored(self, form: Form, wanted: Words, run: Run) -> tuple[Words, list[np.ndarray]]:
        """For each problem, the score of every window of some words that include `wanted`.

        The tables are kept, and made anew only for a rare part that they lack, such as one with N.
        A cell's value does not depend on which others are there.
        """
        words, tables = self._scored or (wanted, [])
        if tables and all(np.isin(a, b).all() for a, b in zip(wanted[:2], words[:2], strict=True)):
            return words, tables
        problems = self.values.shape[1]

        def needed(words: Words) -> float:
            return table_bytes(max(words.size, self.words.size)) + 8 * words.size * (problems - 1)

        words = words.union(wanted).union(self.words)
        choices = words.union(all_words(form)), words, wanted
        words = next((own for own in choices if needed(own) <= run.memory), wanted)
        run.require(min(needed(words), 1e15), "the model's table of windows")
        circuit, self._scored = Circuit(form.narrowest, self.words, words), None
        self._scored = result = words, [circuit(self.table(p), run) for p in range(problems)]
        return result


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
