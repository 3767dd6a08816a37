"""Inputs that are lattices. Formats yield their paths, and the loader then reads them."""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from rational_kernels.datasets.columns import folded
from rational_kernels.datasets.records import Origin, Record, log, peek, shown
from rational_kernels.datasets.source import Source
from rational_kernels.runtime.errors import InputError, InputTypeError

_NAME = re.compile(r"(\.(slf|lat|htk|fst|far|ark)|(^|/)lat\.\d+)(\.gz)?$", re.IGNORECASE)
# Only enough to tell lattices from text without importing their readers, which load Numba:
# OpenFst's magic number, a Kaldi key and an arc with two costs, or SLF's counts.
_CONTENT = re.compile(
    rb"\xd6\xfd\xb2\x7e\x06\0\0\0vector"
    rb"|\A\S+ ?\r?\n(\d+[ \t]+){2}(\S+[ \t]+){1,2}[-+.\de]+,[-+.\de]+[,\s]"
    rb"|^(N|NODES)=\d+\s+(L|LINKS)=\d",
    re.MULTILINE,
)


class Lattices(NamedTuple):
    """A file whose every lattice is a record, or (`single`) a file that a table's row names."""

    path: Path
    single: bool = False


def is_lattice_file(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):
        return False
    if _NAME.search(Path(path).as_posix()):
        return True
    try:
        with open(path, "rb") as file:
            compressed = file.peek(2)[:2] == b"\x1f\x8b"
            start = (gzip.GzipFile(fileobj=file) if compressed else file).read(4096)
    except (OSError, EOFError, zlib.error):
        return False  # the text reader will say what is wrong
    return bool(_CONTENT.search(start))


def lattice_file(path: str) -> Record:
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError(f"lattices cannot be read from a pipe ({path}); save them to a file")
    return Record(Origin(path), 1, Lattices(Path(path)))


def lattice_locator(sample: list[str], source: Source) -> Callable[[str], Lattices] | None:
    """For a column of lattice files, what finds a cell's file; otherwise None."""

    def locate(cell: str) -> Lattices:
        return Lattices(source.path.parent / cell.strip().replace("\\", "/"), single=True)

    filled = [value for value in sample if value]
    if (
        folded(source.origin.input_column or "") == "lattice"
        or 2 * sum(bool(_NAME.search(value[-20:])) for value in filled) > len(filled)
        or any(len(value) < 1000 and is_lattice_file(locate(value).path) for value in filled[:1])
    ):
        log.info("%s: the inputs are paths of lattices", source.origin.name)
        return locate
    return None


class LatticeLoader:
    """Reads every lattice of a data set with the same settings, settled by the first ones."""

    def __init__(self, keywords: Mapping[str, Any] | None) -> None:
        if not isinstance(keywords, Mapping | None):
            raise InputTypeError(
                f"lattice is {shown(keywords)}; expected a dict of lattice settings"
            )
        self._keywords = keywords or {}
        self._resolved: Any = None
        self.settings: dict[str, Any] | None = None  # as plain data, once a lattice has been read

    def load(self, records: Iterable[Record]) -> Iterator[Record]:
        sample, records = peek(records, lambda record: len(record.input))
        for record in records:
            if not isinstance(record.input, Lattices):
                yield record
                continue
            if self._resolved is None:
                self._resolve([r for r in (*sample, record) if isinstance(r.input, Lattices)])
            yield from self._read(record)

    def _resolve(self, records: list[Record]) -> None:
        from wfst.formats.lattice_settings import LatticeSettings
        from wfst.formats.lattices import resolve

        given = LatticeSettings.from_keywords(self._keywords)
        self._resolved = resolve(given, map(_existing, records))
        self.settings = self._resolved.to_json()

    def _read(self, record: Record) -> Iterator[Record]:
        from wfst.formats.lattices import lattices_in

        entries = lattices_in(_existing(record), self._resolved)
        if not record.input.single:
            yield from (record._replace(input=lattice, id=key) for key, lattice in entries)
            return
        found = list(islice(entries, 2))
        if len(found) != 1:
            raise record.error(
                f"{record.input.path} holds {'several lattices' if found else 'no lattice'}; "
                "give archives themselves as the data, with --labels"
            )
        key, lattice = found[0]
        yield record._replace(input=lattice, id=record.id or key)


def _existing(record: Record) -> Path:
    path: Path = record.input.path
    if record.input.single and not os.path.isfile(path):
        raise record.error(
            f"there is no lattice file {str(path)[:200]!r}; paths are relative to the table"
        )
    return path
