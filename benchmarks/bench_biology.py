"""Accuracy on DNA and proteins: FastSK's published AUCs, and the default kernels."""

import warnings

from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

import rational_kernels as rk
from benchmarks.harness import data

# Blakely et al., Bioinformatics 2020: window, blanks, their C, and the test ROC AUC.
FASTSK = {
    "dna/EP300": (10, 4, 1, 0.9907),
    "dna/TP53": (7, 2, 0.1, 0.8240),
    "protein/3.33": (5, 1, 1, 0.9956),
}


def read(name):
    return (rk.read_dataset(data(f"{name}.{part}.fasta")) for part in ("train", "test"))


def main():
    for name, (length, blanks, C, published) in FASTSK.items():
        train, test = read(name)
        # FastSK folds case and takes every letter, N included, as it comes.
        kernel = rk.GappedKmer(length, length - blanks, alphabet=None, lowercase=True).normalized()
        learner = CalibratedClassifierCV(LinearSVC(C=C, random_state=0), cv=5)
        learner.fit(kernel.gram(train.inputs), train.labels)
        chances = learner.predict_proba(kernel.gram(test.inputs, train.inputs))[:, 1]
        auc = roc_auc_score(test.labels, chances)
        print(f"{name:14} FastSK's learner on our Gram matrix {auc:.4f}, published {published:.4f}")
    for name in (
        "dna/EP300",
        "dna/CTCF",
        "dna/TP53",
        "protein/1.1",
        "protein/2.19",
        "protein/3.33",
    ):
        train, test = read(name)
        scores = (
            rk.SequenceClassifier().fit(train.inputs, train.labels).decision_function(test.inputs)
        )
        print(f"{name:14} default kernel, test ROC AUC {roc_auc_score(test.labels, scores):.4f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    main()
