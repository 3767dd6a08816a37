"""The features route: what can be made from the columns of Φ, without ever holding all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import scipy.sparse

from wfst.interface import Batch, gather_ranges, jit, offsets_of

from ...runtime import progress
from ...runtime.errors import InputError
from ...runtime.run import Run, spans
from . import product
from .space import FeatureSpace, FeatureTable
from .trie_walk import Columns
from .walk import BLOCK_SIZE

CHUNK_STATES = 2**20  # inputs are walked about this many symbols at a time, to stay in cache
BYTES_PER_NONZERO = 12

Result = TypeVar("Result")


class ColumnSource(Protocol):
    def __call__(self, batch: Batch, block_size: int | None = None, /) -> Iterator[Columns]: ...


class Features(NamedTuple):
    space: FeatureSpace
    matrix: scipy.sparse.csr_array


def gram(source: ColumnSource, x: Batch, y: Batch | None, run: Run) -> np.ndarray:
    matrix = np.zeros((len(x), len(x if y is None else y)))
    # Each block costs a pass over the matrix, so a large matrix takes large blocks.
    block_size = max(BLOCK_SIZE, matrix.size // 20)
    blocks = source(x if y is None else Batch.concatenate([x, y]), block_size)
    plans = (product.Product(block, matrix.shape, y is None) for block in blocks)
    quiet = np.errstate(over="ignore", invalid="ignore")
    with progress.task("Gram matrix") as advance, quiet, run.ahead(plans) as products:
        # The system provides a page when it is first touched. One task of the product could touch
        # them all, and keep Ctrl-C and the other threads waiting.
        pages = matrix.reshape(-1)[::512]
        run.each(lambda low: pages[low : low + 4096].fill(0), range(0, len(pages), 4096))
        for planned in products:
            planned.add_to(matrix, run)
            advance(planned.block.share)
    if y is None:
        product.mirror(matrix, run)
    check_range(matrix.diagonal() if y is None else matrix)
    return matrix


def diagonal(source: ColumnSource, batch: Batch, run: Run) -> np.ndarray:
    def squares(blocks: Iterable[Columns], count: int) -> np.ndarray:
        sums = np.zeros(count)
        for block in blocks:
            _add_squares(block.rows, block.values, sums)
        return sums

    return check_range(np.concatenate(list(_by_chunk(squares, source, batch, run))))


def rows(source: ColumnSource, batch: Batch, run: Run) -> Features:
    """All of Φ. Stops as soon as it outgrows the memory budget."""
    held = 0

    def by_rows(blocks: Iterable[Columns], count: int) -> Features:
        nonlocal held
        kept = []
        for block in blocks:
            kept.append(block)
            held += len(block.rows)
            run.require(held * BYTES_PER_NONZERO, "the first part of the feature matrix")
        space = FeatureSpace.union([block.space for block in kept])
        offsets = offsets_of(np.concatenate([np.diff(block.offsets) for block in kept]))
        values = np.concatenate([block.values for block in kept])
        members = np.concatenate([block.rows for block in kept]).view(np.int32)
        by_columns: Any = (values, members, offsets.astype(_index_type(len(values))))
        return Features(space, scipy.sparse.csc_array(by_columns, (count, len(space))).tocsr())

    chunks = list(_by_chunk(by_rows, source, batch, run))
    return stack(chunks)


def stack(parts: list[Features]) -> Features:
    """The rows of all `parts` over their joint space. Empties the list, to free memory early."""
    if len(parts) == 1:
        return parts.pop()
    space = FeatureSpace.union([part.space for part in parts])
    offsets = offsets_of(np.concatenate([np.diff(part.matrix.indptr) for part in parts]))
    index_type = _index_type(offsets[-1])
    columns, values = np.empty(offsets[-1], index_type), np.empty(offsets[-1])
    end = len(values)
    while parts:
        part = parts.pop()
        begin = end - part.matrix.nnz
        columns[begin:end] = space.locate(part.space).astype(index_type)[part.matrix.indices]
        values[begin:end] = part.matrix.data
        end = begin
    shape = (len(offsets) - 1, len(space))
    return Features(
        space, scipy.sparse.csr_array((values, columns, offsets.astype(index_type)), shape)
    )


def support_sizes(source: ColumnSource, batch: Batch, run: Run) -> FeatureTable:
    """How many inputs have each feature."""

    def sizes(blocks: Iterable[Columns], count: int) -> FeatureTable:
        return FeatureTable.sum([FeatureTable(b.space, np.diff(b.offsets) * 1.0) for b in blocks])

    return FeatureTable.sum(list(_by_chunk(sizes, source, batch, run)))


def combine(source: ColumnSource, batch: Batch, coefficients: np.ndarray, run: Run) -> FeatureTable:
    """Φᵀ times a matrix with a row for each input."""
    tables, size = [], 0
    with progress.task("Feature weights") as advance:
        for block in source(batch):
            shape = (len(block.offsets) - 1, len(batch))
            by_columns = (block.values, block.rows.view(np.int32), block.offsets.astype(np.int32))
            tables.append(
                FeatureTable(block.space, scipy.sparse.csr_array(by_columns, shape) @ coefficients)
            )
            size += tables[-1].values.nbytes
            run.require(size, "the first part of the model's feature weights")
            advance(block.share)
    return FeatureTable.sum(tables)


def score(
    source: ColumnSource, batch: Batch, weights: FeatureTable, run: Run
) -> tuple[np.ndarray, np.ndarray]:
    """Φ times the weights, and K(x, x), in which features that have no weight still count."""

    def scores(blocks: Iterable[Columns], count: int) -> tuple[np.ndarray, np.ndarray]:
        sums, squares = np.zeros((count, weights.values.shape[1])), np.zeros(count)
        for block in blocks:
            _add_scores(*block[1:4], weights.space.locate(block.space), weights.values, sums)
            _add_squares(block.rows, block.values, squares)
        return sums, squares

    sums, squares = zip(*_by_chunk(scores, source, batch, run), strict=True)
    return np.concatenate(sums), check_range(np.concatenate(squares))


class StoredFeatures:
    """Φ by rows and by columns, for a solver that asks for a few rows of ΦΦᵀ at a time."""

    BYTES_EACH = 2 * BYTES_PER_NONZERO

    def __init__(self, features: Features) -> None:
        self._by_rows = features.matrix
        by_columns = features.matrix.tocsc()
        self._offsets, self._values = by_columns.indptr, by_columns.data
        self._members = by_columns.indices.astype(np.uint32)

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
            product.add_postings(full, 0, len(full), starts, postings, self._members, self._values)
            np.take(full, columns, axis=1, out=matrix[low : low + step], mode="clip")

        run.each(fill, range(0, len(rows), step))
        return check_range(matrix)


def _by_chunk(
    consume: Callable[[Iterable[Columns], int], Result],
    source: ColumnSource,
    batch: Batch,
    run: Run,
) -> Iterator[Result]:
    """What `consume` makes of the columns of each run of inputs, given how many inputs it has."""
    bounds = batch.input_bounds
    chunks = spans(bounds, min(CHUNK_STATES, batch.num_states // run.threads + 1)) or [(0, 0)]
    with progress.task("Features", batch.num_states) as advance:

        def process(span: tuple[int, int]) -> Result:
            chunk = batch if len(chunks) == 1 else batch.take(np.arange(*span))

            def blocks() -> Iterator[Columns]:
                for block in source(chunk):
                    yield block
                    advance(block.share * chunk.num_states)

            return consume(blocks(), len(chunk))

        yield from run.map(process, chunks)


def _index_type(nonzeros: int) -> type:
    return np.int32 if nonzeros < 2**31 else np.int64


def check_range(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InputError("a kernel value overflows float64; give the transducer smaller weights")
    return values


@jit(_nrt=False)
def _add_squares(rows: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for entry in range(len(rows)):
        sums[rows[entry]] += values[entry] * values[entry]


@jit(_nrt=False, fastmath={"contract"})
def _add_scores(
    offsets: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    for column in range(len(places)):
        if places[column] >= 0:
            weight = weights[places[column]]
            for entry in range(offsets[column], offsets[column + 1]):
                total, value = sums[rows[entry]], values[entry]
                for problem in range(len(weight)):
                    total[problem] += value * weight[problem]
