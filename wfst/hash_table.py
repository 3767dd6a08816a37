"""An open-addressed map from non-negative int64 keys to int64 values, for compiled loops.

A table is an int64 array of (key, value) rows. The caller keeps it at most half full:

    slot = find_slot(table, key)
    if table[slot, 0] == EMPTY:
        table[slot, 0], table[slot, 1] = key, value
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from .jit import jit
from .prefetch import prefetch

EMPTY = -1


def new_table(entries: int) -> np.ndarray:
    """An empty table with room for at least `entries` keys; it holds `len(table) // 2`."""
    table = np.empty((1 << max(2 * int(entries) - 1, 7).bit_length(), 2), np.int64)
    table.fill(EMPTY)
    return table


def grown_table(table: np.ndarray, entries: int) -> np.ndarray:
    """`table`, or a larger copy of it, with room for at least `entries` keys."""
    if entries <= len(table) // 2:
        return table
    larger = new_table(entries)
    _copy_entries(table, larger)
    return larger


@jit(forceinline=True)
def find_slot(table: np.ndarray, key: int) -> int:
    """The row that holds `key`, or the empty row where it belongs."""
    mask = len(table) - 1
    slot = _scramble(key) & mask
    while table[slot, 0] != key and table[slot, 0] != EMPTY:
        slot = (slot + 1) & mask
    return slot


@jit(forceinline=True)
def prefetch_slot(table: np.ndarray, key: int) -> None:
    """Start loading the row of `key`, so that the cache misses of a run of look-ups overlap."""
    prefetch(table, _scramble(key) & (len(table) - 1))


@register_jitable(forceinline=True)
def _scramble(key: int) -> Any:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed >> np.uint64(32))


@jit
def _copy_entries(table: np.ndarray, larger: np.ndarray) -> None:
    for row in range(len(table)):
        if table[row, 0] != EMPTY:
            slot = find_slot(larger, table[row, 0])
            larger[slot, 0] = table[row, 0]
            larger[slot, 1] = table[row, 1]
