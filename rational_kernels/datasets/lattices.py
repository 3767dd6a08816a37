"""Inputs that are lattices: a column of paths, or archives."""

from collections.abc import Callable
from pathlib import Path

from rational_kernels.datasets.columns import folded
from rational_kernels.datasets.source import Source, suffix_of

LATTICE_SUFFIXES = (".slf", ".lat", ".htk", ".fst")


def lattice_locator(sample: list[str], source: Source) -> Callable[[str], Path | str] | None:
    """For a column of lattice files, what turns a cell into a path; otherwise None."""
    filled = [value for value in sample if value]
    named = folded(source.origin.input_column or "") == "lattice"
    if not named and 2 * sum(suffix_of(v) in LATTICE_SUFFIXES for v in filled) <= len(filled):
        return None
    return lambda cell: source.path.parent / cell.strip().replace("\\", "/")
