"""The walk for strings under a *window* transducer, which is a radix sort of start positions.

In a window transducer the output so far fixes T's state and the weight, and its length fixes how
much has been read. So a path is only the place where its window starts.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from wfst.interface import END_ID, Batch, id_map, jit

from ..analysis import Analysis, Window
from .layout import MAX_TABLE_CELLS, Moves, Vocabulary
from .radix import count_labels, labels_in_use, place, sort_prefix
from .trie_walk import (
    GO_ON,
    NEEDS_NOTES,
    NEEDS_PATHS,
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
_LOW = np.uint64(2**32 - 1)  # a path holds its input's number above its position
_HIGH = np.uint64(32)


class _Layout(NamedTuple):
    labels: np.ndarray  # of the batch
    classes: np.ndarray  # by input label
    copies: np.ndarray  # by input label: its id among the outputs
    steps: np.ndarray  # _STEP[state, class or blank]; the blanks come last
    blanks: np.ndarray  # their ids among the outputs
    copying: np.ndarray  # bool[state]
    shortest: int  # every window has room for this many symbols


class _Scratch(NamedTuple):
    paths: np.ndarray  # uint64
    pending: np.ndarray
    read: np.ndarray  # uint32: the symbol that each of a node's paths reads next
    slots: np.ndarray  # int64[input labels]: a child's size, and then where its next path goes
    children: np.ndarray  # int64: an output id above the input label or blank that gives it


class WindowWalk(TrieWalk):
    counters = ("slots",)
    paths_per_step, bytes_per_path, bytes_per_symbol = 3, 8, 6

    @staticmethod
    def of(analysis: Analysis, batch: Batch, block_size: int) -> TrieWalk | None:
        """None unless the inputs are strings and T is a window transducer."""
        fst, window = analysis.arrays, analysis.window
        if window is None or batch.graph is not None or len(set(batch.scales.tolist())) != 1:
            return None
        if np.any(id_map(fst.table.symbols, batch.table)[fst.olabels[window.blanks]] >= 0):
            return None  # an input holds the symbol that blanks are written as
        vocabulary = Vocabulary.of(fst, batch)
        if (layout := _make_layout(analysis, window, batch, vocabulary)) is None:
            return None

        room = np.maximum(np.diff(batch.bounds) - layout.shortest, 0)
        counts = room if window.slides else np.minimum(room, 1)
        firsts = (batch.owners << 32) + batch.bounds[:-1]
        count = int(counts.sum())
        paths = np.empty(3 * count + 1024, np.uint64)
        _list_starts(firsts, counts, paths)
        pending = np.empty(1024, _NODE)
        pending[0] = (0, count, count, 0, 0, 1.0, fst.start, batch.scales[0], 0.0)
        labels = len(layout.classes) + len(layout.blanks)
        slots, children = np.zeros(labels, np.int64), np.empty(labels + 1, np.int64)
        scratch = _Scratch(paths, pending, np.empty(count, np.uint32), slots, children)
        walk = WindowWalk(scratch, vocabulary.outputs, batch, block_size)
        walk.loop = functools.partial(_advance, layout)
        return walk


def _make_layout(
    analysis: Analysis, window: Window, batch: Batch, vocabulary: Vocabulary
) -> _Layout | None:
    """None if the table is too large, or if two arcs that write alike both lead to more writing."""
    fst, (_, copies, blanks) = analysis.arrays, window
    blank_ids, kinds = np.unique(vocabulary.written[blanks], return_inverse=True)
    width = vocabulary.width + len(blank_ids)
    if 6 * fst.num_states * width > MAX_TABLE_CELLS:
        return None
    copying = Moves.of(fst, vocabulary, copies)
    columns = fst.sources, vocabulary.written, vocabulary.written, fst.targets, fst.weights
    moves = copying.plus(Moves(*columns).select(blanks)._replace(classes=vocabulary.width + kinds))
    ends = analysis.absorbing[moves.targets]
    onward, last = moves.select(~ends), moves.select(ends)
    if len(np.unique(onward.sources * np.int64(width) + onward.classes)) < len(onward.sources):
        return None
    steps = np.zeros((fst.num_states, width), _STEP)
    steps["state"] = NOWHERE
    steps["state"][onward.sources, onward.classes] = onward.targets
    steps["weight"][onward.sources, onward.classes] = onward.weights
    ending = last._replace(weights=last.weights * fst.finals[last.targets])
    steps["accept"] = ending.totals(fst.num_states, width)

    reached, shortest = np.arange(fst.num_states) == fst.start, 1
    while not reached[last.sources].any() and shortest < fst.num_states:
        reached[onward.targets[reached[onward.sources]]] = True
        shortest += 1
    labels, blank_ids = batch.labels.view(np.uint32), blank_ids.astype(np.int64)
    can_copy = np.isin(np.arange(fst.num_states), copying.sources)
    classes, copied = vocabulary.classes, vocabulary.copies
    return _Layout(labels, classes, copied, steps, blank_ids, can_copy, shortest)


@jit(_nrt=False)
def _list_starts(firsts: np.ndarray, counts: np.ndarray, paths: np.ndarray) -> None:
    for first, count in zip(firsts, counts):  # noqa: B905
        for index in range(count):
            paths[index] = first + index
        paths = paths[count:]


@inline
def _accept(group: np.ndarray, weight: float, block: Any, entries: int) -> np.int64:
    """Append a column that counts each input's paths, and return the new number of entries."""
    entry, owner, first = np.uint64(entries), group[0] >> _HIGH, 0
    for index in range(len(group)):
        following = group[index] >> _HIGH
        is_new = following != owner
        entry += np.uint64(is_new)
        first = index if is_new else first
        block.rows[entry], block.values[entry] = following, (index + 1 - first) * weight
        owner = following
    return np.int64(entry) + 1


@jit(_nrt=False)
def _advance(layout: Any, scratch: Any, block: Any, cursors: np.ndarray) -> int:
    cursor, slots, children, paths = cursors[0], scratch.slots, scratch.children, scratch.paths
    first_blank, blank_column = len(layout.classes), layout.steps.shape[1] - len(layout.blanks)
    while status_of(cursor) == GO_ON:
        node = scratch.pending[cursor.pending - 1]
        begin, end, top, depth = node.begin, node.end, node.top, node.depth
        state, weight, share = node.state, node.weight, node.share
        group = paths[begin:end]
        read = scratch.read[:0]
        if state != NOWHERE:
            if top + 2 * len(group) > len(paths):
                return NEEDS_PATHS
            if layout.copying[state] or depth >= layout.shortest:
                read = scratch.read[: len(group)]
                for index in range(len(group)):
                    read[index] = layout.labels[(group[index] & _LOW) + np.uint64(depth)]
        count = 0
        if len(read):
            count_labels(read, slots)
            count = labels_in_use(read, slots, children)
        if max(cursor.pending + count + len(layout.blanks), depth + 1) > len(scratch.pending):
            return NEEDS_NOTES

        entries = cursor.entries
        if node.accept != 0.0:
            entries = _accept(group, node.accept, block, entries)
        leave(cursor, block, depth, node.label, entries)
        cursor.steps += len(group)
        cursor.highest = max(cursor.highest, top)
        if state == NOWHERE:
            cursor.done += share
            continue

        # A blank's child shares this node's paths, less any that have run off their strings.
        alive = len(group) - slots[END_ID]
        for index in range(count):
            label = children[index]
            children[index] = np.int64(layout.copies[label]) << 32 | label
        for blank in range(len(layout.blanks) if alive else 0):
            children[count] = layout.blanks[blank] << 32 | first_blank + blank
            count += 1
        if 0 < alive < len(group) and len(layout.blanks):
            begin = top
            for index in range(len(group)):
                paths[top] = group[index]
                top += read[index] != END_ID
            end = top
        sort_prefix(children, count)
        first_child, total = cursor.pending, 0
        for index in range(count - 1, -1, -1):
            source = children[index] & 0xFFFFFFFF
            low, high, column = begin, end, blank_column + source - first_blank
            if source < first_blank:
                low, high, column = top, top + slots[source], np.int64(layout.classes[source])
                slots[source], top = low, high
            step = layout.steps[state, column]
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
        place(group, read, slots, paths)
        for index in range(count):
            slots[children[index] & 0xFFFFFFFF] = 0
    return status_of(cursor)
