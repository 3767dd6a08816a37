"""Everything that happens to an input before a transducer reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wfst import Fst, Mark
from wfst.interface import Batch, batch_of, with_both_strands

from ..runtime.errors import InputError, InputTypeError, Message, Parameter, warn
from .alphabets import Alphabet, report_unknown_letters
from .collection import Encoded, Inputs
from .tokenize import character_chains, split, token_chains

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


@dataclass(frozen=True)
class Preprocessing:
    tokens: str
    lowercase: bool
    alphabet: Alphabet | None
    both_strands: bool

    def encode(self, inputs: Inputs) -> Encoded:
        """The inputs as a batch. Subsets, and kernels with equal preprocessing, share the work."""
        self.encode_whole(inputs)
        return inputs.encoded(self)

    def encode_whole(self, inputs: Inputs) -> frozenset[str]:
        """Encode the collection that `inputs` are part of, and give its kinds of symbol."""
        root = inputs.root
        if self not in root.encodings:
            root.encodings[self] = self._encode(root)
        return root.encodings[self].kinds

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
                batch = with_both_strands(batch, self.alphabet.complement)
        return Encoded(batch, frozenset(kinds))

    def _tokenize(self, inputs: Inputs) -> tuple[Batch, set[str]]:
        items = inputs.items if isinstance(inputs.items, list) else list(inputs.items)
        if self.lowercase:  # on whole texts, since a final sigma depends on what follows it
            items = [x.lower() if isinstance(x, str) else x for x in items]
        if self.tokens == "chars" and all(isinstance(x, str) for x in items):
            return character_chains(items), {"characters"} if items else set()
        acceptors = {index: x for index, x in enumerate(items) if isinstance(x, Fst)}
        sequences = [index for index in range(len(items)) if index not in acceptors]
        chains = token_chains(self._tokens(items[index], inputs, index) for index in sequences)
        by_character = self.tokens == "chars" and any(isinstance(x, str) for x in items)
        kinds = {"characters"} if by_character else set()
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

    def _tokens(self, item: Any, inputs: Inputs, index: int) -> Sequence[Any]:
        if isinstance(item, str):
            return item if self.tokens == "chars" else split(item, self.tokens)
        if isinstance(item, np.ndarray) and item.ndim == 1:
            item = item.tolist()
        if isinstance(item, bytes | bytearray):
            fault = f"is bytes ({item!r:.40}); decode it to text first"
        elif not isinstance(item, Sequence):
            fault = f"is {item!r:.40}; expected a string, a list of tokens or an acceptor"
        elif all(map(_is_token_type, set(map(type, item)))):
            return item
        else:
            wrong = next(token for token in item if not _is_token_type(type(token)))
            fault = f"holds the token {wrong!r:.40}; expected strings or integers"
        raise InputTypeError(f"{inputs.name(index)} {fault}")


def check_comparable(kinds: Iterable[str]) -> None:
    present = set(kinds)
    for clash, message in _CLASHES.items():
        if present.issuperset(clash):
            raise InputError(message)
    if present.issuperset(("characters", "word tokens")):  # some tokens may be single characters
        cause = "text split into characters meets lists of longer tokens, which it can never match"
        warn(f"{cause}; ", SPLIT_INTO_WORDS)


def check_reads(read: Sequence[Any], kinds: frozenset[str]) -> None:
    """Refuse a transducer that reads labels of a kind that the inputs cannot hold."""
    for held, other, kind in (("named", "numbered", int), ("numbered", "named", str)):
        if f"{held} symbols" in kinds and any(isinstance(s, kind) for s in read):
            remedy = "it with its" if kind is int else "them with their"
            raise InputError(
                f"the transducer reads {other} symbols but the inputs have {held} ones; read "
                f"{remedy} symbol table, or with token_type=byte if the numbers are Pynini's"
            )
    if "characters" in kinds and (words := [s for s in read if isinstance(s, str) and len(s) > 1]):
        raise InputError(
            f"the transducer reads the word {min(words)!r} but the text is split into characters; "
            "give the kernel tokens='words' or tokens='whitespace'"
        )


def _has_words(batch: Batch) -> bool:
    return any(isinstance(s, str) and len(s) > 1 for s in batch.table.symbols)


def _renamed(batch: Batch, symbols: list[Any]) -> Batch:
    return batch if tuple(symbols) == batch.table.symbols else batch.renamed(symbols)


def _is_token_type(kind: type) -> bool:
    return issubclass(kind, str | int | np.integer | Mark) and kind is not bool


def _lattices(acceptors: dict[int, Fst], inputs: Inputs) -> Batch:
    try:
        return batch_of(list(acceptors.values()))
    except InputError:
        for index, acceptor in acceptors.items():
            try:
                batch_of([acceptor])
            except InputError as error:
                raise type(error)(f"{inputs.name(index)} cannot be used: {error}") from None
        raise
