"""A transducer laid out for the features route: what each state does on each kind of symbol."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from wfst import SizeLimitError
from wfst.interface import (
    ANY_ID,
    END_ID,
    EPSILON_ID,
    FIRST_SYMBOL_ID,
    SAME_ID,
    Arrays,
    Batch,
    SymbolTable,
    id_map,
    jit,
    offsets_of,
    sorted_symbols,
)

from ..analysis import Analysis
from ..normal_form import RESIDUE

# Input labels that T treats alike share a class. Each symbol that T names has one after these.
UNPROMPTED, INPUT_EPSILON, CHAIN_END, UNNAMED = range(4)  # UNPROMPTED: T's arcs that read nothing
COPY = 0  # as an arc's output: the symbol just read
NO_TAIL = -1
# Flags for what a walk must do with a path in a state: end it, write, or follow silent arcs.
ACCEPTS, WRITES, SWEEPS = 1, 2, 4
MAX_TABLE_CELLS = 10**8

ARC = np.dtype([("output", np.uint32), ("target", np.uint32), ("weight", np.float64)], align=True)


class Layout(NamedTuple):
    classes: np.ndarray  # uint32, by input label
    copies: np.ndarray  # uint32, by input label: its id among the outputs
    writing: np.ndarray  # uint32[state, class]: the first arc that writes; the next cell ends them
    silent: np.ndarray  # the same for arcs that write nothing
    arcs: np.ndarray  # ARC
    has_unprompted: bool
    needs: np.ndarray  # uint8[state]
    finals: np.ndarray  # float64[state]
    tail_of: np.ndarray  # int64[state]: its row of `tails`, or NO_TAIL if that row is all ones
    tails: np.ndarray  # float64[row, input state]: the weight of finishing the input from there


class Vocabulary(NamedTuple):
    """How the symbols of T and of a batch correspond."""

    outputs: SymbolTable
    classes: np.ndarray  # uint32, by input label
    width: int  # the number of classes, and one more
    copies: np.ndarray  # uint32, by input label: its id among the outputs
    read: np.ndarray  # by arc of T: the input label, or -1 if no input has it
    written: np.ndarray  # by arc of T: the id among the outputs

    @staticmethod
    def of(fst: Arrays, batch: Batch) -> Vocabulary:
        outputs = _output_table(fst, batch.table)
        read = id_map(fst.table.symbols, batch.table)[fst.ilabels]
        written = id_map(fst.table.symbols, outputs)[fst.olabels]
        named = np.unique(read[read >= FIRST_SYMBOL_ID])
        classes = np.full(FIRST_SYMBOL_ID + len(batch.table.symbols), UNNAMED, np.uint32)
        classes[[EPSILON_ID, END_ID]] = INPUT_EPSILON, CHAIN_END
        classes[named] = UNNAMED + 1 + np.arange(len(named))
        same = outputs is batch.table
        copies = np.arange(len(classes)) if same else id_map(batch.table.symbols, outputs)
        width = UNNAMED + len(named) + 2
        return Vocabulary(outputs, classes, width, copies.astype(np.uint32), read, written)


def make_layout(analysis: Analysis, batch: Batch) -> tuple[Layout, SymbolTable]:
    """The layout and the table of outputs. The layout's last state copies any input."""
    fst = analysis.arrays
    vocabulary = Vocabulary.of(fst, batch)
    outputs, classes, width, copied, _, _ = vocabulary
    if 2 * fst.num_states * width > MAX_TABLE_CELLS:
        raise SizeLimitError(
            f"a transducer of {fst.num_states:,} states that names {width - UNNAMED - 2:,} of the "
            "inputs' symbols is too large for the features route; minimise it, or split it into "
            "a sum"
        )
    moves = Moves.of(fst, vocabulary, np.ones(len(fst.weights), bool))
    finals, absorbing, sweeps = fst.finals, analysis.absorbing, analysis.ambiguous
    if batch.graph is not None:
        moves, copies = moves.with_input_epsilons(fst.num_states)
        finals, absorbing, sweeps = (np.tile(a, copies) for a in (finals, absorbing, sweeps))
    moves = moves.with_copying_state(len(finals), width)
    finals = np.append(finals, 1)
    absorbing, sweeps = np.append(absorbing, False), np.append(sweeps, False)

    tail_of, tails = _tails(moves, absorbing, width, classes, batch)
    moves = moves.select(~absorbing[moves.sources])
    cells = (moves.silent * len(finals) + moves.sources) * width + moves.classes
    order = np.argsort(cells, kind="stable")
    offsets = offsets_of(np.bincount(cells, minlength=2 * len(finals) * width))
    writing, silent = offsets[:-1].astype(np.uint32).reshape(2, len(finals), width)
    arcs = np.empty(len(order), ARC)
    arcs["output"] = np.where(moves.outputs == SAME_ID, COPY, moves.outputs)[order]
    arcs["target"], arcs["weight"] = moves.targets[order], moves.weights[order]
    needs = (
        ACCEPTS * (finals != 0)
        + WRITES * (writing[:, -1] > writing[:, 0])
        + SWEEPS * (sweeps | (silent[:, -1] > silent[:, 0]))
    ).astype(np.uint8)
    unprompted = bool(np.any(moves.classes == UNPROMPTED))
    layout = Layout(
        classes, copied, writing, silent, arcs, unprompted, needs, finals, tail_of, tails
    )
    return layout, outputs


class Moves(NamedTuple):
    """Arcs that each read one class."""

    sources: np.ndarray
    classes: np.ndarray
    outputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @staticmethod
    def of(fst: Arrays, vocabulary: Vocabulary, chosen: np.ndarray) -> Moves:
        read = vocabulary.read
        kinds = np.where(read == EPSILON_ID, UNPROMPTED, vocabulary.classes[read]).astype(np.int64)
        arcs = Moves(fst.sources, kinds, vocabulary.written, fst.targets, fst.weights)
        plain = arcs.select(chosen & ((read == EPSILON_ID) | (read >= FIRST_SYMBOL_ID)))
        wild = arcs.select(chosen & ((read == ANY_ID) | (read == SAME_ID)))
        return plain.plus(wild.on_any_symbol(vocabulary.width))

    @property
    def silent(self) -> np.ndarray:
        return self.outputs == EPSILON_ID

    def select(self, chosen: np.ndarray) -> Moves:
        return Moves(*(column[chosen] for column in self))

    def plus(self, other: Moves) -> Moves:
        return Moves(*map(np.concatenate, zip(self, other, strict=True)))

    def totals(self, states: int, width: int) -> np.ndarray:
        """The weights added up by source state and class."""
        cells, size = self.sources * np.int64(width) + self.classes, states * width
        sums, sizes = (np.bincount(cells, w, size) for w in (self.weights, np.abs(self.weights)))
        return np.where(np.abs(sums) < RESIDUE * sizes, 0.0, sums).reshape(states, width)

    def on_any_symbol(self, width: int) -> Moves:
        symbols = np.arange(UNNAMED, width - 1)
        repeated = self.select(np.repeat(np.arange(len(self.sources)), len(symbols)))
        return repeated._replace(classes=np.tile(symbols, len(self.sources)))

    def with_input_epsilons(self, count: int) -> tuple[Moves, int]:
        """Moves that also follow a lattice's ε arcs, and how many copies of the states that takes.

        Where T writes unprompted, it must do so before the lattice's ε moves, or each interleaving
        would count. So those moves lead to a second copy of the states, which lacks such arcs.
        """
        unprompted = self.classes == UNPROMPTED
        after = np.arange(count) + count * np.isin(np.arange(count), self.sources[unprompted])
        moves, copies = self, 1
        if unprompted.any():
            shadows = self.select(~unprompted)
            moves, copies = self.plus(shadows._replace(sources=shadows.sources + count)), 2
        states, targets = np.arange(copies * count), np.tile(after, copies)
        return moves.plus(_uniform(states, INPUT_EPSILON, EPSILON_ID, targets)), copies

    def with_copying_state(self, state: int, width: int) -> Moves:
        only = np.array([state])
        copy = _uniform(only, UNNAMED, SAME_ID, only).on_any_symbol(width)
        return self.plus(copy).plus(_uniform(only, INPUT_EPSILON, EPSILON_ID, only))


def _uniform(sources: np.ndarray, kind: int, output: int, targets: np.ndarray) -> Moves:
    size = len(sources)
    return Moves(sources, np.full(size, kind), np.full(size, output), targets, np.ones(size))


def _output_table(fst: Arrays, inputs: SymbolTable) -> SymbolTable:
    written = np.unique(fst.olabels[fst.olabels >= FIRST_SYMBOL_ID]) - FIRST_SYMBOL_ID
    new = [s for s in (fst.table.symbols[i] for i in written) if inputs.id_of(s) < 0]
    return SymbolTable(sorted_symbols([*inputs.symbols, *new])) if new else inputs


def _tails(
    moves: Moves, absorbing: np.ndarray, width: int, classes: np.ndarray, batch: Batch
) -> tuple[np.ndarray, np.ndarray]:
    """A backward pass over the inputs for each distinct set of loops. Other states have none."""
    loops = moves.select(absorbing[moves.sources]).totals(len(absorbing), width)
    tail_of = np.full(len(absorbing), NO_TAIL)
    rows: dict[bytes, int] = {}
    tails: list[np.ndarray] = []
    free = np.all(loops[:, UNNAMED:-1] == 1, axis=1) & (batch.graph is None)
    for state in np.flatnonzero(~free):
        tail_of[state] = rows.setdefault(loops[state].tobytes(), len(rows))
        if len(rows) > len(tails):
            tails.append(_backward(loops[state][classes], batch))
    return tail_of, np.stack(tails) if len(tails) > 1 else tails[0][None]


def _backward(label_weights: np.ndarray, batch: Batch) -> np.ndarray:
    if not label_weights.any():
        return (batch.labels == END_ID) * 1.0 if batch.graph is None else batch.graph.finals
    spelt = batch.with_graph()
    assert spelt.graph is not None
    remaining = spelt.graph.finals.copy()
    _add_continuations(spelt.graph, spelt.labels, label_weights, remaining)
    return remaining


@jit(forceinline=True, _nrt=False)
def plus(a: float, b: float) -> float:
    """a + b, or 0 if they cancel: `presence` and `sqrt` would make a feature of the residue."""
    return 0.0 if abs(a + b) < RESIDUE * abs(b) else a + b


@jit(_nrt=False)
def _add_continuations(
    graph: Any, labels: np.ndarray, label_weights: np.ndarray, remaining: np.ndarray
) -> None:
    for state in range(len(remaining) - 1, -1, -1):
        for arc in range(graph.offsets[state], graph.offsets[state + 1]):
            weight = graph.weights[arc] * label_weights[labels[arc]]
            remaining[state] = plus(remaining[state], weight * remaining[graph.targets[arc]])
