"""The structural half of composition: which pairs of states and of arcs the start leads to."""

from typing import Any

import numpy as np

from ..allocation import INT32, enlarged, new_zeros
from ..errors import SizeLimitError
from ..hash_table import scrambled
from ..jit import jit
from ..prefetch import prefetch
from ..symbols import EPSILON_ID, FIRST_SYMBOL_ID
from .buffers import WORK_BUDGET

NO_FILTER, TWO_STATE, THREE_STATE = range(3)  # each is its number of states less one
STATE_MASK = 2**31 - 1

_FIRST_ROOM = 512  # in arcs
_BATCH = 128  # arcs whose targets are looked up together
_DONE, _PAUSED, _STATES_FULL, _ARCS_FULL = range(4)


def search_pairs(
    left: tuple[Any, ...], right: tuple[Any, ...], start: int, labels: int, kind: int, max_size: int
) -> tuple[np.ndarray, ...]:
    """The accessible part of a composition, without labels or weights.

    Each side is (offsets, labels to match, targets, final mask), with arcs sorted by label.
    Returns, per state, its key (left state << 33 | right state << 2 | filter state), whether it
    is final, and its offset; and per arc, its target and its move: the left and the right arc,
    or ~state for a side that stays.
    """
    possible = (kind + 1) * len(left[3]) * len(right[3])
    states = arcs = 0
    direct = False
    keys, final, offsets = np.empty(64, np.int64), np.empty(64, bool), np.zeros(65, np.int64)
    room = min(_FIRST_ROOM, max_size)
    targets, moves = np.empty(room, np.int32), np.empty((room, 2), np.int32)
    spans, counts = np.zeros((labels, 2), np.int32), np.zeros(5, np.int64)
    keys[0], status = start, _STATES_FULL
    while status != _DONE:
        if status == _STATES_FULL:
            if states:
                room = states * (4 if states < 1 << 16 else 2)
                keys, final, offsets = enlarged(room + 1, keys, final, offsets)
                keys = keys[:room]
            if not direct:
                # A slot for every possible state beats hashing, once that takes little more room.
                direct = possible <= 32 * len(keys)
                slots, counts[4] = new_zeros(possible if direct else 4 * len(keys), INT32), 0
        elif status == _ARCS_FULL:
            if len(targets) == max_size:
                raise SizeLimitError(
                    f"the composition has more than {max_size:,} arcs before trimming; "
                    "raise max_size, or prune the machines first"
                )
            # Pages cost nothing until they are written.
            room = min(len(targets) * (16 if len(targets) < 1 << 20 else 4), max_size)
            targets, moves = enlarged(room, targets[:arcs], moves[:arcs])
        buffers = (slots, spans, keys, final, offsets, targets, moves, counts)
        status = _search(*left, *right, kind, direct, *buffers)
        states, _, arcs, _, _ = counts.tolist()
    if len(moves) > _FIRST_ROOM and moves.flags.owndata:
        targets.resize(arcs, refcheck=False)  # in place, and nothing else refers to them
        moves.resize((arcs, 2), refcheck=False)
    else:
        targets, moves = targets[:arcs], moves[:arcs]
    return keys[:states], final[:states], offsets[: states + 1], targets, moves


def split_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The filter state, left state and right state of each key."""
    return keys & 3, keys >> 33, keys >> 2 & STATE_MASK


@jit(forceinline=True)
def label_range(labels: np.ndarray, low: int, end: int, label: int) -> tuple[int, int]:
    """The range of the arcs with this label, by binary search."""
    high = end
    while low < high:
        middle = (low + high) >> 1
        if labels[middle] < label:
            low = middle + 1
        else:
            high = middle
    while high < end and labels[high] == label:
        high += 1
    return low, high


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
def _join(
    a_labels: np.ndarray,
    a_first: int,
    a_end: int,
    b_labels: np.ndarray,
    b_first: int,
    b_end: int,
    spans: np.ndarray,
    targets: np.ndarray,
    moves: np.ndarray,
    arcs: int,
) -> int:
    """Add a move for each pair of equal labels, through `spans`: zeros, with a row per label.

    Unlike a merge this has next to no unpredictable branches, which would be most of its time.
    """
    for j in range(b_end - 1, b_first - 1, -1):
        label = np.uint32(b_labels[np.uint64(j)])
        spans[label, 0] = j
        spans[label, 1] += 1
    for i in range(a_first, a_end):
        label = np.uint32(a_labels[np.uint64(i)])
        first, count = spans[label, 0], spans[label, 1]
        if count <= 3 and arcs + 3 <= len(targets):
            for k in range(3):  # writes beyond `count` are overwritten later
                at = np.uint64(arcs + k)
                moves[at, 0], moves[at, 1], targets[at] = i, first + k, 0
        elif arcs + count <= len(targets):
            for k in range(count):
                moves[arcs + k, 0], moves[arcs + k, 1], targets[arcs + k] = i, first + k, 0
        arcs += count
    for j in range(b_first, b_end):
        spans[np.uint32(b_labels[np.uint64(j)]), 1] = 0
    return arcs


@jit(forceinline=True)
def _target(targets: np.ndarray, move: int) -> Any:
    return np.int64(targets[np.uint32(move)] if move >= 0 else ~move)


@jit(forceinline=True)
def _home(key: int, direct: bool, shape: tuple[int, int], size: int) -> Any:
    """The first slot to try for a key."""
    if direct:
        return np.uint64(((key & 3) * shape[0] + (key >> 33)) * shape[1] + (key >> 2 & STATE_MASK))
    return scrambled(key) & np.uint64(size - 1)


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
    direct: bool,
    slots: np.ndarray,
    spans: np.ndarray,
    keys: np.ndarray,
    final: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    moves: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Breadth-first search, resumable from `counts`.

    It alternates between listing the arcs of a few states, with the next filter state in place
    of each target, and numbering those targets. `slots` holds state numbers plus one, at the
    state's place among all possible ones if `direct`, and otherwise by open addressing.
    """
    states, expanded, arcs, numbered = counts[0], counts[1], counts[2], counts[3]
    states, mask, shape = max(states, 1), np.uint64(len(slots) - 1), (len(a_final), len(b_final))
    for state in range(counts[4], states):  # the start, or all states if `slots` is new
        slot = _home(keys[state], direct, shape, len(slots))
        while slots[slot]:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = state + 1
    status, steps = _PAUSED, 0
    while status == _PAUSED and steps < WORK_BUDGET:
        steps += arcs - numbered
        while numbered < arcs and states < len(keys):
            # The free end of `keys` holds a batch of keys while their slots load.
            spare, batch = states, min(arcs - numbered, len(keys) - states, 2 * _BATCH)
            for k in range(batch):
                at = np.uint64(numbered + k)
                p, q = _target(a_targets, moves[at, 0]), _target(b_targets, moves[at, 1])
                key = keys[np.uint64(spare + k)] = p << 33 | q << 2 | targets[at]
                prefetch(slots, np.int64(_home(key, direct, shape, len(slots))))
            for k in range(batch):
                key = keys[np.uint64(spare + k)]
                slot = _home(key, direct, shape, len(slots))
                while not direct and slots[slot] and keys[np.uint32(slots[slot] - 1)] != key:
                    slot = (slot + np.uint64(1)) & mask
                if not slots[slot]:
                    keys[states] = key
                    states += 1
                    slots[slot] = states
                targets[np.uint64(numbered + k)] = slots[slot] - 1
            numbered += batch
        if numbered < arcs:
            status = _STATES_FULL
        elif expanded == states:
            status = _DONE

        while status == _PAUSED and expanded < states and arcs - numbered < _BATCH:
            key = keys[expanded]
            p, q, filter_state = key >> 33, key >> 2 & STATE_MASK, key & 3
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
                    after_left = -1 if filter_state == 1 else 2  # numbered as in epsilon_filter
                    after_right = -1 if filter_state == 2 else 1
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

            steps += 1 + min(a_end - i, b_end - j)
            if a_end - i > 8 * (b_end - j):
                for arc in range(j, b_end):
                    lefts = label_range(a_labels, i, a_end, b_labels[arc])
                    arcs = _emit(targets, moves, arcs, lefts, (arc, arc + 1), matched)
            elif b_end - j > 8 * (a_end - i):
                for arc in range(i, a_end):
                    rights = label_range(b_labels, j, b_end, a_labels[arc])
                    arcs = _emit(targets, moves, arcs, (arc, arc + 1), rights, matched)
            else:
                arcs = _join(a_labels, i, a_end, b_labels, j, b_end, spans, targets, moves, arcs)

            if arcs > len(targets):
                status, arcs = _ARCS_FULL, offsets[expanded]
            else:
                final[expanded] = a_final[p] and b_final[q]
                expanded += 1
                offsets[expanded] = arcs
    counts[0], counts[1], counts[2], counts[3], counts[4] = states, expanded, arcs, numbered, states
    return status
