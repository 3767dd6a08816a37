"""Reading AT&T text, as fstprint writes it."""

import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FormatError, InputError
from ..fst import Fst
from ..semiring import Semiring
from .fields import Lines, Spans, Vocabulary
from .labels import Column, Numbering, from_text, is_number, shared_table
from .source import Source

MAX_UNMENTIONED_STATES = 1_000_000
_FRACTION = re.compile(r"-?(\d*\.\d+|\d+\.)(e[-+]?\d+)?", re.IGNORECASE)


class Parsed(NamedTuple):
    fst: Fst
    weighted: bool  # whether the text gives any weight, whose meaning the semiring decides


def read_att(
    source: Source,
    semiring: Semiring,
    acceptor: bool | None,
    input_table: Numbering | None,
    output_table: Numbering | None,
) -> Parsed:
    """`acceptor=None` reads a transducer, but refuses text that looks like a weighted acceptor."""
    if semiring.dtype == object:
        raise InputError(
            f"AT&T text holds numbers, not weights of the {semiring.name} semiring: "
            "read it as wfst.REAL and use map_weights"
        )
    reader = _Reader(semiring, acceptor)
    blocks = [
        reader.parse(Lines(source.name, *block, comments=True)) for block in source.blocks()
    ] or [reader.parse(Lines(source.name, 1, b"\n"))]
    sources, targets, inputs, outputs, weights, ends, end_weights, first = map(
        np.concatenate, zip(*blocks, strict=True)
    )
    del blocks
    words = reader.inputs.words, reader.outputs.words
    if acceptor is None and output_table is None and not reader.weighted_arcs:
        _refuse_weights_as_outputs(words[1], source.name)
    tables = (input_table, output_table)
    if acceptor:
        tables, outputs = (input_table or output_table,) * 2, inputs
    labels = _labels(words, tables, source.name)
    table, inputs, outputs = shared_table(Column(inputs, labels[0]), Column(outputs, labels[1]))
    count, (sources, targets, ends, first) = close_gaps(source.name, sources, targets, ends, first)
    finals = semiring.zeros(count)
    finals[ends] = end_weights  # a repeated final line overwrites
    start = first[0] if count else -1
    fst = Fst._from_ids(sources, targets, inputs, outputs, weights, finals, start, table, semiring)
    return Parsed(fst, reader.weighted_arcs or reader.weighted_finals)


def close_gaps(name: str, *states: np.ndarray) -> tuple[int, Sequence[np.ndarray]]:
    """The number of states, and the columns: renumbered only if most numbers are unused."""
    count = 1 + max(int(column.max(initial=-1)) for column in states)
    if count <= sum(map(len, states)) + MAX_UNMENTIONED_STATES:
        return count, states
    logging.getLogger("wfst").info("%s: state numbers are sparse, so they start again at 0", name)
    used = np.unique(np.concatenate(states))
    return len(used), [np.searchsorted(used, column).astype(np.int32) for column in states]


class _Reader:
    def __init__(self, semiring: Semiring, acceptor: bool | None) -> None:
        self.semiring, self.acceptor = semiring, acceptor
        self.inputs = Vocabulary()
        self.outputs = self.inputs if acceptor else Vocabulary()
        self.weighted_arcs = self.weighted_finals = False

    def parse(self, lines: Lines) -> tuple[np.ndarray, ...]:
        widths, bare = lines.widths, 3 if self.acceptor else 4
        states = lines.fields[lines.firsts].integers("a state")
        wrong = (widths > bare + 1) | ((widths > 2) & (widths < bare))
        if wrong.any():
            raise lines.row_error(np.argmax(wrong), self._width_problem(widths[np.argmax(wrong)]))
        arcs, ends = (widths > 2).nonzero()[0], (widths <= 2).nonzero()[0]
        firsts = lines.firsts[arcs]
        targets = lines.fields[firsts + 1].integers("a state")
        inputs = self.inputs.codes(lines.fields[firsts + 2])
        outputs = inputs[:0] if self.acceptor else self.outputs.codes(lines.fields[firsts + 3])

        weights, given = self.semiring.full(len(arcs), self.semiring.one), widths[arcs] > bare
        spans = lines.fields[firsts[given] + bare]
        weights[given] = self._checked(spans.floats("a weight"), spans)
        self.weighted_arcs |= bool(len(spans))

        end_weights, given = self.semiring.full(len(ends), self.semiring.one), widths[ends] > 1
        spans = lines.column(ends[given], 1)
        values = spans.floats("a final weight")
        declared = values == np.inf  # OpenFst's way to list a state that is not final
        values[declared] = self.semiring.zero
        end_weights[given] = self._checked(values, spans)
        self.weighted_finals |= not declared.all()
        return (
            states[arcs], targets, inputs, outputs, weights, states[ends], end_weights, states[:1]
        )  # fmt: skip

    def _checked(self, weights: np.ndarray, spans: Spans) -> np.ndarray:
        try:
            return self.semiring.array(weights)
        except ValueError as error:
            if len(weights) == 1:
                raise spans.error(0, str(error)) from None
            for half in np.array_split(np.arange(len(weights)), 2):  # to find the line
                self._checked(weights[half], spans[half])
            raise

    def _width_problem(self, width: int) -> str:
        if width == 3:
            return "an arc has 3 fields, not 4 or 5: if this is an acceptor, set acceptor=True"
        if width == 5:
            return "an arc has 5 fields, so this is a transducer: leave out acceptor=True"
        return f"the line has {width} fields, but an arc is 'source target input output [weight]'"


def _refuse_weights_as_outputs(outputs: list[str], name: str) -> None:
    fractions = [word for word in outputs if not is_number(word.removeprefix("-"))]
    if fractions and all(map(_FRACTION.fullmatch, fractions)):
        raise FormatError(
            f"{name}: the fourth field ({fractions[0]:.30}) may be a weight or an output label: "
            "set acceptor=True or acceptor=False"
        )


def _labels(
    words: tuple[list[str], list[str]], tables: Sequence[Numbering | None], name: str
) -> list[list]:
    # Without a table the two sides are judged together, so that in `0 1 7 seven` 7 is a name.
    sides = list(zip(words, tables, strict=True))
    plain = all(all(map(is_number, side)) for side, table in sides if table is None)
    return [
        from_text(side, table, name, numbered=plain if table is None else _numbered(side, table))
        for side, table in sides
    ]


def _numbered(words: list[str], table: Numbering) -> bool:
    """As in fstcompile, fields are names. Numbers that cannot be names are looked up instead."""
    return all(map(is_number, words)) and not all(word in table.numbers for word in words)
