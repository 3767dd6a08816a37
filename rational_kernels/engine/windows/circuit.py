"""Multiplying a table of windows by G, one place of the window at a time.

A table has a row for each left part of a window and a column for each right part. Only parts that
occur are listed, so a rare letter such as N adds a few rows and not a fifth letter's worth.

Each part is a depth-first walk of the trie of the words to be written. A node at depth j holds a
value for each state and each suffix, from j on, of the words to be read. The left walk does that
for whole rows. The right walk takes 16 of its results at a time, side by side in vectors.
"""

import functools
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wfst.interface import jit, offsets_of

from ...runtime.run import Run, spans
from ...runtime.threads import checkpoint
from ..normal_form import RESIDUE
from .form import Layer, is_diagonal, widths
from .simd import FLOATS, load, multiply_add, splat, store, transpose

PANEL = 2 * FLOATS
_CELLS_PER_TASK = 2**22


class Words(NamedTuple):
    """The rows and columns of a table, as sorted numbers whose digits are classes of symbol."""

    left: np.ndarray
    right: np.ndarray
    base: int
    lengths: tuple[int, int]

    @property
    def shape(self) -> tuple[int, int]:
        """In whole panels."""
        return -(-len(self.left) // PANEL) * PANEL, -(-len(self.right) // PANEL) * PANEL

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def union(self, other: "Words") -> "Words":
        left, right = np.union1d(self.left, other.left), np.union1d(self.right, other.right)
        return self._replace(left=left, right=right)

    def cut(self, side: str, cells: float) -> list["Words"]:
        """Tables of at most that many cells, each with some of the "left" or the "right" parts."""
        parts, across = getattr(self, side), self.shape[side == "left"]
        step = PANEL * max(1, int(cells / max(across, 1) / PANEL))
        pieces = (parts[low : low + step] for low in range(0, len(parts), step))
        return [self._replace(**{side: piece}) for piece in pieces]


class _Side(NamedTuple):
    """Programs over a buffer of slots. An instruction sets one slot to a weighted sum of others."""

    programs: np.ndarray  # first instructions: of the root, and then by depth and class written
    targets: np.ndarray  # by instruction
    terms: np.ndarray  # by instruction: its first term
    sources: np.ndarray  # by term
    weights: np.ndarray
    results: int  # the first of the slots that hold a leaf's values; it has one for each state
    slots: int
    written: np.ndarray  # uint8[word, place]


class Circuit:
    """Takes a table over the words `read` to the table over `written` of Σ G(u, v) table[v]."""

    def __init__(
        self, layers: list[Layer], read: Words, written: Words, dtype: Any = np.float64
    ) -> None:
        cut, base = read.lengths[0], read.base
        self._read, self._written, self._states = read, written, widths(layers)[cut]
        self._left = _side(layers[:cut], base, read.left, written.left, len(read.left), 1)
        self._right = _side(
            layers[cut:], base, read.right, written.right, read.shape[1], self._states
        )
        rows = self._left.slots * read.shape[1], PANEL * (self._states * read.shape[1] + FLOATS)
        self._sizes = *rows, PANEL * self._right.slots, PANEL * written.shape[1]  # of the buffers
        self._left, self._right = (
            side._replace(weights=side.weights.astype(dtype)) for side in (self._left, self._right)
        )
        self._allocate = functools.partial(aligned, dtype=dtype)
        self._spare: list[tuple[np.ndarray, ...]] = []  # buffers, which are costly to touch first

    def __call__(self, table: np.ndarray, run: Run) -> np.ndarray:
        """Both tables are flat."""
        result = self._allocate(self._written.size, np.empty if self._read.size else np.zeros)
        rows, width = self._written.shape
        sizes = np.arange(0, rows + 1, PANEL) * max(width, self._read.shape[1])
        # Each thread needs buffers of its own.
        room = run.memory - result.nbytes - table.nbytes
        run = replace(run, threads=max(1, min(run.threads, room // (8 * sum(self._sizes) + 1))))
        parts = spans(sizes, min(_CELLS_PER_TASK, sizes[-1] / run.threads))

        def walk(part: tuple[int, int]) -> None:
            checkpoint()
            buffers = self._buffers()
            filled = len(self._read.left) * self._read.shape[1]
            buffers[0][:filled] = table[:filled]
            _walk(self._left, self._right, self._states, buffers, result, *part)
            self._spare.append(buffers)

        if self._read.size:
            run.each(walk, parts if self._written.size else [])
        return result

    def _buffers(self) -> tuple[np.ndarray, ...]:
        try:
            return self._spare.pop()
        except IndexError:
            return tuple(map(self._allocate, self._sizes))


def passes(layers: list[Layer]) -> float:
    """About how many multiplications a product takes for each cell."""
    matrices = [matrix for layer in layers for _, _, matrix in layer]
    return sum(1 if is_diagonal(m) else 2 if _factors(m) else len(m) - 2 for m in matrices)


def aligned(size: int, make: Any = np.zeros, dtype: Any = np.float64) -> np.ndarray:
    """Floats that start on a cache line, so that no vector straddles two."""
    spare = make(size + PANEL, dtype)
    return np.asarray(spare[-spare.ctypes.data % 64 // spare.itemsize :][:size])


def _factors(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """A column and a row whose product is the matrix, as that of two blanks is."""
    i, j = np.unravel_index(np.abs(matrix).argmax(), matrix.shape)
    column, row = matrix[:, j] / matrix[i, j], matrix[i]
    is_product = np.all(np.abs(np.outer(column, row) - matrix) <= RESIDUE / 1000 * np.abs(matrix))
    return (column, row) if is_product and not is_diagonal(matrix) else None


def _side(
    layers: list[Layer], base: int, read: np.ndarray, written: np.ndarray, apart: int, states: int
) -> _Side:
    """The value of `read[k]` in state s is to be put in slot s·`apart` + k."""
    length, free = len(layers), states * apart
    digits = (written[:, None] // base ** np.arange(length)[::-1] % base).astype(np.uint8)
    counts, first, suffixes = widths(layers)[1:] if layers else [], 0, read
    programs: list[list[Any]] = [[] for _ in range(1 + length * base)]
    parents = programs[:1]
    for place, layer in enumerate(layers):
        letters, rests = np.divmod(suffixes, base ** (length - 1 - place))
        suffixes, rest = np.unique(rests, return_inverse=True)
        size, own, every = len(suffixes), np.arange(len(rest)), np.arange(len(suffixes))
        children, block = programs[1 + place * base :][:base], free
        free += counts[place] * size
        for source, target, matrix in layer:
            sources, targets = first + source * apart + own, block + target * size
            # A sum that serves every child is made once, by their parent.
            if factors := _factors(matrix):
                for parent in parents:
                    parent.append((free + rest, sources, factors[1][letters]))
            for letter in np.unique(digits[:, place]).tolist():
                if factors:
                    terms = targets + every, free + every, np.full(size, factors[0][letter])
                else:
                    terms = targets + rest, sources, matrix[letter, letters]
                children[letter].append(terms)
            free += size * bool(factors)
        parents = [child for child in children if child]
        first, apart = block, size
    return _Side._make([*_assembled(programs), first, free, digits])


def _assembled(programs: list[list[Any]]) -> tuple[np.ndarray, ...]:
    """From each program's (targets, sources, weights). Slots are set in ascending order."""
    parts = [(np.full(len(p[0]), k), *p) for k, program in enumerate(programs) for p in program]
    empty = (np.zeros(0, np.int64),) * 3 + (np.zeros(0),)
    numbers, targets, sources, weights = map(np.concatenate, zip(empty, *parts, strict=True))
    keys = numbers << 32 | targets
    instructions, used = np.unique(keys), np.flatnonzero(weights)
    used = used[np.argsort(keys[used], kind="stable")]
    terms = np.append(np.searchsorted(keys[used], instructions), len(used))
    starts = offsets_of(np.bincount(instructions >> 32, minlength=len(programs)))
    return (
        starts,
        instructions.astype(np.uint32),
        terms.astype(np.uint32),
        sources[used].astype(np.uint32),
        weights[used],
    )


@jit(_nrt=False, forceinline=True)
def _execute(side: _Side, program: int, buffer: np.ndarray, width: int) -> None:
    for instruction in range(
        np.uint64(side.programs[program]), np.uint64(side.programs[program + 1])
    ):
        target = np.int64(side.targets[instruction]) * width
        first, last = side.terms[instruction], side.terms[instruction + np.uint64(1)]
        for column in range(0, width, PANEL):
            low = high = splat(buffer.dtype.type(0))
            for term in range(np.uint64(first), np.uint64(last)):
                weight, source = (
                    splat(side.weights[term]),
                    np.int64(side.sources[term]) * width + column,
                )
                low = multiply_add(low, weight, load(buffer, source))
                high = multiply_add(high, weight, load(buffer, source + FLOATS))
            store(buffer, target + column, low)
            store(buffer, target + column + FLOATS, high)


@jit(_nrt=False, forceinline=True)
def _descend(side: _Side, word: int, is_first: bool, buffer: np.ndarray, width: int) -> None:
    """Go from the leaf of the word before to that of this one."""
    depth, length = 0, side.written.shape[1]
    if is_first:
        _execute(side, 0, buffer, width)
    else:
        while side.written[word, depth] == side.written[word - 1, depth]:
            depth += 1
    base = (len(side.programs) - 2) // max(length, 1)
    for place in range(depth, length):
        _execute(side, 1 + place * base + side.written[word, place], buffer, width)


@jit(_nrt=False)
def _walk(
    left: _Side, right: _Side, states: int, buffers: Any, result: np.ndarray, low: int, high: int
) -> None:
    """Fill the rows of the panels from `low` to `high`."""
    rows, waiting, lanes, leaves = buffers
    width, out = len(rows) // left.slots, len(leaves) // PANEL
    size = states * width
    step = size + FLOATS  # rows that are a power of two apart would share few places in the cache
    for panel in range(low, high):
        for word in range(panel * PANEL, min((panel + 1) * PANEL, len(left.written))):
            _descend(left, word, word == low * PANEL, rows, width)
            for at in range(0, size, FLOATS):
                store(waiting, word % PANEL * step + at, load(rows, left.results * width + at))
        for at in range(0, size, FLOATS):
            for half in (0, FLOATS):
                transpose(waiting, half * step + at, step, lanes, at * PANEL + half, PANEL)
        for word in range(len(right.written)):
            _descend(right, word, word == 0, lanes, PANEL)
            for half in (0, FLOATS):
                store(leaves, word * PANEL + half, load(lanes, right.results * PANEL + half))
        for at in range(0, out, FLOATS):
            for half in (0, FLOATS):
                transpose(
                    leaves, at * PANEL + half, PANEL, result, (panel * PANEL + half) * out + at, out
                )
