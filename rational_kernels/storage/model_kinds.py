"""Telling model files from others, without importing what it takes to load one."""

import os
import re

from wfst.formats.interface import Source, open_source

_ZIP = b"PK\x03\x04"
_SETTING = re.compile(rb"(^|[\r\n])\s*(svm_type|kernel_type|total_sv)\s")


def is_model(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open_source(path) as source:
        return source.peek(4) == _ZIP or is_lsgkm(source)


def is_lsgkm(source: Source) -> bool:
    """By any of a few settings that start a line, since one of them may be what is damaged."""
    return source.peek(4) != _ZIP and bool(_SETTING.search(source.peek(256)))
