import subprocess
import sys
from pathlib import Path

import pytest

from rational_kernels.cli.main import rk
from rational_kernels.datasets.output import OUTPUT_FORMATS
from rational_kernels.runtime.prices import ROUTES, SOLVERS
from tests.support.command_line import write_dna, write_table
from tests.support.needs import ROOT


def test_help_imports_nothing_heavy():
    heavy = "{'numpy', 'numba', 'sklearn', 'scipy', 'rich'}"
    code = (
        "import sys; from rational_kernels.cli.main import main, rk; main([]);"
        f"[main([name, '--help']) for name in rk.commands]; assert not {heavy} & set(sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert all(f"Usage: rk {name}" in shown.stdout for name in rk.commands)


def test_choices_are_the_librarys():
    options = {p.name: p for command in ("train", "predict") for p in rk.commands[command].params}
    for name, known in (("route", ROUTES), ("solver", SOLVERS), ("output_format", OUTPUT_FORMATS)):
        assert set(options[name].type.choices) == set(known)


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    for name, command in rk.commands.items():
        assert f"rk {name}" in manual
        for option in (p for p in command.params if p.param_type_name == "option"):
            assert any(word in manual for word in option.opts + option.secondary_opts), option.opts


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trian", "No such command"),
        ("train a.tsv", "Missing option '-o'"),
        ("train -o m", "give a DATA file"),
        ("train absent.tsv -o m", "absent.tsv: No such file"),
        ("train a.tsv -o absent/m", "no folder 'absent'"),
        ("train a.tsv -o m -k ngram:m=2", "no parameter 'm'"),
        ("train a.tsv -o m -k ngram -C -1", "above 0, got -1"),
        ("train a.tsv -o m -k ngram --memory lots", "got 'lots'"),
        ("train a.tsv -o m -k ngram --memory 100 --solver gram", "--solver linear"),
        ("train a.tsv -o m -k ngram --positive-label cat", "expected 'fish' or 'fowl'"),
        ("train a.tsv -o m -k ngram --learn-weights", "several kernels"),
        ("train a.tsv -o m -k ngram --epsilon 1", "--epsilon needs --task regression"),
        ("train a.tsv -o m -k ngram --metric roc_auc", "--metric needs --tune"),
        ("train a.tsv -o m -k ngram --tune --metric rmse", "it can be accuracy"),
        ("train a.tsv -o m --prune 0.1", "--prune is only for lattices"),
        ("train a.tsv -o m --task regression", "fish"),
        ("train one.tsv -o m", "every label is 'x'"),
        ("train numbers.tsv -o m", "--task regression"),
        ("train --positive a.tsv -o m", "both needed"),
        ("evaluate a.tsv --test a.tsv --folds 3", "--folds cannot be combined"),
        ("evaluate a.tsv --test one.tsv -k ngram", "no test label"),
        ("evaluate a.tsv --folds 50", "50 folds need"),
        ("evaluate a.tsv --model m -C 2", "-C cannot be combined with --model"),
        ("evaluate a.tsv --plot p.bmp", ".png"),
        ("predict a.tsv a.tsv", "not a model"),
        ("gram a.tsv -o g.xyz", "--output-format"),
        ("draw absent.fst", "absent.fst: No such file"),
        ("draw gaussian:kernel=ngram", "not one transducer"),
        ("draw alignment --composed", "--composed"),
        ("info a.tsv", "a.tsv"),
        ("kernels ngrams", "did you mean 'ngram'"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(run_rk, line, message):
    sequences, _ = write_dna("a.tsv", 60)
    write_table("one.tsv", sequence=sequences, label="x" * 60)
    write_table("numbers.tsv", sequence=sequences, label=[row / 7 for row in range(60)])
    result = run_rk(line, status=2)
    last = result.err.splitlines()[-1]
    assert last.startswith("error: ") and message in last
    assert result.out == "" and not Path("m").exists()


@pytest.mark.parametrize("wrapped", [False, True])
def test_an_interrupt_is_quiet_and_leaves_the_old_output(run_rk, monkeypatch, wrapped):
    def interrupted_rows(*_):
        yield ("r0", "fish", 1.0)
        if wrapped:  # as it leaves compiled code
            raise SystemError from KeyboardInterrupt()
        raise KeyboardInterrupt

    write_dna("a.tsv", 20)
    run_rk("train a.tsv -o m -k ngram")
    Path("old.tsv").write_text("old")
    monkeypatch.setattr("rational_kernels.cli.predictions.PredictionTable.rows", interrupted_rows)
    assert "error" not in run_rk("predict m a.tsv -o old.tsv", status=130).err
    assert Path("old.tsv").read_text() == "old"
    assert len(list(Path().iterdir())) == 3


def test_an_endless_stream_is_predicted_until_the_pipe_closes(run_rk):
    write_dna("a.tsv", 20)
    run_rk("train a.tsv -o m -k ngram")
    source = "while True: print('GATTACA')"
    with (
        subprocess.Popen(
            [sys.executable, "-c", source], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as writer,
        subprocess.Popen(
            [sys.executable, "-m", "rational_kernels", "predict", "m", "-"],
            stdin=writer.stdout,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        lines = [process.stdout.readline() for _ in range(10_003)]
        process.stdout.close()
        errors = process.stderr.read()
    assert lines[-1].startswith("10002\tfish\t")
    assert process.returncode == 0 and "rror" not in errors
