import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import rational_kernels as rk
import wfst
from tests.support.explanations import listed_contributions, random_transducer, strings, trained
from tests.support.machines import random_machine
from wfst import ANY, EPSILON, LOG, REAL, Fst, Mark

TEXTS = [
    "The cat sat, İstanbul's ΟΔΟΣ",
    "a dog  barked\tat the cat",
    "İİ the DOG sat",
    " no cats here ",
    "dogs and cats",
    "",
]


def lattices(seed, alphabet="abc"):
    return [
        random_machine(seed + i, semiring, states=5, arcs=7, alphabet=alphabet, acceptor=True)
        for i, semiring in enumerate([REAL, LOG])
    ]


def assert_as_listed(model, kernel, X, items):
    for item, explanation in zip(items, rk.explain(model, items), strict=True):
        shares, remainder = listed_contributions(model, kernel, X, item)
        assert explanation.contributions == pytest.approx(shares, abs=1e-9)
        assert explanation.remainder == pytest.approx(remainder, abs=1e-9)


def totals(explanations):
    assert all(len(e.symbols) == len(e.contributions) for e in explanations)
    sums = [e.contributions.sum() + e.remainder + e.bias for e in explanations]
    assert sums == pytest.approx([e.score for e in explanations], abs=1e-9)
    return pytest.approx(sums, abs=1e-9)


def credited(explanation):
    return "".join("^" if abs(value) > 1e-12 else " " for value in explanation.contributions)


@pytest.mark.parametrize("seed", range(32))
def test_random_transducers_agree_with_listing_every_path(seed):
    rescale = [None, "sqrt", "log", "presence"][seed % 4]
    kernel = rk.RationalKernel(random_transducer(seed), rescale=rescale, idf=seed % 3 == 0)
    X = strings(seed, 8, "abc", 4)
    model = trained(kernel, X, normalize=seed % 5 > 0, solver="gram")
    items = [*strings(seed + 100, 3, "abcz", 4), *lattices(seed)]
    assert_as_listed(model, kernel, X, items)
    assert model.decision_function(items) == totals(rk.explain(model, items))


@pytest.mark.parametrize(
    "kernel",
    [
        rk.NGram((1, 3), both_strands=True, rescale="sqrt", idf=True),
        rk.GappedKmer(4, 2, both_strands=True),
        rk.GappyNGram(2, decay=0.7, both_strands=True),
        rk.GappyPair(1, 2),
        rk.Mismatch(3, 1),
        rk.Subsequence((2, 3)),
        rk.WeightedDegree(2),
        rk.Motifs(["AC+", "G[AT]"], both_strands=True),
    ],
    ids=lambda kernel: type(kernel).__name__,
)
def test_the_catalogue_agrees_with_listing_every_path(kernel):
    X = strings(0, 10, "ACGT", 8)
    model = trained(kernel, X, solver="gram")
    assert_as_listed(model, kernel, X, strings(1, 4, "ACGT", 8))
    assert_as_listed(model, kernel, X, ["ACCGA", *lattices(2, "ACGT")])


def test_a_term_is_shared_equally_among_the_symbols_of_an_ngram():
    model = trained(rk.NGram(2), ["xy", "ab"], normalize=False, solver="gram")
    (explanation,) = rk.explain(model, ["abqxy"])
    assert explanation.contributions == pytest.approx([0.5, 0.5, 0, -0.5, -0.5])
    assert (explanation.label, explanation.against) == ("c1", "c0")


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (rk.Motifs(["GA..TC"]), " ^^  ^^ "),
        (rk.Motifs(["GANNTC"], alphabet="dna"), " ^^  ^^ "),
        (rk.Motifs(["GA+C"]), " ^^^^   "),
        (rk.PatternCount("ACT"), "   ^^^  "),
        (rk.RationalKernel(rk.Motifs(["ACT"]).transducer.expand("ACGT")), "   ^^^  "),
    ],
)
def test_a_motif_credits_the_letters_that_it_names(kernel, expected):
    (explanation,) = rk.explain(trained(kernel, ["TTTT", "CGAACTCA"]), ["CGAACTCA"])
    assert (credited(explanation), explanation.remainder) == (expected, 0)


def test_a_mismatched_letter_earns_nothing():
    # CAG and AAA share two neighbours: CAA, which copies CA, and AAG, which copies AG.
    (explanation,) = rk.explain(trained(rk.Mismatch(3, 1), ["", "AAA"]), ["CAG"])
    shares = explanation.contributions / (explanation.score - explanation.bias)
    assert shares == pytest.approx([0.25, 0.5, 0.25])


def test_paths_that_credit_nothing_make_the_remainder():
    arcs = [(0, 0, ANY, EPSILON), (0, 1, ANY, Mark("length")), (1, 1, ANY, EPSILON)]
    kernel = rk.RationalKernel(Fst.from_arcs(arcs, finals=[1]))
    (explanation,) = rk.explain(trained(kernel, ["a", "bbb"], normalize=False), ["cccc"])
    assert credited(explanation) == "    "
    assert explanation.remainder == pytest.approx(explanation.score - explanation.bias)
    assert explanation.remainder > 1


@pytest.mark.parametrize("solver", ["gram", "linear"])
@pytest.mark.parametrize(
    "kernel",
    [
        None,
        rk.NGram((1, 2), tokens="words", lowercase=True),
        3 * rk.NGram(2).normalized() + 0.5 * rk.GappyNGram(2, tokens="whitespace", idf=True),
        rk.NGram(1, tokens="words") + 0 * rk.NGram(1, tokens="whitespace"),
    ],
)
def test_contributions_to_a_text_add_up(kernel, solver):
    model = trained(kernel, TEXTS, solver=solver)
    items = [*TEXTS, "unseen ☃ İstanbul's cat", ["the", "cat"], "  "]
    explanations = rk.explain(model, items)
    assert model.decision_function(items) == totals(explanations)
    for text, explanation in zip(TEXTS, explanations, strict=False):
        assert [text[start:end] for start, end in explanation.spans] == explanation.symbols


def test_a_word_keeps_its_place_when_lowering_lengthens_the_text():
    words = rk.NGram(1, tokens="words", lowercase=True)
    (by_word,) = rk.explain(trained(words, ["", "cat"]), ["İİ, Cat!"])
    assert (by_word.symbols, credited(by_word)) == (["İİ", ",", "Cat", "!"], "  ^ ")
    (by_character,) = rk.explain(trained(words + rk.NGram(9), ["", "cat"]), ["İİ, Cat!"])
    assert credited(by_character) == "    ^^^ "
    assert np.ptp(by_character.contributions[4:7]) == 0


@pytest.mark.parametrize("multi_class", ["ovr", "ovo"])
def test_each_of_many_classes_can_be_explained(multi_class):
    X = strings(3, 20, longest=10)
    model = trained(rk.NGram((1, 2)), X, classes=4, multi_class=multi_class)
    scores, explanations = model.decision_function(X), rk.explain(model, X)
    assert [e.label for e in explanations] == model.predict(X).tolist()
    assert {e.against is None for e in explanations} == {multi_class == "ovr"}
    decided = (scores.max(axis=1) > 0) | (multi_class == "ovr")  # or else votes moved a score
    for column, label in enumerate(model.classes_):
        explanations = rk.explain(model, np.array(X)[decided], label=label)
        assert scores[decided, column] == totals(explanations)


def test_the_other_of_two_classes_has_the_opposite_score():
    model = trained(rk.NGram(2), X := strings(4))
    assert -model.decision_function(X) == totals(rk.explain(model, X, label="c0"))


def test_regression_on_numbered_tokens():
    X = [np.array([ord(c) for c in x], int) for x in strings(5)]
    model = trained(rk.NGram((1, 2)), X, classes=0)
    assert model.predict(X) == totals(rk.explain(model, X))


def test_a_model_that_kept_its_support_vectors_is_explained_alike():
    X = strings(6)
    kept, compiled = (trained(rk.Subsequence(2), X, route=r) for r in ("pairwise", "features"))
    for a, b in zip(rk.explain(kept, X), rk.explain(compiled, X), strict=True):
        assert a.contributions == pytest.approx(b.contributions, abs=1e-6)


def test_paths_far_too_many_to_list():
    X = [x.ljust(200, "a") for x in strings(7, 4, "ab", 200)]
    model = trained(rk.Subsequence(8, decay=0.9), X)
    assert model.decision_function(X) == totals(rk.explain(model, X))


def test_unknown_letters_and_lower_case_in_dna():
    model = trained(rk.GappedKmer(4, 3, both_strands=True), strings(8, 10, "ACGT", 30))
    with pytest.warns(UserWarning, match="outside the DNA alphabet"):
        upper, lower = rk.explain(model, ["ACGTNACCGT", "acgunaccgt"])
    assert credited(upper) == "^^^^ ^^^^^"
    assert lower.contributions == pytest.approx(upper.contributions)
    assert "".join(lower.symbols) == "acgunaccgt"


def test_a_transducer_or_a_lattice_with_no_path():
    dead = Fst.from_arcs([(0, 1, "a", "a")], finals=[])
    assert credited(rk.explain(trained(rk.NGram(1), ["a", "b"]), [dead])[0]) == " "
    assert credited(rk.explain(trained(rk.RationalKernel(dead), ["a", "b"]), ["ab"])[0]) == "  "


def test_mistakes_are_named():
    model = trained(rk.NGram(2), X := strings(9))
    assert rk.explain(model, []) == []
    with pytest.raises(TypeError, match="put it in a list"):
        rk.explain(model, "abc")
    with pytest.raises(ValueError, match="'c0', 'c1', got 'c7'"):
        rk.explain(model, X, label="c7")
    with pytest.raises(ValueError, match="regression model has no classes"):
        rk.explain(trained(rk.NGram(2), X, classes=0), X, label="c0")
    with pytest.raises(ValueError, match="no explicit features"):
        rk.explain(trained(rk.Gaussian(kernel=rk.NGram(2)), X), X)
    with pytest.raises(NotFittedError):
        rk.explain(rk.SequenceClassifier(), X)
    with pytest.raises(TypeError, match="got NGram"):
        rk.explain(rk.NGram(2), X)
    with pytest.raises(ValueError, match="input 1 has a cycle"):
        rk.explain(model, ["a", Fst.from_arcs([(0, 0, "a", "a", 0.5)], finals=[0])])
    with pytest.raises(wfst.SizeLimitError, match="explaining input 0 needs"):
        rk.explain(model.set_params(memory="20MB"), ["abc" * 40_000])
