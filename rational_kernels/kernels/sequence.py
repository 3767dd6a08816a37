"""What all kernels on strings, token lists and acceptors share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wfst import REAL, Fst
from wfst.interface import Batch

from ..engine.engine import Engine
from ..engine.job import Formula
from ..inputs.alphabets import Alphabet, resolve_alphabet
from ..inputs.collection import Inputs, as_inputs
from ..inputs.preprocessing import Preprocessing
from ..inputs.tokenize import TOKENISATIONS
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputError, InputTypeError
from ..runtime.run import Run
from .base import Kernel
from .restriction import restrict_to_letters


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceKernel(Kernel):
    """A kernel given by one transducer.

    tokens: how a `str` is split: "chars", "words" or "whitespace".
    lowercase: lower-case every symbol first.
    alphabet: "dna", "rna", "protein" or the letters. Case is then folded, and other letters can
        be skipped but never match.
    both_strands: read each input together with its reverse complement (DNA unless told).
    """

    tokens: str = "chars"
    lowercase: bool = False
    alphabet: str | tuple[str, ...] | None = None
    both_strands: bool = False

    def choose_route(self, X: Any, Y: Any = None) -> str:
        """The route that `gram(X, Y)` takes when left to itself."""
        return self._engine.route(as_inputs(X), None if Y is None else as_inputs(Y, "Y"))

    def __setattr__(self, name: str, value: Any) -> None:
        # What was built or learned from the old parameters goes with them.
        for derived in ("_engine", *(() if name.endswith("_") else ("_machine", *self._learned))):
            self.__dict__.pop(derived, None)
        super().__setattr__(name, value)

    def _build(self) -> Fst:
        """Check the kernel's own parameters and make its transducer."""
        raise NotImplementedError

    def _formula(self) -> Formula:
        """What the engine is to compute with `_machine`."""
        raise NotImplementedError

    def _restrict(self, machine: Fst, letters: tuple[str, ...]) -> Fst:
        return restrict_to_letters(machine, letters)

    def _validate(self) -> None:
        check_choice("tokens", self.tokens, TOKENISATIONS)
        check_flag("lowercase", self.lowercase)
        check_flag("both_strands", self.both_strands)
        alphabet = self._alphabet
        if self.both_strands and alphabet is not None and alphabet.complements is None:
            raise InputError(f"both_strands needs alphabet 'dna' or 'rna', got {self.alphabet!r}")
        _ = self._machine

    @property
    def _alphabet(self) -> Alphabet | None:
        if self.alphabet is None:
            return resolve_alphabet("dna") if self.both_strands else None
        return resolve_alphabet(self.alphabet)

    @cached_property
    def _machine(self) -> Fst:
        """The transducer as the engine takes it: real-weighted, and copying only known letters."""
        machine = self._build()
        if not isinstance(machine, Fst):
            raise InputTypeError(f"expected a transducer (a wfst.Fst), got {machine!r:.60}")
        machine, alphabet = machine.to_semiring(REAL), self._alphabet
        return machine if alphabet is None else self._restrict(machine, alphabet.letters)

    @cached_property
    def _engine(self) -> Engine:
        reading = Preprocessing(self.tokens, self.lowercase, self._alphabet, self.both_strands)
        return Engine(self._formula(), reading)

    def _batch(self, x: Inputs) -> Batch:
        return self._engine.job(x).x

    def _encode(self, x: Inputs) -> None:
        self._engine.encode(x)

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        return self._engine.gram(x, y, run)

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        return self._engine.diagonal(x, run)

    def _is_below(self, x: Inputs, limit: float) -> np.ndarray:
        return self._engine.is_below(x, limit)
