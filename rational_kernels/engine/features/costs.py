"""What the features route would take: a bound from T's structure, or a sample of the work."""

import functools
import math
from typing import NamedTuple

import numpy as np

from wfst import Fst
from wfst.interface import (
    EPSILON_ID,
    FIRST_SYMBOL_ID,
    SAME_ID,
    Arrays,
    Batch,
    keep_arcs,
    topological_order,
)

from ...runtime import prices
from ..analysis import analyse
from .walk import walk

_MOST_SECONDS = 0.05  # of a sample
_SAMPLED_SHARE, _FIRST_SYMBOLS = 1 / 16, 400


class Cost(NamedTuple):
    """Estimates for whole batches."""

    seconds: float  # of one walk
    room: float  # bytes of its buffers
    nonzeros: float  # of Φ
    features: float  # its columns
    shared: float  # features that two inputs have in common
    products: float  # for one Gram entry, in multiplications through the inverted index
    likeness: float = 0.0  # about the mean cosine between two inputs

    @staticmethod
    def total(costs: list["Cost"]) -> "Cost":
        return Cost(*map(sum, zip(*costs, [0] * len(Cost._fields), strict=True)))

    @property
    def index_bytes(self) -> float:
        """Of Φ by rows and by columns."""
        return 2 * prices.NONZERO_BYTES * self.nonzeros + prices.FEATURE_BYTES * self.features

    def gram_seconds(self, pairs: float) -> float:
        """For that many entries of a Gram matrix, or for its diagonal if there are none."""
        product = prices.SORTING * self.nonzeros + prices.PRODUCT * self.products * pairs
        return prices.WALK_SET_UP + self.seconds + (product if pairs else 0)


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
    seconds, room = prices.WALK_STEP * steps * symbols, (32 + 24 * steps) * symbols
    each = nonzeros / max(inputs, 1)
    return Cost(seconds, room, nonzeros, min(nonzeros, distinct), each, prices.DENSE_SHARE * each)


def features_per_symbol(transducer: Fst, batch: Batch) -> float:
    """The most that start at one place of a string, or 0 if T has no such bound."""
    counts = _path_counts(transducer, len(batch.table.symbols))
    return counts[1] if counts else 0.0


def sample(transducer: Fst, batches: list[Batch], allowance: float = math.inf) -> Cost:
    """Extrapolated from walks whose steps are priced at about `allowance` seconds in all.

    A first walk of very few inputs shows how many a second can afford to finish.
    """
    inputs, symbols = sum(map(len, batches)), sum(batch.num_states for batch in batches)
    most, left = max(1, int(inputs * _SAMPLED_SHARE)), min(allowance, _MOST_SECONDS)
    count = min(most, math.ceil(_FIRST_SYMBOLS * inputs / symbols))
    cost, spent, finished = _try_some(transducer, batches, count, left)
    left = min(left - spent, 2 * prices.SAMPLING_SHARE * cost.seconds)
    more = min(most, int(count * left / spent))
    if finished and more >= 2 * count:
        better, _, finished = _try_some(transducer, batches, more, 1.5 * left)
        return better if finished else cost
    return cost


@np.errstate(over="ignore", invalid="ignore")
def _try_some(
    transducer: Fst, batches: list[Batch], count: int, allowance: float
) -> tuple[Cost, float, bool]:
    """The estimate from `count` inputs, the price of their walk, and whether it was finished."""
    inputs, symbols = sum(map(len, batches)), sum(batch.num_states for batch in batches)
    parts = [
        batch.take(_spread(batch, math.ceil(count * len(batch) / inputs))) for batch in batches
    ]
    chosen = parts[0] if len(parts) == 1 else Batch.concatenate(parts)
    count, growth = len(chosen), symbols / chosen.num_states
    squares = np.full(2, 1e-300)  # ‖ΣΦ(x)‖² and Σ‖Φ(x)‖²
    having = np.zeros(count + 1)  # how many features are in 0, 1, 2, ... of the inputs
    done, stepping, visiting, are_counts = 1e-30, 1e-9, 0.0, True
    for block in walk(transducer, chosen, every=allowance / prices.WALK_STEP / 6 + 1000):
        having += np.bincount(np.diff(block.offsets), minlength=count + 1)
        totals = np.add.reduceat(block.values, block.offsets[:-1])
        squares += np.vdot(totals, totals), np.vdot(block.values, block.values)
        multiples = block.values[:100] / np.abs(block.values[:100]).min(initial=math.inf)
        are_counts &= bool(np.all(np.abs(multiples - multiples.round()) < 1e-9))
        done += block.work.share
        stepping += prices.WALK_STEP * block.work.steps
        visiting += prices.WALK_NODE * block.work.visits
        # In a job of few inputs, even one whole input would be too large a sample.
        if stepping + visiting > allowance or done > 2 * _SAMPLED_SHARE * growth:
            break
    sizes, having = np.arange(count + 1), having / done
    nonzeros, features = float(sizes @ having) * growth, having.sum() + 1e-9
    # Good and Turing: new features come as often as ones seen once did, until T has no more.
    novelty = growth ** (having[1] / features)
    if (limit := bound(transducer, batches)) and 0 < limit.features < limit.nonzeros:
        spare = max(limit.features - features, 1)
        novelty = 1 - spare / features * math.expm1(features * (1 - novelty) / spare)
    # The sample favours long inputs, which have more in common than others.
    in_both = having * sizes * (sizes - 1) / (count * (count - 1)) if count > 1 else having
    in_both = in_both * (growth * count / inputs) ** 2
    frequency = np.maximum(sizes - (count > 1), 1e-9) / count
    products = float(in_both @ np.minimum(1, prices.DENSE_SHARE / frequency**2))
    if are_counts:
        products = min(products, prices.BYTE_SHARE * nonzeros / inputs)
    seconds, room = (stepping * growth + visiting * novelty) / done, block.work.room * growth
    likeness = float(np.nan_to_num(squares[0] / squares[1] - 1)) / max(count - 1, 1)
    cost = Cost(seconds, room, nonzeros, features * novelty, in_both.sum(), products, likeness)
    return cost, stepping + visiting, done > 1 - 1e-6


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
    fst, sources = analysis.arrays, analysis.arrays.sources
    if fst.num_states == 0:
        return 0, 0, 0
    kept = (sources != fst.targets) | (fst.olabels != EPSILON_ID)
    onward = keep_arcs(analysis.machine, kept)
    if (order := topological_order(onward)) is None:
        return None
    offsets, targets = Arrays.of(onward).offsets, fst.targets[kept]
    labels, spellings = fst.ilabels[kept], np.where(fst.olabels[kept] == SAME_ID, letters, 1)
    # In a state that can wait, every spelling of the output so far may be alive at each symbol.
    waits = np.isin(np.arange(fst.num_states), sources[~kept]) & ~analysis.absorbing
    waits[fst.start] = False
    steps = np.where(analysis.absorbing, 0.0, 1 + waits)
    outputs, distinct = (fst.finals != 0) * 1.0, (fst.finals != 0) * 1.0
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
    return float(steps[fst.start]), float(outputs[fst.start]), float(distinct[fst.start])
