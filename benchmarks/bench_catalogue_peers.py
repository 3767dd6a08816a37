"""Gram matrices of the biological kernels, against KeBABS (in R, if installed) and strkernels."""

import math
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import rational_kernels as rk
from benchmarks.harness import Measurement, compare, data, measure, peer, report

# KeBABS has two ways, and is given the quicker.
PROGRAM = """
suppressMessages(library(kebabs))
x <- {kind}StringSet(readLines("inputs"))
kernel <- {kernel}
direct <- system.time(K <- getKernelMatrix(kernel, x))
explicit <- system.time(linearKernel(getExRep(x, kernel)))
seconds <- min(direct[["elapsed"]], explicit[["elapsed"]])
writeBin(c(seconds, as.vector(K)), "result")
"""
# KeBABS counts U as a 21st amino acid.
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTUVWY"
RAW = "normalized=FALSE"


def kebabs(name, ours, theirs, X):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "inputs").write_text("\n".join(X) + "\n")
        program = PROGRAM.format(kind="DNA" if set(X[0]) <= set("ACGT") else "AA", kernel=theirs)
        subprocess.run(["Rscript", "-"], input=program, text=True, cwd=folder, check=True)
        result = np.fromfile(Path(folder, "result"))
    np.testing.assert_allclose(ours.gram(X).ravel(), result[1:], rtol=1e-9)
    name += f", {len(X)} inputs"
    report(
        name, measure(lambda: ours.gram(X)), Measurement(result[0], math.nan), peer_name="KeBABS"
    )


def has_kebabs():
    command = ["Rscript", "-e", "library(kebabs)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


def main():
    dna, proteins = (
        [x.upper() for x in rk.read_dataset(data(f"{name}.train.fasta")).inputs]
        for name in ("dna/EP300", "protein/1.1")
    )
    proteins = [x for x in proteins if set(x) <= set(AMINO_ACIDS)][::10]
    array, degree = np.array(dna), 8
    theirs = peer("strkernels").WeightedDegreeStringKernel(normalizer=None, degree=degree)
    compare(
        "EP300, weighted degree 8",
        lambda: rk.WeightedDegree(degree).gram(dna),
        lambda: theirs(array, array),
        lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-9),
        peer_name="strkernels",
    )
    if not has_kebabs():
        print("skipped: mismatch and gappy pair need R with KeBABS")
        return
    for name, X, alphabet in (("EP300", dna[::4], "dna"), ("SCOP 1.1", proteins, AMINO_ACIDS)):
        for k, m in [(5, 1), (8, 1)] if alphabet == "dna" else [(3, 1)]:
            kernel, rival = rk.Mismatch(k, m, alphabet=alphabet), f"mismatchKernel({k}, {m}, {RAW})"
            kebabs(f"{name}, mismatch ({k}, {m})", kernel, rival, X)
        for k, m in (1, 10), (2, 5):
            kernel, rival = rk.GappyPair(k, m), f"gappyPairKernel({k}, {m}, {RAW})"
            kebabs(f"{name}, gappy pair ({k}, {m})", kernel, rival, X)


if __name__ == "__main__":
    main()
