"""Sharing the terms of one T∘T⁻¹ kernel's features among the arcs of an input."""

from __future__ import annotations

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

from ..engine.features.layout import analyse
from ..engine.features.space import FeatureSpace, FeatureTable
from ..kernels.factored import RESCALINGS, FactoredKernel
from ..runtime.run import Run
from . import path_loop as loop
from .credit import credited_arcs
from .path_loop import NONE, UNPROMPTED

_FIRST_TOKENS = 2**18
_BYTES_PER_STATE_PAIR = 12
_tries: weakref.WeakKeyDictionary[FeatureSpace, loop.Trie] = weakref.WeakKeyDictionary()


class Sharing:
    """For acyclic inputs over one table of symbols, which take turns with its buffers."""

    def __init__(
        self, leaf: FactoredKernel, weights: FeatureTable, symbols: SymbolTable, run: Run
    ) -> None:
        self._weights, self._run = weights.values, run
        self._rescale = None if leaf.rescale is None else RESCALINGS[leaf.rescale]
        self._idf = leaf.idf_.at(weights.space) if leaf.idf else None
        self._machine, self._finals, self._start = _lay_out(leaf, symbols, weights.space.table)
        self._trie = _trie(weights.space)
        self._slots = np.full(len(self._trie.labels), NONE, np.int32)
        self._tokens = np.empty(_FIRST_TOKENS, loop.TOKEN)

    def share(self, one: Batch, problem: int, name: str) -> tuple[np.ndarray, float]:
        """For a batch of one input with its graph: each arc's share, and what no arc is owed."""
        shares = np.zeros(len(one.labels))
        if not len(self._finals):
            return shares, 0.0
        tokens = self._forward(one, name)
        ends = np.flatnonzero(tokens["backward"] != 0)
        columns = self._trie.columns[tokens["node"][ends]]
        endings = tokens["backward"][ends]
        tokens["backward"][ends] = 0.0
        ends, endings, columns = (array[columns != NONE] for array in (ends, endings, columns))

        # What a unit of a path's weight adds to the score.
        gains, masses = self._weights[columns, problem], tokens["forward"][ends] * endings
        if self._idf is not None:
            gains *= self._idf[columns]
        if self._rescale is not None:
            features = np.unique(columns, return_inverse=True)[1]
            counts = np.bincount(features, masses)[features]
            gains *= self._rescale(counts) / np.where(counts == 0, 1.0, counts)
        credited = tokens["credited"][ends]
        tokens["backward"][ends] = endings * gains / np.maximum(credited, 1)
        loop.backward(tokens, shares)
        return shares, float((masses * gains)[credited == 0].sum())

    def _forward(self, one: Batch, name: str) -> np.ndarray:
        assert one.graph is not None
        what, remedy = f"explaining {name}", "explain it in parts"
        self._run.require(_BYTES_PER_STATE_PAIR * one.num_states * len(self._finals), what, remedy)
        endings = np.outer(one.graph.finals, self._finals)
        loop.add_tails(self._machine, one.graph, one.labels, endings)
        pieces = len(one.scales)
        while True:
            seeds = self._tokens[:pieces]
            seeds[:] = 0
            seeds["parent"], seeds["follower"], seeds["forward"] = NONE, NONE, one.scales
            heads = np.full(endings.shape, NONE, np.int32)
            heads[one.bounds[:-1], self._start] = np.arange(pieces)
            given = self._machine, self._trie, one.graph, one.labels, endings, heads, self._slots
            used = loop.forward(*given, self._tokens, pieces)
            if used != NONE:
                return self._tokens[:used]
            self._run.require(2 * self._tokens.nbytes, what, remedy)
            self._tokens = np.empty(2 * len(self._tokens), loop.TOKEN)


def _lay_out(
    leaf: FactoredKernel, inputs: SymbolTable, outputs: SymbolTable
) -> tuple[loop.Machine, np.ndarray, int]:
    """The leaf's T as the loops read it, with its final weights and its start."""
    analysis = analyse(leaf._machine)
    fst, count = analysis.machine, analysis.machine.num_states
    order = _unprompted_order(fst)
    rank = np.argsort(order)
    reads = id_map(fst._table.symbols, inputs)[fst._ilabels]
    reads[fst._ilabels == EPSILON_ID], reads[fst._ilabels == SAME_ID] = UNPROMPTED, ANY_ID
    letters = leaf._alphabet.letters if leaf._alphabet else ()
    sources = np.r_[rank[fst._sources()], :count]
    arcs = np.argsort(sources, kind="stable")
    epsilons = np.full(count, EPSILON_ID, np.int32)
    machine = loop.Machine(
        offsets_of(np.bincount(sources, minlength=count)),
        np.r_[reads, epsilons][arcs],
        np.r_[id_map(fst._table.symbols, outputs)[fst._olabels], epsilons][arcs],
        np.r_[rank[fst._targets], :count][arcs],
        np.r_[fst._weights, np.ones(count)][arcs],
        np.r_[credited_arcs(fst, letters), np.zeros(count, bool)][arcs],
        analysis.absorbing[order],
        id_map(inputs.symbols, outputs),
    )
    return machine, fst._finals[order], int(rank[fst._start]) if count else NONE


def _unprompted_order(fst: Fst) -> np.ndarray:
    """The states, in an order that every arc that reads nothing follows."""
    unprompted = fst._ilabels == EPSILON_ID
    if not unprompted.any():
        return np.arange(fst.num_states)
    order = topological_order(keep_arcs(fst, unprompted))
    assert order is not None  # `analyse` refuses such a cycle
    return order


def _trie(space: FeatureSpace) -> loop.Trie:
    if space not in _tries:
        order = np.argsort(space.depths, kind="stable")
        children = np.bincount(space._links[0][1:], minlength=len(order))[order]
        arrays = 1 + offsets_of(children), space.labels[order], space._columns[order]
        _tries[space] = loop.Trie(*(array.astype(np.int32) for array in arrays))
    return _tries[space]
