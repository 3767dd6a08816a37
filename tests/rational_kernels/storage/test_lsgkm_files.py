import gzip
from pathlib import Path

import numpy as np
import pytest

import rational_kernels as rk
from tests.support.command_line import run_rk  # noqa: F401
from tests.support.needs import data
from wfst import FormatError

FOLDER = "dna/lsgkm-gpl3/"
STORED = FOLDER + "wgEncodeSydhTfbsGm12878Nfe2hStdAlnRep0."
SUPPORT, PROBES = ["ACGTTGCATGCCATGA", "TTTTGACCCAGTAGGA"], ["ACGTTGCTTGCC", "GACCCAGTAG"]
SMALL = f"""\
svm_type c_svc
kernel_type gkm_esttrunc
L 6
k 4
d 2
norc 0
nr_class 2
total_sv 2
rho 0.25
label 1 -1
nr_sv 1 1
SV
0.5 {SUPPORT[0]}
-0.5 {SUPPORT[1]}
"""


def expected(support=SUPPORT):
    return rk.LsGkm(2, 6, 4, 2).gram(PROBES, support) @ [0.5, -0.5] - 0.25


def load(tmp_path, content, name="small.model.txt"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return rk.load(tmp_path / name)


def assert_scores(model, sequences, scores):
    found = model.decision_function(rk.read_dataset(data(sequences)).inputs)
    np.testing.assert_allclose(found, np.loadtxt(data(scores), usecols=1), atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", ["t0", "t1", "t2", "t2-one-strand", "t3", "t4", "t5"])
def test_the_reference_predictions(name):
    model = rk.load(data(f"{FOLDER}reference/{name}.model.txt"))
    assert_scores(model, f"{FOLDER}reference/probe.fa", f"{FOLDER}reference/{name}.pred.txt")
    assert model.classes_.tolist() == [0, 1]


def test_the_stored_model_predicts_explains_and_saves(tmp_path):
    rk.load(data(STORED + "model.txt")).save(tmp_path / "copy.rk")
    model = rk.load(tmp_path / "copy.rk")
    for part in ("test", "neg.test"):
        assert_scores(model, f"{STORED}{part}.fa", f"{STORED}{part}.pred.txt")
    probes = rk.read_dataset(data(FOLDER + "reference/probe.fa")).inputs
    lines = data(FOLDER + "reference/stored.explain-mode0.txt").read_text().splitlines()
    for found, line in zip(rk.explain(model, probes), lines, strict=True):
        theirs = np.array([place.split(",") for place in line.split()[2].split(";")], float)
        np.testing.assert_allclose(found.contributions, theirs.sum(axis=1), atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "content",
    [
        SMALL,
        SMALL.replace("norc 0\n", ""),
        SMALL.replace("\n", " \r\n") + "\r\n",
        SMALL.replace(" ", "\t").encode("utf-16"),
        SMALL.replace(SUPPORT[0], SUPPORT[0].lower()).encode("utf-8-sig"),
        SMALL.replace(SUPPORT[0], SUPPORT[0].replace("A", "N")),
        gzip.compress(SMALL.encode()),
    ],
    ids=range(7),
)
def test_as_people_keep_it(content, tmp_path):
    np.testing.assert_allclose(load(tmp_path, content, "any").decision_function(PROBES), expected())


def test_a_regression_model_and_labels_in_the_other_order(tmp_path):
    text = SMALL.replace("c_svc", "epsilon_svr").replace("label 1 -1\nnr_sv 1 1\n", "")
    np.testing.assert_allclose(load(tmp_path, text).predict(PROBES), expected())
    model = load(tmp_path, SMALL.replace("label 1 -1", "label -1 1"))
    np.testing.assert_allclose(model.decision_function(PROBES), -expected())


def test_a_last_line_that_may_be_cut_short_warns(tmp_path):
    with pytest.warns(UserWarning, match="may be cut short"):
        model = load(tmp_path, SMALL[:-3])
    np.testing.assert_allclose(
        model.decision_function(PROBES), expected([SUPPORT[0], SUPPORT[1][:-2]])
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("svm_type", "svm_tpye", "line 1: expected a setting"),
        ("c_svc", "nu_svc", "line 1: svm_type is 'nu_svc'"),
        ("gkm_esttrunc", "rbf", "line 2: kernel_type is 'rbf'"),
        ("gkm_esttrunc", "wgkm", "line 12: no line before SV gives M"),
        ("L 6", "L six", "line 3: L is 'six'"),
        ("L 6", "L 600", "line 3: length must"),
        ("k 4", "k 7", "line 4: k must"),
        ("d 2", "d 2\nd 3", "line 6: d was given on line 5"),
        ("norc 0", "norc 2", "line 6: norc"),
        ("nr_class 2", "nr_class 3", "line 7: nr_class"),
        (f"-0.5 {SUPPORT[1]}\n", "", "line 13: total_sv is 2, but the file ends after 1"),
        ("SV\n", "SV\n1 ACGT\n", "line 15: total_sv is 2, but there are more"),
        ("rho 0.25", "rho nan", "line 9: rho is 'nan'"),
        ("label 1 -1", "label 1 1", "line 10: label"),
        ("nr_sv 1 1", "nr_sv 1 5", "line 11: nr_sv"),
        ("SV\n", "", "line 12: expected a setting"),
        ("-0.5 ", "-0,5 ", "line 14: the coefficient is '-0,5'"),
        ("-0.5 ", "0_5 ", "line 14: the coefficient is '0_5'"),
        ("TTTTGA", "MEFLPQ", "line 14: expected a coefficient and a DNA sequence"),
        ("-0.5 ", "", "line 14: expected a coefficient and a DNA sequence"),
        ("TTTTGA", "TT\0TGA", "line 14: expected a coefficient and a DNA sequence"),
        (SMALL[SMALL.index("rho") :], "", "line 8: the file ends before the line SV"),
    ],
)
def test_damage_is_refused_with_its_line(old, new, message, tmp_path):
    with pytest.raises(FormatError, match=f"small.model.txt, {message}"):
        load(tmp_path, SMALL.replace(old, new))


def test_new_parameters_leave_the_fitted_model_alone(tmp_path):
    model = load(tmp_path, SMALL).set_params(kernel__d=0)
    np.testing.assert_allclose(model.decision_function(PROBES), expected())


def test_a_machine_may_have_the_same_suffix(run_rk):  # noqa: F811
    Path("lm.model.txt").write_text("0 1 a a 0.5\n1\n")
    assert run_rk("info lm.model.txt --json").json["arcs"] == 1


def test_every_command_opens_it(run_rk):  # noqa: F811
    Path("m.model.txt").write_text(SMALL)
    for name, sequences in (("a.fa", PROBES), ("b.fa", PROBES[::-1])):
        Path(name).write_text("".join(f">s{i}\n{x}\n" for i, x in enumerate(sequences)))
    rows, scores = run_rk("predict m.model.txt a.fa").rows, expected()
    assert [float(row["score"]) for row in rows] == pytest.approx(scores, abs=1e-5)
    change = run_rk("variants m.model.txt a.fa b.fa").rows[0]["alt_minus_ref"]
    assert float(change) == pytest.approx(scores[1] - scores[0], abs=1e-5)
    facts = run_rk("info m.model.txt --json").json
    assert (facts["kernel"], facts["support_vectors"]) == (["lsgkm:t=2,length=6,k=4,d=2"], 2)
    assert "C" not in facts
    Path("c.txt").write_text("\n".join(SUPPORT[1:]))
    Path("d.txt").write_text("\n".join(SUPPORT[:1]))
    tested = run_rk("evaluate --model m.model.txt --positive d.txt --negative c.txt --json").json
    assert tested["accuracy"] == 1
    parts = run_rk("explain m.model.txt a.fa --output-format tsv").rows
    assert sum(float(row["contribution"]) for row in parts) == pytest.approx(sum(scores), abs=1e-4)
    assert "digraph" in run_rk("draw m.model.txt").out
    assert "not of the form" in run_rk("draw m.model.txt --composed", status=2).err
    assert "√K(x, x)" in run_rk("export m.model.txt -o m.wfst").err
