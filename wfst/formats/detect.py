"""Which format a file is in, judged by its first bytes."""

import re

from ..errors import FormatError
from .handlers import Head
from .source import Source
from .table import Format

_FIRST_LINES = re.compile(rb"(?:\s|#[^\r\n]*+)*+([^\r\n]*+)\s*+([^\r\n]*+)")
# Binary data can pass for text by chance, whereas a magic number is certain.
_BINARY_FIRST = sorted(Format, key=lambda kind: not kind.handler.is_binary)
# Only in AT&T text is an empty file a machine.
_NEVER_EMPTY = tuple(
    end for kind in Format if kind is not Format.ATT for end in kind.value.suffixes
)


def detect(source: Source) -> Format:
    data = source.peek(1 << 16)
    first, second = _FIRST_LINES.match(data).groups()  # type: ignore[union-attr]
    head = Head(data, first, second, first.split())
    for kind in _BINARY_FIRST:
        if kind.handler.recognises(head):
            break
    else:
        raise _unknown(head, source.name)
    is_empty = not head.fields and not kind.handler.is_binary
    if is_empty and source.name.lower().removesuffix(".gz").endswith(_NEVER_EMPTY):
        raise FormatError(f"{source.name} is empty: whatever wrote it did not finish")
    return kind


def _unknown(head: Head, name: str) -> FormatError:
    if head.data.startswith(b"HFST\0"):
        return FormatError(f"{name} is in HFST's binary format: print it with hfst-fst2txt")
    if head.fields[0] == b"Frames":
        return FormatError(
            f"{name} is in Sphinx's own lattice format, which has no posteriors: "
            "save it with write_htk"
        )
    return FormatError(
        f"{name} begins {head.first[:30].decode(errors='replace')!r}, as none of these formats "
        f"does: {', '.join(map(str, Format))} (each may be gzipped)"
    )
