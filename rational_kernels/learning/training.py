"""The one fit routine: from a kernel and inputs to what a solver sees, and back to a predictor."""

from __future__ import annotations

import logging
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from svm.interface import LANES, Design, GramMatrix, Solution, SparseFeatures, Task
from wfst import SizeLimitError

from ..engine import tiles
from ..engine.features.space import FeatureTable
from ..engine.planner.solvers import Planner
from ..engine.rows import RowSource
from ..inputs.collection import Inputs
from ..kernels.algebra import check_kernel
from ..kernels.base import Kernel
from ..runtime.errors import Parameter
from ..runtime.prices import NONZERO_BYTES, WEIGHTS_SHARE
from ..runtime.run import release_freed_memory
from .feature_map import FeatureMap
from .predictors import FeatureWeights, Predictor, SupportExpansion

_LARGEST_DENSE = 32_000_000  # bytes of dual coefficients
_log = logging.getLogger("rational_kernels")


def fitted_kernel(model: Any, kernel: Kernel, x: Inputs, task: Task) -> Kernel:
    """A copy of `kernel`, normalised if the model says so, that has learned from x."""
    check_kernel("kernel", kernel)
    kernel = clone(kernel._normalized_for_training() if model.normalize else kernel)
    # Labels reach the kernel as text, so that one that learns from them sees classes.
    y = task.targets.astype(str) if hasattr(task, "classes") else task.targets
    kernel._fit(x, y, model._run())
    return kernel


class Training:
    """One fitted kernel on one training set, by the solver that the model's settings lead to."""

    def __init__(self, model: Any, kernel: Kernel, x: Inputs, task: Task) -> None:
        self.kernel, self.x, self.run, self._loss = kernel, x, model._run(), model.loss
        has_features = kernel._leaves() is not None
        self._planner = Planner(kernel._matrix(x), task, self.run, has_features=has_features)
        self.plan = self._planner.plan(model.solver, model.loss)
        _log.info("solver: %s (%s)", self.plan.solver, self.plan.reason)

    def design(self, solver: str) -> Design:
        planner, inputs = self._planner, f"{len(self.x):,} inputs"
        run = self.run.announce(self.plan.seconds, "training")
        self._release()
        design: Design
        if solver == "linear":
            needed, remedy = NONZERO_BYTES * planner.features.nonzeros, Parameter("solver", "cache")
            run.require(needed, f"the feature matrix of {inputs}", "use ", remedy)
            self._spaces, matrix = FeatureMap(self.kernel).matrix(self.x, run)
            # The solver has the weights of one pass's problems in any case.
            dense = planner.task.count <= LANES
            dense |= planner.has_room_for_weights(matrix.shape[1], NONZERO_BYTES * matrix.nnz)
            design = SparseFeatures(matrix, self._loss, keeps_weights=dense)
        elif solver == "gram":
            others = Parameter("solver", "linear"), " or ", Parameter("solver", "cache")
            run.require(planner.gram.nbytes, f"the Gram matrix of {inputs}", "use ", *others)
            design = GramMatrix(tiles.in_memory(planner.gram, run))
        else:
            design = RowSource(planner, run).cache(self.kernel._diagonal)
        if self.kernel._leaves() is not None:
            norms = design.squared_norms if isinstance(design, SparseFeatures) else design.diagonal
            self._warn_of_blanks(np.flatnonzero(norms == 0))
        return design

    def predictor(self, solution: Solution) -> Predictor:
        """Weights on features if they fit the budget, dense or else sparse; or support vectors."""
        dual, planner, linear = solution.dual.T.tocsr(), self._planner, self.plan.solver == "linear"
        if not (linear or planner.lists):
            return SupportExpansion(self.x[solution.support].items, compact(dual))
        features = FeatureMap(self.kernel)
        if solution.coef is not None:
            parts = np.split(solution.coef, np.cumsum([len(space) for space in self._spaces])[:-1])
            tables = list(map(FeatureTable, self._spaces, parts))
            return FeatureWeights(tables, features.kinds(self.x))
        self._release()
        attempts = [(dual, 1.0)] if dual.shape[1] > 1 else []
        # The planner's count of features may be twice too large, so a near miss is tried.
        if not linear and planner.has_room_for_weights(planner.features.features / 2):
            attempts.insert(0, (dual.toarray(), WEIGHTS_SHARE))
        for coefficients, share in attempts:
            run = replace(self.run, memory=int(share * self.run.memory))
            with suppress(SizeLimitError):
                tables = features.weights(self.x, solution.support, coefficients, run)
                return FeatureWeights(tables, features.kinds(self.x))
        return SupportExpansion(self.x[solution.support].items, compact(dual))

    def _release(self) -> None:
        """Between stages, where the budget is tight."""
        if self.plan.peak > self.run.memory / 2:
            release_freed_memory()

    def _warn_of_blanks(self, blanks: np.ndarray) -> None:
        if len(blanks):
            names = ", ".join(self.x.name(i) for i in blanks[:3]) + ", ..." * (len(blanks) > 3)
            warnings.warn(
                f"{len(blanks):,} of {len(self.x):,} training inputs have no features and count as "
                f"zero vectors ({names}); they are too short for the kernel, or match nothing",
                stacklevel=2,
            )


def compact(matrix: Any) -> Any:
    """A sparse matrix as an array, unless that would be large and mostly zeros."""
    size = 8 * matrix.shape[0] * matrix.shape[1]
    return matrix if size > max(_LARGEST_DENSE, 24 * matrix.nnz) else matrix.toarray()
