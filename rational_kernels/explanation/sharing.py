"""Sharing the terms of one T∘T⁻¹ kernel's features among the arcs of an input."""

import functools
import weakref

import numpy as np

from wfst import Fst
from wfst.interface import (
    ANY_ID,
    EPSILON_ID,
    SAME_ID,
    Batch,
    SymbolTable,
    id_map,
    keep_arcs,
    offsets_of,
    topological_order,
)

from ..engine.analysis import analyse
from ..engine.features.space import FeatureSpace, FeatureTable
from ..engine.job import RESCALINGS, Formula
from ..kernels.factored import FactoredKernel
from ..runtime.run import Run
from . import path_loop as loop
from .credit import credited_arcs
from .path_loop import NONE, UNPROMPTED

_FIRST_PATHS = 2**18
_BYTES_PER_STATE_PAIR = 12
_tries: weakref.WeakKeyDictionary[FeatureSpace, loop.Trie] = weakref.WeakKeyDictionary()


class Sharing:
    """Explains acyclic inputs that share a table of symbols, one at a time, reusing its buffers."""

    def __init__(
        self,
        leaf: FactoredKernel,
        formula: Formula,
        weights: FeatureTable,
        symbols: SymbolTable,
        run: Run,
    ) -> None:
        """`formula` is the leaf's, with any position weights moved into the inputs."""
        self._formula, self._space, self._run = formula, weights.space, run
        self._column = functools.lru_cache(maxsize=4)(weights.column)
        self._rescale = None if leaf.rescale is None else RESCALINGS[leaf.rescale]
        self._idf = leaf.idf_.at(weights.space) if leaf.idf else None
        letters = leaf._alphabet.letters if leaf._alphabet else ()
        self._layout, self._finals, self._start = _lay_out(
            formula.transducer, letters, symbols, weights.space.table
        )
        self._trie = _trie(weights.space)
        self._slots = np.full(len(self._trie.labels), NONE, np.int32)
        self._paths = np.empty(_FIRST_PATHS, loop.PATH)

    def share(self, one: Batch, problem: int, name: str) -> tuple[np.ndarray, float]:
        """For a batch of one input with its graph: each arc's share, and the remainder."""
        shares = np.zeros(len(one.labels))
        if not len(self._finals):
            return shares, 0.0
        paths = self._forward(one, name)
        ends = np.flatnonzero(paths["backward"] != 0)
        columns = self._trie.columns[paths["node"][ends]]
        endings = paths["backward"][ends]
        paths["backward"][ends] = 0.0
        ends, endings, columns = (array[columns != NONE] for array in (ends, endings, columns))

        # What a unit of a path's weight adds to the score.
        gains, masses = self._column(problem)[columns], paths["forward"][ends] * endings
        if self._idf is not None:
            gains *= self._idf[columns]
        if self._rescale is not None:
            assert one.graph is not None
            signed = (self._layout.weights, self._finals, one.graph.weights, one.graph.finals)
            if min(weights.min(initial=0) for weights in signed) < 0:
                # Paths that cancel leave a residue. Keep only the features that the engine keeps.
                kept = [self._space.locate(block.space) for block in self._formula.columns(one)]
                gains *= np.isin(columns, np.concatenate(kept))
            features = np.unique(columns, return_inverse=True)[1]
            counts = np.bincount(features, masses)[features]
            gains *= self._rescale(counts) / np.where(counts == 0, 1.0, counts)
        credited = paths["credited"][ends]
        paths["backward"][ends] = endings * gains / np.maximum(credited, 1)
        loop.backward(paths, shares)
        return shares, float((masses * gains)[credited == 0].sum())

    def _forward(self, one: Batch, name: str) -> np.ndarray:
        assert one.graph is not None
        what, remedy = f"explaining {name}", "explain it in parts"
        self._run.require(_BYTES_PER_STATE_PAIR * one.num_states * len(self._finals), what, remedy)
        endings = np.outer(one.graph.finals, self._finals)
        grid = loop.Grid(one.graph, one.labels, endings, np.empty(endings.shape, np.int32))
        loop.add_tails(self._layout, grid)
        pieces = len(one.scales)
        while True:
            seeds = self._paths[:pieces]
            seeds[:] = 0
            seeds["parent"], seeds["follower"], seeds["forward"] = NONE, NONE, one.scales
            grid.heads[:] = NONE
            grid.heads[one.bounds[:-1], self._start] = np.arange(pieces)
            used = loop.forward(self._layout, self._trie, grid, self._slots, self._paths, pieces)
            if used != NONE:
                return self._paths[:used]
            self._run.require(2 * self._paths.nbytes, what, remedy)
            self._paths = np.empty(2 * len(self._paths), loop.PATH)


def _lay_out(
    transducer: Fst, letters: tuple[str, ...], inputs: SymbolTable, outputs: SymbolTable
) -> tuple[loop.Layout, np.ndarray, int]:
    """T as the loops read it, with its final weights and its start."""
    analysis = analyse(transducer)
    fst, count = analysis.arrays, analysis.machine.num_states
    order = topological_order(keep_arcs(analysis.machine, fst.ilabels == EPSILON_ID))
    assert order is not None  # `analyse` refuses a cycle that reads nothing
    rank = np.argsort(order)
    reads = id_map(fst.table.symbols, inputs)[fst.ilabels]
    reads[fst.ilabels == EPSILON_ID], reads[fst.ilabels == SAME_ID] = UNPROMPTED, ANY_ID
    sources = np.r_[rank[fst.sources], :count]
    arcs = np.argsort(sources, kind="stable")
    epsilons = np.full(count, EPSILON_ID, np.int32)
    layout = loop.Layout(
        offsets_of(np.bincount(sources, minlength=count)),
        np.r_[reads, epsilons][arcs],
        np.r_[id_map(fst.table.symbols, outputs)[fst.olabels], epsilons][arcs],
        np.r_[rank[fst.targets], :count][arcs],
        np.r_[fst.weights, np.ones(count)][arcs],
        np.r_[credited_arcs(analysis.machine, letters), np.zeros(count, bool)][arcs],
        analysis.absorbing[order],
        id_map(inputs.symbols, outputs),
    )
    return layout, fst.finals[order], int(rank[fst.start]) if count else NONE


def _trie(space: FeatureSpace) -> loop.Trie:
    if space not in _tries:
        order = np.argsort(space.depths, kind="stable")
        children = np.bincount(space.links[0][1:], minlength=len(order))[order]
        arrays = 1 + offsets_of(children), space.labels[order], space.columns[order]
        _tries[space] = loop.Trie(*(array.astype(np.int32) for array in arrays))
    return _tries[space]
