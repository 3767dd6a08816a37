"""From the arcs that a kernel reads back to the positions of the input as it was given."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wfst import Fst
from wfst.interface import (
    FIRST_SYMBOL_ID,
    Arrays,
    Batch,
    SymbolTable,
    gather_ranges,
    with_both_strands,
)

from ..inputs.collection import Inputs
from ..inputs.preprocessing import Preprocessing
from ..inputs.tokenize import token_pattern


def token_spans(text: str, tokens: str) -> np.ndarray:
    """A (start, end) row for each token."""
    if tokens == "chars":
        return np.arange(len(text))[:, None] + np.arange(2)
    matches = token_pattern(tokens, text.isascii()).finditer(text)
    return np.array([match.span() for match in matches], np.int64).reshape(-1, 2)


class Positions:
    """The inputs once more, with each token or arc labelled by its own number.

    They go through the same steps as the inputs, so the two batches match arc for arc, whatever
    was trimmed, sorted or reversed on the way.
    """

    def __init__(
        self,
        items: Sequence[Any],
        reading: Preprocessing,
        last_step: Callable[[Batch], Batch] | None = None,
    ) -> None:
        self._items, self._reading = items, reading
        self._spans = [
            token_spans(x.lower() if reading.lowercase else x, reading.tokens)
            if isinstance(x, str)
            else None
            for x in items
        ]
        numbered = [
            _numbered(x) if isinstance(x, Fst) else range(len(x if spans is None else spans))
            for x, spans in zip(items, self._spans, strict=True)
        ]
        batch = Preprocessing("whitespace", False, None, False).encode(Inputs(numbered)).batch
        if reading.both_strands and reading.alphabet is not None:
            batch = with_both_strands(batch, reading.alphabet.complement)
        self._batch = (last_step(batch) if last_step else batch).with_graph()
        self._numbers = np.array([0] * FIRST_SYMBOL_ID + list(batch.table.symbols), np.int64)

    def gather(self, index: int, shares: np.ndarray) -> np.ndarray:
        """Shares by arc of the batch become shares by character, token or arc of one input."""
        item, spans = self._items[index], self._spans[index]
        size = item.num_arcs if isinstance(item, Fst) else len(item if spans is None else spans)
        labels = self._batch.take(np.array([index])).labels
        numbered = labels >= FIRST_SYMBOL_ID  # reversing a lattice adds ε arcs
        totals = _sums(self._numbers[labels[numbered]], shares[numbered], size)
        if spans is None:
            return totals
        lengths = spans[:, 1] - spans[:, 0]
        characters, _ = gather_ranges(spans.ravel(), 2 * np.arange(len(spans)))
        if self._reading.lowercase and len(item.lower()) != len(item):  # İ lowers to two
            origins = np.repeat(np.arange(len(item)), [len(c.lower()) for c in item])
            characters = origins[characters]
        return _sums(characters, np.repeat(totals / lengths, lengths), len(item))


def _sums(places: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(places, values, size).astype(float)  # with no values it gives integers


def _numbered(lattice: Fst) -> Fst:
    labels = FIRST_SYMBOL_ID + np.arange(lattice.num_arcs, dtype=np.int32)
    table = SymbolTable(range(lattice.num_arcs))
    return Arrays.of(lattice)._replace(ilabels=labels, olabels=labels, table=table).to_fst()
