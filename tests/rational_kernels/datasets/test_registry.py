import doctest
from pathlib import Path

import pytest

import rational_kernels as rk
from rational_kernels.datasets import dataset, reader
from rational_kernels.datasets.formats.registry import FORMAT_NAMES, FORMATS, Format
from rational_kernels.datasets.records import Origin, Record


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_one_entry_adds_a_text_format(monkeypatch):
    def read(source, options):
        return (Record(source.origin, n, *text.split("=>")) for n, text in source.lines)

    entry = Format("arrows", read, lambda source, options: "=>" in source.filled[0])
    monkeypatch.setitem(FORMATS, "arrows", entry)
    Path("a").write_text("ab=>x\ncd=>y\n")
    assert rk.read_dataset("a").labels == ["x", "y"]


def test_one_entry_adds_a_binary_format(monkeypatch):
    def read(path, options):
        yield Record(Origin(path), 1, Path(path).read_bytes().hex())

    entry = Format("bytes", read, claims=lambda path: path.endswith(".bin"))
    monkeypatch.setitem(FORMATS, "bytes", entry)
    Path("data/x").mkdir(parents=True)
    Path("data/x/a.bin").write_bytes(b"\0\xff")
    assert rk.read_dataset("data/x/a.bin").inputs == rk.read_dataset("data").inputs == ["00ff"]


def test_the_documentation_lists_every_format():
    assert [name for name in FORMAT_NAMES if f'"{name}"' not in rk.read_dataset.__doc__] == []


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"label_column": "absent"}, ["label_column"]),
        ({"groups": "absent"}, ["groups"]),
        ({"input_column": 1, "label_column": 1}, ["input_column", "label_column"]),
        ({"format": "xml"}, ["format"]),
        ({"encoding": "undefined"}, ["encoding"]),
    ],
)
def test_an_error_names_its_parameters_and_spells_their_flags(options, names):
    Path("a.csv").write_text("text,label\nab,x\ncd,y\n")
    with pytest.raises(ValueError, match="--" + names[0].replace("_", "-")) as caught:
        rk.read_dataset("a.csv", **options)
    assert caught.value.parameters == names


@pytest.mark.parametrize("module", [dataset, reader])
def test_the_examples_run(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed
