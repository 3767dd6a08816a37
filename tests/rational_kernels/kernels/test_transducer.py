import itertools
import pickle
from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import rational_kernels as rk
from tests.support import needs
from wfst import ANY, EPSILON, LOG, SAME, Fst

every_route = pytest.mark.parametrize("route", ["pairwise", "reference"])
A_TO_B = Fst.from_arcs([(0, 0, "a", "b", 2.0), (0, 0, SAME, SAME, 0.5)], finals=[0])


def window_pairs(weights, length):
    """Each pair of windows with m mismatches weighs weights[m]."""
    before, after = ("x before", (0, 0)), ("x after", "y after")
    arcs = []
    for x_state, y_state in (before, after):
        arcs += [(x_state, x_state, ANY, EPSILON), (x_state, y_state, EPSILON, EPSILON)]
        arcs.append((y_state, y_state, EPSILON, ANY))
    for place, m in itertools.product(range(length), range(len(weights))):
        arcs.append(((place, m), (place + 1, m), SAME, SAME))
        arcs.append(((place, m), (place + 1, m + 1), ANY, ANY))
        arcs.append(((place, m), (place + 1, m + 1), SAME, SAME, -1.0))
    arcs += [((length, m), "x after", EPSILON, EPSILON, w) for m, w in enumerate(weights)]
    names = list(dict.fromkeys(state for arc in arcs for state in arc[:2]))
    numbered = [(names.index(source), names.index(target), *rest) for source, target, *rest in arcs]
    u = Fst.from_arcs(numbered, finals=[names.index("y after")])
    return rk.TransducerKernel(u, both_strands=True)


def truncated_filter(length, k, d):
    """The weights h(0..d) of LS-GKM's default kernel, from their formula."""

    def g(m):
        return 4.0**-length * sum(
            (-1) ** i * 3 ** (j - i) * comb(m, i) * comb(length - m, j - i)
            for j in range(k + 1)
            for i in range(j + 1)
        )

    cut = dict(enumerate(itertools.takewhile(lambda value: value > 0, map(g, range(length + 1)))))

    def h(m):
        # z is like u in a of the places where u and v differ, like v in b, and leaves t others.
        return sum(
            comb(m, a) * comb(m - a, b) * 2 ** (m - a - b) * comb(length - m, t) * 3**t
            * cut.get(m - a + t, 0) * cut.get(m - b + t, 0)
            for a in range(m + 1)
            for b in range(m - a + 1)
            for t in range(length - m + 1)
        )  # fmt: skip

    return [h(m) for m in range(d + 1)]


def test_the_formula_gives_the_known_weights():
    assert_allclose(
        truncated_filter(11, 7, 3), [0.22000499, 0.06041188, 0.01331924, 0.0017748347], 1e-6
    )
    assert_allclose(
        truncated_filter(10, 6, 3), [0.16959831, 0.055734808, 0.014950498, 0.0027788987], 1e-6
    )


@every_route
@pytest.mark.parametrize(
    ("weights", "value"),
    [
        ([comb(11 - m, 7) for m in range(5)], 0.362087),
        ([comb(11 - m, 7) for m in range(4)], 0.358601),
        (truncated_filter(11, 7, 3), 0.273310),
    ],
)
def test_values_of_ls_gkm(route, weights, value):
    x, y = "ACGTTGCATGCCATGA", "ACGTTGCTTGCCATGA"
    ours = window_pairs(weights, 11).normalized().value(x, y, route=route)
    assert ours == pytest.approx(value, abs=1e-6)


def test_scores_of_a_stored_ls_gkm_model():
    def lines(suffix):
        path = needs.data(f"dna/lsgkm-gpl3/wgEncodeSydhTfbsGm12878Nfe2hStdAlnRep0.{suffix}")
        return [line.split() for line in path.read_text().splitlines()]

    model = lines("model.txt")
    rho = next(float(line[1]) for line in model if line[0] == "rho")
    coefficients, support = zip(*model[model.index(["SV"]) + 1 :], strict=True)
    X, expected = [], []
    for part, count in (("test", 2), ("neg.test", 1)):
        X += [line[0] for line in lines(f"{part}.fa")[1 : 2 * count : 2]]
        expected += [float(line[1]) for line in lines(f"{part}.pred.txt")[:count]]
    kernel = window_pairs(truncated_filter(10, 6, 3), 10)
    norms = np.sqrt(np.outer(kernel.diagonal(X), kernel.diagonal(support)))
    # This kernel treats the strands alike, so one side's second strand is enough: half the work.
    strands = X + [x[::-1].translate(str.maketrans("ACGT", "TGCA")) for x in X]
    gram = sum(np.split(kernel.set_params(both_strands=False).gram(strands, support), 2)) / norms
    assert_allclose(gram @ np.array(coefficients, float) - rho, expected, atol=1e-4)


@every_route
def test_u_need_not_be_symmetric(route):
    for u in (A_TO_B, A_TO_B.to_semiring(LOG)):
        gram = rk.TransducerKernel(u).gram(["aa", "ab"], route=route)
        assert_allclose(gram, [[0.25, 1.0], [0.0, 0.25]])


@every_route
def test_unknown_letters_are_skipped_on_both_sides_but_never_match(route):
    t = rk.NGram(2).transducer
    X = ["ACNNGT", "acgt", "NNGTAC"]
    with pytest.warns(UserWarning, match="outside the DNA alphabet"):
        gram = rk.TransducerKernel(t @ t.inverse(), alphabet="dna").gram(X, route=route)
    assert gram.tolist() == [[2, 2, 2], [2, 3, 2], [2, 2, 3]]


@every_route
def test_the_logarithm_of_zero_is_refused(route):
    kernel = rk.TransducerKernel(A_TO_B, log=True)
    assert kernel.value("a", "b", route=route) == pytest.approx(np.log(2))
    with pytest.raises(ValueError, match=r"log=True needs a positive weight.*zero"):
        kernel.value("b", "a", route=route)


def test_it_is_not_known_to_be_positive_definite_and_has_no_features():
    kernel = rk.TransducerKernel(A_TO_B)
    assert not kernel.is_pds and not (kernel + rk.NGram(2)).is_pds
    assert kernel.choose_route(["a"]) == "pairwise"
    with pytest.raises(ValueError, match="route='features' needs a kernel of the form"):
        kernel.gram(["a"], route="features")


def test_it_copies_and_follows_its_parameters():
    kernel = rk.TransducerKernel(A_TO_B)
    for copy in (
        clone(kernel),
        pickle.loads(pickle.dumps(kernel)),
        kernel.from_json(kernel.to_json()),
    ):
        assert copy.value("a", "b") == 2
        assert copy.set_params(transducer=A_TO_B.inverse()).value("a", "b") == 0


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="expected a transducer"):
        rk.TransducerKernel("a:b")
    with pytest.raises(ValueError, match="log must be true or false"):
        rk.TransducerKernel(A_TO_B, log="yes")
    writes_a_word = Fst.from_arcs([(0, 0, "a", "word")], finals=[0])
    with pytest.raises(ValueError, match="the word 'word'"):
        rk.TransducerKernel(writes_a_word).value("a", "word")


def test_a_classifier_trains_on_it():
    X = ["WWCHKAA", "AWWCHK", "WWCHKG", "DEDEPGS", "SDEDEP", "DEDEPA"]
    classifier = rk.SequenceClassifier(kernel=rk.LocalAlignment()).fit(X, [0, 0, 0, 1, 1, 1])
    assert classifier.predict(["GWWCHA", "ADEDEG"]).tolist() == [0, 1]
