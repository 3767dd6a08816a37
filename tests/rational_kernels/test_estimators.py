import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.svm import SVC, SVR

import rational_kernels as rk
import svm
import wfst
from tests.support.features import expansion, random_strings

TRAIN = [s + "ab" for s in random_strings(0, 90, 14)]
TEST = random_strings(1, 20, 14, "abcd")
CLASSES = [max("abc", key=s.count) for s in TRAIN]
KERNEL = rk.NGram((1, 2)).normalized() + 0.1 * rk.GappyNGram(2, rescale="sqrt", idf=True)


@pytest.mark.parametrize("solver", ["gram", "cache"])
def test_against_libsvm(solver):
    y, kernel = [c == "a" for c in CLASSES], KERNEL.normalized().fit(TRAIN)
    gram, rows = kernel.gram(TRAIN), kernel.gram(TEST, TRAIN)
    weights = np.linspace(0.5, 2, len(y))
    options = {"C": 3.0, "tol": 1e-8, "class_weight": {True: 2.0, False: 1.0}}
    ours = rk.SequenceClassifier(KERNEL, solver=solver, **options).fit(TRAIN, y, weights)
    theirs = SVC(kernel="precomputed", **options).fit(gram, y, weights)
    assert_allclose(ours.decision_function(TEST), theirs.decision_function(rows), atol=1e-5)
    targets = [s.count("ab") for s in TRAIN]
    ours = rk.SequenceRegressor(KERNEL, solver=solver, tol=1e-8).fit(TRAIN, targets)
    theirs = SVR(kernel="precomputed", tol=1e-8).fit(gram, targets)
    assert_allclose(ours.predict(TEST), theirs.predict(rows), atol=1e-5)


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("solver", ["gram", "cache", "linear"])
def test_feature_weights_equal_the_support_vector_expansion(solver, normalize):
    model = rk.SequenceClassifier(KERNEL, solver=solver, normalize=normalize).fit(TRAIN, CLASSES)
    assert model.solver_ == solver
    assert_allclose(model.decision_function(TEST), expansion(model, TRAIN, TEST), atol=1e-9)


def test_routes_give_the_same_model():
    scores = [
        rk.SequenceClassifier(rk.NGram(2), route=route, tol=1e-9)
        .fit(TRAIN[:20], CLASSES[:20])
        .decision_function(TEST)
        for route in ("features", "pairwise", "reference")
    ]
    assert_allclose(scores[1:], [scores[0]] * 2, atol=1e-6)


@pytest.mark.parametrize("memory", [2e9, 30_000])
def test_svm_takes_our_kernels(memory):
    plain = svm.SVC(KERNEL.normalized(), tol=1e-8, memory=memory).fit(TRAIN, CLASSES)
    model = rk.SequenceClassifier(KERNEL, tol=1e-8).fit(TRAIN, CLASSES)
    assert_allclose(plain.decision_function(TEST), model.decision_function(TEST), atol=1e-5)


@pytest.mark.parametrize("multi_class", ["ovr", "ovo"])
def test_probabilities_agree_with_predictions(multi_class):
    model = rk.SequenceClassifier(rk.NGram(1), multi_class=multi_class, probability=True)
    chances = model.fit(TRAIN, CLASSES).predict_proba(TEST)
    assert_allclose(chances.sum(axis=1), 1)
    assert_array_equal(model.classes_[chances.argmax(axis=1)], model.predict(TEST))
    assert model.score(TRAIN, CLASSES) > 0.85
    assert not hasattr(rk.SequenceClassifier(), "predict_proba")


def test_short_training_inputs_are_named_and_do_no_harm():
    X = ["ACGTACGTACGTA", "ACGTACGTAC", "TTTTTTTTTTTTT"]
    with pytest.warns(UserWarning, match=r"1 of 3 training inputs have no features .*\(input 1\)"):
        model = rk.SequenceClassifier(rk.GappedKmer(11, 7)).fit(X, [1, 1, 0])
    assert_allclose(model.decision_function(["", "ACG"]), [model.intercept_[0]] * 2)
    assert model.predict([]).shape == (0,)


def test_many_inputs_train_without_a_gram_matrix():
    X, y = ["AAAAC", "GGGGT"] * 100_000, [0, 1] * 100_000
    model = rk.SequenceClassifier(rk.NGram(3)).fit(X, y)
    assert model.solver_ == "linear"
    assert model.predict(["AAAC", "GGGG"]).tolist() == [0, 1]
    with pytest.raises(wfst.SizeLimitError, match="320 GB"):
        model.set_params(solver="gram").fit(X, y)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, ["a"] * 90, "only one class"),
        ({}, CLASSES[1:], "each of 90 inputs"),
        ({}, [None, *CLASSES[1:]], r"y\[0\] is None"),
        ({"C": -1}, CLASSES, "got -1"),
        ({"solver": "smo"}, CLASSES, "got 'smo'"),
        ({"route": "fast"}, CLASSES, "got 'fast'"),
        ({"memory": "lots"}, CLASSES, "got 'lots'"),
        ({"solver": "gram", "loss": "squared_hinge"}, CLASSES, "needs solver='linear'"),
    ],
)
def test_mistakes(options, y, message):
    with pytest.raises(ValueError, match=message):
        rk.SequenceClassifier(rk.NGram(2), **options).fit(TRAIN, y)


def test_an_unfitted_model_says_so(tmp_path):
    with pytest.raises(NotFittedError):
        rk.SequenceClassifier().predict(TEST)
    with pytest.raises(NotFittedError):
        rk.SequenceRegressor().save(tmp_path / "model")
