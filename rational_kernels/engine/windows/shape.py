"""Whether a transducer skips, reads a bounded window, and skips again, however that is drawn."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.sparse import csgraph

from wfst import ANY, EPSILON, DivergenceError, Fst
from wfst.interface import ANY_ID, EPSILON_ID, Arrays, Symbol, topological_order

from ..normal_form import RESIDUE, folded, normal_form

_MOST_ARCS, _MOST_SKIPPING_STATES = 200_000, 12


class Shape(NamedTuple):
    """The machine is: skip anything at weight one, follow a path of `core`, skip the rest."""

    core: Fst  # acyclic
    shortest: int  # a window's length, which is at least 1
    longest: int
    in_step: bool  # each arc of the core reads one symbol and writes one
    is_folded: bool  # this holds only on inputs whose symbols the machine names

    def anchored(self, squared: bool) -> Fst:
        """The machine without its first skip, whose window starts at the first symbol."""
        return _anchored(self.core, squared)


def shape_of(transducer: Fst, symbols: Iterable[Symbol], *, squared: bool) -> Shape | None:
    """On inputs made of `symbols`. Unless it is `squared`, the machine must skip on both sides."""
    if transducer.num_arcs > _MOST_ARCS:
        return None
    try:
        plain = _shape(normal_form(transducer), squared)
    except DivergenceError:  # of a cycle of ε:ε arcs, which a route will name
        return None
    if plain is not None:
        return plain
    spelt = _shape(folded(transducer, symbols, squared=squared, only_silent=squared), squared)
    return spelt and spelt._replace(is_folded=True)


@functools.lru_cache(maxsize=64)
def _anchored(core: Fst, squared: bool) -> Fst:
    arcs = [(0, 0, ANY, EPSILON), (0, 1, EPSILON, ANY), (1, 1, EPSILON, ANY)]
    return core + (
        Fst.from_arcs(arcs[:1], finals=[0]) if squared else Fst.from_arcs(arcs, finals=[0, 1])
    )


@functools.lru_cache(maxsize=64)
def _shape(machine: Fst, squared: bool) -> Shape | None:
    fst = Arrays.of(machine)
    if not len(fst.weights):
        return None
    # Arcs that pass over a symbol of x, of y, or of both.
    pairs = [(ANY_ID, EPSILON_ID), (EPSILON_ID, ANY_ID), (ANY_ID, ANY_ID)][: 1 if squared else 3]
    kinds = [(fst.ilabels == a) & (fst.olabels == b) for a, b in pairs]
    skips = np.any(kinds, axis=0)
    head, tail = _skipping_states(fst, skips)
    from_head, into_head = head[fst.sources], head[fst.targets]
    if (
        not head[fst.start]
        or max(head.sum(), tail.sum()) > _MOST_SKIPPING_STATES
        or fst.finals[head].any()
        or np.any(into_head & ~(from_head & skips))
        or np.any(tail[fst.sources] & ~skips)
    ):
        return None

    # Whatever is skipped first, each way into the window must weigh the same.
    entries = np.flatnonzero(from_head & ~into_head)
    columns = np.stack([fst.targets, fst.ilabels, fst.olabels])
    first, kind = np.unique(columns[:, entries], axis=1, return_inverse=True)
    size = fst.num_states
    leaving = scipy.sparse.csr_array(
        (fst.weights[entries], (kind, fst.sources[entries])), (len(first.T), size)
    )
    moves = [_matrix(fst, arcs & into_head).T for arcs in kinds]
    weights, *others = (
        leaving @ v for v in _after(moves, np.arange(size) == fst.start, head.sum())
    )
    if not _is_close(others, weights).all():
        return None

    # Whatever is skipped last, so must each way out of it.
    stops, outside = (fst.finals != 0) | tail, skips & tail[fst.targets]
    outside &= stops[fst.sources]
    inside = ~from_head & ~outside
    moves = [_matrix(fst, arcs & outside) for arcs in kinds]
    entered = np.r_[fst.targets[inside], first[0]]
    if not _is_close(list(_after(moves, fst.finals, tail.sum() + 1)), fst.finals)[entered].all():
        return None

    sources = np.r_[np.full(len(weights), fst.start, np.int32), fst.sources[inside]]
    arcs = sources, *np.c_[first, columns[:, inside]], np.r_[weights, fst.weights[inside]]
    return _measured(Arrays._make([*arcs, *fst[5:]]).to_fst().trim(), squared)


def _measured(core: Fst, squared: bool) -> Shape | None:
    fst = Arrays.of(core)
    if not fst.num_states or (order := topological_order(core)) is None:
        return None
    in_step = bool(np.all((fst.ilabels != EPSILON_ID) & (fst.olabels != EPSILON_ID)))
    shortest, longest = np.where(fst.finals != 0, 0.0, np.inf), np.zeros(fst.num_states)
    offsets, reads = fst.offsets, fst.ilabels != EPSILON_ID
    for state in order[::-1].tolist():
        arcs = slice(offsets[state], offsets[state + 1])
        shortest[state] = (shortest[fst.targets[arcs]] + reads[arcs]).min(initial=shortest[state])
        longest[state] = (longest[fst.targets[arcs]] + reads[arcs]).max(initial=0)
    if not shortest[fst.start] or not (squared or in_step):
        return None
    return Shape(core, int(shortest[fst.start]), int(longest[fst.start]), in_step, False)


def _skipping_states(fst: Arrays, skips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The states of the first loops of skips and of the way to them; and of later ones, and on."""
    graph = abs(_matrix(fst._replace(weights=np.ones(len(skips))), skips))
    components = csgraph.connected_components(graph, connection="strong")[1]
    looping = (np.bincount(components)[components] > 1) | (graph.diagonal() > 0)
    early = _reached(graph, np.arange(fst.num_states) == fst.start)
    # A window of blanks alone leads from the first loops to the last, after which all is skipped.
    before_more = _reached(graph.T, np.isin(np.arange(fst.num_states), fst.sources[~skips]))
    head = early & _reached(graph.T, early & looping & before_more)
    return head, _reached(graph, looping & ~head)


def _reached(graph: scipy.sparse.csr_array, origins: np.ndarray) -> np.ndarray:
    if not origins.any():
        return origins
    lengths = csgraph.dijkstra(graph, indices=np.flatnonzero(origins), min_only=True)
    return np.asarray(np.isfinite(lengths))


def _matrix(fst: Arrays, arcs: np.ndarray) -> scipy.sparse.csr_array:
    ends = fst.sources[arcs], fst.targets[arcs]
    return scipy.sparse.csr_array((fst.weights[arcs], ends), (fst.num_states,) * 2)


def _after(
    moves: list[scipy.sparse.csr_array], start: np.ndarray, states: int
) -> Iterator[np.ndarray]:
    """The weights after skipping i symbols of x and j of y, from (0, 0) on.

    They follow a linear recurrence of order `states`, so what holds this far holds for all i and j.
    """
    found = {(0, 0): start * 1.0}
    for i, j in itertools.product(range(states + 2), range(states + 2 if len(moves) > 1 else 1)):
        before = zip(moves, [(i - 1, j), (i, j - 1), (i - 1, j - 1)], strict=False)
        yield found.setdefault((i, j), sum(move @ found[at] for move, at in before if at in found))


def _is_close(values: list[np.ndarray], expected: np.ndarray) -> np.ndarray:
    return np.asarray(np.isclose(values, expected, RESIDUE / 1000, 0).all(axis=0))
