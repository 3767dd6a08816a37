"""A file or standard input as numbered lines: decompressed, decoded and bounded."""

import codecs
import gzip
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from wfst.errors import FormatError, InputError, SizeLimitError

from ..runtime.errors import warn
from .records import Options, Origin, flag, log, peek, shown

MAX_RECORD_CHARACTERS = 1 << 24
MAX_BYTES = 1 << 32
MAX_EXPANSION = 200
_EXPANSION_CHECKED_FROM = 1 << 24
_BLOCK = 1 << 18

Line = tuple[int, str]

# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an Excel workbook; unpack it or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save it as CSV",
    b"PAR1\x15": "a Parquet file; save it as CSV or JSON Lines",
    b"BZh91AY": "compressed with bzip2; decompress it or use gzip",
    b"\xfd7zXZ\x00": "compressed with xz; decompress it or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; decompress it or use gzip",
    b"\x1f\x8b\x08": "compressed twice; decompress it once",
}


def suffix_of(path: str | os.PathLike[str]) -> str:
    """The suffix that tells the format, in lower case and without `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]


class Source:
    """Text that can be read once, with its first lines at hand in `head`."""

    def __init__(self, path: str, lines: Iterable[Line]) -> None:
        self.path = Path(path)
        self.suffix = suffix_of(path)
        self.origin = Origin(name_of(path))
        self.head, self.lines = peek(lines, lambda line: len(line[1]))
        self.filled = [text for _, text in self.head if text.strip()]


@contextmanager
def open_source(path: str, options: Options) -> Iterator[Source]:
    with ExitStack() as stack:
        stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        blocks = _blocks(stream, name_of(path), bounded=not options.streaming)
        if not options.streaming:
            # Reading ahead refuses a compression bomb before it has become millions of records.
            blocks = chain(list(islice(blocks, _EXPANSION_CHECKED_FROM // _BLOCK + 1)), blocks)
        yield Source(path, _lines(_decoded(blocks, name_of(path), options.encoding), name_of(path)))


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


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
            if bounded and size > MAX_BYTES:
                raise SizeLimitError(f"{name} holds more than the limit of {MAX_BYTES:,} bytes")
            if bounded and size > max(_EXPANSION_CHECKED_FROM, MAX_EXPANSION * raw.consumed):
                raise SizeLimitError(
                    f"{name} expands to more than {MAX_EXPANSION} times its size; "
                    "decompress it first if that is expected"
                )
            yield block
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FormatError(f"{name} is a damaged or incomplete gzip file: {error}") from None


def _decoded(blocks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    first = next(blocks, b"")
    encoding = encoding or _marked_encoding(first, name)
    decoder = _decoder(encoding) if encoding else None
    line = 1
    for block in chain([first], blocks, [b""]):
        # ASCII is the same in UTF-8 and Windows-1252, so the first other block decides.
        if decoder is None and not block.isascii():
            encoding = _unmarked_encoding(block, name, line)
            decoder = _decoder(encoding)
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


def _marked_encoding(start: bytes, name: str) -> str | None:
    for marks, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(marks):
            log.info("%s: %s, by its byte-order mark", name, encoding.upper())
            return encoding
    for magic, kind in _NOT_TEXT.items():
        if start.startswith(magic):
            raise FormatError(f"{name} is {kind}")
    if start.count(0) * 10 > len(start):
        advice = "for UTF-16 without a byte-order mark give ", flag("encoding", "utf-16-le")
        raise FormatError(f"{name} is not text; ", *advice)
    return None


def _unmarked_encoding(block: bytes, name: str, line: int) -> str:
    try:
        codecs.utf_8_decode(block, "strict", len(block) < _BLOCK)
        return "utf-8"
    except UnicodeDecodeError as error:
        position = error.start
    valid = block.decode("utf-8", "ignore")
    if len(valid) - len(valid.encode("ascii", "ignore")) > len(block) - len(valid.encode()):
        return "utf-8"  # damaged UTF-8, to be refused: the other reading would garble most of it
    line += block[:position].count(b"\n")
    excerpt = block[max(0, position - 15) : position + 15].decode("cp1252", "replace")
    guess = f"{name} is not UTF-8, so it is read as Windows-1252 (line {line}: {excerpt!r})"
    warn(f"{guess}; if that looks wrong, give ", flag("encoding"))
    return "cp1252"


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
