import gzip
import io
import itertools
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from rational_kernels import read_dataset
from rational_kernels.datasets.reader import require_labels, stream_dataset
from tests.support.data_files import pairs, read_quietly, write

PROSE = ["Hello, how are you?", "Hello, anyone there?", "Well, fine, thanks", "Hello, again"]


def streamed(path, **options):
    return [text for piece in stream_dataset(path, **options) for text in piece.inputs]


def pipe(monkeypatch, stream):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))


def test_one_file_for_each_class(tmp_path):
    positive = write(tmp_path, "p.fa", ">a x\nAC\n>b x\nGT\n")
    negative = [write(tmp_path, "n.txt", "no,no\n\nno,never\n"), write(tmp_path, "n.fa", ">c\nT\n")]
    dataset = read_quietly({1: positive, 0: negative})
    assert dataset.inputs == ["AC", "GT", "no,no", "no,never", "T"]
    assert dataset.labels == ["1", "1", "0", "0", "0"]
    assert dataset.ids == ["a", "b", f"{negative[0]}:1", f"{negative[0]}:2", "c"]
    with pytest.raises(ValueError, match=r"empty\.fa holds no records"):
        read_dataset({1: positive, 0: write(tmp_path, "empty.fa", "")})


@pytest.mark.parametrize(
    ("texts", "labels", "expected"),
    [
        ("a,b\na,c\n", "very good\nbad", [("a,b", "very good"), ("a,c", "bad")]),
        ("a\nb\n\n\n", "label\r\nx\r\ny\r\n\r\n", [("a", "x"), ("b", "y")]),
        ("a\n\nb\n\n", "x\ny\nx\ny\n", [("a", "x"), ("", "y"), ("b", "x"), ("", "y")]),
        ("a\n\nb\n\n", "x\ny\nx\n", [("a", "x"), ("", "y"), ("b", "x")]),
        ("a\n\nb\n", "x\n\ny\n", [("a", "x"), ("b", "y")]),
        ("a\nb\nc\n", "1 star\n2 stars\n3 stars\n", None),
    ],
)
def test_parallel_label_file(tmp_path, texts, labels, expected):
    expected = expected or list(zip(texts.split(), labels.splitlines(), strict=True))
    dataset = read_quietly(write(tmp_path, "x.txt", texts), labels=write(tmp_path, "y", labels))
    assert pairs(dataset) == expected


@pytest.mark.parametrize(
    "labels",
    [
        "b no\nz no\na  yes\nc yes\n",
        "yes\ta\nno\tb\nyes\tc\n",
        'id,note,Label\na,"x, y",yes\nb,,no\nc,,yes\n',
        "name;kind\nc;yes\nb;no\na;yes\n",
    ],
)
def test_labels_and_groups_by_id(tmp_path, labels):
    dataset = read_quietly(
        write(tmp_path, "a.fa", ">a first\nAC\n>b\nGT\n>c\nTT\n"),
        labels=write(tmp_path, "labels", labels),
        groups=str(write(tmp_path, "utt2spk", "c bo\nb ann\na ann\n")),
    )
    assert (dataset.labels, dataset.groups) == (["yes", "no", "yes"], ["ann", "ann", "bo"])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("x\ny\n", "2 labels for 3 inputs"),
        ("a x\nb y\n", "no label for 'c'"),
        ("a x\nb y\nc x\na y\n", "line 4: 'a' has two labels"),
        ("A x\nB y\nC x\n", "none of its keys"),
        ("a,x,p\nb,y,q\nc,x,p\n", "--label-column"),
    ],
)
def test_label_file_that_does_not_fit(tmp_path, labels, message):
    path = write(tmp_path, "a.fa", ">a\nAC\n>b\nGT\n>c\nTT\n")
    with pytest.raises(ValueError, match=message):
        read_dataset(path, labels=write(tmp_path, "labels", labels))


def test_subset(tmp_path):
    dataset = read_quietly(write(tmp_path, "a.csv", "text,y,set\na,1,train\nb,2,test\nc,3,train\n"))
    assert dataset.subset(np.array([2, 0])).ids == ["3", "1"]
    assert pairs(dataset.subset(np.array([False, True, False]))) == [("b", "2")]
    with pytest.raises(ValueError, match="1 values; expected 3"):
        dataset.subset([True])
    with pytest.raises(ValueError, match="--split-column"):
        dataset.subset("train")
    with pytest.raises(ValueError, match="the splits are 'test', 'train'"):
        read_dataset(tmp_path / "a.csv", split_column="set").subset("dev")


@pytest.mark.parametrize(
    "option",
    [
        {"format": "xls"},
        {"delimiter": "ab"},
        {"encoding": "rot13"},
        {"decimal": "x"},
        {"header": 0},
    ],
)
def test_bad_option_is_named(tmp_path, option):
    with pytest.raises((ValueError, TypeError), match=next(iter(option))):
        read_dataset(write(tmp_path, "a.csv", "text,label\na,b\n"), **option)


def test_missing_labels_list_the_remedies(tmp_path):
    path = write(tmp_path, "a.fa", ">a\nAC\n")
    with pytest.raises(ValueError, match=r"a\.fa.*--label-column.*--labels.*--positive"):
        require_labels(read_dataset(path), path)


@pytest.mark.parametrize("name", ["new.txt", "new.csv"])
@pytest.mark.parametrize(
    "lines", [PROSE, PROSE[:1], ["Question, anyone", *PROSE], ["plain", "a, b", "1,000 of them"]]
)
def test_prediction_keeps_lines_with_commas_whole(tmp_path, lines, name):
    if name == "new.csv" and lines[0].startswith("Question"):
        lines = lines[1:] + lines[:1]
    path = write(tmp_path, name, "\n".join(lines))
    assert streamed(path, classes=["ham", "spam"]) == lines


@pytest.mark.parametrize("classes", [None, ["ham", "spam"]])
@pytest.mark.parametrize(
    "content",
    [
        "ham\tHi, you\nspam\tWin it now\n",
        'ham,"Hi, you"\nham,Win it now\n',
        'text,label\n"Hi, you",\nWin it now,?\n',
        'id,text\na,"Hi, you"\nb,Win it now\n',
        "__label__ham __label__x Hi, you\n__label__spam Win it now\n",
        "Hi, you\nWin it now\n",
    ],
)
def test_prediction_finds_the_inputs_on_standard_input(monkeypatch, content, classes):
    pipe(monkeypatch, io.BytesIO(gzip.compress(content.encode(), mtime=0)))
    assert streamed("-", classes=classes) == ["Hi, you", "Win it now"]


@pytest.mark.filterwarnings("ignore:.*spill")
def test_classes_settle_a_single_labelled_row(tmp_path):
    assert streamed(write(tmp_path, "a", "spam,Win, now\n"), classes=["spam"]) == ["Win, now"]


def test_prediction_on_one_column_and_on_the_trained_column(tmp_path):
    assert streamed(write(tmp_path, "a.csv", 'text\n"a, b"\nc, d\n')) == ["a, b", "c, d"]
    assert streamed(write(tmp_path, "b.csv", "text,body\na,b\n"), trained_on="Body") == ["b"]
    assert streamed(write(tmp_path, "c.txt", "plain\n"), trained_on="Body") == ["plain"]
    assert streamed(write(tmp_path, "empty.csv", "")) == []


def test_pieces_add_up_to_the_whole(tmp_path):
    path = write(tmp_path, "a.tsv", "".join(f"c{i % 3}\ttext {i}\n" for i in range(2500)))
    pieces, whole = list(stream_dataset(path, rows=1000)), read_dataset(path)
    assert [len(piece) for piece in pieces] == [1000, 1000, 500]
    for name in ("inputs", "labels", "ids"):
        assert [value for piece in pieces for value in getattr(piece, name)] == getattr(whole, name)


class Endless(io.RawIOBase):
    def readable(self):
        return True

    def readinto(self, buffer):
        line = b"ham\t" + b"word " * 200 + b"\n"
        start = getattr(self, "position", 0)
        buffer[:] = (line * (len(buffer) // len(line) + 2))[start : start + len(buffer)]
        self.position = (start + len(buffer)) % len(line)
        return len(buffer)


def test_endless_input_streams_in_constant_memory(monkeypatch):
    pipe(monkeypatch, io.BufferedReader(Endless()))
    tracemalloc.start()
    try:
        rows = sum(map(len, itertools.islice(stream_dataset("-", rows=500), 60)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert rows == 30_000
    assert peak < 12e6


def test_reading_text_imports_nothing_heavy(tmp_path):
    code = (
        "import sys, rational_kernels as rk; rk.read_dataset(sys.argv[1]); "
        "print({'numba', 'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    path = write(tmp_path, "a.csv", "text,label\na,b\n")
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "set()"
