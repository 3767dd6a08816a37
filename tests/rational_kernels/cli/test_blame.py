"""A user's mistake is one line that names the flag. A bug is a traceback."""

import sys
from pathlib import Path

import pytest

from rational_kernels.evaluation.grid import make_grid
from rational_kernels.storage.spec import parse_kernel
from tests.support.command_line import write_dna, write_table

REGRESSION = "--task regression -k ngram --max-iter 5"


@pytest.mark.parametrize("fault", [TypeError, ValueError, OverflowError, ImportError])
def test_a_bug_is_not_reported_as_a_mistake(run_rk, monkeypatch, capsys, fault):
    def broken():
        raise fault("a bug")

    monkeypatch.setattr("rational_kernels.cli.catalogue.catalogue_text", broken)
    with pytest.raises(fault, match="a bug"):
        run_rk("kernels")
    assert "error:" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gram a.tsv --encoding undefined", "--encoding 'undefined' is unknown"),
        ("gram a.tsv --id-column " + "9" * 5000, "--id-column takes one of"),
        ("gram a.tsv --fillers " + "9" * 5000, "--fillers is only for lattices"),
        ("gram a.tsv -k alignment:matrix=@latin", "latin is not UTF-8 text"),
        ("gram a.tsv -k @latin", "not valid JSON"),
        ("gram a.tsv -k ngram:n=1.5", "n must be a whole number"),
        ("gram open.csv", "or give --no-quotes if"),
        ("gram escaped.tsv -k ngram --encoding unicode_escape -o g.tsv", "cannot write"),
        (
            "gram a.tsv -k ngram --learn-weights",
            "--learn-weights needs several kernels; give --kernel",
        ),
        ("train a.tsv -o m --grid m=1", "--grid: 'm' is no parameter"),
        (f"evaluate huge.tsv --test largest.tsv {REGRESSION} --json", "not a finite number"),
        ("explain m.rk --top 99999999999", "'--top'"),
        ("info a.slf --prune 2", "--prune must be"),
        ("info a.slf --lm-scale -1", "--lm-scale must be"),
        ("draw ngram:alphabet=none,rescale=x", ": rescale must be"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_one_line(run_rk, line, message):
    sequences, _ = write_dna("a.tsv", 12)
    write_table("huge.tsv", sequence=sequences, target=[1e300, 2e300] * 6)
    write_table("largest.tsv", sequence=sequences, target=[-sys.float_info.max] * 12)
    write_table("escaped.tsv", id=["a\\ud800"], text=["ab"])
    Path("latin").write_bytes(b"caf\xe9")
    Path("a.slf").write_text("N=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=yes a=-30\n")
    Path("open.csv").write_text('text,label\n"ab,x\n')
    last = run_rk(line, status=2).err.splitlines()[-1]
    assert last.startswith("error: ") and message in last


def test_a_missing_matplotlib_is_one_line(run_rk, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    expected = "error: --plot needs matplotlib: pip install matplotlib\n"
    assert run_rk("evaluate a.tsv --plot p.png", status=2).err == expected


def test_a_warning_spells_a_switch_without_a_value(run_rk):
    write_table("a.tsv", Foo=["ab", "cd", "ef", "gh"], Bar="xyxy")
    assert "if it is not, give --no-header\n" in run_rk("gram a.tsv -k ngram:n=1").err


def test_python_sees_the_name_of_the_parameter():
    with pytest.raises(ValueError, match=r"^grid is 'n'") as caught:
        make_grid(parse_kernel("ngram"), ["n"])
    assert caught.value.parameters == ["grid"]


def test_tuning_on_targets_whose_squares_overflow_saves_a_model(run_rk):
    sequences, _ = write_dna("a.tsv", 12)
    write_table("huge.tsv", sequence=sequences, target=[1e200, -1e200] * 6)
    run_rk(f"train huge.tsv {REGRESSION} --grid C=1,2 -o m.rk")
    assert 1e199 < run_rk("info m.rk --json").json["tuned"][0]["rmse"] < 1e201
