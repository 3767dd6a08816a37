import numpy as np
import pytest

import rational_kernels as rk
from tests.support.explanations import strings, trained


def named_weights(model, X):
    """Features × problems, from the vectorizer and the dual coefficients."""
    vectorizer = rk.SequenceVectorizer(model.kernel_)
    matrix = vectorizer.fit_transform(X)
    return vectorizer.get_feature_names_out(), matrix[model.support_].T @ model.dual_coef_.T


def assert_strongest(pairs, names, weights, n):
    assert [weight for _, weight in pairs] == pytest.approx(np.sort(weights[weights > 0])[::-1][:n])
    by_name = dict(zip(names, weights, strict=True))
    assert dict(pairs) == pytest.approx({name: by_name[name] for name, _ in pairs})


@pytest.mark.parametrize(
    ("classes", "signs"),
    [
        (0, {"higher": [1], "lower": [-1]}),
        (2, {"c0": [-1], "c1": [1]}),
        (3, {"c0": [1, 0, 0], "c1": [0, 1, 0], "c2": [0, 0, 1]}),
    ],
)
def test_the_strongest_features_of_a_sum(classes, signs):
    X = strings(0, 15, longest=9)
    model = trained(rk.NGram(2, idf=True) + 2 * rk.GappyPair(1, 1), X, classes)
    names, weights = named_weights(model, X)
    top = rk.top_features(model, 4)
    assert list(top) == list(signs)
    for label, pairs in top.items():
        assert_strongest(pairs, names, weights @ signs[label], 4)


def test_one_against_one_takes_the_mean_of_the_duels():
    model = trained(rk.NGram(2), X := strings(1, 15, longest=9), 3, multi_class="ovo")
    names, weights = named_weights(model, X)
    assert_strongest(rk.top_features(model, 3)["c1"], names, weights @ [0.5, 0, -0.5], 3)


def test_only_features_that_favour_a_class_are_listed():
    model = trained(rk.NGram(2, tokens="words"), ["not good", "very good"])
    top = rk.top_features(model)
    assert {label: [name for name, _ in pairs] for label, pairs in top.items()} == {
        "c0": ["not good"],
        "c1": ["very good"],
    }
    with pytest.raises(ValueError, match="n must be a whole number"):
        rk.top_features(model, 0)
