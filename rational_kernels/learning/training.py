"""The one fit routine: from a kernel and inputs to what a solver sees, and back to a predictor."""

import logging
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from svm.interface import LANES, Design, GramMatrix, Operator, Solution, SparseFeatures, Task
from wfst import SizeLimitError

from ..engine import tiles
from ..engine.engine import Weights
from ..engine.features.space import FeatureTable
from ..engine.planner.products import can_keep_table
from ..engine.planner.solvers import Planner
from ..engine.products import Products, Term
from ..engine.rows import RowSource
from ..inputs.collection import Inputs
from ..kernels.algebra import check_kernel
from ..kernels.base import Kernel
from ..runtime.errors import Parameter, warn
from ..runtime.prices import NONZERO_BYTES, WEIGHTS_SHARE
from ..runtime.run import Run, release_freed_memory
from .feature_map import FeatureMap
from .predictors import FeatureWeights, Predictor, SupportExpansion

_LARGEST_DENSE = 32_000_000  # bytes of dual coefficients
_RAW_NORM = 100  # a guess at K(x, x) without normalising, for the planner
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
        self.kernel, self.x, self.run, self._model = kernel, x, model._run(), model
        has_features, is_sum = kernel._leaves() is not None, kernel._terms() is not None
        C = model.C * (1 if model.normalize or kernel._is_normalized else _RAW_NORM)
        self._planner = Planner(
            kernel._matrix(x), task, self.run, has_features=has_features, is_sum=is_sum, C=C
        )
        self.plan = self._planner.plan(model.solver, model.loss)

    def design(self, solver: str) -> Design:
        """What the solver sees. If the features outgrow their estimate, the plan turns to SMO."""
        design = None
        with suppress(SizeLimitError) if self.plan.has_fallback else nullcontext():
            design = self._design(solver)
        if design is None:  # not in an except block, whose traceback would hold the features
            self.plan = self._planner.smo()
            design = self._design(self.plan.solver)
        if self.kernel._leaves() is not None or self._planner.tabled(solver):
            norms = design.squared_norms if isinstance(design, SparseFeatures) else design.diagonal
            self._warn_of_blanks(np.flatnonzero(norms == 0))
        return design

    def _design(self, solver: str) -> Design:
        planner, inputs = self._planner, f"{len(self.x):,} inputs"
        _log.info("solver: %s (%s)", solver, self.plan.reason)
        run = self.run.announce(self.plan.seconds, "training")
        self._release()
        if solver == "cache":
            return RowSource(planner, run).cache(self.kernel._diagonal)
        if solver == "operator":
            return self._operator(run)
        if solver == "gram":
            others = Parameter("solver", "linear"), " or ", Parameter("solver", "cache")
            run.require(planner.gram.nbytes, f"the Gram matrix of {inputs}", "use ", *others)
            return GramMatrix(tiles.in_memory(planner.gram, run))
        needed = NONZERO_BYTES * planner.features.nonzeros
        others = Parameter("solver", "cache"), " or ", Parameter("solver", "operator")
        run.require(needed, f"the feature matrix of {inputs}", "use ", *others)
        self._spaces, matrix = FeatureMap(self.kernel).matrix(self.x, run)
        fits = planner.has_room_for_weights(matrix.shape[1], NONZERO_BYTES * matrix.nnz)
        # The solver holds the weights of one pass's problems in any case.
        keeps = fits or planner.task.count <= LANES
        return SparseFeatures(matrix, self._model.loss, keeps_weights=keeps)

    def _operator(self, run: Run) -> Operator:
        planner = self._planner
        norms = np.stack([e.diagonal(x, run, on_executor=True) for e, x, _ in planner.gram.terms])
        scales = self.kernel._leaf_scales(norms, self.x)
        parts = zip(planner.gram.terms, scales, planner.products, strict=True)
        terms = [Term(e, x, scale, price.words) for (e, x, _), scale, price in parts if scale.any()]
        diagonal = (scales**2 * norms).sum(axis=0)
        products = Products(terms, run)
        rough = partial(products, rough=True) if products.gains_by_roughness else None
        return Operator(products, diagonal, self._model.loss, planner.width, rough)

    def predictor(self, solution: Solution) -> Predictor:
        """Weights on windows or features if they fit the budget; or else support vectors."""
        dual = solution.dual.T.tocsr()
        if tables := self._weights(solution, dual):
            return FeatureWeights(tables, FeatureMap(self.kernel, explicit=False).kinds(self.x))
        return SupportExpansion(self.x[solution.support].items, compact(dual))

    def _weights(self, solution: Solution, dual: Any) -> list[Weights]:
        planner, solver = self._planner, self.plan.solver
        linear, tabled = solver == "linear", planner.tabled(solver)
        if solution.coef is not None and not tabled:
            parts = np.split(solution.coef, np.cumsum([len(space) for space in self._spaces])[:-1])
            return list(map(FeatureTable, self._spaces, parts))
        lists = solver == "operator" and self.kernel._leaves() is not None
        if not (linear or lists or tabled or planner.makes_weights):
            return []
        self._release()
        features = FeatureMap(self.kernel, explicit=False)
        weights = partial(features.weights, self.x, solution.support, tabled=tabled)
        if tabled and all(tabled):
            return weights(dual, self.run)
        # The planner's count of features may be twice too large, so a near miss is tried.
        if not linear and planner.has_room_for_weights(planner.features.features / 2):
            with suppress(SizeLimitError):
                share = int(WEIGHTS_SHARE * self.run.memory)
                return weights(dual.toarray(), replace(self.run, memory=share))
        with suppress(SizeLimitError):
            return weights(dual, self.run) if dual.shape[1] > 1 else []
        return []

    def _release(self) -> None:
        """Give freed memory back between stages, if the budget is tight."""
        if self.plan.peak > self.run.memory / 2:
            release_freed_memory()

    def _warn_of_blanks(self, blanks: np.ndarray) -> None:
        if len(blanks):
            names = ", ".join(self.x.name(i) for i in blanks[:3]) + ", ..." * (len(blanks) > 3)
            warn(
                f"{len(blanks):,} of {len(self.x):,} training inputs have no features and count as "
                f"zero vectors ({names}); they are too short for the kernel, or match nothing"
            )


def tabulated(predictor: SupportExpansion, kernel: Kernel, run: Run) -> Predictor:
    """The same function as counts of windows, if each term of the kernel is a short window."""
    x, coefficients, terms = predictor.support, predictor.coefficients, kernel._terms() or []
    if not (terms and all(can_keep_table(term._engine, x) for _, term in terms)):
        return predictor
    features = FeatureMap(kernel, explicit=False)
    tables = features.weights(x, slice(None), coefficients, run, [True] * len(terms))
    return FeatureWeights(tables, features.kinds(x))


def compact(matrix: Any) -> Any:
    """A sparse matrix as an array, unless that would be large and mostly zeros."""
    size = 8 * matrix.shape[0] * matrix.shape[1]
    return matrix if size > max(_LARGEST_DENSE, 24 * matrix.nnz) else matrix.toarray()
