"""The explicit features of a whole kernel: those of its leaves, side by side and scaled."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from wfst import Mark
from wfst.interface import jit, offsets_of

from ..engine.blocks import over_blocks
from ..engine.features import matrices as features
from ..engine.features.space import FeatureSpace, FeatureTable
from ..inputs.collection import Inputs
from ..inputs.preprocessing import check_comparable
from ..kernels.base import Kernel
from ..kernels.factored import FactoredKernel
from ..runtime.errors import InputError
from ..runtime.run import Run


class FeatureMatrix(NamedTuple):
    spaces: list[FeatureSpace]  # one for each leaf
    matrix: scipy.sparse.csr_array


class FeatureMap:
    """Φ for a fitted kernel. A linear function of Φ is a FeatureTable for each leaf."""

    def __init__(self, kernel: Kernel) -> None:
        named = kernel._leaves()
        if named is None:
            raise InputError(
                f"{' '.join(repr(kernel).split()):.120} has no explicit features: only T∘T⁻¹ "
                "kernels and their sums, multiples and normalisations do"
            )
        self.kernel = kernel
        self.leaf_names = [name for name, _ in named]
        self.leaves: list[FactoredKernel] = [leaf for _, leaf in named]

    def nonzeros(self, x: Inputs, *, forced: bool) -> int | None:
        """About how large Φ is, or None if the kernel is better computed without it."""
        costs = [leaf._feature_cost(x, forced=forced) for leaf in self.leaves]
        return int(sum(cost.nonzeros for cost in costs if cost)) if all(costs) else None

    def kinds(self, x: Inputs) -> list[list[str]]:
        """What each leaf finds the inputs to be made of, for `check_kinds`."""
        return [sorted(leaf._preprocessing.kinds(x)) for leaf in self.leaves]

    def check_kinds(self, x: Inputs, trained_on: Sequence[Sequence[str]]) -> None:
        for now, then in zip(self.kinds(x), trained_on, strict=True):
            check_comparable([*now, *then])

    def matrix(self, x: Inputs, run: Run, spaces: Sequence[FeatureSpace] = ()) -> FeatureMatrix:
        """Φ, over the given spaces if any. Features outside them still count in the norms."""
        parts = [_rows(leaf, x, run) for leaf in self.leaves]
        diagonals = np.zeros((len(parts), len(x)))
        for part, diagonal in zip(parts, diagonals, strict=True):
            _square_rows(part.matrix.indptr, part.matrix.data, diagonal)
        scales = self.kernel._leaf_scales(features.check_range(diagonals))
        for part, scale in zip(parts, scales, strict=True):
            _scale_rows(part.matrix.indptr, part.matrix.data, scale)
        if spaces:
            parts = [_restrict(part, space) for part, space in zip(parts, spaces, strict=True)]
        matrices = [part.matrix for part in parts]
        matrix = matrices[0] if len(parts) == 1 else scipy.sparse.hstack(matrices, format="csr")
        return FeatureMatrix([part.space for part in parts], matrix)

    def scales(self, x: Inputs, run: Run) -> np.ndarray:
        """Each leaf's factor for each input."""
        return self.kernel._leaf_scales(np.stack([leaf._diagonal(x, run) for leaf in self.leaves]))

    def combine(
        self, x: Inputs, chosen: np.ndarray, coefficients: np.ndarray, run: Run
    ) -> list[FeatureTable]:
        """Σ coefficients[i] Φ(x[chosen[i]]), one column for each column of `coefficients`."""
        return [
            features.combine(
                leaf._columns, leaf._batch(x[chosen]), coefficients * own[:, None], run
            )
            for leaf, own in zip(self.leaves, self.scales(x, run)[:, chosen], strict=True)
        ]

    def score(self, x: Inputs, weights: Sequence[FeatureTable], run: Run) -> np.ndarray:
        """Φ(x) times the weights, in one pass over each leaf's features."""
        pairs = zip(self.leaves, weights, strict=True)
        sums, diagonals = zip(
            *(features.score(leaf._columns, leaf._batch(x), table, run) for leaf, table in pairs),
            strict=True,
        )
        scales = self.kernel._leaf_scales(np.stack(diagonals))
        terms = (part * scale[:, None] for part, scale in zip(sums, scales, strict=True))
        return functools.reduce(np.add, terms)

    def names(
        self, leaf: int, space: FeatureSpace, columns: Sequence[int] | None = None
    ) -> list[str]:
        """Characters are joined by nothing and words by spaces; a sum adds the term's name."""
        letters = all(
            isinstance(s, Mark) or (isinstance(s, str) and len(s) == 1) for s in space.table.symbols
        )
        separator = "" if letters and self.leaves[leaf].tokens == "chars" else " "
        prefix = f"{self.leaf_names[leaf]}__" if len(self.leaves) > 1 else ""
        return [prefix + name for name in space.names(separator, columns)]


def fit_kernel(kernel: Kernel, x: Inputs, y: Any, run: Run) -> None:
    """`kernel._fit`. A cluster counts for IDF weights, if a feature kernel learns nothing else."""
    learners = [part for part in kernel._walk() if part._learned]
    leaves = [leaf for _, leaf in kernel._leaves() or ()]
    if run.cluster is None or not len(x) or learners != leaves:
        kernel._fit(x, y, run)
        return
    for leaf in leaves:
        if leaf.idf:
            leaf._batch(x[:1])  # reads all of x
            count, shared = FactoredKernel._support_sizes, run.cluster.share(leaf)
            parts = over_blocks(count, shared, x, run, "IDF weights")
            leaf._learn_idf(FeatureTable.sum(list(parts)), len(x))


def _rows(leaf: FactoredKernel, x: Inputs, run: Run) -> features.Features:
    if run.cluster is None or not len(x):
        return features.rows(leaf._columns, leaf._batch(x), run)
    leaf._batch(x[:1])  # reads all of x
    parts, held = [], 0
    for part in over_blocks(_rows, run.cluster.share(leaf), x, run, "Features"):
        parts.append(part)
        held += part.matrix.nnz
        run.require(held * features.BYTES_PER_NONZERO, "the first part of the feature matrix")
    return features.stack(parts)


def split_weights(spaces: Sequence[FeatureSpace], weights: np.ndarray) -> list[FeatureTable]:
    """Rows of weights for all columns of Φ, as a table for each leaf."""
    parts = np.split(weights, np.cumsum([len(space) for space in spaces])[:-1])
    return [FeatureTable(space, part) for space, part in zip(spaces, parts, strict=True)]


def _restrict(part: features.Features, space: FeatureSpace) -> features.Features:
    matrix = part.matrix
    columns = space.locate(part.space).astype(matrix.indices.dtype)[matrix.indices]
    kept = columns >= 0
    offsets = offsets_of(kept)[matrix.indptr].astype(matrix.indptr.dtype)
    arrays = matrix.data[kept], columns[kept], offsets
    return features.Features(space, scipy.sparse.csr_array(arrays, (matrix.shape[0], len(space))))


@jit(_nrt=False)
def _square_rows(offsets: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(sums)):
        for entry in range(offsets[row], offsets[row + 1]):
            sums[row] += values[entry] * values[entry]


@jit(_nrt=False)
def _scale_rows(offsets: np.ndarray, values: np.ndarray, scales: np.ndarray) -> None:
    for row in range(len(scales)):
        for entry in range(offsets[row], offsets[row + 1]):
            values[entry] *= scales[row]
