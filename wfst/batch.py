"""Many real-weighted acceptors laid end to end in flat arrays."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .algorithms.rational import union
from .construction import offsets_of
from .errors import SizeLimitError
from .fst import Fst
from .jit import jit
from .semiring import REAL
from .symbols import ANY_ID, FIRST_SYMBOL_ID, Mark, Symbol, SymbolTable

END_ID = ANY_ID  # ends a chain; inputs hold no wildcards, so the id is free
MAX_STATES = 2**31 - 1


class Graph(NamedTuple):
    """The arcs of a batch that is not all chains. Their labels are in `Batch.labels`."""

    offsets: np.ndarray  # int64[states + 1]
    targets: np.ndarray  # int32[arcs], each above its source unless the piece is cyclic
    weights: np.ndarray  # float64[arcs]
    finals: np.ndarray  # float64[states]


@dataclass(frozen=True, eq=False)
class Batch:
    """Each input is a sum of scaled pieces, each an acceptor that starts at its first state.

    Without a `graph`, every piece is a chain of weight one: state s has a single arc to s + 1
    labelled `labels[s]`, or is final and labelled END_ID.
    """

    table: SymbolTable  # in `sorted_symbols` order
    labels: np.ndarray  # int32[arcs]
    graph: Graph | None
    bounds: np.ndarray  # int64[pieces + 1], the first state of each piece
    scales: np.ndarray  # float64[pieces]
    cyclic: np.ndarray  # bool[pieces]
    first_pieces: np.ndarray  # int64[inputs + 1]

    def __post_init__(self) -> None:
        if self.num_states > MAX_STATES:
            raise SizeLimitError(
                f"{self.num_states:,} symbols are too many to hold at once (the limit is "
                f"{MAX_STATES:,}); pass the inputs in parts"
            )

    @classmethod
    def from_chains(cls, table: SymbolTable, labels: np.ndarray, lengths: np.ndarray) -> Batch:
        """`labels` holds each chain's ids followed by END_ID."""
        count = len(lengths)
        bounds = offsets_of(lengths + 1)
        no_cycles = np.zeros(count, bool)
        return cls(table, labels, None, bounds, np.ones(count), no_cycles, np.arange(count + 1))

    @classmethod
    def concatenate(cls, batches: Sequence[Batch]) -> Batch:
        """The inputs of all `batches` over one sorted table."""
        tables = {id(b.table): b.table for b in batches}
        table = SymbolTable(sorted_symbols(s for t in tables.values() for s in t.symbols))
        id_maps = {key: id_map(old.symbols, table) for key, old in tables.items()}
        bounds = offsets_of(np.concatenate([np.diff(b.bounds) for b in batches]))
        graph = None
        if any(b.graph is not None for b in batches):
            batches = [b.with_graph() for b in batches]
            graphs = [b.graph for b in batches if b.graph is not None]
            shifts = offsets_of([b.num_states for b in batches]).tolist()
            graph = Graph(
                offsets_of(np.concatenate([np.diff(g.offsets) for g in graphs])),
                np.concatenate([g.targets + s for g, s in zip(graphs, shifts, strict=False)]),
                np.concatenate([g.weights for g in graphs]),
                np.concatenate([g.finals for g in graphs]),
            )
        return cls(
            table,
            np.concatenate([id_maps[id(b.table)][b.labels] for b in batches]),
            graph,
            bounds,
            np.concatenate([b.scales for b in batches]),
            np.concatenate([b.cyclic for b in batches]),
            offsets_of(np.concatenate([np.diff(b.first_pieces) for b in batches])),
        )

    def __len__(self) -> int:
        return len(self.first_pieces) - 1

    @property
    def num_states(self) -> int:
        return int(self.bounds[-1])

    @property
    def input_bounds(self) -> np.ndarray:
        """The first state of each input, and then the number of states."""
        return self.bounds[self.first_pieces]

    @property
    def owners(self) -> np.ndarray:
        """The input that each piece belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.first_pieces))

    def take(self, inputs: np.ndarray) -> Batch:
        """The given inputs, in the given order."""
        pieces, first_pieces = gather_ranges(self.first_pieces, inputs)
        scales, cyclic = self.scales[pieces], self.cyclic[pieces]
        if self.graph is None:  # an index for every symbol would take four times their memory
            bounds = offsets_of(self.bounds[pieces + 1] - self.bounds[pieces])
            labels = np.empty(bounds[-1], np.int32)
            _copy_ranges(self.labels, self.bounds[pieces], bounds, labels)
            return Batch(self.table, labels, None, bounds, scales, cyclic, first_pieces)
        states, bounds = gather_ranges(self.bounds, pieces)
        arcs, offsets = gather_ranges(self.graph.offsets, states)
        shifts = np.repeat(np.arange(len(states)) - states, np.diff(offsets))
        targets = _ints(self.graph.targets[arcs] + shifts)
        graph = Graph(offsets, targets, self.graph.weights[arcs], self.graph.finals[states])
        return Batch(self.table, self.labels[arcs], graph, bounds, scales, cyclic, first_pieces)

    def renamed(self, symbols: Sequence[Symbol]) -> Batch:
        """The same arcs with the table's symbols replaced, in order, by `symbols`."""
        table = SymbolTable(sorted_symbols(symbols))
        return replace(self, table=table, labels=id_map(symbols, table)[self.labels])

    def with_graph(self) -> Batch:
        """The same inputs with their arcs spelt out."""
        if self.graph is not None:
            return self
        is_arc = self.labels != END_ID
        targets = _ints(np.flatnonzero(is_arc) + 1)
        graph = Graph(offsets_of(is_arc), targets, np.ones(len(targets)), 1.0 - is_arc)
        return replace(self, labels=self.labels[is_arc], graph=graph)

    def acceptor(self, index: int) -> Fst:
        """One input as a machine in the real semiring."""
        one = self.take(np.array([index]))
        pieces = replace(one, first_pieces=np.arange(len(one.scales) + 1))
        machines = []
        for piece, scale in enumerate(pieces.scales):
            part = pieces.take(np.array([piece])).with_graph()
            assert part.graph is not None
            offsets, targets, weights, finals = part.graph
            labels = part.labels
            machines.append(
                Fst._trusted(
                    offsets, labels, labels, targets, weights, finals * scale, 0, self.table, REAL
                )
            )
        return machines[0] if len(machines) == 1 else union(*machines)


def sorted_symbols(symbols: Iterable[Symbol]) -> list[Symbol]:
    """The distinct symbols in the one order that every batch and feature space shares."""
    distinct = set(symbols)
    return [
        *sorted(s for s in distinct if isinstance(s, int)),
        *sorted(s for s in distinct if isinstance(s, str)),
        *sorted((s for s in distinct if isinstance(s, Mark)), key=lambda mark: mark.name),
    ]


def id_map(symbols: Iterable[Symbol], table: SymbolTable) -> np.ndarray:
    """For a table that lists `symbols`, each id's counterpart in `table`, or -1."""
    return _ints([*range(FIRST_SYMBOL_ID), *map(table._ids.get, symbols, itertools.repeat(-1))])


def gather_ranges(offsets: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members of the chosen ranges, and the offsets of those ranges once packed together."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    packed = offsets_of(sizes)
    return np.repeat(offsets[chosen] - packed[:-1], sizes) + np.arange(packed[-1]), packed


@jit(_nrt=False)
def _copy_ranges(
    values: np.ndarray, starts: np.ndarray, bounds: np.ndarray, out: np.ndarray
) -> None:
    for piece in range(len(starts)):
        source, target = values[starts[piece] :], out[bounds[piece] : bounds[piece + 1]]
        for index in range(len(target)):
            target[index] = source[index]


def _ints(values: object) -> np.ndarray:
    return np.asarray(values, dtype=np.int32)
