"""Kernel PCA, clustering, kernel ridge and ranking on strings.

    python examples/embedding.py [DATA]

DATA holds labelled sequences or texts. Without it, four families of DNA are simulated. The picture
goes to output/embedding.png. Needs matplotlib.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from sklearn.cluster import KMeans
from sklearn.decomposition import KernelPCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import rational_kernels as rk
import svm

MOST_INPUTS = 1200


def simulate():
    """Copies of four ancestors, each with a third of its letters drawn again."""
    random, letters = np.random.default_rng(0), list("ACGT")
    families = random.integers(4, size=400)
    copies = random.choice(letters, (4, 80))[families]
    copies = np.where(
        random.random(copies.shape) < 1 / 3, random.choice(letters, (400, 80)), copies
    )
    return ["".join(copy) for copy in copies], [f"family {family + 1}" for family in families]


def main():
    if len(sys.argv) > 1:
        data = rk.read_dataset(sys.argv[1])
        data = data.subset(np.random.default_rng(0).permutation(len(data))[:MOST_INPUTS])
        inputs, labels = data.inputs, data.labels
    else:
        inputs, labels = simulate()
    X, X_test, y, y_test = train_test_split(inputs, np.array(labels), random_state=0)
    kernel = rk.NGram(4).normalized()
    rows = rk.GramTransformer(kernel)

    neighbours = make_pipeline(rows, KernelPCA(5, kernel="precomputed"), KNeighborsClassifier())
    accuracy = neighbours.fit(X, y).score(X_test, y_test)
    print(f"five kernel PCA axes, then nearest neighbours: accuracy {accuracy:.3f}")

    means = KMeans(len(set(y)), n_init=10, random_state=0)
    clusters = make_pipeline(rk.MercerFeatures(kernel), means).fit_predict(X)
    print(f"kernel k-means: adjusted Rand index {adjusted_rand_score(y, clusters):.3f}")

    wanted = max(sorted(set(y)), key=list(y).count)
    centred = (y == wanted) - np.mean(y == wanted)  # kernel ridge has no intercept
    ridge = make_pipeline(rows, KernelRidge(kernel="precomputed")).fit(X, centred)
    area = roc_auc_score(y_test == wanted, ridge.predict(X_test))
    print(f"kernel ridge, scoring {wanted}: ROC area {area:.3f}")

    queries = np.arange(len(X)) // 10  # only inputs in the same query are compared
    ranker = svm.RankSVM(kernel).fit(X, y == wanted, groups=queries)
    print(f"ranking {wanted} first: {ranker.score(X_test, y_test == wanted):.3f} of pairs in order")

    figure, (left, right) = pyplot.subplots(1, 2, figsize=(12, 4.8), layout="constrained")
    gram = kernel.gram(X)
    rk.plots.gram_heatmap(gram, y, ax=left)
    rk.plots.kernel_pca(gram, y, ax=right)
    Path("output").mkdir(exist_ok=True)
    figure.savefig("output/embedding.png")
    print("wrote output/embedding.png")


if __name__ == "__main__":
    main()
