"""Union, concatenation, closure and reversal. Each joins machines with ε arcs, in linear time."""

from collections.abc import Sequence

import numpy as np

from ..construction import offsets_of
from ..fst import Fst
from ..symbols import EPSILON_ID, SymbolTable
from .operands import common_semiring
from .structure import incoming_arcs


def union(first: Fst, /, *others: Fst) -> Fst:
    """The ⊕ of the machines' weights for each pair of strings; also `a | b`."""
    semiring = common_semiring("union", first, *others)
    joined, starts = _side_by_side([_one_state(first), first, *others])
    targets = starts[1:][starts[1:] >= 0]
    ones = semiring.full(len(targets), semiring.one)
    return _with_epsilons(joined, np.zeros(len(targets), np.int64), targets, ones)


def concatenate(first: Fst, /, *others: Fst) -> Fst:
    """The machines one after another, summed over all ways to split the strings; also `a + b`."""
    semiring = common_semiring("concatenation", first, *others)
    machines = [first, *others]
    joined, starts = _side_by_side(machines)
    if starts.min() < 0:
        return Fst._empty(joined._table, semiring)
    ends = np.cumsum([machine.num_states for machine in machines])
    sources = np.flatnonzero(
        semiring.is_nonzero(joined._finals[: ends[-1] - machines[-1].num_states])
    )
    targets = starts[np.searchsorted(ends, sources, side="right") + 1]
    finals = joined._finals.copy()
    finals[sources] = semiring.zeros(1)
    return _with_epsilons(joined._replace(finals=finals), sources, targets, joined._finals[sources])


def closure(fst: Fst) -> Fst:
    """Any number of repetitions: a new state, the only final one, that each one returns to."""
    semiring, hub = fst._semiring, fst.num_states
    sources = np.flatnonzero(semiring.is_nonzero(fst._finals))
    finals = semiring.zeros(hub + 1)
    finals[hub] = semiring.one
    if not hub:
        return _one_state(fst)._replace(finals=finals)
    offsets = np.append(fst._offsets, fst.num_arcs)
    return _with_epsilons(
        fst._replace(offsets=offsets, finals=finals, start=hub, state_names=None),
        np.append(sources, hub),
        np.append(np.full(len(sources), hub), fst._start),
        np.append(fst._finals[sources], finals[hub:]),
    )


def reverse(fst: Fst) -> Fst:
    """Every arc turned round, and a new last state that starts with the final weights."""
    semiring, states = fst._semiring, fst.num_states
    semiring.require("commutative", "reversal")
    if not states:
        return fst
    offsets, sources, arcs = incoming_arcs(fst)
    ends = np.flatnonzero(semiring.is_nonzero(fst._finals)).astype(np.int32)
    epsilons = np.full(len(ends), EPSILON_ID, np.int32)
    finals = semiring.zeros(states + 1)
    finals[fst._start] = semiring.one
    return Fst._trusted(
        np.append(offsets, len(arcs) + len(ends)),
        np.append(fst._ilabels.take(arcs), epsilons),
        np.append(fst._olabels.take(arcs), epsilons),
        np.append(sources, ends),
        np.append(fst._weights.take(arcs), fst._finals[ends]),
        finals,
        states,
        fst._table,
        semiring,
    )


def _one_state(like: Fst) -> Fst:
    empty = Fst._empty(like._table, like._semiring)
    return empty._replace(offsets=np.zeros(2, np.int64), finals=like._semiring.zeros(1), start=0)


def _side_by_side(machines: Sequence[Fst]) -> tuple[Fst, np.ndarray]:
    """All the machines' states in one, which starts as the first does, and each one's start."""
    tables = list({id(machine._table): machine._table for machine in machines}.values())
    table = tables[0]
    if len(tables) > 1:
        # Merging one by one would be quadratic; one table of each kind shows any mismatch.
        for other in {frozenset(other._kinds): other for other in tables}.values():
            table, _ = table.merged(other)
        table = SymbolTable(symbol for other in tables for symbol in other.symbols)
    states = offsets_of(np.array([machine.num_states for machine in machines])).tolist()
    arcs = offsets_of(np.array([machine.num_arcs for machine in machines])).tolist()
    offsets = np.zeros(states[-1] + 1, np.int64)
    ilabels, olabels, targets = (np.empty(arcs[-1], np.int32) for _ in range(3))
    for i, machine in enumerate(machines):
        span = slice(arcs[i], arcs[i + 1])
        ilabels[span], olabels[span] = machine._ilabels, machine._olabels
        if machine._table.symbols != table.symbols[: len(machine._table.symbols)]:
            _, ids = table.merged(machine._table)
            ilabels[span], olabels[span] = ids.take(machine._ilabels), ids.take(machine._olabels)
        np.add(machine._targets, states[i], out=targets[span])
        np.add(machine._offsets, arcs[i], out=offsets[states[i] : states[i + 1] + 1])
    weights = np.concatenate([machine._weights for machine in machines])
    finals = np.concatenate([machine._finals for machine in machines])
    starts = np.array(
        [m._start + states[i] if m.num_states else -1 for i, m in enumerate(machines)]
    )
    arrays = (offsets, ilabels, olabels, targets, weights, finals)
    return Fst._trusted(*arrays, starts[0], table, machines[0]._semiring), starts


def _with_epsilons(fst: Fst, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Fst:
    """`fst` with ε arcs added after the other arcs of `sources`, which ascend."""
    places = fst._offsets[sources + 1]
    cuts = [0, *places.tolist(), fst.num_arcs]

    def spliced(column: np.ndarray, added: np.ndarray) -> np.ndarray:
        if 500 * len(places) > len(column):
            return np.insert(column, places, added)
        # Long stretches copy several times as fast as np.insert's mask moves them.
        parts = ((column[cuts[i] : cuts[i + 1]], added[i : i + 1]) for i in range(len(cuts) - 1))
        return np.concatenate([part for pair in parts for part in pair], dtype=column.dtype)

    epsilons = np.full(len(places), EPSILON_ID, np.int32)
    return fst._replace(
        offsets=fst._offsets + offsets_of(np.bincount(sources, minlength=fst.num_states)),
        ilabels=spliced(fst._ilabels, epsilons),
        olabels=spliced(fst._olabels, epsilons),
        targets=spliced(fst._targets, targets),
        weights=spliced(fst._weights, weights),
    )
