"""What the planner prices and a route computes: a formula, and the batches to apply it to."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from wfst import Fst
from wfst.interface import Batch

from ..runtime.errors import InputError
from .features import costs
from .features.space import FeatureTable
from .features.strands import Complement, treats_strands_alike
from .features.trie_walk import Columns
from .features.walk import BLOCK_SIZE, walk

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

    @property
    def is_rational(self) -> bool:
        return self.rescale is None and self.idf is False

    @property
    def twins(self) -> Complement | None:
        """`complement`, if a feature and its reverse complement are sure to have one column."""
        alike = self.complement and treats_strands_alike(self.transducer, self.complement)
        return self.complement if alike else None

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

    @property
    def batches(self) -> list[Batch]:
        return [self.x] if self.y is None else [self.x, self.y]

    @property
    def pairs(self) -> float:
        """The entries of the Gram matrix that have to be computed."""
        halved = self.y is None and self.formula.squared
        return len(self.x) * len(self.batches[-1]) / (2 if halved else 1)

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
