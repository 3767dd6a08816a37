"""The feature matrix Φ(x, z) = T(x, z) of a batch, in blocks of columns of bounded size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wfst import Fst, SizeLimitError, compose, remove_epsilon
from wfst.batch import Batch

from ..execution import checkpoint
from ..feature_space import FeatureSpace
from . import walk_loop as loop
from .plan import InfiniteFeaturesError, analyse, make_plan

BLOCK_SIZE = 2**20  # non-zeros
MAX_FEATURES_PER_INPUT = 20_000_000
_STEPS_PER_CALL = 10_000_000


class Columns(NamedTuple):
    """Consecutive columns of Φ, none of them empty, in compressed sparse column form."""

    space: FeatureSpace
    offsets: np.ndarray  # int64[columns + 1]
    rows: np.ndarray  # uint32, ascending within a column
    values: np.ndarray
    share: float  # roughly what part of the whole walk they took
    steps: int  # the work that they took


def walk(transducer: Fst, batch: Batch, block_size: int | None = None) -> Iterator[Columns]:
    """Yields at least one block. Memory follows the batch and `block_size`, not the whole of Φ."""
    nonzeros, checked = 0, len(batch) == 1
    for block in _Walk(transducer, batch, block_size or BLOCK_SIZE).blocks():
        nonzeros += len(block.rows)
        if nonzeros > MAX_FEATURES_PER_INPUT * len(batch):
            raise SizeLimitError(
                f"an input has more than {MAX_FEATURES_PER_INPUT:,} features; use "
                "route='pairwise', or a kernel with fewer"
            )
        if not checked and nonzeros > MAX_FEATURES_PER_INPUT and _looks_endless(block, len(batch)):
            checked = True  # one input reaches the limit far sooner than all of them together
            longest = batch.take(np.diff(batch.input_bounds).argmax(keepdims=True))
            for _ in walk(transducer, longest):
                pass
        if not np.isfinite(block.values).all():
            raise ValueError("a feature overflows float64; give the transducer smaller weights")
        yield block


def _looks_endless(block: Columns, inputs: int) -> bool:
    return len(block.rows) > block.share * inputs * MAX_FEATURES_PER_INPUT / 10


def outputs_of_cyclic_inputs(transducer: Fst, batch: Batch) -> dict[int, Batch]:
    """For each cyclic input x, the acyclic acceptor of the outputs of x ∘ T."""
    outputs = {}
    for index in np.unique(batch.owners[batch.cyclic]).tolist():
        written = compose(batch.acceptor(index), transducer).trim().project("output")
        written = remove_epsilon(written).trim()
        if not written.is_acyclic:
            raise InfiniteFeaturesError("a cyclic input has infinitely many")
        outputs[index] = Batch.from_acceptor(written)
    return outputs


class _Walk:
    """Owns the buffers of the compiled loop, and grows them when it asks."""

    def __init__(self, transducer: Fst, batch: Batch, block_size: int) -> None:
        analysis = analyse(transducer)
        # The plan's copying state lists the features of an input that is replaced by its outputs.
        replaced = outputs_of_cyclic_inputs(analysis.machine, batch) if batch.cyclic.any() else {}
        if replaced:
            order = np.arange(len(batch))
            order[list(replaced)] = len(batch) + np.arange(len(replaced))
            batch = Batch.concatenate([batch, *replaced.values()]).take(order)
        self.plan, self.outputs = make_plan(analysis, batch)
        owners = np.repeat(np.arange(len(batch), dtype=np.uint32), np.diff(batch.input_bounds))
        self.inputs = loop.Inputs(batch.labels.view(np.uint32), owners)
        self.graph, self.count, self.block_size = batch.graph, len(batch), block_size

        pieces = len(batch.scales) if analysis.machine.num_states else 0
        tokens = np.empty(3 * batch.num_states + 1024, loop.TOKEN)
        seeds = tokens[:pieces]
        if pieces:
            copying = np.isin(batch.owners, list(replaced))
            seeds["state"] = np.where(copying, len(self.plan.finals) - 1, analysis.machine._start)
            seeds["at"], seeds["weight"] = batch.bounds[:-1], batch.scales
        notes = 1024 + 2 * int(np.diff(batch.input_bounds).max(initial=0))
        labels = len(self.plan.classes) + len(self.outputs.symbols)
        self.scratch = loop.Scratch(
            tokens,
            np.empty(notes, loop.NODE),
            np.empty(notes, np.int32),
            np.empty(notes, loop.WAITING),
            np.zeros(batch.num_states, np.uint32),
            np.zeros(batch.num_states // 64 + 1, np.int64),
            np.zeros(len(self.plan.finals), np.int64),
            np.zeros(labels, np.int64),
            np.zeros(labels, np.int64),
        )
        self.scratch.pending[0] = (0, pieces, 0, 0, 1.0)
        self.cursors = np.zeros(1, loop.CURSOR)
        self.cursors[["pending", "recorded_depth"]] = (1, -1)
        # A column can take a block past its size, and so can the path down to it.
        nodes, entries = block_size + notes, block_size + self.count + 1
        self.block = loop.Block(
            np.zeros(nodes, np.int32),
            np.zeros(nodes, np.int32),
            np.zeros(nodes, bool),
            np.zeros(block_size + 2, np.int64),
            np.empty(entries, np.uint32),
            np.empty(entries),
        )

    def blocks(self) -> Iterator[Columns]:
        status = loop.PAUSED
        while status != loop.FINISHED:
            checkpoint()
            limit = int(self.cursors["steps"][0]) + _STEPS_PER_CALL
            status = loop.advance(
                self.plan,
                self.inputs,
                self.graph,
                self.scratch,
                self.block,
                self.cursors,
                self.block_size,
                limit,
            )
            if status in (loop.FINISHED, loop.BLOCK_FULL):
                yield self._take_block()
            elif status != loop.PAUSED:
                self._grow(status)

    def _take_block(self) -> Columns:
        pending, _, nodes, columns, entries, steps, done = self.cursors[0].item()
        self.cursors[0] = (pending, -1, 0, 0, 0, 0, 0.0)
        block, nodes = self.block, max(nodes, 1)  # with no feature, the zeros there are a root
        space = FeatureSpace(self.outputs, *(array[:nodes].copy() for array in block[:3]))
        if not columns:
            space = replace(space, is_feature=np.zeros(1, bool))
        rows, values = block.rows[:entries].copy(), block.values[:entries].copy()
        return Columns(space, block.offsets[: columns + 1].copy(), rows, values, done, steps)

    def _grow(self, status: int) -> None:
        scratch = self.scratch
        for abandoned in (scratch.heads, scratch.occupied, scratch.places, scratch.slots):
            abandoned.fill(0)
        if status == loop.NEEDS_TOKENS:
            live = int(scratch.pending["end"][self.cursors["pending"][0] - 1])
            self.scratch = scratch._replace(tokens=_doubled(scratch.tokens, live))
            return
        notes = {name: getattr(scratch, name) for name in ("pending", "path", "waiting")}
        self.scratch = scratch._replace(**{k: _doubled(v, len(v)) for k, v in notes.items()})
        room = len(scratch.path)
        trie = (np.pad(array, (0, room)) for array in self.block[:3])
        self.block = loop.Block(*trie, *self.block[3:])


def _doubled(array: np.ndarray, live: int) -> np.ndarray:
    larger = np.empty(2 * len(array), array.dtype)
    larger[:live] = array[:live]
    return larger
