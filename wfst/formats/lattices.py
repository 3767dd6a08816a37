"""Reading recogniser lattices as LOG acceptors over words."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..errors import FormatError, InputError, Parameter
from ..fst import Fst
from ..semiring import LOG
from . import native
from .archives import far_entries, kaldi_entries
from .att import read_att
from .detect import Format, detect
from .kaldi import stored_lattice, text_lattices
from .labels import Column, Numbering
from .lattice_settings import LatticeSettings
from .openfst import Stored, read_stored
from .scored import Scored
from .slf import read_slf
from .source import FilePath, Source, open_source
from .weighing import Weigher

T = TypeVar("T")


def read_lattice(path: FilePath, *, key: str | None = None, **settings: Any) -> Fst:
    """A lattice as a LOG acceptor over words; `key` picks one from an archive of several.

    Reads HTK SLF, Kaldi archives and whatever `wfst.read` does, gzipped or not, by content.
    The words of a transducer are its outputs. A lattice with no complete path gives a warning
    and the empty machine. Choices made for you go to the "wfst" logger. Linear time.

    Settings:
        words: Names for numbered labels: the path of a words.txt, or {word: number}.
        weights: "p" for SLF link posteriors, "scores" for scaled costs, or "auto" (the default):
            real posteriors if there are any, unless a scale or penalty is given.
        acoustic_scale: By default the SLF header's acscale / lmscale if that is below 1; else
            0.1, or 0.05 for SLF without language-model scores.
        lm_scale: Scales the language-model (graph) cost, or the only cost; 1 by default.
        word_penalty: A cost for each word; by default the SLF header's, or 0.
        posteriors: Whether to trim and normalise so that paths sum to 1 (the default).
        prune: The least posterior that an arc needs to stay. The best path always stays.
        fillers: Words that count as ε; by default the usual silence, noise and boundary marks.
        acceptor: Whether AT&T text has one label on each arc.
    """
    chosen = LatticeSettings.from_keywords(settings)
    with open_source(path) as source:
        lattices = scored_lattices(source, detect(source), chosen)
        lattice = pick(((each.key, each) for each in lattices), key, source.name, "read_lattices")
    return Weigher(chosen).acceptor(lattice)


def read_lattices(path: FilePath, **settings: Any) -> Iterator[tuple[str, Fst]]:
    """Each (key, acceptor) of a file in turn, streamed; see `read_lattice` for the settings.

    Keys may repeat. A lone lattice's key is its UTTERANCE=, or the file's name without suffixes.
    """
    return lattices_in(path, LatticeSettings.from_keywords(settings))


def lattices_in(path: FilePath, settings: LatticeSettings) -> Iterator[tuple[str, Fst]]:
    """`read_lattices` for many files, which then share one loaded word table."""
    weigher = Weigher(settings)
    with open_source(path) as source:
        for lattice in scored_lattices(source, detect(source), settings):
            yield lattice.key, weigher.acceptor(lattice)


def resolve(settings: LatticeSettings, paths: Iterable[FilePath]) -> LatticeSettings:
    """Make and log the open choices once, from the first lattice with arcs, for all to follow."""
    for path in paths:
        with open_source(path) as source:
            for lattice in scored_lattices(source, detect(source), settings):
                if not len(lattice.sources):
                    continue
                if any(isinstance(word, int) for word in lattice.words.values):
                    logging.getLogger("wfst").info(
                        "%s numbers its words: a word table would name them and find the fillers",
                        source.name,
                    )
                resolved = Weigher(settings).resolved(lattice)
                return resolved if lattice.costs.shape[1] > 1 else settings
    return settings


def scored_lattices(source: Source, kind: Format, settings: LatticeSettings) -> Iterator[Scored]:
    table = settings.word_table
    match kind:
        case Format.SLF:
            yield read_slf(source, default_key(source), settings)
        case Format.KALDI_TEXT:
            yield from text_lattices(source, table)
        case Format.KALDI_BINARY:
            yield from _from_binary(source, kaldi_entries(source), table)
        case Format.FAR:
            yield from _from_binary(source, far_entries(source), table)
        case Format.OPENFST:
            stored = read_stored(source)
            source.expect_end()
            yield from _from_binary(source, [(default_key(source), stored)], table)
        case Format.ATT:
            yield _from_machine(source, read_att(source, LOG, settings.acceptor, None, table).fst)
        case Format.NATIVE:
            yield _from_machine(source, native.loads(source.text(), name=source.name))


def default_key(source: Source) -> str:
    return Path(source.name.removesuffix(".gz")).stem


def pick(entries: Iterable[tuple[str, T]], key: str | None, name: str, reader: str) -> T:
    """The first entry with this key; without a key, the only entry."""
    seen: list[tuple[str, T]] = []
    for entry in entries:
        if entry[0] == key:
            return entry[1]
        if len(seen) < 3:
            seen.append(entry)
        elif key is None:
            break
    if key is None and len(seen) == 1:
        return seen[0][1]
    if not seen:
        raise FormatError(f"{name} is an empty archive")
    keys = f"its keys begin {', '.join(f'{entry[0]!r:.60}' for entry in seen)}"
    if key is not None:
        raise InputError(f"{name} has no entry with the key {key!r} ({keys})")
    choice = Parameter("key", wording=f"a key, or use wfst.{reader}")
    raise InputError(f"{name} is an archive ({keys}): choose ", choice)


def _from_binary(
    source: Source, entries: Iterable[tuple[str, Stored]], table: Numbering | None
) -> Iterator[Scored]:
    embedded = None
    for key, stored in entries:
        own = stored.output_table
        if own is None and np.array_equal(stored.inputs, stored.outputs):
            own = stored.input_table
        embedded = own or embedded  # farcompilestrings stores the table in the first entry only
        yield stored_lattice(key, f"{source.name}, lattice {key}", stored, table or embedded)


def _from_machine(source: Source, fst: Fst) -> Scored:
    if fst.has_wildcards:
        raise FormatError(f"{source.name} has wildcards, so it is not a lattice")
    try:
        fst = fst.to_semiring(LOG)
    except ValueError as error:
        raise FormatError(f"{source.name}: {error}") from None
    return Scored(
        key=default_key(source),
        where=source.name,
        start=fst._start,
        sources=fst._sources(),
        targets=fst._targets,
        words=Column(fst._olabels, fst._table.labels),
        costs=fst._weights[:, None],
        final_costs=fst._finals[:, None],
    )
