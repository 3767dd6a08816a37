"""Weights at the ends of float64's range, or that cancel, give the right value or an error."""

import pytest

import rational_kernels as rk
from wfst import ANY, EPSILON, SAME, Fst

ROUTES = ["auto", "features", "pairwise", "reference"]
SKIPS = [(0, 0, ANY, EPSILON, 1.0), (1, 1, ANY, EPSILON, 1.0)]


@pytest.mark.parametrize("route", ROUTES)
def test_a_norm_below_the_range_is_named(route):
    skips = [(0, 0, ANY, EPSILON, 0.5), (1, 1, ANY, EPSILON, 0.5)]
    kernel = rk.RationalKernel(Fst.from_arcs([*skips, (0, 1, SAME, SAME)], finals=[1])).normalized()
    assert kernel.value("ab" * 200, "ab" * 200, route=route) == pytest.approx(1)
    for repeats in (265, 300, 600):  # K(x, x) is subnormal, then 0, and then so is each feature
        with pytest.raises(ValueError, match="below the range of float64"):
            kernel.value("ab" * repeats, "ab" * repeats, route=route)


@pytest.mark.parametrize("route", ROUTES)
def test_a_path_that_leaves_the_range_on_its_way_is_an_error_and_not_zero(route):
    arcs = [(i, i + 1, "a", "a", w) for i, w in enumerate([1e-200, 1e-200, 1e200, 1e200])]
    with pytest.raises(ValueError, match="overflows float64"):
        rk.RationalKernel(Fst.from_arcs(arcs, finals=[4])).value("aaaa", "aaaa", route=route)


@pytest.mark.parametrize("route", ROUTES)
def test_a_tiny_difference_between_the_strands_counts(route):
    arcs = [(0, 1, letter, letter, w) for letter, w in (("A", 1), ("T", 1), ("G", 1e-14))]
    kernel = rk.RationalKernel(Fst.from_arcs(SKIPS + arcs, finals=[1]), both_strands=True)
    # GGC and its reverse complement GCC hold three Gs, and each strand has the weight 1/√2.
    assert kernel.value("GGC", "GGC", route=route) == pytest.approx(4.5e-28, rel=1e-12, abs=0)


@pytest.mark.parametrize("route", ROUTES)
def test_sums_that_partly_cancel_at_every_step_are_kept(route):
    arcs = [(0, 0, ANY, EPSILON, 2.0), (0, 0, ANY, EPSILON, -1.0), (0, 1, "A", "A"), SKIPS[1]]
    kernel, x = rk.RationalKernel(Fst.from_arcs(arcs, finals=[1])), "C" * 60 + "A"
    assert kernel.value(x, x, route=route) == pytest.approx(1)
    steps = [(i, i + 1, "C", "C", w) for i in range(1, 61) for w in (2.0, -1.0)]
    lattice = Fst.from_arcs([(0, 1, "A", "A"), *steps], finals=[61])
    assert kernel.value(lattice, "A", route=route) == pytest.approx(1)
