"""The definition itself: K(x, y) is the total weight of x ∘ U ∘ y. One composition per pair."""

import numpy as np

from wfst import Fst, compose, total_weight

from ..runtime import progress
from ..runtime.run import Run
from .job import Job
from .pairwise.matrices import finish


def gram(job: Job, run: Run) -> np.ndarray:
    heads, tails = _halves(job)
    matrix = np.zeros((len(heads), len(tails)))
    triangle = job.formula.squared and job.y is None
    with progress.task("Gram matrix", matrix.size) as advance:
        for i, head in enumerate(heads):
            for j in range(i + 1 if triangle else len(tails)):
                matrix[i, j] = total_weight(compose(head, tails[j]))
            advance(2 * i + 1 if triangle else len(tails))
    return finish(matrix + np.tril(matrix, -1).T if triangle else matrix, log=job.formula.log)


def diagonal(job: Job, run: Run) -> np.ndarray:
    values = [total_weight(compose(*pair)) for pair in zip(*_halves(job), strict=True)]
    return finish(np.array(values, float), log=job.formula.log)


def _halves(job: Job) -> tuple[list[Fst], list[Fst]]:
    """x ∘ T for each x, and T⁻¹ ∘ y for each y; or x ∘ U, and y."""
    transducer, x, y = job.formula.transducer, job.x, job.batches[-1]
    heads = [compose(x.acceptor(i), transducer).trim() for i in range(len(x))]
    tails, inverse = [y.acceptor(j) for j in range(len(y))], transducer.inverse()
    return heads, [compose(inverse, a).trim() for a in tails] if job.formula.squared else tails
