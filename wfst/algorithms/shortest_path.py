"""The best paths, by A* search with the exact weight still to come as its guide."""

from typing import Any

import numpy as np

from ..construction import check_limit, offsets_of
from ..errors import InputError, SizeLimitError
from ..fst import Fst
from ..jit import jit
from ..symbols import EPSILON_ID
from ..weighted_loop import loop_helper, plus, times, weighted_loop
from .best_sums import never_improves
from .buffers import WORK_BUDGET, Trie, extended, grown
from .costs import as_selective
from .distance import shortest_distance
from .operands import common_semiring
from .path_iteration import Path, Speller

# A step extends the partial path _BEFORE by _ARC to _STATE. Accepting is a last step, to the
# state one past the machine's. _READ and _WRITTEN number its strings, when those must differ.
_BEFORE, _ARC, _STATE, _ARCS_SO_FAR, _READ, _WRITTEN = range(6)
_NO_ARC = -1
_STRINGS_PER_STEP = 4


def shortest_path(fst: Fst) -> Path | None:
    """The best accepting `Path`, or None if there is none. `n_best` says what best means.

    Args:
        fst: A machine in a selective or built-in semiring, with no negative real weight.

    Raises:
        DivergenceError: A cycle improves a path.

    Example:
        >>> import wfst
        >>> wfst.shortest_path(wfst.from_nbest({"call Rome": 1, "call home": 3}))
        Path(input=('call', 'home'), output=('call', 'home'), weight=0.75)
    """
    common_semiring("shortest_path", fst)
    best = _best_paths(fst, 1, False, 2 * (fst.num_arcs + fst.num_states + 1), "shortest_path")
    return best[0] if best else None


def n_best(fst: Fst, n: int, *, distinct: bool = False, max_size: int = 20_000_000) -> list[Path]:
    """The `n` best accepting paths, best first; fewer if the machine has no more.

    Best means the lowest cost or the highest probability of a single path, or what ⊕ picks in a
    selective semiring of your own. Cycles and negative costs are fine. Costs one shortest
    distance, then leaves each state at most `n` times.

    Args:
        fst: A machine in a selective or built-in semiring, with no negative real weight.
        n: The most paths to give.
        distinct: Give each pair of strings once, with its best path's weight. The machine may
            then have no wildcards.
        max_size: The limit on the number of partial paths, and on that of arcs in the result.

    Raises:
        DivergenceError: A cycle improves a path.
        SizeLimitError: The search passed `max_size`.

    Example:
        >>> import wfst
        >>> fst = wfst.Fst.from_arcs([(0, 0, "a", "a", 0.5)], finals=[0])
        >>> [("".join(path.input), path.weight) for path in wfst.n_best(fst, 3)]
        [('', 1.0), ('a', 0.5), ('aa', 0.25)]
    """
    common_semiring("n_best", fst)
    if distinct and fst.has_wildcards:
        raise InputError(
            "which strings are distinct depends on what the wildcards stand for; "
            "call fst.expand(alphabet) first"
        )
    limits = check_limit(n, "n"), bool(distinct), check_limit(max_size, "max_size")
    return _best_paths(fst, *limits, "n_best")


def _best_paths(fst: Fst, n: int, distinct: bool, max_size: int, what: str) -> list[Path]:
    ranked = as_selective(fst, what)
    if not never_improves(ranked):  # a cycle that diverges on no accepting path must not raise
        fst = fst.trim()
        ranked = as_selective(fst, what)
    if not fst.num_states or not n:
        return []
    ring = ranked._semiring
    to_come = np.concatenate([shortest_distance(ranked, reverse=True), ring.full(1, ring.one)])
    graph = (fst._offsets, fst._ilabels, fst._olabels, fst._targets)
    room = max(int(np.diff(fst._offsets).max()) + 1, 1024)
    steps = np.array([[0, _NO_ARC, fst._start, 0, 0, 0]], np.int32)
    so_far, promise = ring.full(1, ring.one), ring.full(1, ring.one)
    heap, accepted = np.zeros((2, 1), np.int32)
    visits, trie = np.zeros(fst.num_states + 1, np.int32), Trie()
    used = queued = 1
    while queued and visits[-1] < n and used <= max_size:
        steps, so_far, promise, heap, accepted = (
            grown(array, used + room) for array in (steps, so_far, promise, heap, accepted)
        )
        strings = trie.with_room(_STRINGS_PER_STEP * room if distinct else 0)
        used, queued = _search(
            ring, *graph, ranked._weights, ranked._finals, to_come, ring.zero, n, distinct,
            len(fst._table.labels), *strings, steps, so_far, promise, heap, accepted, visits,
            used, queued,
        )  # fmt: skip
    ends = accepted[: visits[-1]]
    if ring.dtype != object:  # rounding in the guide can swap paths that nearly tie
        keys = so_far[ends] if ring.one < ring.zero else -so_far[ends]
        ends = ends[np.argsort(keys, kind="stable")]
    bounds = offsets_of(steps[ends, _ARCS_SO_FAR])
    if max(used, bounds[-1]) > max_size:
        raise SizeLimitError(
            f"the search for {n:,} paths passed max_size={max_size:,}; ask for fewer or raise it"
        )
    arcs = np.empty(bounds[-1], np.int64)
    _trace_back(steps, ends, bounds, arcs)
    return Speller(fst)(arcs, bounds)


@weighted_loop
def _search(
    ring: Any,
    offsets: np.ndarray,
    ilabels: np.ndarray,
    olabels: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    finals: np.ndarray,
    to_come: np.ndarray,
    zero: Any,
    n: int,
    distinct: bool,
    num_labels: int,
    table: np.ndarray,
    nodes: np.ndarray,
    count: np.ndarray,
    steps: np.ndarray,
    so_far: np.ndarray,
    promise: np.ndarray,
    heap: np.ndarray,
    accepted: np.ndarray,
    visits: np.ndarray,
    used: int,
    queued: int,
) -> tuple[int, int]:
    """Search until done, out of room or out of budget. Returns the steps used and queued.

    A state is left at most n times: any later arrival is beaten, however it goes on, by the n
    earlier ones. That holds for distinct strings too if those arrivals spell distinct strings.
    """
    end, work = len(finals), 0
    while queued and visits[end] < n and work < WORK_BUDGET:
        step = heap[0]
        state = steps[step, _STATE]
        fan_out = offsets[state + 1] - offsets[state] + 1 if state < end else 0
        if used + fan_out > len(steps) or (distinct and count[0] + _STRINGS_PER_STEP > len(nodes)):
            break
        queued -= 1
        _replace_top(ring, heap, queued, promise)
        work += 10 + fan_out
        if visits[state] >= n:
            continue
        if distinct:
            before, last = steps[step, _BEFORE], steps[step, _ARC]
            ilabel = EPSILON_ID if last == _NO_ARC else ilabels[last]
            olabel = EPSILON_ID if last == _NO_ARC else olabels[last]
            read = extended(table, nodes, count, np.int64(steps[before, _READ]), ilabel)
            written = extended(table, nodes, count, np.int64(steps[before, _WRITTEN]), olabel)
            steps[step, _READ], steps[step, _WRITTEN] = read, written
            # The same trie numbers the triple, as `read` followed by two made-up labels.
            pair = extended(table, nodes, count, read, num_labels + written)
            known = count[0]
            if extended(table, nodes, count, pair, 1 + int(state)) < known:
                continue
        if state == end:
            accepted[visits[end]] = step
        visits[state] += 1
        for arc in range(offsets[state], offsets[state] + fan_out):
            accepts = arc == offsets[state + 1]
            target = end if accepts else targets[arc]
            weight = times(ring, so_far[step], finals[state] if accepts else weights[arc])
            if weight == zero or to_come[target] == zero or visits[target] >= n:
                continue
            steps[used, _BEFORE], steps[used, _STATE] = step, target
            steps[used, _ARC] = _NO_ARC if accepts else arc
            steps[used, _ARCS_SO_FAR] = steps[step, _ARCS_SO_FAR] + (0 if accepts else 1)
            so_far[used], promise[used] = weight, times(ring, weight, to_come[target])
            place = queued
            while place and _precedes(ring, used, heap[(place - 1) // 2], promise):
                heap[place] = heap[(place - 1) // 2]
                place = (place - 1) // 2
            heap[place] = used
            used, queued = used + 1, queued + 1
    return used, queued


@loop_helper
def _precedes(ring: Any, a: int, b: int, promise: np.ndarray) -> bool:
    """Among equals the newest goes first, which finishes one path before starting others."""
    if promise[a] == promise[b]:
        return a > b
    return plus(ring, promise[a], promise[b]) == promise[a]


@loop_helper
def _replace_top(ring: Any, heap: np.ndarray, size: int, promise: np.ndarray) -> None:
    """Sink `heap[size]` from the top of the heap `heap[:size]`."""
    step, place = heap[size], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _precedes(ring, heap[child + 1], heap[child], promise):
            child += 1
        if _precedes(ring, step, heap[child], promise):
            break
        heap[place] = heap[child]
        place = child
    heap[place] = step


@jit
def _trace_back(steps: np.ndarray, ends: np.ndarray, bounds: np.ndarray, arcs: np.ndarray) -> None:
    for path in range(len(ends)):
        step = ends[path]
        for i in range(bounds[path + 1] - 1, bounds[path] - 1, -1):
            step = steps[step, _BEFORE]
            arcs[i] = steps[step, _ARC]
