"""Products Kα with neither K nor Φ held, for the solver that needs no more.

A product is `weights` and then `scores`. The inputs are divided into blocks that stay with the
executor, so on a cluster only coefficients and scores pass through the client, and only weights
pass between workers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..inputs.collection import Inputs
from ..runtime import prices, progress
from ..runtime.run import Run
from .engine import Engine, blocks_of
from .features import matrices
from .features.space import FeatureTable
from .job import Job
from .windows.circuit import Circuit, Words
from .windows.form import Form
from .windows.matrices import WindowJob
from .windows.tables import Listed

_MOST_SINGLE_DIGITS = 15


class Term(NamedTuple):
    """One kernel of a sum: scale(x) · K(x, y) · scale(y)."""

    engine: Engine
    x: Inputs
    scale: np.ndarray
    words: Words | None  # of its table; without one it walks the features for each product


class Products:
    def __init__(self, terms: Sequence[Term], run: Run) -> None:
        self._terms = [(term.scale[:, None], _Multiplier(term, run)) for term in terms]

    def __call__(self, columns: np.ndarray, rough: bool = False) -> np.ndarray:
        """If `rough`, tables may be multiplied in single precision, which moves half the bytes."""
        with progress.reporting(None):  # the solver's own bar covers its products
            terms = (scale * own(scale * columns, rough) for scale, own in self._terms)
            return sum(terms, np.zeros(columns.shape))

    @property
    def gains_by_roughness(self) -> bool:
        return any(own.can_be_rough for _, own in self._terms)


class _Multiplier:
    def __init__(self, term: Term, run: Run) -> None:
        (engine, x, _, words), executor = term, run.executor
        windows = None if words is None else engine.job(x).windows
        form = None if windows is None else windows.form
        self._run, self._is_tabled = run, form is not None
        self._recipe = form, words
        self._is_rough: bool | None = None  # of `_circuit`, which the first product makes
        self.can_be_rough = (
            windows is not None and words is not None and _suits_singles(windows, words)
        )
        # Each block sends and receives all the weights, so there is only one for each worker.
        self._spans = blocks_of(x, lambda total: total / executor.workers)
        blocks = (x if len(self._spans) == 1 else x[slice(*span)] for span in self._spans)
        self._blocks = executor.keep(_block, ((engine, own, form, words, run) for own in blocks))

    def __call__(self, columns: np.ndarray, rough: bool) -> np.ndarray:
        if self._is_tabled and columns.shape[1] > 1:
            return np.hstack([self(column[:, None], rough) for column in columns.T])
        rough = rough and self.can_be_rough
        if rough != self._is_rough:  # only one holds its buffers
            (self._circuit,) = self._run.executor.keep(_circuit, [(*self._recipe, rough)])
            self._is_rough = rough
        size = (np.abs(columns).max() or 1.0) if rough else 1.0
        return size * self._multiply(columns / size)

    def _multiply(self, columns: np.ndarray) -> np.ndarray:
        run, pairs = self._run, zip(self._blocks, self._spans, strict=True)
        parts = run.executor.keep(_weights, ((b, columns[slice(*span)], run) for b, span in pairs))
        (weights,) = run.executor.keep(_total, [(self._circuit, run, *parts)])
        # Unlike `map`, `keep` runs each task where its block is, even if the weights are larger.
        scores = run.executor.keep(_scores, ((block, weights, run) for block in self._blocks))
        return np.concatenate(list(run.executor.map(np.asarray, zip(scores))))


def _suits_singles(job: WindowJob, words: Words) -> bool:
    """Whether the table is too large for the cache, and no value can leave the range of float32."""
    layers = [np.concatenate([arc[2].ravel() for arc in layer]) for layer in job.form.narrowest]
    factors = [*layers, job.x.profile.max(keepdims=True)]
    digits = sum(np.abs(np.log10(np.abs(own[own != 0]))).max(initial=0) for own in factors)
    return bool(words.size > prices.CACHED_CELLS and digits < _MOST_SINGLE_DIGITS)


# A cluster names its tasks after these functions.
def _circuit(form: Form | None, words: Words, rough: bool) -> Circuit | None:
    dtype = np.float32 if rough else np.float64
    return None if form is None else Circuit(form.narrowest, words, words, dtype)


def _block(engine: Engine, x: Inputs, form: Form | None, words: Any, run: Run) -> Listed | Job:
    job = engine.job(x)
    return job.plain if form is None else Listed(job.formula.windows(job.x, form), words, run)


def _weights(block: Listed | Job, columns: np.ndarray, run: Run) -> Any:
    if isinstance(block, Job):
        return matrices.weights(block, np.ascontiguousarray(columns), run)
    return block.weights(columns[:, 0], run)


def _total(circuit: Circuit | None, run: Run, *parts: Any) -> FeatureTable | np.ndarray:
    if circuit is None:
        return matrices.running_sum(parts, run)
    return circuit(sum(parts[1:], parts[0]), run)


def _scores(block: Listed | Job, weights: FeatureTable | np.ndarray, run: Run) -> np.ndarray:
    if isinstance(block, Job):
        return matrices.scores(block, weights, run)[0]  # type: ignore[arg-type]
    return block.scores(weights, run)[:, None]  # type: ignore[arg-type]
