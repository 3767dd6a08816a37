"""What cannot be saved, loaded or parsed is refused with a reason."""

import json
import pickle
import zipfile

import pytest

import rational_kernels as rk
import wfst
from rational_kernels.cli.main import main
from rational_kernels.runtime.errors import InputError
from rational_kernels.storage.codec import Codec

X, Y = ["abab", "ab", "cdcd", "dc"], ["x", "x", "y", "y"]


class SharedLetters(rk.Kernel):
    def value(self, x, y):
        return len(set(x) & set(y))


class NGram(rk.NGram):
    """It has the name of one of the library's kernels, and must not be saved as that."""


def saved_with(metadata, path):
    rk.SequenceClassifier(rk.NGram(1)).fit(X, Y).save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    tree = json.loads(members["model.json"])
    tree["fitted"]["metadata_"] = Codec().encode(metadata)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(tree)}).items():
            archive.writestr(name, content)
    return str(path)


@pytest.mark.parametrize("metadata", [["a"], None])
def test_metadata_that_is_no_dict_is_neither_loaded_nor_saved(metadata, tmp_path):
    with pytest.raises(wfst.FormatError, match="damaged"):
        rk.load(saved_with(metadata, tmp_path / "model.rk"))
    model = rk.SequenceClassifier(rk.NGram(1)).fit(X, Y)
    model.metadata_ = metadata
    with pytest.raises(ValueError, match="metadata_ must be a dict"):
        model.save(tmp_path / "other.rk")


def test_a_program_may_use_any_key_of_metadata(tmp_path):
    own = {"input_column": 3, "n_train": [4], "lattice": "yes", "tuned": [{"C": 1}, 2]}
    assert rk.load(saved_with(own, tmp_path / "model.rk")).metadata_ == own


@pytest.mark.parametrize("key", ["input_column", "lattice", "positive_label", "n_train", "tuned"])
def test_no_entry_of_metadata_gives_a_command_a_traceback(key, tmp_path):
    data = tmp_path / "data.tsv"
    data.write_text("text\tlabel\nabab\tx\ncdcd\ty\n")
    for value in (None, 3, "x", [1], [{}], [{"a": 1}, {}], [{1: 2}], {1: 2}, {"fillers": 1}):
        path = saved_with({key: value}, tmp_path / "model.rk")
        assert main(["info", path]) in (0, 2)
        for command in (["predict"], ["explain"], ["evaluate", "--model"]):
            assert main([*command, path, str(data)]) in (0, 2)


@pytest.mark.parametrize(
    "spec",
    [
        "@a\0.json",
        "fst:path=a\0.wfst",
        "fst:path=t.txt,semiring=real,symbols=a\0",
        "fst:path=t.txt,semiring=real,output_symbols=a\0",
        "alignment:matrix=@a\0",
    ],
)
def test_a_nul_in_a_path_of_a_spec(spec):
    with pytest.raises(InputError, match="a path cannot hold a NUL"):
        rk.parse_kernel(spec)


@pytest.mark.parametrize("kernel", [SharedLetters(), SharedLetters() + rk.NGram(1), NGram(1)])
def test_a_users_kernel_cannot_be_saved_but_can_be_pickled(kernel, tmp_path):
    model, reason = rk.SequenceClassifier(kernel).fit(X, Y), "own subclass.*no code; pickle"
    with pytest.raises(TypeError, match=reason):
        model.save(tmp_path / "model.rk")
    with pytest.raises(TypeError, match=reason):
        kernel.to_json()
    assert not list(tmp_path.iterdir())
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == Y


@pytest.mark.parametrize(
    "value",
    [
        {"type": "array", "dtype": "int8", "shape": [3], "items": [1]},
        {"type": "array", "dtype": "float64", "shape": [1], "items": ["x"]},
        {"type": "dict", "items": [[1]]},
    ],
)
def test_a_malformed_kernel_file_is_the_users_mistake(value, tmp_path, capsys):
    (path := tmp_path / "kernel.json").write_text(json.dumps({"type": "ngram", "n": value}))
    assert main(["draw", f"@{path}"]) == 2
    assert "not a valid kernel or model" in capsys.readouterr().err
