import gzip
import random
import warnings

import pytest

from rational_kernels import read_dataset
from rational_kernels.datasets.reader import stream_dataset
from tests.support.data_files import read_quietly, write
from wfst.errors import FormatError, SizeLimitError


@pytest.mark.parametrize("before", [0, 50_000])
@pytest.mark.parametrize("text", ["“café” costs €5", "café"])
def test_windows_1252_is_read_with_a_warning(tmp_path, before, text):
    path = write(tmp_path, "a.txt", b"plain text\n" * before + text.encode("cp1252"))
    with pytest.warns(UserWarning, match=f"Windows-1252 .line {before + 1}.*--encoding"):
        assert read_dataset(path).inputs[-1] == text


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le"])
def test_named_encoding(tmp_path, encoding):
    path = write(tmp_path, "a.txt", "привет\nмир\n".encode(encoding))
    assert read_quietly(path, encoding=encoding).inputs == ["привет", "мир"]


def test_characters_that_straddle_blocks(tmp_path):
    lines = ["語" * 1000] * 300
    assert read_quietly(write(tmp_path, "a.txt", "\r\n".join(lines))).inputs == lines


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("déjà vu\n".encode() + b"bad \xff\n", "line 2: the text is not valid utf-8.*--encoding"),
        ("text\n".encode("utf-16-le"), "--encoding.*utf-16-le"),
        (b"PK\x03\x04rest", "Excel"),
        (gzip.compress(b"one\ntwo\n", mtime=0)[:-6], "incomplete gzip"),
    ],
    ids=["damaged utf-8", "unmarked utf-16", "workbook", "cut gzip"],
)
def test_unreadable_bytes(tmp_path, content, message):
    with pytest.raises(FormatError, match=message):
        read_dataset(write(tmp_path, "a.csv", content))


@pytest.mark.parametrize(
    ("name", "start", "part", "count"),
    [
        ("line.txt", "", "A", 17_000_000),
        ("record.fa", ">a\n", "A" * 9999 + "\n", 1700),
        ("open quote.csv", 'text,label\nx,y\n"', "A" * 9999 + "\n", 1700),
        ("columns.csv", "text,label\n", "a,", 20_000),
    ],
    ids=["line", "record", "open quote", "columns"],
)
def test_size_limits(tmp_path, name, start, part, count):
    with pytest.raises(SizeLimitError, match="limit of"):
        list(stream_dataset(write(tmp_path, name, start + part * count)))


def test_gzip_bomb_is_refused_unless_streamed(tmp_path):
    path = write(tmp_path, "a.gz", gzip.compress((b"A" * 9999 + b"\n") * 2000, mtime=0))
    with pytest.raises(SizeLimitError, match="expands"):
        read_dataset(path)
    assert sum(map(len, stream_dataset(path))) == 2000


SEEDS = {
    "a.csv": b'Title\nid,text,label\n1,"a, ""b""\nc",x\n2,d e,y\n3,f,x,,\n',
    "b.csv": b"AC;0,5\nGTT;1,25\nTTTT;3\n",
    "c.csv": b'text\n"a, b"\nc\n',
    "a.tsv": b'ham\t"a" b\nspam\tc d\nham\te\n',
    "a.fa": b">a label=1\nACGT\nAC\n>b label=0\nGG\n",
    "a.fq": b"@a x\nAC\n+\nII\n@b x\nG\n+\n@\n",
    "a.jsonl": b'{"text": "a\\u00e9", "label": 1}\n{"text": ["b"], "label": "2"}\n',
    "a.json": b'[{"text": "a", "label": 1},\n {"text": ["b"], "label": "2"}]\n',
    "a.arff": b"@relation r\n@attribute text string\n@attribute class {x,y}\n@data\n'a b',x\nc,y\n",
    "d.csv": b"'text','label'\n'it''s, \"so\"','x'\n'b c','y'\n",
    "a.txt": b"__label__a one\n__label__b two\n",
    "a.label": b"NUM:dist How far ?\nLOC:city Where ?\n",
    "a.gz": gzip.compress(b"a\tone two\nb\tthree four\n", mtime=0),
    "labels": b"id,label\na,1\nb,0\n",
}
SPLINTERS = [bytes([byte]) for byte in b'",;\t\n\r >@+=|{}[]\\\0\xff\xc3 0.'] + [b"text", b"\n\n"]


def mutated(content, rng):
    for _ in range(rng.randint(1, 5)):
        start = rng.randint(0, len(content))
        end = start + rng.choice([0, 0, 1, 3, 20])
        patch = rng.choice([b"", rng.choice(SPLINTERS), content[rng.randint(0, start) : start]])
        content = content[:start] + patch + content[end:]
    return content


@pytest.mark.parametrize("name", SEEDS)
def test_mutated_file_gives_a_data_set_or_a_clear_error(tmp_path, name):
    rng = random.Random(name)
    sequences = write(tmp_path, "sequences.fa", SEEDS["a.fa"])
    for _ in range(400):
        content = mutated(SEEDS[name], rng)
        path = write(tmp_path, name, content)
        options = rng.choice(
            [{}, {}, {"numeric": True}, {"header": True}, {"input_column": 1}, {"delimiter": ","}]
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                if name == "labels":
                    datasets = [read_dataset(sequences, labels=path)]
                elif rng.random() < 0.3:
                    datasets = list(stream_dataset(path, classes=["x", "ham"], **options))
                else:
                    datasets = [read_dataset(path, **options)]
            except FormatError as error:
                assert str(tmp_path) in str(error) and "\n" not in str(error), content
                continue
        for dataset in datasets:
            assert 0 < len(dataset) == len(dataset.ids) == len(dataset.labels or dataset.ids)
            assert all(isinstance(item, str | list) for item in dataset.inputs), content
