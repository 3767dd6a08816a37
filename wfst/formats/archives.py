"""Binary archives of keyed machines: OpenFst's FARs and Kaldi's tables."""

import re
import struct
from collections.abc import Iterable, Iterator

import numpy as np

from .openfst import FST_MAGIC, Stored, read_stored
from .source import Source

STTABLE_MAGIC, STLIST_MAGIC = struct.pack("<i", 2125656924), struct.pack("<i", 5656924)
KALDI_ENTRY = re.compile(rb"([^\s\0]{1,4000}) (?:\0B)?(?=" + re.escape(FST_MAGIC) + b")")
_CONVERT_ENTRIES = (
    "unpack the archive with farextract, run fstconvert --fst_type=vector on each file, and pack "
    "them with farcreate"
)


def far_entries(source: Source) -> Iterator[tuple[str, Stored]]:
    """Entries in file order, without seeking, so that gzipped archives stream too."""
    magic, version = source.unpack("<4si", "the header")
    if version != 1:
        raise source.error(f"version {version} of the FAR format is not supported")
    positions: list[int] = []
    while True:
        # A table's index opens with its length and first position; a list ends in an empty key.
        opening = _index(positions[:1], len(positions))[:16]
        if magic == STTABLE_MAGIC and source.peek(16) == opening:
            index = _index(positions, len(positions))
            if source.take(len(index), "the index") != index:
                raise source.error("the archive's index does not match its entries: it is damaged")
            break
        positions.append(source.position)
        key = source.string("a key")
        if magic == STLIST_MAGIC and not key:
            break
        yield key, read_stored(source, _CONVERT_ENTRIES)
    source.expect_end()


def with_first_table(entries: Iterable[tuple[str, Stored]]) -> Iterator[tuple[str, Stored]]:
    """Name the labels of strings from farcompilestrings, which stores its table only once."""
    table = None
    for index, (key, stored) in enumerate(entries):
        own = stored.input_table or stored.output_table
        table = table if index else own
        # The machines of a grammar's archive have nothing to do with each other's tables.
        inherits = (
            table is not None
            and not (own or stored.is_ours)
            and np.diff(stored.offsets).max(initial=0) <= 1
            and np.array_equal(stored.inputs, stored.outputs)
            and all(label in table.names for label in stored.inputs.tolist() if label)
        )
        yield key, stored._replace(input_table=table) if inherits else stored


def far_bytes(entries: Iterable[tuple[bytes, bytes]]) -> Iterator[bytes]:
    """The pieces of an sttable archive, from the bytes of sorted keys and of their machines."""
    yield STTABLE_MAGIC + struct.pack("<i", 1)
    positions, position = [], 8
    for key, encoded in entries:
        positions.append(position)
        yield key
        yield encoded
        position += len(key) + len(encoded)
    yield _index(positions, len(positions))


def _index(positions: list[int], count: int) -> bytes:
    return struct.pack(f"<{len(positions) + 2}q", count, *positions, count)


def kaldi_entries(source: Source) -> Iterator[tuple[str, Stored]]:
    while head := source.peek(4096):
        entry = KALDI_ENTRY.match(head)
        if entry is None:
            raise source.error("expected a key and a lattice: the archive is cut short or damaged")
        source.skip(entry.end())
        yield entry[1].decode(errors="surrogateescape"), read_stored(source)
