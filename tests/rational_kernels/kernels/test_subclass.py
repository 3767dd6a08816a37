"""A subclass of Kernel that defines `value` works wherever a built-in kernel does."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, SVR

import rational_kernels as rk
import svm

X = ["abc", "abd", "aab", "bcd", "xyz", "xya", "zzy", "wxyz"]
Y = ["cab", "zyx", "", "bz"]
LABELS = [0, 0, 0, 0, 1, 1, 1, 1]
TARGETS = [0.1, 0.4, 0.2, 0.7, 2.0, 1.5, 2.2, 2.6]


class SharedLetters(rk.Kernel):
    def __init__(self, power=1):
        self.power = power

    def value(self, x, y):
        return len(set(x) & set(y)) ** self.power


@dataclass
class AsDataclass(rk.Kernel):
    power: int = 1
    is_pds = True

    def value(self, x, y):
        return len(set(x) & set(y)) ** self.power


class Fast(SharedLetters):
    """Its `value` must never be needed."""

    def value(self, x, y):
        raise AssertionError("value was called")

    def gram(self, X, Y=None):
        return shared(X, X if Y is None else Y, self.power)

    def diagonal(self, X):
        return [len(set(x)) ** self.power for x in X]


class Forwarding(SharedLetters):
    def gram(self, X, Y=None, **options):
        return super().gram(X, Y, **options)

    def diagonal(self, X, **options):
        return super().diagonal(X, **options)


def counts(texts):
    return np.array([[text.count(letter) for letter in "abcdwxyz"] for text in texts], float)


def shared(A, B, power=1):
    return (np.sign(counts(A)) @ np.sign(counts(B)).T) ** power


def unigrams(A, B):
    return counts(A) @ counts(B).T


def cosine(A, B):
    norms = np.sqrt(np.outer(shared(A, A).diagonal(), shared(B, B).diagonal()))
    return shared(A, B) / np.where(norms > 0, norms, 1)


@pytest.fixture(params=[SharedLetters, AsDataclass, Fast, Forwarding])
def kernel(request):
    return request.param()


ALGEBRA = {
    "alone": (lambda k: k, shared),
    "plus": (lambda k: k + rk.NGram(1), lambda A, B: shared(A, B) + unigrams(A, B)),
    "sum": (lambda k: sum([rk.NGram(1), k, k]), lambda A, B: 2 * shared(A, B) + unigrams(A, B)),
    "multiple": (lambda k: 0.5 * k, lambda A, B: shared(A, B) / 2),
    "product": (lambda k: k * rk.NGram(1), lambda A, B: shared(A, B) * unigrams(A, B)),
    "power": (lambda k: k**3, lambda A, B: shared(A, B, 3)),
    "normalized": (lambda k: k.normalized(), cosine),
    "gaussian": (
        lambda k: rk.Gaussian(1.0, kernel=k),
        lambda A, B: np.exp([[-len(set(a) ^ set(b)) / 2 for b in B] for a in A]),
    ),
}


@pytest.mark.parametrize("name", ALGEBRA)
def test_the_algebra_matches_a_naive_computation(kernel, name):
    build, naive = ALGEBRA[name]
    assert_allclose(build(kernel).gram(X), naive(X, X))
    assert_allclose(build(kernel).gram(Y, X), naive(Y, X))
    assert_allclose(build(kernel).diagonal(Y), naive(Y, Y).diagonal())


@pytest.mark.parametrize("solver", ["auto", "gram", "cache"])
def test_the_estimators_match_libsvm(kernel, solver):
    model = rk.SequenceClassifier(kernel, solver=solver, tol=1e-8).fit(X, LABELS)
    peer = SVC(kernel="precomputed", tol=1e-8).fit(cosine(X, X), LABELS)
    assert_allclose(model.decision_function(Y), peer.decision_function(cosine(Y, X)), atol=1e-5)
    model = rk.SequenceRegressor(kernel, solver=solver, tol=1e-8, normalize=False).fit(X, TARGETS)
    peer = SVR(kernel="precomputed", tol=1e-8).fit(shared(X, X), TARGETS)
    assert_allclose(model.predict(Y), peer.predict(shared(Y, X)), atol=1e-5)


@pytest.mark.parametrize("kind", [svm.SVC, svm.SVR, svm.OneClassSVM, svm.RankSVM])
def test_the_svm_package_takes_it(kernel, kind):
    model, peer = kind(kernel).fit(X, LABELS), kind("precomputed").fit(shared(X, X), LABELS)
    method = "decision_function" if hasattr(model, "decision_function") else "predict"
    assert_allclose(getattr(model, method)(Y), getattr(peer, method)(shared(Y, X)), atol=1e-9)


def test_the_transformers_and_checks_take_it(kernel):
    assert_allclose(rk.GramTransformer(kernel).fit_transform(X), shared(X, X))
    assert_allclose(rk.GramTransformer(kernel).fit(X).transform(Y), shared(Y, X))
    features = rk.MercerFeatures(kernel).fit_transform(X)
    assert_allclose(features @ features.T, shared(X, X), atol=1e-9)
    assert rk.check_pds(kernel, X)
    assert rk.rademacher_bound(kernel, X) == pytest.approx(np.sqrt(shared(X, X).trace()) / len(X))


def test_what_needs_explicit_features_says_so(kernel):
    with pytest.raises(ValueError, match="features"):
        rk.SequenceVectorizer(kernel).fit(X)
    with pytest.raises(ValueError, match="features"):
        rk.SequenceClassifier(kernel, solver="linear").fit(X, LABELS)


def test_it_is_cloned_pickled_and_tuned(kernel):
    squared = clone(kernel).set_params(power=2)
    assert_allclose(pickle.loads(pickle.dumps(squared)).gram(X), shared(X, X, 2))
    assert kernel.power == 1
    search = GridSearchCV(rk.SequenceClassifier(kernel), {"kernel__power": [2, 3]}, cv=2)
    model = search.fit(X, LABELS).best_estimator_
    assert model.kernel_.kernel.power == search.best_params_["kernel__power"]
    copy = pickle.loads(pickle.dumps(model))
    assert_allclose(copy.decision_function(Y), model.decision_function(Y))


def test_a_term_is_named_after_its_class():
    class Weights(SharedLetters):
        """Its name is also that of a sum's own parameter."""

    total = (SharedLetters() + Weights()).set_params(shared_letters__power=2, weights2__power=3)
    assert_allclose(total.gram(X), shared(X, X, 2) + shared(X, X, 3))


def test_a_new_parameter_voids_cached_norms():
    kernel = SharedLetters()
    total, prepared = 2 * kernel, kernel.prepare(X)
    total.diagonal(prepared)
    kernel.power = 2
    assert_allclose(total.diagonal(prepared), 2 * shared(X, X, 2).diagonal())


def test_fit_is_called_on_a_clone_even_within_a_sum():
    class Learning(SharedLetters):
        def fit(self, X, y=None):
            self.seen_ = list(X), len(y)
            return self

    kernel = Learning()
    model = rk.SequenceClassifier(kernel + rk.NGram(1), normalize=False).fit(X, LABELS)
    assert model.kernel_.kernels[0][1].seen_ == (X, len(X))
    assert not hasattr(kernel, "seen_")


def test_symmetry_is_assumed_only_when_declared():
    class First(rk.Kernel):
        def value(self, x, y):
            return x

    assert First().gram([1, 2]).tolist() == [[1, 1], [2, 2]]
    assert not (First() + rk.Linear()).is_pds
    assert (AsDataclass() + rk.NGram(1)).is_pds


def test_saving_says_why_it_cannot(kernel, tmp_path):
    model = rk.SequenceClassifier(kernel + rk.NGram(1)).fit(X, LABELS)
    for attempt in (kernel.to_json, lambda: model.save(tmp_path / "model.rk")):
        with pytest.raises(TypeError, match=rf"{type(kernel).__name__}.* cannot be saved.* code"):
            attempt()
    assert not list(tmp_path.iterdir())


def test_a_missing_value_method_is_named():
    class Empty(rk.Kernel):
        pass

    with pytest.raises(TypeError, match="Empty must define value"):
        Empty().value("a", "b")


@pytest.mark.parametrize("result", [None, "1", float("nan"), 1j, [1, 2]])
def test_what_is_no_finite_number_is_refused(result):
    class Faulty(rk.Kernel):
        def value(self, x, y):
            return result

    with pytest.raises(ValueError, match="one finite real number"):
        Faulty().gram(X)


def test_a_matrix_of_the_wrong_shape_is_refused():
    class Transposed(SharedLetters):
        def gram(self, X, Y=None):
            return shared(Y, X)

    with pytest.raises(ValueError, match=r"Transposed\.gram gave .* shape \(8, 4\)"):
        (2 * Transposed()).gram(Y, X)


def test_a_built_in_kernel_may_be_extended():
    class Letters(rk.NGram):
        """Left as it is."""

        def __init__(self):
            super().__init__(1)

    assert_allclose((2 * Letters()).gram(X), 2 * unigrams(X, X))
    assert Letters.__doc__ == "Left as it is."


def test_a_subclass_needs_no_docstring():
    """Under `python -OO` no class has one."""
    assert type("Bare", (rk.NGram,), {}).__doc__ is None
