import doctest
import subprocess
import sys

import pytest

import wfst
from wfst.formats import interface
from wfst.formats.handlers import Handler
from wfst.formats.table import Format


@pytest.mark.parametrize("kind", Format, ids=str)
def test_every_entry_has_a_handler_that_reads(kind):
    own = type(kind.handler)
    assert own.machines is not Handler.machines or own.lattices is not Handler.lattices


@pytest.mark.parametrize(("kind", "suffix"), [(k, s) for k in Format for s in k.value.suffixes])
def test_a_file_is_recognised_as_the_format_of_its_suffix(tmp_path, kind, suffix):
    fst, path = wfst.Fst.from_string("ab", semiring=wfst.LOG), tmp_path / f"m{suffix}"
    if kind is Format.FAR:
        wfst.write_archive({"m": fst}, path)
    else:
        wfst.write(fst, path)
    assert interface.describe(path).format is kind
    assert wfst.read(path, wfst.LOG) == fst
    assert wfst.read_lattice(path).num_arcs == 2


def test_every_name_of_the_interface_exists():
    assert all(getattr(interface, name) for name in interface.__all__)


def test_lattices_are_told_from_text_without_numpy(tmp_path):
    (tmp_path / "a").write_text("N=2 L=1\n")
    (tmp_path / "b").write_text("text\n")
    code = (
        "import sys; from wfst.formats.interface import is_lattice_file as test;"
        "assert test(sys.argv[1]) and not test(sys.argv[2]) and 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a", tmp_path / "b"], check=True)


@pytest.mark.parametrize("setting", [{"prune": 2}, {"weights": "x"}, {"fillers": "sil"}])
def test_a_faulty_setting_is_named(setting):
    with pytest.raises((ValueError, TypeError)) as caught:
        wfst.read_lattices("any.slf", **setting)
    assert caught.value.parameters == list(setting)


@pytest.mark.parametrize(
    "name", ["read", "read_archive", "write", "write_archive", "read_lattice", "read_lattices"]
)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = doctest.DocTestFinder().find(getattr(wfst, name), globs={})
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("utt1\n0 1 5\n1 2 6 1.5,20,7_7\n2\n", True),
        ("utt1\r\n0\t1\t3\t5\r\n1\t1.5,20,\r\n", True),
        ("utt1\n0 1 yes\n1\n\nutt2\n0 1 no\n1\n\n", True),
        ("empty \n\nutt1 \n0\t1\t3\t7\t2.5\n1\n", True),
        ("utt1 \n" + "".join(f"{i}\t{i + 1}\t5\n" for i in range(2000)), True),
        ("Rhyme\n1 2 buckle my shoe\n3 4 shut the door\n5\n\n", False),
        ("counts\n0 1 5\n1 2 6\n2 3 7\n", False),
        ("from to word\n0 1 5\n1\n\n", False),
        ("scores\n0 1 was the score\nand then it rained\n3\n\n", False),
        ("label\n0\n1\n\n", False),
    ],
    ids=range(10),
)
def test_kaldi_text_is_told_from_other_text_without_a_first_weight(saved, text, expected):
    assert interface.is_lattice_file(saved(text, "data.txt")) == expected
