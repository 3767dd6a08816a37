"""The general walk: any T with finitely many outputs, on strings and lattices."""

import numpy as np

from wfst import Fst, compose, remove_epsilon
from wfst.interface import Batch, batch_of

from . import general_loop as loop
from .layout import Analysis, InfiniteFeaturesError, make_plan
from .trie_walk import TrieWalk


class TokenWalk(TrieWalk):
    notes = ("pending", "waiting")
    spares = ("made", "written")
    counters = ("heads", "occupied", "places", "slots")

    def __init__(self, analysis: Analysis, batch: Batch, block_size: int) -> None:
        # The plan's copying state lists the features of an input that is replaced by its outputs.
        replaced = outputs_of_cyclic_inputs(analysis.machine, batch)
        if replaced:
            order = np.arange(len(batch))
            order[list(replaced)] = len(batch) + np.arange(len(replaced))
            batch = Batch.concatenate([batch, *replaced.values()]).take(order)
        self.plan, outputs = make_plan(analysis, batch)
        sizes = np.diff(batch.input_bounds)
        owners = np.repeat(np.arange(len(batch), dtype=np.uint32), sizes)
        self.inputs, self.graph = loop.Inputs(batch.labels.view(np.uint32), owners), batch.graph

        pieces = len(batch.scales) if analysis.machine.num_states else 0
        tokens = np.empty(4 * len(batch.labels) + pieces + 1024, loop.TOKEN)
        if pieces:
            seeds, copying = tokens[:pieces], np.isin(batch.owners, list(replaced))
            seeds["state"] = np.where(copying, len(self.plan.finals) - 1, analysis.machine._start)
            seeds["at"], seeds["weight"] = batch.bounds[:-1], batch.scales
        arcs = sizes if batch.graph is None else np.diff(batch.graph.offsets[batch.input_bounds])
        notes = 1024 + 4 * int(arcs.max(initial=0))
        labels = len(outputs.labels)
        scratch = loop.Scratch(
            tokens,
            np.empty_like(tokens),
            np.empty(len(tokens), np.uint32),
            np.empty(notes, loop.NODE),
            np.empty(notes, loop.WAITING),
            np.zeros(batch.num_states, np.uint32),
            np.zeros(batch.num_states // 64 + 1, np.int64),
            np.zeros(len(self.plan.finals), np.int64),
            np.zeros(labels, np.int64),
            np.empty(labels + 1, np.int64),
        )
        scratch.pending[0] = (0, pieces, pieces, 0, 0, 1.0)
        super().__init__(scratch, outputs, len(batch), block_size)

    def advance(self, step_limit: int) -> int:
        given = self.plan, self.inputs, self.graph, self.scratch, self.block, self.cursors
        status: int = loop.advance(*given, self.block_size, step_limit)
        return status


def outputs_of_cyclic_inputs(transducer: Fst, batch: Batch) -> dict[int, Batch]:
    """For each cyclic input x, the acyclic acceptor of the outputs of x ∘ T."""
    outputs = {}
    for index in np.unique(batch.owners[batch.cyclic]).tolist():
        written = compose(batch.acceptor(index), transducer).trim().project("output")
        written = remove_epsilon(written).trim()
        if not written.is_acyclic:
            raise InfiniteFeaturesError("a cyclic input has infinitely many")
        outputs[index] = batch_of([written])
    return outputs
