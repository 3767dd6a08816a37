"""T ∘ T⁻¹ in the form that makes the cheapest recurrence."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from wfst import REAL, Fst, SizeLimitError
from wfst.interface import ANY_ID, EPSILON_ID, SAME_ID, Arrays

from ...runtime.errors import InputError, Parameter

MAX_ARCS = 1_000_000

_Arc = tuple[int, int, float]  # input label, target, weight
_Outputs = dict[int, list[_Arc]]  # the arcs of one state, by output label


def square(transducer: Arrays, readable: np.ndarray) -> Fst:
    """T ∘ T⁻¹, without the arcs that name a label which is not `readable` (a mask over ids).

    Between two outputs, y makes its silent moves, an ε:ε arc changes phase, and x makes its own.
    The filters of `compose` avoid that arc by repeating every writing arc in both phases, which
    doubles the recurrence and the values that it must keep from row to row.
    """
    if transducer.num_states == 0:
        return transducer.to_fst()
    silent, writing = _arcs_by_output(transducer)
    numbers: dict[tuple[int, int, bool], int] = {}
    states: list[tuple[int, int, bool]] = []
    arcs: list[tuple[int, int, int, int, float]] = []

    def number(p: int, q: int, y_moves: bool) -> int:
        state = (p, q, y_moves and bool(silent[q]))
        if state not in numbers:
            numbers[state] = len(states)
            states.append(state)
        return numbers[state]

    def moves(p: int, q: int, y_moves: bool) -> Iterator[tuple[int, int, float, int, int, bool]]:
        if y_moves:
            yield from ((EPSILON_ID, b, w, p, after, True) for b, after, w in silent[q])
            yield EPSILON_ID, EPSILON_ID, 1.0, p, q, False
        else:
            yield from ((a, EPSILON_ID, w, after, q, False) for a, after, w in silent[p])
            yield from ((*move, True) for move in _joint_moves(writing[p], writing[q]))

    number(transducer.start, transducer.start, True)
    allowed = readable.tolist()
    for source, state in enumerate(states):  # grows meanwhile
        for a, b, weight, p, q, y_moves in moves(*state):
            if allowed[a] and allowed[b]:
                arcs.append((source, number(p, q, y_moves), a, b, weight))
            if len(arcs) > MAX_ARCS:
                raise SizeLimitError(
                    f"T ∘ T⁻¹ has over {MAX_ARCS:,} arcs, too many for the pairwise route; "
                    "minimise T, or use ",
                    Parameter("route", "features"),
                )
    ends = transducer.finals.tolist()
    finals = np.array([0.0 if y_moves else ends[p] * ends[q] for p, q, y_moves in states])
    columns = np.array(arcs, float).reshape(-1, 5).T
    if not (np.isfinite(columns).all() and np.isfinite(finals).all()):
        raise InputError("a weight of T ∘ T⁻¹ overflows float64; give T smaller weights")
    ids, weights = columns[:4].astype(np.int32), columns[4].copy()
    return Arrays._make([*ids, weights, finals, 0, transducer.table, REAL]).to_fst()


def _arcs_by_output(fst: Arrays) -> tuple[list[list[_Arc]], list[_Outputs]]:
    writing: list[_Outputs] = [defaultdict(list) for _ in range(fst.num_states)]
    columns = (fst.sources, fst.olabels, fst.ilabels, fst.targets, fst.weights)
    for source, written, read, target, weight in zip(*(c.tolist() for c in columns), strict=True):
        writing[source][written].append((read, target, weight))
    return [outputs.pop(EPSILON_ID, []) for outputs in writing], writing


def _joint_moves(left: _Outputs, right: _Outputs) -> Iterator[tuple[int, int, float, int, int]]:
    """What x and y read, the weight and both targets, for arcs that can write the same symbol."""
    wildcards = (ANY_ID, SAME_ID)
    for z, left_arcs in left.items():
        for other in list(right) if z in wildcards else [z, *wildcards]:
            if other not in right:
                continue
            if z == other == ANY_ID:
                raise InputError(
                    "T writes ANY symbol, so T ∘ T⁻¹ depends on how many there are; give the "
                    "kernel an alphabet"
                )
            for a, p, v in left_arcs:
                for b, q, w in right[other]:
                    # A copying arc reads whatever the other arc writes.
                    yield other if a == SAME_ID else a, z if b == SAME_ID else b, v * w, p, q
