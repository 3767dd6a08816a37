"""Files of positions and times. They look like tables, but hold no inputs to learn from."""

import re
from typing import NamedTuple

from wfst.errors import FormatError

from ..columns import NAMES, folded
from ..records import Options, flag
from ..source import Source

_COMMENT = re.compile(r"#|;;|(track|browser)\s")
_EXTRACT = "take the sequences from the genome first, as `bedtools getfasta` does"
# A table of intervals may have the inputs as well, as sequences or as sentences.
_INPUT = re.compile(
    r"(^|[\t,])([ACGTNacgtn]{6,}|[ACDEFGHIKLMNPQRSTVWY]{8,}|[^\t, ]++( [^\t, ]++){2,})(?=[\t,]|$)"
)
_CHROMOSOME = r"([Cc]hr[\dXYMIVU_]|[Ss]caffold|[Cc]ontig|N[CTW]_\d)[\w.]*"


class _Kind(NamedTuple):
    title: str
    advice: str
    suffixes: tuple[str, ...]
    mark: str | None  # starts a line that only this format has
    row: str | None  # starts its other lines


_KINDS = [
    _Kind(
        "VCF, a list of variants",
        "write the sequence around each, before and after the change, for `rk variants`",
        (".vcf",),
        r"##fileformat=VCF|#CHROM\sPOS\s",
        r"\S+\t\d+\t\S+\t[ACGTN]+\t[ACGTN,.*]+(\t[\d.]+\t|\s*$)",
    ),
    _Kind(
        "GFF or GTF, a list of genes and other features",
        _EXTRACT,
        (".gff", ".gff3", ".gtf"),
        r"##gff-version",
        r"\S+\t[^\t]+\t[^\t]+\t\d+\t\d+\t\S+\t[-+.?]\t[012.](\t|$)",
    ),
    _Kind(
        "BED or narrowPeak, a list of intervals",
        _EXTRACT,
        (".bed", ".narrowpeak", ".broadpeak", ".bedgraph"),
        None,
        rf"{_CHROMOSOME}([\t ,]+\d+){{2}}([\t ,]|$)|(\d\d?|[XY]|MT)(\t\d{{3,}}){{2}}(\t|$)",
    ),
    _Kind(
        "SAM, a list of alignments",
        "take the reads out first, as `samtools fasta` does",
        (".sam",),
        r"@HD\tVN:|@SQ\tSN:",
        None,
    ),
    _Kind(
        "CTM, a list of timed words",
        "join each utterance's words into one row of a table, with its id and label",
        (".ctm",),
        None,
        r"\S+\s+[0-9AB]\s+\d+\.\d*\s+\d+\.\d*\s+\S+(\s+[-\d.]+)?\s*$",
    ),
]
_BED = next(kind for kind in _KINDS if ".bed" in kind.suffixes)
SUFFIXES = frozenset(suffix for kind in _KINDS for suffix in kind.suffixes)


def refuse_annotations(source: Source, options: Options) -> None:
    """Unless the user has said which column holds the inputs."""
    if options.input_column is not None:
        return
    rows = [text for text in source.filled if not _COMMENT.match(text)]
    cells = re.split("[\t,]", rows[0], maxsplit=50) if rows else []
    names_inputs = not NAMES["input"].isdisjoint(map(folded, cells))
    for kind in _KINDS:
        is_marked = kind.mark and any(re.match(kind.mark, text) for text in source.filled)
        alike = sum(bool(kind.row and re.match(kind.row, text)) for text in rows)
        is_alike = alike and alike >= 0.9 * (len(rows) - (alike > 1))  # less a header
        if not (is_marked or source.suffix in kind.suffixes or (is_alike and not names_inputs)):
            continue
        divided = (text for text in rows if "\t" in text or "," in text)
        if kind is not _BED or 2 * sum(bool(_INPUT.search(t)) for t in divided) <= len(rows):
            raise FormatError(
                f"{source.origin.name} is {kind.title}, and holds no inputs; {kind.advice}. ",
                *("If one column does hold them, name it with ", flag("input_column")),
            )
