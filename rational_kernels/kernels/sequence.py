"""What all kernels on strings, token lists and acceptors share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wfst import REAL, Fst
from wfst.interface import Batch

from ..inputs.alphabets import Alphabet, resolve_alphabet
from ..inputs.collection import Inputs
from ..inputs.preprocessing import Preprocessing, check_comparable
from ..inputs.tokenize import TOKENISATIONS
from ..runtime.checks import check_choice, check_flag
from ..runtime.errors import InputError, InputTypeError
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

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.endswith("_"):
            for derived in ("_built", *self._learned):  # they follow the parameters
                self.__dict__.pop(derived, None)
        super().__setattr__(name, value)

    def _build(self) -> Fst:
        """Check the kernel's own parameters and make its transducer."""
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

    @property
    def _machine(self) -> Fst:
        """The transducer as the routes run it: real-weighted, and copying only known letters."""
        if "_built" not in self.__dict__:
            machine = self._build()
            if not isinstance(machine, Fst):
                raise InputTypeError(f"expected a transducer (a wfst.Fst), got {machine!r:.60}")
            machine = machine.to_semiring(REAL)
            if (alphabet := self._alphabet) is not None:
                machine = self._restrict(machine, alphabet.letters)
            self.__dict__["_built"] = machine
        built: Fst = self.__dict__["_built"]
        return built

    @property
    def _preprocessing(self) -> Preprocessing:
        return Preprocessing(self.tokens, self.lowercase, self._alphabet, self.both_strands)

    def _batch(self, x: Inputs) -> Batch:
        return self._batches(x, None)[0]

    def _batches(self, x: Inputs, y: Inputs | None) -> tuple[Batch, Batch | None]:
        """Both collections encoded, once it is known that their symbols can meet."""
        first = self._preprocessing.encode(x)
        second = None if y is None else self._preprocessing.encode(y)
        kinds = first.kinds | (second.kinds if second else frozenset())
        check_comparable(kinds)
        check_reads(self._machine, kinds)
        return first.batch, second.batch if second else None


def check_reads(machine: Fst, kinds: frozenset[str]) -> None:
    """Refuse a transducer whose labels are of a kind that the inputs cannot hold."""
    read = [machine._table.labels[i] for i in np.unique(machine._ilabels).tolist()]
    if "named symbols" in kinds and any(isinstance(s, int) for s in read):
        raise InputError(
            "the transducer reads numbered symbols but the inputs have named ones; read it with "
            "its symbol table"
        )
    if "numbered symbols" in kinds and any(isinstance(s, str) for s in read):
        raise InputError(
            "the transducer reads named symbols but the inputs have numbered ones; read them with "
            "their symbol table"
        )
    if "characters" in kinds and (words := [s for s in read if isinstance(s, str) and len(s) > 1]):
        raise InputError(
            f"the transducer reads the word {min(words)!r} but the text is split into characters; "
            "give the kernel tokens='words' or tokens='whitespace'"
        )
