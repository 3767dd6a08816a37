"""Remove one acceptor's strings from another."""

import numpy as np

from ..construction import MAX_SIZE, check_limit
from ..errors import InputError, SizeLimitError
from ..fst import Fst
from ..hash_table import EMPTY, find_slot, grown_table, new_table
from ..jit import jit
from ..semiring import BOOLEAN
from ..symbols import EPSILON_ID
from .buffers import WORK_BUDGET, grown
from .determinize import refuse_wildcards
from .normal_form import deterministic
from .operands import common_semiring


def difference(a: Fst, b: Fst, *, max_size: int = MAX_SIZE) -> Fst:
    """The acceptor that gives `a`'s weight to the strings for which `b` has no accepting path.

    The complement of `b` is never built, so the time is that of determinising `b` plus the size of
    the result.

    Args:
        a: An acceptor without wildcards.
        b: An acceptor, taken only as a set of strings. It may be nondeterministic, in any
            semiring, and hold wildcards.
        max_size: The limit on the size of the determinised `b`, and on that of the result.

    Raises:
        SizeLimitError: Either passed `max_size`.

    Example:
        >>> import wfst
        >>> rest = wfst.difference(wfst.regex("cat|cow|dog"), wfst.regex("c.*"))
        >>> ["".join(path.input) for path in wfst.paths(rest)]
        ['dog']
    """
    max_size = check_limit(max_size, "max_size")
    for fst in (a, b):
        common_semiring("difference", fst)
        if not fst.is_acceptor:
            raise InputError("difference takes acceptors, not a transducer; project it first")
    refuse_wildcards(a, "difference")
    table, ids = a._table.merged(b._table)
    if not a.num_states:
        return a
    labels = ids[b._ilabels]
    arcs, finals = ((~b._semiring.is_zero(w)).astype(float) for w in (b._weights, b._finals))
    b = b._replace(
        ilabels=labels, olabels=labels, weights=arcs, finals=finals, table=table, semiring=BOOLEAN
    )
    if b.has_wildcards:
        b = b.expand(a.symbols)
        table, ids = table.merged(b._table)
        labels = ids[b._ilabels]
        b = b._replace(ilabels=labels, olabels=labels, table=table)
    return _product(a, deterministic(b, max_size), max_size).trim()


def _product(a: Fst, b: Fst, max_size: int) -> Fst:
    """Pair the states of `a` with those of the deterministic `b`, or with its dead state."""
    dead, room = b.num_states, int(np.diff(a._offsets).max()) + 1
    moves = new_table(b.num_arcs)
    _index_moves(b._sources(), b._ilabels, b._targets, moves)
    pairs = np.array([[a._start, b._start if dead else dead]], np.int32)
    numbers, offsets = new_table(1), np.zeros(1, np.int64)
    key = int(pairs[0, 0]) << 32 | int(pairs[0, 1])
    numbers[find_slot(numbers, key)] = key, 0
    arcs, targets = np.empty(a.num_arcs, np.int64), np.empty(a.num_arcs, np.int32)
    done, found = 0, 1
    while done < found:
        pairs = grown(pairs, max(found + room, a.num_states))
        offsets, numbers = grown(offsets, len(pairs) + 1), grown_table(numbers, len(pairs))
        arcs, targets = grown(arcs, offsets[done] + room), grown(targets, offsets[done] + room)
        done, found = _pair_up(
            a._offsets, a._ilabels, a._targets, moves, dead,
            numbers, pairs, offsets, arcs, targets, done, found,
        )  # fmt: skip
        if offsets[done] > max_size:
            raise SizeLimitError(
                f"the difference has more than max_size={max_size:,} arcs; raise max_size"
            )
    arcs = arcs[: offsets[found]]
    labels, finals = a._ilabels.take(arcs), a._finals.take(pairs[:found, 0])
    finals[np.append(b._finals, 0.0).take(pairs[:found, 1]) != 0] = a._semiring.zeros(1)
    return Fst._trusted(
        offsets[: found + 1].copy(), labels, labels, targets[: len(arcs)].copy(),
        a._weights.take(arcs), finals, 0, a._table, a._semiring,
    )  # fmt: skip


@jit
def _index_moves(
    sources: np.ndarray, labels: np.ndarray, targets: np.ndarray, moves: np.ndarray
) -> None:
    for arc in range(len(sources)):
        key = np.int64(sources[arc]) << 32 | labels[arc]
        slot = find_slot(moves, key)
        moves[slot, 0], moves[slot, 1] = key, targets[arc]


@jit
def _pair_up(
    offsets: np.ndarray,
    labels: np.ndarray,
    targets: np.ndarray,
    moves: np.ndarray,
    dead: int,
    numbers: np.ndarray,
    pairs: np.ndarray,
    new_offsets: np.ndarray,
    arcs: np.ndarray,
    new_targets: np.ndarray,
    done: int,
    found: int,
) -> tuple[int, int]:
    used = new_offsets[done]
    stop = used + WORK_BUDGET
    while done < found and used < stop:
        p, q = pairs[done, 0], np.int64(pairs[done, 1])
        fan_out = offsets[p + 1] - offsets[p]
        if used + fan_out > len(arcs) or found + fan_out > len(pairs):
            break
        for arc in range(offsets[p], offsets[p + 1]):
            next_q = q
            if q != dead and labels[arc] != EPSILON_ID:
                slot = find_slot(moves, q << 32 | labels[arc])
                next_q = np.int64(dead if moves[slot, 0] == EMPTY else moves[slot, 1])
            key = np.int64(targets[arc]) << 32 | next_q
            slot = find_slot(numbers, key)
            if numbers[slot, 0] == EMPTY:
                numbers[slot, 0], numbers[slot, 1] = key, found
                pairs[found, 0], pairs[found, 1] = targets[arc], next_q
                found += 1
            arcs[used], new_targets[used] = arc, numbers[slot, 1]
            used += 1
        done += 1
        new_offsets[done] = used
    return done, found
