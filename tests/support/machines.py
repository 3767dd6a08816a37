"""Seeded random machines in any semiring, and their meaning by listing every path."""

import math
import operator
import random
from fractions import Fraction

import pytest

from wfst import ANY, BOOLEAN, EPSILON, LOG, MAX_TIMES, REAL, SAME, TROPICAL, Fst, Semiring
from wfst.errors import DivergenceError


def _geometric_sum(a):
    if abs(a) >= 1:
        raise DivergenceError(f"no limit for {a}")
    return 1 / (1 - a)


_FIELD = {
    "plus": operator.add,
    "times": operator.mul,
    "divide": operator.truediv,
    "star": _geometric_sum,
}
RATIONAL = Semiring("rational", zero=Fraction(0), one=Fraction(1), **_FIELD)
# A user's float semiring: the widest path.
BOTTLENECK = Semiring(
    "bottleneck",
    zero=0.0,
    one=math.inf,
    plus=max,
    times=min,
    star=lambda a: math.inf,
    selective=True,
)
# Sets of strings, whose ⊗ does not commute.
LANGUAGES = Semiring(
    "languages",
    zero=frozenset(),
    one=frozenset([""]),
    plus=operator.or_,
    times=lambda a, b: frozenset(x + y for x in a for y in b),
    commutative=False,
    idempotent=True,
)
BUILT_IN = [REAL, LOG, TROPICAL, BOOLEAN, MAX_TIMES]
SEMIRINGS = [*BUILT_IN, RATIONAL, BOTTLENECK]
every_semiring = pytest.mark.parametrize("semiring", SEMIRINGS, ids=lambda s: s.name)


def random_weight(rng, semiring, scale=1.0):
    """A non-zero weight that stands for a mass of at most `scale`."""
    mass = rng.uniform(0.1, 1.0) * scale
    if semiring in (LOG, TROPICAL):
        return -math.log(mass)
    if semiring is RATIONAL:
        return Fraction(mass).limit_denominator(50) or Fraction(1, 100)
    if semiring is LANGUAGES:
        return frozenset(rng.choice("pqr"))
    if semiring is REAL and rng.random() < 0.25:
        return -mass
    return 1.0 if semiring is BOOLEAN else mass


def random_machine(
    seed,
    semiring=REAL,
    *,
    states=5,
    arcs=10,
    alphabet="ab",
    epsilon=0.25,
    wildcards=0.0,
    acyclic=True,
    acceptor=False,
):
    """States are numbered at random, and some may be useless. Sums over cycles converge.

    `epsilon` is the chance of ε on each side, and `wildcards` the chance of a wildcard arc.
    """
    rng = random.Random(seed)
    number = rng.sample(range(states), states)

    def label():
        return EPSILON if rng.random() < epsilon else rng.choice(alphabet)

    def labels():
        if rng.random() < wildcards:
            choices = [(SAME, SAME), (ANY, label()), (label(), ANY), (ANY, ANY)]
            return choices[0] if acceptor else rng.choice(choices)
        return (label(),) * 2 if acceptor else (label(), label())

    ends = [(state, state + 1) for state in range(states - 1) if rng.random() < 0.9][:arcs]
    while len(ends) < arcs:
        ends.append(sorted(rng.sample(range(states), 2)) if acyclic else rng.choices(number, k=2))
    rows = []
    for source, target in ends:
        scale = 1.0 if acyclic else 0.9 / sum(other == source for other, _ in ends)
        rows.append(
            (number[source], number[target], *labels(), random_weight(rng, semiring, scale))
        )
    final_states = [state for state in number if state == number[-1] or rng.random() < 0.3]
    finals = {state: random_weight(rng, semiring) for state in final_states}
    return Fst.from_arcs(rows, start=number[0], finals=finals, semiring=semiring)


def enumerate_paths(fst, max_arcs=None):
    """(input, output, weight) of each accepting path. A cyclic machine needs `max_arcs`."""
    leaving, finals, times = {}, fst.finals, fst.semiring.times
    for arc in fst.arcs():
        leaving.setdefault(arc.source, []).append(arc)

    def extended(string, label):
        return string if label is EPSILON else (*string, label)

    def walk(state, x, y, weight, length):
        if state in finals:
            yield x, y, times(weight, finals[state])
        for arc in leaving.get(state, []) if length != max_arcs else []:
            strings = extended(x, arc.input), extended(y, arc.output)
            yield from walk(arc.target, *strings, times(weight, arc.weight), length + 1)

    return list(walk(fst.start, (), (), fst.semiring.one, 0))


def add_up(semiring, items):
    """{key: ⊕ of its weights} for (key, weight) items."""
    sums = {}
    for key, weight in items:
        sums[key] = semiring.plus(sums.get(key, semiring.zero), weight)
    return sums


def relation(fst, max_arcs=None):
    """{(x, y): T(x, y)}, with x and y as tuples."""
    return add_up(fst.semiring, (((x, y), w) for x, y, w in enumerate_paths(fst, max_arcs)))


def assert_same_weight(actual, expected):
    if isinstance(expected, float):
        expected = pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert actual == expected, f"{actual} is not {expected}"


def assert_same_relation(actual, expected, semiring):
    for key in actual.keys() | expected.keys():
        assert_same_weight(actual.get(key, semiring.zero), expected.get(key, semiring.zero))
