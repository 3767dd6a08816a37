"""What the walks over the trie of T's outputs share: their stack, and the blocks that they fill.

A node of the trie is an output prefix. It owns a group of partial *paths* through x ∘ T, those that
have written that prefix, in order of input. Visiting a node adds up its accepting paths into that
feature's column and deals the others to its children. Nothing is hashed, outputs may be of any
length, and a walk can stop between any two nodes.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from wfst.interface import Batch, SymbolTable, jit

from ...runtime.threads import checkpoint
from .space import FeatureSpace

# A node's paths are at begin:end, and all below `top` are still in use. `share` is the part of the
# whole walk that lies beneath it, as far as can be told.
_NODE_INTEGERS = ("begin", "end", "top", "depth", "label")
NODE_FIELDS = [*((name, "i8") for name in _NODE_INTEGERS), ("share", "f8")]
_COUNTERS = ("pending", "recorded_depth", "nodes", "columns", "entries", "steps", "visits")
_CURSOR_INTEGERS = (*_COUNTERS, "highest", "block_size", "pause")
_CURSOR = np.dtype([*((name, "i8") for name in _CURSOR_INTEGERS), ("done", "f8")], align=True)
_STEPS_PER_CALL = 10_000_000
_STEPS_PER_VISIT = 16  # what a visit counts for towards the next pause

GO_ON, FINISHED, PAUSED, BLOCK_FULL, NEEDS_PATHS, NEEDS_NOTES = range(6)

inline = jit(forceinline=True, _nrt=False)


class Entries(NamedTuple):
    """A matrix in compressed sparse column form."""

    offsets: np.ndarray  # int64[columns + 1]
    rows: np.ndarray  # uint32, ascending within a column
    values: np.ndarray


class Work(NamedTuple):
    share: float  # roughly what part of the whole walk it was
    steps: int  # paths moved, in the general walk's units
    visits: int  # to nodes
    room: int  # the most bytes that the walk's buffers have held so far


class Columns(NamedTuple):
    """Consecutive columns of Φ, none of them empty."""

    space: FeatureSpace
    offsets: np.ndarray  # these three as in Entries
    rows: np.ndarray
    values: np.ndarray
    work: Work

    @property
    def entries(self) -> Entries:
        return Entries(self.offsets, self.rows, self.values)


class _Block(NamedTuple):
    depths: np.ndarray  # these three as in FeatureSpace
    labels: np.ndarray
    is_feature: np.ndarray
    offsets: np.ndarray  # these three as in Entries
    rows: np.ndarray
    values: np.ndarray
    prefix: np.ndarray  # the labels down to the current node


class TrieWalk:
    """Drives a compiled loop, and grows its buffers when it asks.

    `loop(scratch, block, cursors)` visits nodes until it has a status to report. A node that lacks
    room stays on the stack.

    `scratch` is a named tuple with the stacks `paths` and `pending` (the root is on it), `spares`
    as long as the one, `notes` as long as the other, and `counters` that are zero between nodes.
    """

    notes: tuple[str, ...] = ("pending",)
    spares: tuple[str, ...] = ()
    counters: tuple[str, ...] = ()
    paths_per_step = 1
    bytes_per_path: int
    bytes_per_symbol: int
    loop: Callable[..., int]

    def __init__(self, scratch: Any, outputs: SymbolTable, batch: Batch, block_size: int) -> None:
        self.scratch, self.outputs, self.block_size = scratch, outputs, block_size
        self._symbols, self.cursors = batch.num_states, np.zeros(1, _CURSOR)
        self.cursors[["pending", "recorded_depth", "block_size"]] = 1, -1, block_size
        # A column can take a block past its size, and so can the path down to it.
        depth = len(scratch.pending)
        nodes, entries = block_size + depth, block_size + len(batch) + 1
        self.block = _Block(
            np.empty(nodes, np.int32),
            np.empty(nodes, np.int32),
            np.empty(nodes, bool),
            np.empty(block_size + 2, np.int64),
            np.empty(entries, np.uint32),
            np.empty(entries),
            np.empty(depth, np.int32),
        )
        self.block.offsets[0] = 0

    def blocks(self, every: float = math.inf) -> Iterator[Columns]:
        """A block when one is full, and also, however empty, after `every` so many steps."""
        cursor, status = self.cursors[0], PAUSED
        stride = math.ceil(min(every * self.paths_per_step, _STEPS_PER_CALL))
        while status != FINISHED:
            checkpoint()
            cursor["pause"] = cursor["steps"] + _STEPS_PER_VISIT * cursor["visits"] + stride
            status = self.loop(self.scratch, self.block, self.cursors)
            if status in (NEEDS_PATHS, NEEDS_NOTES):
                self._grow(status)
            elif status != PAUSED or every < math.inf:
                yield self._take_block()

    def _take_block(self) -> Columns:
        pending, _, nodes, columns, entries, steps, visits, highest, *_, done = self.cursors.item()
        self.cursors[0] = (pending, -1, 0, 0, 0, 0, 0, highest, self.block_size, 0, 0.0)
        trie = (a[:nodes].copy() if nodes else np.zeros(1, a.dtype) for a in self.block[:3])
        room = self.bytes_per_path * highest + self.bytes_per_symbol * self._symbols
        return Columns(
            FeatureSpace(self.outputs, *trie),
            self.block.offsets[: columns + 1].copy(),
            self.block.rows[:entries].copy(),
            self.block.values[:entries].copy(),
            Work(done, steps // self.paths_per_step, visits, room),
        )

    def _grow(self, status: int) -> None:
        scratch = self.scratch
        for name in self.counters:
            getattr(scratch, name).fill(0)
        if status == NEEDS_PATHS:
            live = scratch.pending["top"][self.cursors["pending"][0] - 1]
            kept = {name: getattr(scratch, name)[:0] for name in self.spares}
            kept["paths"] = scratch.paths[:live]
            sizes = dict.fromkeys(kept, 2 * len(scratch.paths))
            self.scratch = _extended(scratch._replace(**kept), sizes)
            return
        depth = 2 * len(scratch.pending)
        self.scratch = _extended(scratch, dict.fromkeys(self.notes, depth))
        sizes = dict.fromkeys(_Block._fields[:3], self.block_size + depth)
        self.block = _extended(self.block, sizes | {"prefix": depth})


def _extended(arrays: Any, sizes: dict[str, int]) -> Any:
    """A named tuple with some of its arrays lengthened."""
    larger = {name: np.empty(size, getattr(arrays, name).dtype) for name, size in sizes.items()}
    for name, array in larger.items():
        array[: len(getattr(arrays, name))] = getattr(arrays, name)
    return arrays._replace(**larger)


@inline
def status_of(cursor: Any) -> int:
    if cursor.pending == 0:
        return FINISHED
    if cursor.columns and max(cursor.entries, cursor.nodes) >= cursor.block_size:
        return BLOCK_FULL
    return PAUSED if cursor.steps + _STEPS_PER_VISIT * cursor.visits >= cursor.pause else GO_ON


@inline
def leave(cursor: Any, block: Any, depth: int, label: int, entries: int) -> None:
    """Pop a node, whose column, if it has one, has just been written up to `entries`."""
    cursor.pending, cursor.visits = cursor.pending - 1, cursor.visits + 1
    block.prefix[depth] = label
    cursor.recorded_depth = min(cursor.recorded_depth, depth - 1)
    if entries > cursor.entries:
        # Only now are the nodes above it known to lead to a feature.
        for level in range(cursor.recorded_depth + 1, depth + 1):
            block.depths[cursor.nodes], block.labels[cursor.nodes] = level, block.prefix[level]
            block.is_feature[cursor.nodes] = level == depth
            cursor.nodes += 1
        cursor.recorded_depth, cursor.entries = depth, entries
        cursor.columns += 1
        block.offsets[cursor.columns] = entries
