import csv
import json

import numpy as np
import pytest

from rational_kernels.datasets.output import open_rows

COLUMNS = ["id", "label", "score"]


def written(path, rows):
    with open_rows(path, COLUMNS) as writer:
        for row in rows:
            writer.write([row])
    return path.read_bytes().decode()


def test_tsv_keeps_one_row_on_each_line(tmp_path):
    text = written(tmp_path / "out.txt", [("a\tb\r\nc\\t", None, np.float64(-0.5))])
    assert text == "id\tlabel\tscore\na\\tb\\r\\nc\\\\t\t\t-0.5\n"


def test_csv_formulas_stay_text(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1"]
    harmless = ['a,"b"\nc', "d\re", "-1", "+1", "007", "é"]
    written(tmp_path / "out.CSV", [(text, "x", -0.5) for text in formulas + harmless])
    with open(tmp_path / "out.CSV", newline="", encoding="utf-8") as stream:
        header, *rows = csv.reader(stream)
    assert header == COLUMNS
    assert rows == [[text, "x", "-0.5"] for text in ["'" + f for f in formulas] + harmless]


def test_json_lines_keep_types(tmp_path):
    text = written(
        tmp_path / "out.jsonl", [("007", np.str_("=é\n"), np.int64(2)), ("b", None, np.nan)]
    )
    assert [json.loads(line) for line in text.splitlines()] == [
        {"id": "007", "label": "=é\n", "score": 2},
        {"id": "b", "label": None, "score": None},
    ]


def test_standard_output(capsys):
    with open_rows("-", COLUMNS, format="csv") as writer:
        writer.write([("a", "b", 1)])
    assert capsys.readouterr().out == "id,label,score\na,b,1\n"


def test_failure_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.tsv"
    path.write_text("old")
    with pytest.raises(ValueError, match="2 values; expected 3"):
        written(path, [("a", "b", 1), ("c", "d")])
    assert path.read_text() == "old"
