"""The walk for strings under a *window* transducer, which is a radix sort of start positions.

T is a window transducer if, apart from a loop that skips at the start and absorbing states that
skip the rest (all at weight one), each arc reads one symbol and either copies it or blanks it out
with a symbol that the inputs lack, and no two arcs of a state that write the same symbol both
lead on to more writing. The output so far then fixes T's state and the weight, and the depth
fixes the position, so a token is only the place where its window starts.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from wfst.interface import ANY_ID, END_ID, EPSILON_ID, FIRST_SYMBOL_ID, Batch, id_map, jit

from .layout import MAX_TABLE_CELLS, Analysis, Moves, Vocabulary
from .radix import count_labels, labels_in_use, place, sort_prefix
from .trie_walk import (
    GO_ON,
    NEEDS_NOTES,
    NEEDS_TOKENS,
    NODE_FIELDS,
    TrieWalk,
    inline,
    leave,
    status_of,
)

NOWHERE = -1
# What writing a symbol leads to: the next state and its weight, and the weight of stopping there.
_STEP_FIELDS = [("state", np.int64), ("weight", np.float64), ("accept", np.float64)]
_STEP = np.dtype(_STEP_FIELDS, align=True)
_NODE = np.dtype([*NODE_FIELDS, *_STEP_FIELDS], align=True)
_LOW = np.uint64(2**32 - 1)  # a token holds its input's number above its position
_HIGH = np.uint64(32)


class _Plan(NamedTuple):
    labels: np.ndarray  # of the batch
    classes: np.ndarray  # by input label
    copies: np.ndarray  # by input label: its id among the outputs
    steps: np.ndarray  # _STEP[state, class or blank]; the blanks come last
    blanks: np.ndarray  # their ids among the outputs
    copying: np.ndarray  # bool[state]
    shortest: int  # every window has room for this many symbols


class _Scratch(NamedTuple):
    tokens: np.ndarray  # uint64
    pending: np.ndarray
    read: np.ndarray  # uint32: the symbol that each of a node's tokens reads next
    slots: np.ndarray  # int64[input labels]: a child's size, and then where its next token goes
    children: np.ndarray  # int64: an output id above the input label or blank that gives it


class WindowWalk(TrieWalk):
    counters = ("slots",)
    tokens_per_step = 3

    @staticmethod
    def of(analysis: Analysis, batch: Batch, block_size: int) -> WindowWalk | None:
        """None unless the inputs are strings and T is a window transducer."""
        fst, absorbing = analysis.machine, analysis.absorbing
        if batch.graph is not None or len(set(batch.scales.tolist())) != 1 or not fst.num_states:
            return None
        sources, silent = fst._sources(), fst._olabels == EPSILON_ID
        skips = silent & (fst._ilabels == ANY_ID) & (fst._weights == 1) & (sources == fst._targets)
        loops = np.bincount(sources[silent], minlength=fst.num_states)
        slides = bool(loops[fst._start])
        loops[fst._start] -= slides
        copies = ~silent & (fst._ilabels == fst._olabels)
        blanks = (fst._ilabels == ANY_ID) & (fst._olabels >= FIRST_SYMBOL_ID)
        if (
            not np.all(skips | copies | blanks)
            or not np.array_equal(loops, absorbing)
            or not np.array_equal(fst._finals != 0, absorbing)
            or (slides and fst._start in fst._targets[~silent])
            or np.any(id_map(fst._table.symbols, batch.table)[fst._olabels[blanks]] >= 0)
        ):
            return None
        vocabulary = Vocabulary.of(fst, batch)
        plan = _make_plan(analysis, batch, vocabulary, copies, blanks)
        if plan is None:
            return None

        room = np.maximum(np.diff(batch.bounds) - plan.shortest, 0)
        counts = room if slides else np.minimum(room, 1)
        firsts = (batch.owners << 32) + batch.bounds[:-1] - (np.cumsum(counts) - counts)
        count = int(counts.sum())
        tokens = np.empty(3 * count + 1024, np.uint64)
        np.add(np.repeat(firsts, counts), np.arange(count), out=tokens[:count].view(np.int64))
        pending = np.empty(1024, _NODE)
        pending[0] = (0, count, count, 0, 0, 1.0, fst._start, batch.scales[0], 0.0)
        labels = len(plan.classes) + len(plan.blanks)
        lists = (
            np.empty(count, np.uint32),
            np.zeros(labels, np.int64),
            np.empty(labels + 1, np.int64),
        )
        walk = WindowWalk(
            _Scratch(tokens, pending, *lists), vocabulary.outputs, len(batch), block_size
        )
        walk.plan = plan
        return walk

    plan: _Plan

    def advance(self, step_limit: int) -> int:
        status: int = _advance(
            self.plan, self.scratch, self.block, self.cursors, self.block_size, step_limit
        )
        return status


def _make_plan(
    analysis: Analysis, batch: Batch, vocabulary: Vocabulary, copies: np.ndarray, blanks: np.ndarray
) -> _Plan | None:
    fst = analysis.machine
    blank_ids, kinds = np.unique(vocabulary.written[blanks], return_inverse=True)
    width = vocabulary.width + len(blank_ids)
    if 6 * fst.num_states * width > MAX_TABLE_CELLS:
        return None
    copying = Moves.of(fst, vocabulary, copies)
    columns = fst._sources(), vocabulary.written, vocabulary.written, fst._targets, fst._weights
    moves = copying.plus(Moves(*columns).select(blanks)._replace(classes=vocabulary.width + kinds))
    ends = analysis.absorbing[moves.targets]
    onward, last = moves.select(~ends), moves.select(ends)
    if len(np.unique(onward.sources * np.int64(width) + onward.classes)) < len(onward.sources):
        return None
    steps = np.zeros((fst.num_states, width), _STEP)
    steps["state"] = NOWHERE
    steps["state"][onward.sources, onward.classes] = onward.targets
    steps["weight"][onward.sources, onward.classes] = onward.weights
    np.add.at(
        steps["accept"], (last.sources, last.classes), last.weights * fst._finals[last.targets]
    )

    reached, shortest = np.arange(fst.num_states) == fst._start, 1
    while not reached[last.sources].any() and shortest < fst.num_states:
        reached[onward.targets[reached[onward.sources]]] = True
        shortest += 1
    return _Plan(
        batch.labels.view(np.uint32),
        vocabulary.classes,
        vocabulary.copies,
        steps,
        blank_ids.astype(np.int64),
        np.isin(np.arange(fst.num_states), copying.sources),
        shortest,
    )


@inline
def _accept(run: np.ndarray, weight: float, block: Any, entries: int) -> np.int64:
    """Append a column that counts each input's tokens, and return the new number of entries."""
    entry, owner, first = np.uint64(entries), run[0] >> _HIGH, 0
    for index in range(len(run)):
        following = run[index] >> _HIGH
        is_new = following != owner
        entry += np.uint64(is_new)
        first = index if is_new else first
        block.rows[entry], block.values[entry] = following, (index + 1 - first) * weight
        owner = following
    return np.int64(entry) + 1


@jit(_nrt=False)
def _advance(
    plan: Any, scratch: Any, block: Any, cursors: np.ndarray, block_size: int, step_limit: int
) -> int:
    cursor, slots, children, tokens = cursors[0], scratch.slots, scratch.children, scratch.tokens
    first_blank, blank_column = len(plan.classes), plan.steps.shape[1] - len(plan.blanks)
    while status_of(cursor, block_size, step_limit) == GO_ON:
        node = scratch.pending[cursor.pending - 1]
        begin, end, top, depth = node.begin, node.end, node.top, node.depth
        state, weight, share = node.state, node.weight, node.share
        run = tokens[begin:end]
        read = scratch.read[:0]
        if state != NOWHERE:
            if top + 2 * len(run) > len(tokens):
                return NEEDS_TOKENS
            if plan.copying[state] or depth >= plan.shortest:
                read = scratch.read[: len(run)]
                for index in range(len(run)):
                    read[index] = plan.labels[(run[index] & _LOW) + np.uint64(depth)]
        count = 0
        if len(read):
            count_labels(read, slots)
            count = labels_in_use(read, slots, children)
        if max(cursor.pending + count + len(plan.blanks), depth + 1) > len(scratch.pending):
            return NEEDS_NOTES

        entries = cursor.entries
        if node.accept != 0.0:
            entries = _accept(run, node.accept, block, entries)
        leave(cursor, block, depth, node.label, entries)
        cursor.steps += len(run) + 16
        if state == NOWHERE:
            cursor.done += share
            continue

        # A blank's child shares this node's tokens, less any that have run off their strings.
        alive = len(run) - slots[END_ID]
        for index in range(count):
            label = children[index]
            children[index] = np.int64(plan.copies[label]) << 32 | label
        for blank in range(len(plan.blanks) if alive else 0):
            children[count] = plan.blanks[blank] << 32 | first_blank + blank
            count += 1
        if 0 < alive < len(run) and len(plan.blanks):
            begin = top
            for index in range(len(run)):
                tokens[top] = run[index]
                top += read[index] != END_ID
            end = top
        sort_prefix(children, count)
        first_child, total = cursor.pending, 0
        for index in range(count - 1, -1, -1):
            source = children[index] & 0xFFFFFFFF
            low, high, column = begin, end, blank_column + source - first_blank
            if source < first_blank:
                low, high, column = top, top + slots[source], np.int64(plan.classes[source])
                slots[source], top = low, high
            step = plan.steps[state, column]
            if step.state != NOWHERE or step.accept != 0.0:
                child = scratch.pending[cursor.pending]
                child.begin, child.end, child.top = low, high, top
                child.depth, child.label, child.state = depth + 1, children[index] >> 32, step.state
                child.weight, child.accept = weight * step.weight, weight * step.accept
                cursor.pending += 1
                total += high - low
        for index in range(first_child, cursor.pending):
            child = scratch.pending[index]
            child.share = share * (child.end - child.begin) / max(total, 1)
        cursor.done += share * (total == 0)
        place(run, read, slots, tokens)
        for index in range(count):
            slots[children[index] & 0xFFFFFFFF] = 0
    return status_of(cursor, block_size, step_limit)
