"""Text classification against scikit-learn: speed on TweetEval emoji, and default accuracy."""

import warnings

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

import rational_kernels as rk
from benchmarks.harness import data, measure, report

SETS = {
    "TREC coarse": ("trec/train_5500.label", "trec/TREC_10.label"),
    "Banking77": ("banking77/train.csv", "banking77/test.csv"),
    "R8": ("r8/r8-train-all-terms.txt.gz", "r8/r8-test-all-terms.txt.gz"),
}


def emoji(part):
    folder = data("text/tweeteval-emoji")
    return rk.read_dataset(folder / f"{part}_text.txt.gz", labels=folder / f"{part}_labels.txt")


def speed():
    train, test = emoji("train"), emoji("test")
    ours = rk.SequenceClassifier(rk.NGram(4), loss="squared_hinge")
    counts = CountVectorizer(analyzer="char", ngram_range=(4, 4), lowercase=False)
    # Both solvers stop at our default tolerance, which makes LinearSVC faster than its own.
    theirs = make_pipeline(counts, Normalizer(), LinearSVC(tol=1e-2, random_state=0))
    models = ours, theirs
    accuracies = [m.fit(train.inputs, train.labels).score(test.inputs, test.labels) for m in models]
    print("emoji accuracy: ours {:.4f}, scikit-learn {:.4f}".format(*accuracies))
    assert abs(accuracies[0] - accuracies[1]) <= 0.005
    fits = [measure(lambda m=m: m.fit(train.inputs, train.labels), repeats=2) for m in models]
    report("emoji 4-grams, fitting 45,000", *fits, peer_name="scikit-learn")
    predictions = [measure(lambda m=m: m.predict(test.inputs)) for m in models]
    report("emoji 4-grams, predicting 50,000", *predictions, peer_name="scikit-learn")


def tfidf_baseline():
    characters = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), sublinear_tf=True)
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    return make_pipeline(make_union(characters, words), LinearSVC(random_state=0))


def accuracy():
    rows = []
    for name, files in SETS.items():
        train, test = (rk.read_dataset(data(f"text/{file}")) for file in files)
        models = rk.SequenceClassifier(), tfidf_baseline()
        guesses = [m.fit(train.inputs, train.labels).predict(test.inputs) for m in models]
        rows.append([accuracy_score(test.labels, guess) for guess in guesses])
        print("{:12} default kernel {:.4f}   TF-IDF + LinearSVC {:.4f}".format(name, *rows[-1]))
    print(
        "{:12} default kernel {:.4f}   TF-IDF + LinearSVC {:.4f}".format("mean", *np.mean(rows, 0))
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="rational_kernels")
    speed()
    accuracy()
