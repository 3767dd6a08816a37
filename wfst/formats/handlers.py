"""What a format must provide, and how the built-in ones provide it from their parsers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import FormatError, InputError
from ..fst import Fst
from ..semiring import LOG
from . import att, native
from .archives import (
    KALDI_ENTRY,
    STLIST_MAGIC,
    STTABLE_MAGIC,
    far_entries,
    kaldi_entries,
    with_first_table,
)
from .export import Exported, arc_type_for
from .kaldi import holds_transducers, stored_lattice, text_lattices, text_transducers
from .labels import Column, Numbering, Symbols
from .lattice_settings import LatticeSettings
from .openfst import FST_MAGIC, Stored, read_stored
from .reading import Reading
from .scored import Scored
from .slf import read_slf
from .source import Source
from .weighing import Weigher

_SLF_LINE = re.compile(rb"[A-Za-z]+=")
# A number alone on the first line is a final state in AT&T text, but a key in a Kaldi archive.
# Kaldi's text shows itself by a pair of costs, or by a space after the key and after no other line.
_KALDI_COSTS = re.compile(rb"[ \t][-+.\deE]++,[-+.\deE]++(?:,[\d_]*+)?[ \t]*+[\r\n]")
_KALDI_KEY = re.compile(rb"\d+ \r?\n(?:[^\r\n]*\S\r?\n)*+\r?\n")


class Head(NamedTuple):
    """The start of a file, from which its format is recognised."""

    data: bytes
    first: bytes  # the first line that is neither blank nor a comment
    second: bytes  # the next line that is not blank
    fields: list[bytes]  # of the first line


class Writing(NamedTuple):
    """The options of `write`."""

    symbols: Symbols | None
    saves_symbols: bool
    arc_type: str | None


class Handler(ABC):
    """Recognises and reads one format.

    A subclass defines `machines`, `lattices` or both: by default each is derived from the other.
    """

    is_binary = False

    @abstractmethod
    def recognises(self, head: Head) -> bool: ...

    def machines(self, source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
        """Each (key, machine), in the file's own semiring if it has one."""
        weigher = _weigher(reading)
        for lattice in self.lattices(source, weigher.settings):
            yield lattice.key, weigher.acceptor(lattice)

    def lattices(self, source: Source, settings: LatticeSettings) -> Iterator[Scored]:
        """Each lattice, with its costs not yet scaled."""
        reading = Reading(LOG, settings.acceptor, None, settings.word_table)
        for key, fst in self.machines(source, reading):
            yield _as_lattice(key, source.name, fst)

    def needs_semiring(self, source: Source, acceptor: bool | None) -> bool:
        """Whether the file has weights but does not say what they mean."""
        return False


class Writer(Handler):
    """The handler of a format that `write` can produce."""

    has_arc_types = False

    @abstractmethod
    def encode(self, fst: Fst, writing: Writing) -> tuple[Iterable[bytes], bytes]:
        """The file in pieces, and the text of its symbol table if that is to be saved."""


class Native(Writer):
    def recognises(self, head: Head) -> bool:
        return len(head.fields) > 1 and head.fields[0] == b"wfst"

    def machines(self, source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
        yield default_key(source), native.loads(source.text(), name=source.name)

    def encode(self, fst: Fst, writing: Writing) -> tuple[Iterable[bytes], bytes]:
        if writing.symbols is not None or writing.saves_symbols:
            raise InputError("a .wfst file names its symbols, so it takes no symbol table")
        return [native.dumps(fst).encode()], b""


class Att(Writer):
    def recognises(self, head: Head) -> bool:
        if head.fields in ([], [b"--"]):
            return True  # the empty machine, alone or before others
        return head.fields[0].isdigit() and not KaldiText().recognises(head)

    def machines(self, source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
        return att.att_machines(source, default_key(source), reading)

    def needs_semiring(self, source: Source, acceptor: bool | None) -> bool:
        return att.needs_semiring(source, acceptor)

    def encode(self, fst: Fst, writing: Writing) -> tuple[Iterable[bytes], bytes]:
        exported, table = _exported(fst, writing)
        return exported.att(has_table=writing.symbols is not None or writing.saves_symbols), table


class _Binary(Handler):
    """A format that holds machines in OpenFst's binary form."""

    is_binary = True

    @abstractmethod
    def entries(self, source: Source) -> Iterator[tuple[str, Stored]]: ...

    def lattices(self, source: Source, settings: LatticeSettings) -> Iterator[Scored]:
        embedded = None
        for key, stored in self.entries(source):
            own = _word_table(stored)
            # farcompilestrings stores the table in the first entry only.
            embedded = own if own or stored.is_ours else embedded
            where = f"{source.name}, lattice {key}"
            yield stored_lattice(key, where, stored, settings.word_table or embedded)


class OpenFst(_Binary, Writer):
    has_arc_types = True

    def recognises(self, head: Head) -> bool:
        return head.data.startswith(FST_MAGIC)

    def entries(self, source: Source) -> Iterator[tuple[str, Stored]]:
        stored = read_stored(source)
        source.expect_end()
        yield default_key(source), stored

    def machines(self, source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
        for key, stored in self.entries(source):
            yield key, _machine(stored, source.name, reading)

    def encode(self, fst: Fst, writing: Writing) -> tuple[Iterable[bytes], bytes]:
        exported, table = _exported(fst, writing)
        return [exported.binary(arc_type_for(fst, writing.arc_type))], table


class Far(_Binary):
    def recognises(self, head: Head) -> bool:
        return head.data.startswith((STTABLE_MAGIC, STLIST_MAGIC))

    def entries(self, source: Source) -> Iterator[tuple[str, Stored]]:
        return far_entries(source)

    def machines(self, source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
        for key, stored in with_first_table(self.entries(source)):
            yield key, _machine(stored, f"{source.name}, entry {key}", reading)


class KaldiBinary(_Binary):
    def recognises(self, head: Head) -> bool:
        return bool(KALDI_ENTRY.match(head.data))

    def entries(self, source: Source) -> Iterator[tuple[str, Stored]]:
        return kaldi_entries(source)

    def machines(self, source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
        weigher = _weigher(reading)
        for key, stored in self.entries(source):
            if stored.weights.shape[1] == 1:  # ordinary arcs, as in training graphs
                yield key, _machine(stored, f"{source.name}, entry {key}", reading)
            else:
                where, table = f"{source.name}, lattice {key}", _word_table(stored)
                lattice = stored_lattice(key, where, stored, reading.outputs or table)
                yield key, weigher.acceptor(lattice)


class KaldiText(Handler):
    def recognises(self, head: Head) -> bool:
        if len(head.fields) != 1:
            return False
        if head.fields[0].isdigit():
            return bool(_KALDI_COSTS.search(head.data) or _KALDI_KEY.match(head.data))
        blank_follows = re.match(rb"\s*\S+[ \t]*(\r?\n)[ \t]*\1", head.data)
        state_follows = re.match(rb"\d+(\s|$)", head.second)
        return b"\0" not in head.first and bool(state_follows or blank_follows)

    def lattices(self, source: Source, settings: LatticeSettings) -> Iterator[Scored]:
        return text_lattices(source, settings.word_table)

    def machines(self, source: Source, reading: Reading) -> Iterator[tuple[str, Fst]]:
        if holds_transducers(source):
            return text_transducers(source, reading)
        return super().machines(source, reading)


class Slf(Handler):
    def recognises(self, head: Head) -> bool:
        return bool(_SLF_LINE.match(head.first)) and not head.second[:1].isdigit()

    def lattices(self, source: Source, settings: LatticeSettings) -> Iterator[Scored]:
        yield read_slf(source, default_key(source), settings)


def default_key(source: Source) -> str:
    """The key of a machine that is alone in its file."""
    return Path(source.name.removesuffix(".gz")).stem


def _weigher(reading: Reading) -> Weigher:
    return Weigher(LatticeSettings(words=reading.outputs.numbers if reading.outputs else None))


def _machine(stored: Stored, where: str, reading: Reading) -> Fst:
    if reading.keeps_numbers:
        stored = stored._replace(input_table=None, output_table=None)
    return stored.machine(where, reading.inputs, reading.outputs)


def _word_table(stored: Stored) -> Numbering | None:
    if stored.output_table is None and np.array_equal(stored.inputs, stored.outputs):
        return stored.input_table
    return stored.output_table


def _exported(fst: Fst, writing: Writing) -> tuple[Exported, bytes]:
    exported = Exported(fst, Numbering.of(writing.symbols))
    if writing.saves_symbols and len(exported.names) < len(fst.symbols):
        raise InputError("the machine has numbered symbols, so there is no table to save")
    return exported, exported.table_text() if writing.saves_symbols else b""


def _as_lattice(key: str, where: str, fst: Fst) -> Scored:
    if fst.has_wildcards:
        raise FormatError(f"{where} has wildcards, so it is not a lattice")
    try:
        fst = fst.to_semiring(LOG)
    except ValueError as error:
        raise FormatError(f"{where}: {error}") from None
    return Scored(
        key=key,
        where=where,
        start=fst._start,
        sources=fst._sources(),
        targets=fst._targets,
        words=Column(fst._olabels, fst._table.labels),
        costs=fst._weights[:, None],
        final_costs=fst._finals[:, None],
    )
