"""Reading AT&T text, as OpenFst, HFST, foma and k2 write it."""

import itertools
import logging
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..errors import FormatError, InputError
from ..fst import Fst
from ..semiring import LOG, TROPICAL
from .att_lines import Columns
from .fields import is_float
from .labels import Column, Numbering, from_text, is_number, shared_table
from .reading import Reading
from .source import Source

MAX_UNMENTIONED_STATES = 1_000_000
K2_END = "-1"  # the label of the arcs into k2's only final state
_DASHES = re.compile(rb"^--[ \t]*\n", re.MULTILINE)


def att_machines(source: Source, key: str, reading: Reading) -> Iterator[tuple[str, Fst]]:
    """The only machine under `key`, or those between HFST's `--` lines, numbered from 1."""
    parts = (_columns(source.name, blocks, reading) for blocks in source.sections(_DASHES, b"--"))
    first = list(itertools.islice(parts, 2))
    if len(first) == 1:
        yield key, _machine(first[0], source.name, reading)
        return
    for number, columns in enumerate(itertools.chain(first, parts), 1):
        where = f"{source.name}, machine {number}"
        yield str(number), _machine(columns, where, reading, spelled=True)


def att_machine(
    name: str, where: str, blocks: Iterable[tuple[int, bytes]], reading: Reading
) -> Fst:
    """The machine in some lines of the file `name`. Errors that have no line say `where`."""
    return _machine(_columns(name, blocks, reading), where, reading)


def needs_semiring(source: Source, acceptor: bool | None) -> bool:
    """Whether the text gives a weight, whose meaning the semiring decides."""
    reading = Reading(None, acceptor, None, None)
    parts = (_columns(source.name, blocks, reading) for blocks in source.sections(_DASHES, b"--"))
    return any((c.weighted_arcs or c.weighted_finals) and not _is_k2(c) for c in parts)


def _columns(name: str, blocks: Iterable[tuple[int, bytes]], reading: Reading) -> Columns:
    semiring = reading.semiring or TROPICAL
    if semiring.dtype == object:
        raise InputError(
            f"AT&T text holds numbers, not weights of the {semiring.name} semiring: "
            "read it as wfst.REAL and use map_weights"
        )
    return Columns(name, blocks, semiring, reading.acceptor)


def _machine(columns: Columns, where: str, reading: Reading, *, spelled: bool = False) -> Fst:
    """With `spelled`, digits are names, as they always are in HFST."""
    semiring, words, weights = reading.semiring or TROPICAL, columns.words, columns.weights
    tables = [reading.inputs, reading.outputs]
    if reading.acceptor:
        tables = [reading.inputs or reading.outputs] * 2
    is_k2 = _is_k2(columns) and not (tables[0] and K2_END in tables[0].numbers)
    if reading.acceptor is None and not columns.weighted_arcs and (is_k2 or not tables[1]):
        _refuse_weights_as_outputs(words[1], where, is_k2=is_k2)
    if is_k2:
        logging.getLogger("wfst").info("%s is k2's text: its scores are log-probabilities", where)
        semiring, weights = LOG, 0.0 - weights
        words = [["" if word == K2_END else word for word in side] for side in words]
        if (weights == -np.inf).any():
            raise FormatError(f"{where}: a score is infinite, so it is not a log-probability")
    elif columns.misfit:
        raise columns.misfit
    for column in (weights, columns.end_weights):
        column[np.isnan(column)] = semiring.one
    labels = _labels(words, tables, where, spelled)
    table, *sides = shared_table(*map(Column, (columns.inputs, columns.outputs), labels))
    count, (sources, targets, ends, first) = close_gaps(
        where, columns.sources, columns.targets, columns.ends, columns.first
    )
    finals = semiring.zeros(count)
    finals[ends] = columns.end_weights  # a repeated final line overwrites
    start = first[0] if count else -1
    arcs = (sources, targets, sides[0], sides[1], weights)
    return Fst._from_ids(*arcs, finals, start, table, semiring)


def close_gaps(name: str, *states: np.ndarray) -> tuple[int, Sequence[np.ndarray]]:
    """The number of states, and the columns: renumbered only if most numbers are unused."""
    count = 1 + max(int(column.max(initial=-1)) for column in states)
    if count <= sum(map(len, states)) + MAX_UNMENTIONED_STATES:
        return count, states
    logging.getLogger("wfst").info("%s: state numbers are sparse, so they start again at 0", name)
    used = np.unique(np.concatenate(states))
    return len(used), [np.searchsorted(used, column).astype(np.int32) for column in states]


def _is_k2(columns: Columns) -> bool:
    """Whether inputs are numbers, with -1 on exactly the arcs into the only final state."""
    words = columns.words[0]
    return (
        K2_END in words
        and len(columns.ends) == 1
        and not columns.weighted_finals
        and all(is_number(word) or word == K2_END for word in words)
        and np.array_equal(columns.inputs == words.index(K2_END), columns.targets == columns.ends)
    )


def _refuse_weights_as_outputs(outputs: list[str], where: str, *, is_k2: bool) -> None:
    # k2 always prints a score, so there even whole numbers are in doubt.
    doubtful = [w for w in outputs if w and (is_k2 or not is_number(w.removeprefix("-")))]
    if doubtful and all(is_float(w) and (is_k2 or "." in w or "," in w) for w in doubtful):
        raise FormatError(
            f"{where}: the fourth field ({doubtful[0]:.30}) may be a weight or an output label: "
            "set acceptor=True or acceptor=False"
        )


def _labels(
    words: list[list[str]], tables: Sequence[Numbering | None], where: str, spelled: bool
) -> list[list]:
    # Without a table the two sides are judged together, so that in `0 1 7 seven` 7 is a name.
    sides = list(zip(words, tables, strict=True))
    plain = not spelled and all(_are_numbers(side) for side, table in sides if table is None)
    return [
        from_text(side, table, where, numbered=plain if table is None else _numbered(side, table))
        for side, table in sides
    ]


def _are_numbers(words: list[str]) -> bool:
    return all(map(is_number, filter(None, words)))


def _numbered(words: list[str], table: Numbering) -> bool:
    """As in fstcompile, fields are names. Numbers that cannot be names are looked up instead."""
    return _are_numbers(words) and not all(word in table.numbers for word in words if word)
