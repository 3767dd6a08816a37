"""ΦΦᵀ for features that are small counts: a row's features select columns of bytes to add up.

One vector instruction adds 32 products or more, which beats an inverted index as soon as a feature
occurs in a few inputs of every hundred.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from wfst.interface import jit, offsets_of, prefetch

from ...runtime.run import Run
from .trie_walk import Columns, Entries

_GROUP = 8  # columns that are added as bytes before the sum is widened
MAX_COUNT = 255 // _GROUP
_TILE = 128  # matrix columns whose sums stay in registers
_PANEL = 2047  # features at a time: with a column of zeros, a tile of them fills 256 kB of cache
_BURST = 2048  # columns whose sum cannot overflow 16 bits

intrinsic: Any = extending.intrinsic


def add_counts(
    matrix: np.ndarray, block: Columns, chosen: np.ndarray, unit: float, shift: int, run: Run
) -> None:
    """Add the `chosen` columns, whose values are `unit` times a count from 1 to MAX_COUNT."""
    height, width = matrix.shape
    tiles = -(-width // _TILE)
    for panel in np.array_split(chosen, -(-len(chosen) // _PANEL)):
        counts = _aligned_zeros(tiles * (len(panel) + 1) * _TILE).reshape(tiles, -1, _TILE)
        sizes = np.zeros(height, np.int64)
        entries = block.entries, panel, 1 / unit
        _fill_counts(*entries, shift, counts, sizes)
        starts = offsets_of(-(-sizes // _GROUP) * _GROUP)
        selections = np.full(starts[-1], len(panel), np.uint16)  # padded with the column of zeros
        _select(*entries, starts[:-1].copy(), selections)

        def add_tile(tile: int, given: Any = (counts, starts, selections)) -> None:
            first_row = 0 if shift else tile * _TILE
            _add_tile(matrix, tile, first_row, given, unit * unit, np.empty(_TILE, np.uint16))

        run.each(add_tile, range(tiles))


def _aligned_zeros(size: int) -> np.ndarray:
    """Bytes that start on a cache line, or each load would straddle two."""
    spare = np.zeros(size + _TILE, np.uint8)
    return spare[-spare.ctypes.data % _TILE :][:size]


@jit(_nrt=False)
def _fill_counts(
    entries: Entries,
    panel: np.ndarray,
    per_unit: float,
    shift: int,
    counts: np.ndarray,
    sizes: np.ndarray,
) -> None:
    offsets, rows, values = entries
    for feature, column in enumerate(panel):
        for entry in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
            row, count = np.int64(rows[entry]), np.int64(values[entry] * per_unit + 0.5)
            if row < len(sizes):
                sizes[row] += count
            if row >= shift:
                place = np.uint64(row - shift)
                counts[place // np.uint64(_TILE), feature, place % np.uint64(_TILE)] = count


@jit(_nrt=False)
def _select(
    entries: Entries, panel: np.ndarray, per_unit: float, places: np.ndarray, selections: np.ndarray
) -> None:
    """List each row's features, each as often as it occurs there."""
    offsets, rows, values = entries
    for feature, column in enumerate(panel):
        for entry in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
            row, count = rows[entry], np.int64(values[entry] * per_unit + 0.5)
            if row >= len(places):
                break
            place = places[row]
            places[row] = place + count
            selections[np.uint64(place)] = feature
            if count > 1:
                for repeat in range(1, count):
                    selections[place + repeat] = feature


@intrinsic
def _sum_selected(typing: Any, tile: Any, selections: Any, sums: Any) -> Any:
    """sums[:] = tile[selections].sum(axis=0), in vector registers, which Numba cannot arrange."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        tile, selections, sums = (
            context.make_array(kind)(context, builder, argument)
            for kind, argument in zip(signature.args, arguments, strict=True)
        )
        narrow, wide = (ir.VectorType(ir.IntType(bits), _TILE) for bits in (8, 16))
        index = selections.nitems.type
        columns = builder.bitcast(tile.data, narrow.as_pointer())
        total = cgutils.alloca_once_value(builder, wide(None))
        with cgutils.for_range(builder, builder.udiv(selections.nitems, index(_GROUP))) as loop:
            group = builder.gep(selections.data, [builder.mul(loop.index, index(_GROUP))])
            partial = narrow(None)
            for member in range(_GROUP):
                selected = builder.zext(builder.load(builder.gep(group, [index(member)])), index)
                column = builder.load(builder.gep(columns, [selected]), align=1)
                partial = builder.add(partial, column)
            builder.store(builder.add(builder.load(total), builder.zext(partial, wide)), total)
        builder.store(builder.load(total), builder.bitcast(sums.data, wide.as_pointer()), align=2)

    return types.void(tile, selections, sums), generate


@jit(_nrt=False, fastmath={"contract"})
def _add_tile(
    matrix: np.ndarray, tile: int, first_row: int, panel: Any, factor: float, sums: np.ndarray
) -> None:
    counts, starts, selections = panel
    for row in range(first_row, len(matrix)):
        target = matrix[row, tile * _TILE : (tile + 1) * _TILE]
        upcoming = matrix[min(row + 2, len(matrix) - 1)]
        for column in range(0, _TILE + 1, 8):  # fetching a row would take as long as its sums
            prefetch(upcoming, tile * _TILE + column)
        for low in range(starts[row], starts[row + 1], _BURST):
            _sum_selected(counts[tile], selections[low : min(low + _BURST, starts[row + 1])], sums)
            for column in range(len(target)):
                target[column] += factor * np.int32(sums[column])
