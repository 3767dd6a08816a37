"""Models of format 1.1, whose weights are sparse, still open and mean what they meant."""

import json

import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
from tests.support.needs import ROOT

FOLDER = ROOT / "tests" / "stored" / "format-1.1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_models(name):
    model, expected = rk.load(FOLDER / f"{name}.rk"), EXPECTED[name]
    assert model.predict(expected["inputs"]).tolist() == expected["predictions"]
    assert_allclose(model.decision_function(expected["inputs"]), expected["decisions"], atol=1e-12)
    assert model.dual_coef_.shape == (len(model.intercept_), len(model.support_))
