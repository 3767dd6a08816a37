import gzip
import json

import pytest

from rational_kernels import read_dataset
from tests.support.data_files import pairs, read_quietly, write

FASTA = ">s1 pos\nACGTAC\nGT\n>s2 neg\nttga\n>s3 pos\nGGNA\n"
SEQUENCES = [("ACGTACGT", "pos"), ("ttga", "neg"), ("GGNA", "pos")]


@pytest.mark.parametrize("name", ["a.FASTA", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        FASTA,
        FASTA[:-1],
        FASTA.replace("\n", "\r\n"),
        FASTA.replace("\n", "\r"),
        FASTA.replace("\n", " \n"),
        FASTA.replace("\n", "\n\n"),
        FASTA.replace(">", "> "),
        FASTA.replace(" ", "|"),
        FASTA.replace(" ", "\t"),
        FASTA.replace(" ", " length=4 label="),
        FASTA.replace("ACGTAC", "ACG TAC"),
        ";a comment\n" + FASTA,
        FASTA.encode("utf-8-sig"),
        FASTA.encode("utf-16"),
        gzip.compress(FASTA.encode(), mtime=0),
    ],
    ids=range(15),
)
def test_resaved_fasta_reads_like_the_clean_one(tmp_path, content, name):
    dataset = read_quietly(write(tmp_path, name, content))
    assert pairs(dataset) == SEQUENCES
    assert dataset.ids == ["s1", "s2", "s3"]


@pytest.mark.parametrize(
    ("headers", "labels", "ids"),
    [
        (["1", "0", "0", "1"], ["1", "0", "0", "1"], list("1234")),
        (["1", "-1"], ["1", "-1"], list("12")),
        (["a 1", "a 2", "a 3", "b 1", "b 2", "b 3"], list("aaabbb"), list("123456")),
        (["11", "12", "13"], None, ["11", "12", "13"]),
        (["chr1:5-9", "chr2:1-4"], None, ["chr1:5-9", "chr2:1-4"]),
        (["x len=4", "y len=4"], None, ["x", "y"]),
        (["sp|P1|A some protein", "sp|P2|B some protein"], None, ["sp|P1|A", "sp|P2|B"]),
    ],
)
def test_fasta_headers(tmp_path, headers, labels, ids):
    dataset = read_quietly(write(tmp_path, "a.fa", "".join(f">{h}\nACGT\n" for h in headers)))
    assert (dataset.labels, dataset.ids) == (labels, ids)


def test_fasta_header_fields_by_name_and_number(tmp_path):
    path = write(tmp_path, "a.fa", ">a TARGET=0.5 SET=train\nAC\n>b TARGET=2 SET=test\nGT\n")
    dataset = read_quietly(path, numeric=True, split_column="set")
    assert (dataset.labels, dataset.splits) == ([0.5, 2], ["train", "test"])
    assert read_quietly(path, label_column=3).labels == ["train", "test"]
    with pytest.raises(ValueError, match=r"line 1.*no field 'kind'; --label-column"):
        read_dataset(path, label_column="kind")


def test_fasta_record_without_a_sequence_is_kept(tmp_path):
    with pytest.warns(UserWarning, match="line 3, have no sequence"):
        assert read_dataset(write(tmp_path, "a.fa", ">a\nAC\n>b\n>c\nG\n")).inputs == [
            "AC",
            "",
            "G",
        ]


def test_fastq_with_wrapped_lines_and_misleading_scores(tmp_path):
    content = "@r1 pos\nACG\nT\n+\n@II\n+\n@r2 neg\nGG\n+r2\n>@\n"
    dataset = read_quietly(write(tmp_path, "reads", content))
    assert (pairs(dataset), dataset.ids) == ([("ACGT", "pos"), ("GG", "neg")], ["r1", "r2"])


def test_fasttext(tmp_path):
    content = "__label__a first, text\n\n__label__b\tsecond\nthird one __label__a\n__label__b\n"
    assert pairs(read_quietly(write(tmp_path, "a.txt", content))) == [
        ("first, text", "a"),
        ("second", "b"),
        ("third one", "a"),
        ("", "b"),
    ]


def test_trec(tmp_path):
    path = write(tmp_path, "a.label", "NUM:dist How far , then ?\nLOC:other Where ?\n")
    assert pairs(read_quietly(path)) == [("How far , then ?", "NUM"), ("Where ?", "LOC")]
    assert read_quietly(path, label_column="fine").labels == ["NUM:dist", "LOC:other"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt"])
@pytest.mark.parametrize("escaped", [True, False])
def test_json_lines(tmp_path, name, escaped):
    objects = [
        {"id": 7, "Text": "café 😀\u2028,\n", "label": 1, "extra": {"a": None}},
        {"label": True, "Text": ["new", "york"], "id": "007"},
        {"label": ["x"], "Text": "", "id": 1.5},
    ]
    content = "\r\n\r\n".join(json.dumps(item, ensure_ascii=escaped) for item in objects)
    dataset = read_quietly(write(tmp_path, name, content))
    assert pairs(dataset) == [("café 😀\u2028,\n", "1"), (["new", "york"], "true"), ("", "x")]
    assert dataset.ids == ["7", "007", "1.5"]


def test_plain_lines_end_only_at_line_feeds(tmp_path):
    lines = ["> quoted, you said", "a\x0bb\x0cc\x85d\u2028e\rf", "", '"NA" ']
    dataset = read_quietly(write(tmp_path, "a.txt", "\n".join(lines) + "\n\n \n"))
    assert (dataset.inputs, dataset.labels) == (lines, None)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.fa", "My sequences\n>a\nAC\n", "line 1: expected a FASTA header"),
        ("a.fa", ">a\nAC>b\nGT\n", "line 2: '>'"),
        ("a.fa", ">a x\nAC\n>b x\nGT\n>c\nTT\n", "line 5: the record has no label"),
        ("a.fq", "@a\nACGT\n+\nII\n", "4 letters but 2 quality scores"),
        ("a.fq", "@a\nACGT\n", "ends before"),
        ("a.txt", "__label__a __label__b text\n", "can have only one"),
        ("a.txt", "__label__a one\ntwo\n", "line 2: the record has no label"),
        ("a.jsonl", '{"text": "a"}\n{"text": null}\n', "line 2: expected text"),
        ("a.jsonl", '{"text": "a",}\n', "line 1.*one whole object"),
        ("a.json", '[{"text": "a"}\n', "one whole object"),
        ("a.jsonl", '{"text": "a", "label": ["x", "y"]}\n', "not one value"),
        ("a.jsonl", '{"text": "\\ud83d"}\n', "surrogate"),
        pytest.param("a.jsonl", "[" * 100_000, "nested", id="deep"),
        ("a.txt", "% note\n@RELATION x\n", "ARFF"),
    ],
)
def test_damaged_file_is_refused(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(write(tmp_path, name, content))


def test_folder_for_each_class(tmp_path):
    write(tmp_path, "spam/1.txt", "Win\r\n\r\nnow, a\tb\r\n")
    write(tmp_path, "ham/old/2.txt", "Hello")
    write(tmp_path, "ham/more.fa", ">1\nAC\n>1\nGT\n")
    write(tmp_path, "ham/.DS_Store", b"\0\0\0")
    write(tmp_path, "README", "about")
    with pytest.warns(UserWarning, match="skipped 'README'"):
        dataset = read_dataset(tmp_path)
    assert dataset.inputs == ["AC", "GT", "Hello", "Win\n\nnow, a\tb"]
    assert dataset.labels == ["ham", "ham", "ham", "spam"]
    assert dataset.ids == ["ham/more.fa:1", "ham/more.fa:2", "ham/old/2.txt", "spam/1.txt"]
    assert read_quietly(tmp_path / "spam").labels is None
