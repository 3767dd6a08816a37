"""A solver that sees the Gram matrix only through products Kα, and needs few of them.

Each product shows K along one more direction, and is remembered as a row of a factor U with
UᵀU ≈ K. A step solves the program exactly under the model UᵀU + σ·diag(K), which takes no product,
and then spends one product on the direction that this gives. The large eigenvalues, which slow
down gradient methods, are the first to enter U, and stay there when variables reach their bounds.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.optimize import brentq

from svm.program import Monitor, Optimum, Program
from svm.validation import check_choice

RANK, _KEPT_RANK = 32, 24  # a full factor is cut down to its strongest directions
SEARCH_BYTES = 8 * (2 * RANK + 20)  # for each variable of a program that is being solved
_MOST_PRODUCTS, _MOST_NEWTON_STEPS = 2000, 50
_ROUGH_GAP, _MOST_ROUGH_PRODUCTS = 1e-4, 300
_LEAST_SIGMA = 1e-7
_ROUNDING = 1e-12
_NEARLY = 0.7  # if the best length is this share of a step, the whole step gains 82% as much


class Operator:
    """A symmetric K, given by `multiply`, which takes and returns a column for each program.

    `width` programs share each call. `rough` is a quicker `multiply` that is good to about six
    digits. It serves the first steps, and the exact one has the last word.
    """

    def __init__(
        self,
        multiply: Callable[[np.ndarray], np.ndarray],
        diagonal: np.ndarray,
        loss: str = "hinge",
        width: int = 1,
        rough: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        check_choice("loss", loss, ("hinge", "squared_hinge"))
        self.multiply, self.diagonal, self.width = multiply, diagonal, width
        self.squared, self.rough = loss == "squared_hinge", rough

    def __len__(self) -> int:
        return len(self.diagonal)

    def combine(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Σ weights[k] · K[rows[k]], as `Rows.combine` gives it."""
        return self.multiply(np.bincount(rows, weights, len(self)).astype(float)[:, None])[:, 0]


def solve(
    operator: Operator,
    programs: Iterable[Program],
    epsilon: float,
    tol: float,
    max_iter: int | None,
    watch: Monitor,
) -> list[Optimum]:
    """Solve each program plus epsilon·‖β‖₁, until its duality gap is `tol` of its objective.

    Under the hinge Σβ is 0, as in SMO. The squared hinge is that of the linear solver: a bound C
    becomes a term β²/4C, and the bias is the weight of a feature equal to 1. No row may occur twice
    in a program. Iterations count products.
    """
    searches = [_Search(program, operator, epsilon) for program in programs]

    def times(multiply: Callable[..., Any], own: list[_Search], vectors: list[Any]) -> list[Any]:
        columns = np.zeros((len(operator), len(own)))
        for column, search, vector in zip(columns.T, own, vectors, strict=True):
            column[search.index] = vector
        return [column[s.index] for column, s in zip(multiply(columns).T, own, strict=True)]

    def descend(multiply: Callable[..., Any], gap: float, most: int) -> int:
        """Returns the number of products."""
        for done in range(most):
            if not (going := [search for search in searches if not search.is_over(gap)]):
                return done
            watch.check()
            products = times(multiply, going, [search.propose() for search in going])
            for search, product in zip(going, products, strict=True):
                search.move(product)
            watch.update(np.max([search.gap for search in searches]))
        return most

    left = _MOST_PRODUCTS if max_iter is None else max_iter
    if operator.rough is not None and left > 1:
        left -= 1 + descend(
            operator.rough, max(tol, _ROUGH_GAP), min(left - 1, _MOST_ROUGH_PRODUCTS)
        )
        products = times(operator.multiply, searches, [search.beta for search in searches])
        for search, product in zip(searches, products, strict=True):
            search.resume(product)
    descend(operator.multiply, tol, left)
    return [search.optimum() for search in searches]


class _Search:
    """The state of one program. Calls of `propose` and `move` alternate."""

    def __init__(self, program: Program, operator: Operator, epsilon: float) -> None:
        self.index, self._linear, self._epsilon = program.index, program.linear, epsilon
        self._lower, self._upper, size = program.lower, program.upper, len(program.index)
        self._squared, self._ridge = operator.squared, np.zeros(size)
        if self._squared:
            self._ridge = 0.5 / np.maximum(self._upper, -self._lower)
            self._lower = np.where(self._lower < 0, -np.inf, 0.0)
            self._upper = np.where(self._upper > 0, np.inf, 0.0)
        diagonal = np.abs(operator.diagonal[self.index])
        self._scale = np.where(diagonal > 0, diagonal, diagonal.max(initial=0) or 1.0)
        self.beta, self._gradient = np.zeros(size), program.linear.astype(float)  # Kβ + linear
        # The row of ones lets the bias be solved for along with the factor's coordinates.
        self._rows, self._rank, self._sigma = np.ones((RANK + 1, size)), 0, 1.0
        distances = np.abs(program.linear - np.median(program.linear)) if size else self.beta
        typical = np.median(distances[distances > 0]) if distances.any() else np.inf
        self._spread = 4 * float(typical)  # of the targets
        self._bias, self._objective, self._products = 0.0, 0.0, 0
        self._took_whole_step, self._is_stuck = True, not size
        self.gap = np.inf if size else 0.0  # as a share of the objective

    def is_over(self, tol: float) -> bool:
        return self._is_stuck or (self.gap <= max(tol, _ROUNDING) and self._took_whole_step)

    def propose(self) -> np.ndarray:
        """The step to the model's minimum, by Newton's method on its dual in z = (bias, U·step).

        Given z, each variable goes on its own to `reach` × (`pull` − `push`), within its bounds:
        `pull` comes from the gradient and the diagonal, and `push` from z.
        """
        rows, beta = self._rows[: self._rank + 1], self.beta
        curvature = self._sigma * self._scale
        reach = 1 / (curvature + self._ridge)
        pull = curvature * beta - self._gradient
        penalty, offset, z = np.ones(len(rows)), np.zeros(len(rows)), np.zeros(len(rows))
        penalty[0], offset[0], z[0] = self._squared, beta.sum(), self._bias

        def target(push: np.ndarray) -> np.ndarray:
            return self._bounded(reach * self._shrunk(pull - push))

        def slope(length: float) -> float:
            own = penalty * (z + length * change) - offset
            return float(own @ change - (target(push + length * along) - beta) @ along)

        push = np.full(len(beta), z[0])
        goal = target(push)
        for _ in range(_MOST_NEWTON_STEPS):
            residual, free = penalty * z - offset - rows @ (goal - beta), self._free(goal)
            scaled = rows.compress(free, axis=1)
            scaled *= np.sqrt(reach[free])
            hessian = scaled @ scaled.T + np.diag(penalty)
            hessian[0, 0] = hessian[0, 0] or reach.max()  # with no free variable it is 0
            change = -np.linalg.solve(hessian, residual)
            along, start = change @ rows, float(residual @ change)
            full = target(push + along)
            # The dual is quadratic for as long as no variable meets or leaves a bound.
            if free.any() and np.array_equal(self._kind(goal), self._kind(full)):
                z, goal = z + change, full
                break
            if not start < 0 or not (length := _root(slope, start)):
                break
            z, push = z + length * change, push + length * along
            goal = full if length == 1 else target(push)
        self._bias, self._goal = float(z[0]), goal
        return np.asarray(goal - beta)

    def move(self, product: np.ndarray) -> None:
        """Go along the proposed step, given K times it."""
        beta, step = self.beta, self._goal - self.beta
        bias = beta.sum() if self._squared else self._bias
        slope = (self._gradient + bias + self._ridge * beta) @ step
        slope += self._epsilon * (np.abs(self._goal) - np.abs(beta)).sum()
        curvature = step @ (product + self._ridge * step) + self._squared * step.sum() ** 2
        # A whole step puts variables exactly on their bounds, so it is taken if nearly as good.
        self._took_whole_step = bool(-slope >= _NEARLY * curvature)
        self._is_stuck = not slope < 0
        length = 1.0 if self._took_whole_step else max(-slope / curvature, 0.0)
        self.beta = self._goal if self._took_whole_step else self._bounded(beta + length * step)
        self._gradient += length * product
        self._products += 1
        self._measure()
        if not self._is_stuck and np.isfinite(self.gap):
            self._learn(step, product)

    def resume(self, product: np.ndarray) -> None:
        """Go on from an exact Kβ."""
        self._gradient, self._is_stuck = product + self._linear, not len(product)
        self._products += 1
        if len(product):
            self._measure()

    def optimum(self) -> Optimum:
        used, beta = np.flatnonzero(self.beta), self.beta
        squared_norm = float(beta @ (self._gradient - self._linear))
        gap = self.gap if self.gap > _ROUNDING else 0.0
        figures = self._bias, self._objective, squared_norm, self._products, gap
        return Optimum(self.index[used], beta[used], *figures)

    def _learn(self, step: np.ndarray, product: np.ndarray) -> None:
        """A symmetric rank-one update, after which the factor is exact along `step`."""
        factor = self._rows[1 : self._rank + 1]
        known = factor @ step
        residual, size = product - known @ factor, (self._scale * step) @ step
        missed = float(residual @ step)
        self._sigma = max(missed / size, self._sigma / 10, _LEAST_SIGMA)
        if missed < -_ROUNDING * size and known.any():  # K is indefinite, and U claims too much
            excess = 1 - np.sqrt(max(product @ step, 0) / (known @ known))
            factor -= np.outer(excess * known / (known @ known), known @ factor)
        # If K is positive definite, no row can outweigh its diagonal.
        elif missed > _ROUNDING * size and residual @ (residual / self._scale) < missed * len(step):
            if self._rank == RANK:
                strongest = np.linalg.eigh((factor / self._scale) @ factor.T)[1][:, -_KEPT_RANK:]
                factor[:_KEPT_RANK], self._rank = strongest.T @ factor, _KEPT_RANK
            self._rank += 1
            self._rows[self._rank] = residual / np.sqrt(missed)

    def _measure(self) -> None:
        """The gap is what the variables would gain if each could move alone, K's part held still.

        That is primal less dual if K is positive definite, and 0 at a stationary point of any K.
        """
        beta, ridge = self.beta, self._ridge
        self._bias = float(beta.sum()) if self._squared else self._free_bias()
        gradient = self._gradient + self._bias

        def cost(values: np.ndarray) -> float:
            return float((gradient + ridge * values / 2) @ values + penalty(values))

        def penalty(values: np.ndarray) -> float:
            return float(self._epsilon * np.abs(values).sum())

        pull = self._shrunk(-gradient)
        best = pull / ridge if self._squared else np.sign(pull) * (self._upper - self._lower)
        value = (self._gradient + self._linear + ridge * beta) @ beta / 2 + penalty(beta)
        self._objective = -float(value + self._squared * self._bias**2 / 2)
        gap = cost(beta) - cost(self._bounded(best))
        # The loss of one far target could be nearly all of the objective, and hide the rest.
        size = min(abs(self._objective), self._spread * (np.abs(beta).sum() or 1))
        self.gap = gap / max(size, _ROUNDING * gap) if gap else 0.0

    def _free_bias(self) -> float:
        """That which puts the free variables on the margin, or else the middle of what will do."""
        beta, gradient, epsilon = self.beta, self._gradient, self._epsilon
        slack = 1e-9 * np.abs(beta).max()
        rises, falls = beta < self._upper - slack, beta > self._lower + slack
        if (free := rises & falls & (np.abs(beta) > slack)).any():
            return -float(np.median((gradient + epsilon * np.sign(beta))[free]))
        floor = (gradient + np.where(beta < -slack, -epsilon, epsilon))[rises].min(initial=np.inf)
        ceiling = (gradient + np.where(beta > slack, epsilon, -epsilon))[falls].max(initial=-np.inf)
        return -float(np.mean([end for end in (floor, ceiling) if np.isfinite(end)] or [0.0]))

    def _shrunk(self, values: np.ndarray) -> np.ndarray:
        return values - values.clip(-self._epsilon, self._epsilon) if self._epsilon else values

    def _bounded(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(np.minimum(np.maximum(values, self._lower), self._upper))

    def _free(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((self._lower < values) & (values < self._upper) & (values != 0))

    def _kind(self, values: np.ndarray) -> np.ndarray:
        """Tells apart the pieces on which the dual is quadratic."""
        return np.where(self._free(values), np.copysign(np.inf, values), values)


def _root(slope: Callable[[float], float], start: float) -> float:
    """About where a rising function that is `start` < 0 at 0 reaches 0; 1 if that will do."""
    low, high = 0.0, 1.0
    while (end := slope(high)) < start / 4 and high < 1e30:
        low, high = high, 8 * high
    if end <= 0 or (high == 1 and end < -start / 4):
        return high
    return (
        float(brentq(slope, low, high, xtol=1e-30, rtol=1e-2, disp=False))
        if slope(low) < 0
        else low
    )
