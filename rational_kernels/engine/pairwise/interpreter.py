"""The recurrence read from a table of terms: for lattices, large machines and small jobs.

A number here is mantissa × 2^exponent. The exponent moves in large steps, so most sums and
products are plain ones.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wfst.interface import EPSILON_ID, Batch, jit, offsets_of

from ...runtime.run import Run
from ...runtime.threads import checkpoint
from .recurrence import READS_BOTH, READS_NOTHING, READS_X, READS_Y, Recurrence, weight_of

OF_EPSILON = 4  # one more bit of a term's kind: what it reads is an ε arc of the input
X_EPSILON, Y_EPSILON = READS_X | OF_EPSILON, READS_Y | OF_EPSILON
_ONE = -1  # as a term's factor
_STEP = 400
_HIGH, _LOW = 2.0 ** (_STEP // 2), 2.0 ** -(_STEP // 2)
_STEPS_PER_CALL = 5_000_000
NUMBER = np.dtype([("mantissa", np.float64), ("exponent", np.int64)], align=True)


class _Table(NamedTuple):
    """A group is the terms of one kind that leave one state."""

    first_groups: np.ndarray  # by state
    kinds: np.ndarray  # by group
    first_terms: np.ndarray  # by group
    targets: np.ndarray
    factors: np.ndarray
    start: int
    final: int


class _Job(NamedTuple):
    table: _Table
    factors: Any
    sides: Any  # these two for x and for y
    graphs: Any


class Interpreter:
    """Values for pairs of pieces of two batches of acyclic inputs."""

    def __init__(self, recurrence: Recurrence, x: Batch, y: Batch, run: Run) -> None:
        x, y = (x.with_graph(),) * 2 if y is x else (x.with_graph(), y.with_graph())
        assert x.graph is not None
        table = _lay_out(recurrence, EPSILON_ID in x.labels or EPSILON_ID in y.labels)
        self._job = _Job(table, recurrence.factors, recurrence.sides(x, y), (x.graph, y.graph))
        self._widths, self._run = np.diff(y.bounds), run
        # A state's row is needed only from its earliest predecessor on, so rows form a ring.
        sources = np.repeat(np.arange(x.num_states), np.diff(x.graph.offsets))
        self._ring = int((x.graph.targets - sources).max(initial=0)) + 1

    def values(
        self, left: np.ndarray, right: np.ndarray, advance: Callable[[float], None]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Mantissas and powers of two."""
        shape = (self._ring, int(self._widths[right].max()), len(self._job.table.first_groups) - 1)
        size = NUMBER.itemsize * np.prod(shape, dtype=float)
        self._run.require(size, f"the pairwise route on an input of {shape[1]:,} states")
        rows, results = np.zeros(shape, NUMBER), np.zeros(len(left), NUMBER)
        cursor = np.zeros(4, np.int64)
        while cursor[0] < len(left):
            checkpoint()
            _advance(self._job, (left, right), rows, results, cursor, _STEPS_PER_CALL)
            advance(float(cursor[3]))
        return results["mantissa"], results["exponent"]


@functools.lru_cache(maxsize=32)
def _lay_out(recurrence: Recurrence, input_epsilons: bool) -> _Table:
    sources, targets, kinds, factors = recurrence.terms
    size, start, final = recurrence.num_states, recurrence.start, recurrence.final
    if input_epsilons:
        # So that each path counts once, an input takes its ε arcs right after it is read, x before
        # y. A term thus leads to one of four layers of states, by which inputs may still do so.
        layer_after = np.zeros(4, np.int64)
        layer_after[[READS_BOTH, READS_X, READS_Y, READS_NOTHING]] = np.arange(4) * size
        both, x_only, y_only, settled = np.arange(4 * size).reshape(4, size)
        parts = [(sources + settled[0], targets + layer_after[kinds], kinds, factors)]
        for source, target, kind in [
            (both, both, X_EPSILON),
            (both, y_only, READS_NOTHING),
            (x_only, x_only, X_EPSILON),
            (x_only, settled, READS_NOTHING),
            (y_only, y_only, Y_EPSILON),
            (y_only, settled, READS_NOTHING),
        ]:
            parts.append((source, target, np.full(size, kind), np.full(size, _ONE)))
        sources, targets, kinds, factors = map(np.concatenate, zip(*parts, strict=True))
        size, final = 4 * size, int(settled[final])
    cells = sources * 2 * OF_EPSILON + kinds
    order = np.argsort(cells, kind="stable")
    groups, counts = np.unique(cells, return_counts=True)
    states, kinds = np.divmod(groups, 2 * OF_EPSILON)
    firsts = offsets_of(np.bincount(states, minlength=size))
    return _Table(firsts, kinds, offsets_of(counts), targets[order], factors[order], start, final)


@jit(_nrt=False, forceinline=True)
def _in_range(mantissa: float, exponent: int) -> tuple[float, int]:
    while _HIGH < abs(mantissa) < np.inf:
        mantissa, exponent = mantissa * (_LOW * _LOW), exponent + _STEP
    while 0 < abs(mantissa) < _LOW:
        mantissa, exponent = mantissa * (_HIGH * _HIGH), exponent - _STEP
    return mantissa, exponent


@jit(_nrt=False, forceinline=True)
def _times(mantissa: float, exponent: int, weight: float) -> tuple[float, int]:
    if not _LOW < abs(weight) < _HIGH:
        weight, exponent = _in_range(weight, exponent)
    mantissa *= weight
    return (mantissa, exponent) if _LOW < abs(mantissa) < _HIGH else _in_range(mantissa, exponent)


@jit(_nrt=False, forceinline=True)
def _add(total: Any, mantissa: float, exponent: int) -> None:
    if total.exponent != exponent:
        if total.mantissa == 0 or total.exponent < exponent:
            total.mantissa, mantissa = mantissa, total.mantissa
            total.exponent, exponent = exponent, total.exponent
        mantissa *= _LOW * _LOW if total.exponent - exponent == _STEP else 0.0
    total.mantissa += mantissa


@jit(_nrt=False)
def _advance(
    job: _Job, pairs: Any, rows: np.ndarray, results: np.ndarray, cursor: np.ndarray, budget: int
) -> None:
    """Push each cell's values on to later cells, which leaves `rows` all zero after each pair.

    The cursor is the pair, its next row and column, and the cells that this call did.
    """
    (table, factors, (x, y), (x_graph, y_graph)), (left, right) = job, pairs
    pair, i, j, done, steps = cursor[0], cursor[1], cursor[2], 0, 0
    ring, _, size = rows.shape
    slot = i % ring
    while pair < len(left) and steps < budget:
        x_first, y_first = x.bounds[left[pair]], y.bounds[right[pair]]
        p, q = x_first + i, y_first + j
        if i == 0 and j == 0:
            rows[0, 0, table.start].mantissa, rows[0, 0, table.start].exponent = 1.0, 0
        x_low, y_low = x_graph.offsets[p], y_graph.offsets[q]
        x_high, y_high = x_graph.offsets[p + 1], y_graph.offsets[q + 1]
        for state in range(size):
            number = rows[slot, j, state]
            if number.mantissa == 0:
                continue
            mantissa, exponent = _times(number.mantissa, number.exponent, 1.0)
            number.mantissa = 0.0
            if state == table.final and x_graph.finals[p] != 0 and y_graph.finals[q] != 0:
                m, e = _times(mantissa, exponent, x_graph.finals[p])
                m, e = _times(m, e, y_graph.finals[q])
                _add(results[pair], m, e)
            for group in range(table.first_groups[state], table.first_groups[state + 1]):
                low, high = table.first_terms[group], table.first_terms[group + 1]
                kind = table.kinds[group]
                moves_x, moves_y = kind & READS_X != 0, kind & READS_Y != 0
                # An input that stays put goes once through its loop.
                for u in range(x_low, x_high if moves_x else x_low + 1):
                    next_slot, a, x_m, x_e = slot, 0, mantissa, exponent
                    if moves_x:
                        if (x.ids[u] == EPSILON_ID) != (kind == X_EPSILON):
                            continue
                        next_slot, a = slot + x_graph.targets[u] - p, x.classes[u]
                        next_slot -= ring if next_slot >= ring else 0
                        x_m, x_e = _times(mantissa, exponent, x_graph.weights[u])
                    for v in range(y_low, y_high if moves_y else y_low + 1):
                        column, b, y_m, y_e, equal = j, 0, x_m, x_e, False
                        if moves_y:
                            if (y.ids[v] == EPSILON_ID) != (kind == Y_EPSILON):
                                continue
                            column, b = y_graph.targets[v] - y_first, y.classes[v]
                            y_m, y_e = _times(x_m, x_e, y_graph.weights[v])
                            equal = moves_x and x.ids[u] == y.ids[v]
                        steps += high - low
                        for term in range(low, high):
                            f = table.factors[term]
                            weight = 1.0 if f == _ONE else weight_of(factors, f, a, b, equal)
                            if weight != 0 and y_m != 0:
                                m, e = _times(y_m, y_e, weight)
                                _add(rows[next_slot, column, table.targets[term]], m, e)
        j, done, steps = j + 1, done + 1, steps + size
        if q + 1 == y.bounds[right[pair] + 1]:
            i, j, slot = i + 1, 0, slot + 1 if slot + 1 < ring else 0
            if p + 1 == x.bounds[left[pair] + 1]:
                pair, i, slot = pair + 1, 0, 0
    cursor[0], cursor[1], cursor[2], cursor[3] = pair, i, j, done
