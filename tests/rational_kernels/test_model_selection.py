"""scikit-learn's own checks skip estimators that take strings; these stand in for them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

import rational_kernels as rk
import svm

RANDOM = np.random.default_rng(0)
# Every text has the same letters, so only their order tells the classes apart.
CLASSES = np.arange(36) % 2
TEXTS = [" ".join(RANDOM.permutation(["ab" if c else "ba"] * 3 + ["c", "d"])) for c in CLASSES]
FOLDS = KFold(3)
MODELS = {
    "classifier": (rk.SequenceClassifier(rk.NGram(2)), "kernel__n", np.array(["x", "y"])[CLASSES]),
    "regressor": (rk.SequenceRegressor(rk.NGram(2) ** 2), "kernel__kernel__n", 1.0 * CLASSES),
    "svc": (svm.SVC(rk.Gaussian(kernel=rk.NGram(2))), "kernel__kernel__n", CLASSES),
    "ridge": (
        Pipeline(
            [
                ("gram", rk.GramTransformer(rk.NGram(2))),
                ("ridge", KernelRidge(kernel="precomputed")),
            ]
        ),
        "gram__kernel__n",
        1.0 * CLASSES,
    ),
}
each_model = pytest.mark.parametrize(("model", "size", "y"), MODELS.values(), ids=MODELS)


@pytest.fixture(params=["list", "array", "objects", "series"])
def collect(request):
    if request.param == "series":
        pandas = pytest.importorskip("pandas")
        return lambda items: pandas.Series(items, index=range(2 * len(items), 0, -2))
    kinds = {"list": list, "array": np.array, "objects": lambda items: np.array(items, object)}
    return kinds[request.param]


@each_model
def test_cross_validation_equals_a_loop_over_folds(model, size, y, collect):
    texts = np.array(TEXTS)
    expected = [
        clone(model).fit(texts[train].tolist(), y[train]).score(texts[test].tolist(), y[test])
        for train, test in FOLDS.split(texts)
    ]
    assert_allclose(cross_val_score(model, collect(TEXTS), y, cv=FOLDS), expected)
    assert min(expected) > 0.8


@each_model
def test_a_parallel_search_through_a_pipeline_reaches_the_kernel(model, size, y, collect):
    pipeline = Pipeline([("same", FunctionTransformer()), ("model", model)])
    grid = {f"model__{size}": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=FOLDS, n_jobs=2, error_score="raise")
    search.fit(collect(TEXTS), y)
    assert search.best_params_ == {f"model__{size}": 2}
    assert search.cv_results_["mean_test_score"][0] <= 0.5
    assert search.score(collect(TEXTS), y) > 0.8


def test_labels_may_be_any_collection(collect):
    labels = collect(["x", "y"] * 18)
    assert cross_val_score(rk.SequenceClassifier(rk.NGram(2)), TEXTS, labels, cv=FOLDS).min() == 1


def test_a_kernel_learns_from_each_training_fold_alone():
    kernel = rk.AlignedSum([("two", rk.NGram(2)), ("four", rk.NGram(4))])
    labels = np.where(np.arange(36) % 5, CLASSES, 1 - CLASSES)
    model = rk.SequenceClassifier(kernel, normalize=False)
    fitted = cross_validate(model, TEXTS, labels, cv=FOLDS, return_estimator=True)["estimator"]
    for estimator, (train, _) in zip(fitted, FOLDS.split(TEXTS), strict=True):
        alone = clone(kernel).fit([TEXTS[i] for i in train], labels[train])
        assert_allclose(estimator.kernel_.weights_, alone.weights_)
    assert len({estimator.kernel_.weights_[0] for estimator in fitted}) > 1
