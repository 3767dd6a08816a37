"""Gram matrices and diagonals: which pairs to run, in what order, and by which loop."""

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np

from wfst.interface import Batch, offsets_of

from ...runtime import prices, progress
from ...runtime.errors import InputError
from ...runtime.run import Run, spans
from ..job import Job
from . import costs
from .arithmetic import LANES
from .interpreter import Interpreter
from .lanes import Lanes
from .recurrence import recurrence_for

_TASK_SECONDS = 0.01
_NO_EXPONENT = -(2**60)  # of zero

_Pairs = tuple[np.ndarray, np.ndarray]


def gram(job: Job, run: Run) -> np.ndarray:
    """Inputs must be acyclic. A pair takes time in proportion to the product of its lengths and the
    size of the machine, and, for strings, memory in proportion to one length."""
    x, y, loop = job.x, job.y, _Loop(job, run, diagonal=False)
    triangle = job.formula.squared and y is None
    # Neighbours share vector lanes, so they should be of about the same length.
    rows, heights = _by_size(x)
    columns, widths = (rows, heights) if y is None else _by_size(y)
    reaches = np.arange(1, len(rows) + 1) if triangle else np.full(len(rows), len(columns))
    firsts = offsets_of(reaches)
    matrix = np.empty((len(rows), len(columns)))

    def pairs(low: int, high: int) -> _Pairs:
        places = np.arange(low, high)
        row = np.searchsorted(firsts, places, side="right") - 1
        return rows[row], columns[places - firsts[row]]

    def tasks() -> Iterator[_Pairs]:
        cells = heights * offsets_of(widths)[reaches].astype(float)
        work = np.append(0, np.cumsum(loop.seconds(reaches, cells)))
        for top, bottom in spans(work, _TASK_SECONDS):
            low, high = int(firsts[top]), int(firsts[bottom])
            parts = max(1, int((work[bottom] - work[top]) / _TASK_SECONDS))  # of a long row
            step = LANES * math.ceil((high - low) / parts / LANES)
            yield from (pairs(first, min(first + step, high)) for first in range(low, high, step))

    with progress.task("Gram matrix", loop.size.cells) as advance:

        def fill(task: _Pairs) -> None:
            matrix[task] = values = loop.values(*task, advance)
            if triangle:
                matrix[task[::-1]] = values

        run.each(fill, tasks())
    return matrix


def diagonal(job: Job, run: Run) -> np.ndarray:
    loop = _Loop(job, run, diagonal=True)
    order, sizes = _by_size(job.x)
    work = np.append(0, np.cumsum(loop.seconds(1, sizes.astype(float) ** 2)))
    values = np.empty(len(order))
    with progress.task("Self-similarities", loop.size.cells) as advance:

        def fill(span: tuple[int, int]) -> None:
            chosen = order[span[0] * LANES : span[1] * LANES]
            values[chosen] = loop.values(chosen, chosen, advance)

        run.each(fill, spans(np.append(work[:-1:LANES], work[-1]), _TASK_SECONDS))
    return values


def _by_size(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.diff(batch.input_bounds)
    order = np.argsort(sizes, kind="stable")
    return order, sizes[order]


class _Loop:
    """The quicker loop for a job, and what turns its values for pieces into those for inputs."""

    def __init__(self, job: Job, run: Run, *, diagonal: bool) -> None:
        x, formula = job.x, job.formula
        self.size = costs.Size.of(x, job.y, diagonal=diagonal, symmetric=formula.squared)
        self._x, self._y, self._run, self._log = x, job.batches[-1], run, formula.log
        recurrence = recurrence_for(formula.transducer, job.batches, squared=formula.squared)
        self._recurrence = recurrence
        generated = costs.generated(recurrence, self.size)
        interpreted = costs.interpreted(recurrence, self.size)
        self._per_cell = min(generated, interpreted) / self.size.cells
        self._lanes = Lanes(recurrence, x, self._y, run) if generated < interpreted else None
        self._whole = all(np.array_equal(z.scales, np.ones(len(z))) for z in job.batches)

    def seconds(self, pairs: np.ndarray | int, cells: np.ndarray) -> np.ndarray:
        return prices.PAIR * pairs + self._per_cell * cells

    def values(
        self, left: np.ndarray, right: np.ndarray, advance: Callable[[float], None]
    ) -> np.ndarray:
        """For pairs of inputs."""
        if self._whole:
            return finish(*self._of_pieces(left, right, advance), log=self._log)
        x, y = self._x, self._y
        across = y.first_pieces[right + 1] - y.first_pieces[right]
        counts = (x.first_pieces[left + 1] - x.first_pieces[left]) * across
        firsts = offsets_of(counts)[:-1]
        owners = np.repeat(np.arange(len(left)), counts)
        down, along = np.divmod(np.arange(len(owners)) - firsts[owners], across[owners])
        left, right = x.first_pieces[left][owners] + down, y.first_pieces[right][owners] + along
        values, exponents = self._of_pieces(left, right, advance)
        mantissas, shifts = np.frexp([values, x.scales[left], y.scales[right]])
        values = mantissas.prod(axis=0)
        exponents = np.where(values == 0, _NO_EXPONENT, exponents + shifts.sum(axis=0))
        tops = np.maximum.reduceat(exponents, firsts)
        sums = np.add.reduceat(_scaled(values, exponents - tops[owners]), firsts)
        return finish(sums, tops, log=self._log)

    @functools.cached_property
    def _interpreter(self) -> Interpreter:
        return Interpreter(self._recurrence, self._x, self._y, self._run)

    def _of_pieces(
        self, left: np.ndarray, right: np.ndarray, advance: Callable[[float], None]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Mantissas and powers of two."""
        if self._lanes is None:
            return self._interpreter.values(left, right, advance)
        values, doubtful = self._lanes.plain(left, right, advance)
        exponents = np.zeros(len(values), np.int64)
        if doubtful.any():
            left, right = left[doubtful], right[doubtful]
            if len(self._recurrence.terms.reads) <= costs.MAX_WIDE_TERMS:
                again = self._lanes.wide(left, right)
            else:
                again = self._interpreter.values(left, right, lambda _: None)
            values[doubtful], exponents[doubtful] = again
        return values, exponents


def finish(mantissas: np.ndarray, exponents: np.ndarray | int = 0, *, log: bool) -> np.ndarray:
    """mantissas × 2^exponents as float64, or their logarithms. Raises if one is not finite."""
    if log and np.any(mantissas <= 0):
        raise InputError(
            "log=True needs a positive weight for every pair of inputs, but the transducer gives "
            f"one pair {'a negative one' if np.any(mantissas < 0) else 'zero'}"
        )
    values = np.log(mantissas) + exponents * math.log(2) if log else _scaled(mantissas, exponents)
    if not np.isfinite(values).all():
        raise InputError(
            "a kernel value overflows float64; give the transducer smaller weights, or use the "
            "pairwise route with log=True, where the kernel has that option"
        )
    return values


def _scaled(mantissas: np.ndarray, exponents: np.ndarray | int) -> np.ndarray:
    if not np.any(exponents):
        return mantissas
    with np.errstate(over="ignore", under="ignore"):
        return np.ldexp(mantissas, np.clip(exponents, -4000, 4000).astype(np.int32))
