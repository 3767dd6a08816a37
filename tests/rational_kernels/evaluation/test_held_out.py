import numpy as np
import pytest
from sklearn.base import clone

import rational_kernels as rk
from rational_kernels.evaluation.held_out import HeldOut
from rational_kernels.evaluation.outcome import model_scores
from rational_kernels.evaluation.splits import make_folds
from rational_kernels.storage.spec import parse_kernel as parse_spec
from tests.support.command_line import examples_of, gc_content, noisy_dna


@pytest.mark.parametrize("spec", ["ngram:n=4", "ngram:n=4,idf=true"])
@pytest.mark.parametrize("solver", ["gram", "linear", "cache"])
@pytest.mark.parametrize("classes", [None, 2, 3])
def test_scores_are_those_of_a_model_that_never_saw_the_test_rows(spec, solver, classes):
    sequences, labels = noisy_dna(41, classes=classes or 2)
    options = {"kernel": parse_spec(spec), "solver": solver, "tol": 1e-7, "C": 3}
    if classes:
        model = rk.SequenceClassifier(class_weight="balanced", **options)
    else:
        model, labels = rk.SequenceRegressor(**options), gc_content(sequences)
    examples = examples_of(sequences, labels)
    held_out = HeldOut(model, model.kernel, examples)
    for split in make_folds(examples, 2, 0):
        alone = clone(model).fit([sequences[i] for i in split.train], examples.y[split.train])
        expected = model_scores(alone, [sequences[i] for i in split.test])
        np.testing.assert_allclose(held_out.scores(split, 3), expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore:1 class")
@pytest.mark.parametrize("solver", ["gram", "linear"])
def test_a_class_that_a_fold_lacks_is_not_predicted(solver):
    sequences, labels = noisy_dna(30)
    examples = examples_of(sequences, ["zebra", *labels[1:]])
    model = rk.SequenceClassifier(rk.NGram(4), solver=solver)
    split = next(fold for fold in make_folds(examples, 3, 0) if 0 in fold.test)
    scores = HeldOut(model, model.kernel, examples).scores(split, 1)
    assert np.isfinite(scores).all()
    assert 2 not in scores.argmax(axis=1)
