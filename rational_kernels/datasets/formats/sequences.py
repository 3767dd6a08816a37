"""FASTA and FASTQ, with labels, groups and splits taken from the header lines."""

import re
from collections.abc import Iterator
from itertools import islice

from ...runtime.errors import warn
from ..columns import NAMES, are_ids, are_numbers, folded, repeat
from ..dataset import split_kind
from ..records import Options, Origin, Record, column_flag, flag, log, peek, shown
from ..source import MAX_RECORD_CHARACTERS, Line, Source, too_long

_NOT_RESIDUE = re.compile(r"[^A-Za-z*.? \t-]")
_FIELD = re.compile(r"\[[^\[\]]*\]|[^\s|;]+")
_MAX_FIELDS = 100
_SPLITS = {"train", "test", "dev"}
_BINARY_LABELS = frozenset(["0", "1", "-1", "+1", "pos", "neg", "positive", "negative"])
# NCBI's and UniProt's ids start with the name of a database.
_DATABASE = re.compile(
    r"(?i)(lcl|gb|gi|ref|emb|ena|dbj|sp|tr|uniprot\w*|pdb|pir|prf|pat|gnl|bbs|tp[gde])\|"
)
# A sequencer's `1:N:0:ATCACG` or `M01:1:FC:1:1`, a tag such as `BC:Z:ATCACG`, or `chr1:100-200`.
_NO_LABEL = re.compile(r"\d:[YN]:\d|([^\s:]++:){4}|\w\w:[AifZHB]:|[^\s:]++:\d+-\d")

Entry = tuple[int, str, str]
"""The number of a header's line, its text and the sequence."""


def recognises_fasta(source: Source, options: Options) -> bool:
    lines = [text.strip() for text in source.filled if not text.startswith(";")]
    if len(lines) < 2 or not lines[0].startswith(">"):
        return False
    # Quoted e-mail starts with ">" too, but its other lines hold words, not residues.
    rest = [text for text in lines[:50] if not text.startswith(">")]
    plausible = sum(not _NOT_RESIDUE.search(t) and (" " not in t or t.isupper()) for t in rest)
    return 2 * plausible > len(rest)


def recognises_fastq(source: Source, options: Options) -> bool:
    lines = [text.strip() for text in source.filled]
    if len(lines) < 4 or not lines[0].startswith("@"):
        return False
    after = next((text for text in lines[1:] if not text.isalpha()), "")
    return lines[1].isalpha() and after in ("+", "+" + lines[0][1:])


def read_fasta(source: Source, options: Options) -> Iterator[Record]:
    return _records(_fasta_entries(source), options, source.origin)


def read_fastq(source: Source, options: Options) -> Iterator[Record]:
    return _records(_fastq_entries(source), options, source.origin)


def _sequence(
    lines: Iterator[Line], mark: str, origin: Origin, start: int
) -> tuple[str, Line | None]:
    """Join wrapped lines up to one that begins with `mark`. Also returns that line, if any."""
    parts, size = list[str](), 0
    for number, text in lines:
        if text.startswith(mark):
            return "".join(parts), (number, text)
        if stray := _NOT_RESIDUE.search(text):
            problem = f"{stray[0]!r} in {shown(text)} is not a letter of a sequence"
            raise origin.error(number, problem)
        parts += text.split()
        if (size := size + len(text)) > MAX_RECORD_CHARACTERS:
            raise too_long(origin.name, start)
    return "".join(parts), None


def _fasta_entries(source: Source) -> Iterator[Entry]:
    lines = ((n, text) for n, line in source.lines if (text := line.strip()) and text[0] != ";")
    following = next(lines, None)
    while following:
        start, header = following
        if not header.startswith(">"):
            problem = f"expected a FASTA header starting with '>' but found {shown(header)}"
            advice = "for one sequence on each line give ", flag("format", "lines")
            raise source.origin.error(start, f"{problem}; ", *advice)
        sequence, following = _sequence(lines, ">", source.origin, start)
        yield start, header[1:].strip(), sequence


def _fastq_entries(source: Source) -> Iterator[Entry]:
    lines = ((number, text.strip()) for number, text in source.lines if text.strip())
    for start, header in lines:
        if not header.startswith("@"):
            raise source.origin.error(
                start, f"expected a FASTQ header starting with '@' but found {shown(header)}"
            )
        sequence, plus = _sequence(lines, "+", source.origin, start)
        if plus is None:
            raise source.origin.error(start, "the file ends before this record's '+' line")
        # A quality line may start with "@" or "+", so only its length shows where it ends.
        scores = 0
        while scores < len(sequence) and (line := next(lines, None)):
            scores += len(line[1])
        if scores != len(sequence):
            raise source.origin.error(
                start, f"the record has {len(sequence)} letters but {scores} quality scores"
            )
        yield start, header[1:].strip(), sequence


def _fields(header: str) -> dict[str, str]:
    """A header's fields by number, and by name where they read `name=value`."""
    fields = {}
    for number, field in enumerate(islice(_FIELD.finditer(header), _MAX_FIELDS), 1):
        name, equals, value = field[0].strip("[]").partition("=")
        fields[str(number)] = value if equals else name
        if equals and not name.isdecimal():
            fields[folded(name)] = value
    return fields


def _label_field(headers: list[str], options: Options) -> str | None:
    """The field that holds labels; "" when the whole header is one."""
    if options.labelled_elsewhere:
        return None
    fields = [_fields(header) for header in headers]
    for name in sorted(NAMES["label"], key=lambda name: (name != "label", name)):
        if name in fields[0]:
            return name
    if any(map(_DATABASE.match, headers)):
        return None
    if _are_labels(headers, options) and not (options.numeric and are_ids(headers)):
        return ""
    # With more fields than an id, a label and a split, the header is a description.
    pairs = [f for f in fields if f.keys() == {"1", "2"} or _ends_in_split(f)]
    if 2 * len(pairs) <= len(fields):
        return None
    first, second = ([pair[position] for pair in pairs] for position in "12")
    is_few = repeat(first) and len(set(first)) < len(set(second))
    if is_few and not options.numeric and _are_labels(first, options):
        return "1"
    return "2" if _are_labels(second, options) else None


def _ends_in_split(fields: dict[str, str]) -> bool:
    return fields.keys() == {"1", "2", "3"} and split_kind(fields["3"]) in _SPLITS


def _are_labels(values: list[str], options: Options) -> bool:
    if any(map(_NO_LABEL.match, values)) or set(map(split_kind, values)) <= _SPLITS:
        return False
    known = options.classes or _BINARY_LABELS
    return repeat(values) or set(values) <= known or (options.numeric and are_numbers(values))


def _records(entries: Iterator[Entry], options: Options, origin: Origin) -> Iterator[Record]:
    sample, entries = peek(entries, lambda entry: len(entry[1]) + len(entry[2]))
    if not sample:
        return
    headers = [header for _, header, _ in sample]
    chosen = {role: folded(str(c)) for role, c in options.columns.items() if role != "input"}
    label = chosen["label"] if "label" in chosen else _label_field(headers, options)
    if label:
        chosen["label"] = label
    # Labels and headers that repeat cannot identify records, so those are numbered instead.
    numbered = label in ("", "1") or repeat([header.partition(" ")[0] for header in headers])
    where = "no labels" if label is None else f"label in header field {label}"
    log.info("%s: %s", origin.name, "each header is a label" if label == "" else where)
    empty, first_empty = 0, 0
    for line, header, sequence in entries:
        fields = _fields(header) if chosen else {}
        found = {role: fields.get(name, "") for role, name in chosen.items()}
        for role in options.columns.keys() & found.keys():
            if not found[role]:
                problem = f"the header {shown(header)} has no field {shown(chosen[role])}"
                takes = " takes a field's number from 1, or the name in name=value"
                raise origin.error(line, f"{problem}; ", column_flag(role), takes)
        if label == "":
            found["label"] = header
        if "id" not in found and header and not numbered:
            found["id"] = fields.get("1", "") if label == "2" else header.split()[0]
        if not sequence:
            empty, first_empty = empty + 1, first_empty or line
        yield Record(origin, line, sequence, **found)
    if empty:
        warn(f"{origin.name}: {empty} record(s), the first on line {first_empty}, have no sequence")
