"""A model with any field of the wrong type is refused when it is loaded, or else works."""

import copy
import json
import zipfile

import pytest

import rational_kernels as rk
from rational_kernels.cli.inspection import model_facts
from wfst import FormatError

X, Y = ["ACGTACGT", "TTGGCCAA", "ACGTTCGT", "TTGGCGAA"] * 3, [0, 1] * 6
MODELS = {
    "features": rk.SequenceClassifier(rk.NGram(2, idf=True), probability=True),
    "table": rk.SequenceClassifier(rk.GappedKmer(5, 2)),
    "support": rk.SequenceRegressor(rk.Gaussian(kernel=rk.NGram(2))),
}


def places(node, path=()):
    items = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node[:1] if isinstance(node, list) else ())
    )
    for key, child in items:
        yield (*path, key), child
        yield from places(child, (*path, key))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", MODELS)
def test_each_field(name, tmp_path):
    path = tmp_path / "m.rk"
    expected = MODELS[name].fit(X, Y).predict(X)
    MODELS[name].save(path)
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    tree, accepted = json.loads(members["model.json"]), []
    for place, old in places(tree):
        for new in (
            []
            if place[-1] == "memory"
            else [value for value in ("text", 2.5, [[]]) if type(value) is not type(old)]
        ):
            node = changed = copy.deepcopy(tree)
            for key in place[:-1]:
                node = node[key]
            node[place[-1]] = new
            with zipfile.ZipFile(path, "w") as archive:
                for member, content in (members | {"model.json": json.dumps(changed)}).items():
                    archive.writestr(member, content)
            try:
                model = rk.load(path)
            except FormatError:
                continue
            accepted.append((place, old, new))
            assert model.predict(X).shape == expected.shape and model_facts(str(path)), place
    # These may hold a value of that type too.
    assert [a for a in accepted if a[1] is not None and a[0][-1] != "alphabet"] == []
