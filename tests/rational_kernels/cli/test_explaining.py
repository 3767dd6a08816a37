import re
from pathlib import Path

import pytest

import rational_kernels as rk
import wfst
from tests.support.command_line import write_dna


@pytest.fixture
def sequences(run_rk):
    sequences, _ = write_dna("data.tsv", 40)
    run_rk("train data.tsv -o model.rk -k ngram:n=4 --positive-label fish")
    return sequences


def write_fasta(path, **records):
    Path(path).write_text("".join(f">{name}\n{bases}\n" for name, bases in records.items()))


def test_rows_add_up_to_the_scores_that_predict_prints(run_rk, sequences):
    rows = run_rk("explain model.rk data.tsv --output-format tsv").rows
    assert {row["label"] for row in rows} == {"fish"}
    for predicted in run_rk("predict model.rk data.tsv").rows:
        total = sum(float(row["contribution"]) for row in rows if row["id"] == predicted["id"])
        assert total == pytest.approx(float(predicted["score"]))


def test_text_and_choosing_records(run_rk, sequences):
    text = run_rk("explain model.rk data.tsv --id r3 --id r5 --label fowl").out
    assert re.findall(r"(?m)^(\w+): score \S+ for fowl against fish", text) == ["r3", "r5"]
    assert sequences[3] in text.splitlines()
    assert run_rk("explain model.rk data.tsv --limit 3").out.count("score") == 3


def test_features_alone_and_on_a_page(run_rk, sequences):
    rows = run_rk("explain model.rk --top 2 --output-format tsv").rows
    assert [row["label"] for row in rows] == ["fish", "fish", "fowl", "fowl"]
    assert rows[0]["feature"] in "GATTACA"
    listed = run_rk("explain model.rk --top 1 --label fowl").out
    assert listed.split()[::2] == ["fowl", f'"{rows[2]["feature"]}"']
    run_rk("explain model.rk data.tsv -o page.html")
    page = Path("page.html").read_text("utf-8")
    assert page.count("<section>") == 40
    assert f"<code>{rows[0]['feature']}</code>" in page


def test_variants_pair_by_id_or_in_order(run_rk, sequences):
    write_fasta("ref.fa", loss="ACGATTACAGT", gain="ACGATACAGT")
    write_fasta("alt.fa", gain="ACGATTACAGT", loss="ACGATACAGT")
    loss, gain = run_rk("variants model.rk ref.fa alt.fa").rows
    assert (loss["id"], loss["alt_id"], loss["label"]) == ("loss", "loss", "fish")
    assert float(gain["alt_minus_ref"]) == -float(loss["alt_minus_ref"]) > 0
    expected = -rk.load("model.rk").decision_function(["ACGATTACAGT"])[0]
    assert float(loss["ref_score"]) == pytest.approx(expected)
    write_fasta("other.fa", first="ACGATACAGT", second="ACGATTACAGT")
    assert run_rk("variants model.rk ref.fa other.fa").rows[0] == loss | {"alt_id": "first"}
    write_fasta("shifted.fa", gain="ACGT", second="ACGT")
    assert "record 2 of ref" in run_rk("variants model.rk ref.fa shifted.fa", status=2).err


def test_variants_give_a_row_for_each_of_many_classes(run_rk):
    write_dna("data.tsv", 45, classes=3)
    run_rk("train data.tsv -o model.rk -k ngram:n=4")
    write_fasta("ref.fa", v="AGATTACAG")
    write_fasta("alt.fa", v="ACCGGCCG")
    rows = run_rk("variants model.rk ref.fa alt.fa").rows
    expected = rk.score_variants(rk.load("model.rk"), ["AGATTACAG"], ["ACCGGCCG"])[0]
    assert [float(row["alt_minus_ref"]) for row in rows] == pytest.approx(expected)
    assert run_rk("variants model.rk ref.fa alt.fa --label newt").rows == rows[2:]


@pytest.mark.parametrize(
    ("options", "reading"),
    [
        ("-o a.wfst", {}),
        (
            "-o a.txt --unknown N --save-symbols a.syms",
            {"semiring": wfst.REAL, "symbols": "a.syms"},
        ),
    ],
)
def test_an_exported_file_and_the_printed_formula_give_the_score(
    run_rk, sequences, options, reading
):
    note = run_rk(f"export model.rk {options}").err
    bias = float(re.search(r"score for fish = weight\(x\) / √K\(x, x\) (\S+),", note)[1])
    x, automaton = "GATTNACAGG", wfst.read(options.split()[1], **reading)
    score = automaton.weight(x) / rk.NGram(4).value(x, x) ** 0.5 + bias
    assert score == pytest.approx(-rk.load("model.rk").decision_function([x])[0])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("explain model.rk data.tsv --label cat", "'fish', 'fowl', got 'cat'"),
        ("explain model.rk data.tsv --id r99", "no record has the id 'r99'"),
        ("explain model.rk data.tsv -o out.png", "1 to 20 inputs"),
        ("explain model.rk data.tsv -o out.doc", "cannot tell a format"),
        ("explain model.rk data.tsv --top 3", "--top is for an HTML page"),
        ("explain model.rk --limit 3", "--limit needs DATA"),
        ("explain model.rk -o out.png", "give DATA"),
        ("export model.rk -o out.txt", "--unknown"),
        ("export model.rk -o out.txt --unknown A", "gives 'A' a meaning"),
    ],
)
def test_mistakes_write_nothing(run_rk, sequences, line, message):
    result = run_rk(line, status=2)
    assert message in result.err.splitlines()[-1]
    assert not result.out
    assert not list(Path().glob("*out*"))


def test_the_demo_finds_its_planted_motif(run_rk):
    text = run_rk("demo -o demo.dot").out
    assert "strongest feature is TGA⟨_⟩⟨_⟩⟨_⟩⟨_⟩CCT" in text
    assert int(re.search(r"In (\d+) of 100", text)[1]) >= 95
