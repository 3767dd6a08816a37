"""Whether two acceptors give every string the same weight."""

import numpy as np

from ..construction import MAX_SIZE, check_limit
from ..errors import InputError
from ..fst import Fst
from ..jit import jit
from ..semiring import Semiring
from ..symbols import Mark
from .costs import in_log_domain, out_of_range
from .normal_form import deterministic, first_string_weights
from .operands import common_semiring
from .push import reweighted
from .rounding import is_additive

_DIFFERENT = -1


def equivalent(a: Fst, b: Fst, *, tolerance: float = 1e-8, max_size: int = MAX_SIZE) -> bool:
    """Whether two acceptors give every string the same weight.

    Needs division and a commutative ⊗, but no finite total; wildcards are fine. Time is nearly
    linear after `determinize`, which is called where needed and whose errors pass through.

    Args:
        a: An acceptor.
        b: An acceptor in the same semiring.
        tolerance: How far float weights may differ: relatively, or absolutely for costs below 1.
            They are compared arc by arc, once both machines hold them in the same places. Other
            weights are compared exactly.
        max_size: The limit for `determinize`.

    Example:
        >>> import wfst
        >>> wfst.equivalent(wfst.regex("a(ba)*"), wfst.regex("(ab)*a"))
        True
        >>> wfst.equivalent(wfst.regex("a*"), wfst.regex("a+"))
        False
    """
    semiring = common_semiring("equivalent", a, b)
    max_size = check_limit(max_size, "max_size")
    if not tolerance >= 0:
        raise InputError(f"tolerance must be at least 0, not {tolerance!r}")
    for feature in ("divide", "commutative"):
        semiring.require(feature, "equivalent")
    if not (a.is_acceptor and b.is_acceptor):
        raise InputError(
            "equivalent compares acceptors, since for transducers the question is undecidable; "
            'compare project("input") and project("output"), or weights of chosen pairs'
        )
    if a.has_wildcards or b.has_wildcards:
        named = dict.fromkeys(a.symbols + b.symbols)
        other = Mark(
            "?" * (1 + max((len(s.name) for s in named if isinstance(s, Mark)), default=0))
        )
        a, b = (fst.expand([*named, other]) for fst in (a, b))  # unnamed symbols all behave alike
    table, ids = a._table.merged(b._table)
    labels = ids[b._ilabels]
    a, b = a._replace(table=table), b._replace(ilabels=labels, olabels=labels, table=table)
    return a == b or _same(deterministic(a, max_size), deterministic(b, max_size), tolerance)


def _same(a: Fst, b: Fst, tolerance: float) -> bool:
    semiring = a._semiring
    if not a.num_states or not b.num_states:
        return a.num_states == b.num_states
    states = np.empty((2, a.num_states + b.num_states), np.int32)
    arcs = np.empty((2, a.num_arcs + b.num_arcs), np.int64)
    num_states, num_arcs = _match(
        a._offsets, a._ilabels, a._targets, b._offsets, b._ilabels, b._targets, a._start, b._start,
        np.arange(states.shape[1], dtype=np.int32), np.full(len(a._table.labels), -1), states, arcs,
    )  # fmt: skip
    if num_states == _DIFFERENT:
        return False
    scale_a, scale_b = first_string_weights(a), first_string_weights(b)
    if out_of_range(semiring, scale_a) or out_of_range(semiring, scale_b):
        return _same(in_log_domain(a, "equivalent"), in_log_domain(b, "equivalent"), tolerance)
    a, b = reweighted(a, scale_a), reweighted(b, scale_b)
    compared = (
        (scale_a[[a._start]], scale_b[[b._start]]),
        (a._finals.take(states[0, :num_states]), b._finals.take(states[1, :num_states])),
        (a._weights.take(arcs[0, :num_arcs]), b._weights.take(arcs[1, :num_arcs])),
    )
    return all(_close(semiring, ours, theirs, tolerance) for ours, theirs in compared)


def _close(semiring: Semiring, a: np.ndarray, b: np.ndarray, tolerance: float) -> bool:
    differ = a != b
    if semiring.dtype == object:
        return not differ.any()
    a, b = a[differ], b[differ]
    size = np.maximum(np.minimum(abs(a), abs(b)), 1.0 if is_additive(semiring) else 0.0)
    return bool((abs(a - b) <= tolerance * size).all())


@jit
def _match(
    offsets_a: np.ndarray,
    labels_a: np.ndarray,
    targets_a: np.ndarray,
    offsets_b: np.ndarray,
    labels_b: np.ndarray,
    targets_b: np.ndarray,
    start_a: int,
    start_b: int,
    leader: np.ndarray,
    arc_with_label: np.ndarray,
    states: np.ndarray,
    arcs: np.ndarray,
) -> tuple[int, int]:
    """List the pairs of states and of arcs that must agree, by Hopcroft and Karp's union-find.

    Each listed pair of states joins two classes of equal out-degree, which bounds both lists.
    """
    num_states = num_arcs = 0
    p, q, done = start_a, start_b, 0
    while True:
        root_p, root_q = _root(leader, p), _root(leader, len(offsets_a) - 1 + q)
        if root_p != root_q:
            leader[root_p] = root_q
            states[0, num_states], states[1, num_states] = p, q
            num_states += 1
            if offsets_a[p + 1] - offsets_a[p] != offsets_b[q + 1] - offsets_b[q]:
                return _DIFFERENT, 0
            for arc in range(offsets_b[q], offsets_b[q + 1]):
                arc_with_label[labels_b[arc]] = arc
            for arc in range(offsets_a[p], offsets_a[p + 1]):
                twin = arc_with_label[labels_a[arc]]
                if not offsets_b[q] <= twin < offsets_b[q + 1]:
                    return _DIFFERENT, 0
                arcs[0, num_arcs], arcs[1, num_arcs] = arc, twin
                num_arcs += 1
        if done == num_arcs:
            return num_states, num_arcs
        p, q = targets_a[arcs[0, done]], targets_b[arcs[1, done]]
        done += 1


@jit(forceinline=True)
def _root(leader: np.ndarray, state: int) -> int:
    while leader[state] != state:
        leader[state] = leader[leader[state]]
        state = leader[state]
    return state
