"""Gram matrices tile by tile, computed here or on a cluster, and kept in memory or in a file."""

from __future__ import annotations

import errno
import functools
import itertools
import math
import os
import shutil
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from wfst.interface import atomic_path

from ..inputs.collection import Inputs
from ..runtime import progress
from ..runtime.errors import InputError, InputTypeError
from ..runtime.run import Run, format_size
from .blocks import Block, read_whole

if TYPE_CHECKING:
    from ..kernels.base import Kernel

_TILES_IN_BUDGET = 4  # a sum of kernels holds several at once
_MOST_SENT = 4096**2  # values in a tile that crosses the network
_TILES_PER_THREAD = 4
_STRIP = 256  # rows stored at a time, so that a mirrored tile is never copied whole
_MOST_UNSYNCED = 128_000_000  # bytes; Ctrl-C has to wait for the disk to take them

Store = Callable[[int, int, np.ndarray], None]  # the first row, the first column, the values


def gram(kernel: Kernel, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
    """`kernel._gram`, on the cluster if there is one."""
    if run.cluster is None:
        return kernel._gram(x, y, run)
    matrix = np.empty((len(x), len(x if y is None else y)))

    def store(top: int, left: int, values: np.ndarray) -> None:
        matrix[top : top + len(values), left : left + values.shape[1]] = values

    _fill(store, kernel, x, y, run)
    return matrix


def write_npy(
    kernel: Kernel, x: Inputs, y: Inputs | None, path: str | os.PathLike[str], run: Run
) -> None:
    """The file takes its name only when it is complete."""
    shape = len(x), len(x if y is None else y)
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"out must be a path, such as 'gram.npy', got a {type(path).__name__}")
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"{os.fspath(path)!r} is not a regular file; name one such as 'gram.npy'")
    run.require(8 * _TILES_IN_BUDGET, "the smallest tile of a Gram matrix")
    with atomic_path(path) as scratch, open(scratch, "wb") as file:
        needed, free = 8 * math.prod(shape), shutil.disk_usage(scratch).free
        if needed > free:
            raise OSError(
                errno.ENOSPC,
                f"a {shape[0]:,} × {shape[1]:,} Gram matrix needs {format_size(needed)} of disk "
                f"space, but {format_size(free)} is free",
            )
        if needed:
            _fill(_NpyWriter(file, shape).store, kernel, x, y, run)
        else:
            np.save(file, np.zeros(shape))


class _NpyWriter:
    """Writes rather than maps: mapped pages stay resident, and turn a full disk into a SIGBUS."""

    def __init__(self, file: BinaryIO, shape: tuple[int, int]) -> None:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        self._file, self._start, self._width, self._unsynced = file, file.tell(), shape[1], 0

    def store(self, top: int, left: int, values: np.ndarray) -> None:
        for number, row in enumerate(np.ascontiguousarray(values, "<f8"), top):
            self._file.seek(self._start + 8 * (number * self._width + left))
            self._file.write(row)
        self._unsynced += values.nbytes
        if self._unsynced > _MOST_UNSYNCED:
            self._unsynced = 0
            os.fsync(self._file.fileno())


def _fill(store: Store, kernel: Kernel, x: Inputs, y: Inputs | None, run: Run) -> None:
    # Only a kernel built from positive definite ones is known to be symmetric.
    mirrored = y is None and all(part.is_pds for part in kernel._walk() if not part._parts())
    rows, columns = _cuts(len(x), len(x if y is None else y), run)
    places = [
        (row, column)
        for row, column in itertools.product(rows, columns)
        if not mirrored or column.start <= row.start
    ]
    tiles = _tiles(kernel, x, y, places, run)
    with closing(tiles), progress.task("Gram matrix", len(places)) as advance:
        for row, column in places:
            tile = next(tiles)
            _in_strips(store, row.start, column.start, tile)
            if mirrored and row != column:
                _in_strips(store, column.start, row.start, tile.T)
            del tile  # before the next is made
            advance(1)


def _in_strips(store: Store, top: int, left: int, tile: np.ndarray) -> None:
    for low in range(0, len(tile), _STRIP):
        store(top + low, left, tile[low : low + _STRIP])


def _cuts(height: int, width: int, run: Run) -> tuple[list[range], list[range]]:
    """Tiles are large and square if possible, since each works out its inputs' features anew."""
    values = run.memory // (8 * _TILES_IN_BUDGET)
    if run.cluster is not None:
        values = min(
            values, _MOST_SENT, height * width // (_TILES_PER_THREAD * run.cluster.threads)
        )
    side = max(1, math.isqrt(values))

    def cut(size: int, across: int) -> list[range]:
        count = math.ceil(size / (side * side // min(side, across)))
        edges = (size * part // count for part in range(count + 1))
        return list(itertools.starmap(range, itertools.pairwise(edges)))

    return cut(height, width), cut(width, height)


def _tiles(
    kernel: Kernel, x: Inputs, y: Inputs | None, places: list[tuple[range, range]], run: Run
) -> Generator[np.ndarray, None, None]:
    cluster = run.cluster

    @functools.cache  # a block remembers its norms, and goes to the cluster once
    def block(inputs: Inputs, span: range) -> Inputs:
        part: Inputs = inputs[span.start : span.stop]
        return part if cluster is None else cluster.share(Block(part))

    pairs = (
        (block(x, row), None if y is None and row == column else block(y or x, column))
        for row, column in places
    )
    if cluster is None:
        return (_tile(kernel, *pair, run) for pair in pairs)
    for inputs in filter(None, (x, y)):
        read_whole(kernel, inputs, run)
    shared = cluster.share(kernel)
    return cluster.map(_tile, ((shared, *pair, run.on_worker) for pair in pairs))


def _tile(kernel: Kernel, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
    with progress.reporting(None):  # one bar covers all the tiles
        return kernel._gram(x, y, run)
