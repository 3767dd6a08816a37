import numpy as np
import pytest

import svm
from svm.rows import CachedRows, GramMatrix
from tests.support.svm_cases import Gaussian, blobs


@pytest.mark.parametrize("memory", [60_000, 200_000, 700_000])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("SVC", {"C": 10}), ("SVC", {"multi_class": "ovo"}), ("SVR", {}), ("OneClassSVM", {})],
)
def test_cached_rows_give_the_same_model(kind, options, memory):
    X, y = blobs(300, 3)
    whole = getattr(svm, kind)("linear", **options).fit(X / 9, y)
    cached = getattr(svm, kind)("linear", memory=memory, **options).fit(X / 9, y)
    np.testing.assert_allclose(cached.dual_objective_, whole.dual_objective_, rtol=1e-4, atol=1e-3)


def test_the_cache_stays_right_and_within_its_budget():
    random = np.random.default_rng(0)
    K = random.normal(size=(100, 100))
    rows = CachedRows(lambda chosen: K[chosen], K.diagonal(), memory=30_000)
    assert rows.store.nbytes <= 30_000
    for _ in range(300):
        needed = random.integers(100, size=2)
        rows.touched[:] = random.random(len(rows.touched)) < 0.9
        rows.fetch(needed, np.flatnonzero(rows.slot < 0))
        present = np.flatnonzero(rows.slot >= 0)
        assert set(needed) <= set(present)
        np.testing.assert_array_equal(rows.store[rows.slot[present]], K[present])
    weights = random.normal(size=100)
    np.testing.assert_allclose(rows.combine(np.arange(100), weights), weights @ K)


class Prepared(Gaussian):
    def fit(self, X, y):
        self.labels, self.preparations = set(y), 0
        return self

    def prepare(self, X):
        self.preparations += 1
        return np.array(X)


def test_misses_come_in_batches_from_inputs_prepared_once():
    X, y = blobs(1000)
    kernel = Prepared()
    model = svm.SVC(kernel, memory=7_900_000).fit(X.tolist(), y)
    assert not hasattr(kernel, "labels")
    assert (model.kernel_.labels, model.kernel_.preparations) == ({0, 1}, 1)
    sizes = [rows for rows, _ in model.kernel_.blocks]
    assert len(sizes) < len(model.support_) / 2
    assert sum(sizes) < 2.5 * len(model.support_)


@pytest.mark.parametrize("order", "CF")
def test_a_gram_matrix_is_not_copied(order):
    K = np.eye(5, order=order)
    assert np.shares_memory(GramMatrix(K).store, K)
    assert K.flags.writeable
