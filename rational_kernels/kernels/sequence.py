"""What all kernels on strings, token lists and acceptors share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wfst import ANY, REAL, SAME, Fst

from ..engine.engine import Engine
from ..engine.job import Formula
from ..engine.planner.routes import SHORTCUTS
from ..engine.windows.positions import checked_weights
from ..inputs.alphabets import Alphabet, resolve_alphabet
from ..inputs.collection import Inputs, as_inputs
from ..inputs.preprocessing import Preprocessing
from ..inputs.tokenize import TOKENISATIONS
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputError, InputTypeError
from ..runtime.run import Run
from .base import Kernel


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceKernel(Kernel):
    """A kernel given by one transducer.

    Args:
        tokens: How a string is split: "chars", "words" (punctuation is kept as separate tokens) or
            "whitespace". Token lists and acceptors are never split.
        lowercase: Lower-case every symbol first.
        alphabet: "dna", "rna", "protein" or the letters. Case is then folded, and other letters can
            be skipped but never match.
        both_strands: Read each input together with its reverse complement. The alphabet must be
            "dna" or "rna", and None then means "dna".
        position_weights: For a window kernel, weigh each window by its distance from the middle
            one. A number is the distance over which the weight halves. A list gives the weights at
            distances 0, 1, 2 and so on, the last serving all beyond.
    """

    tokens: str = "chars"
    lowercase: bool = False
    alphabet: str | tuple[str, ...] | None = None
    both_strands: bool = False
    position_weights: float | Sequence[float] | None = None

    _writes_features = True  # if not, what the transducer writes is the second input

    def choose_route(self, X: Any, Y: Any = None) -> str:
        """The route that `gram(X, Y)` takes on "auto": "features", "pairwise" or "reference".

        Args:
            X: The inputs of the rows.
            Y: Those of the columns. None stands for X.
        """
        y = None if Y is None else as_inputs(Y, "Y")
        route = self._engine.cost(as_inputs(X), y, Run.of()).route
        return SHORTCUTS.get(route, route)

    def __setattr__(self, name: str, value: Any) -> None:
        # A new parameter voids what was built or learned; a new fitted value voids the engine.
        for derived in ("_engine", *(() if name.endswith("_") else ("_machine", *self._learned))):
            self.__dict__.pop(derived, None)
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        """Without the engine, whose classes are private and may change before it is read."""
        return {name: value for name, value in vars(self).items() if name != "_engine"}

    def _build(self) -> Fst:
        """Check the kernel's own parameters and make its transducer, unless it was given one."""
        return self.transducer

    def _formula(self) -> Formula:
        """What the engine is to compute with `_machine`."""
        complement = self._alphabet.complement if self._alphabet and self.both_strands else None
        weights = checked_weights(self.position_weights)
        return Formula(
            self._machine, self._writes_features, complement=complement, position_weights=weights
        )

    def _terms(self) -> list[tuple[str, "SequenceKernel"]] | None:
        return [("", self)]

    def _restrict(self, machine: Fst, letters: tuple[str, ...]) -> Fst:
        """Spell out the wildcard arcs, so that a symbol outside `letters` never matches.

        Arcs that skip a symbol still skip any. So do those that write ANY into the second input.
        """
        original = [tuple(arc) for arc in machine.arcs()]
        arcs: list[tuple[Any, ...]] = []
        for source, target, read, written, weight in original:
            pairs = [(read, written)]
            if written is SAME:
                pairs = [(letter, letter) for letter in letters]
            elif written is ANY and self._writes_features:
                pairs = [(a, b) for a in (letters if read is ANY else [read]) for b in letters]
            arcs += [(source, target, a, b, weight) for a, b in pairs]
        if arcs == original:
            return machine
        return Fst.from_arcs(arcs, start=machine.start, finals=machine.finals)

    def _validate(self) -> None:
        check_choice("tokens", self.tokens, TOKENISATIONS)
        check_flag("lowercase", self.lowercase)
        check_flag("both_strands", self.both_strands)
        alphabet = self._alphabet
        if self.both_strands and alphabet is not None and alphabet.complements is None:
            raise InputError(f"both_strands needs alphabet 'dna' or 'rna', got {self.alphabet!r}")
        _ = self._machine
        if self.position_weights is not None:
            self._formula().weighted_shape(())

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

    def _encode(self, x: Inputs) -> None:
        self._engine.reading.encode_whole(x)

    def _gram(self, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
        return self._engine.gram(x, y, run)

    def _diagonal(self, x: Inputs, run: Run) -> np.ndarray:
        return self._engine.diagonal(x, run)

    def _is_below(self, x: Inputs, limit: float) -> np.ndarray:
        return self._engine.is_below(x, limit)
