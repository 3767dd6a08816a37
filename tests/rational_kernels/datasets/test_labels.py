import pytest

from rational_kernels import read_dataset
from tests.support.data_files import read_quietly, table, write


def labelled(folder, labels, delimiter=";", header=True):
    rows = [("ACGTACGT" + "A" * i, label) for i, label in enumerate(labels)]
    return write(folder, "a.csv", table([("sequence", "target")] * header + rows, delimiter))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "written",
    [
        ["0.5", "-3.125", "1200"],
        ["0,5", "-3,125", "1200"],
        ["5E-01", "−3.125", "1.2e3"],
        [" .5 ", "-3.125", "１２００"],
    ],
)
def test_targets(tmp_path, written, delimiter, header):
    path = labelled(tmp_path, written, delimiter, header)
    assert read_quietly(path, numeric=True).labels == [0.5, -3.125, 1200]


@pytest.mark.parametrize(
    "bad", ["NaN", "inf", "1e999", "n/a", "#DIV/0!", "(3)", "1_0", "10²", "5%"]
)
def test_target_that_is_no_number(tmp_path, bad):
    with pytest.raises(ValueError, match=r"line 3: the target .* is not a finite number"):
        read_dataset(labelled(tmp_path, ["1", bad]), numeric=True)


@pytest.mark.parametrize(
    ("written", "decimal", "values"),
    [
        (["1,234", "7"], ",", [1.234, 7]),
        (["1,234", "7"], ".", [1234, 7]),
        (["1,234.5", "0.5"], ".", [1234.5, 0.5]),
        (["1.234,5", "0,5"], ",", [1234.5, 0.5]),
        (["1\xa0234,5", "0,5"], ",", [1234.5, 0.5]),
    ],
)
def test_thousands_separators_need_the_decimal_mark(tmp_path, written, decimal, values):
    path = labelled(tmp_path, written)
    with pytest.raises(ValueError, match=r"line 2.*--decimal"):
        read_dataset(path, numeric=True)
    assert read_quietly(path, numeric=True, decimal=decimal).labels == values


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_mixed_decimal_marks_are_refused(tmp_path, decimal):
    with pytest.raises(ValueError, match="decimal mark"):
        read_dataset(labelled(tmp_path, ["0.5", "1,5"]), numeric=True, decimal=decimal)


def test_labels_stay_text(tmp_path):
    labels = ["NA", "null", "007", "7", "C", "C++"]
    assert read_quietly(labelled(tmp_path, labels)).labels == labels


@pytest.mark.parametrize(
    "slip", ["Café au lait", "café  au lait", "café au lait.", "ｃafé au lait"]
)
def test_similar_labels_stay_apart_with_a_warning(tmp_path, slip):
    with pytest.warns(UserWarning, match="stay separate"):
        assert read_dataset(labelled(tmp_path, ["café au lait", slip])).labels[1] == slip


@pytest.mark.parametrize("slip", [" café ", "cafe\u0301"])
def test_labels_that_look_identical_merge_with_a_warning(tmp_path, slip):
    with pytest.warns(UserWarning, match="one class"):
        assert read_dataset(labelled(tmp_path, ["café", slip])).labels == ["café", "café"]


@pytest.mark.parametrize(("last", "message"), [("Total", "totals"), ("cafe\u0301", "NFC")])
def test_doubtful_input_is_kept_with_a_warning(tmp_path, last, message):
    with pytest.warns(UserWarning, match=message):
        dataset = read_dataset(write(tmp_path, "a.csv", f"text,y\nAC,1\n{last},1\n"), numeric=True)
    assert dataset.inputs == ["AC", last]
