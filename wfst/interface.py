"""All that code built on `wfst` may use beyond its public names and `wfst.errors`.

It is for the packages of this distribution, and promises nothing to others.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .algorithms.structure import topological_order
from .algorithms.trim import keep_arcs
from .atomic import atomic_path
from .batch import END_ID, Batch, Graph, gather_ranges, id_map, sorted_symbols
from .batching import batch_of, with_both_strands
from .construction import offsets_of
from .fst import Fst
from .jit import jit
from .prefetch import prefetch
from .semiring import BUILT_IN, REAL, Semiring
from .symbols import ANY_ID, EPSILON_ID, FIRST_SYMBOL_ID, SAME_ID, Symbol, SymbolTable

__all__ = [
    "ANY_ID",
    "BUILT_IN",
    "END_ID",
    "EPSILON_ID",
    "FIRST_SYMBOL_ID",
    "SAME_ID",
    "Arrays",
    "Batch",
    "Graph",
    "Symbol",
    "SymbolTable",
    "atomic_path",
    "batch_of",
    "gather_ranges",
    "id_map",
    "jit",
    "keep_arcs",
    "offsets_of",
    "prefetch",
    "sorted_symbols",
    "topological_order",
    "with_both_strands",
]  # fmt: skip


class Arrays(NamedTuple):
    """A machine as columns, five with an entry for each arc and one for each state.

    Those that come from a machine are in order of source state, and must not be written to.
    """

    sources: np.ndarray
    targets: np.ndarray
    ilabels: np.ndarray  # ids in `table`
    olabels: np.ndarray
    weights: np.ndarray
    finals: np.ndarray
    start: int  # -1 if there are no states
    table: SymbolTable
    semiring: Semiring = REAL

    @staticmethod
    def of(fst: Fst) -> Arrays:
        arcs = fst._sources(), fst._targets, fst._ilabels, fst._olabels, fst._weights
        return Arrays(*arcs, fst._finals, fst._start, fst._table, fst._semiring)

    @property
    def num_states(self) -> int:
        return len(self.finals)

    @property
    def offsets(self) -> np.ndarray:
        """For arcs in order of source state: those of state q are offsets[q]:offsets[q + 1]."""
        return offsets_of(np.bincount(self.sources, minlength=self.num_states))

    def to_fst(self) -> Fst:
        """The machine, after a check of the columns. The arcs may be in any order."""
        return Fst._from_ids(*self)
