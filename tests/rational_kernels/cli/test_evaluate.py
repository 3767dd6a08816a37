from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_predict

import rational_kernels as rk
from tests.support import needs
from tests.support.command_line import gc_content, noisy_dna, write_dna, write_table


@pytest.mark.parametrize("grouped", [False, True])
def test_cross_validation_agrees_with_scikit_learn(run_rk, grouped):
    (sequences, labels), groups = noisy_dna(60), [f"s{row // 6}" for row in range(60)]
    write_table("a.tsv", sequence=sequences, label=labels, speaker=groups)
    line = "evaluate a.tsv -k ngram:n=3 --folds 4 --seed 7 --json" + " --groups speaker" * grouped
    folds = (StratifiedGroupKFold if grouped else StratifiedKFold)(4, shuffle=True, random_state=7)
    scores = cross_val_predict(
        rk.SequenceClassifier(rk.NGram(3)),
        sequences,
        labels,
        cv=list(folds.split(sequences, labels, groups if grouped else None)),
        method="decision_function",
    )
    report = run_rk(line).json
    assert (report["n_train"], report["n_test"], report["positive_label"]) == (60, 60, "fowl")
    assert report["roc_auc"] == pytest.approx(roc_auc_score(labels, scores), abs=0.003)


def test_every_way_to_give_a_test_set_agrees(run_rk):
    sequences, labels = noisy_dna(60)
    write_table("all.tsv", sequence=sequences, label=labels, set=["train"] * 40 + ["test"] * 20)
    for name, rows in (("a", slice(40)), ("b", slice(40, 60))):
        write_table(f"{name}.tsv", sequence=sequences[rows], label=labels[rows])
        Path(f"{name}.txt").write_text("\n".join(sequences[rows]))
        Path(f"{name}.labels").write_text("\n".join(labels[rows]))
        for code in (0, 1):
            records = (f">{name}{n}\n{s}\n" for n, s in enumerate(sequences[rows][code::2]))
            Path(f"{name}{code}.fa").write_text("".join(records))
    run_rk("train a.tsv -o m -k ngram")
    reports = [
        run_rk(f"evaluate {line} --json").json
        for line in (
            "a.tsv --test b.tsv -k ngram",
            "all.tsv --split-column set -k ngram",
            "a.txt --labels a.labels --test b.txt --test-labels b.labels -k ngram",
            "--positive a1.fa --negative a0.fa --test-positive b1.fa --test-negative b0.fa "
            "-k ngram",
            "b.tsv --model m",
        )
    ]
    for report in reports:
        assert (report["n_train"], report["n_test"]) == (40, 20)
        assert report["roc_auc"] == pytest.approx(reports[0]["roc_auc"])


def test_the_text_report_and_its_warnings(run_rk):
    sequences, _ = write_dna("a.tsv", 40)
    write_table(
        "b.tsv",
        id=[*"xyz"],
        sequence=[sequences[0], "ACGT", "CCGGCC"],
        label=["fish", "cat", "fowl"],
    )
    result = run_rk("evaluate a.tsv --test b.tsv -k ngram:n=4")
    assert (
        "1 of 3 test inputs are also in the training data (the first is record 'x')" in result.err
    )
    assert "such as 'cat'" in result.err
    assert "accuracy 0.6667" in " ".join(result.out.split())


def test_learned_weights_favour_the_useful_kernel(run_rk):
    write_dna("a.tsv", 60)
    write_dna("b.tsv", 20, seed=1)
    kernels = "-k pattern:pattern=GATTACA -k pattern:pattern=AG --learn-weights --json"
    useful, idle = run_rk(f"evaluate a.tsv --test b.tsv {kernels}").json["kernel_weights"]
    assert useful > 5 * idle
    assert run_rk(f"evaluate a.tsv {kernels}").json["accuracy"] > 0.8


def test_tuning_under_folds_reports_each_choice(run_rk):
    write_dna("a.tsv", 60)
    report = run_rk("evaluate a.tsv -k ngram --grid n=12,5 --folds 3 --metric roc_auc --json").json
    assert [choice["kernel"] for choice in report["tuned"]] == [["ngram:n=5"]] * 3


@pytest.mark.parametrize("line", ["two.tsv -k ngram:idf=true", "gc.tsv -k ngram --task regression"])
def test_a_plot_is_written(run_rk, line):
    pytest.importorskip("matplotlib")
    sequences, _ = write_dna("two.tsv", 30)
    write_table("gc.tsv", sequence=sequences, target=gc_content(sequences))
    run_rk(f"evaluate {line} --plot p.svg")
    assert Path("p.svg").read_text("utf-8").count('<g id="axes_') >= (3 if "gc" in line else 5)


def test_enhancers(run_rk):
    files = needs.data("dna/EP300.train.fasta"), "--test", needs.data("dna/EP300.test.fasta")
    assert run_rk("evaluate --kernel ngram:n=6 --json", *files).json["roc_auc"] >= 0.975


def test_text_messages(run_rk):
    report = run_rk("evaluate --kernel ngram:n=4 --json", needs.data("text/SMSSpamCollection")).json
    assert report["n_test"] == 5574
    assert report["accuracy"] >= 0.98


def test_lattices_beat_the_best_transcript(run_rk):
    def accuracy(options):
        files = needs.data("speech/train.tsv"), "--test", needs.data("speech/test.tsv")
        return run_rk(f"evaluate --json {options}", *files).json["accuracy"]

    assert accuracy("--input-column lattice") >= max(
        0.9, accuracy("--input-column one_best") + 0.12
    )
    assert accuracy("--input-column lattice --kernel ngram:n=1-2") >= 0.83
