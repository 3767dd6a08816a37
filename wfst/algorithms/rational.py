"""Union, concatenation, closure and reversal. Each joins machines with ε arcs, in linear time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..allocation import Arcs, new_arcs
from ..construction import offsets_of
from ..fst import Fst
from ..prefetch import prefetch
from ..symbols import EPSILON_ID, SymbolTable
from ..weighted_loop import weighted_loop
from .operands import common_semiring

_STAY_FINAL = -1


def union(first: Fst, /, *others: Fst) -> Fst:
    """The machine that gives each pair of strings the ⊕ of the machines' weights; also `a | b`.

    They are joined with ε arcs, in linear time.

    Args:
        first: A machine.
        *others: Any number of further machines in its semiring.

    Example:
        >>> import wfst
        >>> either = wfst.union(wfst.regex("cat|cow"), wfst.regex("cow|dog"))
        >>> either.weight("cat"), either.weight("cow"), either.weight("hen")
        (1.0, 2.0, 0.0)
    """
    semiring = common_semiring("union", first, *others)
    machines = [first, *others]
    hub = _fork(first, [1 + start for start in _starts(machines)], semiring.zero)
    return _join([hub, *machines], [_STAY_FINAL] * (1 + len(machines)))


def concatenate(first: Fst, /, *others: Fst) -> Fst:
    """The machines one after another, summed over all ways to split the strings; also `a + b`.

    They are joined with ε arcs, in linear time.

    Args:
        first: The machine for the beginning of the strings.
        *others: The machines that follow it, in order, all in its semiring.

    Example:
        >>> import wfst
        >>> wfst.concatenate(wfst.regex("a*"), wfst.regex("a*")).weight("aa")  # three splits
        3.0
    """
    semiring = common_semiring("concatenation", first, *others)
    machines = [first, *others]
    starts = _starts(machines)
    if len(starts) < len(machines):
        return Fst._empty(first._table, semiring)
    return _join(machines, [*starts[1:], _STAY_FINAL])


def closure(fst: Fst) -> Fst:
    """Any number of repetitions: a new start, the only final state, that each one returns to."""
    hub = _fork(fst, [1 + start for start in _starts([fst])], fst._semiring.one)
    return _join([hub, fst], [_STAY_FINAL, 0])


def reverse(fst: Fst) -> Fst:
    """Every arc turned round, and a new last state that starts with the final weights."""
    semiring, states = fst._semiring, fst.num_states
    semiring.require("commutative", "reversal")
    if not states:
        return fst
    ends = np.flatnonzero(semiring.is_nonzero(fst._finals))
    columns = new_arcs(fst.num_arcs + len(ends), semiring.dtype)
    for column, added in zip(
        columns, (EPSILON_ID, EPSILON_ID, ends, fst._finals[ends]), strict=True
    ):
        column[fst.num_arcs :] = added
    offsets = np.zeros(states + 2, np.int64)
    _turn_round(semiring, fst._offsets, _columns(fst), offsets, columns)
    offsets[-1] = fst.num_arcs + len(ends)
    finals = semiring.zeros(states + 1)
    finals[fst._start] = semiring.one
    return Fst._trusted(offsets, *columns, finals, states, fst._table, semiring)


def _columns(fst: Fst) -> Arcs:
    return fst._ilabels, fst._olabels, fst._targets, fst._weights


def _starts(machines: Sequence[Fst]) -> list[int]:
    """The starts of the machines that have one, once all their states are numbered in a row."""
    firsts = offsets_of(np.array([machine.num_states for machine in machines])).tolist()
    return [firsts[i] + machine._start for i, machine in enumerate(machines) if machine.num_states]


def _fork(like: Fst, targets: list[int], final: Any) -> Fst:
    """One state with ε arcs to states that `_join` will put after it."""
    semiring, epsilons = like._semiring, np.full(len(targets), EPSILON_ID, np.int32)
    arcs = (
        epsilons,
        epsilons,
        np.array(targets, np.int32),
        semiring.full(len(targets), semiring.one),
    )
    return Fst._trusted(
        np.array([0, len(targets)]), *arcs, semiring.full(1, final), 0, like._table, semiring
    )


def _join(machines: Sequence[Fst], exits: Sequence[int]) -> Fst:
    """The machines' states in a row, starting as the first does.

    Where a machine has an exit, its final weights become ε arcs to that state.
    """
    first, semiring = machines[0], machines[0]._semiring
    tables = list({id(machine._table): machine._table for machine in machines}.values())
    table = tables[0]
    if len(tables) > 1:
        # Merging one by one would be quadratic; one table of each kind shows any mismatch.
        for other in {frozenset(other._kinds): other for other in tables}.values():
            table, _ = table.merged(other)
        table = SymbolTable(symbol for other in tables for symbol in other.symbols)
    leaving = [
        semiring.is_nonzero(machine._finals) & (exit_state != _STAY_FINAL)
        for machine, exit_state in zip(machines, exits, strict=True)
    ]
    finals = np.concatenate([machine._finals for machine in machines])
    all_leaving = np.concatenate(leaving)
    finals[all_leaving] = semiring.zeros(1)
    arcs = sum(machine.num_arcs for machine in machines) + int(np.count_nonzero(all_leaving))
    offsets, columns = np.zeros(len(finals) + 1, np.int64), new_arcs(arcs, semiring.dtype)
    shift = 0
    for machine, mask, exit_state in zip(machines, leaving, exits, strict=True):
        part = (machine._offsets, _columns(machine), machine._finals, mask)
        _append(
            semiring, *part, table.merged(machine._table)[1], shift, exit_state, offsets, columns
        )
        shift += machine.num_states
    return Fst._trusted(offsets, *columns, finals, first._start, table, semiring)


@weighted_loop
def _append(
    ring: Any,
    offsets: np.ndarray,
    columns: tuple[np.ndarray, ...],
    finals: np.ndarray,
    leaving: np.ndarray,
    ids: np.ndarray,
    shift: int,
    exit_state: int,
    new_offsets: np.ndarray,
    new_columns: tuple[np.ndarray, ...],
) -> None:
    ilabels, olabels, targets, weights = columns
    new_ilabels, new_olabels, new_targets, new_weights = new_columns
    count = new_offsets[shift]
    for state in range(len(finals)):
        for arc in range(np.uint64(offsets[state]), np.uint64(offsets[state + 1])):
            at = np.uint64(count)
            new_ilabels[at], new_olabels[at] = ids[ilabels[arc]], ids[olabels[arc]]
            new_targets[at], new_weights[at] = targets[arc] + shift, weights[arc]
            count += 1
        if leaving[state]:
            new_ilabels[count] = new_olabels[count] = EPSILON_ID
            new_targets[count], new_weights[count] = exit_state, finals[state]
            count += 1
        new_offsets[shift + state + 1] = count


@weighted_loop
def _turn_round(
    ring: Any,
    offsets: np.ndarray,
    columns: tuple[np.ndarray, ...],
    new_offsets: np.ndarray,
    new_columns: tuple[np.ndarray, ...],
) -> None:
    """A counting sort by target, in which new_offsets[q + 1] is the cursor of state q."""
    ilabels, olabels, targets, weights = columns
    new_ilabels, new_olabels, new_targets, new_weights = new_columns
    for arc in range(len(targets)):
        new_offsets[targets[arc] + 2] += 1
    for state in range(2, len(new_offsets)):
        new_offsets[state] += new_offsets[state - 1]
    for state in range(len(offsets) - 1):
        for arc in range(offsets[state], offsets[state + 1]):
            soon = new_offsets[targets[min(arc + 8, len(targets) - 1)] + 1]
            prefetch(new_ilabels, soon)
            prefetch(new_olabels, soon)
            prefetch(new_targets, soon)
            prefetch(new_weights, soon)
            at = new_offsets[targets[arc] + 1]
            new_offsets[targets[arc] + 1] = at + 1
            new_ilabels[at], new_olabels[at] = ilabels[arc], olabels[arc]
            new_targets[at], new_weights[at] = state, weights[arc]
