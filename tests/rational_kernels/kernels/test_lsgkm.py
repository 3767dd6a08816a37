"""Against LS-GKM's own outputs, and against its formulas applied to each pair of windows."""

import math

import numpy as np
import pytest

import rational_kernels as rk
from rational_kernels.evaluation.grid import make_grid
from tests.support.needs import data
from tests.support.windows import by_windows, strings, weighted_windows

pytestmark = pytest.mark.filterwarnings("ignore:.*(outside the dna alphabet|have no features)")


@pytest.mark.parametrize("t", range(6))
def test_the_reference_matrices(t):
    probes = rk.read_dataset(data("dna/lsgkm-gpl3/reference/probe.fa")).inputs
    numbers = data(f"dna/lsgkm-gpl3/reference/t{t}.matrix.txt").read_text().split()
    lower = rk.LsGkm(t).gram(probes)[np.tril_indices(len(probes))]
    np.testing.assert_allclose(lower, np.array(numbers, float), atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("t", "d", "value"), [(0, 4, 0.362087), (0, 3, 0.358601), (2, 3, 0.273310)]
)
def test_known_values_on_every_route(t, d, value):
    for route in ("auto", "pairwise", "reference"):
        found = rk.LsGkm(t, d=d).value("ACGTTGCATGCCATGA", "ACGTTGCTTGCCATGA", route=route)
        assert found == pytest.approx(value, abs=1e-6)


def matches(u, v):
    return [a == b != "N" for a, b in zip(u, v, strict=True)]


def type_0(u, v, k=3, d=2):
    return math.comb(sum(matches(u, v)), k) * (len(u) - sum(matches(u, v)) <= d)


@pytest.mark.parametrize("both_strands", [False, True])
def test_n_is_a_mismatch(both_strands):
    X = [x + "ACGTAC" for x in strings(0, 8, 25)]
    raw = by_windows(
        lambda W: np.array([[type_0(u, v) for v in W] for u in W]), X, 6, lambda _: 1, both_strands
    )
    expected = raw / np.sqrt(np.outer(raw.diagonal(), raw.diagonal()))
    np.testing.assert_allclose(rk.LsGkm(0, 6, 3, 2, both_strands=both_strands).gram(X), expected)


def test_each_pair_of_windows_shares_its_term_among_its_matches():
    X, x = [x + "ACGTAC" for x in strings(0, 8, 25)], "GGACGNACTTAC"
    model = rk.SequenceClassifier(rk.LsGkm(0, 6, 3, 2)).fit(X, [0, 1] * 4)
    norms, expected = model.kernel_._raw.diagonal([*X, x]) ** 0.5, np.zeros(len(x))
    for row, coefficient in zip(model.support_, model.dual_coef_[0], strict=True):
        for v, _ in weighted_windows(X[row], 6, lambda _: 1, True):
            for i in range(len(x) - 5):
                agree, term = np.array(matches(x[i : i + 6], v)), type_0(x[i : i + 6], v)
                expected[i : i + 6] += coefficient / norms[row] * term * agree / max(agree.sum(), 1)
    np.testing.assert_allclose(
        rk.explain(model, [x])[0].contributions, expected / norms[-1], atol=1e-12
    )


@pytest.mark.parametrize(
    "kernel", [rk.LsGkm(1, 3, 2, 3), rk.LsGkm(0, 1, 1, 0), rk.LsGkm(4, 5, 3, 2, H=3)], ids=repr
)
def test_explanations_add_up(kernel):
    model = rk.SequenceRegressor(kernel).fit(strings(0, 20, 30), np.arange(20.0))
    for found in rk.explain(model, ["", "AC", *strings(1, 5, 30)]):
        assert found.contributions.sum() + found.remainder + found.bias == pytest.approx(
            found.score
        )


def test_the_top_features_are_the_windows_that_score_most():
    X = strings(0, 40, 30, "ACGT")
    model = rk.SequenceClassifier(rk.LsGkm(2, 4, 3, 1, both_strands=False)).fit(X, [0, 1] * 20)
    windows = [a + b + c + d for a in "ACGT" for b in "ACGT" for c in "ACGT" for d in "ACGT"]
    scores = model.decision_function(windows) - model.intercept_
    scores *= model.kernel_._raw.diagonal(windows) ** 0.5
    best = [(windows[i], pytest.approx(scores[i])) for i in np.argsort(-scores)[:3]]
    assert rk.top_features(model, 3)[1] == best


@pytest.mark.parametrize("t", [3, 5])
def test_the_gaussian_types_score_variants_but_refuse_to_explain(t):
    X = strings(0, 10, 40, "ACGT")
    model = rk.SequenceClassifier(rk.LsGkm(t, 5, 3, 2)).fit(X, [0, 1] * 5)
    assert rk.score_variants(model, X[:1], X[1:2]) == pytest.approx(
        np.diff(model.decision_function(X[:2]))
    )
    with pytest.raises(ValueError, match=rf"LsGkm\(.*t={t}\) has no explicit features"):
        rk.explain(model, X)


@pytest.mark.parametrize(
    "wrong", [{"t": 6}, {"length": 21}, {"k": 12}, {"d": -1}, {"gamma": 0}, {"M": 256}, {"H": 1e9}]
)
def test_parameters_are_checked(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} must"):
        rk.LsGkm(**wrong)


def test_a_model_that_kept_its_support_vectors_explains_alike():
    X, kernel = strings(0, 12, 40), rk.LsGkm(2, 6, 4, 2)
    a, b = (rk.SequenceClassifier(kernel, route=r).fit(X, [0, 1] * 6) for r in ("auto", "pairwise"))
    np.testing.assert_allclose(*(rk.explain(m, X[:1])[0].contributions for m in (a, b)), atol=1e-9)


def test_it_is_not_normalised_again_and_tuning_moves_its_length():
    total = rk.LsGkm() + rk.NGram(2).normalized()
    assert total._normalized_for_training() is total
    assert {kernel.length for kernel in make_grid(rk.LsGkm(), [], None, None).kernels} == {
        10,
        11,
        12,
    }


def test_its_spec():
    assert repr(rk.parse_kernel("lsgkm:t=4,length=10,k=6,H=20")) == repr(rk.LsGkm(4, 10, 6, H=20))
