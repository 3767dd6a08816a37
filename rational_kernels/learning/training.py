"""From a kernel and its training inputs to what a solver sees, and back to a predictor."""

from __future__ import annotations

import logging
import warnings

import numpy as np

from svm.budget import choose_solver
from svm.linear import SparseFeatures
from svm.rows import CachedRows, GramMatrix
from svm.training import Design, Solution
from wfst import SizeLimitError

from ..engine import tiles
from ..engine.features.matrices import BYTES_PER_NONZERO
from ..inputs.collection import Inputs
from ..kernels.base import Kernel
from ..runtime import progress
from ..runtime.checks import check_choice
from ..runtime.errors import InputError, Parameter
from ..runtime.run import Run
from .feature_map import FeatureMap, split_weights
from .predictors import FeatureWeights, Predictor, SupportExpansion

SOLVERS = ("auto", "gram", "linear", "cache")
_log = logging.getLogger("rational_kernels")


class Training:
    """One fitted kernel on one training set."""

    def __init__(self, kernel: Kernel, x: Inputs, run: Run) -> None:
        self.kernel, self.x, self.run = kernel, x, run
        self.nonzeros = None  # of Φ, if the kernel has features worth using
        if kernel._leaves() is not None and run.route in ("auto", "features"):
            self.nonzeros = FeatureMap(kernel).nonzeros(x, forced=run.route == "features")

    def choose_solver(self, solver: str, loss: str, problems: int) -> str:
        check_choice("solver", solver, SOLVERS)
        reason = "as asked"
        if loss == "squared_hinge":
            if solver not in ("auto", "linear"):
                raise InputError(f"loss='squared_hinge' needs solver='linear', got {solver!r}")
            solver, reason = "linear", "the only one for the squared hinge"
        elif solver == "auto":
            held, memory = self.kernel._matrices_held, self.run.memory
            solver, reason = choose_solver(len(self.x), problems, self.nonzeros, memory, held=held)
        _log.info("solver: %s (%s)", solver, reason)
        return solver

    def design(self, solver: str, loss: str) -> Design:
        kernel, x, run = self.kernel, self.x, self.run
        design: Design
        if solver == "linear":
            what = f"the feature matrix of {len(x):,} inputs"
            run.require(
                (self.nonzeros or 0) * BYTES_PER_NONZERO, what, "use ", Parameter("solver", "cache")
            )
            self._spaces, matrix = FeatureMap(kernel).matrix(x, run)
            design = SparseFeatures(matrix, loss)
        elif solver == "gram":
            what = f"the Gram matrix of {len(x):,} inputs"
            needed = 8 * len(x) ** 2 * kernel._matrices_held
            run.require(needed, what, "use ", Parameter("solver", "linear"))
            design = GramMatrix(tiles.gram(kernel, x, None, run))
        else:
            kernel.prepare(x)
            diagonal = np.array(kernel._diagonal(x, run))
            design = CachedRows(self._rows, diagonal, run.memory)
        if kernel._leaves() is not None:
            norms = design.squared_norms if isinstance(design, SparseFeatures) else design.diagonal
            self._warn_of_blanks(np.flatnonzero(norms == 0))
        return design

    def predictor(self, solution: Solution) -> Predictor:
        support, coefficients = self.x[solution.support], solution.dual_coef.T
        if solution.coef is not None:
            tables = split_weights(self._spaces, solution.coef)
            return FeatureWeights(tables, FeatureMap(self.kernel).kinds(self.x))
        if self.nonzeros is not None:
            features = FeatureMap(self.kernel)
            try:
                tables = features.combine(self.x, solution.support, coefficients, self.run)
                return FeatureWeights(tables, features.kinds(self.x))
            except SizeLimitError:
                _log.info("the feature weights exceed the memory budget; keeping support vectors")
        return SupportExpansion(Inputs(support.items), np.ascontiguousarray(coefficients))

    def _rows(self, rows: np.ndarray) -> np.ndarray:
        with progress.reporting(None):  # the solver's own bar covers its cache misses
            return self.kernel._gram(self.x[rows], self.x, self.run)

    def _warn_of_blanks(self, blanks: np.ndarray) -> None:
        if len(blanks):
            names = ", ".join(self.x.name(i) for i in blanks[:3]) + ", ..." * (len(blanks) > 3)
            warnings.warn(
                f"{len(blanks):,} of {len(self.x):,} training inputs have no features and count as "
                f"zero vectors ({names}); they are too short for the kernel, or match nothing",
                stacklevel=2,
            )
