"""Acceptors in any built-in semiring, as a batch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .algorithms.distance import shortest_distance
from .algorithms.structure import topological_order, useful
from .algorithms.trim import keep_arcs, select_states, without_zero_arcs
from .batch import END_ID, Batch, Graph, id_map, sorted_symbols
from .construction import offsets_of
from .errors import DivergenceError, InputError
from .fst import Fst
from .jit import jit
from .semiring import LOG, REAL, TROPICAL
from .symbols import EPSILON_ID, Symbol, SymbolTable

MAX_TOTAL_COST = 340.0  # a kernel squares the total weight, and e^-708 is the least float


def batch_of(acceptors: Sequence[Fst]) -> Batch:
    """One or more acceptors, trimmed and sorted topologically where they have no cycle.

    They are handled as one large machine, since a call for each would cost more than its arcs.
    """
    costs = np.array([a._semiring in (LOG, TROPICAL) for a in acceptors])
    if costs.any() and not costs.all():
        groups = np.flatnonzero(costs), np.flatnonzero(~costs)
        batches = [batch_of([acceptors[i] for i in group.tolist()]) for group in groups]
        return Batch.concatenate(batches).take(np.argsort(np.concatenate(groups)))
    semiring = LOG if costs[0] else REAL
    nothing = Fst.from_arcs([], finals=[], semiring=semiring)
    machines = [a if a.num_states else nothing for a in acceptors]
    machines = [m if m._semiring is semiring else m.to_semiring(semiring) for m in machines]
    forest, owners, starts = _side_by_side(machines)
    if not forest.is_acceptor:
        raise InputError("it is a transducer; make it an acceptor with .project('output')")
    if forest.has_wildcards:
        raise InputError("it has wildcards; spell them out with .expand(alphabet)")

    kept = useful(forest := without_zero_arcs(forest))
    forest = keep_arcs(forest, kept[forest._targets])
    kept[starts], kept[-1] = True, False  # an input with no path still needs a state
    order = topological_order(forest)
    cyclic = np.full(len(machines), order is None)
    if order is None:
        if len(machines) > 1:
            return Batch.concatenate([batch_of([machine]) for machine in machines])
        order = np.roll(np.arange(forest.num_states, dtype=np.int32), -starts[0])
    order = order[kept[order]]
    order = order[np.argsort(owners[order], kind="stable")]
    fst = select_states(forest._replace(start=starts[0]), order)
    bounds = offsets_of(np.bincount(owners[order]))
    fst, scales = _in_range(fst, bounds[:-1]) if costs[0] else (fst, np.ones(len(machines)))
    graph = Graph(fst._offsets, fst._targets, fst._weights, fst._finals)
    return Batch(fst._table, fst._ilabels, graph, bounds, scales, cyclic, np.arange(len(bounds)))


def with_both_strands(batch: Batch, complement: Callable[[Symbol], Symbol]) -> Batch:
    """The map x -> (x + x reversed and complemented) / √2."""
    count, symbols = len(batch), batch.table.symbols
    if batch.graph is None:
        twins = [*map(complement, symbols)]
        table = SymbolTable(sorted_symbols([*symbols, *twins]))
        labels = np.empty(2 * batch.num_states, np.int32)
        _pair_chains(
            batch.labels, batch.bounds, id_map(symbols, table), id_map(twins, table), labels
        )
        both = Batch.from_chains(table, labels, np.repeat(np.diff(batch.bounds) - 1, 2))
        scales, firsts = np.repeat(batch.scales, 2), 2 * batch.first_pieces
    else:
        other = batch_of([batch.acceptor(i).reverse() for i in range(count)])
        other = other.renamed([*map(complement, other.table.symbols)])
        both = Batch.concatenate([batch, other]).take(np.arange(2 * count).reshape(2, -1).T.ravel())
        scales, firsts = both.scales, both.first_pieces[::2].copy()
    return replace(both, scales=scales * math.sqrt(0.5), first_pieces=firsts)


@jit(_nrt=False)
def _pair_chains(
    labels: np.ndarray, bounds: np.ndarray, own: np.ndarray, twins: np.ndarray, paired: np.ndarray
) -> None:
    for piece in range(len(bounds) - 1):
        low, high = bounds[piece], bounds[piece + 1]
        for state in range(low, high - 1):
            paired[low + state] = own[labels[state]]
            paired[2 * high - 2 - (state - low)] = twins[labels[state]]
        paired[low + high - 1] = paired[2 * high - 1] = END_ID


def _side_by_side(machines: Sequence[Fst]) -> tuple[Fst, np.ndarray, np.ndarray]:
    """Their union, whose start is its last state; the machine of each other state; their starts."""
    tables = {id(m._table): m._table for m in machines}
    table = SymbolTable(sorted_symbols(s for t in tables.values() for s in t.symbols))
    id_maps = {key: id_map(old.symbols, table) for key, old in tables.items()}
    count, semiring = len(machines), machines[0]._semiring
    sizes = np.array([m.num_states for m in machines])
    arcs = np.array([m.num_arcs for m in machines])
    first_states, first_arcs = offsets_of(sizes), offsets_of(arcs)
    starts = first_states[:-1] + [m._start for m in machines]
    offsets = np.concatenate([m._offsets[:-1] for m in machines]) + np.repeat(
        first_arcs[:-1], sizes
    )
    targets = np.concatenate([m._targets for m in machines]) + np.repeat(first_states[:-1], arcs)
    epsilons = np.full(count, EPSILON_ID, np.int32)
    forest = Fst._trusted(
        np.append(offsets, [first_arcs[-1], first_arcs[-1] + count]),
        np.concatenate([*(id_maps[id(m._table)].take(m._ilabels) for m in machines), epsilons]),
        np.concatenate([*(id_maps[id(m._table)].take(m._olabels) for m in machines), epsilons]),
        np.append(targets, starts).astype(np.int32),
        np.concatenate([*(m._weights for m in machines), np.full(count, semiring.one)]),
        np.concatenate([*(m._finals for m in machines), semiring.zeros(1)]),
        first_states[-1],
        table,
        semiring,
    )
    return forest, np.repeat(np.arange(count), sizes), starts


def _in_range(fst: Fst, starts: np.ndarray) -> tuple[Fst, np.ndarray]:
    """Real weights from costs. Each input's total is taken out first, or arcs could underflow."""
    try:
        remaining = shortest_distance(fst, reverse=True)
    except DivergenceError:  # a kernel that damps long strings may still converge on it
        return fst.to_semiring(REAL), np.ones(len(starts))
    remaining[np.isinf(remaining)] = 0  # inputs with no path, which have no weights either
    totals = remaining[starts]
    if abs(total := totals[np.abs(totals).argmax()]) > MAX_TOTAL_COST:
        raise InputError(
            f"its total weight is e^{-total:.6g}, out of a kernel's range; normalise it, by "
            "reading it with posteriors=True or with wfst.push_weights"
        )
    weights = np.exp(remaining[fst._sources()] - fst._weights - remaining[fst._targets])
    finals = np.exp(remaining - fst._finals)
    return fst._replace(weights=weights, finals=finals, semiring=REAL), np.exp(-totals)
