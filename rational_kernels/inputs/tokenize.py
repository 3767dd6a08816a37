"""Splitting text into symbols, and numbering symbols as chains."""

import functools
import itertools
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wfst.interface import END_ID, FIRST_SYMBOL_ID, Batch, SymbolTable, offsets_of, sorted_symbols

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
    if tokens == "whitespace":
        return text.split()
    return token_pattern(tokens, text.isascii()).findall(text)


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


def token_chains(sequences: Iterable[Sequence[Any]]) -> Batch:
    """Each sequence is numbered as it comes, so the words of a corpus are never all held."""
    numbers: dict[Any, int] = defaultdict(itertools.count(1).__next__, {_END: 0})
    flat = itertools.chain.from_iterable(part for s in sequences for part in (s, (_END,)))
    met = np.fromiter(map(numbers.__getitem__, flat), np.int32)
    symbols = [t.item() if isinstance(t, np.generic) else t for t in list(numbers)[1:]]
    table = SymbolTable(sorted_symbols(symbols))
    ids = np.array([END_ID, *map(table.id_of, symbols)], np.int32)
    return Batch.from_chains(table, ids[met], np.diff(np.flatnonzero(met == 0), prepend=-1) - 1)
