"""The forward and backward passes over input ∘ T ∘ (the trie of the model's features).

A *path* here is partial: one way into a state of that product, with a count of the positions that
it has credited. Paths that meet are merged, so the cost is polynomial however many there are.
"""

from typing import Any, NamedTuple

import numpy as np

from wfst.interface import ANY_ID, EPSILON_ID, FIRST_SYMBOL_ID, SAME_ID, jit

NONE = -1
UNPROMPTED = -2  # what an arc of T reads if it reads nothing

PATH = np.dtype(
    [
        ("parent", np.int32),
        ("place", np.int32),  # the input's arc, if the step from the parent credits it
        ("node", np.int32),  # in the trie
        ("credited", np.int32),
        ("follower", np.int32),  # the next path in the same states of the input and of T
        ("rival", np.int32),  # the next of those that is at the same node
        ("merged", np.int32),  # the path that it was merged into, or else itself
        ("after_epsilon", np.bool_),  # T's ε arcs may not follow the input's (an ε filter)
        ("step", np.float64),  # the weight of the step from the parent
        ("forward", np.float64),
        ("backward", np.float64),  # the forward pass leaves here the weight of ending
    ],
    align=True,
)


class Layout(NamedTuple):
    """T, numbered so that arcs that read nothing lead upwards, with loops for the input's ε."""

    offsets: np.ndarray
    reads: np.ndarray  # a label of the inputs, ANY_ID, UNPROMPTED, or NONE if no input has it
    writes: np.ndarray  # a label of the trie, EPSILON_ID, SAME_ID, or NONE if no feature has it
    targets: np.ndarray
    weights: np.ndarray
    credits: np.ndarray
    absorbing: np.ndarray  # by state: all its arcs are loops that write nothing
    copies: np.ndarray  # by label of the inputs: the trie's label, or NONE


class Trie(NamedTuple):
    """Nodes in breadth-first order, so that siblings are adjacent and sorted by label."""

    first_children: np.ndarray
    labels: np.ndarray
    columns: np.ndarray  # each node's feature, or NONE


class Grid(NamedTuple):
    """One input, and two matrices with a row for each of its states and a column for each of T."""

    graph: Any
    labels: np.ndarray
    endings: np.ndarray  # the weight of ending there without writing more
    heads: np.ndarray  # the first of the paths that are there, which `follower` links


@jit(_nrt=False)
def add_tails(layout: Any, grid: Any) -> None:
    """To the endings, add the ways to read the rest of the input in an absorbing state."""
    graph, labels, endings, _ = grid
    for state in range(len(layout.absorbing)):
        if not layout.absorbing[state]:
            continue
        for at in range(len(endings) - 1, -1, -1):
            for place in range(graph.offsets[at], graph.offsets[at + 1]):
                rest = graph.weights[place] * endings[graph.targets[place], state]
                for arc in range(layout.offsets[state], layout.offsets[state + 1]):
                    read, label = layout.reads[arc], labels[place]
                    if read == label or (read == ANY_ID and label >= FIRST_SYMBOL_ID):
                        endings[at, state] += layout.weights[arc] * rest


@jit(_nrt=False)
def forward(
    layout: Any, trie: Any, grid: Any, slots: np.ndarray, paths: np.ndarray, used: int
) -> int:
    """Follow the first `used` paths, which the grid's heads lead to.

    Returns how many paths there are then, or NONE if they do not fit. `slots`, one for each node,
    are all NONE before and after.
    """
    graph, labels, endings, heads = grid
    for at in range(heads.shape[0]):
        for state in range(heads.shape[1]):
            waiting, kept = heads[at, state], NONE
            while waiting != NONE:
                path = paths[waiting]
                index, waiting, twin = waiting, path.follower, slots[path.node]
                while twin != NONE and (
                    paths[twin].credited != path.credited
                    or paths[twin].after_epsilon != path.after_epsilon
                ):
                    twin = paths[twin].rival
                if twin == NONE:
                    path.merged, path.backward = index, endings[at, state]
                    path.rival, slots[path.node] = slots[path.node], index
                    path.follower, kept = kept, index
                else:
                    path.merged, path.backward = twin, 0.0
                    paths[twin].forward += path.forward
            index = kept
            while index != NONE:
                slots[paths[index].node] = NONE
                index = paths[index].follower
            if kept == NONE or layout.absorbing[state]:
                continue

            # The place before the input's first arc stands for staying where it is.
            for place in range(graph.offsets[at] - 1, graph.offsets[at + 1]):
                label, onward, mass = UNPROMPTED, at, 1.0
                if place >= graph.offsets[at]:
                    label, onward, mass = labels[place], graph.targets[place], graph.weights[place]
                copy = layout.copies[label] if label >= FIRST_SYMBOL_ID else NONE
                for arc in range(layout.offsets[state], layout.offsets[state + 1]):
                    read, target = layout.reads[arc], layout.targets[arc]
                    if read != label and (read != ANY_ID or label < FIRST_SYMBOL_ID):
                        continue
                    written = copy if layout.writes[arc] == SAME_ID else layout.writes[arc]
                    credit = layout.credits[arc] or written == copy
                    index = NONE if written == NONE else kept
                    while index != NONE:
                        path = paths[index]
                        parent, index, node = index, path.follower, path.node
                        if label == UNPROMPTED and path.after_epsilon:
                            continue
                        if written != EPSILON_ID:
                            node, end = trie.first_children[node], trie.first_children[node + 1]
                            size = end - node
                            while size > 1:
                                half = size >> 1
                                node += half * (trie.labels[node + half] <= written)
                                size -= half
                            if size == 0 or trie.labels[node] != written:
                                continue
                        if used == len(paths):
                            return NONE
                        new = paths[used]
                        new.parent, new.place, new.node = parent, place if credit else NONE, node
                        new.credited = path.credited + credit
                        new.after_epsilon = label == EPSILON_ID
                        new.step = mass * layout.weights[arc]
                        new.forward = path.forward * new.step
                        new.follower, heads[onward, target] = heads[onward, target], used
                        used += 1
    return used


@jit(_nrt=False)
def backward(paths: np.ndarray, shares: np.ndarray) -> None:
    """Add to each arc of the input the weight of the paths that credit it.

    A path's children come after all that merge with it, so one sweep from the end will do.
    """
    for index in range(len(paths) - 1, -1, -1):
        path = paths[index]
        if path.parent != NONE:
            parent, flow = paths[path.parent], path.step * paths[path.merged].backward
            parent.backward += flow
            if path.place != NONE:
                shares[path.place] += parent.forward * flow
