"""Weights of a deterministic machine that depend only on what each state accepts.

Each state's future is divided by the weight of its first string (shortest, then by label id).
Unlike pushing, this takes no sum, so it also serves machines whose total diverges or cancels.
"""

from typing import Any

import numpy as np

from ..fst import Fst
from ..jit import jit
from ..symbols import EPSILON_ID
from ..weighted_loop import times, weighted_loop
from .determinize import determinize
from .structure import group_by


def deterministic(acceptor: Fst, max_size: int) -> Fst:
    """A trimmed, deterministic equivalent: the machine itself where possible."""
    acceptor = acceptor.trim()
    last_source = np.full(len(acceptor._table.labels), -1, np.int32)
    if _is_deterministic(acceptor._offsets, acceptor._ilabels, last_source):
        return acceptor
    return determinize(acceptor, max_size=max_size)


def first_string_weights(fst: Fst) -> np.ndarray:
    """For each state of a trimmed deterministic acceptor, the weight of its first string."""
    semiring = fst._semiring
    offsets, arcs = group_by(fst._targets, fst.num_states)
    is_final = ~semiring.is_zero(fst._finals)
    queue = np.argsort(~is_final, kind="stable").astype(np.int32)
    length = np.where(is_final, 0, -1).astype(np.int32)
    weights, first_label = fst._finals.copy(), np.zeros(fst.num_states, np.int32)
    _search_back(
        semiring, offsets, arcs, fst._sources(), fst._ilabels, fst._weights,
        queue, int(is_final.sum()), length, first_label, weights,
    )  # fmt: skip
    return weights


@jit
def _is_deterministic(offsets: np.ndarray, labels: np.ndarray, last_source: np.ndarray) -> bool:
    for state in range(len(offsets) - 1):
        for arc in range(offsets[state], offsets[state + 1]):
            if labels[arc] == EPSILON_ID or last_source[labels[arc]] == state:
                return False
            last_source[labels[arc]] = state
    return True


@weighted_loop
def _search_back(
    ring: Any,
    offsets: np.ndarray,
    incoming: np.ndarray,
    sources: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    queue: np.ndarray,
    queued: int,
    length: np.ndarray,
    first_label: np.ndarray,
    result: np.ndarray,
) -> None:
    for done in range(len(queue)):
        target = queue[done]
        for i in range(offsets[target], offsets[target + 1]):
            arc = incoming[i]
            state = sources[arc]
            if length[state] < 0:
                length[state], queue[queued] = length[target] + 1, state
                queued += 1
            elif length[state] <= length[target] or first_label[state] < labels[arc]:
                continue
            first_label[state] = labels[arc]
            result[state] = times(ring, weights[arc], result[target])
