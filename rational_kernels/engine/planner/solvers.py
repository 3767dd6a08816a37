"""Which solver trains a model soonest within the memory budget, and what it will take."""

import functools
import math
from dataclasses import replace
from typing import NamedTuple

from svm.interface import LANES, SEARCH_BYTES, Task

from ...runtime import prices
from ...runtime.errors import InputError, Parameter
from ...runtime.run import Run, format_size
from ..features.costs import Cost
from ..features.matrices import BLOCK_SIZE, CHUNK_STATES
from ..tiles import Gram
from .products import ProductPrice, keeps_table, product_price


class Plan(NamedTuple):
    solver: str
    reason: str
    seconds: float
    peak: float  # bytes, with the inputs' encoding
    has_fallback: bool = False  # SMO may take over


class Planner:
    """The prices of training on one Gram matrix, whose kernel may have explicit features."""

    def __init__(
        self,
        gram: Gram,
        task: Task,
        run: Run,
        *,
        has_features: bool,
        is_sum: bool = False,
        C: float = 1.0,
    ) -> None:
        """`is_sum` says that K is a sum of scaled terms. C is for a K(x, x) of 1."""
        self.gram, self.task, self.run, self.size = gram, task, run, len(gram.x)
        self._is_sum, self._C = is_sum, C
        self._quotes = quotes = gram.quotes(run)
        # The costs of walking each term of the kernel, and those terms whose Gram matrix does so.
        self._terms = [q.walk for q in quotes if q.walk]
        self._gram_terms = [q.walk for q in quotes if q.walk and q.route == "features"]
        self.features, self._gram_walks = Cost.total(self._terms), Cost.total(self._gram_terms)
        self._has_features = has_features and len(self._terms) == len(quotes)
        # The model gets weights if the Gram matrix takes the features too, or if they cost little.
        extra = self.features.seconds - self._gram_walks.seconds
        self.makes_weights = self._has_features and extra < prices.BRIEF
        self._walking = self._gram_walks.gram_seconds(1) if self._gram_terms else 0
        self._gram_seconds = sum(q.seconds for q in quotes) + prices.ENTRY * gram.nbytes / 8

    def plan(self, solver: str, loss: str) -> Plan:
        """For `solver`, or for the quickest that fits if that is "auto"."""
        if loss == "squared_hinge" and solver in ("gram", "cache"):
            wrong = Parameter("loss", loss), " needs ", Parameter("solver", "linear"), " or "
            raise InputError(*wrong, Parameter("solver", "operator"), f", got {solver!r}")
        options = {"gram": self._gram, "linear": self._linear, "cache": self._cache}
        if solver != "auto":
            plan = options[solver]() if solver in options else self._operator(loss)
            if plan.seconds == math.inf and solver == "operator":
                raise InputError(
                    Parameter("solver", solver),
                    " needs explicit features, or a symmetric window whose table fits the memory "
                    "budget, in each term of a sum; for this kernel use ",
                    Parameter("solver", "cache"),
                )
            return plan._replace(reason="as asked")
        fits = self._has_features and self._linear_bytes() <= self.run.memory
        if loss == "squared_hinge":
            best, margin = self._linear(), prices.OPERATOR_MARGIN * fits
        else:
            best, margin = self.smo(), prices.OPERATOR_MARGIN
            if (
                fits
                and (linear := self._linear()).seconds + prices.BRIEF * (best.solver == "gram")
                < best.seconds
            ):
                best = linear._replace(has_fallback=True)
        if best.seconds > margin * prices.PRODUCTS * prices.SEARCH:
            operator = self._operator(loss)
            if (
                operator.seconds < (best.seconds / margin if margin else math.inf)
                and self._operator_bytes() <= self.run.memory
            ):
                return operator
        return best

    @property
    def width(self) -> int:
        """How many problems share each of the operator solver's products."""
        room = self.run.memory / 3 / (SEARCH_BYTES * self.size * self.task.share + 1)
        return max(1, min(LANES, self.task.count, int(room)))

    @functools.cached_property
    def products(self) -> list[ProductPrice]:
        pairs = zip(self.gram.terms, self._quotes, strict=True)
        return [product_price(e, x, quote.walk, self.width, self.run) for (e, x, _), quote in pairs]

    def tabled(self, solver: str) -> list[bool]:
        """For each term, whether the model holds it as a table. Empty if none, or if it cannot."""
        terms = self.gram.terms if self._is_sum else []
        run = replace(self.run, memory=self.run.memory // max(len(terms), 1))
        tabled = [keeps_table(engine, x, self.task.count, run) for engine, x, _ in terms]
        others = [quote for quote, own in zip(self._quotes, tabled, strict=False) if not own]
        is_listed = [
            q.walk
            and (
                solver in ("linear", "operator")
                or q.route == "features"
                or q.walk.seconds < prices.BRIEF
            )
            for q in others
        ]
        return tabled if any(tabled) and all(is_listed) else []

    def smo(self) -> Plan:
        return self._gram() if self.gram.nbytes <= self.run.memory else self._cache()

    def has_room_for_weights(self, width: float, beside: float = 0) -> bool:
        """For a dense table, with that many features. If not, they are sparse or left implicit."""
        room = min(prices.WEIGHTS_SHARE * self.run.memory, self.run.memory - beside)
        return (8 * self.task.count + prices.FEATURE_BYTES / 2) * width <= room

    def row_seconds(self) -> tuple[float, float, float]:
        """The price of some rows: for the call and for each row, and the bytes that are kept."""
        walking, index = self._walking, self._gram_walks.index_bytes
        each = 2 * max(self._gram_seconds - walking, 0) / self.size + 1e-9
        indexed = max(each, prices.PRODUCT * self._gram_walks.shared * self.size)
        if index <= self.run.memory / 2 and indexed < each + walking / prices.ROW_BATCH:
            return 0, indexed, index
        return walking, each, 0

    def disk_seconds(self) -> float:
        """The price of computing the matrix in tiles and storing it."""
        cuts = math.ceil(self.size / self.gram.tile_side(self._quotes, self.run))
        again = (cuts - 1) * self._walking  # an input is walked for each of its tiles
        return self._gram_seconds + again + prices.DISK_ENTRY * self.size**2

    def _gram(self) -> Plan:
        reason = f"the Gram matrix ({format_size(self.gram.nbytes)}) fits in memory"
        buffers = self._buffers(self._gram_terms, whole=True, beside=8 * self.size**2)
        peak = self._smo_peak(self.gram.nbytes + buffers)
        return Plan("gram", reason, self._gram_seconds + self._smo_seconds(), peak)

    def _cache(self) -> Plan:
        reason = f"the Gram matrix ({format_size(self.gram.nbytes)}) exceeds the memory budget"
        memory, (call, each, _) = self.run.memory, self.row_seconds()
        rows = min(self.size, memory / 10 / self.size)
        # Without a file, most rows are wanted, and are dropped and wanted again a few times.
        by_rows = min(3, self.size / rows) * self.size * (each + 4 * call / rows)
        seconds = min(self.disk_seconds(), by_rows) + 1.5 * self._smo_seconds()
        peak = self._smo_peak(8 * rows * self.size + self._buffers(self._gram_terms, whole=True))
        return Plan("cache", reason, seconds, peak + prices.WALK_BYTES)  # freed buffers linger

    def _linear(self) -> Plan:
        (_, _, nonzeros, width, *_), count = self.features, self.task.count
        reason = f"the features ({format_size(self._linear_bytes())}) train faster"
        # Weights that outgrow the processor's cache are slower to reach.
        descent = prices.DESCENT + prices.DESCENT_WIDE * min(1, width / prices.CACHED_WEIGHTS)
        if count > 1:
            passes = math.ceil(count / LANES) * min(1, LANES * self.task.share / 2)
            descent += prices.DESCENT_IN_LANES * (passes + 2)
        descent *= self._crowding()
        seconds = self.features.gram_seconds(0) + (prices.ASSEMBLY + descent) * nonzeros
        seconds += prices.WEIGHT * width * count
        matrix, buffers = prices.NONZERO_BYTES * nonzeros, self._buffers(self._terms)
        making = matrix + min(matrix, self.run.room()) + buffers + prices.FEATURE_BYTES * width
        weights = 8 * width * count * self.has_room_for_weights(width, matrix)
        peak = max(making, self._linear_bytes() + weights + buffers) + self._input_bytes()
        return Plan("linear", reason, seconds, peak)

    def _operator(self, loss: str) -> Plan:
        reason = "products with the Gram matrix, which is never held, train faster"
        windows = (engine.job(x).windows for engine, x, _ in self.gram.terms)
        if not self._is_sum or any(own and not own.form.is_symmetric for own in windows):
            return Plan("operator", reason, math.inf, 0)
        set_up, each = sum(p.set_up for p in self.products), sum(p.each for p in self.products)
        hardness = max(self.size * self.task.share / 2000, 0.3) * min(max(self._C, 0.3), 100)
        products = (
            prices.PRODUCTS
            * hardness ** (1 / 3)
            * self._crowding() ** 0.5
            / (1 + (loss != "hinge"))
        )
        searching = prices.SEARCH + prices.SEARCH_INPUT * self.size * self.task.share
        seconds = set_up + products * (
            each * math.ceil(self.task.count / self.width) + searching * self.task.count
        )
        return Plan("operator", reason, seconds, self._operator_bytes() + 1.5 * self._input_bytes())

    def _operator_bytes(self) -> float:
        searches = SEARCH_BYTES * self.size * self.task.share * self.width
        return searches + sum(price.nbytes for price in self.products)

    def _crowding(self) -> float:
        """Inputs that are much alike, such as variants of one protein, take many more passes."""
        likeness = min((term.likeness for term in self._terms), default=0)
        return 1 + (prices.ALIKE / max(1 - likeness, 0.01)) ** 2

    def _linear_bytes(self) -> float:
        """What the linear solver holds: Φ, and its state for the problems of one pass."""
        lanes = 1 if self.task.count == 1 else LANES
        matrix = prices.NONZERO_BYTES * self.features.nonzeros + (80 + 32 * lanes) * self.size
        return matrix + (8 * lanes + prices.FEATURE_BYTES) * self.features.features

    def _smo_seconds(self) -> float:
        """With the model's weights. A class against many others has few support vectors."""
        count, share, walks = self.task.count, self.task.share, self._gram_walks
        steps = prices.SMO * (share * self.size) ** 2 * count ** (0.8 if share == 1 else 1)
        weights = walks.seconds / 2 + prices.WEIGHT * (walks.nonzeros / 5 + walks.features) * count
        return steps + prices.WALK_SET_UP * count + weights * self.makes_weights

    def _smo_peak(self, solving: float) -> float:
        """The model's weights are made once the solver's matrix is gone, and are held twice."""
        width, memory = self.features.features, self.run.memory
        merged = 4 if self._gram_walks.room > self.run.room() else 1  # from several chunks' tables
        making = min(16 * self.task.count * width, memory) + merged * prices.FEATURE_BYTES * width
        making += self._buffers(self._gram_terms)
        return max(solving, making * self.makes_weights) + self._input_bytes()

    def _buffers(self, walks: list[Cost], whole: bool = False, beside: float = math.inf) -> float:
        """Of the largest walk: of all the inputs if `whole`, and otherwise of one chunk."""
        symbols = max((e.job(x).x.num_states for e, x, _ in self.gram.terms), default=0)
        share = 1 if whole else min(1, CHUNK_STATES / (symbols + 1))
        block = max(BLOCK_SIZE, whole * self.size**2 / 20)
        each = prices.BLOCK_BYTES if whole else prices.NONZERO_BYTES
        sizes = [share * walk.room + each * min(block, walk.nonzeros) for walk in walks]
        return min(max(sizes, default=0) + prices.WALK_BYTES, self.run.room(beside))

    def _input_bytes(self) -> int:
        batches = {engine.reading: engine.job(x).x for engine, x, _ in self.gram.terms}
        return sum(batch.labels.nbytes for batch in batches.values())
