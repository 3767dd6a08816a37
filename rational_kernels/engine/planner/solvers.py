"""Which solver trains a model soonest within the memory budget, and what it will take."""

from __future__ import annotations

import math
import shutil
import tempfile
from typing import NamedTuple

from svm.interface import LANES, Task, cache_capacity

from ...runtime import prices
from ...runtime.errors import InputError, Parameter
from ...runtime.run import Run, format_size
from ..features.costs import Cost
from ..features.held import BYTES_PER_NONZERO, InvertedIndex
from ..features.matrices import BLOCK_BYTES, CHUNK_STATES
from ..features.walk import BLOCK_SIZE
from ..tiles import Gram, tile_size

WEIGHTS_SHARE = 0.6  # of the budget; dense weights are held twice while they are put together


class Plan(NamedTuple):
    solver: str
    reason: str
    seconds: float
    peak: float  # bytes, with the inputs' encoding


class Planner:
    """The prices of training on one Gram matrix, whose kernel may have explicit features."""

    def __init__(self, gram: Gram, task: Task, run: Run, *, has_features: bool) -> None:
        self.gram, self.task, self.run, self.size = gram, task, run, len(gram.x)
        quotes = gram.quotes(run)
        walks = [quote.walk for quote in quotes if quote.route == "features" and quote.walk]
        self.walks = Cost(*map(sum, zip(*walks, [0] * len(Cost._fields), strict=True)))
        self.can_list = has_features and run.route != "reference" and all(q.walk for q in quotes)
        self.lists = self.can_list and len(walks) == len(quotes)  # even for the Gram matrix
        self.features = [quote.walk for quote in quotes if quote.walk]
        self.nonzeros = sum(walk.nonzeros for walk in self.features)
        self.width = sum(walk.features for walk in self.features)
        self.gram_seconds = sum(q.seconds for q in quotes) + prices.ENTRY * self.size**2 * gram.held

    def plan(self, solver: str, loss: str) -> Plan:
        """For `solver`, or for the quickest that fits if that is "auto"."""
        options = {"gram": self._gram, "linear": self._linear, "cache": self._cache}
        if loss == "squared_hinge":
            if solver not in ("auto", "linear"):
                wrong = Parameter("loss", loss), " needs ", Parameter("solver", "linear")
                raise InputError(*wrong, f", got {solver!r}")
            return self._linear()._replace(reason="the only one for the squared hinge")
        if solver != "auto":
            return options[solver]()._replace(reason="as asked")
        smo = self._gram() if self.gram.nbytes <= self.run.memory else None
        if self.can_list and self.feature_bytes() <= self.run.memory:
            linear = self._linear()
            if smo is None and linear.seconds < self._cache(check=False).seconds:
                return linear
            if smo and 1.1 * linear.seconds + prices.SMO_PREFERENCE < smo.seconds:
                return linear
        return smo or self._cache()

    def feature_bytes(self) -> float:
        """What the linear solver holds: Φ, and its state for the problems of one pass."""
        lanes = 1 if self.task.count == 1 else LANES
        return (
            BYTES_PER_NONZERO * self.nonzeros
            + (80 + 32 * lanes) * self.size
            + 8 * lanes * self.width
        )

    def has_room_for_weights(self, width: float, beside: float = 0) -> bool:
        """For a dense table, with that many features. If not, they are sparse or left implicit."""
        memory = self.run.memory
        return 8 * width * self.task.count <= min(WEIGHTS_SHARE * memory, memory - beside)

    def index_bytes(self) -> float:
        """Of the features that are kept for single rows of the matrix; 0 if they do not fit."""
        size = InvertedIndex.BYTES_EACH * self.walks.nonzeros
        return size if size <= self.run.memory / 2 else 0

    def row_seconds(self) -> tuple[float, float]:
        """The price of computing some rows of the matrix: for the call, and for each row."""
        walking = self.walks.gram_seconds(1)
        each = 2 * max(self.gram_seconds - walking, 0) / self.size + 1e-9
        if self.index_bytes():
            return 0, max(each, prices.PRODUCT * self.walks.shared * self.size)
        return walking, each

    def disk_seconds(self) -> float:
        """The price of writing the matrix to a temporary file, or infinity if that has no room."""
        try:
            free = shutil.disk_usage(tempfile.gettempdir()).free
        except OSError:
            free = 0
        cuts = math.ceil(self.size / math.sqrt(tile_size(self.gram, self.run.memory)))
        again = (cuts - 1) * self.walks.gram_seconds(1)  # an input is walked for each of its tiles
        seconds = self.gram_seconds + again + prices.DISK_ENTRY * self.size**2
        return seconds if 8 * self.size**2 <= free / 2 else math.inf

    def _gram(self) -> Plan:
        reason = f"the Gram matrix ({format_size(self.gram.nbytes)}) fits in memory"
        buffers = min(self._buffers(self.size), self.run.room(2 * 8 * self.size**2))
        peak = self._peak(self.gram.nbytes + buffers)
        return Plan("gram", reason, self.gram_seconds + self._smo_seconds(), peak)

    def _cache(self, *, check: bool = True) -> Plan:
        memory = self.run.memory
        rows = cache_capacity(self.size, memory) if check else max(memory / 10 / self.size, 4)
        reason = f"the Gram matrix ({format_size(self.gram.nbytes)}) exceeds the memory budget"
        call, each = self.row_seconds()
        # Without a file, most rows are wanted, and are dropped and wanted again a few times.
        by_rows = min(3, 1 + self.size / rows) * self.size * (each + 4 * call / rows)
        seconds = min(self.disk_seconds(), by_rows) + 1.5 * self._smo_seconds()
        return Plan(
            "cache",
            reason,
            seconds,
            max(memory * (rows < self.size), self._gram().peak if rows >= self.size else 0),
        )

    def _linear(self) -> Plan:
        count, held = self.task.count, self.feature_bytes()
        reason = f"the features ({format_size(held)}) train faster than the Gram matrix"
        passes = math.ceil(count / LANES) * min(1, LANES * self.task.share / 2)
        descent = prices.DESCENT if count == 1 else prices.DESCENT_IN_LANES * passes
        seconds = sum(walk.gram_seconds(0) for walk in self.features)
        seconds += (prices.ASSEMBLY + descent) * self.nonzeros + prices.WEIGHT * self.width * count
        weights = min(8 * self.width * count, self.run.memory)
        making = BYTES_PER_NONZERO * self.nonzeros + min(self._buffers(0), self.run.room())
        return Plan("linear", reason, seconds, self._peak(max(making, held + weights)))

    def _smo_seconds(self) -> float:
        """With the model's weights. A class against many others has few support vectors."""
        count, share = self.task.count, self.task.share
        steps = prices.SMO * (share * self.size) ** 2 * count ** (0.7 if share == 1 else 1)
        weights = self.walks.seconds + prices.WEIGHT * (self.nonzeros / 5 + self.width) * count
        return steps + prices.WALK_SET_UP * count + weights * self.lists

    def _buffers(self, at_once: int) -> float:
        """Of the largest walk, of all the inputs if `at_once` and otherwise of one chunk."""
        symbols = max((e.job(x).x.num_states for e, x, _ in self.gram.terms), default=0)
        share = 1 if at_once else min(1, CHUNK_STATES / (symbols + 1))
        block = max(BLOCK_SIZE, at_once**2 / 20)
        sizes = (share * w.room + BLOCK_BYTES * min(block, w.nonzeros) for w in self.features)
        return max(sizes, default=0)

    def _peak(self, solving: float) -> float:
        batches = {engine.reading: engine.job(x).x for engine, x, _ in self.gram.terms}
        weights = min(2 * 8 * self.width * self.task.count, self.run.memory) * self.lists
        return max(solving, weights) + sum(batch.labels.nbytes for batch in batches.values())
