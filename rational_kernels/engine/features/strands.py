"""Halving the Gram product when inputs are read on both strands.

If T treats the two strands alike, a feature and its reverse complement have the same column, so
one of the pair can stand for both.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wfst import Fst
from wfst.interface import Symbol, id_map, jit, offsets_of

from .layout import analyse
from .trie_walk import Columns

Complement = Callable[[Symbol], Symbol]

_MOST_STATES = 2000  # the test below is quadratic


@functools.lru_cache(maxsize=64)
def treats_strands_alike(transducer: Fst, complement: Complement) -> bool:
    """Whether each path of T weighs what its reverse complement does.

    Each length's total over paths is a polynomial in a variable for each place and pair of labels.
    The polynomials are compared at a fixed random point, up to the length that settles equivalence.
    """
    fst = analyse(transducer).machine
    twins = id_map(map(complement, fst._table.symbols), fst._table)
    if not 0 < fst.num_states <= _MOST_STATES:
        return False
    pairs = [(fst._ilabels, fst._olabels), (twins[fst._ilabels], twins[fst._olabels])]
    _, kinds = np.unique(np.concatenate(pairs, axis=1), axis=1, return_inverse=True)
    own, mirrored = kinds.reshape(2, -1)
    sources, start = fst._sources(), (np.arange(fst.num_states) == fst._start) * 1.0
    forward, backward, random = start, fst._finals, np.random.default_rng(0)
    for _ in range(2 * fst.num_states):
        point = random.uniform(0.5, 1.5, 2 * fst.num_arcs)
        arriving = forward[sources] * fst._weights * point[own]
        leaving = backward[fst._targets] * fst._weights * point[mirrored]
        forward = np.bincount(fst._targets, arriving, fst.num_states)
        backward = np.bincount(sources, leaving, fst.num_states)
        if not math.isclose(forward @ fst._finals, backward @ start, rel_tol=1e-13):
            return False
        scale = max(abs(forward).max(), abs(backward).max(), 1e-300)
        forward, backward = forward / scale, backward / scale
    return True


def without_twins(block: Columns, complement: Complement) -> Columns:
    """Columns with the same ΦΦᵀ: the earlier of each pair times √2, and the palindromes."""
    space = block.space
    twins = id_map(map(complement, space.table.symbols), space.table)
    factors, path = np.empty(len(space)), np.empty(space.depths.max() + 1, np.int32)
    _weigh(space.depths, space.labels, space.is_feature, twins, path, factors)
    kept = np.flatnonzero(factors)
    offsets = offsets_of(np.diff(block.offsets)[kept])
    rows, values = np.empty(offsets[-1], np.uint32), np.empty(offsets[-1])
    _gather(*block[1:4], factors, rows, values)
    is_feature = space.is_feature.copy()
    is_feature[space.is_feature] = factors > 0
    space = replace(space, is_feature=is_feature)
    return block._replace(space=space, offsets=offsets, rows=rows, values=values)


@jit(_nrt=False)
def _weigh(
    depths: np.ndarray,
    labels: np.ndarray,
    is_feature: np.ndarray,
    twins: np.ndarray,
    path: np.ndarray,
    factors: np.ndarray,
) -> None:
    column = 0
    for node, depth in enumerate(depths):
        path[depth] = labels[node]
        if is_feature[node]:
            order, place = 0, 1
            while order == 0 and place <= depth:
                order, place = twins[path[depth + 1 - place]] - path[place], place + 1
            factors[column] = 1.0 if order == 0 else math.sqrt(2) * (order > 0)
            column += 1


@jit(_nrt=False)
def _gather(
    offsets: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    factors: np.ndarray,
    kept_rows: np.ndarray,
    kept_values: np.ndarray,
) -> None:
    place = np.uint64(0)
    for column, factor in enumerate(factors):
        if factor:
            for entry in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
                kept_rows[place], kept_values[place] = rows[entry], factor * values[entry]
                place += np.uint64(1)
