"""From labels that number bytes or code points, as Pynini's do, to characters."""

import functools
import itertools
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..errors import FormatError, Message, Parameter
from ..fst import Fst
from ..symbols import EPSILON, Label

TOKEN_TYPES = ("byte", "utf8")
MAX_CHARACTERS = 50_000  # a machine that spells more is taken to accept any bytes
# Kept from such a machine: the two-byte alphabets, then punctuation and currency signs.
_COMMON = "".join(map(chr, [*range(0x80, 0x800), *range(0x2000, 0x20D0)]))
_GENERATED = 0xF0000  # Pynini numbers symbols such as [BOS] from here, in either token type


def with_characters(fst: Fst, token_type: str, alphabet: str | None, where: str) -> Fst:
    """The machine over characters. Labels that already have names stay as they are."""
    numbers = [symbol for symbol in fst.symbols if isinstance(symbol, int)]
    for number in numbers:
        if not 0 <= number <= sys.maxunicode:
            raise FormatError(f"{where}: the label {number} is not the number of a character")
        if token_type == "byte" and 0xFF < number < _GENERATED:
            raise _not_bytes(number, where)
    # ASCII and code points need only a name. The bytes from 128 stay numbers, to be joined.
    high = range(0x80, 0x100) if token_type == "byte" else ()
    names = {number: chr(number) for number in numbers if number not in high}
    fst = fst.map_labels(lambda symbol: names.get(symbol, symbol))
    if len(names) == len(numbers):
        return fst
    if fst.is_acceptor:
        return _joined_outputs(fst, alphabet, where).project("output")
    fst = _joined_outputs(fst.inverse(), alphabet, where).inverse()
    return _joined_outputs(fst, alphabet, where)


def _joined_outputs(fst: Fst, alphabet: str | None, where: str) -> Fst:
    used = [fst._table.labels[i] for i in np.unique(fst._olabels)]
    high = {label for label in used if isinstance(label, int)}
    if not high:
        return fst
    characters = "".join(itertools.islice(_spelled(fst), MAX_CHARACTERS + 1))
    if len(characters) <= MAX_CHARACTERS:
        for byte in sorted(high - set(characters.encode()))[:1]:
            raise _not_bytes(byte, where)
    elif alphabet is None:
        characters = _COMMON
        advice = Message(
            f"{where} takes any bytes, so only characters below U+0800 and from U+2000 to U+20CF "
            "are kept: list those that you need in ",
            Parameter("alphabet"),
        )
        warnings.warn(advice, stacklevel=2)
    else:
        characters = "".join(c for c in dict.fromkeys(alphabet) if not c.isascii())

    # A trie of the encodings, which writes each character as it reads the last byte.
    arcs: list[tuple[int, int, Label, Label]] = [
        (0, 0, label, label) for label in used if isinstance(label, str)
    ]
    states = {b"": 0}
    for character in characters:
        code = character.encode()
        for size in range(1, len(code)):
            if code[:size] not in states:
                arcs.append((states[code[: size - 1]], len(states), code[size - 1], EPSILON))
                states[code[:size]] = len(states)
        arcs.append((states[code[:-1]], 0, code[-1], character))
    return (fst @ Fst.from_arcs(arcs, finals=[0], semiring=fst.semiring)).trim()


def _spelled(fst: Fst) -> Iterator[str]:
    """Each character of several bytes that consecutive outputs spell."""
    labels = fst._table.labels
    leaving: dict[int, list[tuple[Label, int]]] = defaultdict(list)
    columns = (fst._sources(), fst._olabels, fst._targets)
    for source, label, target in zip(*(column.tolist() for column in columns), strict=True):
        if not isinstance(labels[label], str):
            leaving[source].append((labels[label], target))

    @functools.cache
    def steps(states: frozenset[int]) -> dict[int, frozenset[int]]:
        """Where each byte leads from these states, across any ε outputs."""
        reached: dict[int, set[int]] = defaultdict(set)
        seen, pending = set(states), list(states)
        while pending:
            for label, target in leaving.get(pending.pop(), ()):
                if isinstance(label, int):
                    reached[label].add(target)
                elif target not in seen:
                    seen.add(target)
                    pending.append(target)
        return {byte: frozenset(targets) for byte, targets in sorted(reached.items())}

    def completions(code: bytes, states: frozenset[int]) -> Iterator[str]:
        if len(code) == 2 + (code[0] >= 0xE0) + (code[0] >= 0xF0):
            yield from code.decode(errors="ignore")  # nothing, if no character has this code
            return
        for byte, targets in steps(states).items():
            if byte < 0xC0:
                yield from completions(code + bytes([byte]), targets)

    for byte, targets in steps(frozenset(leaving)).items():
        if byte >= 0xC0:
            yield from completions(bytes([byte]), targets)


def _not_bytes(label: int, where: str) -> FormatError:
    return FormatError(
        f"{where}: the label {label} is no byte of a UTF-8 character: for code points, set ",
        Parameter("token_type", "utf8"),
    )
