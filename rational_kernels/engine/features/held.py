"""Φ held whole, by rows: for the linear solver, the vectorizer and single rows of ΦΦᵀ."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from wfst.interface import gather_ranges, jit, offsets_of

from ...runtime.prices import NONZERO_BYTES
from ...runtime.run import Run, release_freed_memory
from ..job import Job
from . import product
from .matrices import add_squares, by_chunk, check_range
from .space import FeatureSpace, FeatureTable
from .trie_walk import Columns, Entries
from .walk import BLOCK_SIZE


class Chunk(NamedTuple):
    """The features of some consecutive inputs, still by columns."""

    space: FeatureSpace
    blocks: list[Entries]
    sizes: np.ndarray  # these two for each input: how many features it has, and K(x, x)
    squares: np.ndarray


class FeatureMatrix(NamedTuple):
    spaces: list[FeatureSpace]  # one for each term
    matrix: scipy.sparse.csr_array


def chunks(job: Job, run: Run) -> list[Chunk]:
    """All of Φ. Stops as soon as it outgrows the memory budget."""
    held = 0

    def keep(blocks: Iterable[Columns], inputs: range) -> Chunk:
        nonlocal held
        spaces, kept, sizes, squares = [], [], np.zeros(len(inputs), int), np.zeros(len(inputs))
        for block in blocks:
            held += len(block.rows)
            run.require(held * NONZERO_BYTES, "the first part of the feature matrix")
            spaces.append(block.space)
            kept.append(block.entries._replace(offsets=block.offsets.astype(np.int32)))
            sizes += np.bincount(block.rows, minlength=len(inputs))
            add_squares(block.entries, squares)
        return Chunk(FeatureSpace.chain(spaces), kept, sizes, check_range(squares))

    return list(by_chunk(keep, job, run, per_nonzero=NONZERO_BYTES))


def assemble(
    terms: list[list[Chunk]], scales: np.ndarray, run: Run, known: Sequence[FeatureSpace] = ()
) -> FeatureMatrix:
    """The terms' features side by side, each row of each term times its entry of `scales`.

    With `known` spaces, other features are left out. Chunks are emptied as they are copied, from
    the first rows to the last, so that Φ is never held twice.
    """
    spaces = list(known) or [FeatureSpace.union([chunk.space for chunk in term]) for term in terms]
    lefts = offsets_of([len(space) for space in spaces])
    sizes = np.stack([np.concatenate([chunk.sizes for chunk in term]) for term in terms], axis=1)
    starts = offsets_of(sizes.ravel())
    places = starts[:-1].reshape(sizes.shape).T.copy()
    index_type = np.int32 if max(starts[-1], lefts[-1]) < 2**31 else np.int64
    out = np.empty(starts[-1], index_type), np.empty(starts[-1])
    is_large = starts[-1] * NONZERO_BYTES > run.room()

    def copy(task: tuple[int, int, int]) -> None:
        top, term, number = task
        chunk, first = terms[term][number], 0
        terms[term][number] = None  # type: ignore[call-overload]
        found = spaces[term].locate(chunk.space)
        columns = np.where(found < 0, -1, found + index_type(lefts[term]))
        for block in chunk.blocks:
            _transpose(block, columns[first:], scales[term, top:], places[term, top:], out)
            first += len(block.offsets) - 1
        chunk.blocks.clear()
        if is_large:
            release_freed_memory()

    tasks = [
        (int(top), term, number)
        for term, own in enumerate(terms)
        for number, top in enumerate(offsets_of([len(chunk.sizes) for chunk in own])[:-1])
    ]
    run.each(copy, sorted(tasks))
    offsets = starts[:: len(terms)].astype(index_type)
    matrix = scipy.sparse.csr_array((out[1], out[0], offsets), (len(sizes), lefts[-1]))
    if known:
        matrix.eliminate_zeros()
    return FeatureMatrix(spaces, matrix)


def whole(job: Job, run: Run) -> FeatureMatrix:
    return assemble([chunks(job, run)], np.ones((1, len(job.x))), run)


def sparse_weights(job: Job, coefficients: scipy.sparse.csr_array, run: Run) -> FeatureTable:
    """Φᵀ times a sparse matrix. A few of its columns tell whether the result will fit."""
    (space,), matrix = whole(job, run)
    matrix, few = matrix.T.tocsr(), coefficients[:, :: 1 + coefficients.shape[1] // 16]
    nonzeros = (matrix @ few).nnz * coefficients.shape[1] / few.shape[1]
    run.require(NONZERO_BYTES * (matrix.nnz + nonzeros), "the model's feature weights")
    return FeatureTable(space, matrix @ coefficients)


class InvertedIndex:
    """Φ by rows and by columns, for a solver that asks for a few rows of ΦΦᵀ at a time."""

    def __init__(self, job: Job, run: Run) -> None:
        self._by_rows = whole(job, run).matrix
        by_columns = self._by_rows.tocsc()
        self._offsets, self._values = by_columns.indptr, by_columns.data
        self._members = by_columns.indices.astype(np.int32, copy=False).view(np.uint32)

    def block(self, rows: np.ndarray, columns: np.ndarray, run: Run) -> np.ndarray:
        count = self._by_rows.shape[0]
        matrix = np.empty((len(rows), len(columns)))
        step = max(1, BLOCK_SIZE // count)

        def fill(low: int) -> None:
            entries, starts = gather_ranges(self._by_rows.indptr, rows[low : low + step])
            features = self._by_rows.indices[entries]
            postings = np.empty(len(entries), product.POSTING)
            postings["low"], postings["high"] = self._offsets[features], self._offsets[features + 1]
            postings["value"] = self._by_rows.data[entries]
            full = np.zeros((len(starts) - 1, count))
            index = product.Index(starts, postings, self._members, self._values)
            product.add_postings(full, 0, len(full), index)
            np.take(full, columns, axis=1, out=matrix[low : low + step], mode="clip")

        run.each(fill, range(0, len(rows), step))
        return check_range(matrix)


@jit(_nrt=False)
def _transpose(
    entries: Entries, columns: np.ndarray, scales: np.ndarray, places: np.ndarray, out: Any
) -> None:
    """Append each entry to its row. One whose column is -1 becomes a zero."""
    offsets, rows, values = entries
    for column in range(len(offsets) - 1):
        target, kept = max(columns[column], 0), columns[column] >= 0
        for entry in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
            row = rows[entry]
            place = np.uint64(places[row])
            places[row] += 1
            out[0][place], out[1][place] = target, values[entry] * scales[row] * kept
