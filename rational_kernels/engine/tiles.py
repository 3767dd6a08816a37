"""Gram matrices tile by tile, computed by the executor and kept in memory or in a file."""

import errno
import functools
import itertools
import math
import os
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

import numpy as np

from wfst.interface import atomic_path

from ..inputs.collection import Inputs
from ..runtime import progress
from ..runtime.errors import InputError, InputTypeError
from ..runtime.run import Run, format_size
from .engine import Engine
from .planner.routes import Quote

_MOST_SENT = 4096**2  # values in a tile that crosses the network
_STRIP = 256  # rows stored at a time, so that a mirrored tile is never copied whole
_MOST_UNSYNCED = 128_000_000  # bytes; Ctrl-C has to wait for the disk to take them

Compute = Callable[[Inputs, Inputs | None, Run], np.ndarray]
Store = Callable[[int, int, np.ndarray], None]  # the first row, the first column, the values


class Gram(NamedTuple):
    """The Gram matrix of a whole kernel on encoded inputs, yet to be computed."""

    compute: Compute  # any block of it
    x: Inputs
    y: Inputs | None  # None for x against itself
    is_symmetric: bool
    held: int  # matrices of a block's size that `compute` has in memory at once
    terms: list[tuple[Engine, Inputs, Inputs | None]]  # what it asks of engines

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.x), len(self.x if self.y is None else self.y)

    @property
    def nbytes(self) -> int:
        """The memory that computing it in one piece takes."""
        return 8 * math.prod(self.shape) * self.held

    def quotes(self, run: Run) -> list[Quote]:
        return [engine.cost(x, y, run) for engine, x, y in self.terms]

    def tile_side(self, quotes: list[Quote], run: Run) -> float:
        """A tile takes at most half the budget, and leaves room to walk its inputs together."""
        inputs, entry = len(self.x) + len(self.y or ()), 8 * self.held
        rooms = [q.walk.room for q in quotes if q.walk and q.route == "features"]
        # Each step of the side adds two inputs to the walk, whose blocks take half as much again.
        walk, room = 3 * max(rooms, default=0) / inputs, run.room(0)
        side = (math.sqrt(walk**2 + 4 * entry * room) - walk) / (2 * entry)
        return max(1, min(side, math.sqrt(min(room, run.memory) / 2 / entry)))


def in_memory(gram: Gram, run: Run) -> np.ndarray:
    size = math.prod(gram.shape)
    if not size:
        return np.zeros(gram.shape)
    if (values := run.executor.task_size(size, _MOST_SENT)) >= size:
        return gram.compute(gram.x, gram.y, run)
    matrix = np.empty(gram.shape)

    def store(top: int, left: int, values: np.ndarray) -> None:
        matrix[top : top + len(values), left : left + values.shape[1]] = values

    _fill(store, gram, run, values)
    return matrix


def write_npy(gram: Gram, path: str | os.PathLike[str], run: Run) -> None:
    """The file takes its name only when it is complete."""
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"out must be a path, such as 'gram.npy', got a {type(path).__name__}")
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"{os.fspath(path)!r} is not a regular file; name one such as 'gram.npy'")
    shape = gram.shape
    with atomic_path(path) as scratch, open(scratch, "wb") as file:
        needed, free = 8 * math.prod(shape), shutil.disk_usage(scratch).free
        if needed > free:
            raise OSError(
                errno.ENOSPC,
                f"a {shape[0]:,} × {shape[1]:,} Gram matrix needs {format_size(needed)} of disk "
                f"space, but {format_size(free)} is free",
            )
        write_npy_header(file, shape)
        if needed:
            MatrixFile(file, gram, run, lasting=True)


def write_npy_header(file: IO[bytes], shape: tuple[int, int]) -> None:
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)


class MatrixFile:
    """A Gram matrix, written to an open file from its present position.

    The file is not mapped: mapped pages stay resident, and turn a full disk into a SIGBUS.
    """

    def __init__(self, file: BinaryIO, gram: Gram, run: Run, *, lasting: bool = False) -> None:
        self._file, self._start, self._width = file, file.tell(), gram.shape[1]
        self._lasting, self._unsynced = lasting, 0
        run.require(32, "the smallest tile of a Gram matrix")
        sent = run.executor.task_size(math.prod(gram.shape), _MOST_SENT)
        _fill(self._store, gram, run, sent, within_budget=True)

    def read(self, rows: np.ndarray, columns: np.ndarray, width: int) -> np.ndarray:
        """For each pair of a row and a column, the `width` values from there on."""
        values = np.empty((len(rows), width), "<f8")
        for row, column, target in zip(rows.tolist(), columns.tolist(), values, strict=True):
            self._file.seek(self._start + 8 * (row * self._width + column))
            self._file.readinto(target)  # type: ignore[attr-defined]
        return values

    def _store(self, top: int, left: int, values: np.ndarray) -> None:
        for number, row in enumerate(np.ascontiguousarray(values, "<f8"), top):
            self._file.seek(self._start + 8 * (number * self._width + left))
            self._file.write(row)
            self._unsynced += row.nbytes
            if self._lasting and self._unsynced > _MOST_UNSYNCED:
                self._unsynced = 0
                os.fsync(self._file.fileno())


def _fill(store: Store, gram: Gram, run: Run, values: float, within_budget: bool = False) -> None:
    """Tiles are large and square if possible, since each works out its inputs' features anew."""
    (height, width), x, y, executor = gram.shape, gram.x, gram.y, run.executor
    quotes = gram.quotes(run)
    run = run.announce(sum(quote.seconds for quote in quotes), "the Gram matrix")
    side = max(1, int(min(values**0.5, gram.tile_side(quotes, run) if within_budget else math.inf)))

    def cut(size: int, across: int) -> list[range]:
        count = math.ceil(size / (side * side // min(side, across)))
        edges = (size * part // count for part in range(count + 1))
        return list(itertools.starmap(range, itertools.pairwise(edges)))

    @functools.cache  # a block remembers its norms, and goes to a cluster once
    def block(inputs: Inputs, span: range) -> Inputs:
        return executor.share(inputs[span.start : span.stop])

    # A row of tiles starts on the diagonal, which gives its block's norms for nothing.
    places = itertools.product(cut(height, width), cut(width, height)[::-1])
    wanted = [(r, c) for r, c in places if not gram.is_symmetric or c.start <= r.start]
    compute = executor.share(gram.compute)
    pairs = ((block(x, r), None if y is None and r == c else block(y or x, c)) for r, c in wanted)
    tiles = executor.map(_tile, ((compute, *pair, run) for pair in pairs))
    with closing(tiles), progress.task("Gram matrix", len(wanted)) as advance:
        for row, column in wanted:
            tile = next(tiles)
            store(row.start, column.start, tile)
            for low in range(0, len(column), _STRIP) if gram.is_symmetric and row != column else ():
                store(column.start + low, row.start, tile[:, low : low + _STRIP].T)
            del tile  # before the next is made
            advance(1)


def _tile(compute: Compute, x: Inputs, y: Inputs | None, run: Run) -> np.ndarray:
    with progress.reporting(None):  # one bar covers all the tiles
        return compute(x, y, run)
