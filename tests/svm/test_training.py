import threading

import numpy as np
import pytest

from svm.linear import SparseFeatures
from svm.problems import classify
from svm.rows import GramMatrix, KernelRows
from svm.training import training_scores
from tests.support.svm_cases import Gaussian, blobs

X, CODES = blobs(150, 10)
DESIGNS = {
    "gram": lambda: GramMatrix(Gaussian().gram(X)),
    "cache": lambda: KernelRows(Gaussian(), X, 200_000),
    "linear": lambda: SparseFeatures(X / 3),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_threads_change_nothing_and_progress_adds_up(name):
    done = []
    one = classify(DESIGNS[name](), CODES, 10)
    two = classify(DESIGNS[name](), CODES, 10, n_jobs=2, progress=done.append)
    np.testing.assert_array_equal(one.dual_coef, two.dual_coef)
    assert min(done) > 0
    assert sum(done) == pytest.approx(1)


@pytest.mark.parametrize("name", DESIGNS)
def test_training_scores_are_the_support_vector_expansion(name):
    design = DESIGNS[name]()
    solution = classify(design, CODES, 10)
    K = X @ X.T / 9 if name == "linear" else Gaussian().gram(X)
    expected = K[:, solution.support] @ solution.dual_coef.T + solution.intercept
    np.testing.assert_allclose(training_scores(design, solution), expected, atol=1e-9)


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("design", [lambda: GramMatrix(X @ X.T), DESIGNS["linear"]])
def test_an_interrupt_ends_every_thread_of_an_endless_fit(design, n_jobs):
    threads, reports = threading.active_count(), []

    def interrupt_once(done):
        reports.append(done)
        if len(reports) == 1:
            raise KeyboardInterrupt

    endless = {"C": 1e12, "tol": 1e-300, "max_iter": 10**15}
    with pytest.raises(KeyboardInterrupt):
        classify(design(), CODES, 10, n_jobs=n_jobs, progress=interrupt_once, **endless)
    assert threading.active_count() == threads
