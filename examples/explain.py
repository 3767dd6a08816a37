"""Find out what a DNA classifier has learned, and what a deletion does to its score.

    python examples/explain.py [LABELLED_DNA_FILE]

Without a file, it simulates sequences with a planted motif. A page and a picture go to output/;
the picture needs matplotlib.
"""

import importlib.util
import sys
from pathlib import Path

import numpy as np
import rich

import rational_kernels as rk

MOTIF = "TGACGTCA"


def simulate(count=400, length=60):
    rng = np.random.default_rng(0)
    sequences = ["".join(row) for row in rng.choice(list("ACGT"), (count, length))]
    for row in range(0, count, 2):
        start = rng.integers(length - len(MOTIF))
        sequences[row] = sequences[row][:start] + MOTIF + sequences[row][start + len(MOTIF) :]
    return sequences, ["motif", "background"] * (count // 2)


def main():
    if len(sys.argv) > 1:
        data = rk.read_dataset(sys.argv[1])
        sequences, labels = data.inputs, data.labels
    else:
        sequences, labels = simulate()
    held_out = sequences[::50]
    training = [row for row in range(len(sequences)) if row % 50]
    model = rk.SequenceClassifier(rk.GappedKmer(8, 6, both_strands=True))
    model.fit([sequences[row] for row in training], [labels[row] for row in training])

    for label, features in rk.top_features(model, 3).items():
        print(f"{label}:", ", ".join(f"{name} {weight:.2f}" for name, weight in features))

    explanations = rk.explain(model, held_out)
    best = max(explanations, key=lambda explanation: explanation.score)
    rich.print("", best, "", sep="\n")

    peak = int(best.contributions.argmax())
    deleted = best.input[:peak] + best.input[peak + 1 :]
    change = rk.score_variants(model, [best.input], [deleted])[0]
    print(f"Deleting base {peak + 1} changes the decision value by {np.round(change, 3)}")

    Path("output").mkdir(exist_ok=True)
    rk.write_explanations(explanations, "output/explanations.html")
    if importlib.util.find_spec("matplotlib"):
        rk.write_explanations(explanations[:4], "output/explanations.png")


if __name__ == "__main__":
    main()
