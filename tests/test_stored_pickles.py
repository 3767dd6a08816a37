"""A pipeline can be stored only by pickling, so the first release's pickles still open."""

import json
import pickle

import pytest
import scipy.sparse
from numpy.testing import assert_allclose

from tests.support.needs import ROOT

FOLDER = ROOT / "tests" / "stored" / "pickles-0.1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", [name for name, calls in EXPECTED["results"].items() if calls])
def test_a_pickle_gives_what_it_gave(name):
    stored = pickle.loads((FOLDER / "objects.pkl").read_bytes())[name]
    ((method, expected),) = EXPECTED["results"][name].items()
    for item in (stored, pickle.loads(pickle.dumps(stored))):
        result = getattr(item, method)(EXPECTED["inputs"])
        dense = result.toarray() if scipy.sparse.issparse(result) else result
        assert_allclose(dense, expected, atol=1e-12)
