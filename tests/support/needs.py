"""What a test needs from outside the project. A missing thing skips the test, with the reason."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def data(relative):
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        pytest.skip(f"needs the data file ../shared/data/{relative}")
    return path


def program(name):
    path = shutil.which(name)
    if path is None:
        pytest.skip(f"needs the program {name}")
    return path
