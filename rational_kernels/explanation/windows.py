"""Explaining a model that is a table of windows, in time and memory linear in the inputs."""

from collections.abc import Iterator

import numpy as np

from ..engine.analysis import analyse
from ..engine.tabled import covers, form_for
from ..engine.windows.counts import WindowCounts
from ..engine.windows.places import place_tables
from ..inputs.collection import Inputs
from ..kernels.sequence import SequenceKernel
from ..runtime.errors import InputError
from ..runtime.run import Run


def shares_by_place(leaf: SequenceKernel, weights: WindowCounts, x: Inputs) -> bool:
    """Whether each pair of windows credits its matching places equally, and the inputs are strings.

    That is the rule for a U. For a T of copies and blanks it is what sharing by paths comes to.
    """
    formula, batch = leaf._engine.formula, leaf._engine.job(x).x
    form = form_for(formula, weights)
    counts_mismatches = form is not None and form.counting is not None
    if formula.squared:
        is_plain = batch.graph is None and analyse(formula.transducer).window is not None
        return counts_mismatches and is_plain and covers(formula, weights, batch)
    if not counts_mismatches or batch.graph is not None:
        cause = "on strings" if counts_mismatches else "if it counts the mismatches in a window"
        raise InputError(f"a kernel that is not of the form T∘T⁻¹ can be explained only {cause}")
    return True


def window_shares(
    leaf: SequenceKernel, counts: WindowCounts, x: Inputs, problems: np.ndarray, run: Run
) -> Iterator[tuple[np.ndarray, float]]:
    """For each input under its problem: the share of each arc of its batch, and the remainder."""
    formula, batch = leaf._engine.formula, leaf._engine.job(x).x
    form = form_for(formula, counts)
    assert form is not None and form.counting is not None
    everything = formula.windows(batch, form)
    shares = np.zeros(len(batch.labels))
    for problem in np.unique(problems).tolist():
        windows = everything.take(np.flatnonzero(problems == problem))
        for place, words, table in place_tables(
            form, counts, problem, windows.words(form, run), run
        ):
            for part, cells in windows.with_cells(words, run):
                part.credit(cells, table, shares[place:])
    ends, is_arc = batch.input_bounds, np.ones(len(shares), bool)
    is_arc[batch.bounds[1:] - 1] = False
    # Only pairs that match nowhere leave a remainder, and most kernels give those nothing.
    totals = leaf._engine.scores(x, counts, run)[0] if form.counting.values[-1] else None
    for index, problem in enumerate(problems.tolist()):
        own = shares[ends[index] : ends[index + 1]][is_arc[ends[index] : ends[index + 1]]]
        yield own, 0.0 if totals is None else totals[index, problem] - own.sum()
