"""Composition: (A ∘ B)(x, y) = ⊕ over z of A(x, z) ⊗ B(z, y)."""

from typing import Any, Literal

import numpy as np

from ..allocation import INT32, new_arcs, new_columns
from ..construction import MAX_SIZE, check_limit
from ..errors import InputError
from ..fst import Fst
from ..jit import jit
from ..symbols import ANY_ID, EPSILON_ID, FIRST_SYMBOL_ID, SAME_ID, SymbolTable
from ..weighted_loop import times, weighted_loop
from .operands import check_alphabet_free_sum, common_semiring
from .pair_search import NO_FILTER, STATE_MASK, THREE_STATE, TWO_STATE, search_pairs, split_keys
from .structure import mark_ancestors
from .trim import take_arcs

_FILTERS = {"two_state": TWO_STATE, "three_state": THREE_STATE, None: NO_FILTER}
_FINE, _SUMS_A_WILDCARD, _SUSPECT_WEIGHT = 0, 1, 2


def compose(
    a: Fst,
    b: Fst,
    *,
    filter: Literal["two_state", "three_state"] | None = "two_state",
    keep_pairs: bool = False,
    max_size: int = MAX_SIZE,
) -> Fst:
    """Feed the output of one machine to another; also `a @ b`.

    The result weighs (x, y) as the ⊕ over all z of a(x, z) ⊗ b(z, y). Time is about linear in the
    untrimmed result, which has up to |a|·|b| arcs. Each machine keeps its arcs sorted for later
    compositions.

    Args:
        a: The machine that reads the input. Its semiring must be commutative.
        b: The machine that reads what `a` writes, in the same semiring.
        filter: How ε moves are paired. "two_state" and the classical "three_state" both keep one
            path per pair of paths. None keeps every interleaving of ε moves, which overcounts
            unless ⊕ is idempotent.
        keep_pairs: Have diagrams name each state (p, q), or (p, q, filter state) if the filter
            ever leaves its state 0.
        max_size: The most arcs that the result may have before it is trimmed.

    Returns:
        The composition, trimmed by structure alone: `Fst.trim` also drops arcs of weight zero.

    Raises:
        SizeLimitError: The result passed `max_size`.

    Example:
        >>> import wfst
        >>> to_french = wfst.string_map([("cat", "chat", 0.5)])
        >>> to_german = wfst.string_map([("chat", "Katze", 0.5)])
        >>> wfst.compose(to_french, to_german).apply("cat")
        [('Katze', 0.25)]
    """
    semiring = common_semiring("composition", a, b)
    semiring.require("commutative", "composition")
    if filter not in tuple(_FILTERS):
        raise InputError(f"filter must be 'two_state', 'three_state' or None, not {filter!r}")
    max_size = check_limit(max_size, "max_size")
    # The larger machine keeps its ids, and with them its sorted arcs.
    if a.num_arcs >= b.num_arcs:
        table, a_ids, b_ids = _shared_table(a._table, b._table)
    else:
        table, b_ids, a_ids = _shared_table(b._table, a._table)
    if a._start < 0 or b._start < 0:
        return Fst._empty(table, semiring)
    left, left_graph = sorted_operand(a, "_olabels", a_ids)
    right, right_graph = sorted_operand(b, "_ilabels", b_ids)

    start = a._start << 33 | b._start << 2
    keys, live, *graph, moves = search_pairs(
        left_graph, right_graph, start, len(table.labels), _FILTERS[filter], max_size
    )
    numbers = np.arange(len(keys), dtype=np.int32)
    mark_ancestors(graph[0], graph[1], live, numbers)
    if not live[0]:
        return Fst._empty(table, semiring)
    states, arcs = _number_live(*graph, live, numbers)
    if 2 * arcs > len(moves) > 1000 and moves.flags.owndata and semiring.dtype.kind == "f":
        # Fresh memory costs as much as the work, and `_fill` never writes ahead of its reading.
        ilabels, olabels = new_columns(arcs, INT32, INT32)
        columns = (ilabels, olabels, graph[1][:arcs], moves.view(float)[:arcs, 0])
    else:
        columns = new_arcs(arcs, semiring.dtype)
    arrays = (np.empty(states + 1, np.int64), *columns, np.empty(states, semiring.dtype))
    status = _fill(semiring, left, right, keys, *graph, moves, numbers, *arrays)
    if status & _SUMS_A_WILDCARD:
        check_alphabet_free_sum("composing an ANY output with an ANY input", semiring)
    if status & _SUSPECT_WEIGHT:
        for weights in arrays[-2:]:
            semiring.check_result(weights, "composition")
    names = _pair_names(a, b, keys[live]) if keep_pairs else None
    return Fst._trusted(*arrays, 0, table, semiring, names)


def _shared_table(
    kept: SymbolTable, other: SymbolTable
) -> tuple[SymbolTable, None, np.ndarray | None]:
    """One table for both, and each side's new ids: None where they stay as they are."""
    if kept is other or kept.symbols == other.symbols:
        return kept, None, None
    table, ids = kept.merged(other)
    return table, None, ids


def sorted_operand(
    fst: Fst, side: str, ids: np.ndarray | None = None
) -> tuple[tuple[Any, ...], ...]:
    """The arrays that `_fill` and that `search_pairs` read, with arcs sorted by one side."""
    if ids is not None:
        fst = fst._replace(ilabels=ids.take(fst._ilabels), olabels=ids.take(fst._olabels))
    if side not in fst._indexes:
        order = np.empty(fst.num_arcs, np.int64)
        moved = _sort_arcs(fst._offsets, getattr(fst, side), order)
        ordered = take_arcs(fst, order, fst._offsets) if moved else fst
        final = fst._semiring.is_nonzero(fst._finals)
        fst._indexes[side] = (
            (ordered._ilabels, ordered._olabels, ordered._weights, fst._finals),
            (fst._offsets, getattr(ordered, side), ordered._targets, final),
        )
    return fst._indexes[side]


def _pair_names(a: Fst, b: Fst, keys: np.ndarray) -> tuple[Any, ...]:
    filter_states, *columns = (column.tolist() for column in split_keys(keys))
    for side, names in enumerate((a._state_names, b._state_names)):
        if names:
            columns[side] = [names[state] for state in columns[side]]
    if any(filter_states):
        columns.append(filter_states)
    return tuple(zip(*columns, strict=True))


@jit
def _sort_arcs(offsets: np.ndarray, labels: np.ndarray, order: np.ndarray) -> bool:
    """Stable Shell sort of each state's arcs by label. Returns whether any arc moved."""
    moved = False
    for state in range(len(offsets) - 1):
        first, end = offsets[state], offsets[state + 1]
        for arc in range(first, end):
            order[arc] = np.int64(labels[arc]) << 32 | arc
        gap = 1
        while 9 * gap < end - first:
            gap = 3 * gap + 1
        while gap:
            for arc in range(first + gap, end):
                key, place = order[arc], arc
                while place - gap >= first and order[place - gap] > key:
                    order[place] = order[place - gap]
                    place -= gap
                    moved = True
                order[place] = key
            gap //= 3
        for arc in range(first, end):
            order[arc] &= 0xFFFFFFFF
    return moved


@jit
def _number_live(
    offsets: np.ndarray, targets: np.ndarray, live: np.ndarray, numbers: np.ndarray
) -> tuple[int, int]:
    """Number the live states, -1 for others. Returns how many states and arcs survive."""
    states = 0
    for state in range(len(live)):
        numbers[state] = states if live[state] else -1
        states += live[state]
    if states == len(live):
        return states, len(targets)
    arcs = 0
    for arc in range(len(targets)):
        arcs += live[targets[arc]]  # an arc into a live state leaves one
    return states, arcs


@weighted_loop
def _fill(
    ring: Any,
    left: tuple[np.ndarray, ...],
    right: tuple[np.ndarray, ...],
    keys: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    moves: np.ndarray,
    numbers: np.ndarray,
    new_offsets: np.ndarray,
    ilabels: np.ndarray,
    olabels: np.ndarray,
    new_targets: np.ndarray,
    weights: np.ndarray,
    finals: np.ndarray,
) -> int:
    """Give the live part of the product its labels and weights."""
    a_in, a_out, a_weights, a_finals = left
    b_in, b_out, b_weights, b_finals = right
    status, count, new_offsets[0] = _FINE, 0, 0
    for state in range(len(keys)):
        if numbers[state] < 0:
            continue
        # Unsigned indices spare the compiled code its tests for counting from the end.
        for arc in range(np.uint64(offsets[state]), np.uint64(offsets[state + 1])):
            target = numbers[np.uint32(targets[arc])]
            if target < 0:
                continue
            i, j = moves[arc, 0], moves[arc, 1]
            if j < 0:
                ilabel, olabel, weight = a_in[i], EPSILON_ID, a_weights[i]
            elif i < 0:
                ilabel, olabel, weight = EPSILON_ID, b_out[j], b_weights[j]
            else:
                m, n = np.uint32(i), np.uint32(j)
                ilabel, olabel, weight = a_in[m], b_out[n], times(ring, a_weights[m], b_weights[n])
                if min(a_out[m], b_in[n]) < FIRST_SYMBOL_ID:
                    # SAME passes on whatever the other side has in the middle.
                    ilabel = b_in[n] if ilabel == SAME_ID else ilabel
                    olabel = a_out[m] if olabel == SAME_ID else olabel
                    if a_out[m] == ANY_ID and b_in[n] == ANY_ID:
                        status |= _SUMS_A_WILDCARD
                if weight != weight or weight == np.inf or weight == -np.inf:
                    status |= _SUSPECT_WEIGHT
            at = np.uint64(count)
            ilabels[at], olabels[at], new_targets[at], weights[at] = ilabel, olabel, target, weight
            count += 1
        new_offsets[numbers[state] + 1] = count
        p, q = keys[state] >> 33, keys[state] >> 2 & STATE_MASK
        weight = finals[numbers[state]] = times(ring, a_finals[p], b_finals[q])
        infinite = weight == np.inf or weight == -np.inf
        if weight != weight or (infinite and a_finals[p] != weight != b_finals[q]):
            status |= _SUSPECT_WEIGHT
    return status
