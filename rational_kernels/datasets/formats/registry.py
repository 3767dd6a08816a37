"""The text formats, and the choice among them. A new format is one more entry in FORMATS."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from rational_kernels.datasets.formats import jsonl, layout, lines, sequences, table
from rational_kernels.datasets.lattices import is_lattice_file, lattice_file
from rational_kernels.datasets.records import Options, Record, log
from rational_kernels.datasets.source import Source, open_source
from wfst.errors import FormatError


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Source, Options], Iterator[Record]]
    recognises: Callable[[Source, Options], bool] = lambda source, options: False
    suffixes: Collection[str] = ()


_FASTA_SUFFIXES = (".fasta", ".fa", ".fna", ".faa", ".fas", ".ffn")

FORMATS = {
    "fasta": Format("FASTA", sequences.read_fasta, sequences.recognises_fasta, _FASTA_SUFFIXES),
    "fastq": Format("FASTQ", sequences.read_fastq, sequences.recognises_fastq, (".fastq", ".fq")),
    "jsonl": Format("JSON Lines", jsonl.read, jsonl.recognises, (".jsonl", ".ndjson", ".json")),
    "fasttext": Format("fastText lines", lines.read_fasttext, lines.recognises_fasttext),
    "trec": Format("TREC lines", lines.read_trec, lines.recognises_trec),
    "table": Format("a table", table.read, table.recognises, layout.SUFFIXES),
    "lines": Format("one input on each line", lines.read_plain),
}
TABLE_DELIMITERS = {"csv": None, "tsv": "\t"}
FORMAT_NAMES = (*TABLE_DELIMITERS, *(name for name in FORMATS if name != "table"), "lattices")


def read_file(path: str, options: Options) -> Iterator[Record]:
    if options.format == "lattices" or (not options.format and is_lattice_file(path)):
        log.info("%s: read as lattices", path)
        yield lattice_file(path)
        return
    if options.format in TABLE_DELIMITERS:
        delimiter = options.delimiter or TABLE_DELIMITERS[options.format]
        options = replace(options, format="table", delimiter=delimiter)
    with open_source(path, options) as source:
        chosen = FORMATS[options.format or _infer(source, options)]
        log.info("%s: read as %s", source.origin.name, chosen.title)
        yield from chosen.read(source, options)


def _infer(source: Source, options: Options) -> str:
    if options.delimiter:
        return "table"
    if not source.filled:
        return "lines"
    if source.suffix == ".arff" or any(text[:10].lower() == "@relation " for text in source.filled):
        raise FormatError(f"{source.origin.name} is ARFF, which cannot be read; save it as CSV")
    # A table has no mark of its own, so the evidence for one is weaker than a file's name.
    for name, candidate in FORMATS.items():
        if name != "table" and candidate.recognises(source, options):
            return name
    for name, candidate in FORMATS.items():
        if source.suffix in candidate.suffixes:
            return name
    return "table" if FORMATS["table"].recognises(source, options) else "lines"
