import json
from pathlib import Path

import numpy as np
import pytest

import rational_kernels as rk
from tests.support.command_line import gc_content, noisy_dna, write_dna, write_table


def column(rows, name):
    return [row[name] for row in rows]


def numbers(rows, name):
    return np.array(column(rows, name), float)


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("", {}),
        ("-C 0.01 --no-normalize --route reference", {"C": 0.01, "normalize": False}),
        ("--loss squared_hinge --jobs 2", {"loss": "squared_hinge"}),
        ("--solver cache --class-weight balanced", {"solver": "cache", "class_weight": "balanced"}),
    ],
)
def test_predictions_are_those_of_the_estimator(run_rk, line, options):
    model = rk.SequenceClassifier(rk.NGram(3), **options).fit(*write_dna("a.tsv", 15))
    new, _ = write_dna("b.tsv", 4, seed=1)
    run_rk(f"train a.tsv -o m -k ngram:n=3 {line}")
    rows = run_rk("predict m b.tsv").rows
    assert column(rows, "id") == ["r0", "r1", "r2", "r3"]
    assert column(rows, "label") == model.predict(new).tolist()
    np.testing.assert_allclose(numbers(rows, "score"), model.decision_function(new), atol=1e-3)


def test_the_default_kernel_is_printed_as_options_that_repeat_it(run_rk):
    write_table("a.tsv", text=["so good", "so bad", "quite good", "bad film"], label=[*"pnpn"])
    said = run_rk("train a.tsv -o chosen").err
    run_rk("train a.tsv -o given " + said.split("chosen for this data: ")[1].splitlines()[0])
    assert run_rk("predict chosen a.tsv").out == run_rk("predict given a.tsv").out


def test_the_positive_label_sets_the_sign(run_rk):
    sequences, _ = write_dna("a.tsv", 40)
    run_rk("train a.tsv -o m -k ngram:n=4 --positive-label fish --probability")
    rows, model = run_rk("predict m a.tsv").rows, rk.load("m")
    np.testing.assert_allclose(numbers(rows, "score"), -model.decision_function(sequences))
    np.testing.assert_allclose(numbers(rows, "probability"), model.predict_proba(sequences)[:, 0])
    assert run_rk("evaluate a.tsv --model m --json").json["positive_label"] == "fish"


def test_top_labels_come_best_first(run_rk):
    sequences, _ = write_dna("a.tsv", 45, classes=3)
    run_rk("train a.tsv -o m -k ngram:n=4 --probability")
    rows, model = run_rk("predict m a.tsv --top 9").rows, rk.load("m")
    scores = model.decision_function(sequences)
    assert list(rows[0])[-3:] == ["label_3", "score_3", "probability_3"]
    assert column(rows, "label") == model.predict(sequences).tolist()
    assert column(rows, "label_3") == model.classes_[scores.argmin(axis=1)].tolist()
    np.testing.assert_allclose(numbers(rows, "score_2"), np.median(scores, axis=1))
    np.testing.assert_allclose(sum(numbers(rows, f"probability{k}") for k in ("", "_2", "_3")), 1)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_threshold_from_evaluate_rejects_what_it_promised(run_rk, classes):
    write_dna("a.tsv", 60, classes=classes)
    _, truth = write_dna("b.tsv", 60, classes=classes, seed=1)
    run_rk("train a.tsv -o m -k ngram:n=3")
    point = run_rk("evaluate b.tsv --model m --json").json["rejection"][3]
    run_rk("predict m b.tsv -o out.jsonl --reject-below", point["threshold"])
    labels = [json.loads(line)["label"] for line in Path("out.jsonl").read_text().splitlines()]
    wrong = [label != true for label, true in zip(labels, truth, strict=True) if label is not None]
    assert labels.count(None) == 12 == point["rejected"] * 60
    assert np.mean(wrong) == point["error"]


def test_regression_with_tuning_on_the_training_split(run_rk):
    sequences, _ = noisy_dna(60)
    targets = gc_content(sequences)
    write_table("a.tsv", sequence=sequences, target=targets, set=["train"] * 50 + ["test"] * 10)
    run_rk("train a.tsv -o m --task regression --split-column set -k ngram --grid n=5,1")
    facts = run_rk("info m --json").json
    assert (facts["task"], facts["kernel"], facts["n_train"]) == ("regression", ["ngram:n=1"], 50)
    errors = (numbers(run_rk("predict m a.tsv").rows, "prediction") - targets)[50:]
    report = run_rk("evaluate a.tsv --model m --split-column set --json").json
    assert report["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert report["spearman"] > 0.9


def test_the_input_column_is_remembered(run_rk):
    sequences, labels = noisy_dna(40)
    write_table("a.tsv", text=["no clue"] * 40, right=sequences, label=labels)
    run_rk("train a.tsv -o m -k ngram:n=4 --input-column right")
    assert column(run_rk("predict m a.tsv").rows, "label") == list(rk.load("m").predict(sequences))
    assert run_rk("evaluate a.tsv --model m --json").json["accuracy"] > 0.9


def test_lattice_settings_are_remembered_without_their_files(run_rk):
    Path("words.txt").write_text("<eps> 0\nyes 1\nno 2\num 3\n")
    entries = [
        f"u{row} \n0 1 1 0,{10 * (row % 2)},\n0 1 2 0,{5 + row / 10},\n1 2 3 0,0,\n2 0,0,\n\n"
        for row in range(8)
    ]
    Path("lat.1").write_text("".join(entries))
    Path("labels").write_text("".join(f"u{row} {'yn'[row % 2]}\n" for row in range(8)))
    settings = {"words": "words.txt", "acoustic_scale": 0.3, "fillers": ["um"]}
    lattices = rk.read_dataset("lat.1", lattice=settings).inputs
    run_rk("train lat.1 --labels labels -o m --words words.txt --acoustic-scale 0.3 --fillers um")
    Path("words.txt").unlink()
    rows = run_rk("predict m lat.1").rows
    assert column(rows, "id") == [f"u{row}" for row in range(8)]
    np.testing.assert_allclose(numbers(rows, "score"), rk.load("m").decision_function(lattices))
    assert run_rk("predict m lat.1 --acoustic-scale 1").rows != rows
    assert run_rk("info m --json").json["lattice"]["acoustic_scale"] == 0.3


def test_a_model_saved_from_python_may_have_numbers_for_labels(run_rk):
    sequences, labels = noisy_dna(20)[0], [2, 10] * 10
    rk.SequenceClassifier(rk.NGram(4), C=100).fit(sequences, labels).save("m")
    write_table("a.tsv", sequence=sequences, label=labels)
    assert column(run_rk("predict m a.tsv").rows, "label") == ["2", "10"] * 10
    assert run_rk("evaluate a.tsv --model m --json").json["roc_auc"] == 1
    Path("empty.txt").touch()
    assert run_rk("predict m empty.txt --output-format csv").out == "id,label,score\n"
