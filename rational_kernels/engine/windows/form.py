"""G(u, v), the kernel of two windows, as a layered automaton that reads them side by side."""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg

from wfst import Fst
from wfst.interface import (
    ANY_ID,
    END_ID,
    FIRST_SYMBOL_ID,
    SAME_ID,
    Arrays,
    Symbol,
    SymbolTable,
    sorted_symbols,
)

from ..normal_form import RESIDUE, named_inputs
from .shape import Shape

MOST_LETTERS, MOST_LENGTH = 250, 64  # a letter and a count of matches each fit a byte
_MOST_STATES, _MOST_PRODUCTS = 64, 2e9  # in one layer; multiplications in making the layers
# In the exponent of a path's weight. Only the other routes watch the range of float64.
_MOST_DIGITS = 70
_DONE = -1  # the state of a path whose window has ended

Layer = list[tuple[int, int, np.ndarray]]  # source, target, weights by the classes in u and in v


class Counting(NamedTuple):
    """G depends only on the number of places at which the windows do not match."""

    values: np.ndarray  # by that number
    matching: np.ndarray  # by class: it matches itself, as N under a declared alphabet does not
    allowed: np.ndarray  # by class: a window that holds it can count at all


@dataclass(frozen=True, eq=False)
class Form:
    """The classes of symbol are `letters`, then any other, then what pads a window past the end.

    The states of each layer are numbered from 0. The first and the last layer have only that one.
    """

    letters: tuple[Symbol, ...]
    layers: list[Layer]
    shortest: int  # a window is taken wherever this many symbols are left
    is_symmetric: bool

    @property
    def length(self) -> int:
        return len(self.layers)

    @property
    def base(self) -> int:
        return len(self.letters) + 2

    def classes(self, table: SymbolTable) -> np.ndarray:
        """The class of each label of a batch."""
        numbers: dict[Any, int] = {letter: number for number, letter in enumerate(self.letters)}
        classes = np.array([numbers.get(s, len(numbers)) for s in table.labels], np.uint8)
        classes[END_ID] = self.base - 1
        return classes

    def treats_alike(self, complement: Callable[[Symbol], Symbol]) -> bool:
        """Whether G of two windows is known to be G of their reverse complements."""
        if self.counting is None:
            return False
        twins = self.classes(SymbolTable(map(complement, self.letters)))[FIRST_SYMBOL_ID:]
        return all(np.array_equal(kinds[twins], kinds[:-2]) for kinds in self.counting[1:])

    @functools.cached_property
    def counting(self) -> Counting | None:
        weights = np.stack([matrix for layer in self.layers for _, _, matrix in layer])
        allowed: Any = weights.any(axis=(0, 1)) | weights.any(axis=(0, 2))
        if allowed.sum() < 2 or self.shortest < self.length:
            return None
        a, b = np.flatnonzero(allowed)[:2]
        unequal, diagonals = weights[:, a, b], weights.diagonal(axis1=1, axis2=2)
        matching = allowed & ~_is_close(diagonals, unequal[:, None]).all(axis=0)
        equal = diagonals[:, matching.argmax()] if matching.any() else unequal
        expected = np.where(np.diag(matching), equal[:, None, None], unequal[:, None, None])
        if not _is_close(weights, expected * np.outer(allowed, allowed)).all():
            return None
        values = _by_mismatches(self.layers, iter(zip(equal, unequal, strict=True)))
        return None if values is None else Counting(values, matching, allowed)

    @functools.cached_property
    def reach(self) -> int:
        """The most places at which two windows can differ without G being 0."""
        if self.counting is not None:
            return int(np.flatnonzero(self.counting.values).max(initial=0))
        most = {0: 0}
        for layer in self.layers:
            after: dict[int, int] = defaultdict(int)
            for source, target, matrix in layer:
                after[target] = max(after[target], most[source] + (not is_diagonal(matrix)))
            most = after
        return most[0]

    @functools.cached_property
    def narrowest(self) -> list[Layer]:
        """`layers`, or the same G drawn with fewer states."""
        return self.layers if self.counting is None else counting_layers(self.counting)


def letters_of(shape: Shape, symbols: Sequence[Symbol], squared: bool) -> tuple[Symbol, ...]:
    """The symbols that the window tells apart, in inputs made of `symbols`."""
    fst = Arrays.of(shape.core)
    named = [fst.table.labels[i] for i in named_inputs(fst, squared).tolist()]
    return tuple(sorted_symbols([*named, *symbols] if SAME_ID in fst.ilabels else named))


def form_of(shape: Shape, letters: tuple[Symbol, ...], squared: bool) -> Form | None:
    """None if the window does not write in step with its reading, or is too large."""
    fits = len(letters) <= MOST_LETTERS and shape.longest <= MOST_LENGTH
    if not (shape.in_step and fits) or (squared and ANY_ID in Arrays.of(shape.core).olabels):
        return None
    return _form(shape.core, shape.shortest, shape.longest, letters, squared)


def blank_weights(values: np.ndarray) -> np.ndarray:
    """The weights, by number of blanks, of the gapped k-mer kernels that add up to `values`.

    Windows with m mismatches agree on the masks whose blanks cover those m places.
    """
    length, count = len(values) - 1, int(np.flatnonzero(values).max(initial=0)) + 1
    covers = [
        [math.comb(length - m, j - m) if j >= m else 0 for j in range(count)] for m in range(count)
    ]
    masks = np.array(covers, float)
    weights = scipy.linalg.solve_triangular(masks, values[:count])
    return np.where(np.abs(weights) < RESIDUE * (masks @ np.abs(weights)), 0.0, weights)


def counting_layers(counting: Counting) -> list[Layer]:
    """The state is the number of blanks so far."""
    weights, length = blank_weights(counting.values), len(counting.values) - 1
    keep, blank = (
        np.diag(counting.matching * 1.0),
        np.outer(counting.allowed, counting.allowed * 1.0),
    )
    layers = [
        [
            (j, j + step, matrix)
            for j in range(min(place + 1, len(weights)))
            for step, matrix in enumerate((keep, blank))
        ]
        for place in range(length)
    ]
    return _closed(layers, dict(enumerate(weights)))


def is_diagonal(matrix: np.ndarray) -> bool:
    return np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal())


def widths(layers: list[Layer]) -> list[int]:
    """The number of states before each layer, and after the last."""
    return [1 + max(arc[0] for arc in layers[0]), *(1 + max(arc[1] for arc in x) for x in layers)]


@functools.lru_cache(maxsize=16)
@np.errstate(over="ignore", invalid="ignore")
def _form(
    core: Fst, shortest: int, longest: int, letters: tuple[Symbol, ...], squared: bool
) -> Form | None:
    fst = Arrays.of(core)
    digits = np.abs(np.log10(np.abs(np.r_[fst.weights, fst.finals[fst.finals != 0]]))).max()
    if digits * longest > _MOST_DIGITS:
        return None
    arcs, work = _arcs_by_state(fst, letters, squared), 0.0
    layers: list[list[Any]] = []
    states = [(fst.start,) * (1 + squared)]
    for _ in range(longest):
        layers.append([])
        for state in states:
            for together in itertools.product(*(arcs(part).items() for part in state)):
                target, (matrix, *others) = zip(*together, strict=True)
                work += matrix.size * len(matrix) + 10_000
                if (matrix := matrix @ others[0].T if squared else matrix).any():
                    layers[-1].append((state, target, matrix))
            if work > _MOST_PRODUCTS:
                return None
        states = list(dict.fromkeys(target for _, target, _ in layers[-1]))
    finals = np.append(fst.finals, 1.0)  # the last is that of _DONE
    closed = _closed(layers, {state: finals[list(state)].prod() for state in states})
    if not closed[0] or max(widths(closed)) > _MOST_STATES:
        return None
    return Form(letters, closed, shortest, squared or _is_symmetric(closed))


def _arcs_by_state(fst: Arrays, letters: tuple[Symbol, ...], squared: bool) -> Any:
    """A function from a state to its targets, each with weights by class read and symbol written.

    For a machine that is not squared, what is written is a class too.
    """
    offsets, labels, base = fst.offsets, fst.table.labels, len(letters) + 2
    written = [labels[i] for i in np.unique(fst.olabels).tolist() if i not in (ANY_ID, SAME_ID)]
    places: dict[Any, int] = {symbol: place for place, symbol in enumerate(letters)}
    places |= {s: base + place for place, s in enumerate(s for s in written if s not in places)}
    zeros = functools.partial(np.zeros, (base, len(places) + 2))
    at = {i: places.get(label) for i, label in enumerate(labels)} | {ANY_ID: slice(base - 1)}
    copies = np.arange(len(letters))

    @functools.cache
    def arcs(state: int) -> dict[int, np.ndarray]:
        found: dict[int, np.ndarray] = defaultdict(zeros)
        own = slice(0) if state == _DONE else slice(offsets[state], offsets[state + 1])
        for target, read, out, weight in zip(*(c[own].tolist() for c in fst[1:5]), strict=True):
            found[target][(copies, copies) if read == SAME_ID else (at[read], at[out])] += weight
        if stop := 1.0 if state == _DONE else fst.finals[state]:
            found[_DONE][:, base - 1 if squared else slice(None)] = stop
        return found

    return arcs


def _closed(layers: list[list[Any]], finals: dict[Any, float]) -> list[Layer]:
    """Without dead ends, renumbered, and with the final weights moved into the last layer."""
    last = [(source, 0, matrix * finals[t]) for source, t, matrix in layers[-1] if finals.get(t)]
    closed, numbers = [], {0: 0}
    for layer in [last, *layers[-2::-1]]:
        alive = [(source, numbers[t], matrix) for source, t, matrix in layer if t in numbers]
        numbers = {s: number for number, s in enumerate(dict.fromkeys(arc[0] for arc in alive))}
        closed.append([(numbers[source], *rest) for source, *rest in alive])
    return closed[::-1]  # type: ignore[return-value]


def _by_mismatches(layers: list[Layer], weights: Any) -> np.ndarray | None:
    """G by the number of mismatches, unless it matters to some state where they were.

    `weights` gives, for each arc in turn, its weight on a match and on a mismatch.
    """
    forward, sizes = np.ones((1, 1)), np.ones((1, 1))  # mismatches × states
    for layer, width in zip(layers, widths(layers)[1:], strict=True):
        steps = np.zeros((2, forward.shape[1], width))
        for source, target, _ in layer:
            steps[:, source, target] += next(weights)
        (same, differs), bounds = forward @ steps, sizes @ np.abs(steps)
        sizes = np.r_[bounds[0, :1], np.maximum(bounds[0, 1:], bounds[1, :-1]), bounds[1, -1:]]
        if np.any(np.abs(same[1:] - differs[:-1]) > RESIDUE / 100 * sizes[1:-1]):
            return None
        forward = np.r_[same, differs[-1:]]
    return np.where(np.abs(forward) < RESIDUE / 100 * sizes, 0.0, forward)[:, 0]


def _is_symmetric(layers: list[Layer]) -> bool:
    """Compares G with its transpose as polynomials in each place's letters, at a random point."""
    random, forward = np.random.default_rng(0), np.ones((1, 3))
    for layer, width in zip(layers, widths(layers)[1:], strict=True):
        point, after = random.normal(size=layer[0][2].shape), np.zeros((width, 3))
        for source, target, matrix in layer:
            terms = matrix * point
            after[target] += forward[source] * [
                terms.sum(),
                np.vdot(matrix.T, point),
                abs(terms.sum()),
            ]
        forward = after
    return bool(abs(forward[0, 0] - forward[0, 1]) <= RESIDUE * forward[0, 2])


def _is_close(values: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(values - expected) <= RESIDUE / 100 * np.abs(expected))
