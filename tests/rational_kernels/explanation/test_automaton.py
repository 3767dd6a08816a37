import numpy as np
import pytest

import rational_kernels as rk
import wfst
from tests.support.explanations import random_transducer, strings, trained
from tests.support.machines import random_machine
from wfst import Fst


def scores_by_automaton(model, items, label=None, read=lambda x: x):
    """Decision values less the bias."""
    automaton = rk.to_automaton(model, label=label)
    assert automaton.is_acceptor
    acceptors = (x if isinstance(x, Fst) else Fst.from_string(read(x)) for x in items)
    weights = np.array([wfst.total_weight(x @ automaton) for x in acceptors])
    if model.normalize:
        norms = np.sqrt(model.kernel_.kernel.diagonal(items))
        weights /= np.where(norms > 0, norms, 1)
    return pytest.approx(weights, abs=1e-9)


def assert_three_forms_agree(model, X, items, **options):
    compiled = model.decision_function(items) - model.intercept_[0]
    expansion = model.kernel_.gram(items, [X[i] for i in model.support_]) @ model.dual_coef_[0]
    assert compiled == pytest.approx(expansion, abs=1e-9)
    assert compiled == scores_by_automaton(model, items, **options)


@pytest.mark.parametrize("seed", range(24))
def test_random_transducers_on_strings_and_lattices(seed):
    both_strands = seed % 4 == 0
    letters = "ACGT" if both_strands else "abcz"
    t = random_transducer(seed)
    if both_strands:
        t = t.expand("abGT").map_labels({"a": "A", "b": "C"})
    lattices = [random_machine(seed + i, alphabet=letters, acceptor=True) for i in range(3)]
    X = [*strings(seed, 8, letters[:3], 4), lattices.pop()]
    kernel = rk.RationalKernel(t, idf=seed % 3 == 0, both_strands=both_strands)
    model = trained(kernel, X, normalize=seed % 5 > 0, solver=["gram", "linear"][seed % 2])
    assert_three_forms_agree(model, X, [*strings(seed + 100, 4, letters, 4), *lattices])


@pytest.mark.filterwarnings("ignore:.*outside the")
@pytest.mark.parametrize(
    "kernel",
    [
        rk.GappedKmer(5, 3, both_strands=True, idf=True),
        rk.Mismatch(3, 1, alphabet="rna"),
        rk.WeightedDegree(2, both_strands=True),
        rk.Motifs(["AC+", "GNT"], both_strands=True),
        rk.NGram((1, 2), both_strands=True) + 3 * rk.GappyPair(1, 2),
    ],
    ids=lambda kernel: type(kernel).__name__,
)
def test_strands_case_synonyms_and_unknown_letters(kernel):
    X = strings(0, 10, "ACGT", 20)
    assert_three_forms_agree(trained(kernel, X), X, strings(1, 8, "ACGTacgtUuN", 20))


def test_words_are_read_split_and_lowered():
    X = ["The cat sat", "a dog sat", "the CAT ran", "A dog ran"]
    model = trained(rk.GappyNGram((1, 2), tokens="whitespace", lowercase=True), X)
    assert_three_forms_agree(model, X, ["THE unseen cat", ""], read=lambda x: x.lower().split())


def test_classes_and_regression():
    X, kernel = strings(2, 15), rk.NGram((1, 2))
    many, two, regressor = (trained(kernel, X, classes) for classes in (3, 2, 0))
    assert many.decision_function(X)[:, 1] - many.intercept_[1] == scores_by_automaton(
        many, X, "c1"
    )
    assert two.intercept_[0] - two.decision_function(X) == scores_by_automaton(two, X, "c0")
    assert regressor.predict(X) - regressor.intercept_[0] == scores_by_automaton(regressor, X)


def test_features_share_one_end():
    automaton = rk.to_automaton(trained(rk.NGram(2), ["ab", "ac", "bb", "bc"]))
    assert automaton.num_states == 4  # before, after a, after b, and the end


@pytest.mark.parametrize(
    ("kernel", "options", "message"),
    [
        (rk.NGram(2, rescale="log"), {}, "rescale='log' has no automaton"),
        (rk.NGram(1).normalized() + rk.NGram(2), {}, "separately normalised"),
        (rk.NGram(1) + rk.NGram(1, tokens="words"), {}, "differ in tokens"),
        (rk.Gaussian(kernel=rk.NGram(2)), {}, "Gaussian.* no explicit features"),
        (rk.NGram(2), {"classes": 3, "multi_class": "ovo"}, "'ovo' has no automaton"),
        (rk.NGram(2), {"classes": 3}, "label .* 'c0', 'c1', 'c2'"),
    ],
)
def test_the_rest_is_refused_by_name(kernel, options, message):
    with pytest.raises(ValueError, match=message):
        rk.to_automaton(trained(kernel, strings(3), **options))
