"""Sets of features. A feature is a sequence of output symbols, and a set of them is a trie."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wfst import Mark
from wfst.interface import FIRST_SYMBOL_ID, Symbol, SymbolTable, id_map, jit, sorted_symbols

from ...runtime.errors import InputError


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """A trie's nodes in preorder, children in label order. Node 0 is the empty sequence.

    Columns number the features in that order, so they do not depend on how the inputs were split
    into blocks, and two spaces merge in one pass.
    """

    table: SymbolTable  # in `sorted_symbols` order
    depths: np.ndarray  # int32[nodes]
    labels: np.ndarray  # int32[nodes], on the edge into each node
    is_feature: np.ndarray  # bool[nodes]

    def __len__(self) -> int:
        return int(np.count_nonzero(self.is_feature))

    def validate(self) -> None:
        """For arrays from a file, since compiled loops check no bounds."""
        arrays = (self.depths, self.labels, self.is_feature)
        limit = FIRST_SYMBOL_ID + len(self.table.symbols)
        if not (
            [(a.dtype, a.shape) for a in arrays]
            == [(kind, (self.depths.size,)) for kind in (np.int32, np.int32, np.bool_)]
            and self.depths[:1].tolist() == [0]
            and np.all((self.depths[1:] > 0) & (self.depths[1:] <= self.depths[:-1] + 1))
            and np.all((self.labels[1:] >= FIRST_SYMBOL_ID) & (self.labels[1:] < limit))
            and list(self.table.symbols) == sorted_symbols(self.table.symbols)
        ):
            raise InputError("its list of features is damaged")

    @staticmethod
    def union(spaces: Sequence[FeatureSpace]) -> FeatureSpace:
        if len(spaces) == 1:
            return spaces[0]
        a, b = (FeatureSpace.union(spaces[half::2]) for half in (0, 1))
        table = a.table
        if table is not b.table:
            table = SymbolTable(sorted_symbols([*a.table.symbols, *b.table.symbols]))
        size = len(a.depths) + len(b.depths)
        merged = np.empty(size, np.int32), np.empty(size, np.int32), np.zeros(size, bool)
        count = _merge(a._nodes(table), b._nodes(table), merged)
        return FeatureSpace(table, *(array[:count].copy() for array in merged))

    @staticmethod
    def chain(blocks: Sequence[FeatureSpace]) -> FeatureSpace:
        """The union of one walk's blocks. Each repeats the path from the root to its start."""
        blocks, starts = [block for block in blocks if len(block)] or blocks[:1], [0]
        for last, block in itertools.pairwise(blocks):
            path = np.zeros(last.depths.max() + 1, np.int32)
            path[last.depths] = last.labels  # the last node at each depth
            head = np.arange(min(last.depths[-1] + 1, len(block.depths)))
            repeated = (block.depths[head] == head) & (block.labels[head] == path[head])
            starts.append(int(np.append(repeated, False).argmin()))
        parts = [[a[at:] for a in b._nodes(b.table)] for b, at in zip(blocks, starts, strict=True)]
        return FeatureSpace(blocks[0].table, *map(np.concatenate, zip(*parts, strict=True)))

    def locate(self, other: FeatureSpace) -> np.ndarray:
        """Our column for each of the other's features, or -1. Costs little more than its size."""
        if other is self:
            return np.arange(len(self), dtype=np.int32)
        found = np.full(len(other.depths), -1, np.int32)
        depths, labels, _ = other._nodes(self.table)
        _match(self.depths, self.labels, self.links[1], depths, labels, found)
        return self.columns[found[other.is_feature]]

    def sequences(self, columns: Iterable[int] | None = None) -> list[tuple[Symbol, ...]]:
        """The symbols of the given features, or of all."""
        nodes = np.flatnonzero(self.is_feature)
        parents, symbols = self.links[0], self.table.symbols
        spelt = []
        for node in nodes if columns is None else nodes[list(columns)]:
            backwards = []
            while node:
                backwards.append(symbols[self.labels[node] - FIRST_SYMBOL_ID])
                node = parents[node]
            spelt.append(tuple(reversed(backwards)))
        return spelt

    def names(self, separator: str, columns: Iterable[int] | None = None) -> list[str]:
        """Readable names, with marks in ⟨ ⟩."""
        return [
            separator.join(f"⟨{s.name}⟩" if isinstance(s, Mark) else str(s) for s in sequence)
            for sequence in self.sequences(columns)
        ]

    @functools.cached_property
    def columns(self) -> np.ndarray:
        """The column of each node or -1, and one more -1 for the node -1."""
        columns = np.full(len(self.depths) + 1, -1, np.int32)
        columns[:-1][self.is_feature] = self.locate(self)
        return columns

    @functools.cached_property
    def links(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node's parent, and the first node after its subtree."""
        parents, ends = np.zeros((2, len(self.depths)), np.int32)
        _link(self.depths, parents, ends)
        return parents, ends

    def _nodes(self, table: SymbolTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        same = table is self.table
        labels = self.labels if same else id_map(self.table.symbols, table)[self.labels]
        return self.depths, labels, self.is_feature


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """A number, or a row of numbers, for each feature."""

    space: FeatureSpace
    values: Any  # an array, or a CSR matrix if most are 0
    default: float = 0.0  # for features outside the space

    def validate(self) -> None:
        if self.values.dtype != np.float64 or self.values.shape[:1] != (len(self.space),):
            raise InputError("its weights do not match its features")
        if not isinstance(self.default, int | float):
            raise InputError(f"the weight of other features is {self.default!r:.40}")

    @property
    def nbytes(self) -> int:
        return int(self.values.size * (8 if isinstance(self.values, np.ndarray) else 12))

    def column(self, number: int) -> np.ndarray:
        dense = isinstance(self.values, np.ndarray)
        return self.values[:, number] if dense else self._by_columns[:, [number]].toarray()[:, 0]

    @functools.cached_property
    def _by_columns(self) -> Any:
        return self.values.tocsc()

    def at(self, other: FeatureSpace) -> np.ndarray:
        columns = self.space.locate(other)
        values = np.full((len(columns), *self.values.shape[1:]), self.default)
        values[columns >= 0] = self.values[columns[columns >= 0]]
        return values

    @staticmethod
    def chain(blocks: Sequence[FeatureTable]) -> FeatureTable:
        space = FeatureSpace.chain([block.space for block in blocks])
        return FeatureTable(space, np.concatenate([block.values for block in blocks]))

    @staticmethod
    def sum(tables: Sequence[FeatureTable]) -> FeatureTable:
        if len(tables) == 1:
            return tables[0]
        space = FeatureSpace.union([table.space for table in tables])
        values = np.zeros((len(space), *tables[0].values.shape[1:]))
        for table in tables:
            values[space.locate(table.space)] += table.values
        return FeatureTable(space, values)


@jit(_nrt=False)
def _link(depths: np.ndarray, parents: np.ndarray, ends: np.ndarray) -> None:
    for node in range(1, len(depths)):
        above = node - 1
        while depths[above] >= depths[node]:
            ends[above] = node
            above = parents[above]
        parents[node] = above
        ends[node] = len(depths)
    ends[0] = len(depths)


@jit(_nrt=False)
def _merge(a: Any, b: Any, merged: Any) -> int:
    # Both next nodes hang from the path to the last node written, so the deeper comes first.
    i = j = count = 0
    while i < len(a[0]) or j < len(b[0]):
        rank_a = (np.int64(a[0][i]) << 32) - a[1][i] if i < len(a[0]) else -(1 << 40)
        rank_b = (np.int64(b[0][j]) << 32) - b[1][j] if j < len(b[0]) else -(1 << 40)
        if rank_a >= rank_b:
            merged[0][count], merged[1][count], merged[2][count] = a[0][i], a[1][i], a[2][i]
            i += 1
        if rank_b >= rank_a:
            merged[0][count], merged[1][count] = b[0][j], b[1][j]
            merged[2][count] |= b[2][j]
            j += 1
        count += 1
    return count


@jit(_nrt=False)
def _match(
    depths: np.ndarray,
    labels: np.ndarray,
    ends: np.ndarray,
    other_depths: np.ndarray,
    other_labels: np.ndarray,
    found: np.ndarray,
) -> None:
    found[0] = 0
    node, matched_depth = 1, 0
    for other in range(1, len(found)):
        depth, label = other_depths[other], other_labels[other]
        if depth > matched_depth + 1:
            continue  # below a node that we lack
        while node < len(depths) and (
            depths[node] > depth or (depths[node] == depth and labels[node] < label)
        ):
            node = ends[node]
        matched_depth = depth - 1
        if node < len(depths) and depths[node] == depth and labels[node] == label:
            found[other] = node
            matched_depth = depth
            node += 1
