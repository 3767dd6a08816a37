import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import rational_kernels as rk
from rational_kernels.evaluation.grid import make_grid
from rational_kernels.evaluation.protocols import cross_validate, train
from rational_kernels.evaluation.splits import make_folds
from rational_kernels.evaluation.tuning import Tuning
from rational_kernels.learning.training import Training
from tests.support.command_line import examples_of, gc_content, noisy_dna


def tuned_model(**kernel_options):
    model = rk.SequenceClassifier(rk.NGram(**kernel_options), tol=1e-6)
    return model, Tuning(make_grid(model.kernel, ["n=1,4", "C=0.1,10"]))


def test_the_choice_is_that_of_a_plain_grid_search():
    sequences, labels = noisy_dna(63, classes=3)
    model, tuning = tuned_model()
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(model, {"kernel__n": [1, 4], "C": [0.1, 10]}, cv=folds)
    search.fit(sequences, labels)
    chosen = train(model, examples_of(sequences, labels), tuning)
    assert {"kernel__n": chosen.kernel.n, "C": chosen.C} == search.best_params_
    assert chosen.metadata_["tuned"][0]["accuracy"] == pytest.approx(search.best_score_)


@pytest.mark.parametrize("idf", [False, True])
def test_each_outer_fold_is_tuned_without_its_test_rows(idf):
    examples = examples_of(*noisy_dna(60))
    model, tuning = tuned_model(idf=idf)
    evaluation = cross_validate(model, examples, folds=2, tuning=tuning)
    for split, choice in zip(make_folds(examples, 2, 0), evaluation.facts["tuned"], strict=True):
        alone = train(model, examples_of(examples.x[split.train], examples.y[split.train]), tuning)
        assert alone.metadata_["tuned"] == [choice]
        expected = alone.decision_function(examples.x[split.test])
        np.testing.assert_allclose(evaluation.outcome.scores[split.test], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("memory", "count", "solver"), [("2GB", 60, "gram"), ("1.2MB", 400, "linear")]
)
def test_one_design_for_each_kernel_serves_every_fold_and_cost(monkeypatch, memory, count, solver):
    made, design = [], Training.design
    monkeypatch.setattr(Training, "design", lambda *a: made.append(a[1]) or design(*a))
    model, tuning = tuned_model()
    model.set_params(memory=memory, tol=None)
    cross_validate(model, examples_of(*noisy_dna(count)), folds=3, tuning=tuning)
    assert made == [solver, solver]


def test_regression_minimises_its_error():
    sequences, _ = noisy_dna(60)
    model = rk.SequenceRegressor(rk.NGram())
    tuning = Tuning(make_grid(model.kernel, ["n=6,1", "C=0.01,100"]))
    chosen = train(model, examples_of(sequences, gc_content(sequences)), tuning)
    assert (chosen.kernel.n, chosen.C) == (1, 100)
