"""What can be made from the columns of Φ without ever holding all of them."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
import scipy.sparse

from wfst.interface import Batch, jit

from ...runtime import progress
from ...runtime.errors import InputError
from ...runtime.prices import BLOCK_BYTES, FEATURE_BYTES
from ...runtime.run import Run, spans
from ..job import Job
from . import product
from .space import FeatureTable
from .strands import without_twins
from .trie_walk import Columns, Entries
from .walk import BLOCK_SIZE

CHUNK_STATES = 2**20  # inputs are walked about this many symbols at a time, to stay in cache

Result = TypeVar("Result")
Consumer = Callable[[Iterable[Columns], range], Result]


def gram(job: Job, run: Run) -> np.ndarray:
    """ΦΦᵀ. If one walk of all the inputs would not fit, each pair of parts of them takes one."""
    x, y = job.x, job.y
    matrix = np.zeros((len(x), len(job.batches[-1])))
    room = run.room(matrix.nbytes + x.labels.nbytes)
    # Each block costs a pass over the matrix, so a large matrix takes large blocks.
    block_size = int(min(max(BLOCK_SIZE, matrix.size // 20), room / 3 / BLOCK_BYTES))
    symbols = sum(batch.num_states for batch in job.batches)
    at_once = job.symbols_at_once(symbols, room - block_size * BLOCK_BYTES)
    if at_once > 0.75 * symbols:  # a split would double the work, and the size is an estimate
        with progress.task("Gram matrix") as advance:
            return _multiply(job, matrix, block_size, run, advance)
    rows, columns = (spans(b.input_bounds, at_once / 2) for b in (x, job.batches[-1]))
    places = [p for p in itertools.product(rows, columns) if y is not None or p[1] <= p[0]]
    with progress.task("Gram matrix", len(places)) as advance:
        for row, column in places:
            same = y is None and row == column
            other = None if same else job.batches[-1].take(np.arange(*column))
            part = Job(job.formula, x.take(np.arange(*row)), other)
            tile = matrix[slice(*row), slice(*column)]
            tile[:] = _multiply(part, np.zeros(tile.shape), block_size, run, advance)
    if y is None:
        product.mirror(matrix, run)
    return matrix


def _multiply(
    job: Job, matrix: np.ndarray, block_size: int, run: Run, advance: progress.Advance
) -> np.ndarray:
    symmetric = job.y is None
    blocks = job.formula.columns(job.x if symmetric else Batch.concatenate(job.batches), block_size)
    if twins := job.formula.twins:
        blocks = (without_twins(block, twins) for block in blocks)
    planned = (product.Product(block, matrix.shape, symmetric) for block in blocks)
    with np.errstate(over="ignore", invalid="ignore"), run.ahead(planned) as products:
        # The system provides a page when it is first touched. One task of the product could touch
        # them all, and keep Ctrl-C and the other threads waiting.
        pages = matrix.reshape(-1)[::512]
        run.each(lambda low: pages[low : low + 4096].fill(0), range(0, len(pages), 4096))
        for term in products:
            term.add_to(matrix, run)
            advance(term.block.work.share)
    if symmetric:
        product.mirror(matrix, run)
    check_range(matrix.diagonal() if symmetric else matrix)
    return matrix


def diagonal(job: Job, run: Run) -> np.ndarray:
    def squares(blocks: Iterable[Columns], inputs: range) -> np.ndarray:
        sums = np.zeros(len(inputs))
        for block in blocks:
            add_squares(block.entries, sums)
        return sums

    return check_range(np.concatenate(list(by_chunk(squares, job, run))))


def support_sizes(job: Job, run: Run) -> FeatureTable:
    """How many inputs have each feature."""

    def sizes(blocks: Iterable[Columns], inputs: range) -> FeatureTable:
        return FeatureTable.chain([FeatureTable(b.space, np.diff(b.offsets) * 1.0) for b in blocks])

    return running_sum(by_chunk(sizes, job, run), run)


def weights(job: Job, coefficients: np.ndarray, run: Run) -> FeatureTable:
    """Φᵀ times a matrix with a row for each input. Stops if it outgrows the memory budget."""

    def table(blocks: Iterable[Columns], inputs: range) -> FeatureTable:
        tables, size, own = [], 0, coefficients[inputs.start : inputs.stop]
        for block in blocks:
            size += 8 * (len(block.offsets) - 1) * own.shape[1] + 9 * len(block.space.depths)
            run.require(size, "the first part of the model's feature weights")
            by_columns = (block.values, block.rows.view(np.int32), block.offsets.astype(np.int32))
            transposed = scipy.sparse.csr_array(by_columns, (len(block.offsets) - 1, len(own)))
            tables.append(FeatureTable(block.space, transposed @ own))
        return FeatureTable.chain(tables)

    # A table for each small chunk would cost more than walking them apart saves.
    total = running_sum(by_chunk(table, job, run, whole=True), run)
    run.require(total.values.nbytes, "the model's feature weights")
    return total


def scores(job: Job, table: FeatureTable, run: Run) -> tuple[np.ndarray, np.ndarray]:
    """Φ times the weights, and K(x, x), in which features that have no weight still count."""
    values = table.values
    add, known = _add_scores, values
    if scipy.sparse.issparse(values):
        add, known = _add_sparse_scores, (values.indptr, values.indices, values.data)

    def both(blocks: Iterable[Columns], inputs: range) -> tuple[np.ndarray, np.ndarray]:
        sums, squares = np.zeros((len(inputs), values.shape[1])), np.zeros(len(inputs))
        for block in blocks:
            add(block.entries, table.space.locate(block.space), known, sums)
            add_squares(block.entries, squares)
        return sums, squares

    sums, squares = zip(*by_chunk(both, job, run), strict=True)
    return np.concatenate(sums), check_range(np.concatenate(squares))


def by_chunk(
    consume: Consumer[Result], job: Job, run: Run, *, whole: bool = False, per_nonzero: float = 0
) -> Iterator[Result]:
    """What `consume` makes of the columns of each chunk of inputs, given their numbers.

    A chunk fits the processor's cache unless `whole`, and in any case its part of the budget.
    """
    batch, room = job.x, run.room() / (1 if whole else run.threads)
    wanted = batch.num_states if whole else min(CHUNK_STATES, batch.num_states // run.threads + 1)
    block_size = int(min(BLOCK_SIZE, room / 2 / BLOCK_BYTES))
    size = job.symbols_at_once(wanted, room - block_size * BLOCK_BYTES, per_nonzero)
    chunks = spans(batch.input_bounds, size) or [(0, 0)]
    with progress.task("Features", batch.num_states) as advance:

        def process(span: tuple[int, int]) -> Result:
            chunk = batch if len(chunks) == 1 else batch.take(np.arange(*span))

            def blocks() -> Iterator[Columns]:
                for block in job.formula.columns(chunk, block_size):
                    yield block
                    advance(block.work.share * chunk.num_states)

            return consume(blocks(), range(*span))

        yield from map(process, chunks) if whole else run.map(process, chunks)


def running_sum(tables: Iterable[FeatureTable], run: Run) -> FeatureTable:
    """Adds as it goes, since the tables of all chunks together can be far larger than their sum."""
    held: list[FeatureTable] = []
    for table in tables:
        held.append(table)
        if sum(2 * t.nbytes + FEATURE_BYTES * len(t.space) for t in held[1:]) > run.room():
            held = [FeatureTable.sum(held)]
    return FeatureTable.sum(held)


def check_range(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InputError("a kernel value overflows float64; give the transducer smaller weights")
    return values


@jit(_nrt=False)
def add_squares(entries: Entries, sums: np.ndarray) -> None:
    _, rows, values = entries
    for entry in range(len(rows)):
        sums[rows[entry]] += values[entry] * values[entry]


@jit(_nrt=False, fastmath={"contract"})
def _add_scores(entries: Entries, places: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    offsets, rows, values = entries
    for column in range(len(places)):
        if places[column] >= 0:
            weight = table[places[column]]
            for entry in range(offsets[column], offsets[column + 1]):
                total, value = sums[rows[entry]], values[entry]
                for problem in range(len(weight)):
                    total[problem] += value * weight[problem]


@jit(_nrt=False, fastmath={"contract"})
def _add_sparse_scores(entries: Entries, places: np.ndarray, table: Any, sums: np.ndarray) -> None:
    (offsets, rows, values), (starts, problems, weight) = entries, table
    for column, place in enumerate(places):
        if place >= 0:
            for entry in range(offsets[column], offsets[column + 1]):
                total, value = sums[rows[entry]], values[entry]
                for index in range(starts[place], starts[place + 1]):
                    total[problems[index]] += value * weight[index]
