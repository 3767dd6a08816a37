import json
import random
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rational_kernels as rk
import wfst
from tests.support.features import random_strings
from wfst import Fst

TRAIN = [s + "ab" for s in random_strings(0, 24, 10)]
TEST = random_strings(1, 8, 10, "abcd")
CLASSES = [max("abc", key=s.count) for s in TRAIN]


def trained(form):
    if form == "weights":
        kernel = rk.NGram((1, 2), idf=True) + rk.RationalKernel(rk.GappyPair(1, 1).transducer)
        model = rk.SequenceClassifier(kernel, class_weight={"a": 2}, probability=True)
        return model.fit(TRAIN, CLASSES)
    mixed = [Fst.from_string(TRAIN[0]), list(TRAIN[1]), *TRAIN[2:8]]
    return rk.SequenceClassifier(rk.NGram(2), route="reference").fit(mixed, [0, 1] * 4)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, contents, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


@pytest.fixture(params=["weights", "support"])
def saved(request, tmp_path):
    model = trained(request.param)
    model.metadata_["note"] = {"any": ["JSON", 1]}
    model.save(tmp_path / "model.rk")
    return model, tmp_path / "model.rk"


def test_round_trip(saved):
    model, path = saved
    loaded = rk.load(path)
    assert_array_equal(loaded.decision_function(TEST), model.decision_function(TEST))
    assert_array_equal(loaded.predict(TEST), model.predict(TEST))
    assert (repr(loaded), loaded.metadata_) == (repr(model), model.metadata_)
    loaded.save(path.with_name("again.rk"))
    assert path.with_name("again.rk").read_bytes() == path.read_bytes()


def test_a_newer_format_is_refused(saved):
    _, path = saved
    contents = members(path)
    tree = json.loads(contents["model.json"]) | {"version": 2}
    write(path, contents | {"model.json": json.dumps(tree)})
    with pytest.raises(wfst.FormatError, match=r"model format 2.*upgrade"):
        rk.load(path)


def test_other_files_are_refused(saved):
    _, path = saved
    whole = path.read_bytes()
    write(path, members(path), zipfile.ZIP_DEFLATED)
    for content in (path.read_bytes(), whole[: len(whole) // 2], b"", b"label\ttext\n"):
        path.write_bytes(content)
        with pytest.raises(wfst.FormatError, match=r"model\.rk is damaged or is not a model"):
            rk.load(path)


def mutate_tree(tree, rng):
    while True:
        key = rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
        if not (isinstance(tree[key], dict | list) and tree[key]) or rng.random() < 0.15:
            break
        tree = tree[key]
    odd = [None, -1, 0, 2, 10**12, 1e308, "x", "os.system", True, [], [[]], {}, {"type": "ngram"}]
    if rng.random() < 0.2:
        del tree[key]
    else:
        tree[key] = rng.choice(odd)


@pytest.mark.filterwarnings("ignore")
def test_mutated_files_give_an_error_or_a_model(saved):
    _, path = saved
    whole, contents, rng, refused = path.read_bytes(), members(path), random.Random(0), 0
    for trial in range(450):
        changed = dict(contents)
        if trial % 3 == 0:
            tree = json.loads(contents["model.json"])
            mutate_tree(tree, rng)
            write(path, changed | {"model.json": json.dumps(tree)})
        else:
            name = rng.choice([name for name in contents if contents[name]])
            data = bytearray(whole if trial % 3 == 1 else contents[name])
            data[rng.randrange(len(data))] = rng.randrange(256)
            write(path, changed | {name: bytes(data)})
            if trial % 3 == 1:
                path.write_bytes(data)
        try:
            model = rk.load(path)
        except wfst.FormatError:
            refused += 1
            continue
        try:
            assert np.isfinite(model.decision_function(TEST[:2])).all()
        except (ValueError, TypeError):
            refused += 1
    assert 150 < refused < 450
