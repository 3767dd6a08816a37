"""Models of formats 1.1 (sparse weights) and 1.2 (window tables) still mean what they meant."""

import json

import pytest
from numpy.testing import assert_allclose

import rational_kernels as rk
from tests.support.needs import ROOT

CASES = {
    path.parent / f"{name}.rk": expected
    for path in sorted((ROOT / "tests" / "stored").glob("format-1.*/expected.json"))
    for name, expected in json.loads(path.read_text()).items()
}


@pytest.mark.filterwarnings("ignore:.*outside the dna alphabet")
@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_models(path):
    model, expected = rk.load(path), CASES[path]
    assert model.predict(expected["inputs"]).tolist() == expected["predictions"]
    assert_allclose(model.decision_function(expected["inputs"]), expected["decisions"], atol=1e-12)
    assert model.dual_coef_.shape == (len(model.intercept_), len(model.support_))
