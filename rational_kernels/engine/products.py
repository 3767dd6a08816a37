"""Products Kα with neither K nor Φ held, for the solver that needs no more.

A product is `weights` and then `scores`. The inputs are divided into blocks that stay with the
executor, so on a cluster only coefficients and weights move.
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
        self._run, self._circuit, form = run, None, None
        if words is not None and (windows := engine.job(x).windows) is not None:
            form = windows.form
            self._circuit = Circuit(form.narrowest, words, words)
        # Each block sends and receives all the weights, so there is only one for each worker.
        self._spans = blocks_of(x, lambda total: total / executor.workers)
        blocks = (x if len(self._spans) == 1 else x[slice(*span)] for span in self._spans)
        self._blocks = executor.keep(_block, ((engine, own, form, words, run) for own in blocks))

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        if self._circuit is not None and columns.shape[1] > 1:
            return np.hstack([self(column[:, None]) for column in columns.T])
        run, pairs = self._run, zip(self._blocks, self._spans, strict=True)
        parts = run.executor.map(_weights, ((b, columns[slice(*span)], run) for b, span in pairs))
        weights: Any
        if self._circuit is None:
            weights = matrices.running_sum(parts, run)
        else:
            weights = next(parts)
            for part in parts:
                weights += part
            weights = self._circuit(weights, run)
        shared = run.executor.share(weights)
        tasks = ((block, shared, run) for block in self._blocks)
        return np.concatenate(list(run.executor.map(_scores, tasks)))


# A cluster names its tasks after these functions.
def _block(engine: Engine, x: Inputs, form: Form | None, words: Any, run: Run) -> Listed | Job:
    job = engine.job(x)
    return job.plain if form is None else Listed(job.formula.windows(job.x, form), words, run)


def _weights(block: Listed | Job, columns: np.ndarray, run: Run) -> Any:
    if isinstance(block, Job):
        return matrices.weights(block, np.ascontiguousarray(columns), run)
    return block.weights(columns[:, 0], run)


def _scores(block: Listed | Job, weights: FeatureTable | np.ndarray, run: Run) -> np.ndarray:
    if isinstance(block, Job):
        return matrices.scores(block, weights, run)[0]  # type: ignore[arg-type]
    return block.scores(weights, run)[:, None]  # type: ignore[arg-type]
