"""Models that are trained by products and kept as tables."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import rational_kernels as rk
import wfst
from rational_kernels.engine.windows.counts import WindowCounts
from rational_kernels.kernels.ngrams import windowed
from tests.support.scenarios import dna
from tests.support.windows import random_kernel, strings

pytestmark = pytest.mark.filterwarnings("ignore:.*(outside the dna alphabet|have no features)")
X, PROBES = strings(0, 150, 50), [*strings(1, 8, 40), "acgtnnRACGTACGATTACA"]
COUNTS = np.array([x.count("GA") for x in X])
GKM = rk.GappedKmer(6, 3, both_strands=True)


def scores(model, inputs=PROBES):
    return getattr(model, "decision_function", model.predict)(inputs)


@pytest.mark.parametrize(
    "kernel",
    [
        GKM,
        rk.LsGkm(4, 6, 4, 2, H=8),
        rk.Subsequence(3),
        2 * GKM.normalized() + rk.NGram(2, idf=True).normalized(),
        rk.LsGkm(2, 6, 4, 2) + rk.NGram(2).normalized(),
    ],
    ids=["gkm", "lsgkm", "no window", "sum", "sum with a U"],
)
@pytest.mark.parametrize(
    ("model", "y"),
    [
        (rk.SequenceClassifier(class_weight="balanced"), COUNTS > 1),
        (rk.SequenceClassifier(C=5), COUNTS % 3),
        (rk.SequenceClassifier(multi_class="ovo"), COUNTS % 3),
        (rk.SequenceRegressor(), COUNTS * 1.0),
    ],
    ids=["balanced", "ovr", "ovo", "regression"],
)
def test_the_operator_solver_finds_smos_model(kernel, model, y, tmp_path):
    weights = np.arange(len(X)) % 3
    ours, smo = (
        clone(model).set_params(kernel=kernel, solver=solver, tol=1e-8).fit(X, y, weights)
        for solver in ("operator", "gram")
    )
    np.testing.assert_allclose(scores(ours), scores(smo), atol=2e-3)
    by_kernel = ours.kernel_.gram(PROBES, [X[i] for i in ours.support_]) @ ours.dual_coef_.T
    np.testing.assert_allclose(ours._raw_scores(PROBES), by_kernel + ours.intercept_, atol=1e-10)
    ours.save(tmp_path / "m.rk")
    for copy in (rk.load(tmp_path / "m.rk"), pickle.loads(pickle.dumps(ours))):
        assert np.array_equal(scores(copy), scores(ours))


def test_the_squared_hinge_is_the_linear_solvers():
    ours, linear = (
        rk.SequenceClassifier(GKM, solver=solver, loss="squared_hinge", tol=1e-8).fit(X, COUNTS > 1)
        for solver in ("operator", "linear")
    )
    np.testing.assert_allclose(scores(ours), scores(linear), atol=1e-3)


def test_a_large_set_keeps_the_default_kernel_and_holds_neither_matrix():
    inputs = dna(16_000, 40)
    model = rk.SequenceClassifier(memory="200MB").fit(inputs, ["GATA" in x for x in inputs])
    assert repr(model.kernel_._raw) == repr(rk.GappedKmer(10, 6, both_strands=True))
    assert model.solver_ == "operator" and isinstance(model._predictor.tables[0], WindowCounts)
    assert model.score(inputs[:500], ["GATA" in x for x in inputs[:500]]) > 0.95


@pytest.mark.parametrize("kernel", [rk.GappedKmer(9, 6), rk.LsGkm(2, 9, 6, 2)], ids=repr)
def test_a_small_budget_or_many_unknown_letters_change_no_result(kernel):
    model, probes = rk.SequenceClassifier(kernel).fit(X, COUNTS > 1), strings(2, 30, 200)
    tight = pickle.loads(pickle.dumps(model)).set_params(memory="3MB")
    np.testing.assert_allclose(scores(tight, probes), scores(model, probes), atol=1e-12)
    a, b = (rk.explain(m, probes[:1])[0].contributions for m in (tight, model))
    np.testing.assert_allclose(a, b, atol=1e-12)


def test_a_symbol_that_t_writes_may_first_be_read_in_prediction():
    pairs = (wfst.SAME, wfst.SAME, 1.0), (wfst.ANY, "N", 0.5)
    kernel = rk.RationalKernel(
        windowed([(p, p + 1, *own) for p in range(4) for own in pairs], 0, 4)
    )
    tabled, listed = (
        rk.SequenceRegressor(kernel, route=route, tol=1e-9).fit(dna(40, 30), np.arange(40.0))
        for route in ("auto", "pairwise")
    )
    assert isinstance(tabled._predictor.tables[0], WindowCounts)
    np.testing.assert_allclose(scores(tabled), scores(listed), atol=1e-6)


@pytest.mark.parametrize("C", [1, 1000])
def test_single_precision_on_a_large_table_leaves_no_trace(C):
    ours, smo = (
        rk.SequenceClassifier(rk.LsGkm(2, 9, 6, 2), C=C, solver=solver, tol=1e-10).fit(
            X, COUNTS > 1
        )
        for solver in ("operator", "gram")
    )
    np.testing.assert_allclose(scores(ours), scores(smo), atol=1e-7)


def test_one_far_target_does_not_end_training_early():
    y = np.append(1e7, COUNTS[1:] > 1)
    ours, smo = (rk.SequenceRegressor(GKM, solver=s).fit(X, y) for s in ("operator", "gram"))
    np.testing.assert_allclose(scores(ours), scores(smo), atol=0.02)


def test_stopping_short_warns():
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        rk.SequenceClassifier(GKM, solver="operator", max_iter=2).fit(X, COUNTS > 1)


@pytest.mark.parametrize(
    "kernel", [rk.LsGkm(3), rk.NGram(2) ** 2, random_kernel(9, 3, 0)], ids=type
)
def test_a_kernel_with_no_products_names_another_solver(kernel):
    with pytest.raises(ValueError, match="solver='cache'"):
        rk.SequenceClassifier(kernel, solver="operator", normalize=False).fit(X, COUNTS > 1)


@pytest.mark.parametrize(
    "kernel",
    [
        GKM,
        rk.Mismatch(5, 1),
        rk.GappedKmer(6, 3, position_weights=4, both_strands=True),
        rk.Mismatch(5, 1, position_weights=[2, 1]),
    ],
    ids=repr,
)
def test_a_table_explains_as_features_do(kernel):
    tabled, listed = (
        rk.SequenceClassifier(kernel, solver="gram", route=route, tol=1e-10).fit(X, COUNTS % 3)
        for route in ("auto", "pairwise")
    )
    assert isinstance(tabled._predictor.tables[0], WindowCounts)
    assert not isinstance(getattr(listed._predictor, "tables", [0])[0], WindowCounts)
    for a, b in zip(rk.explain(tabled, PROBES), rk.explain(listed, PROBES), strict=True):
        np.testing.assert_allclose(a.contributions, b.contributions, atol=1e-7)
        assert a.contributions.sum() + a.remainder + a.bias == pytest.approx(a.score)
    a, b = ([weight for _, weight in rk.top_features(m, 5)[0]] for m in (tabled, listed))
    assert a == pytest.approx(b)


@pytest.mark.parametrize("kernel", [GKM, rk.LsGkm(2, 5, 3, 2)], ids=repr)
def test_a_table_exports_as_an_automaton(kernel):
    model = rk.SequenceClassifier(kernel).fit(X, COUNTS > 1)
    automaton, x = rk.to_automaton(model), PROBES[-1]
    weight = wfst.total_weight(wfst.compose(wfst.Fst.from_string(x), automaton))
    score = weight / model.kernel_._raw.value(x, x) ** 0.5 + model.intercept_[0]
    assert score == pytest.approx(scores(model)[-1])


def test_position_weights_have_no_automaton():
    model = rk.SequenceClassifier(rk.NGram(2, position_weights=5)).fit(X, COUNTS > 1)
    with pytest.raises(ValueError, match="position weights"):
        rk.to_automaton(model)
