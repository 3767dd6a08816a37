"""Gapped 10-mers on EP300, against LS-GKM's gkmtrain and gkmpredict if they are on the PATH."""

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


def run_program(*command):
    started = time.perf_counter()
    subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL, check=True)
    return Measurement(time.perf_counter() - started, math.nan)  # its memory is not measured


def write_fasta(path, sequences):
    path.write_text("".join(f">{i}\n{sequence}\n" for i, sequence in enumerate(sequences)))
    return path


def main():
    train, test = (rk.read_dataset(data(f"dna/EP300.{part}.fasta")) for part in ("train", "test"))
    model = rk.SequenceClassifier(rk.GappedKmer(10, 6, both_strands=True))
    scores = model.fit(train.inputs, train.labels).decision_function(test.inputs)
    print(f"test ROC AUC {roc_auc_score(test.labels, scores):.4f}")

    def time_ours():
        fitting = measure(lambda: model.fit(train.inputs, train.labels))
        return fitting, measure(lambda: model.decision_function(test.inputs))

    if not (shutil.which("gkmtrain") and shutil.which("gkmpredict")):
        print(
            "gkmtrain is not on the PATH, so no ratio. Training {}, prediction {}".format(
                *time_ours()
            )
        )
        return
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), list(zip(train.inputs, train.labels, strict=True))
        classes = [write_fasta(folder / c, [x for x, label in rows if label == c]) for c in "10"]
        options = ["-t", 0, "-l", 10, "-k", 6, "-d", 4, "-c", 1, "-T", 1, "-v", 0]
        training = run_program("gkmtrain", *options, *classes, folder / "gkm")
        files = write_fasta(folder / "test", test.inputs), folder / "gkm.model.txt", folder / "out"
        prediction = run_program("gkmpredict", "-T", 1, "-v", 0, *files)
        # Both solvers stop at a tolerance of 1e-3.
        np.testing.assert_allclose(scores, np.loadtxt(folder / "out", usecols=1), atol=5e-3)
    fitting, predicting = time_ours()
    report("EP300 gapped 10-mers, training", fitting, training, peer_name="LS-GKM")
    report("EP300 gapped 10-mers, prediction", predicting, prediction, peer_name="LS-GKM")


if __name__ == "__main__":
    main()
