"""Seconds that each way of running a recurrence takes, from its structure and the inputs' sizes.

Compiling always counts, done already or not, so that the same job always runs the same way.
"""

import math
from typing import NamedTuple

import numpy as np

from wfst.interface import Batch

from .arithmetic import LANES
from .codegen import Shape
from .recurrence import READS_BOTH, READS_NOTHING, READS_X, READS_Y, Recurrence

SET_UP, PER_PAIR = 4e-4, 8e-8
INTERPRETED_STATE, INTERPRETED_TERM = 1e-9, 8e-9
LANE_ROW, LANE_CELL, LANE_TERM, LANE_TABLE = 1.2e-8, 2.5e-10, 1.5e-11, 2e-10
# For each state that a row keeps: the first few stay in registers, and the rest do not.
REGISTERS, LANE_KEPT, LANE_SPILLED = 6, 6e-11, 3e-10
COMPILE, COMPILE_TERM = 8e-3, 2e-4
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
    return SET_UP + PER_PAIR * size.pairs + best


def least_seconds(states: int, size: Size) -> float:
    """A low estimate that needs no recurrence, only the number of states of the transducer."""
    best = size.cells * (INTERPRETED_STATE * states + INTERPRETED_TERM)
    if size.chains:
        best = min(best, COMPILE + size.cells * (LANE_CELL + LANE_KEPT * states))
    return SET_UP + PER_PAIR * size.pairs + best


def interpreted(recurrence: Recurrence, size: Size) -> float:
    counts = np.bincount(recurrence.terms.reads, minlength=4)
    moves = [size.cells, size.x_moves, size.y_moves, size.joint_moves]
    terms = float(counts[[READS_NOTHING, READS_X, READS_Y, READS_BOTH]] @ np.array(moves))
    return INTERPRETED_STATE * recurrence.num_states * size.cells + INTERPRETED_TERM * terms


def generated(recurrence: Recurrence, size: Size) -> float:
    terms = len(recurrence.terms.reads)
    if not size.chains or terms > MAX_TERMS:
        return math.inf
    kept = len(Shape.of(recurrence).stored)
    per_cell = LANE_CELL + LANE_TERM * terms + LANE_TABLE * len(recurrence.factors.tables)
    per_cell += LANE_KEPT * kept + LANE_SPILLED * max(0, kept - REGISTERS)
    running = (per_cell * size.cells + LANE_ROW * size.rows) * max(1, LANES / max(size.pairs, 1))
    return COMPILE + COMPILE_TERM * terms + running


def _counts(batch: Batch) -> np.ndarray:
    """The pieces, states and arcs of each input."""
    bounds = batch.input_bounds
    arcs = bounds if batch.graph is None else batch.graph.offsets[bounds]
    return np.diff(np.stack([batch.first_pieces, bounds, arcs])).astype(float)
