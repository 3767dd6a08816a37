"""Random window transducers, and sums over windows done the slow way."""

import itertools
import random

import numpy as np

import rational_kernels as rk
from wfst import ANY, EPSILON, SAME, Fst, Mark

_PAIRED = str.maketrans("ACGT", "TGCA")


def strings(seed, count, longest, letters="ACGTACGTN"):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(0, longest))) for _ in range(count)]


def reverse_complement(x):
    return x.translate(_PAIRED)[::-1]


def window_arcs(rng, length, labels, stops_early):
    """From state 2 to state 3, through up to two states at each place, with signed weights."""
    layers = [[2], *([10 + 2 * p, 11 + 2 * p][: rng.randint(1, 2)] for p in range(length - 1)), [3]]
    arcs = []
    for before, after in itertools.pairwise(layers):
        for source, target in itertools.product(before, after + [3] * (rng.random() < stops_early)):
            for pair in rng.sample(labels, rng.randint(1, 3)):
                arcs.append((source, target, *pair, rng.choice([1, -0.5, rng.uniform(0.2, 2)])))
    return arcs


def random_t(seed, length=None, stops_early=0.2):
    rng = random.Random(seed)
    labels = [(SAME, SAME), (ANY, Mark("_")), (ANY, "A"), ("A", "A"), ("C", "G"), ("T", Mark("_"))]
    arcs = window_arcs(rng, length or rng.randint(1, 5), labels, stops_early)
    skips = [(0, 0, ANY, EPSILON), (0, 2, EPSILON, EPSILON), (3, 3, ANY, EPSILON)]
    return Fst.from_arcs(skips + arcs, finals=[3])


def random_u(seed, length=None, stops_early=0.2):
    rng = random.Random(seed)
    labels = [(SAME, SAME), (ANY, ANY), (ANY, "A"), ("A", "A"), ("C", "G"), ("T", ANY)]
    labels = labels[: rng.choice([3, 6])]
    arcs = window_arcs(rng, length or rng.randint(1, 5), labels, stops_early)
    for state in (0, 3):
        arcs += [(state, state, ANY, EPSILON), (state, state + 1, EPSILON, EPSILON)]
        arcs.append((state + 1, state + 1, EPSILON, ANY))
    return Fst.from_arcs([*arcs, (1, 2, EPSILON, EPSILON)], finals=[4])


def random_kernel(seed, length=None, stops_early=0.2, **options):
    """Even seeds give a T ∘ T⁻¹ and odd ones a U."""
    options = [{}, {"alphabet": "dna"}, {"both_strands": True}][seed % 3] | options
    if seed % 2:
        return rk.TransducerKernel(random_u(seed, length, stops_early), **options)
    return rk.RationalKernel(random_t(seed, length, stops_early), **options)


def weighted_windows(x, length, weight, both_strands):
    """Each window with its weight, which `weight` gives from its distance to the middle one."""
    count = len(x) - length + 1
    own = [(x[i : i + length], weight(abs(count // 2 - i))) for i in range(count)]
    if not both_strands:
        return own
    return [(v, w * 0.5**0.5) for u, w in own for v in (u, reverse_complement(u))]


def by_windows(pair_values, X, length, weight, both_strands):
    """The Gram matrix, from a function that gives the matrix of G for a list of windows."""
    listed = [weighted_windows(x, length, weight, both_strands) for x in X]
    windows = sorted({u for own in listed for u, _ in own})
    counts = np.zeros((len(X), len(windows)))
    for row, own in zip(counts, listed, strict=True):
        for u, w in own:
            row[windows.index(u)] += w
    return counts @ pair_values(windows) @ counts.T
