"""What was saved in each released format still opens, and means what it meant."""

import csv
import json
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
import wfst
from tests.support.needs import ROOT

FOLDER = ROOT / "tests" / "stored" / "format-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_models(name):
    model, expected = rk.load(FOLDER / f"{name}.rk"), EXPECTED[name]
    assert model.predict(expected["inputs"]).tolist() == pytest.approx(expected["predictions"])
    for key, method in (("decisions", "decision_function"), ("probabilities", "predict_proba")):
        if key in expected:
            assert_allclose(getattr(model, method)(expected["inputs"]), expected[key], atol=1e-12)


def test_a_model_repeats_its_lattice_settings():
    files = FOLDER / "lattices.rk", ROOT / "examples" / "lattices" / "test.tsv"
    command = [sys.executable, "-m", "rational_kernels", "predict", *files]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def rows(text):
        found = csv.DictReader(text.splitlines(), delimiter="\t")
        return [(row["id"], row["label"], round(float(row["score"]), 4)) for row in found]

    assert rows(printed) == rows((FOLDER / "lattices.tsv").read_text())


def test_a_machine_and_a_kernel():
    machine = wfst.read(FOLDER / "machine.wfst")
    assert machine.weight("bab", ["b", '"x y"']) == 0.5 * -2 * 1.5
    assert machine.weight("zb", ["z", wfst.Mark("gap")]) == 0.5 * 1.5
    kernel = rk.Kernel.from_json(json.loads((FOLDER / "kernel.json").read_text()))
    assert kernel.value("zb", "zb") == pytest.approx(2 * 0.75**2 + 3)
