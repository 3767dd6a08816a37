import csv
import gzip
import logging

import pytest

from rational_kernels import read_dataset
from tests.support.data_files import pairs, read_quietly, table, write

ROWS = [
    ("Hello, café friend; how are you?", "ham"),
    ("NA", "spam"),
    ('Win a "free" prize now', "spam"),
    ("two\nlines", "ham"),
    ("null", "ham"),
    ("007", "spam"),
    ("a\ttab and a \u2028 separator", "ham"),
    ("=1+1", "spam"),
]
HEADED = [("text", "label"), *ROWS]

RESAVED = {
    "clean": lambda d: table(HEADED, d),
    "no header": lambda d: table(ROWS, d),
    "no header, label first": lambda d: table([row[::-1] for row in ROWS], d),
    "label first": lambda d: table([row[::-1] for row in HEADED], d),
    "header case and spaces": lambda d: table([(" TEXT ", "Label "), *ROWS], d),
    "all quoted": lambda d: table(HEADED, d, quoting=csv.QUOTE_ALL),
    "crlf": lambda d: table(HEADED, d).replace("\n", "\r\n"),
    "cr": lambda d: table(HEADED, d).replace("\n", "\r"),
    "mixed line ends": lambda d: table(HEADED, d).replace("\n", "\r\n", 2),
    "no last line end": lambda d: table(HEADED, d)[:-1],
    "blank rows": lambda d: "\n" + table([*HEADED[:3], (), ("  ",), *HEADED[3:], ("", "")], d),
    "title": lambda d: table([("My messages",), (), *HEADED], d),
    "padded title": lambda d: table([("Messages, 2024", ""), ("", ""), *HEADED], d),
    "export details": lambda d: table([("Date", "1 May"), ("Source", "phone"), *HEADED], d),
    "two header rows": lambda d: table([("Inputs", "Outputs"), *HEADED], d),
    "sep line": lambda d: f"sep={d}\n" + table(HEADED, d),
    "empty last columns": lambda d: table([(*row, "", "") for row in HEADED], d),
    "empty last columns, no header": lambda d: table([(*row, "", "") for row in ROWS], d),
    "empty first column": lambda d: table([("", *row) for row in HEADED], d),
    "extra column": lambda d: table([("text", "label", "Notes"), *[(*r, "ok") for r in ROWS]], d),
    "utf-8 mark": lambda d: table(HEADED, d).encode("utf-8-sig"),
    "utf-16": lambda d: table(HEADED, d).replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda d: ("\ufeff" + table(HEADED, d)).encode("utf-16-be"),
    "gzip": lambda d: gzip.compress(table(HEADED, d).encode(), mtime=0),
}


@pytest.mark.parametrize("name", ["data.CSV", "data.txt"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("kind", RESAVED)
def test_resaved_table_reads_like_the_clean_one(tmp_path, kind, delimiter, name):
    dataset = read_quietly(write(tmp_path, name, RESAVED[kind](delimiter)))
    assert pairs(dataset) == ROWS
    assert dataset.ids == list("12345678")


@pytest.mark.parametrize("gap", [" ", ""])
def test_space_after_each_delimiter(tmp_path, gap):
    path = write(tmp_path, "a.csv", f'id, text, label\n7,{gap}"Hi, you", ham\n9, NA, spam\n')
    assert pairs(read_quietly(path)) == [("Hi, you", "ham"), ("NA", "spam")]


def test_text_keeps_its_spaces_and_sequences_lose_theirs(tmp_path):
    text = write(tmp_path, "a.tsv", "text\tlabel\n hi there \ta\nbye\tb\n")
    dna = write(tmp_path, "b.tsv", "seq\tlabel\n ACGT \ta\nTT\tb\n")
    assert read_quietly(text).inputs == [" hi there ", "bye"]
    assert read_quietly(dna).inputs == ["ACGT", "TT"]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Gimme a few" was long ago', '"whole"', "plain"],
        ['"opens here', "between", 'closes here"'],
        ['"whole"', 'he said "hi"', "plain"],
        ["plain", "plain again", '"never closed'],
    ],
)
def test_bare_quotation_marks_in_tsv_are_text(tmp_path, texts):
    path = write(tmp_path, "sms", "".join(f"ham\t{text}\n" for text in texts))
    assert read_quietly(path).inputs == texts


def test_bad_quoting_in_csv_names_the_line_and_the_option(tmp_path):
    path = write(tmp_path, "a.csv", 'label,text\na,fine\nb,"Gimme" a few\n')
    with pytest.raises(ValueError, match=r"line 3.*--no-quotes"):
        read_dataset(path)
    assert read_quietly(path, quotes=False).inputs == ["fine", '"Gimme" a few']


@pytest.mark.parametrize("header", ["", "label,text\n"])
def test_unquoted_commas_in_the_last_column_are_kept(tmp_path, header):
    texts = ["one, two, three", "plain text here", "ends with a comma,", "more text", "a,,b"]
    path = write(tmp_path, "a.csv", header + "".join(f"ham,{text}\n" for text in texts))
    with pytest.warns(UserWarning, match="3 row.*joined"):
        assert read_dataset(path).inputs == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nfine,a\nalso,b\nok,b\none, two,a\n", "line 5: expected 2 cells but found 3"),
        ("label,text\na,first half\nsecond half\nb,x\n", "line 3: expected 2 cells but found 1"),
        ("text,label\nfine,a\nunlabelled,\n", "line 3: the record has no label"),
        ("text,body,label\na,b,c\n", "'text' or column 'body'; choose with --input-column"),
        ("text,class,category\na,b,c\n", "choose with --label-column"),
        ("a,x,some text\na,x,other text\na,x,more text\n", "choose with --label-column"),
        ("target,seq\n0,5,AC\n1,5,GT\n2,5,TT\n", "3 cells but the header names 2"),
        ("text,label\n,a\n,b\n", "every input is empty"),
        ("id,label\n1,a\n", "--input-column"),
        ("text,label\n", "no records"),
        ("", "no records"),
    ],
)
def test_ambiguous_or_damaged_table_is_refused(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(write(tmp_path, "a.csv", content))


def test_columns_by_name_and_number(tmp_path):
    path = write(tmp_path, "a.csv", "Ref No,A,B,Who,Part\n007,x,y,ann,Train\n008,z,w,bo,test\n")
    dataset = read_quietly(
        path, input_column="b", label_column=2, id_column="ref_no", groups="who", split_column="5"
    )
    assert pairs(dataset) == [("y", "x"), ("w", "z")]
    assert (dataset.ids, dataset.groups) == (["007", "008"], ["ann", "bo"])
    assert dataset.subset("train").inputs == ["y"]
    assert dataset.input_column == "B"
    with pytest.raises(ValueError, match=r"no column 'C'; --input-column takes one of 'Ref No'"):
        read_dataset(path, input_column="C", label_column="A")


@pytest.mark.parametrize("header", [",text,label", "text,label", '"","text","label"', None])
def test_row_numbers_become_ids(tmp_path, header):
    rows = "1,good film,a\n2,bad film,b\n3,fine film,a\n4,dull film,b\n"
    dataset = read_quietly(write(tmp_path, "a.csv", f"{header}\n{rows}" if header else rows))
    assert pairs(dataset)[:2] == [("good film", "a"), ("bad film", "b")]
    assert dataset.ids == list("1234")


def test_inputs_may_be_shorter_than_labels(tmp_path):
    rows = [(name, "Portuguese") for name in ("Ana", "Rui", "Eva")] + [("Li", "Chinese")] * 2
    assert pairs(read_quietly(write(tmp_path, "a.csv", table(rows)))) == rows


@pytest.mark.parametrize("labels", [("a", "b"), ("positive", "negative")])
def test_repeated_rows_are_all_data(tmp_path, labels):
    rows = list(zip(("AAAAC", "GGGGT"), labels, strict=True)) * 5
    assert pairs(read_quietly(write(tmp_path, "a.tsv", table(rows, "\t")))) == rows


def test_label_then_words(tmp_path):
    path = write(tmp_path, "a.txt", "ham hi there\nspam win now\nham so so\n")
    with pytest.warns(UserWarning, match="joined"):
        assert read_dataset(path, delimiter="space").inputs == ["hi there", "win now", "so so"]


def test_unknown_header_is_reported_and_can_be_overruled(tmp_path):
    path = write(tmp_path, "a.csv", "Art;Nachricht\n" + "a;guten Tag\nb;bis bald\n" * 3)
    with pytest.warns(UserWarning, match="taken as the header.*--no-header"):
        assert len(read_dataset(path)) == 6
    assert len(read_quietly(path, header=True)) == 6
    assert len(read_quietly(path, header=False)) == 7


def test_first_row_that_resembles_a_header_is_data_when_its_label_recurs(tmp_path):
    rows = [("question", "why"), ("remark", "nice day"), ("question", "how so"), ("remark", "oh")]
    assert read_quietly(write(tmp_path, "a.tsv", table(rows, "\t"))).labels == [r[0] for r in rows]


def test_skipped_rows_are_reported(tmp_path):
    with pytest.warns(UserWarning, match="skipped 'My data'"):
        assert pairs(read_dataset(write(tmp_path, "a.csv", "My data\n" + table(ROWS)))) == ROWS
    joined = table(HEADED).encode("utf-8-sig") * 2
    with pytest.warns(UserWarning, match="repeat the header"):
        assert pairs(read_dataset(write(tmp_path, "b.csv", joined))) == ROWS * 2


def test_what_was_inferred_is_logged(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "rational_kernels"):
        read_dataset(write(tmp_path, "a.csv", "Report\ntext;label\nno\xa0break;a\n;b\n"))
    for said in ("semicolon", "'Report'", "line 2", "input column 'text'", "no-break", "are empty"):
        assert said in caplog.text


def test_cell_longer_than_the_csv_module_allows_by_default(tmp_path):
    rows = [("a, " * 100_000, "x"), ("b", "y")]
    assert pairs(read_quietly(write(tmp_path, "a.csv", table([HEADED[0], *rows])))) == rows
