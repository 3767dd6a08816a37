"""Predict a quantity from aligned sequences, with and without interactions between positions.

    python examples/regression.py [DATA]

DATA holds sequences and numeric targets. Without it, the peptides and their fitness are simulated.
The picture goes to output/regression.png. Needs matplotlib.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from sklearn.model_selection import train_test_split

import rational_kernels as rk


def simulate():
    """Each residue has an effect of its own, and so does each pair of neighbours."""
    random, letters = np.random.default_rng(0), np.array(list("ADFKLS"))
    residues = random.integers(len(letters), size=(1500, 5))
    alone, paired = random.normal(size=(5, 6)), random.normal(size=(4, 6, 6))
    fitness = alone[range(5), residues].sum(axis=1) + random.normal(0, 0.3, len(residues))
    fitness += paired[range(4), residues[:, :-1], residues[:, 1:]].sum(axis=1)
    return ["".join(peptide) for peptide in letters[residues]], fitness


def main():
    if len(sys.argv) > 1:
        data = rk.read_dataset(sys.argv[1], numeric=True)
        sequences, targets = data.inputs, data.labels
    else:
        sequences, targets = simulate()
    X, X_test, y, y_test = train_test_split(sequences, targets, random_state=0)

    positions = rk.WeightedDegree(1)  # counts the positions at which two sequences agree
    kernels = {"Additive": positions, "Gaussian over it": rk.Gaussian(1.5, kernel=positions)}
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 4.8), layout="constrained")
    for (name, kernel), ax in zip(kernels.items(), panels, strict=True):
        model = rk.SequenceRegressor(kernel, C=10, normalize=False).fit(X, y)
        rk.plots.regression_scatter(y_test, model.predict(X_test), ax=ax)
        ax.set_title(f"{name}: {ax.get_title()}", size=11)
        print(ax.get_title())

    Path("output").mkdir(exist_ok=True)
    figure.savefig("output/regression.png")
    print("wrote output/regression.png")


if __name__ == "__main__":
    main()
