"""Declared alphabets: their letters, case folding, unknown letters and the second strand."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wfst.interface import FIRST_SYMBOL_ID, Batch, Symbol

from ..runtime.checks import refusal
from ..runtime.errors import InputError, warn
from .collection import Inputs

LEAST_KNOWN_SHARE = 0.75  # about two thirds of a protein's letters are also nucleotide codes


@dataclass(frozen=True)
class Alphabet:
    name: str
    letters: tuple[str, ...]
    codes: str = ""  # not letters, but at home in such a sequence
    synonyms: tuple[tuple[str, str], ...] = ()
    complements: tuple[str, ...] | None = None  # of `letters`, in order

    def fold(self, symbol: Symbol) -> Symbol:
        if not isinstance(symbol, str) or symbol in self.letters:
            return symbol
        folded = symbol.lower() if symbol.lower() in self.letters else symbol.upper()
        return dict(self.synonyms).get(folded, folded)

    def complement(self, symbol: Symbol) -> Symbol:
        assert self.complements is not None
        return self.complements[self.letters.index(symbol)] if symbol in self.letters else symbol


_NUCLEOTIDE_CODES = "NRYSWKMBDHVX-."
NAMED_ALPHABETS = {
    "dna": Alphabet("DNA", tuple("ACGT"), _NUCLEOTIDE_CODES, (("U", "T"),), tuple("TGCA")),
    "rna": Alphabet("RNA", tuple("ACGU"), _NUCLEOTIDE_CODES, (("T", "U"),), tuple("UGCA")),
    "protein": Alphabet("protein", tuple("ACDEFGHIKLMNPQRSTVWY"), "BJOUXZ*-."),
}


def resolve_alphabet(alphabet: Any) -> Alphabet:
    """A named alphabet, or one made of the given letters or tokens."""
    if isinstance(alphabet, str) and alphabet.lower() in NAMED_ALPHABETS:
        return NAMED_ALPHABETS[alphabet.lower()]
    letters = tuple(alphabet) if isinstance(alphabet, str | list | tuple) else ()
    if not letters or not all(isinstance(letter, str) for letter in letters):
        expected = "'dna', 'rna', 'protein', or a string or list of letters"
        raise refusal("alphabet", f"be {expected}", alphabet)
    if len(set(letters)) < len(letters):
        raise InputError(f"alphabet {alphabet!r} is no known name, and repeats a letter")
    return Alphabet(f"{alphabet!r:.40}", letters)


def report_unknown_letters(batch: Batch, alphabet: Alphabet, inputs: Inputs) -> None:
    """Warn once of letters outside the alphabet, or refuse inputs of another kind altogether."""
    known = (*batch.table.labels[:FIRST_SYMBOL_ID], *alphabet.letters)
    is_unknown = np.array([label not in known for label in batch.table.labels])
    if not is_unknown.any() or not (is_stray := is_unknown[batch.labels]).any():
        return
    ids, counts = np.unique(batch.labels[is_stray], return_counts=True)
    found = {batch.table.labels[i]: int(count) for i, count in zip(ids, counts, strict=True)}
    total, strays = np.count_nonzero(batch.labels >= FIRST_SYMBOL_ID), sum(found.values())
    listed = ", ".join(map(repr, sorted(found, key=lambda s: -found[s])[:8]))
    first = is_stray.argmax()
    starts = batch.input_bounds if batch.graph is None else batch.graph.offsets[batch.input_bounds]
    where = inputs.name(int(np.searchsorted(starts, first, side="right")) - 1)
    summary = (
        f"{strays:,} of {total:,} letters are outside the {alphabet.name} alphabet "
        f"({listed}; first in {where})"
    )
    blanks = found.get("N", 0) + found.get("X", 0)
    foreign = any(s not in tuple(alphabet.codes) for s in found)
    if foreign and total - strays + blanks < LEAST_KNOWN_SHARE * total:
        raise InputError(
            f"{summary}, so these are not {alphabet.name} sequences; set the kernel's alphabet to "
            "what they are: 'dna', 'rna', 'protein' or their letters"
        )
    warn(f"{summary}; they can be skipped, but never match")
