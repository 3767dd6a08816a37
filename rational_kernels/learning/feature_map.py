"""The explicit features of a whole kernel: those of its leaves, side by side and scaled."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import scipy.sparse

from wfst import Mark

from ..engine.engine import Weights
from ..engine.features.held import FeatureMatrix, assemble
from ..engine.features.space import FeatureSpace
from ..engine.tabled import WindowScores
from ..inputs.collection import Inputs
from ..inputs.preprocessing import check_comparable
from ..kernels.base import Kernel
from ..runtime.errors import InputError
from ..runtime.run import Run


class FeatureMap:
    """Φ for a fitted kernel. A linear function of Φ is some `Weights` for each leaf.

    Unless the features must be `explicit`, a leaf may be any transducer, whose weights are a table.
    """

    def __init__(self, kernel: Kernel, *, explicit: bool = True) -> None:
        named: Any = kernel._leaves() if explicit else kernel._terms()
        if named is None:
            raise InputError(
                f"{' '.join(repr(kernel).split()):.120} has no explicit features: only T∘T⁻¹ "
                f"kernels and their sums, multiples and normalisations do{kernel._features_hint}"
            )
        self.kernel = kernel
        self.leaf_names = [name for name, _ in named]
        self.leaves = [leaf for _, leaf in named]
        self.engines = [leaf._engine for leaf in self.leaves]

    def kinds(self, x: Inputs) -> list[list[str]]:
        """What each leaf finds the inputs to be made of, for `check_kinds`."""
        return [sorted(engine.reading.encode_whole(x)) for engine in self.engines]

    def check_kinds(self, x: Inputs, trained_on: Sequence[Sequence[str]]) -> None:
        for now, then in zip(self.kinds(x), trained_on, strict=True):
            check_comparable([*now, *then])

    def matrix(self, x: Inputs, run: Run, spaces: Sequence[FeatureSpace] = ()) -> FeatureMatrix:
        """Φ, over the given spaces if any. Features outside them still count in the norms."""
        terms = [engine.columns(x, run) for engine in self.engines]
        diagonals = np.stack([np.concatenate([chunk.squares for chunk in term]) for term in terms])
        return assemble(terms, self.kernel._leaf_scales(diagonals, x), run, spaces)

    def scales(self, x: Inputs, run: Run) -> np.ndarray:
        """Each leaf's factor for each input."""
        return self.kernel._leaf_scales(np.stack([e.diagonal(x, run) for e in self.engines]), x)

    def weights(
        self, x: Inputs, chosen: Any, coefficients: Any, run: Run, tabled: Sequence[bool] = ()
    ) -> list[Weights]:
        """Σ coefficients[i] Φ(x[chosen[i]]), for each of their columns; sparse if they are.

        The leaves that are `tabled` get counts of windows.
        """
        tables: list[Weights] = []
        for engine, scale, is_tabled in zip_longest(
            self.engines, self.scales(x, run)[:, chosen], tabled
        ):
            left = replace(run, memory=run.memory - sum(table.nbytes for table in tables))
            scaled = scipy.sparse.diags_array(scale, format="csr") @ coefficients
            if is_tabled:  # all of x, which spares a copy, as a coefficient of 0 costs little
                spread = np.zeros((len(x), scaled.shape[1]))
                spread[chosen] = scaled if isinstance(scaled, np.ndarray) else scaled.toarray()
                tables.append(engine.window_counts(x, spread, run))
            else:
                tables.append(engine.weights(x[chosen], scaled, left))
        return tables

    def scores(self, x: Inputs, weights: Sequence[Weights], run: Run) -> np.ndarray:
        """Φ(x) times the weights, in one pass over each leaf's features."""
        pairs = zip(self.engines, weights, strict=True)
        sums, diagonals = zip(*(e.scores(x, table, run) for e, table in pairs), strict=True)
        scales = self.kernel._leaf_scales(np.stack(diagonals), x)
        terms = (part * scale[:, None] for part, scale in zip(sums, scales, strict=True))
        return functools.reduce(np.add, terms)

    def names(
        self, leaf: int, space: FeatureSpace | WindowScores, columns: Any = None
    ) -> list[str]:
        """Characters are joined by nothing and words by spaces; a sum adds the term's name."""
        symbols = [s for s in space.table.symbols if not isinstance(s, Mark)]
        letters = all(isinstance(s, str) and len(s) == 1 for s in symbols)
        separator = "" if letters and self.leaves[leaf].tokens == "chars" else " "
        prefix = f"{self.leaf_names[leaf]}__" if len(self.leaves) > 1 else ""
        return [prefix + name for name in space.names(separator, columns)]
