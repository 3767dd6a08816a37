"""Kernels of the form T ∘ T⁻¹: the inner product of what T makes of each input."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from wfst import Fst

from ..engine.features.space import FeatureTable
from ..engine.job import RESCALINGS, Formula
from ..inputs.collection import Inputs
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputError
from ..runtime.run import Run
from .sequence import SequenceKernel


@dataclass(eq=False, repr=False, kw_only=True)
class FactoredKernel(SequenceKernel):
    """K(x, y) = Σ T(x, z) T(y, z) over the outputs z, which are its features.

    Args:
        (inherited Args)
        rescale: Replace each feature's value c by its "sqrt", "log" (ln(1 + c)) or "presence" (1),
            keeping its sign. None leaves it. This needs the features route.
        idf: Weigh a feature that d of n training inputs have by 1 + ln((1 + n) / (1 + d)). This
            needs `fit`, and the features route.

    Attributes:
        idf_: The weight of each feature, after `fit` with `idf=True`.
    """

    rescale: str | None = None
    idf: bool = False

    _learned: ClassVar[tuple[str, ...]] = ("idf_",)
    is_pds = True

    def _validate(self) -> None:
        check_choice("rescale", self.rescale, (None, *RESCALINGS))
        check_flag("idf", self.idf)
        learned = getattr(self, "idf_", None)
        is_table = isinstance(learned, FeatureTable) and learned.values.ndim == 1
        if learned is not None and not is_table:
            raise InputError(f"idf_ must hold one weight for each feature, got {learned!r:.40}")
        super()._validate()

    def _formula(self) -> Formula:
        idf = getattr(self, "idf_", True) if self.idf else False
        return replace(super()._formula(), rescale=self.rescale, idf=idf)

    def _fit(self, x: Inputs, y: Any, run: Run) -> None:
        if self.idf:
            sizes, unseen = self._engine.support_sizes(x, run), 1 + np.log1p(len(x))
            self.idf_ = FeatureTable(sizes.space, unseen - np.log1p(sizes.values), unseen)


@dataclass(eq=False, repr=False)
class RationalKernel(FactoredKernel):
    """The kernel T ∘ T⁻¹ of any transducer T, positive definite whenever its sum converges.

    Args:
        transducer: T. Each output z is a feature of an input x, with the value T(x, z). Weights
            that are costs are read as −ln of a real weight.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> from wfst import ANY, EPSILON, SAME, Fst
        >>> arcs = [(0, 1, SAME, SAME), (1, 1, ANY, EPSILON)]  # keep only the first letter
        >>> kernel = rk.RationalKernel(Fst.from_arcs(arcs, finals=[1]))
        >>> kernel.gram(["cat"], ["cow", "bat"]).tolist()
        [[1.0, 0.0]]
    """

    transducer: Fst

    _name = "rational"


class CatalogueKernel(FactoredKernel):
    """A T ∘ T⁻¹ kernel whose T is drawn from its parameters."""

    @property
    def transducer(self) -> Fst:
        """The transducer T whose outputs are the features, before `rescale` and `idf`."""
        return self._machine
