"""Sequential minimal optimisation, with the second-order selection of Fan, Chen and Lin (2005)."""

import numpy as np

from svm.jit import jit
from svm.program import Monitor, Optimum, Program
from svm.rows import Rows

_PAUSED, _OPTIMAL, _MISSED, _STALLED = range(4)
_BETA, _GRADIENT, _LOWER, _UPPER, _DIAGONAL = range(5)  # the rows of a solver's state
_LEAST_CURVATURE = 1e-12  # stands in where duplicates or an indefinite matrix leave none
_BURST_STEPS, _BURST_WORK = 1000, 30_000_000  # between chances to shrink, report or be stopped
_MAGNITUDE = np.int64(2**63 - 1)  # the bits of a float other than its sign


def solve(
    rows: Rows, program: Program, tol: float, max_iter: int | None, watch: Monitor
) -> Optimum:
    """Solve `program` until no pair of variables violates optimality by more than `tol`.

    A step moves two variables and costs two rows of the Gram matrix. Variables that look settled
    at a bound are left out of the steps, and checked again before the end.
    """
    index, size = program.index, len(program.index)
    limit = max(10_000_000, 100 * size) if max_iter is None else max_iter
    start = np.zeros(size) if program.start is None else program.start
    state = np.array([start, program.linear, program.lower, program.upper, rows.diagonal[index]])
    beta, gradient = state[_BETA], state[_GRADIENT]

    def gradient_change(change: np.ndarray) -> np.ndarray:
        moved = np.flatnonzero(change)
        return rows.combine(index[moved], change[moved], watch.check)[index]

    gradient += gradient_change(beta)
    tol = max(tol, 1e-13 * abs(gradient).max(initial=0))  # or steps would chase rounding errors
    n_iter, status = 0, _PAUSED
    while True:
        floor, ceiling = _extremes(state)
        watch.update(max(ceiling - floor, 0.0))
        if ceiling - floor <= tol or n_iter >= limit or status == _STALLED:
            break
        # Shrinking can be wrong, so a long search looks at every variable again now and then.
        allowed = min(limit - n_iter, 10 * max(size, _BURST_STEPS))
        before = state[: _GRADIENT + 1].copy()
        steps, status, shrunk = _shrinking_round(rows, index, state, tol, allowed, watch)
        n_iter += max(steps, 1)
        if shrunk:
            gradient[:] = before[_GRADIENT] + gradient_change(beta - before[_BETA])

    free = (program.lower < beta) & (beta < program.upper)
    ends = [end for end in (floor, ceiling) if np.isfinite(end)] or [0.0]
    intercept = -float(np.mean(gradient[free] if free.any() else ends))
    squared_norm = float(beta @ (gradient - program.linear))
    objective = -squared_norm / 2 - float(beta @ program.linear)
    weights = np.bincount(index, beta, len(rows))
    support = np.flatnonzero(weights)
    violation = max(ceiling - floor, 0.0)
    return Optimum(support, weights[support], intercept, objective, squared_norm, n_iter, violation)


def _shrinking_round(
    rows: Rows, index: np.ndarray, whole: np.ndarray, tol: float, allowed: int, watch: Monitor
) -> tuple[int, int, bool]:
    """Step on ever fewer variables. If any were left out, the gradient in `whole` is stale."""
    state, active = whole, np.arange(len(index))
    in_order = np.array_equal(index, np.arange(len(rows)))
    scratch = np.empty((2, len(index)))
    steps, next_shrink, status = 0, _BURST_STEPS, _PAUSED
    while steps < allowed and status in (_PAUSED, _MISSED):
        burst = min(allowed - steps, next_shrink - steps, 1 + _BURST_WORK // len(index))
        status, taken, i, j, violation = _take_steps(
            rows.store, rows.slot, rows.touched, index, in_order, state, scratch, tol, burst
        )
        steps += taken
        watch.update(violation)
        if status == _MISSED:
            rows.fetch(index[[i, j]], _likely_rows(rows, index, state))
        elif status == _PAUSED and steps == next_shrink:
            next_shrink += _BURST_STEPS
            keep = np.flatnonzero(_violations(state) >= 0)
            if 2 <= len(keep) < 0.7 * len(index):  # or the stale gradients cost more than is saved
                whole[_BETA, active] = state[_BETA]
                state, active, index = state.take(keep, axis=1), active[keep], index[keep]
                in_order = False
    whole[_BETA, active] = state[_BETA]
    return steps, status, state is not whole


def _extremes(state: np.ndarray) -> tuple[float, float]:
    """The least gradient of a variable that can rise, and the greatest of one that can fall."""
    beta, gradient, lower, upper, _ = state
    floor = np.where(beta < upper, gradient, np.inf).min(initial=np.inf)
    return float(floor), float(np.where(beta > lower, gradient, -np.inf).max(initial=-np.inf))


def _violations(state: np.ndarray) -> np.ndarray:
    """For each variable, the violation of the worst pair it is in; negative if it is in none."""
    beta, gradient, lower, upper, _ = state
    floor, ceiling = _extremes(state)
    rising = np.where(beta < upper, ceiling - gradient, -np.inf)
    return np.maximum(rising, np.where(beta > lower, gradient - floor, -np.inf))


def _likely_rows(rows: Rows, index: np.ndarray, state: np.ndarray) -> np.ndarray:
    """Absent rows that the next steps will probably ask for, the likeliest first."""
    urgency = np.where(rows.slot[index] < 0, _violations(state), 0.0)
    best = np.argpartition(-urgency, min(rows.largest_batch, len(index) - 1))[: rows.largest_batch]
    best = best[np.argsort(-urgency[best])]
    return index[best[urgency[best] > 0]]


@jit
def _take_steps(
    store: np.ndarray,
    slot: np.ndarray,
    touched: np.ndarray,
    index: np.ndarray,
    in_order: bool,
    state: np.ndarray,
    scratch: np.ndarray,
    tol: float,
    burst: int,
) -> tuple[int, int, int, int, float]:
    """Return why it stopped, the steps taken, the last pair and its violation.

    Compilers vectorise a maximum of integers but not an argmax of floats. So each search orders
    floats by their bit patterns, with the position written over the last few bits.
    """
    beta, gradient, diagonal = state[_BETA], state[_GRADIENT], state[_DIAGONAL]
    lower, upper = state[_LOWER], state[_UPPER]
    size, position = len(index), 1
    while position < size:
        position = 2 * position + 1
    i, j, violation, origin = 0, 0, 0.0, np.inf
    for t in range(size):
        if gradient[t] < origin and beta[t] < upper[t]:
            origin = gradient[t]
    for steps in range(burst):
        # Measured from the previous least, close gradients keep their precision in the key.
        least = _MAGNITUDE
        for t in range(size):
            bits = np.float64(gradient[t] - origin).view(np.int64)
            key = ((bits ^ _MAGNITUDE if bits < 0 else bits) & ~position) | t
            least = min(least, key if beta[t] < upper[t] else _MAGNITUDE)
        if least == _MAGNITUDE:
            return _OPTIMAL, steps, i, j, 0.0
        i = int(least & position)
        if slot[index[i]] < 0:
            return _MISSED, steps, i, i, violation
        touched[slot[index[i]]] = True
        row_i = _gather(store[slot[index[i]]], index, in_order, scratch[0])

        origin, own, best, widest = gradient[i], diagonal[i], np.int64(0), np.int64(0)
        for t in range(size):
            gap = gradient[t] - origin
            gap = gap if (beta[t] > lower[t]) & (gap > 0) else 0.0
            curvature = max(own + diagonal[t] - 2 * row_i[t], _LEAST_CURVATURE)
            gain = np.float64(gap * gap / curvature).view(np.int64)
            best = max(best, (gain & ~position) | t)
            widest = max(widest, np.float64(gap).view(np.int64))
        j, violation = int(best & position), np.int64(widest).view(np.float64)
        if violation <= tol:
            return _OPTIMAL, steps, i, j, violation
        if slot[index[j]] < 0:
            return _MISSED, steps, i, j, violation
        touched[slot[index[j]]] = True
        row_j = _gather(store[slot[index[j]]], index, in_order, scratch[1])

        curvature = max(own + diagonal[j] - 2 * row_i[j], _LEAST_CURVATURE)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        step = min((gradient[j] - origin) / curvature, room_i, room_j)
        new_i = upper[i] if step == room_i else beta[i] + step
        new_j = lower[j] if step == room_j else beta[j] - step
        if not step > 0 or (new_i == beta[i] and new_j == beta[j]):
            return _STALLED, steps, i, j, violation
        beta[i], beta[j] = new_i, new_j
        for t in range(size):
            gradient[t] += step * (row_i[t] - row_j[t])
    return _PAUSED, burst, i, j, violation


@jit
def _gather(row: np.ndarray, index: np.ndarray, in_order: bool, out: np.ndarray) -> np.ndarray:
    if in_order:
        return row
    for t in range(len(index)):
        out[t] = row[np.uint64(index[t])]  # unsigned, to spare the test for a negative index
    return out
