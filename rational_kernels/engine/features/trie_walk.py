"""What the walks over the trie of T's outputs share: their stack, and the blocks that they fill.

A trie node is an output prefix, and owns a run of tokens: the ways in which the inputs can have
written it, grouped by input and in order. Visiting a node sums its accepting tokens into that
feature's column and sorts the others into its children. Nothing is hashed, outputs may be of any
length, and a walk can stop between any two nodes.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wfst.interface import SymbolTable, jit

from ...runtime.run import checkpoint
from .space import FeatureSpace

# A node's tokens are at begin:end, and all below `top` are still in use. `share` is the part of the
# whole walk that lies beneath it, as far as can be told.
NODE_FIELDS = [
    *((name, "i8") for name in ("begin", "end", "top", "depth", "label")),
    ("share", "f8"),
]
_COUNTERS = ("pending", "recorded_depth", "nodes", "columns", "entries", "steps")
_CURSOR = np.dtype([*((name, np.int64) for name in _COUNTERS), ("done", np.float64)], align=True)
_STEPS_PER_CALL = 10_000_000

GO_ON, FINISHED, PAUSED, BLOCK_FULL, NEEDS_TOKENS, NEEDS_NOTES = range(6)

inline = jit(forceinline=True, _nrt=False)


class Columns(NamedTuple):
    """Consecutive columns of Φ, none of them empty, in compressed sparse column form."""

    space: FeatureSpace
    offsets: np.ndarray  # int64[columns + 1]
    rows: np.ndarray  # uint32, ascending within a column
    values: np.ndarray
    share: float  # roughly what part of the whole walk they took
    steps: int  # the work that they took, in tokens of the general walk


class _Block(NamedTuple):
    depths: np.ndarray  # these three as in FeatureSpace
    labels: np.ndarray
    is_feature: np.ndarray
    offsets: np.ndarray  # these three as in Columns
    rows: np.ndarray
    values: np.ndarray
    path: np.ndarray  # the labels down to the current node


class TrieWalk:
    """Drives a compiled loop, and grows its buffers when it asks.

    `scratch` is a named tuple with the stacks `tokens` and `pending` (the root is on it), `spares`
    as long as the one, `notes` as long as the other, and `counters` that are zero between nodes.
    """

    notes: tuple[str, ...] = ("pending",)
    spares: tuple[str, ...] = ()
    counters: tuple[str, ...] = ()
    tokens_per_step = 1

    def __init__(self, scratch: Any, outputs: SymbolTable, inputs: int, block_size: int) -> None:
        self.scratch, self.outputs, self.block_size = scratch, outputs, block_size
        self.cursors = np.array([(1, -1, 0, 0, 0, 0, 0.0)], _CURSOR)
        # A column can take a block past its size, and so can the path down to it.
        depth = len(scratch.pending)
        nodes, entries = block_size + depth, block_size + inputs + 1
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

    def advance(self, step_limit: int) -> int:
        """Visit nodes until there is a status to report. A node that lacks room must wait."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Columns]:
        status = PAUSED
        while status != FINISHED:
            checkpoint()
            status = self.advance(int(self.cursors["steps"][0]) + _STEPS_PER_CALL)
            if status in (FINISHED, BLOCK_FULL):
                yield self._take_block()
            elif status != PAUSED:
                self._grow(status)

    def _take_block(self) -> Columns:
        pending, _, nodes, columns, entries, steps, done = self.cursors[0].item()
        self.cursors[0] = (pending, -1, 0, 0, 0, 0, 0.0)
        trie = (a[:nodes].copy() if nodes else np.zeros(1, a.dtype) for a in self.block[:3])
        return Columns(
            FeatureSpace(self.outputs, *trie),
            self.block.offsets[: columns + 1].copy(),
            self.block.rows[:entries].copy(),
            self.block.values[:entries].copy(),
            done,
            steps // self.tokens_per_step,
        )

    def _grow(self, status: int) -> None:
        scratch = self.scratch
        for name in self.counters:
            getattr(scratch, name).fill(0)
        if status == NEEDS_TOKENS:
            live = scratch.pending["top"][self.cursors["pending"][0] - 1]
            size = 2 * len(scratch.tokens)
            spares = {name: _extended(getattr(scratch, name)[:0], size) for name in self.spares}
            self.scratch = scratch._replace(tokens=_extended(scratch.tokens[:live], size), **spares)
            return
        depth = 2 * len(scratch.pending)
        self.scratch = scratch._replace(
            **{name: _extended(getattr(scratch, name), depth) for name in self.notes}
        )
        sizes = dict.fromkeys(_Block._fields[:3], self.block_size + depth) | {"path": depth}
        self.block = self.block._replace(
            **{name: _extended(getattr(self.block, name), size) for name, size in sizes.items()}
        )


def _extended(array: np.ndarray, size: int) -> np.ndarray:
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger


@inline
def status_of(cursor: Any, block_size: int, step_limit: int) -> int:
    if cursor.pending == 0:
        return FINISHED
    if cursor.columns and max(cursor.entries, cursor.nodes) >= block_size:
        return BLOCK_FULL
    return PAUSED if cursor.steps >= step_limit else GO_ON


@inline
def leave(cursor: Any, block: Any, depth: int, label: int, entries: int) -> None:
    """Pop a node, whose column, if it has one, has just been written up to `entries`."""
    cursor.pending -= 1
    block.path[depth] = label
    cursor.recorded_depth = min(cursor.recorded_depth, depth - 1)
    if entries > cursor.entries:
        # Only now are the nodes above it known to lead to a feature.
        for level in range(cursor.recorded_depth + 1, depth + 1):
            block.depths[cursor.nodes], block.labels[cursor.nodes] = level, block.path[level]
            block.is_feature[cursor.nodes] = level == depth
            cursor.nodes += 1
        cursor.recorded_depth, cursor.entries = depth, entries
        cursor.columns += 1
        block.offsets[cursor.columns] = entries
