"""Reading machines by content and writing them by suffix."""

import gzip
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from ..atomic import atomic_path
from ..errors import InputError, InputTypeError, Parameter
from ..fst import Fst
from ..semiring import Semiring, check_is_semiring
from .archives import far_bytes
from .characters import TOKEN_TYPES, with_characters
from .detect import detect
from .export import archive_entries, encode_string
from .handlers import Writer, Writing
from .labels import Numbering, Symbols
from .lattices import pick
from .reading import Reading
from .source import FilePath, open_source
from .table import Format

_WRITERS = {
    suffix: (kind, kind.handler)
    for kind in Format
    if isinstance(kind.handler, Writer)
    for suffix in kind.value.suffixes
}


def read(
    path: FilePath,
    semiring: Semiring | None = None,
    *,
    key: str | None = None,
    acceptor: bool | None = None,
    symbols: Symbols | None = None,
    output_symbols: Symbols | None = None,
    token_type: str | None = None,
    alphabet: str | None = None,
) -> Fst:
    """Read the machine in a file of any supported format, gzipped or not, in linear time.

    The format is recognised by content: wfst text, AT&T text, OpenFst binary, an OpenFst or Kaldi
    archive, or HTK SLF. Lattices are read as by `read_lattice` with its defaults.

    Args:
        path: The file.
        semiring: What the numbers of AT&T text mean (TROPICAL by default). Other formats name
            their semiring, and are converted to this one by `to_semiring`.
        key: Which machine to take from an archive of several.
        acceptor: Whether AT&T text has one label on each arc. By default it has two.
        symbols: A symbol table for both sides: its path, or {symbol: number}. It replaces an
            embedded one. Without any, numbered labels stay ints and 0 is ε.
        output_symbols: A table for the output side alone.
        token_type: Turns numbered labels into characters, passing over embedded tables: "byte" if
            they are the bytes of UTF-8 text, as Pynini's are by default, or "utf8" for code points.
        alphabet: With `token_type="byte"`, the characters beyond ASCII to keep where a machine
            takes any bytes. By default the common ones are kept, with a warning.

    Returns:
        The file's only machine, or the first with this `key`.

    Raises:
        FormatError: The file is damaged, or in none of the formats.
        ValueError: An archive of several has no such `key`, or none was given.

    Example:
        >>> import pathlib, wfst
        >>> _ = pathlib.Path("ab.txt").write_text("0 1 a b 0.5\\n1\\n")
        >>> fst = wfst.read("ab.txt", wfst.REAL)
        >>> fst.num_states, float(wfst.total_weight(fst))
        (2, 0.5)
    """
    entries = _machines(path, _reading(semiring, acceptor, symbols, output_symbols, token_type))
    spell, name = _speller(token_type, alphabet), os.fspath(path)
    return spell(pick(entries, key, name, "read_archive"), name)


def read_archive(
    path: FilePath,
    semiring: Semiring | None = None,
    *,
    acceptor: bool | None = None,
    symbols: Symbols | None = None,
    output_symbols: Symbols | None = None,
    token_type: str | None = None,
    alphabet: str | None = None,
) -> Iterator[tuple[str, Fst]]:
    """Read the machines of a FAR or Kaldi archive one at a time, without holding them all.

    A lone machine is an archive of one, keyed by the file's name.

    Args:
        path: A file in any format that `read` takes.
        semiring: What the numbers of AT&T text mean (TROPICAL by default). Machines in other
            formats are converted to it.
        acceptor: Whether AT&T text has one label on each arc. By default it has two.
        symbols: A symbol table for both sides, as for `read`.
        output_symbols: A table for the output side alone.
        token_type: "byte" or "utf8", to turn numbered labels into characters as `read` does.
        alphabet: The characters to keep where a machine takes any bytes, as for `read`.

    Returns:
        An iterator over (key, machine), in the file's order. Keys may repeat.

    Raises:
        FormatError: While iterating, if the file is damaged or in none of the formats.

    Example:
        >>> import wfst
        >>> fst = wfst.regex("ab").to_semiring(wfst.TROPICAL)
        >>> wfst.write_archive({"first": fst, "second": fst}, "two.far")
        >>> [key for key, machine in wfst.read_archive("two.far")]
        ['first', 'second']
    """
    entries = _machines(path, _reading(semiring, acceptor, symbols, output_symbols, token_type))
    spell = _speller(token_type, alphabet)
    return ((key, spell(fst, f"{os.fspath(path)}, entry {key}")) for key, fst in entries)


def _reading(
    semiring: Semiring | None,
    acceptor: bool | None,
    symbols: Symbols | None,
    output_symbols: Symbols | None,
    token_type: str | None,
) -> Reading:
    if semiring is not None:
        check_is_semiring(semiring)
    inputs = Numbering.of(symbols)
    outputs = Numbering.of(output_symbols) or inputs
    return Reading(semiring, acceptor, inputs, outputs, keeps_numbers=token_type is not None)


def _speller(token_type: str | None, alphabet: str | None) -> Callable[[Fst, str], Fst]:
    """A function from a machine and its name to the machine with the labels asked for."""
    if token_type not in (None, *TOKEN_TYPES):
        raise InputError(Parameter("token_type"), f' must be "byte" or "utf8", not {token_type!r}')
    if alphabet is not None and (token_type != "byte" or not isinstance(alphabet, str)):
        raise InputError(
            Parameter("alphabet"), " must be a str, and needs ", Parameter("token_type", "byte")
        )
    if token_type is None:
        return lambda fst, where: fst
    return lambda fst, where: with_characters(fst, token_type, alphabet, where)


def _machines(path: FilePath, reading: Reading) -> Iterator[tuple[str, Fst]]:
    with open_source(path) as source:
        for key, fst in detect(source).handler.machines(source, reading):
            yield key, fst.to_semiring(reading.semiring or fst.semiring)


class Description(NamedTuple):
    format: Format
    needs_semiring: bool  # AT&T text with weights, where 0.5 may be a probability or a cost


def describe(path: FilePath, *, acceptor: bool | None = None) -> Description:
    """A file's format. Only AT&T text is read beyond its first bytes."""
    with open_source(path) as source:
        kind = detect(source)
        return Description(kind, kind.handler.needs_semiring(source, acceptor))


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
        fst: The machine.
        path: The file, whose suffix chooses the format.
        symbols: An existing symbol table to number the symbols by: its path, or {symbol: number}.
        save_symbols: Where to write the symbol table, which fstcompile needs beside AT&T text.
        arc_type: For a .fst file: "standard" for TROPICAL; "log64" (the default) or "log" for LOG.

    Raises:
        ValueError: The suffix is unknown, or the format cannot hold this machine or take an option.

    Example:
        >>> import wfst
        >>> fst = wfst.regex("ab*")
        >>> wfst.write(fst, "ab.wfst.gz")
        >>> wfst.read("ab.wfst.gz") == fst
        True
    """
    if not isinstance(fst, Fst):
        raise InputTypeError(f"write takes a machine and then a path, not {fst!r:.60} first")
    if _suffix(path) not in _WRITERS:
        raise InputError(
            f"cannot tell a format from the name {os.fspath(path)!r}: end it in "
            f"{', '.join(_WRITERS)} (with or without .gz), or use write_archive for a .far"
        )
    kind, writer = _WRITERS[_suffix(path)]
    if arc_type is not None and not writer.has_arc_types:
        raise InputError(f"arc_type applies to binary .fst files, not to {kind}")
    pieces, table = writer.encode(fst, Writing(symbols, save_symbols is not None, arc_type))
    _write_bytes(path, pieces)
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

    Args:
        machines: {key: machine}, or (key, machine) pairs. A key is a string that is not empty.
        path: The file. If writing fails, the old one stays whole.
        symbols: An existing symbol table to number the symbols by: its path, or {symbol: number}.
        arc_type: "standard" for TROPICAL; "log64" (the default) or "log" for LOG.

    Raises:
        ValueError: The suffix is wrong, the semirings differ, or OpenFst cannot hold a machine.

    Example:
        >>> import wfst
        >>> machines = {word: wfst.regex(word).to_semiring(wfst.LOG) for word in ("yes", "no")}
        >>> wfst.write_archive(machines, "answers.far")
        >>> sorted(wfst.read("answers.far", key="no").symbols)
        ['n', 'o']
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
    keys = (encode_string(key) for key, _ in entries)
    encoded = archive_entries([fst for _, fst in entries], Numbering.of(symbols), arc_type)
    _write_bytes(path, far_bytes(zip(keys, encoded, strict=True)))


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
