"""Halving the Gram product when inputs are read on both strands.

If T treats the two strands alike, a feature and its reverse complement have the same column, so
one of the pair can stand for both.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from wfst import Fst
from wfst.interface import Symbol, id_map, jit, offsets_of

from ..analysis import analyse
from .trie_walk import Columns, Entries

Complement = Callable[[Symbol], Symbol]

_MOST_STATES = 2000  # the test below is quadratic
_PRIME = 2_147_483_587  # a product of two residues fits in 63 bits, and powers of 2 all differ


@functools.lru_cache(maxsize=64)
def treats_strands_alike(transducer: Fst, complement: Complement) -> bool:
    """Whether each path of T weighs what its reverse complement does.

    Each length's total over paths is a polynomial in a variable for each place and pair of labels.
    The polynomials are compared at a fixed random point, up to the length that settles equivalence.
    The arithmetic is modulo a prime, so that no difference is too small to be seen.
    """
    fst = analyse(transducer).arrays
    twins = id_map(map(complement, fst.table.symbols), fst.table)
    if not 0 < fst.num_states <= _MOST_STATES:
        return False
    pairs = [(fst.ilabels, fst.olabels), (twins[fst.ilabels], twins[fst.olabels])]
    _, kinds = np.unique(np.concatenate(pairs, axis=1), axis=1, return_inverse=True)
    own, mirrored = kinds.reshape(2, -1)
    weights, finals = _residues(fst.weights), _residues(fst.finals)

    def carry(values: np.ndarray, ends: np.ndarray, factors: np.ndarray) -> np.ndarray:
        sums = np.zeros(fst.num_states, np.int64)
        np.add.at(sums, ends, values * weights % _PRIME * factors % _PRIME)
        return sums % _PRIME

    forward, backward = (np.arange(fst.num_states) == fst.start) * np.int64(1), finals
    random = np.random.default_rng(0)
    for _ in range(2 * fst.num_states):
        point = random.integers(1, _PRIME, 2 * len(weights))
        forward = carry(forward[fst.sources], fst.targets, point[own])
        backward = carry(backward[fst.targets], fst.sources, point[mirrored])
        if (forward * finals % _PRIME).sum() % _PRIME != backward[fst.start]:
            return False
    return True


def _residues(weights: np.ndarray) -> np.ndarray:
    """Each float is exactly a fraction, which has an exact value modulo the prime."""
    values, places = np.unique(weights, return_inverse=True)
    fractions = map(float.as_integer_ratio, values.tolist())
    return np.array([a * pow(b, -1, _PRIME) % _PRIME for a, b in fractions], np.int64)[places]


def without_twins(block: Columns, complement: Complement) -> Columns:
    """Columns with the same ΦΦᵀ: the earlier of each pair times √2, and the palindromes."""
    space = block.space
    twins = id_map(map(complement, space.table.symbols), space.table)
    factors, path = np.empty(len(space)), np.empty(space.depths.max() + 1, np.int32)
    _weigh((space.depths, space.labels, space.is_feature), twins, path, factors)
    kept = np.flatnonzero(factors)
    offsets = offsets_of(np.diff(block.offsets)[kept])
    entries = Entries(offsets, np.empty(offsets[-1], np.uint32), np.empty(offsets[-1]))
    _gather(block.entries, factors, entries)
    is_feature = space.is_feature.copy()
    is_feature[space.is_feature] = factors > 0
    return Columns(replace(space, is_feature=is_feature), *entries, block.work)


@jit(_nrt=False)
def _weigh(nodes: Any, twins: np.ndarray, path: np.ndarray, factors: np.ndarray) -> None:
    """Compare each feature with its reverse complement, which is read off the path backwards."""
    depths, labels, is_feature = nodes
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
def _gather(entries: Entries, factors: np.ndarray, kept: Entries) -> None:
    offsets, rows, values = entries
    place = np.uint64(0)
    for column, factor in enumerate(factors):
        if factor:
            for entry in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
                kept.rows[place], kept.values[place] = rows[entry], factor * values[entry]
                place += np.uint64(1)
