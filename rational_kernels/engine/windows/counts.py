"""A linear function of a window kernel, as counts of windows. Any budget will do to apply it."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wfst.interface import Symbol, sorted_symbols

from ...runtime.errors import InputError
from ...runtime.run import Run
from .circuit import Circuit, Words
from .form import MOST_LENGTH, MOST_LETTERS, Form, Layer
from .listing import Windows, no_words, ranks
from .tables import all_words, can_list, cells_within, count, look_up, table_bytes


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
    def of(
        form: Form, x: Windows, words: Words, coefficients: np.ndarray, run: Run
    ) -> WindowCounts:
        """`words` are those of x, and `coefficients` has a row for each input."""
        problems = coefficients.shape[1]
        windows, values = [np.zeros(0, np.int64)], [np.zeros((0, problems))]
        for part in words.cut("left", cells_within(run) * min(1, 4 / problems)):
            tables = count(x, part, coefficients, run)
            cells = np.flatnonzero(tables.any(axis=0))
            rows, columns = np.divmod(cells, part.shape[1])
            windows.append(part.left[rows] * part.base ** part.lengths[1] + part.right[columns])
            values.append(tables.T[cells])
        return WindowCounts(form.letters, form.length, np.concatenate(windows), np.vstack(values))

    def __reduce__(self) -> tuple[object, ...]:
        return WindowCounts, (self.letters, self.length, self.windows, self.values)

    def validate(self) -> None:
        """For values from a file, since compiled loops check no bounds."""
        base, windows = len(self.letters) + 2, self.windows
        if not (
            list(self.letters) == sorted_symbols(self.letters)
            and type(self.length) is int
            and len(self.letters) <= MOST_LETTERS
            and 0 < self.length <= MOST_LENGTH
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

    def scores(self, form: Form, x: Windows, run: Run) -> np.ndarray:
        """For each input and problem, the sum of the scores of the input's windows."""
        wanted, inputs = x.words(form, run), len(x.counts)
        if scored := self._kept(form, wanted, run):
            return look_up(x, *scored, inputs, run)
        sums = np.zeros((self.values.shape[1], inputs))
        for problem, own in enumerate(sums):
            for words, table in self.pieces(form.narrowest, problem, wanted, run):
                own += look_up(x, words, [table], inputs, run)[:, 0]
        return sums.T

    def squared_norm(self, form: Form, run: Run) -> float:
        """Of the first problem's function. For the counts of one input, that is K(x, x)."""
        pieces, values = self.pieces(form.narrowest, 0, self.words, run), self.values[:, 0]
        return math.fsum(
            np.einsum("i,i", table[self._cells(words)], values) for words, table in pieces
        )

    def pieces(
        self, layers: list[Layer], problem: int, wanted: Words, run: Run
    ) -> Iterator[tuple[Words, np.ndarray]]:
        """The product with `layers`, for as many rows of `wanted` at a time as the budget holds.

        Each table ends with a row of zeros, which is where `ranks` sends the other rows.
        """
        for words in wanted.cut("left", cells_within(run)):
            table = np.zeros(words.size + words.shape[1])
            for read in self.words.cut("right", cells_within(run)):
                table[: words.size] += Circuit(layers, read, words)(self._table(problem, read), run)
            yield words, table

    def _cells(self, words: Words) -> np.ndarray:
        left, right = np.divmod(self.windows, words.base ** words.lengths[1])
        rows, columns = ranks(words)
        return np.asarray(rows[left] + columns[right])

    def _table(self, problem: int, words: Words) -> np.ndarray:
        """Over all the rows, and some consecutive columns."""
        table = np.zeros(words.size)
        own: Any = slice(None)
        if len(words.right) < len(self.words.right):
            right = self.windows % words.base ** words.lengths[1]
            own = (words.right[0] <= right) & (right <= words.right[-1])
        table[self._cells(words)[own]] = self.values[own, problem]
        return table

    def _kept(self, form: Form, wanted: Words, run: Run) -> tuple[Words, list[np.ndarray]] | None:
        """For each problem, the score of every window of some words that include `wanted`.

        The tables are made anew only for a rare part that they lack, such as one with N. A cell's
        value does not depend on which others are there. None if they would not fit the budget.
        """
        words, tables = self._scored or (wanted, [])
        if tables and all(np.isin(a, b).all() for a, b in zip(wanted[:2], words[:2], strict=True)):
            return words, tables
        problems, known = self.values.shape[1], words.union(wanted).union(self.words)
        for words in (known.union(all_words(form)), known, wanted):
            making = table_bytes(max(words.size, self.words.size))
            if making + 8 * words.size * (problems - 1) <= run.memory:
                circuit, self._scored = Circuit(form.narrowest, self.words, words), None
                tables = [circuit(self._table(p, self.words), run) for p in range(problems)]
                self._scored = words, tables
                return words, tables
        return None
