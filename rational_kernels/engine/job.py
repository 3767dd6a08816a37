"""What the planner prices and a route computes: a formula, and the batches to apply it to."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from wfst import Fst
from wfst.interface import Batch, Symbol

from ..runtime.errors import InputError, Parameter
from .features import costs
from .features.space import FeatureTable
from .features.strands import Complement, treats_strands_alike
from .features.trie_walk import Columns
from .features.walk import BLOCK_SIZE, walk
from .windows.form import Form, form_of, letters_of
from .windows.listing import Windows
from .windows.matrices import WindowJob
from .windows.positions import PositionWeights, weighted_suffixes
from .windows.shape import Shape, shape_of

RESCALINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sqrt": lambda counts: np.copysign(np.sqrt(np.abs(counts)), counts),
    "log": lambda counts: np.copysign(np.log1p(np.abs(counts)), counts),
    "presence": np.sign,
}
_MOST_ROOM = 2000  # bytes for each symbol; a walk that needs more is rare
_GLANCE = 1e-3  # seconds of sampling, which show how much room a walk needs


@dataclass(frozen=True, eq=False)
class Formula:
    """K = T ∘ T⁻¹ for T = `transducer` if `squared`, and otherwise K = `transducer`."""

    transducer: Fst
    squared: bool = True
    log: bool = False  # give ln K
    rescale: str | None = None  # one of RESCALINGS, applied to each feature
    idf: FeatureTable | bool = False  # a factor for each feature; True until they are learned
    complement: Complement | None = None  # if the inputs come on both strands
    position_weights: PositionWeights = None

    @property
    def strands(self) -> int:
        return 1 if self.complement is None else 2

    @property
    def is_rational(self) -> bool:
        return self.rescale is None and self.idf is False

    @property
    def twins(self) -> Complement | None:
        """`complement`, if a feature and its reverse complement are sure to have one column."""
        alike = self.complement and treats_strands_alike(self.transducer, self.complement)
        return self.complement if alike else None

    def shape(self, symbols: Iterable[Symbol]) -> Shape | None:
        """The window, if there is one on inputs that are made of `symbols`."""
        return shape_of(self.transducer, symbols, squared=self.squared)

    def weighted_shape(self, symbols: Iterable[Symbol]) -> Shape:
        if (shape := self.shape(symbols)) is None:
            raise InputError(
                Parameter("position_weights"),
                " needs a window kernel: one that skips any symbols at weight one, reads a stretch "
                "of bounded length, and skips the rest",
            )
        return shape

    def windows(self, batch: Batch, form: Form) -> Windows:
        windows = Windows.of(batch, form, self.strands, self.position_weights)
        # If G tells A apart but not T, then T and N are of one class and their complements are not.
        closed = self.complement and set(map(self.complement, form.letters)) == set(form.letters)
        return windows._replace(has_twins=bool(closed) and form.shortest == form.length)

    def columns(self, batch: Batch, block_size: int = BLOCK_SIZE) -> Iterator[Columns]:
        """The feature matrix Φ of a batch, a block of columns at a time."""
        if self.idf is True:
            raise InputError("a kernel with idf=True must first learn its weights: kernel.fit(X)")
        for block in walk(self.transducer, batch, block_size):
            values = block.values
            if self.rescale is not None:
                values = RESCALINGS[self.rescale](values)
            if self.idf is not False:
                values = values * np.repeat(self.idf.at(block.space), np.diff(block.offsets))
            yield block._replace(values=values)


@dataclass(eq=False)
class Job:
    formula: Formula
    x: Batch
    y: Batch | None = None  # None for x against itself
    _sample: costs.Cost | None = field(default=None, init=False)
    _allowance: float = field(default=0.0, init=False)  # that `_sample` was given

    def __sizeof__(self) -> int:
        return sum(batch.labels.nbytes for batch in self.batches)

    @property
    def batches(self) -> list[Batch]:
        return [self.x] if self.y is None else [self.x, self.y]

    @property
    def pairs(self) -> float:
        """The entries of the Gram matrix that have to be computed."""
        halved = self.y is None and self.formula.squared
        return len(self.x) * len(self.batches[-1]) / (2 if halved else 1)

    @functools.cached_property
    def windows(self) -> WindowJob | None:
        """The job as a sum over pairs of windows, if it is one."""
        formula, symbols, squared = self.formula, self._symbols, self.formula.squared
        are_strings = all(batch.graph is None and len(batch) for batch in self.batches)
        is_sum = formula.is_rational and are_strings and not formula.log
        shape = formula.shape(symbols) if is_sum else None
        form = form_of(shape, letters_of(shape, symbols, squared), squared) if shape else None
        if form is None:
            return None
        x, *y = (formula.windows(batch, form) for batch in self.batches)
        alike = formula.complement is not None and form.treats_alike(formula.complement)
        return WindowJob(form, x, y[0] if y else None, alike)

    @property
    def plain(self) -> "Job":
        """The same job with any position weights moved into the inputs, as the routes take it."""
        return self if self.formula.position_weights is None else self._weighted

    def moved_weights(self, batch: Batch) -> Batch:
        """A batch of the job's inputs, as `plain` has it."""
        formula = self.formula
        if formula.position_weights is None:
            return batch
        shortest = formula.weighted_shape(self._symbols).shortest
        return weighted_suffixes(batch, shortest, formula.strands, formula.position_weights)

    @functools.cached_property
    def _weighted(self) -> "Job":
        anchored = self.formula.weighted_shape(self._symbols).anchored(self.formula.squared)
        formula = replace(self.formula, transducer=anchored, position_weights=None)
        return Job(formula, *map(self.moved_weights, self.batches))

    @property
    def _symbols(self) -> list[Symbol]:
        return [symbol for batch in self.batches for symbol in batch.table.symbols]

    def bound(self) -> costs.Cost | None:
        return costs.bound(self.formula.transducer, self.batches)

    def sample(self, allowance: float = math.inf) -> costs.Cost:
        """An earlier sample serves again, unless it had far less time."""
        if self._sample is None or allowance > 3 * self._allowance:
            self._sample = costs.sample(self.formula.transducer, self.batches, allowance)
            self._allowance = allowance
            if isinstance(idf := self.formula.idf, FeatureTable):  # which lists the features
                self._sample = self._sample._replace(features=len(idf.space), likeness=0)
        return self._sample

    def symbols_at_once(self, wanted: float, room: float, per_nonzero: float = 0) -> float:
        """How many symbols to walk together within `room` bytes, given what a non-zero adds."""
        symbols = sum(batch.num_states for batch in self.batches) or 1

        def needed(cost: costs.Cost | None) -> float:
            return (cost.room + per_nonzero * cost.nonzeros) / symbols if cost else _MOST_ROOM

        if wanted * min(_MOST_ROOM, needed(self.bound())) <= room:
            return wanted
        return min(wanted, room / needed(self.sample(_GLANCE)))
