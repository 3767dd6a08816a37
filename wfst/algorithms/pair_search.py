"""The structural half of composition: which pairs of states and of arcs the start leads to."""

from typing import Any, NamedTuple

import numpy as np

from ..errors import SizeLimitError
from ..hash_table import EMPTY, find_slot, grown_table, new_table, prefetch_slot
from ..jit import jit
from ..symbols import EPSILON_ID, FIRST_SYMBOL_ID

NO_FILTER, TWO_STATE, THREE_STATE = range(3)

_BATCH = 128  # arcs whose targets are looked up together
_BUDGET = 1 << 22  # steps between returns to Python
_DONE, _PAUSED, _STATES_FULL, _ARCS_FULL = range(4)


class Product(NamedTuple):
    """The accessible part of a composition, without labels or weights."""

    keys: np.ndarray  # per state: left state << 33 | right state << 2 | filter state
    final: np.ndarray
    offsets: np.ndarray
    targets: np.ndarray
    moves: np.ndarray  # per arc: the left and the right arc, or ~state for a side that stays


def search_pairs(
    left: tuple[Any, ...], right: tuple[Any, ...], start: int, kind: int, max_arcs: int
) -> Product:
    """Each side is (offsets, labels to match, targets, final mask), with arcs sorted by label."""
    table = new_table(64)
    keys, final, offsets = np.empty(64, np.int64), np.empty(64, bool), np.zeros(65, np.int64)
    room = min(512, max_arcs)
    targets, moves = np.empty(room, np.int32), np.empty((room, 2), np.int32)
    counts = np.zeros(4, np.int64)
    keys[0] = start
    while True:
        status = _search(*left, *right, kind, table, keys, final, offsets, targets, moves, counts)
        states, _, arcs, _ = counts.tolist()
        if status == _DONE:
            return Product(
                keys[:states], final[:states], offsets[: states + 1], targets[:arcs], moves
            )
        if status == _STATES_FULL:
            room = states * (8 if states < 1 << 16 else 2)
            table = grown_table(table, room)
            keys, final = _grown(keys, states, room), _grown(final, states, room)
            offsets = _grown(offsets, states + 1, room + 1)
        elif status == _ARCS_FULL:
            if len(targets) == max_arcs:
                raise SizeLimitError(
                    f"the composition has more than {max_arcs:,} arcs before trimming; "
                    "raise max_arcs, or prune the machines first"
                )
            room = min(8 * len(targets), max_arcs)  # pages cost nothing until they are written
            targets, moves = _grown(targets, arcs, room), _grown(moves, arcs, room)


def _grown(array: np.ndarray, used: int, room: int) -> np.ndarray:
    larger = np.empty((room, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger


@jit(forceinline=True)
def _first_at_least(labels: np.ndarray, low: int, high: int, label: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if labels[middle] < label:
            low = middle + 1
        else:
            high = middle
    return low


@jit(forceinline=True)
def _emit(
    targets: np.ndarray,
    moves: np.ndarray,
    arcs: int,
    lefts: tuple[int, int],
    rights: tuple[int, int],
    filter_state: int,
) -> int:
    """Add a move for each pair from two ranges, or only count them once the buffers are full."""
    end = arcs + (lefts[1] - lefts[0]) * (rights[1] - rights[0])
    if end <= len(targets):
        for i in range(lefts[0], lefts[1]):
            for j in range(rights[0], rights[1]):
                moves[arcs, 0], moves[arcs, 1], targets[arcs] = i, j, filter_state
                arcs += 1
    return end


@jit(forceinline=True)
def _target_key(
    a_targets: np.ndarray, b_targets: np.ndarray, i: int, j: int, filter_state: int
) -> Any:
    p = a_targets[i] if i >= 0 else ~i
    q = b_targets[j] if j >= 0 else ~j
    return np.int64(p) << 33 | np.int64(q) << 2 | filter_state


@jit
def _search(
    a_offsets: np.ndarray,
    a_labels: np.ndarray,
    a_targets: np.ndarray,
    a_final: np.ndarray,
    b_offsets: np.ndarray,
    b_labels: np.ndarray,
    b_targets: np.ndarray,
    b_final: np.ndarray,
    kind: int,
    table: np.ndarray,
    keys: np.ndarray,
    final: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    moves: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Breadth-first search, resumable from `counts`.

    It alternates between listing the arcs of a few states, with the next filter state in place
    of each target, and numbering those targets.
    """
    states, expanded, arcs, numbered = counts[0], counts[1], counts[2], counts[3]
    if states == 0:
        slot = find_slot(table, keys[0])
        table[slot, 0], table[slot, 1], states = keys[0], 0, 1
    status, steps = _PAUSED, 0
    while status == _PAUSED and steps < _BUDGET:
        for arc in range(numbered, min(arcs, numbered + 4 * _BATCH)):
            key = _target_key(a_targets, b_targets, moves[arc, 0], moves[arc, 1], targets[arc])
            prefetch_slot(table, key)
        while numbered < arcs and states < len(keys):
            i, j = moves[numbered, 0], moves[numbered, 1]
            key = _target_key(a_targets, b_targets, i, j, targets[numbered])
            slot = find_slot(table, key)
            if table[slot, 0] == EMPTY:
                table[slot, 0], table[slot, 1], keys[states] = key, states, key
                states += 1
            targets[numbered] = table[slot, 1]
            numbered += 1
            steps += 1
        if numbered < arcs:
            status = _STATES_FULL
        elif expanded == states:
            status = _DONE

        while status == _PAUSED and expanded < states and arcs - numbered < _BATCH:
            key = keys[expanded]
            p, q, filter_state = key >> 33, key >> 2 & 0x7FFFFFFF, key & 3
            # Sorting puts a state's ε arcs first, then its wildcards, then its symbols.
            a_first, a_end = a_offsets[p], a_offsets[p + 1]
            b_first, b_end = b_offsets[q], b_offsets[q + 1]
            i, j = a_first, b_first
            while i < a_end and a_labels[i] == EPSILON_ID:
                i += 1
            while j < b_end and b_labels[j] == EPSILON_ID:
                j += 1
            a_wild, b_wild = i, j
            while i < a_end and a_labels[i] < FIRST_SYMBOL_ID:
                i += 1
            while j < b_end and b_labels[j] < FIRST_SYMBOL_ID:
                j += 1

            if a_wild > a_first or b_wild > b_first:
                # The filter state after the left, the right or both sides move on ε; -1 forbids.
                after_left = after_right = after_both = 0
                if kind == TWO_STATE:
                    after_left, after_both = -filter_state, -1
                    if a_wild == a_end and not a_final[p]:
                        after_right = -1  # the left side could never move again
                    elif a_wild > a_first:
                        after_right = 1
                elif kind == THREE_STATE:
                    after_left = -1 if filter_state == 2 else 1
                    after_right = -1 if filter_state == 1 else 2
                    after_both = -1 if filter_state else 0
                lefts, rights = (a_first, a_wild), (b_first, b_wild)
                if after_left >= 0:
                    arcs = _emit(targets, moves, arcs, lefts, (~q, ~q + 1), after_left)
                if after_right >= 0:
                    arcs = _emit(targets, moves, arcs, (~p, ~p + 1), rights, after_right)
                if after_both >= 0:
                    arcs = _emit(targets, moves, arcs, lefts, rights, after_both)
            matched = np.int64(0)
            if i > a_wild:
                arcs = _emit(targets, moves, arcs, (a_wild, i), (b_wild, b_end), matched)
            if j > b_wild:
                arcs = _emit(targets, moves, arcs, (i, a_end), (b_wild, j), matched)

            search_a, search_b = a_end - i > 16 * (b_end - j), b_end - j > 16 * (a_end - i)
            while i < a_end and j < b_end:
                steps += 1
                x, y = a_labels[i], b_labels[j]
                if x == y:
                    run = j
                    while run < b_end and b_labels[run] == x:
                        if arcs < len(targets):
                            moves[arcs, 0], moves[arcs, 1], targets[arcs] = i, run, 0
                        arcs += 1
                        run += 1
                    i += 1
                    if arcs > len(targets):
                        break
                elif search_a and x < y:
                    i = _first_at_least(a_labels, i, a_end, y)
                elif search_b and y < x:
                    j = _first_at_least(b_labels, j, b_end, x)
                else:
                    i += x < y
                    j += y < x

            if arcs > len(targets):
                status, arcs = _ARCS_FULL, offsets[expanded]
            else:
                final[expanded] = a_final[p] and b_final[q]
                expanded += 1
                offsets[expanded] = arcs
    counts[0], counts[1], counts[2], counts[3] = states, expanded, arcs, numbered
    return status
