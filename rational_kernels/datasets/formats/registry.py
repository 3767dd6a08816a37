"""The formats of data sets, and the choice among them.

A new format is a module with its reader, and an entry in FORMATS. `rk --help` lists the formats
from here, so a reader imports NumPy or an optional package only when it is called.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from typing import Any, NamedTuple

from wfst.errors import FormatError
from wfst.formats.interface import is_lattice_file

from ..archives import unpacked
from ..lattices import read_lattice_file
from ..records import Options, Record, flag, log
from ..source import Source, name_of, open_source
from . import json_text, layout, libraries, lines, sequences, table
from .annotations import refuse_annotations


class Format(NamedTuple):
    """How one format is recognised and read.

    Attributes:
        title: Its name in messages.
        read: Yields the records of a `Source`, or of a path if the format has `claims`.
        recognises: Whether a text's first lines are in this format. The first such entry wins.
        suffixes: The endings of file names that choose it when no entry recognises the lines.
        claims: Only for a format that is not lines of text: whether the file at a path is in it.
    """

    title: str
    read: Callable[[Any, Options], Iterator[Record]]
    recognises: Callable[[Source, Options], bool] | None = None
    suffixes: Collection[str] = ()
    claims: Callable[[str], bool] | None = None


_TABLE = "a table"
_FASTA_SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".fas", ".ffn")

FORMATS = {
    # First, since an array may be one line that is too long for the others to look at.
    "jsonl": Format("JSON", json_text.read, json_text.recognises, json_text.SUFFIXES),
    "arff": Format("ARFF", libraries.read_arff, libraries.recognises_arff, (".arff",)),
    "csv": Format(_TABLE, table.read, suffixes=layout.SUFFIXES),  # infers the delimiter
    "tsv": Format(_TABLE, table.read_tsv),
    "fasta": Format("FASTA", sequences.read_fasta, sequences.recognises_fasta, _FASTA_SUFFIXES),
    "fastq": Format("FASTQ", sequences.read_fastq, sequences.recognises_fastq, (".fastq", ".fq")),
    "fasttext": Format("fastText lines", lines.read_fasttext, lines.recognises_fasttext),
    "trec": Format("TREC lines", lines.read_trec, lines.recognises_trec),
    "lines": Format("one input on each line", lines.read_plain),
    "workbook": Format("a workbook", libraries.read_workbook, claims=libraries.is_workbook),
    "parquet": Format("Parquet", libraries.read_parquet, claims=libraries.is_parquet),
    "lattices": Format("lattices", read_lattice_file, claims=is_lattice_file),
}
FORMAT_NAMES = tuple(FORMATS)


def read_file(path: str, options: Options) -> Iterator[Record]:
    with unpacked(path) as path:
        chosen = FORMATS[options.format] if options.format else claimant(path)
        if options.sheet is not None and chosen is not FORMATS["workbook"]:
            raise FormatError(f"{name_of(path)} is not a workbook; leave out ", flag("sheet"))
        opened: Any = nullcontext(path) if chosen and chosen.claims else open_source(path, options)
        with opened as source:
            chosen = chosen or _infer(source, options)
            if chosen.title == _TABLE or (chosen is FORMATS["lines"] and not options.format):
                refuse_annotations(source, options)
            log.info("%s: read as %s", name_of(path), chosen.title)
            yield from chosen.read(source, options)


def claimant(path: str) -> Format | None:
    """The format of a file that is not to be read as lines of text."""
    return next((known for known in FORMATS.values() if known.claims and known.claims(path)), None)


def _infer(source: Source, options: Options) -> Format:
    if options.delimiter:
        return FORMATS["csv"]
    for known in FORMATS.values():
        if known.recognises and known.recognises(source, options):
            return known
        if not source.filled:
            return FORMATS["lines"]
    for known in FORMATS.values():
        if source.suffix in known.suffixes:
            return known
    # A table has no mark of its own, so the evidence for one is weaker than a file's name.
    return FORMATS["csv" if table.recognises(source, options) else "lines"]
