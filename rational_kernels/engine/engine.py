"""The front door: one object, made from a transducer, that answers questions about inputs."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from wfst import SizeLimitError
from wfst.interface import Arrays, offsets_of

from ..inputs.collection import Inputs
from ..inputs.preprocessing import Preprocessing, check_comparable, check_reads
from ..runtime import prices, progress
from ..runtime.errors import InputError, Parameter
from ..runtime.run import Run, spans
from . import tabled
from .features import held, matrices
from .features.space import FeatureTable
from .job import Formula, Job
from .planner.routes import ROUTES, SHORTCUTS, Quote, choose, features_quote
from .weight_range import has_only_light_paths
from .windows.counts import WindowCounts

_MOST_SYMBOLS = 2**20  # in a block that crosses a network

Result = TypeVar("Result")
Weights = FeatureTable | WindowCounts  # a linear function of an input, for each of some problems


class Engine:
    """Computes `formula` on inputs that are read by `reading`, by the route that is quickest."""

    def __init__(self, formula: Formula, reading: Preprocessing) -> None:
        self.formula, self.reading = formula, reading
        fst = Arrays.of(formula.transducer)
        sides = [fst.ilabels] if formula.squared else [fst.ilabels, fst.olabels]
        self._reads = [[fst.table.labels[i] for i in np.unique(ids).tolist()] for ids in sides]
        # Inputs remember their K(x, x) under this key, which does not keep the engine alive.
        self._key = object()
        # An entry lasts as long as its inputs do. A job is kept for the sample that it has taken.
        self._jobs: WeakKeyDictionary[Inputs, Job] = WeakKeyDictionary()
        self._indexes: WeakKeyDictionary[Inputs, held.InvertedIndex | None] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.formula, self.reading)

    def encode(self, x: Inputs, y: Inputs | None = None) -> None:
        """Tokenise the collections that x and y are part of, and check that symbols can meet."""
        written = self.reading.encode_whole(x if y is None else y)
        check_comparable(kinds := self.reading.encode_whole(x) | written)
        for labels, present in zip(self._reads, (kinds, written), strict=False):
            check_reads(labels, present)
        for inputs in (x, y or x) if self.formula.position_weights is not None else ():
            if inputs.root.encodings[self.reading].batch.graph is not None:
                cause = " is for strings and token lists; a lattice has no middle"
                raise InputError(Parameter("position_weights"), cause)

    def job(self, x: Inputs, y: Inputs | None = None) -> Job:
        self.encode(x, y)
        if y is not None:
            return Job(self.formula, x.encoded(self.reading).batch, y.encoded(self.reading).batch)
        if x not in self._jobs:
            self._jobs[x] = Job(self.formula, x.encoded(self.reading).batch)
        return self._jobs[x]

    def cost(self, x: Inputs, y: Inputs | None, run: Run) -> Quote:
        """The route that `gram` takes and its price. An upper bound will do if it is small."""
        job = self.job(x, y)
        quote = choose(job, run)
        # The bounds of several terms may add up, and must not get a job refused.
        is_large = quote.walk is not None and quote.walk.index_bytes > run.memory / 8
        if not (is_large or (quote.route == "features" and quote.seconds > prices.BRIEF)):
            return quote
        walk = job.sample(max(prices.SAMPLING_SHARE * quote.seconds, prices.BRIEF * is_large))
        return features_quote(job, walk) if quote.route == "features" else quote._replace(walk=walk)

    def gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        """A new matrix of K(x, y), where y is x if it is None."""
        if y is not None and x.root is y.root and (index := self._index(x, y, run)):
            return index.block(x.indices, y.indices, run)
        job = self.job(x, y)
        route, seconds, _ = choose(job, run)
        run = run.announce(seconds, "the Gram matrix")
        matrix: np.ndarray = ROUTES[route].gram(job if route in SHORTCUTS else job.plain, run)
        if y is None and (x is x.root or not x.root.reused):
            x.numbers((self._key, run.route), lambda _: matrix.diagonal().copy())
        return matrix

    def diagonal(self, x: Inputs, run: Run, *, on_executor: bool = False) -> np.ndarray:
        """K(x, x), which is remembered, so the caller must not write to it."""

        def compute(inputs: Inputs) -> Any:
            if not on_executor or run.executor.workers == 1:
                return _norms(self, inputs, run)
            return np.concatenate(list(over_blocks(_norms, self, inputs, run, "Self-similarities")))

        return x.numbers((self._key, run.route), compute)

    def columns(self, x: Inputs, run: Run) -> list[held.Chunk]:
        """All of Φ, for `held.assemble`."""
        self.encode(x)
        chunks: list[held.Chunk] = []
        for own in over_blocks(_rows, self, x, run, "Features"):
            chunks += own
            size = prices.NONZERO_BYTES * sum(int(chunk.sizes.sum()) for chunk in chunks)
            run.require(size, "the first part of the feature matrix")
        return chunks

    def support_sizes(self, x: Inputs, run: Run) -> FeatureTable:
        """How many of the inputs have each feature."""
        self.encode(x)
        plain = Engine(replace(self.formula, rescale=None, idf=False), self.reading)
        return matrices.running_sum(over_blocks(_support_sizes, plain, x, run, "IDF weights"), run)

    def weights(self, x: Inputs, coefficients: Any, run: Run) -> FeatureTable:
        """Φᵀ times a matrix with a row for each input. The result is sparse if that is."""
        multiply = matrices.weights if isinstance(coefficients, np.ndarray) else held.sparse_weights
        return multiply(self.job(x).plain, coefficients, run)

    def window_counts(self, x: Inputs, coefficients: np.ndarray, run: Run) -> WindowCounts:
        """The same function as a table of windows, for a job that has one."""
        job = self.job(x).windows
        assert job is not None and job.can_list
        return WindowCounts.of(job.form, job.x, job.listed(run)[0], coefficients, run)

    def scores(self, x: Inputs, weights: Weights, run: Run) -> tuple[np.ndarray, np.ndarray]:
        """Φ times the weights, and K(x, x)."""
        if isinstance(weights, FeatureTable):
            return matrices.scores(self.job(x).plain, weights, run)
        return tabled.scores(self.job(x), weights, run), self.diagonal(x, run)

    def is_below(self, x: Inputs, limit: float) -> np.ndarray:
        """For each input, whether K(x, x) has terms, and all of them are below `limit`."""
        transducer, squared = self.formula.transducer, self.formula.squared
        light = has_only_light_paths(transducer, self.job(x).x, limit, squared=squared)
        return light & (not self.formula.log)

    def _index(self, x: Inputs, y: Inputs, run: Run) -> held.InvertedIndex | None:
        """The features of a prepared collection, if they fit and give this block soonest."""
        root = x.root
        if not root.reused:
            return None
        route, _, walk = self.cost(root, None, run)
        if route != "features" or walk is None:
            return None
        pairs, share = len(x) * len(y), (len(x) + len(y)) / len(root)
        afresh = share * walk.gram_seconds(pairs / share)
        if prices.PRODUCT * walk.shared * len(x) * len(root) > afresh:
            return None
        if root not in self._indexes and walk.index_bytes <= min(run.room(0), run.memory):
            self._indexes[root] = None
            with suppress(SizeLimitError):  # the size was an estimate
                self._indexes[root] = held.InvertedIndex(self.job(root).plain, run)
        return self._indexes.get(root)


def over_blocks(
    function: Callable[[Any, Inputs, Run], Result],
    value: Any,
    x: Inputs,
    run: Run,
    doing: str,
    key: Any = None,
) -> Iterator[Result]:
    """`function(value, block, run)` on the executor, for consecutive blocks of encoded inputs.

    Errors and warnings about inputs came with their encoding, so they do not depend on the blocks.
    """
    cuts = blocks_of(x, lambda total: run.executor.task_size(total, _MOST_SYMBOLS))
    blocks = [x[low:high] for low, high in cuts] if len(cuts) > 1 else [x]
    shared = run.executor.share(value, key=key)
    results = run.executor.map(function, ((shared, block, run) for block in blocks))
    with closing(results), progress.task(doing, len(blocks)) as advance:
        for result in results:
            advance(1)
            yield result


def blocks_of(x: Inputs, size: Callable[[float], float]) -> list[tuple[int, int]]:
    """Spans of encoded inputs, each with about `size(total)` of their total number of symbols."""
    sizes = np.ones(len(x), np.int64)
    for batch, _ in x.root.encodings.values():
        sizes = np.maximum(sizes, np.diff(batch.input_bounds)[x.indices])
    return spans(offsets_of(sizes), size(sizes.sum()))


# A cluster names its tasks after these functions.
def _norms(engine: Engine, x: Inputs, run: Run) -> Any:
    route = choose(job := engine.job(x), run, diagonal=True).route
    return ROUTES[route].diagonal(job if route in SHORTCUTS else job.plain, run)


def _rows(engine: Engine, x: Inputs, run: Run) -> list[held.Chunk]:
    return held.chunks(engine.job(x).plain, run)


def _support_sizes(engine: Engine, x: Inputs, run: Run) -> FeatureTable:
    return matrices.support_sizes(engine.job(x).plain, run)
