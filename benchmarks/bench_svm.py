"""The solvers alone, against LIBSVM and LIBLINEAR as scikit-learn ships them."""

import gzip
from functools import partial

import numpy as np
import scipy.sparse
import sklearn.svm
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import linear_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import svm
from benchmarks.harness import compare, data, measure, report


def ngrams(n):
    counts = CountVectorizer(analyzer="char", ngram_range=(n, n), lowercase=False, dtype=float)
    return make_pipeline(counts, Normalizer())


def fasta(name):
    lines = data(name).read_text().split()
    return lines[1::2], np.array([int(line[1:]) for line in lines[::2]])


def sms():
    lines = data("text/SMSSpamCollection").read_text(encoding="utf-8").strip().split("\n")
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    return texts, (np.array(labels) == "spam").astype(int)


def emoji(split):
    folder = data("text/tweeteval-emoji")
    with gzip.open(folder / f"{split}_text.txt.gz", "rt", encoding="utf-8", newline="\n") as file:
        return [line.strip() for line in file], np.loadtxt(folder / f"{split}_labels.txt", int)


def dual_objective(model, gram, y):
    beta, support = model.dual_coef_[0], model.support_
    value = -beta @ gram[np.ix_(support, support)] @ beta / 2
    if hasattr(model, "classes_"):
        return value + abs(beta).sum()
    if isinstance(model, svm.SVR | sklearn.svm.SVR):
        return value + beta @ y[support] - model.epsilon * abs(beta).sum()
    return value


def smo(name, texts, y, n):
    gram = linear_kernel(ngrams(n).fit_transform(texts))
    for kind in ("SVC", "SVR", "OneClassSVM"):

        def fit(module, kind=kind, **options):
            return getattr(module, kind)(kernel="precomputed", **options).fit(gram, y)

        def agree(ours, theirs, rtol=1e-3):
            values = dual_objective(ours, gram, y), dual_objective(theirs, gram, y)
            np.testing.assert_allclose(*values, rtol=rtol)
            return abs(values[0] / values[1] - 1)

        error = agree(fit(svm, tol=1e-7), fit(sklearn.svm, tol=1e-7), rtol=1e-6)
        title = f"{kind}, {name} (dual ±{error:.0e})"
        compare(title, lambda: fit(svm), lambda: fit(sklearn.svm), agree, peer_name="LIBSVM")


def linear():
    (texts, y), (test_texts, test_y) = emoji("train"), emoji("test")
    vectorizer = ngrams(4)
    X, test_X = vectorizer.fit_transform(texts), vectorizer.transform(test_texts)

    svm.LinearSVC().fit(X[:100], y[:100])  # compiles
    for tol in (1e-2, 1e-4):  # our default and theirs, each given to both sides
        models = svm.LinearSVC(tol=tol), sklearn.svm.LinearSVC(tol=tol, dual=True, random_state=0)
        runs = [measure(partial(model.fit, X, y), repeats=1) for model in models]
        ours, theirs = (model.score(test_X, test_y) for model in models)
        np.testing.assert_allclose(ours, theirs, atol=0.005)
        report(f"LinearSVC, emoji 4-grams, tol={tol:g}", *runs, peer_name="LIBLINEAR")
        print(f"  test accuracy: ours {ours:.4f}, LIBLINEAR {theirs:.4f}")


def scale(n_rows, width=100, n_features=4**8):
    """Simulated rows with a noisy linear rule. The memory shown is beyond the matrix itself."""
    random = np.random.default_rng(0)
    columns = random.integers(n_features, size=n_rows * width, dtype=np.int32)
    offsets = np.arange(0, len(columns) + 1, width, dtype=np.int32)
    X = scipy.sparse.csr_array((np.full(len(columns), width**-0.5), columns, offsets))
    y = X @ random.normal(size=X.shape[1]) + 0.3 * random.normal(size=n_rows) > 0
    for loss in ("squared_hinge", "hinge"):
        model = svm.LinearSVC(loss=loss)
        model.fit(X[:100], y[:100])  # compiles
        run = measure(partial(model.fit, X, y), repeats=1)
        print(f"{loss}, {n_rows:,} simulated rows: {run}, {model.n_iter_} passes", flush=True)


if __name__ == "__main__":
    smo("EP300 6-grams", *fasta("dna/EP300.train.fasta"), 6)
    smo("SCOP 1.1 3-grams", *fasta("protein/1.1.train.fasta"), 3)
    smo("SMS 4-grams", *sms(), 4)
    linear()
    scale(100_000)
    scale(1_000_000)
