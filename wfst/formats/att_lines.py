"""The lines of one machine in AT&T text, as columns of states, label codes and weights."""

import re
from collections.abc import Iterable

import numpy as np

from ..errors import FormatError
from ..semiring import Semiring
from . import hfst
from .fields import Lines, Spans, Vocabulary

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


class Columns:
    """A missing weight is NaN, since what weights mean is known only after the last line."""

    def __init__(
        self,
        name: str,
        blocks: Iterable[tuple[int, bytes]],
        semiring: Semiring,
        acceptor: bool | None,
    ) -> None:
        self._semiring, self._acceptor = semiring, acceptor
        self._inputs = Vocabulary()
        self._outputs = self._inputs if acceptor else Vocabulary()
        self._decimals = _Decimals()
        self.weighted_arcs = self.weighted_finals = False
        self.misfit: FormatError | None = None  # about the first weight outside the semiring
        parsed = [self._parse(hfst.arc_lines(name, *b, 1 if acceptor else 2)) for b in blocks]
        parsed = parsed or [self._parse(Lines(name, 1, b"\n"))]
        self._decimals.check()
        columns = map(np.concatenate, zip(*parsed, strict=True))
        self.sources, self.targets, self.inputs, outputs, self.weights, *rest = columns
        self.ends, self.end_weights, self.first = rest
        self.outputs = self.inputs if acceptor else outputs
        self.words = [list(map(hfst.undisguised, v.words)) for v in (self._inputs, self._outputs)]

    def _parse(self, lines: Lines) -> tuple[np.ndarray, ...]:
        widths, bare = lines.widths, 3 if self._acceptor else 4
        states = lines.fields[lines.firsts].integers("a state")
        wrong = (widths > bare + 1) | ((widths > 2) & (widths < bare))
        if wrong.any():
            raise lines.row_error(np.argmax(wrong), _width_problem(widths[np.argmax(wrong)]))
        arcs, ends = (widths > 2).nonzero()[0], (widths <= 2).nonzero()[0]
        firsts = lines.firsts[arcs]
        targets = lines.fields[firsts + 1].integers("a state")
        inputs = self._inputs.codes(lines.fields[firsts + 2])
        outputs = inputs[:0] if self._acceptor else self._outputs.codes(lines.fields[firsts + 3])

        weights, given = np.full(len(arcs), np.nan), widths[arcs] > bare
        spans = lines.fields[firsts[given] + bare]
        weights[given] = self._checked(self._decimals.floats(spans, "a weight"), spans)
        self.weighted_arcs |= bool(len(spans))

        end_weights, given = np.full(len(ends), np.nan), widths[ends] > 1
        spans = lines.column(ends[given], 1)
        values = self._decimals.floats(spans, "a final weight")
        declared = values == np.inf  # OpenFst's way to list a state that is not final
        values[declared] = self._semiring.zero
        end_weights[given] = self._checked(values, spans)
        self.weighted_finals |= not declared.all()
        return (
            states[arcs], targets, inputs, outputs, weights, states[ends], end_weights, states[:1]
        )  # fmt: skip

    def _checked(self, weights: np.ndarray, spans: Spans) -> np.ndarray:
        try:
            if self.misfit is None:
                self._semiring.array(weights)
        except ValueError as error:
            if len(weights) == 1:
                self.misfit = spans.error(0, str(error))
            for half in np.array_split(np.arange(len(weights)), 2):  # to find the line
                self._checked(weights[half], spans[half])
        return weights


def _width_problem(width: int) -> str:
    if width == 3:
        return "an arc has 3 fields, not 4 or 5: if this is an acceptor, set acceptor=True"
    if width == 5:
        return "an arc has 5 fields, so this is a transducer: leave out acceptor=True"
    return f"the line has {width} fields, but an arc is 'source target input output [weight]'"


class _Decimals:
    """Reads weights with decimal points or, as HFST writes them in some locales, commas."""

    def __init__(self) -> None:
        self._has_point = self._has_sure_comma = False
        self._first_comma: Spans | None = None

    def floats(self, spans: Spans, what: str) -> np.ndarray:
        self._has_point = self._has_point or bool(spans.partition(".")[1].any())
        if b"," not in spans.lines.block or not len(commas := spans[spans.partition(",")[1]]):
            return spans.floats(what)
        self._first_comma = self._first_comma or commas
        self._has_sure_comma |= not all(
            _THOUSANDS.fullmatch(commas.string(i)) for i in range(len(commas))
        )
        return spans.floats(what, comma=True)

    def check(self) -> None:
        """Refuse commas that may separate thousands, or Kaldi's two costs."""
        if self._first_comma and (self._has_point or not self._has_sure_comma):
            doubt = "other weights have a point" if self._has_point else "it may mark thousands"
            raise self._first_comma.error(
                0,
                f"the weight {self._first_comma.string(0)!r:.40} has a comma, but {doubt}: "
                "write each weight as in 1234.5",
            )
