"""Reading recogniser lattices as LOG acceptors over words."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from ..errors import FormatError, InputError, Parameter
from ..fst import Fst
from .detect import detect
from .lattice_settings import LatticeSettings
from .scored import Scored
from .source import FilePath, Source, open_source
from .weighing import Weigher

T = TypeVar("T")


def read_lattice(path: FilePath, *, key: str | None = None, **settings: Any) -> Fst:
    """Read a recogniser's lattice as a LOG acceptor over words, in linear time.

    Reads HTK SLF, Kaldi archives and whatever `wfst.read` does, gzipped or not, by content.
    The words of a transducer are its outputs. A lattice with no complete path gives a warning
    and the empty machine. Choices made for you go to the "wfst" logger.

    Args:
        path: The file.
        key: Which lattice to take from an archive of several.
        **settings: Any of the keywords below.

    Keyword Args:
        words: Names for numbered labels: the path of a words.txt, or {word: number}.
        weights: "p" for SLF link posteriors, "scores" for scaled costs, or "auto" (the default):
            real posteriors if there are any, unless a scale or penalty is given.
        acoustic_scale: By default the SLF header's acscale / lmscale if that is below 1; else
            0.1, or 0.05 for SLF without language-model scores.
        lm_scale: Scales the language-model (graph) cost, or the only cost. It is 1 by default,
            or 0 if an SLF header has lmscale=0.
        word_penalty: A cost for each word; by default 0, or the SLF header's, which follows
            `acoustic_scale` if that is given.
        posteriors: Whether to trim and normalise so that paths sum to 1 (the default).
        prune: The least posterior that an arc needs to stay. The best path always stays.
        fillers: Words that count as ε; by default the usual silence, noise and boundary marks.
        acceptor: Whether AT&T text has one label on each arc.

    Returns:
        The file's only lattice, or the first with this `key`.

    Raises:
        FormatError: The file is damaged, or in none of the formats.
        ValueError: A setting is out of range, or `key` does not pick a lattice of an archive.
        TypeError: A setting is unknown or of the wrong type.

    Example:
        >>> import pathlib, wfst
        >>> lines = ["N=2 L=2", "I=0", "I=1", "J=0 S=0 E=1 W=yes p=0.9", "J=1 S=0 E=1 W=no p=0.1"]
        >>> _ = pathlib.Path("call.slf").write_text("\\n".join(lines))
        >>> wfst.read_lattice("call.slf").num_arcs
        2
        >>> wfst.read_lattice("call.slf", prune=0.2).num_arcs
        1
    """
    chosen = LatticeSettings.from_keywords(settings)
    with open_source(path) as source:
        lattices = _scored(source, chosen)
        lattice = pick(((each.key, each) for each in lattices), key, source.name, "read_lattices")
    return Weigher(chosen).acceptor(lattice)


def read_lattices(path: FilePath, **settings: Any) -> Iterator[tuple[str, Fst]]:
    """Read the lattices of a file one at a time, without holding them all.

    Args:
        path: A file in any format that `read_lattice` takes.
        **settings: The keywords of `read_lattice`, such as `words`, `acoustic_scale` and `prune`.

    Returns:
        An iterator over (key, acceptor), in the file's order. Keys may repeat. A lone lattice's
        key is its UTTERANCE=, or the file's name without suffixes.

    Raises:
        FormatError: While iterating, if the file is damaged or in none of the formats.

    Example:
        >>> import pathlib, wfst
        >>> lines = ["one", "0 1 yes 2.5,30,", "1", "", "two", "0 1 no 1.5,20,", "1", ""]
        >>> _ = pathlib.Path("calls.txt").write_text("\\n".join(lines))
        >>> [(key, *lattice.symbols) for key, lattice in wfst.read_lattices("calls.txt")]
        [('one', 'yes'), ('two', 'no')]
    """
    return lattices_in(path, LatticeSettings.from_keywords(settings))


def lattices_in(path: FilePath, settings: LatticeSettings) -> Iterator[tuple[str, Fst]]:
    """`read_lattices` for many files, which then share one loaded word table."""
    weigher = Weigher(settings)
    with open_source(path) as source:
        for lattice in _scored(source, settings):
            yield lattice.key, weigher.acceptor(lattice)


def resolve(settings: LatticeSettings, paths: Iterable[FilePath]) -> LatticeSettings:
    """Decide and log what the settings leave open, from the first lattice that has arcs."""
    for path in paths:
        with open_source(path) as source:
            for lattice in _scored(source, settings):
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


def _scored(source: Source, settings: LatticeSettings) -> Iterator[Scored]:
    return detect(source).handler.lattices(source, settings)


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
