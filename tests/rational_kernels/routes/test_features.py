import math
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rational_kernels as rk
import wfst
from rational_kernels.engine.analysis import analyse
from rational_kernels.engine.features import costs as feature_costs
from rational_kernels.engine.features import matrices as route
from rational_kernels.engine.features import walk
from rational_kernels.engine.features.window_walk import WindowWalk
from rational_kernels.inputs.collection import Inputs
from tests.support.features import dot_products, features, ngrams, random_strings
from tests.support.machines import random_machine
from wfst import ANY, EPSILON, LOG, SAME, Fst, Mark

COPY_ALL = Fst.from_arcs([(0, 0, SAME, SAME)], finals=[0])


def random_transducer(seed):
    """Signed weights, wildcards and ε on both sides. Only arcs that read may go backwards."""
    rng = random.Random(seed)
    arcs = []
    for _ in range(rng.randint(4, 9)):
        source, target = rng.randrange(4), rng.randrange(4)
        read = rng.choice(["a", "b", ANY, ANY, SAME] + [EPSILON] * 3 * (source < target))
        written = SAME if read is SAME else rng.choice(["a", "x", Mark("m"), EPSILON, EPSILON])
        arcs.append((source, target, read, written, rng.uniform(-1, 1)))
    arcs.append((4, 4, rng.choice([ANY, "a"]), EPSILON, rng.choice([1.0, 0.7])))
    arcs.append((rng.randrange(4), 4, SAME, SAME, 0.9))
    return Fst.from_arcs(arcs, finals={rng.randrange(4): 0.8, 4: 1.5})


def random_window(seed):
    rng = random.Random(seed)
    arcs = [(5, 5, ANY, EPSILON, 1.0)] + [(0, 0, ANY, EPSILON, 1.0)] * (seed % 4 > 0)
    for state in range(5):
        copies = [(SAME, SAME)] if rng.random() < 0.5 else [("a", "a"), ("c", "c"), ("z", "z")]
        for labels in [*copies, (ANY, Mark("p")), (ANY, "#")]:
            if rng.random() < 0.6:
                arcs.append((state, rng.randint(max(state, 1), 4), *labels, rng.uniform(-1, 1)))
            if rng.random() < 0.3:
                arcs.append((state, 5, *labels, rng.uniform(-1, 1)))
    return Fst.from_arcs([*arcs, (0, 5, "b", "b", 0.5)], finals={5: 0.7})


def takes_window_walk(kernel, strings):
    batch = kernel._engine.job(Inputs(strings)).x
    return WindowWalk.of(analyse(kernel._machine), batch, 100) is not None


def assert_all_agree(transducer, inputs):
    kernel = rk.RationalKernel(transducer)
    expected = dot_products([features(transducer, x) for x in inputs])
    for name in ("features", "reference"):
        assert_allclose(kernel.gram(inputs, route=name), expected, atol=1e-10)
        assert_allclose(kernel.gram(inputs[:2], inputs, route=name), expected[:2], atol=1e-10)
        assert_allclose(kernel.diagonal(inputs, route=name), expected.diagonal(), atol=1e-10)


@pytest.mark.parametrize("seed", range(60))
def test_random_transducers_on_strings(seed):
    assert_all_agree(random_transducer(seed), random_strings(seed, 5, 5))


@pytest.mark.parametrize("seed", range(60))
def test_random_transducers_on_lattices_mixed_with_strings(seed):
    semiring = LOG if seed % 2 else wfst.REAL
    lattices = [random_machine(9 * seed + i, semiring, acceptor=True, arcs=8) for i in range(3)]
    assert_all_agree(random_transducer(seed), [lattices[0], "abc", *lattices[1:], ["b", "a"]])


@pytest.mark.parametrize("seed", range(40))
def test_random_window_transducers(seed):
    transducer, strings = random_window(seed), random_strings(seed, 6, 6)
    assert takes_window_walk(rk.RationalKernel(transducer), strings)
    assert_all_agree(transducer, strings)


@pytest.mark.parametrize(
    "kernel",
    [rk.NGram((1, 4)), rk.GappedKmer(6, 3), rk.GappyPair(2, 3), rk.WeightedDegree(4)],
    ids=repr,
)
def test_a_renumbered_and_reweighted_window_kernel_keeps_its_fast_path(kernel):
    original, rng = kernel.transducer, random.Random(0)
    number = rng.sample(range(original.num_states), original.num_states)
    arcs = [
        (number[s], number[t], a, b, w if b is EPSILON else rng.uniform(0.5, 2))
        for s, t, a, b, w in original.arcs()
    ]
    rng.shuffle(arcs)
    finals = {number[state]: 0.3 for state in original.finals}
    copy = Fst.from_arcs(arcs, start=number[original.start], finals=finals)
    assert takes_window_walk(rk.RationalKernel(copy), ["ACGTACGT"])


@pytest.mark.parametrize("kernel", [rk.NGram((1, 3)), rk.GappyNGram((1, 3))], ids=repr)
def test_blocks_chunks_and_threads_change_nothing(kernel, monkeypatch):
    strings = random_strings(0, 300, 30, "abcdefg")
    whole, gram = rk.SequenceVectorizer(kernel).fit_transform(strings), kernel.gram(strings)
    assert_array_equal(kernel.gram(strings, n_jobs=2), gram)
    monkeypatch.setattr(walk, "BLOCK_SIZE", 50)
    monkeypatch.setattr(route, "BLOCK_SIZE", 50)
    monkeypatch.setattr(route, "CHUNK_STATES", 400)
    pieces = rk.SequenceVectorizer(kernel, n_jobs=2).fit_transform(strings)
    assert_array_equal(pieces.toarray(), whole.toarray())
    assert pieces.has_sorted_indices
    assert_allclose(kernel.gram(strings, n_jobs=2), gram, rtol=1e-12)


@pytest.mark.parametrize(
    "kernel",
    [rk.NGram((1, 6)), rk.GappedKmer(8, 5, both_strands=True), rk.GappyNGram(4, max_gap=1)],
    ids=repr,
)
def test_the_three_ways_of_multiplying_add_up_to_the_sparse_product(kernel):
    strings = [*random_strings(1, 700, 80, "AACGT"), "A" * 500]
    matrix = rk.SequenceVectorizer(kernel).fit_transform(strings)
    expected = matrix @ matrix.T.toarray()
    assert_allclose(kernel.gram(strings, n_jobs=2), expected, rtol=1e-11)
    assert_allclose(kernel.gram(strings[:333], strings[333:]), expected[:333, 333:], rtol=1e-11)


def test_a_prepared_collection_gives_the_same_blocks():
    kernel, strings = rk.NGram((1, 3)).normalized() + rk.GappyNGram(2), random_strings(2, 40, 12)
    prepared, rows = kernel.prepare(strings), np.array([7, 3, 30])
    expected = kernel.gram(strings)
    assert_allclose(kernel.gram(prepared[rows], prepared), expected[rows])
    assert_allclose(kernel.gram(prepared[rows], prepared[5:][::2]), expected[rows, 5::2])


def test_a_million_repeated_letters():
    assert rk.NGram(3).value("a" * 10**6, "a" * 10**6) == (10**6 - 2) ** 2
    pairs = sum(0.5**gap * (10**6 - 1 - gap) for gap in range(200))
    assert rk.GappyNGram(2).diagonal(["a" * 10**6])[0] == pytest.approx(pairs**2)


def test_five_grams_over_a_hundred_thousand_words():
    words = [f"w{i}" for i in range(100_000)]
    texts = [words, words[50_000:] + words[:10], words[::-1]]
    expected = dot_products([ngrams(text, 5) for text in texts])
    assert_array_equal(rk.NGram(5).gram(texts), expected)


def test_a_feature_may_be_as_long_as_its_input():
    long = "ab" * 5000
    gram = rk.RationalKernel(COPY_ALL).gram([long, long + "a", long], route="features")
    assert_array_equal(gram, [[1, 0, 1], [0, 1, 0], [1, 0, 1]])
    assert rk.WeightedDegree(1).gram([long, long[:-2] + "bb"], route="features")[0, 1] == 9999


def test_a_lattice_of_very_many_paths():
    slots = 400  # 2^400 paths
    arcs = [(i, i + 1, s, s, p) for i in range(slots) for s, p in (("a", 0.25), ("b", 0.75))]
    lattice = Fst.from_arcs(arcs, finals=[slots])
    assert rk.NGram(2).value(lattice, "ab") == pytest.approx((slots - 1) * 0.25 * 0.75)


def test_a_convergent_epsilon_loop_in_the_transducer():
    arcs = [(0, 0, EPSILON, EPSILON, 0.5), (0, 1, SAME, SAME, 1.0)]
    assert rk.RationalKernel(Fst.from_arcs(arcs, finals=[1])).value("a", "a", route="features") == 4


@pytest.mark.parametrize("name", ["auto", "features", "reference"])
def test_cyclic_inputs(name):
    geometric = Fst.from_arcs([(0, 0, "a", "a", 0.5)], finals={0: 0.5})  # mean length 1
    assert_allclose(rk.NGram(1).gram(["aab", geometric], route=name), [[5, 2], [2, 1]])
    with pytest.raises(wfst.DivergenceError):
        rk.NGram(1).gram([Fst.from_arcs([(0, 0, "a", "a", 1.0)], finals=[0])], route=name)


def test_infinitely_many_features():
    loops = Fst.from_arcs([(0, 0, EPSILON, "a", 0.6), (0, 0, EPSILON, "b", 0.6)], finals=[0])
    assert rk.RationalKernel(loops).value("", "") == pytest.approx(1 / 0.28)
    with pytest.raises(ValueError, match="writes without reading"):
        rk.RationalKernel(loops).value("", "", route="features")
    geometric = Fst.from_arcs([(0, 0, "a", "a", 0.5)], finals=[0])
    assert rk.RationalKernel(COPY_ALL).value(geometric, geometric) == pytest.approx(4 / 3)
    with pytest.raises(ValueError, match="cyclic input"):
        rk.RationalKernel(COPY_ALL).value(geometric, "a", route="features")


def test_too_many_features_are_refused(monkeypatch):
    monkeypatch.setattr(walk, "MAX_FEATURES_PER_INPUT", 10_000)
    strings = ["".join(random.Random(i).choices("abcdefgh", k=60)) for i in range(50)]
    with pytest.raises(wfst.SizeLimitError, match="more than 10,000 features"):
        rk.GappyNGram(12).gram(strings, route="features")


@pytest.mark.parametrize("weight", [1e200, 1e100])
def test_overflow_is_an_error(weight):
    huge = rk.RationalKernel(Fst.from_arcs([(0, 0, SAME, SAME, weight)], finals=[0]))
    for compute in (huge.gram, huge.diagonal):
        with pytest.raises(ValueError, match="overflows"):
            compute(["aa"], route="features")


def test_a_transducer_that_accepts_nothing_gives_zeros():
    kernel = rk.RationalKernel(Fst.from_arcs([(0, 1, "a", "a")], finals=[]))
    assert_array_equal(kernel.normalized().gram(["a", ""]), np.zeros((2, 2)))


def test_the_estimate_is_near_the_true_size():
    kernel, strings = rk.NGram((1, 4)), random_strings(3, 2000, 60, "abcdefgh")
    estimate = feature_costs.sample(kernel.transducer, [kernel._engine.job(Inputs(strings)).x])
    actual = rk.SequenceVectorizer(kernel).fit_transform(strings).nnz
    assert math.isclose(estimate.nonzeros, actual, rel_tol=0.2)
