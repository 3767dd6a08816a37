"""Kaldi's archives of lattices and transducers, text and binary."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import FormatError
from ..fst import Fst
from .att import att_machine, close_gaps
from .fields import Lines, Spans, Vocabulary
from .labels import Column, Numbering, column_of, from_numbers, from_text, is_number
from .openfst import Stored
from .reading import Reading
from .scored import Scored
from .source import Source

_KEY_EXPECTED = "after a blank line comes a key, alone and without spaces"
_BLANK_LINE = re.compile(rb"^[ \t]*\n", re.MULTILINE)
_TWO_COSTS = re.compile(rb"[ \t](?:[-+.\deE]++|Infinity),(?:[-+.\d]|Infinity)")


def stored_lattice(key: str, where: str, stored: Stored, table: Numbering | None) -> Scored:
    """The words of a binary machine are its output labels."""
    codes, numbers = column_of(stored.outputs)
    return Scored(
        key=key,
        where=where,
        start=stored.start,
        sources=np.repeat(np.arange(len(stored.finals), dtype=np.int32), np.diff(stored.offsets)),
        targets=stored.targets,
        words=Column(codes, from_numbers(numbers, table, where)),
        costs=stored.weights,
        final_costs=stored.finals,
    )


def holds_transducers(source: Source) -> bool:
    """Whether a text archive opens with ordinary arcs: two labels, and never a pair of costs."""
    head = source.peek(1 << 16)
    widths = {len(line.split()) for line in head.splitlines()[:-1]}
    return bool(widths & {4, 5}) and 3 not in widths and not _TWO_COSTS.search(head)


def text_transducers(source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
    """Each entry is a key, and then AT&T text up to a blank line."""
    for section in source.sections(_BLANK_LINE, b"\n"):
        if not (blocks := list(section)):
            continue
        line, block = blocks[0]
        heading, _, rest = block.partition(b"\n")
        keys = Lines(source.name, line, heading + b"\n")
        if len(keys.fields) > 1:
            raise keys.row_error(0, _KEY_EXPECTED)
        key, blocks[0] = keys.fields.string(0), (line + 1, rest or b"\n")
        where = f"{source.name}, entry {key}"
        if any(_TWO_COSTS.search(block) for _, block in blocks):
            raise FormatError(f"{where} has two costs, unlike those before: use read_lattices")
        fst = att_machine(source.name, where, blocks, reading)
        if fst.num_arcs and not fst.finals:
            raise FormatError(f"{where} has no final state: it is cut short")
        yield key, fst


class _Rows(NamedTuple):
    """Consecutive lines of one lattice. A final state's line has the target -1."""

    line: int  # of the key, which tells apart lattices that share one
    key: str
    columns: list[np.ndarray]  # states, targets, word codes, costs
    closed: bool  # whether a blank line follows


def text_lattices(source: Source, table: Numbering | None) -> Iterator[Scored]:
    vocabulary, checked, numbered = Vocabulary(), 0, True
    for (_, key), group in itertools.groupby(_rows(source, vocabulary), lambda rows: rows[:2]):
        pieces, where = list(group), f"{source.name}, lattice {key}"
        states, targets, codes, costs = map(
            np.concatenate, zip(*(piece.columns for piece in pieces), strict=True)
        )
        arcs = targets >= 0
        if not pieces[-1].closed and arcs.all():
            raise FormatError(f"{where}: the file ends before any final state: it is cut short")
        numbered = numbered and all(map(is_number, vocabulary.words[checked:]))
        checked = len(vocabulary.words)
        codes, used = column_of(codes[arcs])
        words = from_text([vocabulary.words[k] for k in used], table, where, numbered=numbered)
        count, (states, targets) = close_gaps(where, states, targets[arcs])
        final_costs = np.full((count, 2), np.inf)
        final_costs[states[~arcs]] = costs[~arcs]
        yield Scored(
            key=key,
            where=where,
            start=states[0] if count else -1,
            sources=states[arcs],
            targets=targets,
            words=Column(codes, words),
            costs=costs[arcs],
            final_costs=final_costs,
        )


def _rows(source: Source, vocabulary: Vocabulary) -> Iterator[_Rows]:
    last_line, key = -1, (0, "")
    nothing = [*np.empty((3, 0), np.int32), np.empty((0, 2))]
    for first_line, block in source.blocks():
        lines = Lines(source.name, first_line, block)
        is_key = np.diff(lines.numbers, prepend=last_line) > 1  # a key follows a blank line
        keys = is_key.nonzero()[0]
        for row in keys[lines.widths[keys] > 1][:1]:
            raise lines.row_error(row, _KEY_EXPECTED)
        columns = _parse(lines, (~is_key).nonzero()[0], vocabulary)
        names = lines.column(keys, 0)
        cuts = [0, *(keys - np.arange(len(keys))).tolist(), len(columns[0])]
        for i in range(len(keys) + 1):
            if i:
                key = int(lines.numbers[keys[i - 1]]), names.string(i - 1)
            if key[0]:
                yield _Rows(*key, [c[cuts[i] : cuts[i + 1]] for c in columns], i < len(keys))
        last_line = lines.numbers[-1] if len(is_key) else last_line
        if key[0] and first_line + block.count(b"\n") > last_line + 1:
            yield _Rows(*key, nothing, True)


def _parse(lines: Lines, rows: np.ndarray, vocabulary: Vocabulary) -> list[np.ndarray]:
    widths = lines.widths[rows]
    for row in rows[widths > 5][:1]:
        raise lines.row_error(row, f"a lattice's line has 1 to 5 fields, not {lines.widths[row]}")
    states = lines.column(rows, 0).integers("a state, or a blank line before the next key")
    graph, paired, rest = lines.column(rows, widths - 1).partition(",")
    # Unit weights are left out, so a fourth field without a comma is a word and not a cost.
    weighted = (widths == 2) | (widths == 5) | ((widths == 4) & paired)
    for index in (paired & (widths == 3)).nonzero()[0][:1]:
        if graph.string(index).lstrip("-")[:1].isdigit():
            raise graph.error(index, "the arc has costs but no word")
    costs = np.zeros((len(rows), 2))
    costs[weighted, 0] = _costs(graph[weighted])
    costs[weighted & paired, 1] = _costs(rest[weighted & paired].partition(",")[0])
    arcs = widths > 2
    targets, codes = np.full((2, len(rows)), -1, np.int32)
    targets[arcs] = lines.column(rows[arcs], 1).integers("a state")
    codes[arcs] = vocabulary.codes(lines.column(rows[arcs], (widths - 1 - weighted)[arcs]))
    return [states, targets, codes, costs]


def _costs(spans: Spans) -> np.ndarray:
    costs = spans.floats("a cost")
    for index in (costs == -np.inf).nonzero()[0][:1]:
        raise spans.unexpected(index, "a cost above minus infinity")
    return costs
