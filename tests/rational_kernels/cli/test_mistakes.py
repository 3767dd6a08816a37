"""Slips that must be caught, and advice that must work when it is followed."""

import re
from pathlib import Path

import numpy as np
import pytest

import rational_kernels as rk
from tests.support.command_line import gc_content, noisy_dna, write_dna, write_table


@pytest.mark.parametrize(
    "line",
    [
        "train a.tsv -o ./a.tsv",
        "train --positive b.tsv --negative a.tsv -o a.tsv",
        "predict model a.tsv -o a.tsv",
        "predict model a.tsv -o model",
        "gram b.tsv --against a.tsv -o a.tsv",
    ],
)
def test_an_output_never_replaces_an_input(run_rk, line):
    write_dna("a.tsv", 8)
    write_dna("b.tsv", 8)
    run_rk("train a.tsv -k ngram -o model")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "would replace the input" in run_rk(line, status=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate - --test -", "only once"),
        ("train a.tsv -o -", "cannot go to standard output"),
        ("evaluate --positive a.tsv --negative ./a.tsv", "both positive and negative"),
    ],
)
def test_a_file_in_the_wrong_role_is_refused(run_rk, line, cause):
    write_dna("a.tsv", 8)
    assert cause in run_rk(line, status=2).err


def test_the_convergence_warning_names_options_that_end_it(run_rk):
    write_dna("a.tsv", 20)
    line = "train a.tsv -k ngram -o model --max-iter 1"
    assert "raise --max-iter or --tol" in run_rk(line).err
    assert "warning" not in run_rk(f"{line} --tol 10").err
    assert "--max-iter must be" in run_rk(f"{line} --max-iter 0", status=2).err


def test_a_character_model_names_a_kernel_that_reads_lattices(run_rk):
    write_table("a.tsv", label=["yes", "no"], text=["oh yes", "oh no"])
    Path("a.slf").write_text("N=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=yes a=-30 l=-2\n")
    run_rk("train a.tsv -o model")
    advice = re.search(r"--kernel \S+", run_rk("predict model a.slf", status=2).err)[0]
    run_rk(f"train a.tsv -o model {advice}")
    assert run_rk("predict model a.slf").rows[0]["label"] == "yes"


def test_quantities_taken_as_classes_draw_a_warning(run_rk):
    sequences, _ = noisy_dna(6)
    write_table("a.tsv", sequence=sequences, label=[0.5, 1, 1.5] * 2)
    assert "--task regression" in run_rk("train a.tsv -k ngram -o model").err
    write_table("a.tsv", sequence=sequences, label=[0.0, 1.0, 2.0] * 2)
    assert "--task regression" not in run_rk("train a.tsv -k ngram -o model").err


def test_a_refused_gram_matrix_prints_no_header(run_rk):
    Path("a.fa").write_text(">p\nMKVLHHEEWPQ\n")
    assert run_rk("gram a.fa -k gkm:length=6,k=3", status=2).out == ""


@pytest.mark.parametrize("sigma", ["", "sigma=4,"])
def test_tuning_tries_half_and_twice_the_width(run_rk, sigma):
    sequences, _ = noisy_dna(12)
    write_table("a.tsv", sequence=sequences, target=gc_content(sequences))
    width = 4 if sigma else rk.Gaussian(kernel=rk.NGram(1)).fit(sequences).sigma_
    line = f"train a.tsv --task regression --tune -o m -k gaussian:{sigma}kernel=ngram:n=1"
    tried = np.array(re.findall(r"tried gaussian:sigma=([\d.]+)", run_rk(line).err), float)
    assert [tried.min(), tried.max()] == pytest.approx([width / 2, width * 2], rel=0.05)


def test_the_memory_budget_counts_the_terms_of_a_combination(run_rk):
    sequences, _ = write_dna("a.tsv", 200)
    one, two = rk.NGram(1), rk.NGram(2)
    assert (2 * one).gram(sequences, memory="500kB").shape == (200, 200)
    for kernel in (one + two, (one * two).normalized()):
        with pytest.raises(ValueError, match="needs 640 KB"):
            kernel.gram(sequences, memory="500kB")
    line = "train a.tsv -o m -k product:kernels=(ngram:n=1),(ngram:n=2) --memory"
    assert "solver: cache" in run_rk(line, "500kB").err
    assert "solver: gram" in run_rk(line, "700kB").err


def test_characters_meeting_word_tokens_draw_a_warning(run_rk):
    rows = ['{"label": "a", "tokens": ["new", "york"]}', '{"label": "b", "tokens": ["old"]}']
    Path("a.jsonl").write_text("\n".join(rows))
    Path("b.txt").write_text("new york\n")
    run_rk("train a.jsonl -k ngram:n=1 -o model")
    assert "can never match" in run_rk("predict model b.txt").err
    with pytest.warns(UserWarning, match="tokens='whitespace'"):
        assert rk.NGram(1).value("new york", ["new", "york"]) == 0
