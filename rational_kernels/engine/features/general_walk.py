"""The general walk: any T with finitely many outputs, on strings and lattices."""

import functools

import numpy as np

from wfst import Fst, compose, remove_epsilon
from wfst.interface import Batch, batch_of

from ..analysis import Analysis, NoFeaturesError
from . import general_loop as loop
from .layout import make_layout
from .trie_walk import TrieWalk


class GeneralWalk(TrieWalk):
    notes = ("pending", "waiting")
    spares = ("made", "written")
    counters = ("heads", "occupied", "places", "slots")
    bytes_per_path, bytes_per_symbol = 24, 18

    def __init__(self, analysis: Analysis, batch: Batch, block_size: int) -> None:
        # A cyclic input is replaced by the acceptor of its outputs, which an extra state copies.
        replaced = outputs_of_cyclic_inputs(analysis.machine, batch)
        if replaced:
            order = np.arange(len(batch))
            order[list(replaced)] = len(batch) + np.arange(len(replaced))
            batch = Batch.concatenate([batch, *replaced.values()]).take(order)
        layout, outputs = make_layout(analysis, batch)
        sizes = np.diff(batch.input_bounds)
        owners = np.repeat(np.arange(len(batch), dtype=np.uint32), sizes)
        inputs = loop.InputArcs(batch.labels.view(np.uint32), owners)
        self.loop = functools.partial(loop.advance, layout, inputs, batch.graph)

        pieces = len(batch.scales) if analysis.machine.num_states else 0
        paths = np.empty(4 * len(batch.labels) + pieces + 1024, loop.PATH)
        if pieces:
            seeds, copying = paths[:pieces], np.isin(batch.owners, list(replaced))
            seeds["state"] = np.where(copying, len(layout.finals) - 1, analysis.arrays.start)
            seeds["at"], seeds["weight"] = batch.bounds[:-1], batch.scales
        arcs = sizes if batch.graph is None else np.diff(batch.graph.offsets[batch.input_bounds])
        notes = 1024 + 4 * int(arcs.max(initial=0))
        labels = len(outputs.labels)
        scratch = loop.Scratch(
            paths,
            np.empty_like(paths),
            np.empty(len(paths), np.uint32),
            np.empty(notes, loop.NODE),
            np.empty(notes, loop.WAITING),
            np.zeros(batch.num_states, np.uint32),
            np.zeros(batch.num_states // 64 + 1, np.int64),
            np.zeros(len(layout.finals), np.int64),
            np.zeros(labels, np.int64),
            np.empty(labels + 1, np.int64),
        )
        scratch.pending[0] = (0, pieces, pieces, 0, 0, 1.0)
        super().__init__(scratch, outputs, batch, block_size)


def outputs_of_cyclic_inputs(transducer: Fst, batch: Batch) -> dict[int, Batch]:
    """For each cyclic input x, the acyclic acceptor of the outputs of x ∘ T."""
    outputs = {}
    for index in np.unique(batch.owners[batch.cyclic]).tolist():
        written = compose(batch.acceptor(index), transducer).trim().project("output")
        written = remove_epsilon(written).trim()
        if not written.is_acyclic:
            raise NoFeaturesError.because("a cyclic input has infinitely many")
        outputs[index] = batch_of([written])
    return outputs
