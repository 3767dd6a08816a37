"""An open-addressed map from non-negative int64 keys to int64 values, for compiled loops.

A table is an int64 array of (key, value) rows. The caller keeps it at most half full:

    slot = find_slot(table, key)
    if table[slot, 0] == EMPTY:
        table[slot, 0], table[slot, 1] = key, value
"""

from typing import Any

import numpy as np

from .jit import jit

EMPTY = -1


def new_table(entries: int) -> np.ndarray:
    """An empty table with room for at least `entries` keys; it holds `len(table) // 2`."""
    return np.full((1 << max(2 * int(entries) - 1, 7).bit_length(), 2), EMPTY, np.int64)


def grown_table(table: np.ndarray, entries: int) -> np.ndarray:
    """`table`, or a larger copy of it, with room for at least `entries` keys."""
    if entries <= len(table) // 2:
        return table
    larger = new_table(entries)
    _copy_entries(table, larger)
    return larger


@jit(forceinline=True)
def scrambled(key: int) -> Any:
    """A 32-bit hash, as a uint64, that every bit of `key` affects."""
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed >> np.uint64(32)


@jit(forceinline=True)
def find_slot(table: np.ndarray, key: int) -> int:
    """The row that holds `key`, or the empty row where it belongs."""
    mask = len(table) - 1
    slot = np.int64(scrambled(key)) & mask
    while table[slot, 0] != key and table[slot, 0] != EMPTY:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@jit
def _copy_entries(table: np.ndarray, larger: np.ndarray) -> None:
    for row in range(len(table)):
        if table[row, 0] != EMPTY:
            slot = find_slot(larger, table[row, 0])
            larger[slot, 0] = table[row, 0]
            larger[slot, 1] = table[row, 1]
