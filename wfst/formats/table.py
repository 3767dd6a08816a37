"""The formats of machine files. A new one is a module with a `Handler`, and an entry in `Format`.

Entries name their handlers instead of importing them. That way `is_lattice_file`, which is asked
about every file of a data set, loads neither NumPy nor Numba.
"""

from __future__ import annotations

import enum
import gzip
import os
import pkgutil
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .handlers import Handler

_END = rb"[ \t]*+\r?\n"
_ARC = rb"[ \t]++\d++(?:[ \t]++\S++){1,3}" + _END  # after its source state
_FINAL = rb"\d++(?:[ \t]++[-+.,_\de]++)?" + _END
_COSTS = rb"[-+.\de]++,[-+.\de]++"
_ARC_WITH_COSTS = rb"(?:\d++[ \t]++){2}(?:\S++[ \t]++){1,2}" + _COSTS + rb"[,\s]"
# Kaldi leaves out costs of 0, so the first arc may look like any row of numbers. Then it must
# leave state 0, and lines of a lattice must lead on to something that only Kaldi writes.
_KALDI_TEXT_MARK = rb"\A(?:\S++ \r?\n\r?\n)*+(?:%b)" % b"|".join(
    [
        rb"\S++ ?\r?\n" + _ARC_WITH_COSTS,
        rb"\S++ ?\r?\n0%b(?:\d++%b|%b)*?(?:%b|\d++[ \t]++%b,|%b\r?\n)"
        % (_ARC, _ARC, _FINAL, _ARC_WITH_COSTS, _COSTS, _FINAL),
        rb"\S++ \r?\n0%b(?:\d++%b)*+(?:%b|[\d \t]*+\Z)" % (_ARC, _ARC, _FINAL),  # a key's space
    ]
)


@dataclass(frozen=True)
class Entry:
    """What is known about a format before its code is imported.

    Attributes:
        title: Its name in messages.
        handler: The class that recognises, reads and writes it, as "module:Class" in this package.
        suffixes: The endings of a file's name that choose it for writing.
        lattice_name: A pattern for the end of a file name that marks the file as lattices.
        lattice_mark: A pattern that does so anywhere in the first 4,096 bytes. Unlike the
            handler's test, it must not match text that a person might want to classify.
    """

    title: str
    handler: str
    suffixes: tuple[str, ...] = ()
    lattice_name: str = ""
    lattice_mark: bytes = b""


class Format(enum.Enum):
    """Binary formats are tried first and then text formats, each in the order of this table."""

    NATIVE = Entry("wfst text", "handlers:Native", (".wfst",))
    ATT = Entry("AT&T text", "handlers:Att", (".txt", ".att"))
    OPENFST = Entry(
        "OpenFst binary",
        "handlers:OpenFst",
        (".fst",),
        lattice_name=r"\.fst",
        lattice_mark=rb"\xd6\xfd\xb2\x7e\x06\0\0\0vector",  # also inside either binary archive
    )
    FAR = Entry("OpenFst archive", "handlers:Far", (".far",), lattice_name=r"\.far")
    SLF = Entry(
        "HTK SLF lattice",
        "handlers:Slf",
        lattice_name=r"\.(slf|lat|htk)",
        lattice_mark=rb"^(N|NODES)=\d+\s+(L|LINKS)=\d",
    )
    KALDI_TEXT = Entry(
        "Kaldi text archive",
        "handlers:KaldiText",
        lattice_mark=_KALDI_TEXT_MARK,
    )
    KALDI_BINARY = Entry(
        "Kaldi binary archive", "handlers:KaldiBinary", lattice_name=r"\.ark|(^|/)lat\.\d+"
    )

    def __str__(self) -> str:
        return self.value.title

    @cached_property
    def handler(self) -> Handler:
        handler: Handler = pkgutil.resolve_name(f"{__package__}.{self.value.handler}")()
        return handler


_NAMES = "|".join(filter(None, (kind.value.lattice_name for kind in Format)))
_MARKS = b"|".join(filter(None, (kind.value.lattice_mark for kind in Format)))
_LATTICE_NAME = re.compile(rf"({_NAMES})(\.gz)?$", re.IGNORECASE)
_LATTICE_MARK = re.compile(_MARKS, re.MULTILINE)


def is_lattice_name(name: str) -> bool:
    """Whether a path, written with forward slashes, ends as those of lattice files do."""
    return bool(_LATTICE_NAME.search(name))


def is_lattice_file(path: str | os.PathLike[str]) -> bool:
    """Whether a regular file holds lattices and not other data, by its name or its first bytes."""
    if not os.path.isfile(path):
        return False
    if is_lattice_name(Path(path).as_posix()):
        return True
    try:
        with open(path, "rb") as file:
            compressed = file.peek(2)[:2] == b"\x1f\x8b"
            start = (gzip.GzipFile(fileobj=file) if compressed else file).read(4096)
    except (OSError, EOFError, zlib.error):
        return False  # whichever reader opens it next will say what is wrong
    return bool(_LATTICE_MARK.search(start))
