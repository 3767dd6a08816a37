"""Telling model files from others, without importing what it takes to load one."""

import os

from wfst.formats.interface import Source, open_source

_ZIP = b"PK\x03\x04"


def is_model(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open_source(path) as source:
        return source.peek(4) == _ZIP or is_lsgkm(source)


def is_lsgkm(source: Source) -> bool:
    """By its first word or, since that may be what is damaged, by its name."""
    start, name = source.peek(64).lstrip(), source.name.lower().removesuffix(".gz")
    return start.startswith(b"svm_type") or (name.endswith(".model.txt") and start[:4] != _ZIP)
