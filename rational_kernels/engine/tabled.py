"""A linear function of a window kernel, held as counts of windows: its scores and its features."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.sparse

from wfst import ANY, EPSILON, SAME, Fst, Mark
from wfst.interface import END_ID, Arrays, Batch, SymbolTable, id_map, sorted_symbols

from ..inputs.tokenize import token_chains
from ..runtime.run import Run
from .features import matrices
from .features.space import FeatureTable
from .features.walk import walk
from .job import Formula, Job
from .normal_form import normal_form
from .windows import tables
from .windows.counts import WindowCounts
from .windows.form import Form, form_of, letters_of
from .windows.listing import Windows

_OTHER = Mark("any other symbol")


class WindowScores(NamedTuple):
    """What each window that is made of the form's letters adds to a score, in their order."""

    form: Form
    counts: WindowCounts
    run: Run

    @property
    def table(self) -> SymbolTable:
        return SymbolTable(self.form.letters)

    def column(self, problem: int) -> np.ndarray:
        form, run = self.form, self.run
        run.require(24 * len(form.letters) ** form.length, "listing the score of every window")
        pieces = self.counts.pieces(form.narrowest, problem, tables.all_words(form), run)
        rows = (t.reshape(-1, w.shape[1])[: len(w.left), : len(w.right)] for w, t in pieces)
        return np.concatenate(list(rows)).ravel()

    def names(self, separator: str, numbers: list[int]) -> list[str]:
        letters = self.form.letters
        digits = np.unravel_index(np.array(numbers, int), (len(letters),) * self.form.length)
        return [separator.join(str(letters[d]) for d in own) for own in np.transpose(digits)]


def form_for(formula: Formula, counts: WindowCounts) -> Form | None:
    """The G that `counts` were made for. None if they cannot be of this formula."""
    shape = formula.shape(())
    if shape is None or letters_of(shape, counts.letters, formula.squared) != counts.letters:
        return None
    form = form_of(shape, counts.letters, formula.squared)
    return form if form is not None and form.length == counts.length else None


def covers(formula: Formula, counts: WindowCounts, batch: Batch) -> bool:
    """Whether G knows how to treat each symbol of the batch that is not one of its letters.

    It does not if T spells out its skips, or can copy a symbol that it also writes by name.
    """
    if (shape := formula.shape(batch.table.symbols)) is None:
        return False
    core = Arrays.of(shape.core)
    written = {core.table.labels[label] for label in np.unique(core.olabels).tolist()}
    return SAME not in written or not written & (set(batch.table.symbols) - set(counts.letters))


def scores(job: Job, counts: WindowCounts, run: Run) -> np.ndarray:
    """For each input and problem, the sum of the table's cells for the input's windows."""
    formula, batch = job.formula, job.x
    if not covers(formula, counts, batch):
        return matrices.scores(job.plain, features(formula, counts, run), run)[0]
    form = form_for(formula, counts)
    assert form is not None

    if batch.graph is None:
        return counts.scores(form, formula.windows(batch, form), run)
    sums = np.zeros((len(batch), counts.values.shape[1]))
    for block in walk(_window_copier(form.shortest, form.length), batch):
        windows = Windows.of(token_chains(block.space.sequences()), form, 1, None)
        windows.stretches["count"] = 1
        by_window = block.values, block.rows.view(np.int32), block.offsets.astype(np.int32)
        expected = scipy.sparse.csc_array(by_window, (len(batch), len(block.space)))
        sums += expected @ counts.scores(form, windows, run)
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
    return WindowScores(form, counts, run)


def _window_copier(shortest: int, length: int) -> Fst:
    """Writes each window, which at the end of the input may be as short as `shortest`."""
    skips = [(state, state, ANY, EPSILON) for state in (0, length)]
    copies = [(place, place + 1, SAME, SAME) for place in range(length)]
    return Fst.from_arcs(skips + copies, finals=range(shortest, length + 1))
