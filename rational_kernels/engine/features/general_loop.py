"""The compiled loop of the general walk, whose tokens are (input state, state of T, weight).

A visit first follows T's silent arcs, in the inputs' topological order, merging tokens that meet.
That is the forward pass; the plan's tails are the backward one.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from wfst.interface import EPSILON_ID, jit

from .layout import ACCEPTS, COPY, NO_TAIL, SWEEPS, UNPROMPTED, WRITES
from .radix import count_labels, labels_in_use, place, sort_prefix
from .trie_walk import GO_ON, NEEDS_NOTES, NEEDS_TOKENS, NODE_FIELDS, inline, leave, status_of

TOKEN = np.dtype([("at", np.uint32), ("state", np.uint32), ("weight", np.float64)], align=True)
WAITING = np.dtype([("next", np.uint32), ("state", np.uint32), ("weight", np.float64)], align=True)
NODE = np.dtype(NODE_FIELDS, align=True)
trailing_zeros: Any = numbers.trailing_zeros


class Inputs(NamedTuple):
    labels: np.ndarray  # uint32[arcs]
    owners: np.ndarray  # uint32[states]: the input that each state belongs to


class Scratch(NamedTuple):
    tokens: np.ndarray  # TOKEN; a stack, with the next node's run on top
    made: np.ndarray  # TOKEN: what the writing arcs make of a run, before it is dealt out
    written: np.ndarray  # uint32: the label that each of those wrote
    pending: np.ndarray  # NODE
    waiting: np.ndarray  # WAITING: linked lists of the tokens that a sweep has yet to reach
    # All zero between nodes.
    heads: np.ndarray  # uint32[input states]: the start of each list
    occupied: np.ndarray  # int64: a bit for each input state whose list is not empty
    places: np.ndarray  # int64[states of T]: where a state's token went at the current position
    slots: np.ndarray  # int64[output labels]: a child's size, and then where its next token goes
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
    """Leave a token for the sweep to reach, and return the new number of links in use."""
    head = scratch.heads[at]
    if head and scratch.waiting[head].state == state:  # as for most of a lattice's merging arcs
        scratch.waiting[head].weight += weight
        return links
    entry = scratch.waiting[links + 1]
    entry.next, entry.state, entry.weight = head, state, weight
    scratch.heads[at] = links + 1
    scratch.occupied[at >> 6] |= 1 << (np.int64(at) & 63)
    return links + 1


@inline
def _sweep(plan: Any, inputs: Any, graph: Any, scratch: Any, begin: int, end: int) -> int:
    """Close the tokens under silent arcs, merging equal ones, into a new run that starts at `end`.

    Returns where that run ends, or minus the status that asks for more room.
    """
    tokens, top, seed = scratch.tokens, end, begin
    while seed < end:
        owner, word = inputs.owners[tokens[seed].at], np.int64(len(scratch.occupied))
        links = reached = 0
        while seed < end and inputs.owners[tokens[seed].at] == owner:
            token = tokens[seed]
            seed += 1
            if not plan.needs[token.state] & SWEEPS:
                if top == len(tokens):
                    return -NEEDS_TOKENS
                tokens[top] = token
                top += 1
                continue
            if links + 1 == len(scratch.waiting):
                return -NEEDS_NOTES
            links = _wait(scratch, links, token.at, token.state, token.weight)
            word = min(word, np.int64(token.at) >> 6)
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
                if scratch.places[entry.state]:
                    tokens[scratch.places[entry.state]].weight += entry.weight
                    continue
                if top == len(tokens):
                    return -NEEDS_TOKENS
                tokens[top].at, tokens[top].state, tokens[top].weight = (
                    at,
                    entry.state,
                    entry.weight,
                )
                scratch.places[entry.state] = top
                top += 1
            low, high = _arcs_from(graph, at)
            for index in range(first, top):
                state = tokens[index].state
                scratch.places[state] = 0
                for arc in range(low, high):
                    kind = plan.classes[inputs.labels[arc]]
                    target, weight = _follow(graph, arc, tokens[index].weight)
                    for move in range(plan.silent[state, kind], plan.silent[state, kind + 1]):
                        product = weight * plan.arcs[move].weight
                        if product != 0.0:  # a decay that has underflowed ends the sweep
                            if links + 1 == len(scratch.waiting):
                                return -NEEDS_NOTES
                            links = _wait(scratch, links, target, plan.arcs[move].target, product)
    return top


@inline
def _make(scratch: Any, count: int, label: int, at: int, state: int, weight: float) -> int:
    if count < len(scratch.made):
        token = scratch.made[np.uint64(count)]
        token.at, token.state, token.weight = at, state, weight
        scratch.written[np.uint64(count)] = label
    return count + 1


@inline
def _write(plan: Any, inputs: Any, graph: Any, scratch: Any, run: np.ndarray) -> int:
    """Follow the writing arcs. Returns how many tokens that makes, even if they do not all fit."""
    count = 0
    for index in range(len(run)):
        at, state, weight = run[index].at, run[index].state, run[index].weight
        if not plan.needs[state] & WRITES:
            continue
        if plan.has_unprompted:
            for move in range(plan.writing[state, UNPROMPTED], plan.writing[state, UNPROMPTED + 1]):
                step = plan.arcs[move]
                count = _make(scratch, count, step.output, at, step.target, weight * step.weight)
        low, high = _arcs_from(graph, at)
        moves = plan.writing[state]
        for arc in range(low, high):
            label = inputs.labels[arc]
            if label == EPSILON_ID:
                continue
            kind = plan.classes[label]
            target, carried = _follow(graph, arc, weight)
            for move in range(moves[kind], moves[kind + 1]):
                step = plan.arcs[move]
                output = plan.copies[label] if step.output == COPY else step.output
                count = _make(scratch, count, output, target, step.target, carried * step.weight)
    return count


@inline
def _accept(plan: Any, inputs: Any, block: Any, entries: int, run: np.ndarray) -> int:
    """Append the node's column, and return the new number of entries."""
    total = 0.0
    for index in range(len(run)):
        token, owner = run[index], inputs.owners[run[index].at]
        if plan.needs[token.state] & ACCEPTS:
            tail = plan.tail_of[token.state]
            rest = 1.0 if tail == NO_TAIL else plan.tails[tail, token.at]
            total += token.weight * plan.finals[token.state] * rest
        is_last = index + 1 == len(run) or inputs.owners[run[index + 1].at] != owner
        if is_last and total != 0.0:  # a sum that cancels is no feature
            block.rows[entries], block.values[entries] = owner, total
            entries, total = entries + 1, 0.0
    return entries


@inline
def _needs(plan: Any, scratch: Any, begin: int, end: int) -> int:
    needs = 0
    for index in range(np.uint64(begin), np.uint64(end)):
        needs |= plan.needs[scratch.tokens[index].state]
    return needs


@jit(_nrt=False)
def advance(
    plan: Any,
    inputs: Any,
    graph: Any,
    scratch: Any,
    block: Any,
    cursors: np.ndarray,
    block_size: int,
    step_limit: int,
) -> int:
    cursor = cursors[0]
    while status_of(cursor, block_size, step_limit) == GO_ON:
        node = scratch.pending[cursor.pending - 1]
        begin, end, depth, share = node.begin, node.end, node.depth, node.share
        needs = _needs(plan, scratch, begin, end)
        if needs & SWEEPS:
            begin, end = end, _sweep(plan, inputs, graph, scratch, begin, end)
            if end < 0:
                return -end
            needs = ACCEPTS | WRITES
        run = scratch.tokens[begin:end]
        made = _write(plan, inputs, graph, scratch, run) if needs & WRITES else 0
        if end + made > len(scratch.tokens):
            return NEEDS_TOKENS
        written = scratch.written[:made]
        count_labels(written, scratch.slots)
        children = labels_in_use(written, scratch.slots, scratch.children)
        if max(cursor.pending + children, depth + 1) > len(scratch.pending):
            return NEEDS_NOTES

        entries = cursor.entries
        if needs & ACCEPTS:
            entries = _accept(plan, inputs, block, entries, run)
        leave(cursor, block, depth, node.label, entries)
        cursor.steps += end - node.begin + made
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
        place(scratch.made, written, scratch.slots, scratch.tokens)
        for child in range(children):
            scratch.slots[scratch.children[child]] = 0
    return status_of(cursor, block_size, step_limit)
