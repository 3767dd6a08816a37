import numpy as np
import pytest

from rational_kernels.evaluation.splits import make_folds
from tests.support.command_line import examples_of


def test_folds_are_stratified_and_follow_the_seed():
    examples = examples_of("x" * 50, ["a"] * 40 + ["b"] * 10)
    folds = make_folds(examples, 5, 0)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(50))
    assert all(np.sum(examples.y[fold.test] == "b") == 2 for fold in folds)
    assert np.array_equal(folds[0].test, make_folds(examples, 5, 0)[0].test)
    assert not np.array_equal(folds[0].test, make_folds(examples, 5, 1)[0].test)


@pytest.mark.parametrize("labels", [["a", "b"] * 21, np.arange(42.0)])
def test_a_group_stays_in_one_fold(labels):
    examples = examples_of("x" * 42, labels, [row % 7 for row in range(42)])
    for fold in make_folds(examples, 3, 0):
        assert not set(examples.groups[fold.train]) & set(examples.groups[fold.test])


def test_too_little_data_is_named():
    with pytest.raises(ValueError, match="5 folds need at least 5 groups, got 2"):
        make_folds(examples_of("x" * 20, ["a", "b"] * 10, [*"pq"] * 10), 5, 0)
    with pytest.raises(ValueError, match="class 'a' alone"):
        make_folds(examples_of("x" * 10, [*"aaaaaaaaab"]), 3, 0)
    with pytest.warns(UserWarning, match="such as 'c'"):
        make_folds(examples_of("x" * 9, [*"aaaabbbbc"]), 3, 0)
