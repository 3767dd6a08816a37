import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import SpectralClustering
from sklearn.decomposition import PCA, KernelPCA
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import rational_kernels as rk
import svm

RANDOM = np.random.default_rng(0)
POINTS, TARGETS = RANDOM.normal(size=(60, 3)), RANDOM.normal(size=60)
TEXTS = ["".join(RANDOM.choice(list(letters), 15)) for letters in ["aab", "ccb"] * 15]
INDEFINITE = rk.Sigmoid().gram(POINTS)


def test_kernel_ridge_is_cross_validated_like_scikit_learns_own():
    ours = make_pipeline(rk.GramTransformer(rk.Gaussian(2)), KernelRidge(kernel="precomputed"))
    theirs = KernelRidge(kernel="rbf", gamma=1 / 8)
    assert_allclose(*(cross_val_predict(model, POINTS, TARGETS) for model in (ours, theirs)))


def test_kernel_pca_is_pca_of_the_features():
    features = rk.SequenceVectorizer(rk.NGram(2)).fit_transform(TEXTS).toarray()
    ours = make_pipeline(rk.GramTransformer(rk.NGram(2)), KernelPCA(2, kernel="precomputed"))
    expected = PCA(2).fit(features[:20]).transform(features[20:])
    assert_allclose(abs(ours.fit(TEXTS[:20]).transform(TEXTS[20:])), abs(expected))


def test_clustering():
    clustering = SpectralClustering(2, affinity="precomputed", random_state=0)
    found = make_pipeline(rk.GramTransformer(rk.NGram(1) ** 2), clustering).fit_predict(TEXTS)
    assert found.tolist() == [found[0], 1 - found[0]] * 15


@pytest.mark.parametrize("kind", [rk.GramTransformer, rk.MercerFeatures])
def test_a_transformer_fits_a_copy_of_its_kernel_and_pickles(kind):
    transformer = kind(rk.Gaussian(kernel=rk.NGram(2)))
    with pytest.raises(NotFittedError):
        transformer.transform(TEXTS)
    with pytest.raises(ValueError, match="X is empty"):
        transformer.fit([])
    rows = transformer.fit_transform(TEXTS)
    assert transformer.kernel_.sigma_ > 0 and not hasattr(transformer.kernel, "sigma_")
    assert_allclose(pickle.loads(pickle.dumps(transformer)).transform(TEXTS), rows, atol=1e-9)
    assert len(transformer.get_feature_names_out()) == rows.shape[1]
    assert transformer.transform([]).shape == (0, rows.shape[1])


def test_changing_the_training_array_later_changes_nothing():
    points = POINTS.copy()
    transformer = rk.GramTransformer(rk.Linear()).fit(points)
    points[:] = 0
    assert_allclose(transformer.transform(POINTS), POINTS @ POINTS.T)


def test_nystroem_is_exact_once_the_landmarks_span_the_features():
    kernel = rk.Polynomial(2)
    features = rk.MercerFeatures(kernel, n_landmarks=20, memory=4000).fit_transform(POINTS)
    assert features.shape == (60, 10)
    assert_allclose(features @ features.T, kernel.gram(POINTS), atol=1e-7)


def test_fewer_components_are_the_best_approximation():
    gram = rk.Gaussian(1).gram(POINTS)
    features = rk.MercerFeatures(rk.Gaussian(1), n_components=5).fit_transform(POINTS)
    error = np.linalg.norm(gram - features @ features.T)
    assert error == pytest.approx(np.linalg.norm(np.linalg.eigvalsh(gram)[:-5]))


def test_an_indefinite_kernel_has_no_features():
    with pytest.raises(ValueError, match="GramRepair"):
        rk.MercerFeatures(rk.Sigmoid()).fit(POINTS)


def test_clipping_treats_test_rows_as_it_treats_training_rows():
    values, directions = np.linalg.eigh(INDEFINITE)
    repair = rk.GramRepair("clip")
    clipped = repair.fit_transform(INDEFINITE)
    assert_allclose(clipped, directions * values.clip(0) @ directions.T, atol=1e-10)
    assert_allclose(repair.transform(INDEFINITE[:5]), clipped[:5], atol=1e-10)


def test_shifting_changes_only_the_training_diagonal():
    repair, least = rk.GramRepair("shift"), np.linalg.eigvalsh(INDEFINITE)[0]
    assert_allclose(repair.fit_transform(INDEFINITE), INDEFINITE - least * np.eye(60))
    assert_array_equal(repair.transform(INDEFINITE[:5]), INDEFINITE[:5])
    assert_array_equal(repair.fit_transform(np.eye(3)), np.eye(3))


def test_repair_is_cross_validated_from_a_matrix_or_from_inputs():
    labels, steps = POINTS[:, 0] > 0, [rk.GramRepair(), svm.SVC()]
    from_matrix = cross_val_predict(make_pipeline(*steps), INDEFINITE, labels)
    pipeline = make_pipeline(rk.GramTransformer(rk.Sigmoid()), *steps)
    assert_array_equal(cross_val_predict(pipeline, POINTS, labels), from_matrix)
    assert (from_matrix == labels).mean() > 0.8


def test_repair_errors():
    with pytest.raises(ValueError, match="symmetric"):
        rk.GramRepair().fit([[1, 2], [0, 1]])
    with pytest.raises(ValueError, match="'clip', 'shift', got 'flip'"):
        rk.GramRepair("flip").fit(np.eye(2))
    with pytest.raises(ValueError, match="each of 2 training inputs"):
        rk.GramRepair().fit(np.eye(2)).transform(np.eye(3))
