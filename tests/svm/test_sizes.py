"""`memory` takes a size such as "2GB" wherever it takes a number of bytes."""

import numpy as np
import pytest

import svm
from svm.budget import parse_size

KERNEL_ESTIMATORS = [svm.SVC, svm.SVR, svm.OneClassSVM, svm.RankSVM]
X = np.random.default_rng(0).normal(size=(60, 3))
Y = (X[:, 0] > 0).astype(int)


class DotProduct:
    """Remembers whether it was asked for the whole Gram matrix."""

    gave_whole_matrix = False

    def gram(self, X, Y=None):
        values = X @ (X if Y is None else Y).T
        self.gave_whole_matrix |= values.shape == (60, 60)
        return values

    def diagonal(self, X):
        return (X * X).sum(axis=1)


@pytest.mark.parametrize(
    ("size", "count"),
    [
        ("2GB", 2_000_000_000),
        ("500MB", 500_000_000),
        ("1.5 gb", 1_500_000_000),
        ("64kB", 64_000),
        ("1TB", 10**12),
        ("4096", 4096),
    ],
)
def test_units_are_powers_of_a_thousand_in_any_case(size, count):
    assert parse_size(size) == count


@pytest.mark.parametrize("estimator", KERNEL_ESTIMATORS)
def test_a_size_gives_the_model_that_its_bytes_give(estimator):
    by_size = estimator("linear", memory="2GB").fit(X, Y)
    by_bytes = estimator("linear", memory=2_000_000_000).fit(X, Y)
    np.testing.assert_array_equal(by_size.dual_coef_, by_bytes.dual_coef_)
    np.testing.assert_array_equal(by_size.predict(X), by_bytes.predict(X))
    assert by_size.get_params()["memory"] == "2GB"


@pytest.mark.parametrize(("size", "whole"), [("29kB", True), ("28kB", False)])
def test_a_size_decides_whether_the_gram_matrix_is_held(size, whole):
    model = svm.SVC(DotProduct(), memory=size).fit(X, Y)  # the matrix takes 28,800 bytes
    assert model.kernel_.gave_whole_matrix == whole


@pytest.mark.parametrize("size", ["plenty", "2GiB", "-1GB", "0MB", ""])
def test_other_text_is_refused(size):
    with pytest.raises(ValueError, match="memory must be a number of bytes or a size like"):
        svm.SVC("linear", memory=size).fit(X, Y)


@pytest.mark.parametrize("kind", [TypeError, ValueError])
def test_a_budget_of_the_wrong_type_is_caught_as_either_error(kind):
    with pytest.raises(kind, match="memory must be"):
        svm.SVC("linear", memory=None).fit([[0.0], [1.0]], [0, 1])
