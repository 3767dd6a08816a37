"""Splitting text into symbols, and numbering symbols as chains."""

import functools
import itertools
import re
import sys
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from wfst import Mark
from wfst.interface import END_ID, FIRST_SYMBOL_ID, Batch, SymbolTable, offsets_of, sorted_symbols

from ..runtime.errors import InputTypeError

TOKENISATIONS = ("chars", "words", "whitespace")
_END = object()


@functools.cache
def token_pattern(tokens: str, ascii_only: bool = False) -> re.Pattern[str]:
    """The expression whose matches are the tokens."""
    if tokens != "words":
        return re.compile(r"(?s:.)" if tokens == "chars" else r"\S+")
    if ascii_only:
        return re.compile(r"[A-Za-z0-9']+|\S")
    # Accents and Indic vowel signs belong to their word, but \w leaves them out. Planes 2 and up
    # hold none, other than variation selectors.
    marks = "".join(c for c in map(chr, range(0x20000)) if unicodedata.category(c)[0] == "M")
    return re.compile(rf"(?:[^\W_]+|['’]|(?![\x00-\u02ff])[{marks}])+|\S")


def split(text: str, tokens: str) -> list[str]:
    return (
        text.split()
        if tokens == "whitespace"
        else token_pattern(tokens, text.isascii()).findall(text)
    )


def character_chains(texts: Sequence[str]) -> Batch:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    joined = "\0".join([*texts, ""])
    if joined.isascii():
        points = np.frombuffer(joined.encode("ascii"), np.uint8)
    else:
        points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = offsets_of(lengths + 1)[1:] - 1
    ids = np.zeros(min(sys.maxunicode, int(points.max(initial=0))) + 1, np.int32)
    ids[points] = 1
    ids[0] = len(points) - np.count_nonzero(points) > len(ends)  # a NUL that is not a separator
    used = np.flatnonzero(ids)
    ids[used] = FIRST_SYMBOL_ID + np.arange(len(used))
    labels = ids[points]
    labels[ends] = END_ID
    return Batch.from_chains(SymbolTable(map(chr, used.tolist())), labels, lengths)


def token_chains(sequences: Sequence[Sequence[Any]]) -> Batch:
    """Raises TypeError for a token that is not a symbol."""
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    flat = list(itertools.chain.from_iterable(part for s in sequences for part in (s, (_END,))))
    if not all(map(is_token_type, set(map(type, flat)) - {object})):
        raise InputTypeError("a token is not a symbol")
    plain: dict[Any, Any] = {
        t: t.item() if isinstance(t, np.generic) else t for t in set(flat) - {_END}
    }
    table = SymbolTable(sorted_symbols(plain.values()))
    ids = {_END: END_ID} | {token: table.id_of(symbol) for token, symbol in plain.items()}
    labels = np.fromiter(map(ids.__getitem__, flat), np.int32, len(flat))
    return Batch.from_chains(table, labels, lengths)


def is_token_type(kind: type) -> bool:
    return issubclass(kind, str | int | np.integer | Mark) and kind is not bool
