"""Opening a file or standard output for a result that is written as it comes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from wfst.interface import atomic_path


@contextmanager
def opened(path: str | os.PathLike[str] | None, mode: str = "w") -> Iterator[IO[Any]]:
    """Standard output if there is no path, or else a file that appears only when complete."""
    if path is None:
        yield sys.stdout.buffer if mode == "wb" else sys.stdout
        return
    encoding = None if mode == "wb" else "utf-8"
    with atomic_path(path) as scratch, open(scratch, mode, encoding=encoding) as stream:
        yield stream
