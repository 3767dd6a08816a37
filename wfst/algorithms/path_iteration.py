"""Accepting paths as Python values."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..construction import offsets_of
from ..errors import InputError
from ..fst import Fst
from ..jit import jit
from ..symbols import EPSILON_ID, Label
from ..weighted_loop import times, weighted_loop
from .operands import common_semiring

_BATCH_ARCS, _BATCH_PATHS = 1 << 16, 1 << 11


class Path(NamedTuple):
    """What one accepting path reads and writes, without ε, and its weight.

    Args:
        input: The labels that the path reads.
        output: The labels that it writes.
        weight: The ⊗ of its arc weights and its final weight.

    Example:
        >>> import wfst
        >>> wfst.shortest_path(wfst.string_map([("ab", "x", 0.5)]))
        Path(input=('a', 'b'), output=('x',), weight=0.5)
    """

    input: tuple[Label, ...]
    output: tuple[Label, ...]
    weight: Any


def paths(fst: Fst) -> Iterator[Path]:
    """Iterate over every accepting `Path`, depth first and lazily.

    Paths that spell the same strings come separately; `determinize` first to sum them. Time is
    linear in the machine and in the paths taken.

    Args:
        fst: A machine in any semiring. Wildcards stay in the paths as they are.

    Raises:
        ValueError: There are infinitely many paths. Use `n_best` or `sample`.

    Example:
        >>> import wfst
        >>> for path in wfst.paths(wfst.iupac("AR")):
        ...     print(path.input, path.weight)
        ('A', 'A') 0.5
        ('A', 'G') 0.5
    """
    common_semiring("paths", fst)
    fst = fst.trim()
    if not fst.is_acyclic:
        raise InputError(
            "the machine has a cycle, and so infinitely many paths; use n_best or sample"
        )
    return _all_paths(fst)


class Speller:
    """Turns sequences of one machine's arcs into Paths."""

    def __init__(self, fst: Fst) -> None:
        self._fst = fst
        self._labels = np.fromiter(fst._table.labels, object, len(fst._table.labels))

    def __call__(self, arcs: np.ndarray, bounds: np.ndarray) -> list[Path]:
        """The accepting paths `arcs[bounds[i]:bounds[i + 1]]`; both arrays are int64."""
        fst, semiring = self._fst, self._fst._semiring
        totals = semiring.full(len(bounds) - 1, semiring.one)
        _weigh(semiring, fst._start, fst._targets, fst._weights, fst._finals, arcs, bounds, totals)
        semiring.check_result(totals, "a path's weight")
        read, written = fst._ilabels.take(arcs), fst._olabels.take(arcs)
        inputs = self._strings(read, bounds)
        outputs = inputs if np.array_equal(read, written) else self._strings(written, bounds)
        return list(map(Path, inputs, outputs, totals.tolist()))

    def _strings(self, ids: np.ndarray, bounds: np.ndarray) -> list[tuple[Label, ...]]:
        spoken = ids != EPSILON_ID
        if not spoken.all():
            ids, bounds = ids[spoken], offsets_of(spoken)[bounds]
        labels = tuple(self._labels.take(ids).tolist())
        return [labels[first:end] for first, end in pairwise(bounds.tolist())]


def _all_paths(fst: Fst) -> Iterator[Path]:
    spell, is_final = Speller(fst), ~fst._semiring.is_zero(fst._finals)
    arcs = np.empty(max(_BATCH_ARCS, fst.num_states), np.int64)
    bounds = np.zeros(_BATCH_PATHS + 1, np.int64)
    trail = np.empty(fst.num_states, np.int64)
    depth = 0 if fst.num_states else -1
    while depth >= 0:
        found, depth = _next_batch(
            fst._start, fst._offsets, fst._targets, is_final, trail, depth, arcs, bounds
        )
        yield from spell(arcs[: bounds[found]], bounds[: found + 1])


@jit
def _next_batch(
    start: int,
    offsets: np.ndarray,
    targets: np.ndarray,
    is_final: np.ndarray,
    trail: np.ndarray,
    depth: int,
    arcs: np.ndarray,
    bounds: np.ndarray,
) -> tuple[int, int]:
    """Go on from the end of `trail[:depth]`. Returns the paths found and the depth, -1 if done."""
    found = 0
    while True:
        state = targets[trail[depth - 1]] if depth else start
        if is_final[state]:
            used = bounds[found]
            if found + 1 == len(bounds) or used + depth > len(arcs):
                return found, depth
            for i in range(depth):
                arcs[used + i] = trail[i]
            found += 1
            bounds[found] = used + depth
        arc = offsets[state]
        while arc == offsets[state + 1]:
            depth -= 1
            if depth < 0:
                return found, depth
            arc = trail[depth] + 1
            state = targets[trail[depth - 1]] if depth else start
        trail[depth] = arc
        depth += 1


@weighted_loop
def _weigh(
    ring: Any,
    start: int,
    targets: np.ndarray,
    weights: np.ndarray,
    finals: np.ndarray,
    arcs: np.ndarray,
    bounds: np.ndarray,
    totals: np.ndarray,
) -> None:
    for path in range(len(totals)):
        total, state = totals[path], start
        for i in range(bounds[path], bounds[path + 1]):
            total, state = times(ring, total, weights[arcs[i]]), targets[arcs[i]]
        totals[path] = times(ring, total, finals[state])
