"""The weighted subset construction.

A state of the result is a set of members (state, output not yet written, weight not yet paid).
"""

from typing import Any

import numpy as np

from ..fst import Fst
from ..hash_table import EMPTY, find_slot, grown_table, new_table
from ..jit import jit
from ..prefetch import prefetch
from ..symbols import ANY_ID, EPSILON_ID, SAME_ID
from ..weighted_loop import divide, plus, times, weighted_loop
from .buffers import EMPTY_STRING, LAST, LENGTH, PARENT, WORK_BUDGET, Trie, extended, grown
from .rounding import is_additive, rounded
from .trim import keep_arcs

# Starting and accepting are arcs too, so that they need no code of their own. Wildcards are
# refused, which frees their ids to label them.
_BEGIN, END = ANY_ID, SAME_ID
LABEL, STRING, TARGET = range(3)  # an arc of the result; an END arc has no target
_STATE = 0  # a member is (_STATE, STRING)
_NO_CONFLICT, _ABSENT = -1, -1
_AHEAD = 4  # members between one stage of prefetching and the next


class Subsets:
    """The construction so far. Subset 0 only leads to subset 1, which is the start.

    The machine must be trimmed, and its arcs that read ε must lead to higher-numbered states.
    """

    def __init__(self, fst: Fst) -> None:
        semiring = self._semiring = fst._semiring
        reads = fst._ilabels != EPSILON_ID
        if fst.is_acceptor:
            fst = fst._replace(olabels=np.zeros_like(fst._olabels))
        silent, states = keep_arcs(fst, ~reads), fst.num_states + 2
        self._moves = _with_begin_and_end(keep_arcs(fst, reads))
        offsets = np.append(silent._offsets, [silent.num_arcs] * 2)
        self._silent = (offsets, silent._olabels, silent._targets, silent._weights)
        self._scratch = (
            np.full(len(fst._table.labels), _ABSENT),
            np.empty(len(fst._table.labels), np.int32),
            np.empty((len(self._moves[1]), 3), np.int64),
            np.full(states, _ABSENT, np.int32),
            semiring.zeros(states),
            np.empty(states, np.int32),
            np.full(states, _ABSENT, np.int32),
        )
        self._room = min(states + fst.num_arcs, 1 << 16)
        self._table = new_table(1)
        self.trie = Trie()
        self.members = np.array([[fst.num_states, EMPTY_STRING]], np.int32)
        self.residuals = semiring.full(1, semiring.one)
        self.bounds = np.array([0, 1])  # of each subset's members
        self.offsets = np.zeros(2, np.int64)  # of each finished subset's arcs
        self.arcs, self.weights = np.empty((0, 3), np.int32), semiring.zeros(0)
        self.finished, self.found, self.pending_symbols = 0, 1, 0
        self.conflict: tuple[int, int] | None = None  # a label, and a state reached two ways

    @property
    def size(self) -> int:
        """Arcs, members and pending output symbols together."""
        return int(self.offsets[self.finished] + self.bounds[self.found] + self.pending_symbols)

    def advance(self) -> None:
        """Find the arcs of some more subsets."""
        semiring, room = self._semiring, self._room
        members, arcs = self.bounds[self.found] + room, self.offsets[self.finished] + room
        self.members, self.residuals = grown(self.members, members), grown(self.residuals, members)
        self.arcs, self.weights = grown(self.arcs, arcs), grown(self.weights, arcs)
        subsets = self.found + 2 + room // 4
        self.bounds, self.offsets = grown(self.bounds, subsets), grown(self.offsets, subsets)
        self._table = grown_table(self._table, len(self.bounds))
        for marks in (self._scratch[0], self._scratch[3]):
            marks.fill(_ABSENT)
        before = self.finished
        self.finished, self.found, symbols, label, state = _expand(
            semiring, semiring.zero, semiring.one, bool(semiring.divide), is_additive(semiring),
            self._moves, self._silent, self._scratch, self.trie.with_room(room),
            self._table, self.members, self.residuals, self.bounds, self.offsets, self.arcs,
            self.weights, self.finished, self.found,
        )  # fmt: skip
        self.pending_symbols += symbols
        if state != _NO_CONFLICT:
            self.conflict = (label, state)
        elif self.finished == before:
            self._room = 2 * room


def _with_begin_and_end(fst: Fst) -> tuple[np.ndarray, ...]:
    """The arcs of `fst`, one from a new first state n, and one to n + 1 per final weight."""
    semiring, states = fst._semiring, fst.num_states
    is_final = ~semiring.is_zero(fst._finals)
    places = fst._offsets[1:][is_final]
    offsets = fst._offsets + np.append(0, np.cumsum(is_final))

    def joined(column: np.ndarray, ends: Any, begin: Any) -> np.ndarray:
        return np.insert(np.append(column, np.asarray(begin, column.dtype)), places, ends)

    return (
        np.append(offsets, [offsets[-1] + 1] * 2),
        joined(fst._ilabels, END, _BEGIN),
        joined(fst._olabels, EPSILON_ID, EPSILON_ID),
        joined(fst._targets, states + 1, fst._start),
        joined(fst._weights, fst._finals[is_final], semiring.full(1, semiring.one)),
    )


@weighted_loop
def _expand(
    ring: Any,
    zero: Any,
    one: Any,
    can_divide: bool,
    additive: bool,
    moves: tuple[np.ndarray, ...],
    silent: tuple[np.ndarray, ...],
    scratch: tuple[np.ndarray, ...],
    trie: tuple[np.ndarray, np.ndarray, np.ndarray],
    table: np.ndarray,
    members: np.ndarray,
    residuals: np.ndarray,
    bounds: np.ndarray,
    new_offsets: np.ndarray,
    new_arcs: np.ndarray,
    new_weights: np.ndarray,
    subset: int,
    found: int,
) -> tuple[int, int, int, int, int]:
    """Expand subsets in turn. One that runs out of room is simply expanded again next time."""
    offsets, ilabels, olabels, targets, weights = moves
    silent_offsets, silent_olabels, silent_targets, silent_weights = silent
    latest, labels, candidates, string_at, weight_at, heap, alone = scratch
    strings, nodes, num_strings = trie
    work = symbols = 0
    while subset < found and work < WORK_BUDGET:
        # Chain the members' arcs by label, as (member, arc, previous candidate).
        num_labels = gathered = 0
        for member in range(bounds[subset], bounds[subset + 1]):
            if member + 3 * _AHEAD < bounds[found]:
                prefetch(offsets, members[member + 3 * _AHEAD, _STATE])
                soon = offsets[members[member + 2 * _AHEAD, _STATE]]
                prefetch(ilabels, soon)
                prefetch(olabels, soon)
                prefetch(targets, soon)
                prefetch(weights, soon)
                soon = targets[offsets[members[member + _AHEAD, _STATE]]]
                prefetch(silent_offsets, soon)
                prefetch(string_at, soon)
                prefetch(weight_at, soon)
                prefetch(alone, soon)
            for arc in range(
                offsets[members[member, _STATE]], offsets[members[member, _STATE] + 1]
            ):
                if latest[ilabels[arc]] == _ABSENT:
                    labels[num_labels] = ilabels[arc]
                    num_labels += 1
                candidates[gathered, 0], candidates[gathered, 1] = member, arc
                candidates[gathered, 2], latest[ilabels[arc]] = latest[ilabels[arc]], gathered
                gathered += 1
        used = new_offsets[subset]
        for label in labels[:num_labels]:
            if found + 1 >= len(bounds) or used == len(new_weights):
                return subset, found, symbols, 0, _NO_CONFLICT
            # Follow the candidates, then take the states they reach in order, each time following
            # the arcs that read ε. Those lead forward, so a state is complete when it is taken.
            candidate, latest[label] = latest[label], _ABSENT
            first = end = bounds[found]
            queued = silent_arc = silent_end = held = 0
            total = residual = zero
            while candidate != _ABSENT or silent_arc < silent_end or queued:
                work += 1
                if end == len(residuals) or num_strings[0] == len(nodes):
                    return subset, found, symbols, 0, _NO_CONFLICT
                if candidate != _ABSENT:
                    member, arc = candidates[candidate, 0], candidates[candidate, 1]
                    candidate, held = candidates[candidate, 2], members[member, STRING]
                    state, olabel = targets[arc], olabels[arc]
                    weight = times(ring, residuals[member], weights[arc])
                elif silent_arc < silent_end:
                    state, olabel = silent_targets[silent_arc], silent_olabels[silent_arc]
                    weight = times(ring, residual, silent_weights[silent_arc])
                    silent_arc += 1
                else:
                    state, queued = heap[0], queued - 1
                    if queued:
                        _sink(heap, queued)
                    held, residual, string_at[state] = string_at[state], weight_at[state], _ABSENT
                    if residual != zero:
                        silent_arc, silent_end = silent_offsets[state], silent_offsets[state + 1]
                        if offsets[state] < offsets[state + 1] or label == END:
                            members[end, _STATE], members[end, STRING] = state, held
                            residuals[end], total = residual, plus(ring, total, residual)
                            end += 1
                    continue
                string = held
                if olabel != EPSILON_ID:
                    string = extended(strings, nodes, num_strings, held, np.int64(olabel))
                if string_at[state] == _ABSENT:
                    string_at[state], weight_at[state] = string, weight
                    place, queued = queued, queued + 1
                    while place and heap[(place - 1) // 2] > state:
                        heap[place], place = heap[(place - 1) // 2], (place - 1) // 2
                    heap[place] = state
                elif string_at[state] == string:
                    weight_at[state] = plus(ring, weight_at[state], weight)
                else:
                    return subset, found, symbols, label, state
            if end == first:
                continue
            # The arc pays and writes what the members have in common; they keep the rest.
            prefix = EMPTY_STRING
            if label != _BEGIN and members[first, STRING] != EMPTY_STRING:
                prefix = _take_common_prefix(strings, nodes, num_strings, members, first, end)
                if prefix == _ABSENT:
                    return subset, found, symbols, 0, _NO_CONFLICT
            if label == _BEGIN or not (can_divide or label == END):
                total = one
            elif total == zero:  # signed weights cancelled, and any other divisor will do
                total = residuals[first]
            new_arcs[used, LABEL], new_arcs[used, STRING], new_weights[used] = label, prefix, total
            used += 1
            if label == END:
                continue
            bare = members[first, STRING] == EMPTY_STRING and residuals[first] == total
            if end == first + 1 and bare:
                # Often a subset is one state with nothing pending, which needs no hashing.
                state, residuals[first] = members[first, _STATE], one
                if alone[state] == _ABSENT:
                    alone[state], bounds[found + 1] = found, end
                    found += 1
                new_arcs[used - 1, TARGET] = alone[state]
                continue
            key = pending = 0
            for member in range(first, end):
                if can_divide:
                    residuals[member] = divide(ring, residuals[member], total)
                weight_hash = hash(rounded(residuals[member], additive))
                key = _mixed(key, members[member, _STATE], members[member, STRING], weight_hash)
                pending += int(nodes[members[member, STRING], LENGTH])
            work += pending
            while True:
                slot = find_slot(table, key)
                if table[slot, 0] == EMPTY:
                    table[slot, 0], table[slot, 1], bounds[found + 1] = key, found, end
                    found, symbols = found + 1, symbols + pending
                    break
                other = bounds[table[slot, 1]]
                same = bounds[table[slot, 1] + 1] - other == end - first
                for i in range(end - first if same else 0):
                    same &= (
                        members[first + i, _STATE] == members[other + i, _STATE]
                        and members[first + i, STRING] == members[other + i, STRING]
                        and rounded(residuals[first + i], additive)
                        == rounded(residuals[other + i], additive)
                    )
                if same:
                    break
                key += 1
            new_arcs[used - 1, TARGET] = table[slot, 1]
        subset += 1
        new_offsets[subset] = used
    return subset, found, symbols, 0, _NO_CONFLICT


@jit
def _mixed(key: int, state: int, string: int, weight_hash: int) -> int:
    key = (key ^ (key >> 29) ^ weight_hash) * 0x2545F4914F6CDD1D + string * 2**32 + state
    return key & (2**62 - 1)


@jit
def _sink(heap: np.ndarray, size: int) -> None:
    """Replace the top of the min-heap `heap[:size]` by `heap[size]`."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[size] < heap[child]:
            break
        heap[place], place = heap[child], child
    heap[place] = heap[size]


@jit
def _take_common_prefix(
    table: np.ndarray,
    nodes: np.ndarray,
    count: np.ndarray,
    members: np.ndarray,
    first: int,
    end: int,
) -> int:
    """Cut the longest common prefix from the members' strings and return it, if there is room."""
    prefix = members[first, STRING]
    for member in range(first + 1, end):
        string = members[member, STRING]
        while nodes[prefix, LENGTH] and prefix != string:
            if nodes[string, LENGTH] > nodes[prefix, LENGTH]:
                string = nodes[string, PARENT]
            else:
                prefix = nodes[prefix, PARENT]
    for member in range(first, end if prefix != EMPTY_STRING else first):
        string, rest = members[member, STRING], np.int64(EMPTY_STRING)
        length = nodes[string, LENGTH] - nodes[prefix, LENGTH]
        if count[0] + length > len(nodes):
            return _ABSENT
        if length:
            backwards = np.empty(length, np.int64)
            for i in range(length):
                backwards[i], string = nodes[string, LAST], nodes[string, PARENT]
            for i in range(length - 1, -1, -1):
                rest = extended(table, nodes, count, rest, backwards[i])
        members[member, STRING] = rest
    return prefix
