"""Kernels of the form T ∘ T⁻¹: the inner product of what T makes of each input."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wfst import Fst
from wfst.interface import Batch

from ..engine.features.space import FeatureTable
from ..engine.features.trie_walk import Columns
from ..engine.job import RESCALINGS, Formula
from ..inputs.collection import Inputs
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputError
from ..runtime.run import Run
from .sequence import SequenceKernel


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
    is_pds = True

    def _validate(self) -> None:
        check_choice("rescale", self.rescale, (None, *RESCALINGS))
        check_flag("idf", self.idf)
        learned = getattr(self, "idf_", None)
        if learned is not None and not (
            isinstance(learned, FeatureTable) and learned.values.ndim == 1
        ):
            raise InputError(f"idf_ must hold one weight for each feature, got {learned!r:.40}")
        super()._validate()

    def _formula(self) -> Formula:
        idf = getattr(self, "idf_", True) if self.idf else False
        complement = self._alphabet.complement if self._alphabet and self.both_strands else None
        return Formula(self._machine, rescale=self.rescale, idf=idf, complement=complement)

    def _fit(self, x: Inputs, y: Any, run: Run) -> None:
        if self.idf:
            sizes, unseen = self._engine.support_sizes(x, run), 1 + np.log1p(len(x))
            self.idf_ = FeatureTable(sizes.space, unseen - np.log1p(sizes.values), unseen)

    def _columns(self, batch: Batch) -> Iterator[Columns]:
        return self._engine.formula.columns(batch)

    def _leaves(self) -> list[tuple[str, FactoredKernel]]:
        return [("", self)]


@dataclass(eq=False, repr=False)
class RationalKernel(FactoredKernel):
    """The kernel T ∘ T⁻¹ of any transducer T, positive definite whenever its sum converges."""

    transducer: Fst

    _name = "rational"


class CatalogueKernel(FactoredKernel):
    """A T ∘ T⁻¹ kernel whose T is drawn from its parameters."""

    @property
    def transducer(self) -> Fst:
        return self._machine
