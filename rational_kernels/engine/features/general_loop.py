"""The compiled loop of the general walk, where a path is (input state, state of T, weight).

A visit to a node first *sweeps*: it follows T's silent arcs, in the inputs' topological order, and
merges paths that meet. The layout's tails give the weight of finishing a path.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from wfst.interface import EPSILON_ID, jit

from .layout import ACCEPTS, COPY, NO_TAIL, SWEEPS, UNPROMPTED, WRITES, plus
from .radix import count_labels, labels_in_use, place, sort_prefix
from .trie_walk import GO_ON, NEEDS_NOTES, NEEDS_PATHS, NODE_FIELDS, inline, leave, status_of

PATH = np.dtype([("at", np.uint32), ("state", np.uint32), ("weight", np.float64)], align=True)
WAITING = np.dtype([("next", np.uint32), ("state", np.uint32), ("weight", np.float64)], align=True)
NODE = np.dtype(NODE_FIELDS, align=True)
trailing_zeros: Any = numbers.trailing_zeros


class InputArcs(NamedTuple):
    labels: np.ndarray  # uint32[arcs]
    owners: np.ndarray  # uint32[states]: the input that each state belongs to


class Scratch(NamedTuple):
    paths: np.ndarray  # PATH; a stack, with the next node's group on top
    made: np.ndarray  # PATH: what the writing arcs make of a group, before it is dealt out
    written: np.ndarray  # uint32: the label that each of those wrote
    pending: np.ndarray  # NODE
    waiting: np.ndarray  # WAITING: linked lists of the paths that a sweep has yet to reach
    # All zero between nodes.
    heads: np.ndarray  # uint32[input states]: the start of each list
    occupied: np.ndarray  # int64: a bit for each input state whose list is not empty
    places: np.ndarray  # int64[states of T]: the path there at the current position
    slots: np.ndarray  # int64[output labels]: a child's size, and then where its next path goes
    children: np.ndarray  # int64[output labels]: the labels whose slots are in use


@inline
def _arcs_from(graph: Any, at: int) -> tuple[np.uint64, np.uint64]:
    if graph is None:
        return np.uint64(at), np.uint64(at) + np.uint64(1)
    return np.uint64(graph.offsets[at]), np.uint64(graph.offsets[at + 1])


@inline
def _follow(graph: Any, arc: int, weight: float) -> tuple[np.uint32, float]:
    if graph is None:
        return np.uint32(arc + np.uint64(1)), weight
    return np.uint32(graph.targets[arc]), weight * graph.weights[arc]


@inline
def _wait(scratch: Any, links: int, at: int, state: int, weight: float) -> int:
    """Leave a path for the sweep to reach, and return the new number of links in use."""
    head = scratch.heads[at]
    last = scratch.waiting[head]  # most of a lattice's merging arcs meet the latest to arrive
    if head and last.state == state:
        last.weight = plus(last.weight, weight)
        return links
    entry = scratch.waiting[links + 1]
    entry.next, entry.state, entry.weight = head, state, weight
    scratch.heads[at] = links + 1
    scratch.occupied[at >> 6] |= 1 << (np.int64(at) & 63)
    return links + 1


@inline
def _sweep(layout: Any, inputs: Any, graph: Any, scratch: Any, begin: int, end: int) -> int:
    """Close the paths under silent arcs, merging equal ones, into a new group that starts at `end`.

    Returns where that group ends, or minus the status that asks for more room.
    """
    paths, top, seed = scratch.paths, end, begin
    while seed < end:
        owner, word = inputs.owners[paths[seed].at], np.int64(len(scratch.occupied))
        links = reached = 0
        while seed < end and inputs.owners[paths[seed].at] == owner:
            path = paths[seed]
            seed += 1
            if not layout.needs[path.state] & SWEEPS:
                if top == len(paths):
                    return -NEEDS_PATHS
                paths[top] = path
                top += 1
                continue
            if links + 1 == len(scratch.waiting):
                return -NEEDS_NOTES
            links = _wait(scratch, links, path.at, path.state, path.weight)
            word = min(word, np.int64(path.at) >> 6)
        while reached < links:
            while scratch.occupied[word] == 0:
                word += 1
            bits = scratch.occupied[word]
            scratch.occupied[word] = bits & (bits - 1)
            at = np.uint32(64 * word + trailing_zeros(bits))
            first, link = top, scratch.heads[at]
            scratch.heads[at] = 0
            while link:
                entry = scratch.waiting[link]
                link, reached = entry.next, reached + 1
                met = scratch.places[entry.state]
                if met:
                    paths[met].weight = plus(paths[met].weight, entry.weight)
                    continue
                if top == len(paths):
                    return -NEEDS_PATHS
                paths[top].at, paths[top].state, paths[top].weight = at, entry.state, entry.weight
                scratch.places[entry.state] = top
                top += 1
            low, high = _arcs_from(graph, at)
            for index in range(first, top):
                state = paths[index].state
                scratch.places[state] = 0
                for arc in range(low, high):
                    kind = layout.classes[inputs.labels[arc]]
                    target, weight = _follow(graph, arc, paths[index].weight)
                    for move in range(layout.silent[state, kind], layout.silent[state, kind + 1]):
                        product = weight * layout.arcs[move].weight
                        if product != 0.0:  # a decay that has underflowed ends the sweep
                            if links + 1 == len(scratch.waiting):
                                return -NEEDS_NOTES
                            links = _wait(scratch, links, target, layout.arcs[move].target, product)
    return top


@inline
def _make(scratch: Any, count: int, label: int, at: int, state: int, weight: float) -> int:
    if count < len(scratch.made):
        path = scratch.made[np.uint64(count)]
        path.at, path.state, path.weight = at, state, weight
        scratch.written[np.uint64(count)] = label
    return count + 1


@inline
def _write(layout: Any, inputs: Any, graph: Any, scratch: Any, group: np.ndarray) -> int:
    """Follow the writing arcs. Returns how many paths that makes, even if they do not all fit."""
    count = 0
    for index in range(len(group)):
        at, state, weight = group[index].at, group[index].state, group[index].weight
        if not layout.needs[state] & WRITES:
            continue
        if layout.has_unprompted:
            for move in range(
                layout.writing[state, UNPROMPTED], layout.writing[state, UNPROMPTED + 1]
            ):
                step = layout.arcs[move]
                count = _make(scratch, count, step.output, at, step.target, weight * step.weight)
        low, high = _arcs_from(graph, at)
        moves = layout.writing[state]
        for arc in range(low, high):
            label = inputs.labels[arc]
            if label == EPSILON_ID:
                continue
            kind = layout.classes[label]
            target, carried = _follow(graph, arc, weight)
            for move in range(moves[kind], moves[kind + 1]):
                step = layout.arcs[move]
                output = layout.copies[label] if step.output == COPY else step.output
                count = _make(scratch, count, output, target, step.target, carried * step.weight)
    return count


@inline
def _accept(layout: Any, inputs: Any, block: Any, entries: int, group: np.ndarray) -> int:
    """Append the node's column, and return the new number of entries."""
    total = 0.0
    for index in range(len(group)):
        path, owner = group[index], inputs.owners[group[index].at]
        if layout.needs[path.state] & ACCEPTS:
            tail = layout.tail_of[path.state]
            rest = 1.0 if tail == NO_TAIL else layout.tails[tail, path.at]
            total = plus(total, path.weight * layout.finals[path.state] * rest)
        if index + 1 == len(group) or inputs.owners[group[index + 1].at] != owner:
            if total != 0.0:
                block.rows[entries], block.values[entries] = owner, total
                entries += 1
            total = 0.0
    return entries


@inline
def _needs(layout: Any, scratch: Any, begin: int, end: int) -> int:
    needs = 0
    for index in range(np.uint64(begin), np.uint64(end)):
        needs |= layout.needs[scratch.paths[index].state]
    return needs


@jit(_nrt=False)
def advance(
    layout: Any, inputs: Any, graph: Any, scratch: Any, block: Any, cursors: np.ndarray
) -> int:
    cursor = cursors[0]
    while status_of(cursor) == GO_ON:
        node = scratch.pending[cursor.pending - 1]
        begin, end, depth, share = node.begin, node.end, node.depth, node.share
        needs = _needs(layout, scratch, begin, end)
        if needs & SWEEPS:
            begin, end = end, _sweep(layout, inputs, graph, scratch, begin, end)
            if end < 0:
                return -end
            needs = ACCEPTS | WRITES
        group = scratch.paths[begin:end]
        made = _write(layout, inputs, graph, scratch, group) if needs & WRITES else 0
        if end + made > len(scratch.paths):
            return NEEDS_PATHS
        written = scratch.written[:made]
        count_labels(written, scratch.slots)
        children = labels_in_use(written, scratch.slots, scratch.children)
        if max(cursor.pending + children, depth + 1) > len(scratch.pending):
            return NEEDS_NOTES

        entries = cursor.entries
        if needs & ACCEPTS:
            entries = _accept(layout, inputs, block, entries, group)
        leave(cursor, block, depth, node.label, entries)
        cursor.steps += end - node.begin + made
        cursor.highest = max(cursor.highest, end + made)
        if children == 0:
            cursor.done += share
            continue

        sort_prefix(scratch.children, children)
        top = end
        for child in range(children - 1, -1, -1):
            label = scratch.children[child]
            size = scratch.slots[label]
            node = scratch.pending[cursor.pending]
            node.begin, node.end, node.depth, node.label = top, top + size, depth + 1, label
            node.top, node.share = top + size, share * size / made
            scratch.slots[label] = top
            top += size
            cursor.pending += 1
        place(scratch.made, written, scratch.slots, scratch.paths)
        for child in range(children):
            scratch.slots[scratch.children[child]] = 0
    return status_of(cursor)
