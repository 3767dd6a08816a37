"""Reading machines by content and writing them by suffix."""

import gzip
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from ..atomic import atomic_path
from ..errors import InputError, InputTypeError
from ..fst import Fst
from ..semiring import TROPICAL, Semiring, check_is_semiring
from . import native
from .archives import far_bytes, far_entries
from .att import read_att
from .detect import Format, detect
from .export import Exported, arc_type_for, encode_string
from .labels import Numbering, Symbols
from .lattice_settings import LatticeSettings
from .lattices import default_key, pick, scored_lattices
from .openfst import read_stored
from .source import FilePath, open_source
from .weighing import Weigher

_SUFFIXES = {".wfst": Format.NATIVE, ".txt": Format.ATT, ".att": Format.ATT, ".fst": Format.OPENFST}


def read(
    path: FilePath,
    semiring: Semiring | None = None,
    *,
    key: str | None = None,
    acceptor: bool | None = None,
    symbols: Symbols | None = None,
    output_symbols: Symbols | None = None,
) -> Fst:
    """The machine in a file of any supported format, gzipped or not. Linear time.

    Lattices are read as by `read_lattice` with its defaults.

    Args:
        semiring: What the numbers of AT&T text mean (TROPICAL by default). Other formats name
            their semiring, and are converted to this one by `to_semiring`.
        key: Which machine to take from an archive of several.
        acceptor: Whether AT&T text has one label on each arc. By default it has two.
        symbols: A symbol table for both sides: its path, or {symbol: number}. It replaces an
            embedded one. Without any, numbered labels stay ints and 0 is ε.
        output_symbols: A table for the output side alone.
    """
    entries = read_archive(
        path, semiring, acceptor=acceptor, symbols=symbols, output_symbols=output_symbols
    )
    return pick(entries, key, os.fspath(path), "read_archive")


def read_archive(
    path: FilePath,
    semiring: Semiring | None = None,
    *,
    acceptor: bool | None = None,
    symbols: Symbols | None = None,
    output_symbols: Symbols | None = None,
) -> Iterator[tuple[str, Fst]]:
    """Each (key, machine) of a FAR or Kaldi archive in turn, streamed. Keys may repeat.

    A lone machine is an archive of one, keyed by the file's name. The options are `read`'s.
    """
    if semiring is not None:
        check_is_semiring(semiring)
    inputs = Numbering.of(symbols)
    entries = _entries(path, semiring, acceptor, inputs, Numbering.of(output_symbols) or inputs)
    return ((key, fst.to_semiring(semiring or fst.semiring)) for key, fst in entries)


def _entries(
    path: FilePath,
    semiring: Semiring | None,
    acceptor: bool | None,
    inputs: Numbering | None,
    outputs: Numbering | None,
) -> Iterator[tuple[str, Fst]]:
    with open_source(path) as source:
        key = default_key(source)
        match kind := detect(source):
            case Format.NATIVE:
                yield key, native.loads(source.text(), name=source.name)
            case Format.ATT:
                yield key, read_att(source, semiring or TROPICAL, acceptor, inputs, outputs).fst
            case Format.OPENFST:
                stored = read_stored(source)
                source.expect_end()
                yield key, stored.machine(source.name, inputs, outputs)
            case Format.FAR:
                for key, stored in far_entries(source):
                    yield key, stored.machine(f"{source.name}, entry {key}", inputs, outputs)
            case _:
                weigher = Weigher(LatticeSettings(words=outputs.numbers if outputs else None))
                for lattice in scored_lattices(source, kind, weigher.settings):
                    yield lattice.key, weigher.acceptor(lattice)


class Description(NamedTuple):
    format: Format
    needs_semiring: bool  # AT&T text with weights, where 0.5 may be a probability or a cost


def describe(path: FilePath, *, acceptor: bool | None = None) -> Description:
    """A file's format. Only AT&T text is read beyond its first bytes."""
    with open_source(path) as source:
        kind = detect(source)
        weighted = kind is Format.ATT and read_att(source, TROPICAL, acceptor, None, None).weighted
    return Description(kind, weighted)


def write(
    fst: Fst,
    path: FilePath,
    *,
    symbols: Symbols | None = None,
    save_symbols: FilePath | None = None,
    arc_type: str | None = None,
) -> None:
    """Write a machine as .wfst (lossless), .txt or .att (AT&T text) or .fst (OpenFst binary).

    Add .gz to compress. What a format cannot hold is refused, and the old file stays whole.

    Args:
        symbols: An existing symbol table to number the symbols by: its path, or {symbol: number}.
        save_symbols: Where to write the symbol table, which fstcompile needs beside AT&T text.
        arc_type: "standard" for TROPICAL; "log64" (the default) or "log" for LOG.
    """
    if not isinstance(fst, Fst):
        raise InputTypeError(f"write takes a machine and then a path, not {fst!r:.60} first")
    kind = _SUFFIXES.get(_suffix(path))
    if kind is None:
        raise InputError(
            f"cannot tell a format from the name {os.fspath(path)!r}: end it in "
            f"{', '.join(_SUFFIXES)} (with or without .gz), or use write_archive for a .far"
        )
    if arc_type is not None and kind is not Format.OPENFST:
        raise InputError(f"arc_type applies to binary .fst files, not to {kind}")
    if kind is Format.NATIVE:
        if symbols is not None or save_symbols is not None:
            raise InputError("a .wfst file names its symbols, so it takes no symbol table")
        _write_bytes(path, [native.dumps(fst).encode()])
        return
    exported = Exported(fst, Numbering.of(symbols))
    if save_symbols is not None and len(exported.names) < len(fst.symbols):
        raise InputError("the machine has numbered symbols, so there is no table to save")
    table = exported.table_text() if save_symbols is not None else b""
    if kind is Format.ATT:
        _write_bytes(path, exported.att(has_table=symbols is not None or save_symbols is not None))
    else:
        _write_bytes(path, [exported.binary(arc_type_for(fst, arc_type))])
    if save_symbols is not None:
        _write_bytes(save_symbols, [table])


def write_archive(
    machines: Mapping[str, Fst] | Iterable[tuple[str, Fst]],
    path: FilePath,
    *,
    symbols: Symbols | None = None,
    arc_type: str | None = None,
) -> None:
    """Write keyed machines of one semiring as a .far or .far.gz, sorted by key as OpenFst needs.

    `symbols` and `arc_type` are as in `write`.
    """
    if isinstance(machines, str | Fst | os.PathLike):
        raise InputTypeError(
            f"write_archive takes {{key: machine}} and then a path, not {machines!r}"
        )
    if _suffix(path) != ".far":
        raise InputError(f"an archive's name ends in .far or .far.gz, unlike {os.fspath(path)!r}")
    entries = list(machines.items() if isinstance(machines, Mapping) else machines)
    for entry in entries:
        match entry:
            case (str(key), Fst() as fst) if key:
                if fst.semiring != entries[0][1].semiring:
                    raise InputError(
                        f"an archive has one semiring, but {entries[0][0]!r} is "
                        f"{entries[0][1].semiring.name} and {key!r} is {fst.semiring.name}"
                    )
            case _:
                raise InputTypeError(f"an entry is a non-empty str and an Fst, not {entry!r:.80}")
    entries.sort(key=lambda entry: entry[0].encode(errors="surrogateescape"))
    table = Numbering.of(symbols)
    encoded = (
        (encode_string(key), Exported(fst, table).binary(arc_type_for(fst, arc_type)))
        for key, fst in entries
    )
    _write_bytes(path, far_bytes(encoded))


def _suffix(path: FilePath) -> str:
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def _write_bytes(path: FilePath, pieces: Iterable[bytes]) -> None:
    packed = os.fspath(path).lower().endswith(".gz")
    with (
        atomic_path(path) as scratch,
        scratch.open("wb") as file,
        # No name and no time go into the gzip header, so equal machines give equal files.
        gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file) as stream,
    ):
        for piece in pieces:
            stream.write(piece)
