"""Sharing the term of each pair of windows equally among the places at which they match."""

from collections.abc import Iterator

import numpy as np

from ...runtime.run import Run
from .circuit import Words
from .counts import WindowCounts
from .form import Form, counting_layers, widths


def place_tables(
    form: Form, counts: WindowCounts, problem: int, wanted: Words, run: Run
) -> Iterator[tuple[int, Words, np.ndarray]]:
    """Each place with its share of the scores of the `wanted` windows, in `WindowCounts.pieces`.

    G must depend on the number of mismatches alone.
    """
    counting, length = form.counting, form.length
    assert counting is not None
    shares = counting.values[:length] / np.arange(length, 0, -1)
    # Over the other places the share is again a function of the mismatches.
    others = counting_layers(counting._replace(values=shares)) if length > 1 else []
    match = np.diag(counting.matching * (1.0 if others else shares[0]))
    for place, states in enumerate(widths(others) if others else [1]):
        layers = [*others[:place], [(s, s, match) for s in range(states)], *others[place:]]
        for words, table in counts.pieces(layers, problem, wanted, run):
            yield place, words, table
