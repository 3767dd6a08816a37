"""A file or standard input as numbered lines: decompressed, decoded and bounded."""

import codecs
import gzip
import math
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from wfst.errors import FormatError, InputError, SizeLimitError

from ..runtime.errors import warn
from .records import Options, Origin, flag, peek, shown

MAX_RECORD_CHARACTERS = 1 << 24
MAX_BYTES = 1 << 32
MAX_EXPANSION = 200
_EXPANSION_CHECKED_FROM = 1 << 24
_BLOCK = 1 << 18

Line = tuple[int, str]

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # in order of preference
# How unlike text a reading may be. As Windows-1252, Finnish scores up to 0.4 and Russian from 0.6.
_MOST_CHAOS = 0.5
_AS_IT_IS = "; give the file itself, with no pipe, further compression or other format named"
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an Excel workbook" + _AS_IT_IS,
    b"\xd0\xcf\x11\xe0": "an Excel workbook" + _AS_IT_IS,
    b"PAR1\x15": "a Parquet file" + _AS_IT_IS,
    b"BZh91AY": "compressed with bzip2; decompress it or use gzip",
    b"\xfd7zXZ\x00": "compressed with xz; decompress it or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; decompress it or use gzip",
    b"\x1f\x8b\x08": "compressed twice; decompress it once",
}


def suffix_of(path: str | os.PathLike[str]) -> str:
    """The suffix that tells the format, in lower case and without `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]


class Unpacked(str):
    """The path of a temporary copy of an archive's member."""

    archive: str
    member: str


class Source:
    """Text that can be read once, as `texts` or as `lines`, with a look at the beginning."""

    def __init__(self, path: str, texts: Iterator[str]) -> None:
        self.suffix, self.origin = suffix_of(path), origin_of(path)
        self.start = next(texts).lstrip("\ufeff")
        self.texts = chain([self.start], texts)

    @cached_property
    def _peeked(self) -> tuple[list[Line], Iterator[Line]]:
        return peek(_lines(self.texts, self.origin.name), lambda line: len(line[1]))

    @property
    def head(self) -> list[Line]:
        return self._peeked[0]

    @property
    def lines(self) -> Iterator[Line]:
        return self._peeked[1]

    @cached_property
    def filled(self) -> list[str]:
        return [text for _, text in self.head if text.strip()]


@contextmanager
def open_source(path: str, options: Options) -> Iterator[Source]:
    with ExitStack() as stack:
        stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        blocks = _blocks(stream, name_of(path), bounded=not options.streaming)
        if not options.streaming:
            # Reading ahead refuses a compression bomb before it has become millions of records.
            blocks = chain(list(islice(blocks, _EXPANSION_CHECKED_FROM // _BLOCK + 1)), blocks)
        yield Source(path, _decoded(blocks, name_of(path), options.encoding))


def name_of(path: str) -> str:
    if isinstance(path, Unpacked):
        return f"{path.member} in {path.archive}"
    return "standard input" if path == "-" else path


def origin_of(path: str) -> Origin:
    return Origin(name_of(path), folder=Path(getattr(path, "archive", path)).parent)


def check_size(name: str, size: int, packed: int) -> None:
    if size > MAX_BYTES:
        raise SizeLimitError(f"{name} holds more than the limit of {MAX_BYTES:,} bytes")
    if size > max(_EXPANSION_CHECKED_FROM, MAX_EXPANSION * packed):
        raise SizeLimitError(
            f"{name} expands to more than {MAX_EXPANSION} times its size; "
            "decompress it first if that is expected"
        )


class _Rewound:
    """A stream whose first two bytes can be checked for gzip's mark, even if it cannot seek."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.unread = stream.read(2)
        self.consumed = len(self.unread)

    def read(self, size: int) -> bytes:
        start, self.unread = self.unread[:size], self.unread[size:]
        rest = self.stream.read(size - len(start))
        self.consumed += len(rest)
        return start + rest


def _blocks(stream: BinaryIO, name: str, *, bounded: bool) -> Iterator[bytes]:
    raw: Any = _Rewound(stream)
    content = gzip.GzipFile(fileobj=raw, mode="rb") if raw.unread == b"\x1f\x8b" else raw
    size = 0
    try:
        while block := content.read(_BLOCK):
            size += len(block)
            if bounded:
                check_size(name, size, raw.consumed)
            yield block
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FormatError(f"{name} is a damaged or incomplete gzip file: {error}") from None


def _decoded(blocks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    first = next(blocks, b"")
    for magic, kind in _NOT_TEXT.items():
        if first.startswith(magic):
            raise FormatError(f"{name} is {kind}")
    decoder, line = _decoder(encoding) if encoding else None, 1
    for block in chain([first], blocks, [b""]):
        # ASCII is the same in UTF-8 and Windows-1252, so the first other block decides.
        if decoder is None and (not block.isascii() or (block is first and 0 in block)):
            decoder = _decoder(encoding := _encoding_of(block, name, line))
        try:
            text = decoder.decode(block, final=not block) if decoder else block.decode("ascii")
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].count(b"\n")
            raise Origin(name).error(
                line, f"the text is not valid {encoding}; name its encoding with ", flag("encoding")
            ) from None
        line += text.count("\n")
        yield text


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        problem = f" {shown(encoding)} is unknown; expected a name such as utf-8 or cp1252"
        raise InputError(flag("encoding"), problem) from None


def _encoding_of(block: bytes, name: str, line: int) -> str:
    """The encoding of a file, by its first block that is not ASCII, which starts on `line`."""
    from charset_normalizer import from_bytes  # which a file of ASCII need not wait for

    telling = [(n, text) for n, text in enumerate(block.split(b"\n"), line) if not text.isascii()]
    # Among many plain lines, a few foreign ones would pass for any encoding. UTF-16 is kept whole.
    sample = block if 0 in block else b"\n".join(text for _, text in telling)
    if len(block) == _BLOCK:  # it may end inside a character
        half = (
            rb"(?s)(.[\xd8-\xdb]|[\xd8-\xdb].)" if 0 in block else rb"[\xc0-\xff][\x80-\xbf]{0,2}"
        )
        sample = re.sub(half + rb"\Z", b"", sample)
    # Its own ranking can put Windows-1252 before valid UTF-8 that holds rare signs.
    readings = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    found = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    line, text = telling[0] if telling else (line, block)
    is_sure = found is not None and (found.bom or (found.encoding == "utf_8" and 0 not in block))
    if found is None or not (is_sure or found.chaos < _MOST_CHAOS):
        raise Origin(name).error(
            line,
            "from here on the file is not UTF-8 or marked UTF-16, and does not look like "
            "Windows-1252; name its encoding with ",
            *(flag("encoding"), ", such as cp1251, cp1252, gbk or utf-16-le"),
        )
    if found.encoding == "cp1252":
        if 2 * sum("\ufffd" not in own.decode(errors="replace") for _, own in telling) >= len(
            telling
        ):
            return "utf-8"  # but damaged, which decoding will report with its line
        excerpt = shown(text.decode("cp1252", "replace"))
        guess = f"{name} is not UTF-8, so it is read as Windows-1252 (line {line}: {excerpt})"
        warn(f"{guess}; if that looks wrong, give ", flag("encoding"))
    return found.encoding.replace("_", "-")


def _lines(texts: Iterator[str], name: str) -> Iterator[Line]:
    """Lines end at LF or CRLF; CR alone ends them only in a file that begins with no LF."""
    first = next(texts)
    end = "\r" if "\n" not in first and "\r" in first.rstrip("\r") else "\n"
    number, unfinished = 0, ""
    for text in chain([first], texts):
        lines = (unfinished + text).split(end)
        if len(lines[0]) > MAX_RECORD_CHARACTERS:
            raise too_long(name, number + 1)
        unfinished = lines.pop()
        for line in lines:
            number += 1
            yield number, _trimmed(line)
    if unfinished := _trimmed(unfinished):
        yield number + 1, unfinished


def _trimmed(line: str) -> str:
    # Joining files leaves the later ones' byte-order marks at the starts of lines.
    return line.rstrip("\r").lstrip("\n\ufeff")


def too_long(name: str, line: int) -> SizeLimitError:
    return SizeLimitError(
        f"{name}, line {line}: longer than the limit of {MAX_RECORD_CHARACTERS:,} characters "
        "for one line or record"
    )
