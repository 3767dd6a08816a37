"""Parsing a regular expression, in the syntax of Python's `re`, into a tree."""

import re
import string
import sys
from dataclasses import dataclass

from wfst.errors import SizeLimitError
from wfst.symbols import SAME, Label, Symbol

from ..errors import InputError

MAX_LENGTH = 100_000
MAX_DEPTH = 50
MAX_COUNT = 100_000
MAX_CLASS_MEMBERS = 1_000_000  # over all the classes of one pattern

_COUNTS = re.compile(r"\{(?=[0-9,])([0-9]*)(,([0-9]*))?\}")
_REPETITIONS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_CONTROLS = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_CLASSES = {
    "d": string.digits,
    "s": string.whitespace,
    "w": string.ascii_letters + string.digits + "_",
}


@dataclass(frozen=True)
class OneOf:
    labels: tuple[Label, ...]


@dataclass(frozen=True)
class Concatenation:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Alternation:
    options: tuple["Node", ...]


@dataclass(frozen=True)
class Repetition:
    body: "Node"
    least: int
    most: int | None


Node = OneOf | Concatenation | Alternation | Repetition


def parse(pattern: str, alphabet: tuple[Symbol, ...] | None) -> Node:
    """The tree of `pattern`. Without an alphabet, `.` becomes the wildcard SAME."""
    if len(pattern) > MAX_LENGTH:
        raise SizeLimitError(
            f"{describe(pattern)} has {len(pattern):,} characters; the limit is {MAX_LENGTH:,}"
        )
    parser = _Parser(pattern, alphabet)
    tree = parser.alternation(depth=0)
    if parser.position < len(pattern):
        raise parser.error("')' closes no group", parser.position)
    return tree


def describe(pattern: str) -> str:
    return f"regular expression {pattern[:40]!r}{'...' if len(pattern) > 40 else ''}"


class _Parser:
    """Recursive descent. Each method reads the construct that it is named after."""

    def __init__(self, pattern: str, alphabet: tuple[Symbol, ...] | None) -> None:
        self.pattern = pattern
        self.alphabet = None if alphabet is None else frozenset(alphabet)
        self.dot = OneOf((SAME,) if alphabet is None else alphabet)
        self.position = 0
        self.class_members = 0

    def error(self, problem: str, at: int, kind: type[InputError] = InputError) -> InputError:
        return kind(f"{describe(self.pattern)}, position {at}: {problem}")

    def peek(self, count: int = 1) -> str:
        return self.pattern[self.position : self.position + count]

    def take(self, count: int = 1) -> str:
        text = self.peek(count)
        self.position += len(text)
        return text

    def accept(self, text: str) -> bool:
        return self.peek(len(text)) == text and bool(self.take(len(text)))

    def alternation(self, depth: int) -> Node:
        options = [self.concatenation(depth)]
        while self.accept("|"):
            options.append(self.concatenation(depth))
        return Alternation(tuple(options))

    def concatenation(self, depth: int) -> Node:
        parts = []
        while self.peek() not in ("", "|", ")"):
            part = self.atom(depth)
            if counts := self.counts():
                part = Repetition(part, *counts)
                self.accept("?")  # a lazy repetition matches the same strings
            parts.append(part)
        return Concatenation(tuple(parts))

    def counts(self) -> tuple[int, int | None] | None:
        at = self.position
        if self.peek() in _REPETITIONS:
            return _REPETITIONS[self.take()]
        braces = _COUNTS.match(self.pattern, at)
        if braces is None:
            return None
        self.position = braces.end()
        low, high = braces[1], braces[3] if braces[2] else braces[1]
        if any(len(digits) > 20 or int(digits or 0) > MAX_COUNT for digits in (low, high)):
            raise self.error(f"a count may be at most {MAX_COUNT:,}", at, SizeLimitError)
        if low and high and int(low) > int(high):
            raise self.error(f"{braces[0]} has its larger count first", at)
        return int(low or 0), int(high) if high else None

    def atom(self, depth: int) -> Node:
        at = self.position
        if self.counts():
            raise self.error("nothing to repeat; put \\ before a literal character", at)
        if self.accept("("):
            return self.group(at, depth + 1)
        if self.accept("["):
            return self.character_class(at)
        if self.accept("."):
            return self.dot
        if self.peek() in "^$":
            raise self.error(
                f"anchors are not supported; drop it, or write \\{self.peek()} for the character",
                at,
            )
        item = self.item()
        if not isinstance(item, str):
            return self.one_of(item, at)
        if self.alphabet is not None and item not in self.alphabet:
            raise self.error(f"{item!r} is not in the alphabet", at)
        return OneOf((item,))

    def group(self, at: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise self.error(f"groups may nest at most {MAX_DEPTH} deep", at, SizeLimitError)
        if not self.accept("?:") and self.peek() == "?":
            raise self.error("only (...) and (?:...) groups are supported", at)
        body = self.alternation(depth)
        if not self.accept(")"):
            raise self.error("'(' is never closed", at)
        return body

    def character_class(self, at: int) -> Node:
        negated = self.accept("^")
        first = self.position
        members: set[Symbol] = set()
        while self.position == first or not self.accept("]"):
            if not self.peek():
                raise self.error("'[' is never closed", at)
            members |= self.class_range()
        return self.one_of(self.complement(members, at) if negated else members, at)

    def class_range(self) -> set[Symbol]:
        at = self.position
        low = self.item()
        if self.peek(2) in ("-", "-]") or not self.accept("-"):
            return {low} if isinstance(low, str) else low
        high = self.item()
        if not (isinstance(low, str) and isinstance(high, str) and low <= high):
            raise self.error(f"{self.pattern[at : self.position]!r} is not a range", at)
        self.count_members(ord(high) - ord(low) + 1, at)
        return set(map(chr, range(ord(low), ord(high) + 1)))

    def item(self) -> str | set[Symbol]:
        """A character, or the set that an escape such as `\\d` stands for."""
        at = self.position
        if not self.accept("\\"):
            return self.take()
        letter = self.take()
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter in _HEX_DIGITS:
            return self.code_point(_HEX_DIGITS[letter], at)
        if letter in _CLASSES:
            return set(_CLASSES[letter])
        if letter in ("D", "S", "W"):
            return self.complement(set(_CLASSES[letter.lower()]), at)
        if not letter or (letter.isascii() and letter.isalnum()):
            raise self.error(f"the escape \\{letter} is not supported; \\\\ is a backslash", at)
        return letter

    def code_point(self, length: int, at: int) -> str:
        digits = self.take(length)
        is_hex = len(digits) == length and set(digits) <= set(string.hexdigits)
        if not is_hex or int(digits, 16) > sys.maxunicode:
            raise self.error(f"expected a code point as {length} hexadecimal digits", at)
        return chr(int(digits, 16))

    def complement(self, members: set[Symbol], at: int) -> set[Symbol]:
        if self.alphabet is None:
            raise self.error("a negated class depends on the alphabet; pass alphabet=", at)
        self.count_members(len(self.alphabet), at)
        return set(self.alphabet - members)

    def one_of(self, members: set[Symbol], at: int) -> OneOf:
        known = members if self.alphabet is None else members & self.alphabet
        if not known:
            raise self.error("the class matches nothing in the alphabet", at)
        return OneOf(tuple(sorted(known, key=str)))

    def count_members(self, count: int, at: int) -> None:
        self.class_members += count
        if self.class_members > MAX_CLASS_MEMBERS:
            raise self.error(
                f"classes may hold at most {MAX_CLASS_MEMBERS:,} characters in all; '.' is any",
                at,
                SizeLimitError,
            )
