"""Products Kα with neither K nor Φ held, for the solver that needs no more.

A product is `weights` and then `scores`. The inputs are divided into blocks that stay with the
executor, so on a cluster only coefficients and scores pass through the client, and only weights
pass between workers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..inputs.collection import Inputs
from ..runtime import progress
from ..runtime.run import Run
from .engine import Engine, blocks_of
from .features import matrices
from .features.space import FeatureTable
from .job import Job
from .windows.circuit import Circuit, Words
from .windows.form import Form
from .windows.tables import Listed


class Term(NamedTuple):
    """One kernel of a sum: scale(x) · K(x, y) · scale(y)."""

    engine: Engine
    x: Inputs
    scale: np.ndarray
    words: Words | None  # of its table; without one it walks the features for each product


class Products:
    def __init__(self, terms: Sequence[Term], run: Run) -> None:
        self._terms = [(term.scale[:, None], _Multiplier(term, run)) for term in terms]

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        with progress.reporting(None):  # the solver's own bar covers its products
            terms = (scale * own(scale * columns) for scale, own in self._terms)
            return sum(terms, np.zeros(columns.shape))


class _Multiplier:
    def __init__(self, term: Term, run: Run) -> None:
        (engine, x, _, words), executor = term, run.executor
        windows = None if words is None else engine.job(x).windows
        form = None if windows is None else windows.form
        self._run, self._is_tabled = run, form is not None
        (self._circuit,) = executor.keep(_circuit, [(form, words)])
        # Each block sends and receives all the weights, so there is only one for each worker.
        self._spans = blocks_of(x, lambda total: total / executor.workers)
        blocks = (x if len(self._spans) == 1 else x[slice(*span)] for span in self._spans)
        self._blocks = executor.keep(_block, ((engine, own, form, words, run) for own in blocks))

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        if self._is_tabled and columns.shape[1] > 1:
            return np.hstack([self(column[:, None]) for column in columns.T])
        run, pairs = self._run, zip(self._blocks, self._spans, strict=True)
        parts = run.executor.keep(_weights, ((b, columns[slice(*span)], run) for b, span in pairs))
        (weights,) = run.executor.keep(_total, [(self._circuit, run, *parts)])
        # Unlike `map`, `keep` runs each task where its block is, even if the weights are larger.
        scores = run.executor.keep(_scores, ((block, weights, run) for block in self._blocks))
        return np.concatenate(list(run.executor.map(np.asarray, zip(scores))))


# A cluster names its tasks after these functions.
def _circuit(form: Form | None, words: Words) -> Circuit | None:
    return None if form is None else Circuit(form.narrowest, words, words)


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
