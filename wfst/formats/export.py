"""Machines as OpenFst's tools read them: AT&T text, symbol tables and binary."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, InputTypeError
from ..fst import Fst
from ..symbols import EPSILON_ID, Mark
from . import hfst
from .att import K2_END
from .labels import EPSILON_NAMES, TABLE_MAGIC, Numbering, is_number
from .openfst import (
    ARC_TYPES,
    FST_MAGIC,
    HAS_INPUT_TABLE,
    HAS_OUTPUT_TABLE,
    HEADER_LAYOUT,
    OUR_PROPERTIES,
)

# Up to this many symbols times entries, each entry of an archive carries the whole table.
_MAX_REPEATED_SYMBOLS = 200_000
_USE_NATIVE = "or write a .wfst file, which keeps everything"
_NOT_A_FIELD = re.compile(r"^$|[ \t\r\n\0\ud800-\udfff]")


class Exported:
    """A machine's labels as OpenFst numbers them. Names follow `table` if one is given."""

    def __init__(self, fst: Fst, table: Numbering | None) -> None:
        if not isinstance(fst, Fst):
            raise InputTypeError(f"expected an Fst to write, not {fst!r:.60}")
        if fst.has_wildcards:
            raise InputError(f"OpenFst has no wildcards: use expand(alphabet), {_USE_NATIVE}")
        self.fst = fst
        symbols = fst.symbols
        for symbol in symbols:
            if isinstance(symbol, Mark) or (isinstance(symbol, int) and not 0 < symbol < 2**31):
                raise InputError(
                    f"OpenFst has no label for {symbol!r}: use map_labels, {_USE_NATIVE}"
                )
        self.names = [symbol for symbol in symbols if isinstance(symbol, str)]
        self.table = table = table or _numbering(self.names)
        self.epsilon = table.names.get(0, "<eps>")
        for name in self.names:
            if not 0 < table.numbers.get(name, 0) < 2**31:
                raise InputError(f"{table.origin} has no number from 1 to 2³¹ − 1 for {name!r}")
        labels = fst._table.labels
        is_name = np.array([isinstance(label, str) for label in labels])
        self.named = []  # whether each side has names
        for side in (fst._ilabels, fst._olabels):
            kinds = is_name[side[side != EPSILON_ID]]
            if kinds.any() and not kinds.all():
                raise InputError(f"OpenFst cannot mix names and numbers: map_labels, {_USE_NATIVE}")
            self.named.append(bool(self.names) and bool(kinds.all()))

    def table_text(self) -> bytes:
        _check_fields(list(self.table.numbers))
        return "".join(f"{name}\t{n}\n" for name, n in self.table.numbers.items()).encode()

    def att(self, *, has_table: bool) -> Iterator[bytes]:
        """The text in pieces. Weights are written as they are, to the last bit."""
        fst, semiring = self.fst, self.fst.semiring
        self._check_text(has_table)
        fields = [str(label) for label in fst._table.labels]
        fields[EPSILON_ID] = self.epsilon if self.names else "0"
        one = repr(semiring.one)
        offsets, finals = fst._offsets.tolist(), fst._finals.tolist()

        def ending(weight: float) -> str:
            text = repr(weight)
            return "\n" if text == one else f"\t{text.replace('inf', 'Infinity')}\n"

        # The first line names the start state.
        start, count = max(fst._start, 0), fst.num_states
        for low, high in ((start, min(start + 1, count)), (0, start), (start + 1, count)):
            for first in range(low, high, 4096):
                last = min(first + 4096, high)
                columns = (fst._targets, fst._ilabels, fst._olabels, fst._weights)
                arcs = zip(*(c[offsets[first] : offsets[last]].tolist() for c in columns))  # noqa: B905
                lines = []
                for state in range(first, last):
                    for _ in range(offsets[state], offsets[state + 1]):
                        target, i, o, w = next(arcs)
                        lines.append(f"{state}\t{target}\t{fields[i]}\t{fields[o]}{ending(w)}")
                    if finals[state] != semiring.zero or offsets[state] == offsets[state + 1]:
                        lines.append(f"{state}{ending(finals[state])}")
                yield "".join(lines).encode()

    def _check_text(self, has_table: bool) -> None:
        if self.fst.semiring.dtype == object:
            raise InputError(
                f"AT&T text holds numbers, not weights of the {self.fst.semiring.name} semiring: "
                "use map_weights"
            )
        _check_fields(self.names)
        if self.names and not all(self.named):
            raise InputError(f"AT&T text cannot mix names and numbers: map_labels, {_USE_NATIVE}")
        if has_table:
            return
        misread = [name for name in self.names if name in EPSILON_NAMES or hfst.is_special(name)]
        if misread or (self.names and all(is_number(n) or n == K2_END for n in self.names)):
            raise InputError(
                f"without a symbol table, {(misread or self.names)[0]!r} would be read back as "
                f"{'ε or a special symbol' if misread else 'a number'}: set save_symbols=PATH, "
                f"{_USE_NATIVE}"
            )

    def binary(self, arc_type: str) -> bytes:
        """A vector FST with its symbol tables embedded."""
        fst, dtype = self.fst, ARC_TYPES[arc_type].dtype
        flags = HAS_INPUT_TABLE * self.named[0] | HAS_OUTPUT_TABLE * self.named[1]
        header = (2, flags, OUR_PROPERTIES, fst._start, fst.num_states, 0)
        numbers = np.zeros(len(fst._table.labels), "<i4")
        numbers[fst._symbol_ids()] = [self.table.numbers.get(s, s) for s in fst.symbols]  # type: ignore[arg-type]
        states = _words(_narrowed(fst._finals, dtype), np.diff(fst._offsets).astype("<i8"))
        arcs = _words(
            numbers[fst._ilabels],
            numbers[fst._olabels],
            _narrowed(fst._weights, dtype),
            fst._targets.astype("<i4"),
        )
        places = np.repeat(fst._offsets[:-1] * arcs.shape[1], states.shape[1])
        body = np.insert(arcs.ravel(), places, states.ravel())
        tables = self._binary_table() * sum(self.named)
        types = encode_string("vector") + encode_string(arc_type)
        return FST_MAGIC + types + struct.pack(HEADER_LAYOUT, *header) + tables + body.tobytes()

    def _binary_table(self) -> bytes:
        numbers = self.table.numbers
        sizes = struct.pack("<qq", max(numbers.values(), default=0) + 1, len(numbers))
        entries = (encode_string(name) + struct.pack("<q", n) for name, n in numbers.items())
        return TABLE_MAGIC + encode_string("symbols") + sizes + b"".join(entries)


def archive_entries(
    machines: Sequence[Fst], table: Numbering | None, arc_type: str | None
) -> Iterator[bytes]:
    """The machines in binary, with one numbering: OpenFst's tools name all by the first's table."""
    names = dict.fromkeys(s for fst in machines for s in fst.symbols if isinstance(s, str))
    shared = table or _numbering(names)
    repeats = table is not None or len(names) * len(machines) <= _MAX_REPEATED_SYMBOLS
    for index, fst in enumerate(machines):
        exported = Exported(fst, shared)
        if names and not fst.symbols:
            exported.named = [True, True]  # the empty string may come first
        if index and not repeats:
            own = [exported.epsilon, *exported.names]
            exported.table = Numbering({name: shared.numbers[name] for name in own}, "")
        yield exported.binary(arc_type_for(fst, arc_type))


def _numbering(names: Iterable[str]) -> Numbering:
    numbers, epsilon = {name: i for i, name in enumerate(names, 1)}, "<eps>"
    while epsilon in numbers:
        epsilon = f"<{epsilon}>"
    return Numbering({epsilon: 0} | numbers, "")


def arc_type_for(fst: Fst, wanted: str | None) -> str:
    """The OpenFst arc type that keeps the semiring; by default the more precise one."""
    fitting = [n for n, t in ARC_TYPES.items() if t.costs == 1 and t.semiring == fst.semiring]
    if not fitting:
        raise InputError(
            f"OpenFst has no {fst.semiring.name} semiring: use to_semiring(wfst.LOG) or "
            f"to_semiring(wfst.TROPICAL), {_USE_NATIVE}"
        )
    if wanted is not None and wanted not in fitting:
        raise InputError(
            f"a {fst.semiring.name} machine has the arc type {' or '.join(map(repr, fitting))}, "
            f"not {wanted!r}"
        )
    return wanted or fitting[-1]


def encode_string(text: str) -> bytes:
    data = text.encode(errors="surrogateescape")
    return struct.pack("<i", len(data)) + data


def _check_fields(names: list[str]) -> None:
    for name in filter(_NOT_A_FIELD.search, names):
        raise InputError(
            f"the symbol {name!r} cannot be a field of OpenFst's text: use map_labels, "
            f"a binary .fst file, {_USE_NATIVE}"
        )


def _narrowed(weights: np.ndarray, dtype: Any) -> np.ndarray:
    with np.errstate(over="ignore"):
        narrow = weights.astype(dtype)
    for weight in weights[np.isinf(narrow) & np.isfinite(weights)][:1]:
        raise InputError(
            f"the weight {weight} is too large for OpenFst's float32: {_USE_NATIVE[3:]}"
        )
    return narrow


def _words(*columns: np.ndarray) -> np.ndarray:
    """The columns side by side, as 32-bit words."""
    return np.hstack([c.view("<i4").reshape(len(c), c.itemsize // 4) for c in columns])
