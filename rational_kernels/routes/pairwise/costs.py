"""Seconds that each way of running a recurrence takes, from its structure and the inputs' sizes.

Compiling always counts, done already or not, so that the same job always runs the same way.
"""

import math
from typing import NamedTuple

import numpy as np

from wfst.batch import Batch

from .arithmetic import LANES
from .recurrence import READS_BOTH, READS_NOTHING, READS_X, READS_Y, Recurrence

SET_UP = 2e-4
PER_PAIR = 8e-8
LANE_CELL, LANE_TERM, LANE_TABLE, LANE_ROW = 1e-10, 4.5e-11, 3e-10, 8e-9
COMPILE, COMPILE_TERM = 5e-3, 2e-4
WIDE = 6  # times the work, both to compile and to run
INTERPRETED_STATE, INTERPRETED_TERM = 2e-9, 4e-9
MAX_COMPILE = 0.3  # Ctrl-C cannot stop LLVM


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
    return SET_UP + PER_PAIR * size.pairs + best


def least_seconds(states: int, size: Size) -> float:
    """A lower bound that needs no recurrence, only the number of states of the transducer."""
    per_state = LANE_TERM if size.chains else INTERPRETED_STATE
    return SET_UP + PER_PAIR * size.pairs + size.cells * (LANE_CELL + per_state * states)


def interpreted(recurrence: Recurrence, size: Size) -> float:
    counts = np.bincount(recurrence.terms.reads, minlength=4)
    moves = [size.cells, size.x_moves, size.y_moves, size.joint_moves]
    terms = float(counts[[READS_NOTHING, READS_X, READS_Y, READS_BOTH]] @ np.array(moves))
    return INTERPRETED_STATE * recurrence.num_states * size.cells + INTERPRETED_TERM * terms


def generated(recurrence: Recurrence, size: Size, *, wide: bool = False) -> float:
    terms, tables = len(recurrence.terms.reads), len(recurrence.factors.tables)
    scale = WIDE if wide else 1
    compiling = COMPILE + COMPILE_TERM * scale * (terms + len(recurrence.factors.vectors))
    if not size.chains or compiling > MAX_COMPILE:
        return math.inf
    per_cell = LANE_CELL + LANE_TERM * scale * terms + LANE_TABLE * tables
    return compiling + (per_cell * size.cells + LANE_ROW * size.rows) * max(1, LANES / size.pairs)


def _counts(batch: Batch) -> np.ndarray:
    """The pieces, states and arcs of each input."""
    bounds = batch.input_bounds
    arcs = bounds if batch.graph is None else batch.graph.offsets[bounds]
    return np.diff(np.stack([batch.first_pieces, bounds, arcs])).astype(float)
