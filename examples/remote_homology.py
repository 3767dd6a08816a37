"""Recognise distant relatives of a protein family: python examples/remote_homology.py [TRAIN TEST]

Without FASTA files it simulates a superfamily, and tests on a family that training never saw.
"""

import random
import sys

from sklearn.metrics import average_precision_score, roc_auc_score

import rational_kernels as rk

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
rng = random.Random(0)


def unrelated():
    return "".join(rng.choices(AMINO_ACIDS, k=rng.randint(60, 100)))


def descendant(ancestor, change):
    kept = (letter for letter in ancestor if rng.random() > 0.02)
    return "".join(rng.choice(AMINO_ACIDS) if rng.random() < change else x for x in kept)


def simulate(ancestor, families):
    founders = [descendant(ancestor, 0.4) for _ in range(families)]
    relatives = [descendant(founder, 0.3) for founder in founders for _ in range(10)]
    return relatives + [unrelated() for _ in range(150)], [1] * len(relatives) + [0] * 150


if len(sys.argv) > 2:
    train, test = ((d.inputs, [*map(int, d.labels)]) for d in map(rk.read_dataset, sys.argv[1:3]))
else:
    print("Simulated proteins.")
    ancestor = unrelated()
    train, test = simulate(ancestor, families=4), simulate(ancestor, families=1)

kernels = {
    "3-mers": rk.NGram(3, alphabet="protein"),
    "5-mers with a mismatch": rk.Mismatch(5, 1, alphabet="protein"),
    "gappy pairs": rk.GappyPair(1, 10, alphabet="protein"),
    "gapped 8-mers": rk.GappedKmer(8, 4, alphabet="protein"),
}
for name, kernel in kernels.items():
    model = rk.SequenceClassifier(kernel, class_weight="balanced").fit(*train)
    scores = model.decision_function(test[0])
    auc, precision = roc_auc_score(test[1], scores), average_precision_score(test[1], scores)
    print(f"{name:24} ROC AUC {auc:.3f}, average precision {precision:.3f}")
