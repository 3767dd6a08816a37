"""A folder for each class, or one folder of unlabelled files."""

from collections.abc import Iterator
from pathlib import Path

from ...runtime.errors import InputError, warn
from ..archives import CLUTTER
from ..records import Options, Origin, Record, listed, log
from ..source import MAX_RECORD_CHARACTERS, open_source, suffix_of, too_long
from . import annotations
from .registry import FORMATS, claimant, read_file


def read_folder(folder: Path, options: Options) -> Iterator[Record]:
    entries = _entries(folder)
    classes = [entry for entry in entries if entry.is_dir()]
    if not classes or options.labelled_elsewhere:
        log.info("%s: read as a folder of inputs", folder)
        yield from _read_files(folder, folder, options)
        return
    log.info("%s: read as a folder for each class", folder)
    if loose := [entry.name for entry in entries if not entry.is_dir()]:
        warn(f"{folder}: skipped {listed(loose)}, in no class's folder")
    for entry in classes:
        if not _entries(entry):
            warn(f"{entry} is empty, so that class has no inputs")
        for record in _read_files(entry, folder, options.for_one_class()):
            yield record._replace(label=entry.name)


def _entries(folder: Path) -> list[Path]:
    return sorted(
        entry
        for entry in folder.iterdir()
        if not entry.name.startswith(".") and entry.name not in CLUTTER
    )


def _read_files(folder: Path, root: Path, options: Options) -> Iterator[Record]:
    for path in _entries(folder):
        name = path.relative_to(root).as_posix()
        if path.is_dir():
            if path.resolve() in (parent.resolve() for parent in path.parents):
                raise InputError(f"{path} is a link to a folder that contains it")
            yield from _read_files(path, root, options)
        elif (claimed := None if options.format else claimant(str(path))) is FORMATS["lattices"]:
            yield from read_file(str(path), options)
        elif options.format or claimed or suffix_of(path) in _suffixes_of_records():
            for number, record in enumerate(read_file(str(path), options), 1):
                yield record._replace(id=record.id or f"{name}:{number}")
        else:
            yield Record(Origin(str(path)), 1, _document(str(path), options), id=name)


def _suffixes_of_records() -> set[str]:
    return {".zip"}.union(annotations.SUFFIXES, *(known.suffixes for known in FORMATS.values()))


def _document(path: str, options: Options) -> str:
    texts, size = [], 0
    with open_source(path, options) as source:
        for _, text in source.lines:
            texts.append(text)
            size += len(text) + 1
            if size > MAX_RECORD_CHARACTERS:
                raise too_long(path, 1)
    return "\n".join(texts).rstrip("\n")
