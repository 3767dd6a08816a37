"""Sums over a large component in REAL or LOG, as the sparse linear system x = b + Mx.

Each state is scaled by its best path, so costs in the thousands do not underflow. Well-connected
graphs, whose LU factors would be dense, are solved by BiCGSTAB and refined until each equation
holds to rounding error. Ring-like graphs, where that stalls, are factorised.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ..errors import DivergenceError
from ..fst import Fst
from ..semiring import LOG, TROPICAL
from ..weighted_loop import CONVERGENCE_MARGIN
from .best_sums import best_sums

_ALWAYS_FACTORISE = 400  # states
_ROUNDING = 4 * np.finfo(float).eps
_NO_LIMIT = "the spectral radius of the cycles' weights is 1 or more"


@np.errstate(all="ignore")  # every result is checked
def linear_sums(graph: Fst, seeds: np.ndarray) -> np.ndarray | None:
    """The sums over a strongly connected graph; None if scaling cannot fit them in float64.

    With negative weights, the caller has shown that their magnitudes converge.
    """
    costs, seed_costs = graph._weights, seeds
    if graph._semiring is not LOG:
        costs, seed_costs = -np.log(abs(costs)), -np.log(abs(seeds))
    best = best_sums(graph._replace(weights=costs, semiring=TROPICAL), seed_costs, False)
    entries = best.take(graph._targets)
    entries -= np.repeat(best, np.diff(graph._offsets))
    entries -= costs
    np.exp(entries, out=entries)
    b, signed = np.exp(best - seed_costs), False
    if graph._semiring is not LOG:
        entries, b = np.copysign(entries, graph._weights), np.copysign(b, seeds)
        signed = bool((graph._weights < 0).any() or (seeds < 0).any())
    offsets = graph._offsets.astype(np.int32 if graph.num_arcs < 2**31 else np.int64)
    matrix = sparse.csc_array((entries, graph._targets, offsets), shape=(len(b), len(b)))

    x = None
    if len(b) > _ALWAYS_FACTORISE:
        x = _refine(matrix, b, signed)
        if not signed:
            _check_convergence(matrix, x)
    if x is None:
        x = _factorise(matrix, b, signed)
    if x is None:
        return None
    if graph._semiring is LOG:
        return best - np.log(x)
    return np.copysign(np.exp(np.log(abs(x)) - best), x)


def _refine(matrix: sparse.csc_array, b: np.ndarray, signed: bool) -> np.ndarray | None:
    """Iterative refinement, each round relative to the last solution. None if it stalls."""
    magnitudes = matrix
    if signed:
        magnitudes = sparse.csc_array(
            (abs(matrix.data), matrix.indices, matrix.indptr), matrix.shape
        )
    x, scale, residual, error = np.zeros(len(b)), np.ones(len(b)), b, np.inf

    def scaled_system(v: np.ndarray) -> np.ndarray:
        return v - matrix @ (v * scale) / scale

    system = linalg.LinearOperator(matrix.shape, scaled_system, dtype=float)
    while error > _ROUNDING:
        size = abs(residual / scale).max()
        goal = max(1e-10, 0.1 * _ROUNDING / size)
        step, _ = linalg.bicgstab(
            system, residual / scale / size, x0=np.ones(len(b)), rtol=goal, maxiter=60
        )
        x = x + step * scale * size
        arriving = matrix @ x
        residual = b + arriving - x
        scale = np.maximum(abs(b) + (magnitudes @ abs(x) if signed else abs(arriving)), 1.0)
        previous, error = error, abs(residual / scale).max()
        if not error < previous / 10:
            # Long rows round more, so stalling this close is as good as it gets.
            return x if error < 1e-13 else None
    return x


def _check_convergence(matrix: sparse.csc_array, x: np.ndarray | None) -> None:
    """Raise if the solution of a non-negative system, or the lack of one, shows divergence."""
    if x is not None:
        if x.min() <= 0:
            raise DivergenceError(_NO_LIMIT)
        if x.max() < 1e3:  # within the margin of divergence, x would dwarf the best paths
            return
        if (y := _refine(matrix, x, False)) is not None:
            _check_margin(x, y)
            return
    # For any positive v, the spectral radius lies between the extremes of Mv / v.
    v, gap = np.ones(matrix.shape[0]) if x is None else x, np.inf
    while True:
        for _ in range(20):
            image = matrix @ v
            ratios = image / v
            if ratios.min() >= 1 - CONVERGENCE_MARGIN:
                raise DivergenceError(_NO_LIMIT)
            if ratios.max() < 1 - CONVERGENCE_MARGIN:
                return
            v = v + image  # adding v damps periodic graphs
            v /= v.max()
        previous, gap = gap, np.ptp(ratios)
        if not gap < previous / 2:
            return


def _factorise(matrix: sparse.csc_array, b: np.ndarray, signed: bool) -> np.ndarray | None:
    """LU on the diagonal: the pivots are positive exactly when the sum converges."""
    system = sparse.eye_array(len(b), format="csc") - matrix
    try:
        factors = linalg.splu(system, diag_pivot_thresh=0.0, options={"SymmetricMode": True})
    except RuntimeError:  # singular, or overflowed
        return None
    pivots = factors.U.diagonal()
    if not np.isfinite(pivots).all():
        return None
    if pivots.min() <= CONVERGENCE_MARGIN or (factors.perm_r != factors.perm_c).any():
        raise DivergenceError(_NO_LIMIT)
    x = factors.solve(b)
    if not np.isfinite(x).all():
        return None
    if not signed:  # the last pivot is about the number of states times 1 - radius
        _check_margin(x, factors.solve(x))
    return x


def _check_margin(x: np.ndarray, y: np.ndarray) -> None:
    """If y = x + My for a positive x, then 1 / (1 - spectral radius) is at least min(y / x)."""
    least = (y / x).min()  # infinite or NaN only if y overflowed, which shows nothing
    if np.isfinite(least) and not 0 < least < 1 / CONVERGENCE_MARGIN:
        raise DivergenceError(_NO_LIMIT)
