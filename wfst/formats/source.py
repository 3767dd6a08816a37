"""A file read once from front to back, gzipped or not, within the stated limits."""

import gzip
import io
import itertools
import math
import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import FormatError, SizeLimitError

FilePath = str | os.PathLike[str]

MAX_LINE_BYTES = 16 << 20
# A gzipped file may expand to the allowance plus the ratio times its own size. Real files reach
# about 20 times; one made to exhaust memory reaches 1,000.
GZIP_ALLOWANCE, GZIP_RATIO = 32 << 20, 100
BLOCK_BYTES = 1 << 19


class Source:
    """Bytes with look-ahead. Memory follows what the file holds, never what it claims."""

    def __init__(self, file: Any, name: str) -> None:
        self.name = name
        self.position = 0  # in the decompressed bytes
        self.known_size = os.fstat(file.fileno()).st_size  # less than the truth if gzipped or piped
        self._file = _Gunzipped(file, name) if file.peek(2)[:2] == b"\x1f\x8b" else file
        self._buffer, self._used = b"", 0

    def peek(self, count: int) -> bytes:
        """The next `count` bytes, or fewer at the end of the file."""
        missing = count - (len(self._buffer) - self._used)
        if missing > 0:
            pieces = [self._buffer[self._used :]] if missing < count else []
            while missing > 0 and (piece := self._file.read(min(max(missing, 1 << 16), 1 << 24))):
                pieces.append(piece)
                missing -= len(piece)
            self._buffer, self._used = b"".join(pieces), 0
        return self._buffer[self._used : self._used + count]

    def skip(self, count: int) -> None:
        """Pass over bytes that `peek` has shown."""
        self._used += count
        self.position += count

    def take(self, count: int, what: str) -> bytes:
        data = self.peek(count)
        if len(data) < count:
            raise self.error(f"the file ends inside {what}: it is cut short or damaged")
        self.skip(count)
        return data

    def unpack(self, layout: str, what: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout), what))

    def string(self, what: str) -> str:
        """A string as OpenFst stores it: its length, and then its bytes."""
        (size,) = self.unpack("<i", what)
        if not 0 <= size <= MAX_LINE_BYTES:
            raise self.error(f"{what} claims a string of {size:,} bytes: the file is damaged")
        # Symbols of byte-level models need not be UTF-8; this way they are written back unchanged.
        return self.take(size, what).decode(errors="surrogateescape")

    def error(self, problem: str) -> FormatError:
        return FormatError(f"{self.name}, byte {self.position}: {problem}")

    def expect_end(self) -> None:
        if self.peek(1):
            raise self.error("more data follows where the file should end: it is damaged")

    def recode(self) -> None:
        """Turn text with a byte-order mark into plain UTF-8, which the readers take in blocks."""
        if self.peek(1) < b"\xef":  # no mark begins lower, so large files are not read whole
            return
        from charset_normalizer import from_bytes

        # Not cp1252: symbols are too little like prose to judge, and ∃ in UTF-8 would pass for it.
        options: Any = {"cp_isolation": ["utf_8", "utf_16"], "threshold": math.inf}
        if text := from_bytes(self.peek(1 << 62), **options).best():
            self._buffer, self._used = str(text).encode(), 0

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Blocks of whole lines, each ended by LF, with the number of the block's first line."""
        line, size = 1, BLOCK_BYTES
        while data := self.peek(size):
            # A last CR may be half of a CRLF, so it waits for the next block.
            end = len(data) if len(data) < size else data.rfind(b"\n") + 1
            end = end or data.rfind(b"\r", 0, -1) + 1
            if not end:
                if size >= MAX_LINE_BYTES:
                    raise SizeLimitError(
                        f"{self.name}, line {line}: the line is longer than the limit of "
                        f"{MAX_LINE_BYTES >> 20} MiB"
                    )
                size *= 2
                continue
            self.skip(end)
            block, size = data[:end], BLOCK_BYTES
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield line, block if block.endswith(b"\n") else block + b"\n"
            line += block.count(b"\n")

    def sections(
        self, separator: re.Pattern[bytes], hint: bytes
    ) -> Iterator[Iterator[tuple[int, bytes]]]:
        """The blocks between separator lines. Each holds `hint`, which is faster to find."""

        def pieces() -> Iterator[tuple[int, int, bytes]]:
            section = 0
            yield section, 1, b""  # an empty file is one empty section
            for line, block in self.blocks():
                may_split = hint[:1] in block and hint in block  # one byte is found fastest
                first, *others = separator.split(block) if may_split else [block]
                yield section, line, first
                for before, piece in itertools.pairwise([first, *others]):
                    section, line = section + 1, line + before.count(b"\n") + 1
                    yield section, line, piece

        for _, group in itertools.groupby(pieces(), lambda piece: piece[0]):
            yield ((line, block) for _, line, block in group if block)

    def text(self) -> str:
        pieces = []
        for line, block in self.blocks():
            try:
                pieces.append(block.decode())
            except UnicodeDecodeError as error:
                line += block.count(b"\n", 0, error.start)
                raise FormatError(f"{self.name}, line {line}: {NOT_UTF8}") from None
        return "".join(pieces)


NOT_UTF8 = "this is not UTF-8 text: save the file as UTF-8"


@contextmanager
def open_source(path: FilePath) -> Iterator[Source]:
    name = os.fsdecode(path)  # refuses a number, which `open` would take for a descriptor
    with open(name, "rb") as file:
        source = Source(file, name)
        source.recode()
        yield source


class _Gunzipped:
    def __init__(self, file: Any, name: str) -> None:
        self._name, self._packed = name, _Counted(file)
        self._stream = gzip.GzipFile(fileobj=self._packed, mode="rb")

    def read(self, count: int) -> bytes:
        try:
            data = self._stream.read(count)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FormatError(
                f"{self._name}, byte {self._packed.count}: the gzip data is cut short or damaged "
                f"({error})"
            ) from None
        if self._stream.tell() > GZIP_ALLOWANCE + GZIP_RATIO * self._packed.count:
            raise SizeLimitError(
                f"{self._name} expands beyond the limit of {GZIP_ALLOWANCE >> 20} MiB plus "
                f"{GZIP_RATIO} times its size: if you trust it, gunzip it first"
            )
        return data


class _Counted(io.RawIOBase):
    """Counts the bytes read, since a pipe cannot tell its position."""

    def __init__(self, file: Any) -> None:
        self._file, self.count = file, 0

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self.count += len(data)
        return data
