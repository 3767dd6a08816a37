"""The smallest deterministic equivalent, by Hopcroft's partition refinement."""

import numpy as np

from ..construction import MAX_SIZE, check_limit
from ..fst import Fst
from ..hash_table import EMPTY, find_slot, new_table
from ..jit import jit
from ..semiring import Semiring
from ..symbols import EPSILON_ID, FIRST_SYMBOL_ID, SymbolTable
from .buffers import WORK_BUDGET
from .costs import in_log_domain, out_of_range
from .determinize import refuse_wildcards
from .normal_form import deterministic, first_string_weights
from .operands import common_semiring
from .push import quotients, reweighted
from .rounding import is_additive, rounded
from .structure import group_by, incoming_arcs
from .trim import keep_states

_BLOCK, _PLACE = range(2)  # of a state
_FIRST, _END, _UNMARKED = range(3)  # of a block, as places in the order of states
_NONE = -1


def minimize(fst: Fst, *, max_size: int = MAX_SIZE) -> Fst:
    """The equivalent deterministic machine with the fewest states, determinising if needed.

    Weights move only where states merge; float weights within about 1e-9 count as equal. Needs
    division and a commutative ⊗, but not a finite total. Takes O(arcs · log states) after
    `determinize`, whose errors pass through.

    Args:
        fst: A machine without wildcards. A transducer is treated as an acceptor of input:output
            pairs, so outputs stay where they are and it need not be functional.
        max_size: The limit for `determinize`.

    Example:
        >>> import wfst
        >>> words = wfst.from_nbest({"call home now": 1, "phone home now": 1})
        >>> words.num_states, wfst.minimize(words).num_states
        (7, 4)
    """
    semiring = common_semiring("minimize", fst)
    max_size = check_limit(max_size, "max_size")
    for feature in ("divide", "commutative"):
        semiring.require(feature, "minimize")
    refuse_wildcards(fst, "minimize")
    if fst.is_acceptor:
        return _merged(deterministic(fst, max_size))
    pairs, count = _numbered(fst._ilabels.astype(np.int64) << 32 | fst._olabels)
    silent = (fst._ilabels == EPSILON_ID) & (fst._olabels == EPSILON_ID)
    codes = np.where(silent, EPSILON_ID, FIRST_SYMBOL_ID + pairs)
    inputs, outputs = np.zeros((2, FIRST_SYMBOL_ID + count), np.int32)
    inputs[codes], outputs[codes] = fst._ilabels, fst._olabels
    encoded = fst._replace(ilabels=codes, olabels=codes, table=SymbolTable(range(count)))
    result = _merged(deterministic(encoded, max_size))
    codes = result._ilabels
    return result._replace(ilabels=inputs[codes], olabels=outputs[codes], table=fst._table)


def _merged(fst: Fst) -> Fst:
    """Send every arc to one representative of its target's class, making up the difference."""
    semiring = fst._semiring
    if not fst.num_states:
        return fst
    potentials = first_string_weights(fst)
    if out_of_range(semiring, potentials):
        return _merged(in_log_domain(fst, "minimize")).to_semiring(semiring)
    blocks = _equivalence_classes(reweighted(fst, potentials))
    states = np.arange(fst.num_states, dtype=np.int32)
    chosen = np.empty_like(states)
    chosen[blocks[::-1]] = states[::-1]  # the last write, and so the lowest state, stays
    chosen[blocks[fst._start]] = fst._start
    chosen = chosen[blocks]
    ratios = quotients(semiring, potentials, potentials[chosen])
    weights = semiring.times_arrays(fst._weights, ratios[fst._targets])
    semiring.check_result(weights, "minimize")
    return keep_states(
        fst._replace(targets=chosen[fst._targets], weights=weights), chosen == states
    )


def _equivalence_classes(fst: Fst) -> np.ndarray:
    """A class per state, taking each label with its weight as one letter."""
    weight_numbers, _ = _numbered_weights(fst._semiring, fst._weights)
    letters, num_letters = _numbered(weight_numbers.astype(np.int64) << 32 | fst._ilabels)
    initial, num_blocks = _numbered_weights(fst._semiring, fst._finals)
    bounds, order = group_by(initial, num_blocks)
    states = np.empty((fst.num_states, 2), np.int32)
    states[:, _BLOCK], states[order, _PLACE] = initial, np.arange(fst.num_states)
    blocks = np.empty((fst.num_states, 3), np.int32)
    blocks[:num_blocks] = np.column_stack([bounds[:-1], bounds[1:], bounds[:-1]])
    offsets, sources, arcs = incoming_arcs(fst)
    arrays = (
        offsets, sources, letters[arcs], order.astype(np.int32), states, blocks,
        np.full(num_letters, _NONE), np.empty(fst.num_arcs, np.int64),
        np.empty(num_letters, np.int32), np.empty(fst.num_states, np.int32),
    )  # fmt: skip
    splitter = 0
    while splitter < num_blocks < fst.num_states:
        splitter, num_blocks = _refine(*arrays, splitter, num_blocks)
    return states[:, _BLOCK]


def _numbered_weights(semiring: Semiring, weights: np.ndarray) -> tuple[np.ndarray, int]:
    if semiring.dtype == object:
        numbers: dict[object, int] = {}
        ids = [numbers.setdefault(weight, len(numbers)) for weight in weights]
        return np.array(ids, np.int32), len(numbers)
    keys = semiring.check_result(weights, "minimize").copy()
    _round_all(keys, is_additive(semiring))
    return _numbered(keys.view(np.int64))


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, int]:
    """Numbers from 0, equal where the keys are, and how many there are."""
    numbers, room = np.empty(len(keys), np.int32), 1 << 12
    while (count := _number(keys, new_table(room), numbers)) == _NONE:
        room = min(16 * room, len(keys))  # a small table stays in the cache, so try those first
    return numbers, count


@jit
def _round_all(weights: np.ndarray, additive: bool) -> None:
    for i in range(len(weights)):
        weights[i] = rounded(weights[i], additive) + 0.0  # adding 0 turns -0.0 into 0.0


@jit
def _number(keys: np.ndarray, table: np.ndarray, numbers: np.ndarray) -> int:
    count = 0
    for i in range(len(keys)):
        slot = find_slot(table, keys[i])
        if table[slot, 0] == EMPTY:
            if count == len(table) // 2:
                return _NONE
            table[slot, 0], table[slot, 1] = keys[i], count
            count += 1
        numbers[i] = table[slot, 1]
    return count


@jit
def _refine(
    offsets: np.ndarray,
    sources: np.ndarray,
    letters: np.ndarray,
    order: np.ndarray,
    states: np.ndarray,
    blocks: np.ndarray,
    latest: np.ndarray,
    previous: np.ndarray,
    seen_letters: np.ndarray,
    touched: np.ndarray,
    splitter: int,
    num_blocks: int,
) -> tuple[int, int]:
    """Split blocks by the arcs that enter each block in turn, until out of budget.

    The smaller half of a split becomes the new block, so an arc is used O(log states) times.
    """
    work = 0
    while splitter < num_blocks < len(order) and work < WORK_BUDGET:
        num_letters = 0
        for place in range(blocks[splitter, _FIRST], blocks[splitter, _END]):
            for arc in range(offsets[order[place]], offsets[order[place] + 1]):
                if latest[letters[arc]] == _NONE:
                    seen_letters[num_letters] = letters[arc]
                    num_letters += 1
                previous[arc], latest[letters[arc]] = latest[letters[arc]], arc
                work += 1
        for i in range(num_letters):
            arc, latest[seen_letters[i]] = latest[seen_letters[i]], _NONE
            num_touched = 0
            while arc != _NONE:  # mark each source by swapping it to the front of its block
                state, arc = sources[arc], previous[arc]
                block, place = states[state, _BLOCK], states[state, _PLACE]
                front = blocks[block, _UNMARKED]
                if front == blocks[block, _FIRST]:
                    touched[num_touched] = block
                    num_touched += 1
                order[place], states[order[front], _PLACE] = order[front], place
                order[front], states[state, _PLACE] = state, front
                blocks[block, _UNMARKED] += 1
            for j in range(num_touched):
                block = touched[j]
                first, end = blocks[block, _FIRST], blocks[block, _END]
                middle = blocks[block, _UNMARKED]
                if middle < end:
                    if middle - first <= end - middle:
                        blocks[block, _FIRST], end = middle, middle
                    else:
                        blocks[block, _END], first = middle, middle
                    blocks[num_blocks, _FIRST] = blocks[num_blocks, _UNMARKED] = first
                    blocks[num_blocks, _END] = end
                    for place in range(first, end):
                        states[order[place], _BLOCK] = num_blocks
                    num_blocks += 1
                blocks[block, _UNMARKED] = blocks[block, _FIRST]
        splitter += 1
    return splitter, num_blocks
