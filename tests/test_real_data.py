"""Published and independently computed results on real data."""

import csv
import runpy

import numpy as np
import pytest

import rational_kernels as rk
import wfst
from tests.support.features import named_features
from tests.support.needs import ROOT, data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_expected_counts_of_real_lattices():
    with data("speech/expected_counts.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for name in {row["lattice"] for row in rows}:
        expected = {r["ngram"]: float(r["expected_count"]) for r in rows if r["lattice"] == name}
        lattice = wfst.read_lattice(data(f"speech/{name}"))
        counts = named_features(rk.NGram((1, 2), tokens="whitespace"), lattice)
        assert counts == pytest.approx(expected, abs=1e-8)


def test_splice_junctions_with_weighted_degree():
    text = data("dna/splice.arff").read_text()
    lines = text[text.lower().index("\n@data") + 6 :].splitlines()
    rows = [[cell.strip() for cell in line.split(",")] for line in lines if line.count(",") > 60]
    X, y = np.array(["".join(row[1:-1]) for row in rows]), np.array([row[-1] for row in rows])
    held_out = np.arange(len(rows)) % 5 == 4
    model = rk.SequenceClassifier(rk.WeightedDegree(3, alphabet="dna"))
    assert len(rows) == 3190
    assert model.fit(X[~held_out], y[~held_out]).score(X[held_out], y[held_out]) >= 0.96


def test_mutag_with_labelled_walks():
    example = runpy.run_path(str(ROOT / "examples" / "graphs.py"))
    graphs, labels = example["read_tu"](data("graph/MUTAG"))
    assert len(graphs) == 188
    assert example["accuracy"](graphs, labels) >= 0.85
