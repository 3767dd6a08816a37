"""Weighing each window by its distance from the middle of the input."""

from dataclasses import replace
from typing import Any

import numpy as np

from wfst.interface import END_ID, Batch, Graph, gather_ranges, offsets_of

from ...runtime.checks import check_number, refusal

PositionWeights = float | tuple[float, ...] | None  # a half-life, or a weight for each distance

_LARGEST = 1e30  # which keeps the sums of any input within float64


def checked_weights(weights: Any) -> PositionWeights:
    """As a user gives them."""
    if weights is None:
        return None
    if not isinstance(weights, list | tuple | np.ndarray):
        return check_number("position_weights", weights, above=0)
    values = np.asarray(weights, dtype=object)
    if values.ndim == 1 and len(values):
        numbers = tuple(check_number("position_weights", value, least=0) for value in values)
        if all(not number or 1 / _LARGEST <= number <= _LARGEST for number in numbers):
            return numbers
    expected = (
        f"be a half-life, or a list of weights that are 0 or from {1 / _LARGEST:g} to {_LARGEST:g}"
    )
    raise refusal("position_weights", expected, weights[:5] if values.ndim else weights)


def profile(weights: PositionWeights, windows: int) -> np.ndarray:
    """Weights by distance, for inputs of at most that many windows. The last serves all beyond."""
    if isinstance(weights, float):
        # Farther out, the product of two weights would round to 0 in any case.
        return np.asarray(2.0 ** (-np.arange(min(windows // 2, 540 * weights) + 2) / weights))
    return np.array(weights or [1.0])


def window_counts(batch: Batch, shortest: int, strands: int) -> tuple[np.ndarray, np.ndarray]:
    """For each chain, how many windows it has and which is the middle one.

    Of an even number that is the later one, and the reverse strand takes the same stretch.
    """
    counts = np.maximum(np.diff(batch.bounds) - shortest, 0)
    is_reverse = np.arange(len(counts)) % strands
    return counts, (counts - is_reverse) // 2


def weighted_suffixes(batch: Batch, shortest: int, strands: int, weights: PositionWeights) -> Batch:
    """Each chain as an acceptor of its suffixes, each with the weight of the window at its start.

    A transducer that does not skip at first then gives on any route what the weighted one should.
    """
    counts, middles = window_counts(batch, shortest, strands)
    firsts, by_distance = batch.bounds[:-1], profile(weights, counts.max(initial=0))
    ranges = np.c_[firsts, firsts + counts].ravel()
    starts, _ = gather_ranges(ranges, 2 * np.arange(len(counts)))
    distances = np.abs(starts - np.repeat(firsts + middles, counts))
    is_inner = batch.labels != END_ID
    is_inner[firsts] = False
    arcs = is_inner * np.int64(1)
    arcs[firsts] = counts
    opens = np.repeat(~is_inner, arcs)
    reads, factors = np.empty(len(opens), np.int32), np.ones(len(opens))
    reads[opens], reads[~opens] = starts, np.flatnonzero(is_inner)
    factors[opens] = by_distance[np.minimum(distances, len(by_distance) - 1)]
    graph = Graph(offsets_of(arcs), reads + 1, factors, (batch.labels == END_ID) * 1.0)
    return replace(batch, labels=batch.labels[reads], graph=graph)
