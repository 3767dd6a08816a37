"""One table, as other programs save it."""

import gzip
import json
import sys
import zipfile
from pathlib import Path

import pytest

from rational_kernels import read_dataset
from rational_kernels.datasets.reader import stream_dataset
from tests.support.command_line import run_rk  # noqa: F401
from tests.support.data_files import read_quietly
from tests.support.needs import data
from wfst import FormatError, SizeLimitError

pd = pytest.importorskip("pandas")
TEXTS = ['She said "no", twice', "café 語 😀", "two\nlines", "007", "NA", "it's 5% off"]
FRAME = pd.DataFrame({"id": [11, 12, 14, 15, 18, 19], "text": TEXTS, "label": [0, 1] * 3})
RECORDS = FRAME.to_dict("records")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_arff(path):
    attributes = [("id", "INTEGER"), ("text", "STRING"), ("class", ["0", "1"])]
    table = {"relation": "r", "attributes": attributes, "data": FRAME.values.tolist()}
    Path(path).write_text(pytest.importorskip("arff").dumps(table), "utf-8")


def text_saver(text, encoding="utf-8"):
    return lambda path: Path(path).write_text(text, encoding)


SAVERS = {
    "plain.csv": lambda path: FRAME.to_csv(path, index=False),
    "excel.csv": lambda path: FRAME.to_csv(
        path, sep=";", encoding="utf-8-sig", lineterminator="\r\n", index=False
    ),
    "apostrophes.csv": lambda path: FRAME.to_csv(path, quotechar="'", quoting=1, index=False),
    "backslashes.csv": lambda path: FRAME.to_csv(
        path, doublequote=False, escapechar="\\", quoting=2, index=False
    ),
    "unicode.txt": lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16", index=False),
    "one-line.json": text_saver(json.dumps(RECORDS)),
    "indented.json": text_saver(json.dumps(RECORDS, indent=2, ensure_ascii=False), "utf-8-sig"),
    "powershell.txt": text_saver(json.dumps(RECORDS, indent=4).replace("\n", "\r\n"), "utf-16"),
    "packed.json.gz": lambda path: Path(path).write_bytes(
        gzip.compress(json.dumps(RECORDS).encode())
    ),
    "plain.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "indexed.xlsx": FRAME.to_excel,
    "offset.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=3, startcol=2),
    "plain.ods": lambda path: FRAME.to_excel(path, index=False),
    "plain.parquet": FRAME.to_parquet,
    "indexed.parquet": lambda path: (
        FRAME.astype({"label": "category"}).set_index("id").to_parquet(path)
    ),
    "plain.arff": save_arff,
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", SAVERS)
def test_every_saving_reads_alike(name, zipped):
    SAVERS[name](name)
    if zipped:
        with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(name, f"data/{name}")
            archive.writestr(f"__MACOSX/data/._{name}", "")
    path = "a.zip" if zipped else name
    for found in (read_quietly(path), *stream_dataset(path, classes=[0, 1])):
        assert (found.inputs, found.labels) == (TEXTS, ["0", "1"] * 3)
        assert found.ids == [str(number) for number in FRAME["id"]]


@pytest.mark.parametrize("name", ["one-line.json", "plain.xlsx", "plain.ods", "plain.parquet"])
def test_a_file_that_is_cut_short_is_refused(name):
    SAVERS[name](name)
    whole = Path(name).read_bytes()
    for size in (len(whole) // 2, len(whole) - 1):
        Path(name).write_bytes(whole[:size])
        with pytest.raises(FormatError, match=name):
            read_dataset(name)


def test_sheets(run_rk):  # noqa: F811
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        FRAME.to_excel(book, sheet_name="Train", index=False)
        FRAME[:2].assign(label=[1, None]).to_excel(book, sheet_name="Test", index=False)
    with pytest.raises(FormatError, match=r"sheets 'Train', 'Test'.*--sheet"):
        read_dataset("a.xlsx")
    assert (
        read_quietly("a.xlsx", sheet="train").inputs
        == read_quietly("a.xlsx", sheet=2).inputs
        == TEXTS
    )
    with pytest.raises(FormatError, match=r"a\.xlsx, row 3: the record has no label"):
        read_dataset("a.xlsx", sheet="Test")
    with pytest.raises(FormatError, match="no sheet 'Dev'"):
        read_dataset("a.xlsx", sheet="Dev")
    run_rk("train a.xlsx --sheet Train -k ngram:n=1 -o m.rk")
    assert [row["id"] for row in run_rk("predict m.rk a.xlsx --sheet Test").rows] == ["11", "12"]


def test_parquet_keeps_tokens_and_targets_and_names_a_missing_one():
    frame = pd.DataFrame(
        {"tokens": [["a", "b"], ["c"]], "target": [0.1, 1e-30], "raw": [b"\xff"] * 2}
    )
    frame.to_parquet("a.parquet")
    found = read_quietly("a.parquet", numeric=True)
    assert (found.inputs, found.labels) == ([["a", "b"], ["c"]], [0.1, 1e-30])
    frame.assign(target=[1.0, None]).to_parquet("a.parquet")
    with pytest.raises(FormatError, match="row 2: the record has no label"):
        read_dataset("a.parquet")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.json",
            '[\n{"text": "a", "label": 1},\n{"text": "b"}\n]',
            "line 3: the record has no label",
        ),
        ("a.json", '[{"text": "a"},\n\n{"text" "b"}]', "line 3: Expecting ':'"),
        ("a.json", '[{"text": "a"}]\n[{"text": "b"}]', "line 2: found"),
        ("a.json", '[{"text": "a"}, 5]', "line 1: found '5'"),
        (
            "a.arff",
            "@relation r\n@attribute text string\n@attribute class {x,y}\n@data\na,x\n\nb,z\n",
            "line 7: 'b,z' is not valid ARFF",
        ),
        (
            "a.csv",
            "'text','label'\n'a b','x'\n'c d','y'\n'e f,x\n",
            "line 4: a quoted cell is not closed",
        ),
    ],
)
def test_a_fault_has_its_line(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(FormatError, match=message):
        read_dataset(name)


def test_an_array_on_one_line_may_pass_the_limit_on_lines():
    Path("a.json").write_text(json.dumps([{"text": "ab " * 10_000}] * 600))
    assert len(read_dataset("a.json")) == 600


def test_columns_of_one_letter_each_are_a_sequence():
    found = read_quietly(data("dna/splice.arff"))
    assert (len(found), set(map(len, found.inputs))) == (3190, {60})
    assert (found.inputs[0][:8], found.labels[0]) == ("CCAGCTGC", "EI")


def test_archives_that_are_not_one_file_or_too_large():
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("train.csv", "a")
        archive.writestr("test.csv", "b")
    with pytest.raises(FormatError, match=r"'train\.csv', 'test\.csv'; unpack"):
        read_dataset("two.zip")
    with zipfile.ZipFile("large.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "A" * 20_000_000)
    with pytest.raises(SizeLimitError, match="expands"):
        read_dataset("large.zip")


def test_a_missing_package_names_the_extra(monkeypatch):
    SAVERS["plain.xlsx"]("a.xlsx")
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match=r"rational-kernels\[tables\]"):
        read_dataset("a.xlsx")
