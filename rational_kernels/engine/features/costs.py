"""What the features route would take: a bound from T's structure, or a sample of the work."""

import functools
import math
from typing import NamedTuple

import numpy as np

from wfst import Fst, SizeLimitError
from wfst.interface import EPSILON_ID, FIRST_SYMBOL_ID, SAME_ID, Batch, keep_arcs, topological_order

from .layout import analyse
from .product import DENSE_COST
from .walk import MAX_FEATURES_PER_INPUT, walk

# Seconds.
SET_UP = 6e-4
_STEP, _NONZERO, _PRODUCT = 9e-9, 3e-8, 1e-9
_MOST_STEPS, _MOST_INPUTS = 4e6, 48  # of a sample


class Cost(NamedTuple):
    """Estimates for whole batches."""

    steps: float  # of the walk
    nonzeros: float  # of Φ
    products_per_pair: float  # for one Gram entry, in multiply-adds through the inverted index


def seconds(cost: Cost | None, entries: float) -> float:
    """For that many entries of a Gram matrix, or for its diagonal if there are none."""
    if cost is None:
        return math.inf
    products = _NONZERO * cost.nonzeros + _PRODUCT * cost.products_per_pair * entries
    return SET_UP + _STEP * cost.steps + (products if entries else 0)


def bound(transducer: Fst, batches: list[Batch]) -> Cost | None:
    """About the most that the features of strings take, if T's outputs have a bounded length."""
    if any(batch.graph is not None for batch in batches):
        return None
    counts = _path_counts(transducer, sum(len(batch.table.symbols) for batch in batches))
    if counts is None:
        return None
    steps, outputs, distinct = counts
    symbols, inputs = sum(batch.num_states for batch in batches), sum(map(len, batches))
    nonzeros = min(outputs * symbols, distinct * inputs)
    return Cost(steps * symbols, nonzeros, DENSE_COST * nonzeros / max(inputs, 1))


def sample(transducer: Fst, batches: list[Batch], allowance: float = math.inf) -> Cost | None:
    """Extrapolated from a walk of about `allowance` seconds; None if features are too many."""
    inputs = sum(map(len, batches))
    share = min(1 / 8, _MOST_INPUTS / inputs)
    parts = [batch.take(_spread(batch, math.ceil(share * len(batch)))) for batch in batches]
    chosen = parts[0] if len(parts) == 1 else Batch.concatenate(parts)
    count, budget = len(chosen), min(allowance / _STEP, _MOST_STEPS)
    steps = nonzeros = 0
    done = products = 0.0
    try:
        # One feature can take a step for every symbol, and the walk stops only between blocks.
        for block in walk(transducer, chosen, math.ceil(budget * count / chosen.num_states)):
            sizes = np.diff(block.offsets)
            shared = sizes * (sizes - 1) / (count * (count - 1)) if count > 1 else sizes * 1.0
            products += np.minimum(shared, DENSE_COST).sum()
            steps, nonzeros = steps + block.steps, nonzeros + len(block.rows)
            done += block.share
            if steps > budget:
                break
    except SizeLimitError:
        return None
    done = max(done, 1e-30)
    growth = sum(batch.num_states for batch in batches) / chosen.num_states / done
    cost = Cost(steps * growth, nonzeros * growth, products / done)
    return cost if cost.nonzeros <= MAX_FEATURES_PER_INPUT * inputs else None


def _spread(batch: Batch, count: int) -> np.ndarray:
    """Inputs at evenly spaced quantiles of the total length, since long ones cost the most."""
    sizes = np.diff(batch.input_bounds)
    order = np.argsort(sizes, kind="stable")
    marks = (np.arange(count) + 0.5) * batch.num_states / max(count, 1)
    return np.unique(order[np.searchsorted(np.cumsum(sizes[order]), marks)])


@functools.lru_cache(maxsize=64)
def _path_counts(transducer: Fst, letters: int) -> tuple[float, float, float] | None:
    """The most steps and outputs for each symbol of a string, and the most outputs in all.

    None unless T's only cycles are loops that write nothing.
    """
    analysis = analyse(transducer)
    fst, sources = analysis.machine, analysis.machine._sources()
    if fst.num_states == 0:
        return 0, 0, 0
    kept = (sources != fst._targets) | (fst._olabels != EPSILON_ID)
    onward = keep_arcs(fst, kept)
    offsets, targets, order = onward._offsets, onward._targets, topological_order(onward)
    if order is None:
        return None
    labels, spellings = fst._ilabels[kept], np.where(fst._olabels[kept] == SAME_ID, letters, 1)
    # In a state that can wait, every spelling of the output so far may be alive at each symbol.
    waits = np.isin(np.arange(fst.num_states), sources[~kept]) & ~analysis.absorbing
    waits[fst._start] = False
    steps = np.where(analysis.absorbing, 0.0, 1 + waits)
    outputs, distinct = (fst._finals != 0) * 1.0, (fst._finals != 0) * 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        for state in order[::-1].tolist():
            arcs = slice(offsets[state], offsets[state + 1])
            ahead = targets[arcs]
            distinct[state] += spellings[arcs] @ distinct[ahead]
            spread = waits[ahead]
            waits[state] |= spread.any()  # from here on, true also of states that lead to one
            for counts, on_arrival in ((steps, 1), (outputs, 0)):
                counts[state] += (spellings[arcs] * counts[ahead])[spread].sum()
                own = np.where(spread, 0, counts[ahead]) + on_arrival
                by_label = np.bincount(labels[arcs], own, FIRST_SYMBOL_ID + 1)
                counts[state] += by_label[:FIRST_SYMBOL_ID].sum() + by_label[FIRST_SYMBOL_ID:].max()
    return float(steps[fst._start]), float(outputs[fst._start]), float(distinct[fst._start])
