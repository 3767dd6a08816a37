"""The forward and backward passes over input ∘ T ∘ (the trie of the model's features).

A token is one way into a state of that product, which also counts the positions credited so far.
Tokens that meet are merged before they go on, so the cost is polynomial however many paths exist.
"""

from typing import Any, NamedTuple

import numpy as np

from wfst.interface import ANY_ID, EPSILON_ID, FIRST_SYMBOL_ID, SAME_ID, jit

NONE = -1
UNPROMPTED = -2  # what an arc of T reads if it reads nothing

TOKEN = np.dtype(
    [
        ("parent", np.int32),
        ("place", np.int32),  # the input's arc, if the step from the parent credits it
        ("node", np.int32),  # in the trie
        ("credited", np.int32),
        ("follower", np.int32),  # the next token in the same states of the input and of T
        ("rival", np.int32),  # the next of those that is at the same node
        ("merged", np.int32),  # the token that goes on in its stead, which may be itself
        ("after_epsilon", np.bool_),  # T may not now move alone, or interleavings would count
        ("step", np.float64),  # the weight of the step from the parent
        ("forward", np.float64),
        ("backward", np.float64),  # the forward pass leaves here the weight of ending
    ],
    align=True,
)


class Machine(NamedTuple):
    """T, numbered so that unprompted arcs lead upwards, with a loop for the input's ε arcs."""

    offsets: np.ndarray
    reads: np.ndarray  # a label of the inputs, ANY_ID, UNPROMPTED, or NONE if no input has it
    writes: np.ndarray  # a label of the trie, EPSILON_ID, SAME_ID, or NONE if no feature has it
    targets: np.ndarray
    weights: np.ndarray
    credits: np.ndarray
    absorbing: np.ndarray  # by state: it only loops, in silence
    copies: np.ndarray  # by label of the inputs: the trie's label, or NONE


class Trie(NamedTuple):
    """Nodes in breadth-first order, so that siblings are adjacent and sorted by label."""

    first_children: np.ndarray
    labels: np.ndarray
    columns: np.ndarray  # each node's feature, or NONE


@jit(_nrt=False)
def add_tails(machine: Any, graph: Any, labels: np.ndarray, endings: np.ndarray) -> None:
    """To endings[input state, state], add the ways to read the rest in an absorbing state."""
    for state in range(len(machine.absorbing)):
        if not machine.absorbing[state]:
            continue
        for at in range(len(endings) - 1, -1, -1):
            for place in range(graph.offsets[at], graph.offsets[at + 1]):
                rest = graph.weights[place] * endings[graph.targets[place], state]
                for arc in range(machine.offsets[state], machine.offsets[state + 1]):
                    read, label = machine.reads[arc], labels[place]
                    if read == label or (read == ANY_ID and label >= FIRST_SYMBOL_ID):
                        endings[at, state] += machine.weights[arc] * rest


@jit(_nrt=False)
def forward(
    machine: Any,
    trie: Any,
    graph: Any,
    labels: np.ndarray,
    endings: np.ndarray,
    heads: np.ndarray,
    slots: np.ndarray,
    tokens: np.ndarray,
    used: int,
) -> int:
    """Follow the first `used` tokens, which hang from heads[input state, state].

    Returns how many tokens there are then, or NONE if they do not fit. `slots`, one for each node,
    are all NONE before and after.
    """
    for at in range(heads.shape[0]):
        for state in range(heads.shape[1]):
            waiting, kept = heads[at, state], NONE
            while waiting != NONE:
                token = tokens[waiting]
                index, waiting, twin = waiting, token.follower, slots[token.node]
                while twin != NONE and (
                    tokens[twin].credited != token.credited
                    or tokens[twin].after_epsilon != token.after_epsilon
                ):
                    twin = tokens[twin].rival
                if twin == NONE:
                    token.merged, token.backward = index, endings[at, state]
                    token.rival, slots[token.node] = slots[token.node], index
                    token.follower, kept = kept, index
                else:
                    token.merged, token.backward = twin, 0.0
                    tokens[twin].forward += token.forward
            index = kept
            while index != NONE:
                slots[tokens[index].node] = NONE
                index = tokens[index].follower
            if kept == NONE or machine.absorbing[state]:
                continue

            # The place before the input's first arc stands for staying where it is.
            for place in range(graph.offsets[at] - 1, graph.offsets[at + 1]):
                label, onward, mass = UNPROMPTED, at, 1.0
                if place >= graph.offsets[at]:
                    label, onward, mass = labels[place], graph.targets[place], graph.weights[place]
                copy = machine.copies[label] if label >= FIRST_SYMBOL_ID else NONE
                for arc in range(machine.offsets[state], machine.offsets[state + 1]):
                    read, target = machine.reads[arc], machine.targets[arc]
                    if read != label and (read != ANY_ID or label < FIRST_SYMBOL_ID):
                        continue
                    written = copy if machine.writes[arc] == SAME_ID else machine.writes[arc]
                    credit = machine.credits[arc] or written == copy
                    index = NONE if written == NONE else kept
                    while index != NONE:
                        token = tokens[index]
                        parent, index, node = index, token.follower, token.node
                        if label == UNPROMPTED and token.after_epsilon:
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
                        if used == len(tokens):
                            return NONE
                        new = tokens[used]
                        new.parent, new.place, new.node = parent, place if credit else NONE, node
                        new.credited = token.credited + credit
                        new.after_epsilon = label == EPSILON_ID
                        new.step = mass * machine.weights[arc]
                        new.forward = token.forward * new.step
                        new.follower, heads[onward, target] = heads[onward, target], used
                        used += 1
    return used


@jit(_nrt=False)
def backward(tokens: np.ndarray, shares: np.ndarray) -> None:
    """Add to each arc of the input the weight of the paths that credit it.

    A token's children come after all that merge with it, so one sweep from the end will do.
    """
    for index in range(len(tokens) - 1, -1, -1):
        token = tokens[index]
        if token.parent != NONE:
            parent, flow = tokens[token.parent], token.step * tokens[token.merged].backward
            parent.backward += flow
            if token.place != NONE:
                shares[token.place] += parent.forward * flow
