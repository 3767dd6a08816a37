"""Sharing the term of each pair of windows equally among the places at which they match."""

from collections.abc import Iterator

import numpy as np

from ...runtime.run import Run
from .circuit import Circuit, Words
from .form import Form, counting_layers, widths
from .tables import WindowCounts, table_bytes


def place_tables(
    form: Form, counts: WindowCounts, problem: int, wanted: Words, run: Run
) -> Iterator[np.ndarray]:
    """For each place in turn, its share of the score of each `wanted` window.

    G must depend on the number of mismatches alone.
    """
    counting, length = form.counting, form.length
    assert counting is not None
    needed = table_bytes(max(wanted.size, counts.words.size))
    run.require(min(needed, 1e15), "the model's table of windows")
    shares = counting.values[:length] / np.arange(length, 0, -1)
    # Over the other places the share is again a function of the mismatches.
    others = counting_layers(counting._replace(values=shares)) if length > 1 else []
    match = np.diag(counting.matching * (1.0 if others else shares[0]))
    table, states = counts.table(problem), widths(others) if others else [1]
    for place in range(length):
        forced = [(state, state, match) for state in range(states[place])]
        yield Circuit([*others[:place], forced, *others[place:]], counts.words, wanted)(table, run)
