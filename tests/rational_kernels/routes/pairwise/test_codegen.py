from concurrent.futures import ThreadPoolExecutor

from numpy.testing import assert_allclose

import rational_kernels as rk
from rational_kernels.engine.pairwise import codegen, costs
from tests.support.pairwise import random_strings
from wfst import ANY, EPSILON, Fst

X = random_strings(0, 12, 150, shortest=100)


def compilations(*kernels, inputs=X):
    codegen.compile_row.cache_clear()
    for kernel in kernels:
        kernel.gram(inputs, route="pairwise")
    return codegen.compile_row.cache_info().misses


def test_weights_and_symbols_are_data():
    def kernel(symbol, weight):
        arcs = [(0, 0, ANY, EPSILON, weight), (0, 1, symbol, symbol), (1, 1, ANY, EPSILON)]
        return rk.RationalKernel(Fst.from_arcs(arcs, finals=[1]))

    tokens = [list(x) for x in X]
    assert compilations(kernel("a", 0.5), kernel('"); import os #\n', 0.7), inputs=tokens) == 1
    assert compilations(*(rk.Subsequence(4, decay=decay) for decay in (0.3, 0.5, 0.9))) == 1


def test_tiny_jobs_and_huge_machines_compile_nothing(monkeypatch):
    assert compilations(rk.Subsequence(3), inputs=["cat", "cart"]) == 0
    monkeypatch.setattr(costs, "MAX_TERMS", 5)
    assert compilations(rk.Subsequence(3), inputs=X[:3]) == 0


def test_threads_may_compile_at_once():
    codegen.compile_row.cache_clear()
    kernels = [rk.Subsequence(n) for n in (1, 2, 3, 3)]
    with ThreadPoolExecutor(4) as pool:
        grams = list(pool.map(lambda kernel: kernel.gram(X, route="pairwise"), kernels))
    for kernel, gram in zip(kernels, grams, strict=True):
        assert_allclose(gram, kernel.gram(X, route="features"))
