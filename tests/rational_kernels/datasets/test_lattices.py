import gzip
import json
import math

import pytest

import wfst
from rational_kernels import read_dataset
from rational_kernels.datasets.reader import stream_dataset
from tests.support import needs
from tests.support.data_files import write


def slf(word):
    """`word` leads "other" by 10 in acoustic score."""
    return f"N=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1 W={word} a=-10 l=0\nJ=1 S=0 E=1 W=other a=-20 l=0\n"


def kaldi(key, word):
    return f"{key} \n0\t1\t{word}\t0,10,\n0\t1\t3\t0,20,\n1\t0,0,\n\n"


def probability(lattice, word):
    return math.exp(-lattice.weight([word], [word]))


def share(scale):
    return pytest.approx(1 / (1 + math.exp(-10 * scale)))


@pytest.mark.parametrize(
    ("header", "suffix"), [("label\tlattice\n", ".txt"), ("", ".slf.gz"), ("y\tfile\n", ".txt")]
)
def test_table_of_paths(tmp_path, header, suffix):
    for word in ("yes", "no"):
        write(tmp_path, f"set/all/{word}{suffix}", gzip.compress(slf(word).encode(), mtime=0))
    path = write(tmp_path, "set/t.tsv", f"{header}a\tall/yes{suffix}\nb\tall\\no{suffix}\n")
    dataset = read_dataset(path, lattice={"acoustic_scale": 0.2})
    assert (dataset.labels, dataset.ids) == (["a", "b"], ["yes", "no"])
    assert probability(dataset.inputs[1], "no") == share(0.2)


def test_archives_with_labels_groups_and_repeatable_settings(tmp_path):
    archives = [
        write(
            tmp_path, "lat.1.gz", gzip.compress((kaldi("u1", 1) + kaldi("u2", 2)).encode(), mtime=0)
        ),
        write(tmp_path, "more.txt", kaldi("u3", 1)),
    ]
    words = write(tmp_path, "words.txt", "<eps> 0\nyes 1\nno 2\nother 3\n")
    dataset = read_dataset(
        archives,
        labels=write(tmp_path, "utt2label", "u3 accept\nu1 accept\nu2 refuse\n"),
        groups=write(tmp_path, "utt2spk", "u1 ann\nu2 ann\nu3 bo\n"),
        lattice={"words": words},
    )
    assert dataset.ids == ["u1", "u2", "u3"]
    assert dataset.labels == ["accept", "refuse", "accept"]
    assert dataset.groups == ["ann", "ann", "bo"]
    assert probability(dataset.inputs[1], "no") == share(dataset.lattice["acoustic_scale"])

    words.unlink()
    saved = json.loads(json.dumps(dataset.lattice))
    pieces = list(stream_dataset(archives, rows=2, lattice=saved))
    assert [lattice for piece in pieces for lattice in piece.inputs] == dataset.inputs


def test_folder_for_each_class(tmp_path):
    write(tmp_path, "accept/one.slf", slf("yes"))
    write(tmp_path, "refuse/two.slf", slf("no"))
    dataset = read_dataset(tmp_path)
    assert (dataset.ids, dataset.labels) == (["one", "two"], ["accept", "refuse"])
    assert dataset.inputs[0] == wfst.read_lattice(tmp_path / "accept/one.slf")


def test_text_has_no_lattice_settings(tmp_path):
    path = write(tmp_path, "a.tsv", "a\tsee notes.lat\nb\tgood day\na\tgood night\n")
    dataset = read_dataset(path, lattice={"prune": 0.1})
    assert (dataset.inputs[0], dataset.lattice) == ("see notes.lat", None)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("gone.slf", "no lattice file"), ("", "no lattice file"), ("two.lat", "several lattices")],
)
def test_row_without_its_one_lattice(tmp_path, cell, message):
    write(tmp_path, "one.slf", slf("yes"))
    write(tmp_path, "two.lat", kaldi("u1", 1) + kaldi("u2", 2))
    with pytest.raises(ValueError, match=f"line 3: .*{message}"):
        read_dataset(write(tmp_path, "t.tsv", f"label\tlattice\na\tone.slf\nb\t{cell}\n"))


def test_spoken_digits():
    path = needs.data("speech/test.tsv")
    dataset = read_dataset(path, input_column="lattice")
    assert (len(dataset), dataset.ids[0], dataset.lattice["weights"]) == (300, "0_george_0", "p")
    assert dataset.inputs[0] == wfst.read_lattice(path.parent / "lattices/0_george_0.slf.gz")


def test_binary_and_text_kaldi_archives_have_the_same_keys():
    binary = read_dataset(needs.data("formats/kaldi_mono.lat.gz"))
    assert binary.ids[0] == "R040_s1_01"
    assert read_dataset(needs.data("formats/kaldi_mono.txt")).ids == binary.ids
