"""ε-removal: an equivalent machine with no arc that is ε on both sides."""

from typing import Any

import numpy as np

from ..construction import MAX_SIZE, check_limit
from ..errors import SizeLimitError
from ..fst import Fst
from ..symbols import EPSILON_ID
from ..weighted_loop import plus, times, weighted_loop
from .operands import common_semiring
from .path_sums import path_sums
from .structure import group_by, strongly_connected_components
from .trim import keep_arcs, select_states, take_arcs, trim

_BUDGET = 1 << 23


def remove_epsilon(fst: Fst, *, max_size: int = MAX_SIZE) -> Fst:
    """The trimmed machine without ε:ε arcs. Each state takes over the arcs they lead it to.

    Sums over ε-cycles are exact. Time is the sum of the sizes of the states' ε-closures, and the
    result can be quadratic.

    Args:
        fst: The machine. Arcs with ε on one side only are kept.
        max_size: The most arcs that the result may have.

    Raises:
        DivergenceError: The sum over an ε-cycle has no limit.
        SizeLimitError: The result passed `max_size`.

    Example:
        >>> import wfst
        >>> arcs = [(0, 1, wfst.EPSILON, wfst.EPSILON, 0.5), (1, 2, "a", "b")]
        >>> list(wfst.remove_epsilon(wfst.Fst.from_arcs(arcs, finals=[2])).arcs())
        [Arc(source=0, target=1, input='a', output='b', weight=0.5)]
    """
    semiring = common_semiring("remove_epsilon", fst)
    max_size = check_limit(max_size, "max_size")
    fst = trim(fst)
    silent = _is_silent(fst)
    if not silent.any():
        return fst
    kept = np.zeros(fst.num_states, bool)
    kept[fst._targets[~silent]] = kept[fst._start] = True
    graph = keep_arcs(fst, silent)
    if not graph.is_acyclic:
        fst = _open_cycles(fst, graph, kept, max_size)
        silent = _is_silent(fst)
        graph = keep_arcs(fst, silent)
    labelled = np.flatnonzero(~silent)
    roots = np.flatnonzero(kept).astype(np.int32)
    offsets, finals = np.zeros(len(roots) + 1, np.int64), semiring.zeros(len(roots))

    def walk_closures(arcs: np.ndarray, weights: np.ndarray) -> None:
        arrays = (
            (graph._offsets, graph._targets, graph._weights),
            (fst._offsets - graph._offsets, labelled, fst._weights, fst._finals),
            (offsets, arcs, weights, finals),
            np.full((4, fst.num_states), -1, np.int64),
            semiring.zeros(fst.num_states),
        )
        done = 0
        while done < len(roots):
            done = _walk(semiring, *arrays, roots, done, semiring.zero, semiring.one)
            _check_size(offsets[done], max_size)

    walk_closures(np.empty(0, np.int64), semiring.zeros(0))  # with no room, it only counts
    arcs, weights = np.empty(offsets[-1], np.int64), np.empty(offsets[-1], semiring.dtype)
    walk_closures(arcs, weights)
    numbers = np.cumsum(kept, dtype=np.int32) - 1
    result = Fst._trusted(
        offsets,
        fst._ilabels.take(arcs),
        fst._olabels.take(arcs),
        numbers.take(fst._targets.take(arcs)),
        semiring.check_result(weights, "ε-removal"),
        semiring.check_result(finals, "ε-removal"),
        numbers[fst._start],
        fst._table,
        semiring,
    )
    return trim(result)  # weights may have cancelled


def _is_silent(fst: Fst) -> np.ndarray:
    return (fst._ilabels == EPSILON_ID) & (fst._olabels == EPSILON_ID)


def _check_size(arcs: int, max_size: int) -> None:
    if arcs > max_size:
        raise SizeLimitError(f"ε-removal needs more than {max_size:,} arcs; raise max_size")


def _open_cycles(fst: Fst, graph: Fst, kept: np.ndarray, max_size: int) -> Fst:
    """An equivalent machine without ε-cycles, given the ε arcs as `graph`.

    Each state on a cycle hands its exits and final weight to a new copy of itself. It gets an
    ε arc to each copy in its component, weighing the sum of the ε-paths between the two.
    """
    semiring, states = fst._semiring, fst.num_states
    component, count = strongly_connected_components(graph)
    sources, silent = fst._sources(), _is_silent(fst)
    inner = silent & (component[sources] == component[fst._targets])
    cyclic, entered = np.zeros(states, bool), kept.copy()
    cyclic[sources[inner]] = entered[fst._targets[~inner]] = True
    copies = np.where(cyclic, states + np.cumsum(cyclic) - 1, np.arange(states)).astype(np.int32)
    finals = semiring.zeros(states + int(cyclic.sum()))
    finals[copies] = fst._finals
    exits = semiring.is_nonzero(fst._finals)
    exits[sources[~inner]] = True

    entries = np.flatnonzero(entered & cyclic)
    bounds, order = group_by(component[entries], count)
    entries, entry_counts = entries[order], np.diff(bounds)
    _check_size(int(entry_counts @ np.bincount(component[exits], minlength=count)), max_size)
    parts = [(copies[sources[~inner]], fst._targets[~inner], fst._weights[~inner])]
    cycles, members = keep_arcs(fst, inner), np.arange(states)
    for turn in range(entry_counts.max()):  # one solve serves one entry of every component
        active = np.flatnonzero(entry_counts[component[members]] > turn).astype(np.int32)
        cycles, members = select_states(cycles._replace(start=active[0]), active), members[active]
        entry = entries[bounds[component[members]] + turn]
        seeds = semiring.zeros(len(members))
        seeds[members == entry] = semiring.full(1, semiring.one)
        sums, useful = path_sums(cycles, seeds, flipped=False), exits[members]
        parts.append((entry[useful].astype(np.int32), copies[members[useful]], sums[useful]))

    sources, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    padding = np.full(len(targets) - len(parts[0][0]), EPSILON_ID, np.int32)
    ungrouped = fst._replace(
        ilabels=np.append(fst._ilabels[~inner], padding),
        olabels=np.append(fst._olabels[~inner], padding),
        targets=targets,
        weights=weights,
        finals=finals,
        state_names=None,
    )
    offsets, order = group_by(sources, len(finals))
    return take_arcs(ungrouped, order, offsets)


@weighted_loop
def _walk(
    ring: Any,
    silent: tuple[np.ndarray, ...],
    labelled: tuple[np.ndarray, ...],
    result: tuple[np.ndarray, ...],
    scratch: np.ndarray,
    sums: np.ndarray,
    roots: np.ndarray,
    first: int,
    zero: Any,
    one: Any,
) -> int:
    """Gather what the acyclic ε-closure of each root from `first` leads to; return the next."""
    silent_offsets, silent_targets, silent_weights = silent
    offsets, arc_indices, weights, finals = labelled
    new_offsets, new_arcs, new_weights, new_finals = result
    seen_by, next_arc, path, finished = scratch[0], scratch[1], scratch[2], scratch[3]
    steps = 0
    for index in range(first, len(roots)):
        if steps > _BUDGET:
            return index
        root, count, depth, size = roots[index], new_offsets[index], 0, 0
        path[0], next_arc[0] = root, silent_offsets[root]
        while depth >= 0:  # depth-first, so that states finish in reverse topological order
            state, arc = path[depth], next_arc[depth]
            steps += 1
            if arc == silent_offsets[state + 1]:
                finished[size], sums[state] = state, zero
                size, depth = size + 1, depth - 1
                continue
            next_arc[depth], target = arc + 1, silent_targets[arc]
            if seen_by[target] != index:
                depth += 1
                seen_by[target], path[depth], next_arc[depth] = (
                    index,
                    target,
                    silent_offsets[target],
                )
        sums[root], final = one, zero
        for place in range(size - 1, -1, -1):
            state = finished[place]
            end = count + offsets[state + 1] - offsets[state]
            if end <= len(new_arcs):
                here = sums[state]
                final = plus(ring, final, times(ring, here, finals[state]))
                for arc in range(silent_offsets[state], silent_offsets[state + 1]):
                    target = silent_targets[arc]
                    sums[target] = plus(ring, sums[target], times(ring, here, silent_weights[arc]))
                for at in range(count, end):
                    arc = arc_indices[offsets[state] + at - count]
                    new_arcs[at], new_weights[at] = arc, times(ring, here, weights[arc])
                steps += end - count
            count = end
        new_offsets[index + 1], new_finals[index] = count, final
    return len(roots)
