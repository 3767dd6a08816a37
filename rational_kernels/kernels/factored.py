"""Kernels of the form T ∘ T⁻¹: the inner product of what T makes of each input."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from wfst import Fst
from wfst.interface import Batch

from ..engine import planner as choice
from ..engine import reference
from ..engine.features import matrices as features
from ..engine.features.costs import Cost
from ..engine.features.space import FeatureTable
from ..engine.features.strands import treats_strands_alike, without_twins
from ..engine.features.trie_walk import Columns
from ..engine.features.walk import walk
from ..engine.pairwise import matrices
from ..inputs.collection import Inputs, as_inputs
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputError
from ..runtime.run import Run
from .sequence import SequenceKernel

RESCALINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sqrt": lambda counts: np.copysign(np.sqrt(np.abs(counts)), counts),
    "log": lambda counts: np.copysign(np.log1p(np.abs(counts)), counts),
    "presence": np.sign,
}


@dataclass(eq=False, repr=False, kw_only=True)
class FactoredKernel(SequenceKernel):
    """K(x, y) = Σ T(x, z) T(y, z) over the outputs z, which are its features.

    rescale: replace each feature's value c by its "sqrt", "log" (log(1 + c)) or "presence".
    idf: weigh each feature by 1 + ln((1 + n) / (1 + the number of training inputs that have it)).
    Either keeps the kernel positive definite but not rational, so it needs the features route.
    """

    rescale: str | None = None
    idf: bool = False

    _learned: ClassVar[tuple[str, ...]] = ("idf_",)

    def choose_route(self, X: Any, Y: Any = None) -> str:
        """The route that `gram(X, Y)` takes when left to itself."""
        batches = self._batches(as_inputs(X), None if Y is None else as_inputs(Y, "Y"))
        return self._route(*batches, Run.of())

    @property
    def _is_rational(self) -> bool:
        return self.rescale is None and not self.idf

    def _validate(self) -> None:
        check_choice("rescale", self.rescale, (None, *RESCALINGS))
        check_flag("idf", self.idf)
        learned = getattr(self, "idf_", None)
        if learned is not None and not (
            isinstance(learned, FeatureTable) and learned.values.ndim == 1
        ):
            raise InputError(f"idf_ must hold one weight for each feature, got {learned!r:.40}")
        super()._validate()

    def _fit(self, x: Inputs, y: Any, run: Run) -> None:
        if self.idf:
            self._learn_idf(self._support_sizes(x, run), len(x))

    def _support_sizes(self, x: Inputs, run: Run) -> FeatureTable:
        return features.support_sizes(partial(walk, self._machine), self._batch(x), run)

    def _learn_idf(self, sizes: FeatureTable, inputs: int) -> None:
        unseen = 1 + np.log1p(inputs)
        self.idf_ = FeatureTable(sizes.space, unseen - np.log1p(sizes.values), unseen)

    def _route(self, x: Batch, y: Batch | None, run: Run, *, diagonal: bool = False) -> str:
        if self._is_rational:
            return choice.choose(self._machine, x, y, run.route, diagonal=diagonal)
        if run.route not in ("auto", "features"):
            raise InputError(
                f"route={run.route!r} cannot compute a kernel with rescale or idf, which is not "
                "rational; use route='features'"
            )
        return "features"

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        if y is not None and (stored := self._stored(x, y, run)) is not None:
            return stored.block(x.indices, y.indices, run)
        matrix = self._compute_gram(x, y, run)
        if y is None:
            x.cached(("diagonal", run.route, self._identity), lambda _: matrix.diagonal().copy())
        return matrix

    def _compute_gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        first, second = self._batches(x, y)
        machine = self._machine
        match self._route(first, second, run):
            case "features":
                return features.gram(self._gram_columns, first, second, run)
            case "pairwise":
                return matrices.gram(machine, first, second, run, squared=True)
        return reference.gram(machine, machine.inverse(), first, second, symmetric=True)

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        def compute(inputs: Inputs) -> np.ndarray:
            batch, machine = self._batch(inputs), self._machine
            match self._route(batch, None, run, diagonal=True):
                case "features":
                    return features.diagonal(self._columns, batch, run)
                case "pairwise":
                    return matrices.diagonal(machine, batch, run, squared=True)
            return reference.diagonal(machine, machine.inverse(), batch)

        key = ("diagonal", run.route, self._identity)
        if x.root.reused and x is not x.root:
            return x.cached(key, lambda view: view.per_input(key, compute))
        return x.cached(key, compute)

    def _leaves(self) -> list[tuple[str, FactoredKernel]]:
        return [("", self)]

    def _leaf_scales(self, diagonals: np.ndarray) -> np.ndarray:
        return np.ones_like(diagonals)

    def _columns(self, batch: Batch, block_size: int | None = None) -> Iterator[Columns]:
        """The feature matrix of a batch, a block of columns at a time."""
        if self.idf and not hasattr(self, "idf_"):
            raise InputError("a kernel with idf=True must first learn its weights: kernel.fit(X)")
        for block in walk(self._machine, batch, block_size):
            values = block.values
            if self.rescale is not None:
                values = RESCALINGS[self.rescale](values)
            if self.idf:
                values = values * np.repeat(self.idf_.at(block.space), np.diff(block.offsets))
            yield block._replace(values=values)

    def _gram_columns(self, batch: Batch, block_size: int | None = None) -> Iterator[Columns]:
        """Perhaps fewer columns than `_columns`, with the same ΦΦᵀ."""
        blocks, alphabet = self._columns(batch, block_size), self._alphabet
        if (
            self.both_strands
            and alphabet
            and treats_strands_alike(self._machine, alphabet.complement)
        ):
            return (without_twins(block, alphabet.complement) for block in blocks)
        return blocks

    def _feature_cost(self, x: Inputs, *, forced: bool = False) -> Cost | None:
        """What extracting the features takes, or None if another route is the better one."""
        only_route = forced or not self._is_rational
        return x.cached(
            ("cost", self._machine, self._preprocessing, only_route),
            lambda z: choice.feature_cost(self._machine, self._batch(z), only_route=only_route),
        )

    @property
    def _identity(self) -> tuple[Any, ...]:
        """Equal for kernels with equal values."""
        weights = getattr(self, "idf_", True) if self.idf else None
        return self._machine, self._preprocessing, self.rescale, weights

    def _stored(self, x: Inputs, y: Inputs, run: Run) -> features.StoredFeatures | None:
        """The features of a prepared collection, if both sides come from it and they fit."""
        if x.root is not y.root or not x.root.reused or run.route not in ("auto", "features"):
            return None

        def store(inputs: Inputs) -> features.StoredFeatures | None:
            cost = self._feature_cost(inputs)
            if cost is None or cost.nonzeros * features.StoredFeatures.BYTES_EACH > run.memory:
                return None
            return features.StoredFeatures(features.rows(self._columns, self._batch(inputs), run))

        return x.root.cached(("stored", self._identity), store)


@dataclass(eq=False, repr=False)
class RationalKernel(FactoredKernel):
    """The kernel T ∘ T⁻¹ of any transducer T, positive definite whenever its sum converges."""

    transducer: Fst

    _name = "rational"

    def _build(self) -> Fst:
        return self.transducer


class CatalogueKernel(FactoredKernel):
    """A T ∘ T⁻¹ kernel whose T is drawn from its parameters."""

    @property
    def transducer(self) -> Fst:
        return self._machine
