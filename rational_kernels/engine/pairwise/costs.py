"""Seconds that each way of running a recurrence takes, from its structure and the inputs' sizes.

Compiling always counts, done already or not, so that the same job always runs the same way.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from wfst import Fst
from wfst.interface import EPSILON_ID, Arrays, Batch

from ...runtime import prices
from .arithmetic import LANES
from .codegen import Shape
from .recurrence import Recurrence

MAX_TERMS, MAX_WIDE_TERMS = 800, 150  # Ctrl-C cannot stop LLVM


class Size(NamedTuple):
    """Sums over the pairs of a job."""

    pairs: float
    rows: float  # states of x
    cells: float  # states of x × states of y
    x_moves: float  # arcs of x × states of y
    y_moves: float
    joint_moves: float
    chains: bool

    @staticmethod
    def of(x: Batch, y: Batch | None, *, diagonal: bool, symmetric: bool) -> "Size":
        first = _counts(x)
        if diagonal:
            sums = first @ first.T
        else:
            sums = np.outer(first.sum(axis=1), (first if y is None else _counts(y)).sum(axis=1))
            if y is None and symmetric:
                sums = (sums + first @ first.T) / 2
        chains = x.graph is None and (y is None or y.graph is None)
        (pairs, _, _), (rows, cells, y_moves), (_, x_moves, joint_moves) = sums.tolist()
        return Size(pairs, rows, cells, x_moves, y_moves, joint_moves, chains)


def seconds(recurrence: Recurrence, size: Size) -> float:
    best = min(interpreted(recurrence, size), generated(recurrence, size))
    return prices.PAIRWISE_SET_UP + prices.PAIR * size.pairs + best


@functools.lru_cache(maxsize=64)
def squaring_seconds(transducer: Fst) -> float:
    """Building T ∘ T⁻¹, which pairs arcs that write alike. Only some of the pairs are reached."""
    fst = Arrays.of(transducer)
    alike = np.bincount(fst.olabels[fst.olabels != EPSILON_ID]) * 1.0
    return prices.SQUARING * float(alike @ alike) / math.sqrt(fst.num_states + 1)


def least_seconds(states: int, size: Size) -> float:
    """A low estimate that needs no recurrence, only the number of states of the transducer."""
    best = size.cells * (prices.INTERPRETED_STATE * states + prices.INTERPRETED_TERM)
    if size.chains:
        per_cell = prices.LANE_CELL + prices.LANE_KEPT * states
        best = min(best, prices.COMPILE + size.cells * per_cell)
    return prices.PAIRWISE_SET_UP + prices.PAIR * size.pairs + best


def interpreted(recurrence: Recurrence, size: Size) -> float:
    moves = [size.cells, size.x_moves, size.y_moves, size.joint_moves]  # by what a term reads
    terms = float(np.bincount(recurrence.terms.reads, minlength=4) @ moves)
    states = recurrence.num_states * size.cells
    return prices.INTERPRETED_STATE * states + prices.INTERPRETED_TERM * terms


def generated(recurrence: Recurrence, size: Size) -> float:
    terms = len(recurrence.terms.reads)
    if not size.chains or terms > MAX_TERMS:
        return math.inf
    kept, tables = len(Shape.of(recurrence).stored), len(recurrence.factors.tables)
    per_cell = prices.LANE_CELL + prices.LANE_TERM * terms + prices.LANE_TABLE * tables
    per_cell += prices.LANE_KEPT * kept + prices.LANE_SPILLED * max(0, kept - prices.REGISTERS)
    waste = max(1, LANES / max(size.pairs, 1))  # where there are too few pairs to fill the lanes
    running = (per_cell * size.cells + prices.LANE_ROW * size.rows) * waste
    return prices.COMPILE + prices.COMPILE_TERM * terms + running


def _counts(batch: Batch) -> np.ndarray:
    """The pieces, states and arcs of each input."""
    bounds = batch.input_bounds
    arcs = bounds if batch.graph is None else batch.graph.offsets[bounds]
    return np.diff(np.stack([batch.first_pieces, bounds, arcs])).astype(float)
