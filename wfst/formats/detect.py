"""Which format a file is in, judged by its first bytes."""

import enum
import re

from ..errors import FormatError
from .archives import KALDI_ENTRY, STLIST_MAGIC, STTABLE_MAGIC
from .openfst import FST_MAGIC
from .source import Source


class Format(enum.StrEnum):
    NATIVE = "wfst text"
    ATT = "AT&T text"
    OPENFST = "OpenFst binary"
    FAR = "OpenFst archive"
    SLF = "HTK SLF lattice"
    KALDI_TEXT = "Kaldi text archive"
    KALDI_BINARY = "Kaldi binary archive"


_MAGIC = {FST_MAGIC: Format.OPENFST, STTABLE_MAGIC: Format.FAR, STLIST_MAGIC: Format.FAR}
_FIRST_LINES = re.compile(rb"(?:\s|#[^\r\n]*+)*+([^\r\n]*+)\s*+([^\r\n]*+)")
_SLF_LINE = re.compile(rb"[A-Za-z]+=")
# Kaldi's two costs, or its space after a key that the next line does not share.
_KALDI_COSTS = re.compile(rb"[ \t][-+.\deE]++,[-+.\deE]++(?:,[\d_]*+)?[ \t]*+[\r\n]")
_KALDI_KEY = re.compile(rb"\d+ \r?\n(?:[^\r\n]*\S\r?\n)*+\r?\n")


def detect(source: Source) -> Format:
    head = source.peek(1 << 16)
    if head[:4] in _MAGIC:
        return _MAGIC[head[:4]]
    if KALDI_ENTRY.match(head):
        return Format.KALDI_BINARY
    first, second = _FIRST_LINES.match(head).groups()  # type: ignore[union-attr]
    fields = first.split()
    if not fields:
        if source.name.lower().removesuffix(".gz").endswith((".fst", ".far", ".wfst")):
            raise FormatError(f"{source.name} is empty: whatever wrote it did not finish")
        return Format.ATT  # the empty machine
    if fields[0] == b"wfst" and len(fields) > 1:
        return Format.NATIVE
    if _SLF_LINE.match(first) and not second[:1].isdigit():
        return Format.SLF
    if fields[0].isdigit():
        keyed = len(fields) == 1 and (_KALDI_COSTS.search(head) or _KALDI_KEY.match(head))
        return Format.KALDI_TEXT if keyed else Format.ATT
    blank_follows = re.match(rb"\s*\S+[ \t]*(\r?\n)[ \t]*\1", head)
    state_follows = re.match(rb"\d+(\s|$)", second)
    if len(fields) == 1 and b"\0" not in first and (state_follows or blank_follows):
        return Format.KALDI_TEXT
    if fields[0] == b"Frames":
        raise FormatError(
            f"{source.name} is in Sphinx's own lattice format, which has no posteriors: "
            "save it with write_htk"
        )
    raise FormatError(
        f"{source.name} begins {first[:30].decode(errors='replace')!r}, as none of these formats "
        f"does: {', '.join(Format)} (each may be gzipped)"
    )
