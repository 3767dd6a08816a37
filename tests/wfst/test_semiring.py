import dataclasses
import math
import operator
import os
import pickle
import random
import statistics
import subprocess
import sys

import numpy as np
import pytest

import wfst
from tests.support.machines import (
    BOTTLENECK,
    LANGUAGES,
    RATIONAL,
    SEMIRINGS,
    every_semiring,
    random_weight,
)
from tests.support.needs import ROOT
from wfst import LOG, REAL, Fst, Semiring, check_semiring


def samples(semiring, count=4):
    rng = random.Random(0)
    return [random_weight(rng, semiring) for _ in range(count)]


@pytest.mark.parametrize("semiring", [*SEMIRINGS, LANGUAGES], ids=repr)
def test_laws_hold(semiring):
    assert check_semiring(semiring, samples(semiring)) is None


@pytest.mark.parametrize(
    ("changes", "law"),
    [
        ({"plus": operator.sub}, "⊕"),
        ({"one": 2.0}, "a ⊗ one = a"),
        ({"idempotent": True}, "declared idempotent"),
        ({"plus": lambda a, b: a + b - a * b, "star": None}, r"a ⊗ \(b ⊕ c\)"),
        ({"star": lambda a: 1 + a}, r"a\* = one"),
        ({"divide": operator.mul}, "divide"),
    ],
)
def test_broken_laws_are_named(changes, law):
    with pytest.raises(ValueError, match=f"breaks .*{law}.* for a = "):
        check_semiring(dataclasses.replace(REAL, name="mine", **changes), [0.25, 0.5])


@pytest.mark.parametrize("claim", ["commutative", "selective"])
def test_false_claims_are_named(claim):
    with pytest.raises(ValueError, match=f"declared {claim}"):
        check_semiring(dataclasses.replace(LANGUAGES, **{claim: True}), map(frozenset, "pq"))


@every_semiring
def test_array_operations_match_the_scalar_ones(semiring):
    weights = [*samples(semiring), semiring.zero, semiring.one]
    pairs = [(a, b) for a in weights for b in weights]
    left, right = (semiring.array(column) for column in zip(*pairs, strict=True))
    assert semiring.times_arrays(left, right).tolist() == [semiring.times(*p) for p in pairs]
    flat = semiring.array(weight for pair in pairs for weight in pair)
    sums = semiring.sum_groups(flat, np.arange(len(flat)) // 2, len(pairs))
    assert sums.tolist() == pytest.approx([semiring.plus(*pair) for pair in pairs])


def loop(weight, semiring):
    return Fst.from_arcs([(0, 0, "a", "a", weight)], finals=[0], semiring=semiring)


def test_a_float_semiring_is_compiled_and_its_errors_surface():
    def star(a):
        if a >= 1:
            raise wfst.DivergenceError("no limit")
        return 1 / (1 - a)

    mine = Semiring("mine", zero=0.0, one=1, plus=lambda a, b: a + b, times=operator.mul, star=star)
    assert mine._ring is not None and BOTTLENECK._ring is not None
    assert wfst.total_weight(loop(0.75, mine)) == 4
    with pytest.raises(wfst.DivergenceError, match="mine"):
        wfst.total_weight(loop(1.5, mine))


def test_a_float_semiring_that_needs_python_still_works():
    mine = Semiring(
        "mine", zero=0.0, one=1.0, plus=lambda a, b: 2 * statistics.mean([a, b]), times=operator.mul
    )
    assert mine._ring is None
    two = Fst.from_arcs([(0, 1, "a", "a", 0.5)] * 3, finals=[1], semiring=mine)
    assert wfst.total_weight(two @ two) == 2.25
    with pytest.raises(ValueError, match=r"needs a star.*mine"):
        wfst.total_weight(loop(0.5, mine))


def test_expectation_semiring_gives_the_expected_length():
    expectation = Semiring(
        "expectation",
        zero=(0.0, 0.0),
        one=(1.0, 0.0),
        plus=lambda a, b: (a[0] + b[0], a[1] + b[1]),
        times=lambda a, b: (a[0] * b[0], a[0] * b[1] + a[1] * b[0]),
        star=lambda a: (1 / (1 - a[0]), a[1] / (1 - a[0]) ** 2),
    )
    check_semiring(expectation, [(0.5, 0.1), (0.3, 2.0)])
    for label in ("a", wfst.EPSILON):
        arcs = [(0, 0, label, label, (0.75, 0.75))]
        geometric = Fst.from_arcs(arcs, finals={0: (0.25, 0.0)}, semiring=expectation)
        twice = wfst.remove_epsilon((geometric + geometric).reverse())
        assert wfst.total_weight(twice) == pytest.approx((1.0, 6.0))


def test_semirings_pickle():
    assert pickle.loads(pickle.dumps(LOG)) is LOG
    assert pickle.loads(pickle.dumps(RATIONAL)) == RATIONAL


@pytest.mark.parametrize(
    ("semiring", "weight"),
    [
        (REAL, math.nan),
        (REAL, math.inf),
        (LOG, -math.inf),
        (wfst.BOOLEAN, 0.5),
        (wfst.MAX_TIMES, -1),
    ],
)
def test_foreign_weights_are_refused(semiring, weight):
    with pytest.raises(ValueError, match=f"not a weight of the {semiring.name}"):
        loop(weight, semiring)


def test_a_second_process_compiles_nothing_and_hashes_alike():
    script = (
        # Numba imports scipy.linalg, which in older releases brings scipy.sparse along.
        "import sys, scipy.linalg; before = set(sys.modules)\n"
        "import wfst; from numba.core import event\n"
        "with event.install_recorder('numba:compile') as compiles:\n"
        "    x = wfst.Fst.from_string('hello', semiring=wfst.LOG).closure()\n"
        "    wfst.total_weight(x @ wfst.Fst.from_string('hello', semiring=wfst.LOG))\n"
        "print(x.content_hash, len(compiles.buffer), 'scipy.sparse' in {*sys.modules} - before)"
    )
    x = Fst.from_string("hello", semiring=LOG).closure()
    wfst.total_weight(x @ Fst.from_string("hello", semiring=LOG))
    environment = {**os.environ, "PYTHONHASHSEED": "random"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, env=environment, text=True
    )
    assert printed.split() == [x.content_hash, "0", "False"]
