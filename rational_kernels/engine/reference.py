"""The definition itself: K(x, y) is the total weight of x ∘ U ∘ y. One composition per pair."""

import numpy as np

from wfst import Fst, compose, total_weight
from wfst.interface import Batch

from ..runtime import progress


def gram(left: Fst, right: Fst | None, x: Batch, y: Batch | None, *, symmetric: bool) -> np.ndarray:
    """U is left ∘ right, or `left` alone."""
    heads = [compose(x.acceptor(i), left).trim() for i in range(len(x))]
    tails = _tails(right, x if y is None else y)
    matrix = np.zeros((len(heads), len(tails)))
    triangle = symmetric and y is None
    with progress.task("Gram matrix", matrix.size) as advance:
        for i, head in enumerate(heads):
            for j in range(i + 1 if triangle else len(tails)):
                matrix[i, j] = total_weight(compose(head, tails[j]))
            advance(2 * i + 1 if triangle else len(tails))
    return matrix + np.tril(matrix, -1).T if triangle else matrix


def diagonal(left: Fst, right: Fst | None, x: Batch) -> np.ndarray:
    heads = (compose(x.acceptor(i), left).trim() for i in range(len(x)))
    pairs = zip(heads, _tails(right, x), strict=True)
    return np.array([total_weight(compose(head, tail)) for head, tail in pairs], float)


def _tails(right: Fst | None, y: Batch) -> list[Fst]:
    acceptors = [y.acceptor(j) for j in range(len(y))]
    return acceptors if right is None else [compose(right, a).trim() for a in acceptors]
