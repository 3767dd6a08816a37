"""Everything that happens to an input before a transducer reads it."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wfst import Fst
from wfst.interface import Batch, batch_of

from ..runtime.errors import InputError, InputTypeError, Message, Parameter
from .alphabets import Alphabet, report_unknown_letters, with_both_strands
from .collection import Inputs
from .tokenize import character_chains, is_token_type, split, token_chains

SPLIT_INTO_WORDS = Parameter(
    "tokens", "whitespace", "give the kernel tokens='whitespace' or tokens='words'"
)
# Pairs of kinds of symbol that can never match, so that comparing them would give a silent zero.
_CLASHES = {
    ("characters", "word acceptors"): Message(
        "text split into characters cannot be compared with a lattice of words; ", SPLIT_INTO_WORDS
    ),
    ("named symbols", "numbered symbols"): Message(
        "inputs with numbered symbols cannot be compared with inputs with named ones; read the "
        "lattices with their symbol table (",
        Parameter("words", wording="words=..."),
        ")",
    ),
}


class Encoded(NamedTuple):
    batch: Batch
    kinds: frozenset[str]  # those that `check_comparable` knows

    def take(self, indices: np.ndarray) -> Encoded:
        return Encoded(self.batch.take(indices), self.kinds)


@dataclass(frozen=True)
class Preprocessing:
    tokens: str
    lowercase: bool
    alphabet: Alphabet | None
    both_strands: bool

    def encode(self, inputs: Inputs) -> Encoded:
        """The inputs as a batch. Kernels with equal preprocessing share the work."""
        encoded: Encoded = inputs.per_input(self, self._encode)
        return encoded

    def kinds(self, inputs: Inputs) -> frozenset[str]:
        return inputs.root.cached(self, self._encode).kinds

    def _encode(self, inputs: Inputs) -> Encoded:
        batch, kinds = self._tokenize(inputs)
        symbols = batch.table.symbols
        if any(isinstance(s, str) for s in symbols):
            kinds.add("named symbols")
        if any(isinstance(s, int) for s in symbols):
            kinds.add("numbered symbols")
        check_comparable(kinds)
        if self.lowercase:
            batch = _renamed(batch, [s.lower() if isinstance(s, str) else s for s in symbols])
        if self.alphabet is not None:
            batch = _renamed(batch, [self.alphabet.fold(s) for s in batch.table.symbols])
            report_unknown_letters(batch, self.alphabet, inputs)
            if self.both_strands and len(batch):
                batch = with_both_strands(batch, self.alphabet)
        return Encoded(batch, frozenset(kinds))

    def _tokenize(self, inputs: Inputs) -> tuple[Batch, set[str]]:
        items = inputs.items if isinstance(inputs.items, list) else list(inputs.items)
        if self.lowercase:  # on whole texts, since a final sigma depends on what follows it
            items = [x.lower() if isinstance(x, str) else x for x in items]
        if self.tokens == "chars" and all(isinstance(x, str) for x in items):
            return character_chains(items), {"characters"} if items else set()
        kinds = set()
        sequences, acceptors = {}, {}
        for index, item in enumerate(items):
            if isinstance(item, str) and self.tokens == "chars":
                kinds.add("characters")
                sequences[index] = list(item)
            elif isinstance(item, str):
                sequences[index] = split(item, self.tokens)
            elif isinstance(item, Fst):
                acceptors[index] = item
            else:
                sequences[index] = _token_sequence(item, inputs, index)
        chains = _chains(sequences, inputs)
        if self.tokens == "chars" and _has_words(chains):
            kinds.add("word tokens")
        if not acceptors:
            return chains, kinds
        lattices = _lattices(acceptors, inputs)
        if _has_words(lattices):
            kinds.add("word acceptors")
        if not sequences:
            return lattices, kinds
        order = np.argsort([*sequences, *acceptors])
        return Batch.concatenate([chains, lattices]).take(order), kinds


def check_comparable(kinds: Iterable[str]) -> None:
    present = set(kinds)
    for clash, message in _CLASHES.items():
        if present.issuperset(clash):
            raise InputError(message)
    if present.issuperset(("characters", "word tokens")):  # some tokens may be single characters
        clash = "text split into characters meets lists of longer tokens, which it can never match"
        warnings.warn(Message(f"{clash}; ", SPLIT_INTO_WORDS), stacklevel=2)


def _has_words(batch: Batch) -> bool:
    return any(isinstance(s, str) and len(s) > 1 for s in batch.table.symbols)


def _renamed(batch: Batch, symbols: list[Any]) -> Batch:
    return batch if tuple(symbols) == batch.table.symbols else batch.renamed(symbols)


def _token_sequence(item: Any, inputs: Inputs, index: int) -> Any:
    if isinstance(item, bytes | bytearray):
        raise InputTypeError(
            f"{inputs.name(index)} is bytes ({item!r:.40}); decode it to text first"
        )
    if isinstance(item, np.ndarray) and item.ndim == 1:
        return item.tolist()
    if not isinstance(item, Sequence):
        raise InputTypeError(
            f"{inputs.name(index)} is {item!r:.40}; expected a string, a list of tokens or an "
            "acceptor"
        )
    return item


def _chains(sequences: dict[int, Any], inputs: Inputs) -> Batch:
    try:
        return token_chains(list(sequences.values()))
    except TypeError:
        for index, sequence in sequences.items():
            for token in sequence:
                if not is_token_type(type(token)):
                    raise InputTypeError(
                        f"{inputs.name(index)} holds the token {token!r:.40}; expected strings or "
                        "integers"
                    ) from None
        raise


def _lattices(acceptors: dict[int, Fst], inputs: Inputs) -> Batch:
    try:
        return batch_of(list(acceptors.values()))
    except ValueError:
        for index, acceptor in acceptors.items():
            try:
                batch_of([acceptor])
            except ValueError as error:
                raise type(error)(f"{inputs.name(index)} cannot be used: {error}") from None
        raise
