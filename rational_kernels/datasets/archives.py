"""ZIP archives: one that holds a single data file stands for that file."""

import lzma
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from wfst.errors import FormatError

from .records import listed, log
from .source import Unpacked, check_size, name_of

CLUTTER = {"Thumbs.db", "desktop.ini", "__MACOSX"}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    UnicodeError,
)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def first_bytes(path: str, count: int) -> bytes:
    """Empty for a pipe, which could not be read again."""
    if path == "-" or not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(count)


def is_workbook_archive(path: str) -> bool:
    if first_bytes(path, 4) != b"PK\x03\x04":
        return False
    with _opened(path) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


@contextmanager
def unpacked(path: str) -> Iterator[str]:
    """The path itself, or that of a temporary copy of the archive's one file."""
    if first_bytes(path, 4) != b"PK\x03\x04" or is_workbook_archive(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with _opened(path) as archive:
            files = [info for info in archive.infolist() if _is_content(info)]
            if len(files) != 1:
                names = listed(info.filename for info in files) or "no file"
                raise FormatError(f"{path} is a zip archive of {names}; unpack the one to read")
            name = PurePosixPath(files[0].filename)
            copy = Unpacked(os.path.join(folder, "content" + "".join(name.suffixes[-2:])))
            copy.archive, copy.member = path, name.name
            with archive.open(files[0]) as content, open(copy, "wb") as file:
                shutil.copyfileobj(content, file)
        log.info("%s: unpacked", name_of(copy))
        yield copy


@contextmanager
def _opened(path: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            # zipfile stops at the size that each member declares.
            size = sum(info.file_size for info in archive.infolist())
            check_size(name_of(path), size, os.path.getsize(path))
            yield archive
    except _DAMAGE as error:
        problem = f"cannot be unpacked as a zip archive or Excel workbook: {error}"
        raise FormatError(f"{name_of(path)} {problem}") from None


def _is_content(info: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(info.filename).parts
    return not info.is_dir() and not any(part[0] == "." or part in CLUTTER for part in parts)
