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
