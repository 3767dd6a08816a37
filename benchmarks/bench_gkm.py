"""Training and prediction against LS-GKM's gkmtrain and gkmpredict, if they are on the PATH."""

import math
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import rational_kernels as rk
from benchmarks.harness import Measurement, data, measure, report

NFE2 = "dna/lsgkm-gpl3/wgEncodeSydhTfbsGm12878Nfe2hStdAlnRep0"


def ep300(part):
    dataset = rk.read_dataset(data(f"dna/EP300.{part}.fasta"))
    return dataset.inputs, np.array(dataset.labels, int)


def nfe2(part):
    suffix = {"train": "tr", "test": "test"}[part]
    files = (data(f"{NFE2}.{name}{suffix}.fa") for name in ("", "neg."))
    positive, negative = (rk.read_dataset(path).inputs for path in files)
    return positive + negative, np.repeat([1, 0], [len(positive), len(negative)])


JOBS = [
    ("EP300, type 0", ep300, {"t": 0, "length": 10, "k": 6, "d": 4}),
    ("EP300, type 2", ep300, {"t": 2, "length": 10, "k": 6, "d": 3}),
    ("NFE2, defaults", nfe2, {"t": 2, "length": 11, "k": 7, "d": 3}),
]


def run_program(*command):
    started = time.perf_counter()
    subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL, check=True)
    return Measurement(time.perf_counter() - started, math.nan)  # its memory is not measured


def write_fasta(path, sequences):
    path.write_text("".join(f">{i}\n{sequence}\n" for i, sequence in enumerate(sequences)))
    return path


def run_peer(parameters, X, y, tests):
    """Its training, its prediction without the time to load the model, and its scores."""
    with tempfile.TemporaryDirectory() as name:
        folder, quiet = Path(name), ["-T", 1, "-v", 0]
        classes = [write_fasta(folder / str(c), np.array(X)[y == c]) for c in (1, 0)]
        options = [part for key, value in parameters.items() for part in (f"-{key[0]}", value)]
        training = run_program("gkmtrain", *options, "-m", 2000, *quiet, *classes, folder / "gkm")
        files = folder / "gkm.model.txt", folder / "out"
        idle, whole = (
            run_program("gkmpredict", *quiet, write_fasta(folder / "test", own), *files).seconds
            for own in (tests[:1], tests[:1] + tests)
        )
        scores = np.loadtxt(folder / "out", usecols=1)[1:]
    return training, Measurement(whole - idle, math.nan), scores


def contest(name, read, parameters):
    (X, y), (tests, truth) = read("train"), read("test")

    def fit():
        return rk.SequenceClassifier(rk.LsGkm(**parameters)).fit(X, y)

    model = fit()
    auc = roc_auc_score(truth, model.decision_function(tests))
    print(f"{name}: solver {model.solver_}, test ROC AUC {auc:.4f}")
    if sum(map(len, tests)) < 100_000:  # too few for a price per base
        tests += X
    fitting, predicting = measure(fit), measure(lambda: model.decision_function(tests))
    if not (shutil.which("gkmtrain") and shutil.which("gkmpredict")):
        print(f"  gkmtrain is not on the PATH. Training {fitting}, prediction {predicting}")
        return
    training, prediction, scores = run_peer(parameters, X, y, tests)
    # Each solver stops at its own tolerance.
    np.testing.assert_allclose(model.decision_function(tests), scores, atol=5e-3)
    report("  training", fitting, training, peer_name="LS-GKM")
    bases = sum(map(len, tests))
    report(f"  predicting {bases:,} bases", predicting, prediction, peer_name="LS-GKM")


if __name__ == "__main__":
    for job in JOBS:
        contest(*job)
