"""Find where a transcription factor binds: python examples/transcription_factor.py [TRAIN TEST]

Without FASTA files it simulates DNA, half of it with a gapped site on either strand.
"""

import random
import sys

from sklearn.metrics import roc_auc_score

import rational_kernels as rk


def simulate(count, seed):
    rng, sequences = random.Random(seed), []
    for number in range(count):
        letters = rng.choices("ACGT", k=60)
        if number % 2:
            start = rng.randrange(50)
            for offset, letter in enumerate(rng.choice(["TG.CA.GTCA", "TGAC.TG.CA"])):
                if letter != ".":
                    letters[start + offset] = letter
        sequences.append("".join(letters))
    return sequences, [number % 2 for number in range(count)]


if len(sys.argv) > 2:
    train, test = ((d.inputs, d.labels) for d in map(rk.read_dataset, sys.argv[1:3]))
else:
    print("Simulated DNA.")
    train, test = simulate(300, seed=0), simulate(200, seed=1)

kernels = {
    "6-mers, one strand": rk.NGram(6, alphabet="dna"),
    "6-mers": rk.NGram(6, both_strands=True),
    "8-mers with a mismatch": rk.Mismatch(8, 1, both_strands=True),
    "gapped 10-mers": rk.GappedKmer(10, 6, both_strands=True),
}
for name, kernel in kernels.items():
    scores = rk.SequenceClassifier(kernel).fit(*train).decision_function(test[0])
    print(f"{name:24} test ROC AUC {roc_auc_score(test[1], scores):.3f}")
