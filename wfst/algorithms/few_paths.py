"""Follow a string's paths one by one: when they are few, that is far quicker than composing."""

import math
from typing import Any

import numpy as np

from ..fst import Fst
from ..symbols import ANY_ID, EPSILON_ID, SAME_ID, Label
from ..weighted_loop import times, weighted_loop
from .compose import sorted_operand
from .pair_search import label_range

Outputs = list[tuple[tuple[Label, ...], Any]]

_MAX_STEPS = 2048  # giving up after this many costs little beside a composition
_PARENT, _OUTPUT, _STATE, _READ, _ACCEPTED = range(5)


def outputs_of_few_paths(fst: Fst, x: object, max_size: int) -> Outputs | None:
    """Each output for the string x with its weight, in no order.

    None leaves to the general method many paths, and whatever may need an error or more care.
    """
    semiring, table = fst._semiring, fst._table
    room = min(_MAX_STEPS, math.isqrt(max_size))  # so all the outputs together fit in max_size
    if not isinstance(x, str | list | tuple) or len(x) >= room:
        return None
    if fst._start < 0 or not semiring.commutative or not table.can_look_up(x):
        return None
    ids = np.array([*map(table.id_of, x), -1], np.int32)
    steps, weights = np.empty((5, room), np.int32), np.empty(room, semiring.dtype)
    weights[0] = semiring.one
    arcs, graph = sorted_operand(fst, "_ilabels")
    count, accepted = _follow(semiring, *graph, *arcs[1:], ids, fst._start, steps, weights)
    if count < 0:
        return None

    parents, written = steps[:_STATE, :count].tolist()
    totals: dict[tuple[Label, ...], Any] = {}
    for end in steps[_ACCEPTED, :accepted].tolist():
        step, weight, backwards = end, weights.item(end), []
        while step:
            label, step = written[step], parents[step]
            if label == ANY_ID or weight == semiring.zero:
                return None
            if label != EPSILON_ID:
                backwards.append(table.labels[label] if label > 0 else x[~label])
        y = tuple(backwards[::-1])
        totals[y] = semiring.plus(totals[y], weight) if y in totals else weight
    for total in totals.values():
        if total == semiring.zero or (isinstance(total, float) and not math.isfinite(total)):
            return None
    return list(totals.items())


@weighted_loop
def _follow(
    ring: Any,
    offsets: np.ndarray,
    ilabels: np.ndarray,
    targets: np.ndarray,
    is_final: np.ndarray,
    olabels: np.ndarray,
    arc_weights: np.ndarray,
    finals: np.ndarray,
    ids: np.ndarray,
    start: int,
    steps: np.ndarray,
    weights: np.ndarray,
) -> tuple[int, int]:
    """Grow the tree of partial paths. Returns its size, -1 if too large, and how many accept.

    `ids` ends with one spare entry. A step that copies the input's symbol i has the output ~i.
    """
    steps[_OUTPUT, 0], steps[_STATE, 0], steps[_READ, 0] = EPSILON_ID, start, 0
    step, count, accepted = 0, 1, 0
    while step < count:
        state, read = steps[_STATE, step], steps[_READ, step]
        at_end = read == len(ids) - 1
        for label in (EPSILON_ID, ANY_ID, SAME_ID, np.int64(ids[read])):
            first, end = label_range(ilabels, offsets[state], offsets[state + 1], label)
            if count + end - first > len(weights):
                return -1, 0
            for arc in range(first, end):
                steps[_PARENT, count], steps[_STATE, count] = step, targets[arc]
                steps[_OUTPUT, count] = ~read if label == SAME_ID else olabels[arc]
                steps[_READ, count] = read + (label != EPSILON_ID)
                weights[count] = times(ring, weights[step], arc_weights[arc])
                count += 1
            if at_end:
                break
        if at_end and is_final[state]:
            weights[step] = times(ring, weights[step], finals[state])
            steps[_ACCEPTED, accepted] = step
            accepted += 1
        step += 1
    return count, accepted
