"""Kernels K = U for any transducer U, which need be neither symmetric nor positive definite."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wfst import Fst
from wfst.interface import Batch

from ..engine import planner as choice
from ..engine import reference
from ..engine.pairwise import matrices
from ..inputs.collection import Inputs, as_inputs
from ..runtime.checks import check_flag
from ..runtime.errors import InputError, InputTypeError
from ..runtime.run import Run
from .restriction import restrict_to_letters
from .sequence import SequenceKernel, check_reads


@dataclass(eq=False, repr=False, kw_only=True)
class DirectKernel(SequenceKernel):
    """K(x, y) is the weight with which one transducer turns x into y.

    log: give ln K instead, which stays exact where K is out of the range of float64.
    """

    log: bool = False

    @property
    def is_pds(self) -> bool:
        return False

    def choose_route(self, X: Any, Y: Any = None) -> str:
        """The route that `gram(X, Y)` takes when left to itself."""
        batches = self._batches(as_inputs(X), None if Y is None else as_inputs(Y, "Y"))
        return self._route(*batches, Run.of())

    def _validate(self) -> None:
        check_flag("log", self.log)
        super()._validate()

    def _restrict(self, machine: Fst, letters: tuple[str, ...]) -> Fst:
        """Both sides of U are inputs, so ANY stays any symbol on either; only SAME is narrowed."""
        return restrict_to_letters(machine, letters, only_copies=True)

    def _batches(self, x: Inputs, y: Inputs | None) -> tuple[Batch, Batch | None]:
        batches = super()._batches(x, y)
        check_reads(
            self._machine.inverse(), self._preprocessing.encode(x if y is None else y).kinds
        )
        return batches

    def _route(self, x: Batch, y: Batch | None, run: Run) -> str:
        if run.route == "features":
            raise InputError(
                f"route='features' needs a kernel of the form T ∘ T⁻¹, which {type(self).__name__} "
                "is not; use route='pairwise'"
            )
        return choice.choose_direct(self._machine, x, y, run.route)

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        first, second = self._batches(x, y)
        if self._route(first, second, run) == "pairwise":
            return matrices.gram(self._machine, first, second, run, squared=False, log=self.log)
        return self._finish(reference.gram(self._machine, None, first, second, symmetric=False))

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        def compute(inputs: Inputs) -> np.ndarray:
            batch = self._batch(inputs)
            if self._route(batch, None, run) == "pairwise":
                return matrices.diagonal(self._machine, batch, run, squared=False, log=self.log)
            return self._finish(reference.diagonal(self._machine, None, batch))

        remember = x.per_input if x.reused else x.cached
        key = ("direct diagonal", run.route, self._machine, self._preprocessing, self.log)
        diagonal: np.ndarray = remember(key, compute)
        return diagonal

    def _finish(self, values: np.ndarray) -> np.ndarray:
        return matrices.finish(values, np.zeros(values.shape, np.int64), log=self.log)


@dataclass(eq=False, repr=False)
class TransducerKernel(DirectKernel):
    """The kernel K(x, y) = U(x, y) of any transducer U. It is not known to be positive definite."""

    transducer: Fst

    _name = "transducer"

    def _build(self) -> Fst:
        if not isinstance(self.transducer, Fst):
            raise InputTypeError(f"expected a transducer (a wfst.Fst), got {self.transducer!r:.60}")
        return self.transducer
