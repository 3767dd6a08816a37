"""A linear function of a window kernel, held as counts of windows: its scores and its features."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.sparse

from wfst import ANY, EPSILON, SAME, Fst, Mark
from wfst.interface import END_ID, Batch, Symbol, SymbolTable, id_map, sorted_symbols

from ..inputs.tokenize import token_chains
from ..runtime.run import Run
from .features import matrices
from .features.space import FeatureTable
from .features.walk import walk
from .job import Formula, Job
from .normal_form import normal_form
from .windows import tables
from .windows.form import Form, form_of, letters_of
from .windows.listing import Windows
from .windows.tables import WindowCounts

_OTHER = Mark("any other symbol")


class WindowScores(NamedTuple):
    """What each window that is made of `letters` adds to a score, in alphabetical order."""

    letters: tuple[Symbol, ...]
    length: int
    cells: np.ndarray
    tables: list[np.ndarray]

    def column(self, problem: int) -> np.ndarray:
        return np.asarray(self.tables[problem][self.cells])

    @property
    def table(self) -> SymbolTable:
        return SymbolTable(self.letters)

    def names(self, separator: str, numbers: list[int]) -> list[str]:
        digits = np.unravel_index(np.array(numbers, int), (len(self.letters),) * self.length)
        return [separator.join(str(self.letters[d]) for d in own) for own in np.transpose(digits)]


def form_for(formula: Formula, counts: WindowCounts) -> Form | None:
    """The G that `counts` were made for. None if they cannot be of this formula."""
    shape = formula.shape(())
    if shape is None or letters_of(shape, counts.letters, formula.squared) != counts.letters:
        return None
    form = form_of(shape, counts.letters, formula.squared)
    return form if form is not None and form.length == counts.length else None


def scores(job: Job, counts: WindowCounts, run: Run) -> np.ndarray:
    """For each input and problem, the sum of the table's cells for the input's windows."""
    formula, batch = job.formula, job.x
    if formula.shape(batch.table.symbols) is None:  # it spells out skips, and not of these symbols
        return matrices.scores(job.plain, features(formula, counts, run), run)[0]
    form = form_for(formula, counts)
    assert form is not None

    def look_up(windows: Windows) -> np.ndarray:
        scored = counts.scored(form, windows.words(form, run), run)
        return tables.look_up(windows, *scored, len(windows.counts), run)

    if batch.graph is None:
        return look_up(formula.windows(batch, form))
    sums = np.zeros((len(batch), counts.values.shape[1]))
    for block in walk(_window_copier(form.shortest, form.length), batch):
        windows = Windows.of(token_chains(block.space.sequences()), form, 1, None)
        windows.stretches["count"] = 1
        by_window = block.values, block.rows.view(np.int32), block.offsets.astype(np.int32)
        sums += scipy.sparse.csc_array(by_window, (len(batch), len(block.space))) @ look_up(windows)
    return sums


def features(formula: Formula, counts: WindowCounts, run: Run) -> FeatureTable:
    """The same function as weights on what T or U writes, by one walk of each distinct window."""
    if counts.features is None:
        shape = formula.shape(())
        assert shape is not None
        symbols, base = [*counts.letters, _OTHER], len(counts.letters) + 2
        table = SymbolTable(sorted_symbols(symbols))
        ids = np.append(id_map(symbols, table)[-len(symbols) :], np.int32(END_ID))
        labels = np.full((len(counts.windows), counts.length + 1), END_ID, np.int32)
        for place in range(counts.length):
            labels[:, place] = ids[counts.windows // base ** (counts.length - 1 - place) % base]
        lengths = (labels == END_ID).argmax(axis=1)
        batch = Batch.from_chains(
            table, labels[np.arange(counts.length + 1) <= lengths[:, None]], lengths
        )
        plain = replace(formula, transducer=shape.anchored(True), position_weights=None)
        if not formula.squared:  # what U writes is the other window
            plain = Formula(Fst.from_arcs([(0, 0, SAME, SAME)], finals=[0]))
        counts.features = matrices.weights(Job(plain, batch), counts.values, run)
    return counts.features


def feature_transducer(formula: Formula) -> Fst:
    """What turns an input into those `features`: T, or U with no skips in the second input."""
    if formula.squared:
        return formula.transducer
    shape, skip = formula.shape(()), Fst.from_arcs([(0, 0, ANY, EPSILON)], finals=[0])
    assert shape is not None
    return normal_form(skip + shape.core + skip)


def window_scores(formula: Formula, counts: WindowCounts, run: Run) -> WindowScores:
    form = form_for(formula, counts)
    assert form is not None
    every = tables.all_words(form)
    words, scored = counts.scored(form, every, run)
    rows, columns = (np.searchsorted(a, b) for a, b in zip(words[:2], every[:2], strict=True))
    cells = (rows[:, None] * words.shape[1] + columns).ravel()
    return WindowScores(form.letters, form.length, cells, scored)


def _window_copier(shortest: int, length: int) -> Fst:
    """Writes each window, which at the end of the input may be as short as `shortest`."""
    skips = [(state, state, ANY, EPSILON) for state in (0, length)]
    copies = [(place, place + 1, SAME, SAME) for place in range(length)]
    return Fst.from_arcs(skips + copies, finals=range(shortest, length + 1))
