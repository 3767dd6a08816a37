import math
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rational_kernels as rk
from rational_kernels.engine.pairwise import interpreter, lanes, matrices, squaring, underflow
from rational_kernels.runtime import progress
from tests.support.machines import random_machine, relation
from tests.support.pairwise import LOOPS, random_lattices, random_strings, use_loop
from wfst import ANY, EPSILON, SAME, DivergenceError, Fst, Mark, SizeLimitError


@pytest.fixture(params=LOOPS)
def loop(request, monkeypatch):
    use_loop(monkeypatch, request.param)


def assert_routes_agree(kernel, X, Y, routes=("pairwise", "auto")):
    square, block = kernel.gram(X, route="reference"), kernel.gram(X, Y, route="reference")
    for route in routes:
        assert_allclose(kernel.gram(X, route=route), square, rtol=1e-9, atol=1e-13)
        assert_allclose(kernel.gram(X, Y, route=route), block, rtol=1e-9, atol=1e-13)
        assert_allclose(kernel.diagonal(X, route=route), square.diagonal(), rtol=1e-9, atol=1e-13)
    return np.count_nonzero(block)


def random_u(seed):
    return random_machine(seed, states=3, arcs=16, epsilon=0.35, wildcards=0.4, acyclic=False)


def random_t(seed, acyclic=False):
    """It may copy and skip any symbol, but writes only named ones."""
    t = random_machine(seed, states=4, arcs=10, epsilon=0.35, wildcards=0.4, acyclic=acyclic)
    arcs = [arc._replace(output=Mark("m")) if arc.output is ANY else arc for arc in t.arcs()]
    skips = [(state, state, ANY, EPSILON, 0.75) for state in {t.start, *t.finals}]
    return Fst.from_arcs(arcs + skips, start=t.start, finals=t.finals)


def test_any_transducer_on_strings(loop):
    nonzero = 0
    for seed in range(15):
        X, Y = random_strings(seed, 4, 5), random_strings(~seed, 3, 5, "abcd")
        nonzero += assert_routes_agree(rk.TransducerKernel(random_u(seed)), X, Y)
    assert nonzero > 50


def test_any_t_on_strings(loop):
    nonzero = 0
    for seed in range(12):
        X, Y = random_strings(seed, 4, 5), random_strings(~seed, 3, 5, "abcd")
        nonzero += assert_routes_agree(rk.RationalKernel(random_t(seed)), X, Y)
    assert nonzero > 80


@pytest.mark.parametrize("seed", range(12))
def test_lattices_mixed_with_strings(seed):
    X, Y = [*random_lattices(seed, 2), "ab"], [*random_lattices(seed + 50, 2), ""]
    assert_routes_agree(rk.TransducerKernel(random_u(seed)), X, Y)
    assert_routes_agree(rk.RationalKernel(random_t(seed)), X, ["abc", "b"])
    finite = rk.RationalKernel(random_t(seed, acyclic=True))
    assert_routes_agree(finite, X, Y, ("features", "pairwise", "auto"))


@pytest.mark.parametrize("seed", range(6))
def test_lattices_weigh_their_pairs_of_paths(seed):
    kernel, lattices = rk.TransducerKernel(random_u(seed)), random_lattices(seed, 2)
    a, b = map(relation, lattices)
    by_path = kernel.gram([x for x, _ in a], [y for y, _ in b])
    expected = np.array([*a.values()]) @ by_path @ np.array([*b.values()])
    assert kernel.value(*lattices, route="pairwise") == pytest.approx(expected, abs=1e-13)


def test_both_strands_and_unknown_letters(loop):
    X, Y = random_strings(1, 5, 9, "ACGT"), ["ACNGT", "", "TTGACA"]
    with pytest.warns(UserWarning, match="outside the DNA alphabet"):
        assert assert_routes_agree(rk.Subsequence((1, 3), both_strands=True), X, Y)


def test_inputs_may_hold_the_marks_that_t_writes(loop):
    gap = Mark("gap")
    t = Fst.from_arcs([(0, 0, SAME, SAME, 0.5), (0, 0, ANY, gap, 0.25)], finals=[0])
    assert assert_routes_agree(rk.RationalKernel(t), [["a", "b"], ["b", "b"]], [["a", gap]])


def test_cycles_that_read_nothing_are_summed_exactly(loop):
    t = Fst.from_arcs([(0, 0, EPSILON, "a", 0.6), (0, 0, EPSILON, "b", 0.6)], finals=[0])
    assert rk.RationalKernel(t).value("", "", route="pairwise") == pytest.approx(1 / 0.28, 1e-14)


def test_cycles_must_converge_arc_by_arc():
    u = Fst.from_arcs([(0, 0, EPSILON, EPSILON, w) for w in (0.6, -0.6)], finals=[0])
    for route in ("pairwise", "auto"):
        with pytest.raises(DivergenceError):
            rk.TransducerKernel(u).value("", "", route=route)


def test_machines_that_accept_nothing_or_only_nothing(loop):
    for kind in (rk.TransducerKernel, rk.RationalKernel):
        never = kind(Fst.from_arcs([(0, 1, "a", "a")], finals=[]))
        assert not never.gram(["", "a"], route="pairwise").any()
        empty = kind(Fst.from_string(""))
        assert empty.gram(["", "a"], route="pairwise").tolist() == [[1, 0], [0, 0]]


def test_cyclic_inputs_are_refused_by_name_and_left_to_reference():
    cyclic = Fst.from_arcs([(0, 0, "a", "a", 0.5)], finals=[0])
    kernel = rk.TransducerKernel(Fst.from_arcs([(0, 0, SAME, SAME)], finals=[0]))
    with pytest.raises(ValueError, match="cannot read a cyclic input"):
        kernel.value(cyclic, "aa", route="pairwise")
    assert kernel.choose_route([cyclic]) == "reference"
    assert kernel.value(cyclic, cyclic) == pytest.approx(4 / 3)


def there_and_back(first, second):
    """Reads all of x with one weight for each symbol, and then all of y with another."""
    arcs = [(0, 0, ANY, EPSILON, first), (0, 1, EPSILON, EPSILON), (1, 1, EPSILON, ANY, second)]
    return Fst.from_arcs(arcs, finals=[1])


@pytest.mark.parametrize("has_flag", [True, False])
@pytest.mark.parametrize("weight", [0.1, 10.0, -1e-200, 1e300])
def test_values_may_leave_the_range_of_floats_on_the_way(loop, weight, has_flag, monkeypatch):
    if not has_flag:
        monkeypatch.setattr(underflow, "_flag", lambda: None)
    kernel = rk.TransducerKernel(there_and_back(weight, 1 / weight))
    assert_allclose(kernel.diagonal(["a" * n for n in (0, 3, 320, 400, 401)]), 1, rtol=1e-12)


def test_a_state_that_is_negligible_at_first_can_win(loop):
    u = there_and_back(1e-3, 2e3) | there_and_back(1.0, 1.0)
    value = rk.TransducerKernel(u, log=True).value("a" * 200, "a" * 200)
    assert value == pytest.approx(200 * math.log(2), 1e-13)


def test_overflow_is_an_error_and_its_logarithm_is_not(loop):
    u, X = there_and_back(10.0, 0.1), ["A" * 400, ""]
    with pytest.raises(ValueError, match=r"overflows float64.*log=True"):
        rk.TransducerKernel(u).gram(X)
    expected = math.log(10) * np.array([[0, 400], [-400, 0]])
    assert_allclose(rk.TransducerKernel(u, log=True).gram(X), expected, atol=1e-10)
    both = rk.TransducerKernel(u, log=True, both_strands=True)
    assert_allclose(both.gram(X), expected + math.log(2), atol=1e-10)


def test_small_tasks_and_pauses_on_any_threads_give_the_same_bits(loop, monkeypatch):
    kernel, X = rk.Subsequence((1, 3)), random_strings(0, 23, 30)
    expected = kernel.gram(X, route="pairwise")
    monkeypatch.setattr(matrices, "_TASK_SECONDS", 1e-5)
    monkeypatch.setattr(lanes, "_TERMS_PER_CALL", 2000)
    monkeypatch.setattr(interpreter, "_STEPS_PER_CALL", 3000)
    for n_jobs in (1, 3):
        assert_array_equal(kernel.gram(X, route="pairwise", n_jobs=n_jobs), expected)
        assert_array_equal(kernel.diagonal(X, route="pairwise", n_jobs=n_jobs), expected.diagonal())


@contextmanager
def listening(advance):
    totals = []

    @contextmanager
    def listener(description, total):
        totals.append(total)
        yield advance

    with progress.reporting(listener):
        yield totals


def test_progress_adds_up(loop):
    done, kernel = [], rk.Subsequence(2, both_strands=True)
    with listening(done.append) as totals:
        kernel.gram(random_strings(0, 9, 30, "ACGT"), route="pairwise")
    assert [sum(done)] == totals


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_huge_pair_takes_little_memory_and_can_be_interrupted(loop, n_jobs):
    def interrupt(amount):
        raise KeyboardInterrupt

    kernel, X = rk.Subsequence(2), ["ab" * 100_000]
    kernel.value("ab", "ab", route="pairwise")
    tracemalloc.start()
    try:
        with listening(interrupt), pytest.raises(KeyboardInterrupt):
            kernel.gram(X, route="pairwise", n_jobs=n_jobs)
        assert tracemalloc.get_traced_memory()[1] < 400 * len(X[0])
    finally:
        tracemalloc.stop()


def test_the_memory_budget_holds(loop):
    with pytest.raises(SizeLimitError, match=r"pairwise route.*memory budget"):
        rk.Subsequence(2).gram(["ab" * 10_000], route="pairwise", memory="1MB")


def test_a_square_that_is_too_large_or_needs_an_alphabet_is_refused(monkeypatch):
    monkeypatch.setattr(squaring, "MAX_ARCS", 10)
    with pytest.raises(SizeLimitError, match="too many for the pairwise route"):
        rk.Subsequence(7, decay=0.123).value("a", "a", route="pairwise")
    with pytest.raises(ValueError, match="give the kernel an alphabet"):
        writes_any = Fst.from_arcs([(0, 0, "a", ANY)], finals=[0])
        rk.RationalKernel(writes_any).value("a", "a", route="pairwise")
