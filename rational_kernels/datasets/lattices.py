"""Inputs that are lattices. Formats yield their paths, and the loader then reads them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from wfst.formats import interface as formats

from ..runtime.errors import InputError, InputTypeError
from .columns import folded
from .records import Options, Origin, Record, flag, log, peek, shown
from .source import Unpacked, name_of


class Lattices(NamedTuple):
    """A file whose every lattice is a record, or (`single`) a file that a table's row names."""

    path: Path
    single: bool = False


def read_lattice_file(path: str, options: Options) -> Iterator[Record]:
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError(f"lattices cannot be read from a pipe ({path}); save them to a file")
    if isinstance(path, Unpacked):
        raise InputError(f"lattices cannot be read from an archive ({name_of(path)}); unpack it")
    yield Record(Origin(path), 1, Lattices(Path(path)))


def lattice_locator(sample: list[str], origin: Origin) -> Callable[[str], Lattices] | None:
    """For a column of lattice files, what finds a cell's file; otherwise None."""

    def locate(cell: str) -> Lattices:
        return Lattices(origin.folder / cell.strip().replace("\\", "/"), single=True)

    filled = [value for value in sample if value]
    is_named = folded(origin.input_column or "") == "lattice"
    mostly_paths = 2 * sum(formats.is_lattice_name(value[-20:]) for value in filled) > len(filled)
    first = [locate(value).path for value in filled[:1] if len(value) < 1000]
    if is_named or mostly_paths or any(map(formats.is_lattice_file, first)):
        log.info("%s: the inputs are paths of lattices", origin.name)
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
                given = formats.LatticeSettings.from_keywords(self._keywords)
                first = (_existing(r) for r in (*sample, record) if isinstance(r.input, Lattices))
                self._resolved = formats.resolve(given, first)
                self.settings = self._resolved.to_json()
            yield from self._read(record)

    def _read(self, record: Record) -> Iterator[Record]:
        entries = formats.lattices_in(_existing(record), self._resolved)
        if not record.input.single:
            yield from (record._replace(input=lattice, id=key) for key, lattice in entries)
            return
        found = list(islice(entries, 2))
        if len(found) != 1:
            problem = f"{record.input.path} holds {'several lattices' if found else 'no lattice'}"
            advice = "give archives themselves as the data, with ", flag("labels")
            raise record.error(f"{problem}; ", *advice)
        key, lattice = found[0]
        yield record._replace(input=lattice, id=record.id or key)


def _existing(record: Record) -> Path:
    path: Path = record.input.path
    if record.input.single and not os.path.isfile(path):
        raise record.error(
            f"there is no lattice file {str(path)[:200]!r}; paths are relative to the table"
        )
    return path
