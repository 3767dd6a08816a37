"""Compare kernels on labelled text: python examples/text_classification.py [TABLE]

Without a table it uses sentences simulated from templates. The label depends on whether "not"
comes before the adjective, with a varying number of words between them.
"""

import random
import sys

from sklearn.model_selection import cross_val_score

import rational_kernels as rk


def simulate(count=400):
    rng = random.Random(0)
    fillers = ["really", "quite", "so", "very", "all", "that", "too", "exactly", "terribly"]
    adjectives = {"good": True, "tasty": True, "bad": False, "stale": False}
    texts, labels = [], []
    for _ in range(count):
        adjective, negated = rng.choice(list(adjectives)), rng.random() < 0.5
        between = rng.sample(fillers, rng.randint(0, 3))
        words = ["the", rng.choice(["soup", "bread", "tea"]), "was", *["not"] * negated, *between]
        texts.append(" ".join([*words, adjective]))
        labels.append("pleased" if adjectives[adjective] != negated else "displeased")
    return texts, labels


if len(sys.argv) > 1:
    data = rk.read_dataset(sys.argv[1])
    texts, labels = data.inputs, data.labels
else:
    print("Simulated sentences.")
    texts, labels = simulate()

words = {"tokens": "words", "lowercase": True}
kernels = {
    "character 4-grams": rk.NGram(4),
    "word 1-2-grams": rk.NGram((1, 2), **words),
    "gappy word 1-2-grams": rk.GappyNGram((1, 2), decay=0.8, max_gap=4, **words),
    "the default": None,
}
for name, kernel in kernels.items():
    accuracy = cross_val_score(rk.SequenceClassifier(kernel, C=10), texts, labels).mean()
    print(f"{name:22} accuracy {accuracy:.3f}")
