import re

import numpy as np
import pandas as pd
import pytest

import svm
from svm.validation import encode_labels, weigh_classes
from tests.support.svm_cases import Gaussian

K, Y = np.eye(3), [0, 1, 1]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (K, ["a"] * 3, "only one class, ['a']; expected at least two"),
        (K, [0, 1], "each of 3 inputs, got shape (2,)"),
        (K, "aba", "each of 3 inputs, got 'aba'"),
        (K, ["a", None, "b"], "y[1] is None"),
        (K, ["a", float("nan"), "b"], "y[1] is nan"),
        (K, [0, 1, np.nan], "y[2] is nan"),
        (K, pd.Series(["a", "b", None], dtype="string"), "y[2] is <NA>"),
        (K, ["1", 1, "2"], "y[1] is 1; expected all text or all numbers"),
        (K, [b"a", b"b", b"a"], "y[0] is b'a'"),
        (K, [0, 1, 1.5], "got 1.5"),
        (np.ones((3, 2)), Y, "square, got shape (3, 2)"),
        (np.diag([1, np.inf, 1]), Y, "holds inf at row 1, column 1"),
        (np.diag([1, 1, np.nan]), Y, "holds nan at row 2, column 2"),
        (np.tri(3), Y, "symmetric, but [0, 1] is 0.0 and [1, 0] is 1.0"),
    ],
)
def test_bad_data(X, y, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        svm.SVC().fit(X, y)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (svm.SVC(C=0), "C must be a finite number above 0, got 0"),
        (svm.SVC(C=np.inf), "got inf"),
        (svm.SVC(C="1"), "got '1'"),
        (svm.SVC(tol=np.nan), "tol must be a finite number above 0, got nan"),
        (svm.SVC(max_iter=2.5), "max_iter must be a whole number above 0, got 2.5"),
        (svm.SVC(n_jobs=0), "n_jobs must be a number of threads"),
        (svm.SVC(multi_class="all"), "must be 'ovr' or 'ovo', got 'all'"),
        (svm.SVC("rbf"), "got 'rbf'"),
        (svm.SVC("linear", memory=10), "the memory budget is 10 bytes"),
        (svm.SVC(class_weight={"1": 2}), "names '1'; expected [0, 1]"),
        (svm.SVC(class_weight={0: 0}), "only the classes [1]"),
        (svm.SVC(class_weight="even"), "got 'even'"),
        (svm.SVR(epsilon=-1), "epsilon must be a finite number of at least 0, got -1"),
        (svm.OneClassSVM(nu=1.5), "above 0 and at most 1, got 1.5"),
        (svm.LinearSVC(loss="log"), "got 'log'"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        model.fit(K, Y)


@pytest.mark.parametrize("X", ["abc", b"abc", [], {1, 2, 3}, None, iter([1, 2, 3])], ids=type)
def test_inputs_must_be_a_collection(X):
    with pytest.raises(ValueError, match="X must be a non-empty list or array"):
        svm.SVC(Gaussian()).fit(X, Y)


def test_bad_weights_targets_and_test_rows():
    with pytest.raises(ValueError, match=r"sample_weight\[1\] is -1"):
        svm.SVC().fit(K, Y, [1, -1, 1])
    with pytest.raises(ValueError, match="real numbers, got 'a'"):
        svm.SVR().fit(K, ["a", "b", "c"])
    with pytest.raises(ValueError, match="has 2 features, but SVC is expecting 3"):
        svm.SVC().fit(K, Y).predict(K[:, :2])


def test_labels_keep_their_type():
    assert encode_labels(["007", "NA", "7"], 3)[0].tolist() == ["007", "7", "NA"]
    assert encode_labels([True, False], 2)[0].dtype == bool


def test_balanced_classes_weigh_the_same():
    codes = np.array([0, 0, 0, 1])
    weights = weigh_classes("balanced", np.arange(2), codes, np.array([1.0, 2, 3, 4]))
    np.testing.assert_allclose(np.bincount(codes, weights), [5, 5])
