"""Regression, a learned kernel, ranking, kernel PCA and clustering on real data; vector kernels.

Every choice is made on the training part alone. Name sections as arguments to run only those.
"""

import functools
import itertools
import sys
import warnings

import numpy as np
from scipy.stats import spearmanr
from sklearn.cluster import SpectralClustering
from sklearn.decomposition import KernelPCA
from sklearn.metrics import adjusted_rand_score, root_mean_squared_error
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import rational_kernels as rk
import svm
from benchmarks.harness import compare, data

POSITIONS = rk.WeightedDegree(1)
TOPICS = rk.NGram(1, tokens="words", rescale="log", idf=True).normalized()


def read_gb1():
    path = data("regression/gb1_sampled.csv.gz")
    columns = {"input_column": "sequence", "label_column": "target", "split_column": "set"}
    variants = rk.read_dataset(path, numeric=True, **columns)
    return variants.subset("train"), variants.subset("test")


def regression():
    train, test = read_gb1()
    labels = np.array(train.labels)
    fit, held = train_test_split(np.arange(len(train)), test_size=0.2, random_state=0)
    median = rk.Gaussian(kernel=POSITIONS).fit(train.inputs).sigma_
    squares = rk.Distance(POSITIONS, power=2).gram(train.inputs, train.subset(fit).inputs)
    scores = {}
    for sigma in median / 2 ** np.array([0, 0.5, 1, 1.5]):
        gram, rows = (np.exp(squares[part] / (-2 * sigma**2)) for part in (fit, held))
        for C in (1, 3, 10):
            predicted = svm.SVR(C=C).fit(gram, labels[fit]).predict(rows)
            scores[sigma, C] = spearmanr(labels[held], predicted).statistic
    del squares, gram, rows
    sigma, C = max(scores, key=scores.get)
    models = {
        "weighted degree 1 (additive), C=1": rk.SequenceRegressor(POSITIONS, normalize=False),
        f"Gaussian, median width {median:.3g}, C=1": rk.SequenceRegressor(
            rk.Gaussian(kernel=POSITIONS)
        ),
        f"Gaussian, tuned: width {sigma:.3g}, C={C}": rk.SequenceRegressor(
            rk.Gaussian(sigma, kernel=POSITIONS), C=C
        ),
    }
    print(f"GB1 regression: {len(train):,} training and {len(test):,} test variants")
    for name, model in models.items():
        predicted = model.fit(train.inputs, labels).predict(test.inputs)
        print(
            f"  {name:44} Spearman {spearmanr(test.labels, predicted).statistic:.3f}   "
            f"RMSE {root_mean_squared_error(test.labels, predicted):.3f}"
        )


def ranking():
    train, test = read_gb1()
    queries = np.random.default_rng(0).permutation(len(train)) // 5  # ten pairs in each
    model = svm.RankSVM(rk.Gaussian(kernel=POSITIONS)).fit(train.inputs, train.labels, queries)
    print(
        "GB1 ranking, trained on random groups of five, C=1: "
        f"{model.score(test.inputs, test.labels):.3f} of test pairs in order, "
        f"Spearman {spearmanr(test.labels, model.predict(test.inputs)).statistic:.3f}"
    )


def learned_kernel():
    with warnings.catch_warnings(action="ignore"):  # the training file has one stray byte
        train, test = (
            rk.read_dataset(data(f"text/trec/{name}.label")) for name in ("train_5500", "TREC_10")
        )
    y_train, y_test = ([label.split(":")[0] for label in part.labels] for part in (train, test))
    sizes = [*itertools.product(["chars"], range(1, 6)), *itertools.product(["words"], (1, 2, 3))]
    terms = [(f"{unit}{n}", rk.NGram(n, tokens=unit).normalized()) for unit, n in sizes]
    learned = rk.AlignedSum(terms).fit(train.inputs, y_train)
    print("TREC, six classes: C by 3-fold cross-validation on the training questions")
    print(
        "  weights:", *(f"{n} {w:.3f}" for (n, _), w in zip(terms, learned.weights_, strict=True))
    )
    folds, results = StratifiedKFold(3, shuffle=True, random_state=0), {}
    for name, kernel in [*terms, ("uniform sum", rk.Sum(terms)), ("learned", learned)]:
        unit = kernel.normalized()
        search = GridSearchCV(svm.SVC(), {"C": [1, 4, 16]}, cv=folds)
        search.fit(unit.gram(train.inputs), y_train)
        accuracy = search.score(unit.gram(test.inputs, train.inputs), y_test)
        results[name] = search.best_score_
        print(f"  {name:12} C={search.best_params_['C']:<3} test accuracy {accuracy:.3f}")
    print("  best single kernel in cross-validation:", max(dict(terms), key=results.get))


def embedding():
    train, test = (
        rk.read_dataset(data(f"text/r8/r8-{part}-all-terms.txt.gz")) for part in ("train", "test")
    )
    train = train.subset(np.random.default_rng(0).permutation(len(train))[:2000])
    commonest = max(map(test.labels.count, set(test.labels))) / len(test)
    print(f"R8 news: 2,000 training stories; the largest class is {commonest:.3f} of the test set")
    for count in (2, 20):
        pca = KernelPCA(count, kernel="precomputed", eigen_solver="arpack", random_state=0)
        model = make_pipeline(rk.GramTransformer(TOPICS), pca, KNeighborsClassifier())
        accuracy = model.fit(train.inputs, train.labels).score(test.inputs, test.labels)
        print(f"  kernel PCA to {count} dimensions, then 5 neighbours: accuracy {accuracy:.3f}")
    clustering = SpectralClustering(8, affinity="precomputed", random_state=0)
    found = make_pipeline(rk.GramTransformer(TOPICS), clustering).fit_predict(train.inputs)
    index = adjusted_rand_score(train.labels, found)
    print(f"  spectral clustering into 8: adjusted Rand index {index:.3f} (chance is 0)")


def vectors():
    points = np.random.default_rng(0).random((4000, 100))
    peers = [
        (rk.Gaussian(5), {"metric": "rbf", "gamma": 1 / 50}),
        (rk.Polynomial(3), {"metric": "poly", "gamma": 1, "degree": 3}),
    ]
    for kernel, options in peers:
        compare(
            f"{type(kernel).__name__}, 4,000 random vectors of 100",
            functools.partial(kernel.gram, points),
            functools.partial(pairwise_kernels, points, **options),
            np.testing.assert_allclose,
            peer_name="scikit-learn",
        )


if __name__ == "__main__":
    for section in (regression, ranking, learned_kernel, embedding, vectors):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
