"""Public files, against values that OpenFst and Kaldi computed from them."""

import csv
import math
from collections import Counter

import pytest

import wfst
from tests.support import needs

UNSCALED = {"acoustic_scale": 0.1, "word_penalty": 0, "posteriors": False, "fillers": ()}


def table(relative):
    with needs.data(relative).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def check_row(fst, row):
    shape = (fst.num_states, fst.num_arcs, len(fst.finals), fst.start)
    assert shape == tuple(int(row[name]) for name in ("states", "arcs", "finals", "start"))
    for semiring in (wfst.TROPICAL, wfst.LOG):
        expected = row[f"{semiring.name}_total"]
        if expected == "diverges":
            with pytest.raises(wfst.DivergenceError):
                wfst.total_weight(fst.to_semiring(semiring))
        else:
            total = wfst.total_weight(fst.to_semiring(semiring))
            assert abs(total - float(expected)) <= 1e-6 * (1 + abs(total))
    if row["best_path"] != "-":
        assert " ".join(map(str, wfst.shortest_path(fst).output)) == row["best_path"]


def test_every_expected_row():
    rows = table("formats/expected.tsv")
    assert len(rows) > 120
    for name in dict.fromkeys(row["file"] for row in rows):
        path, own = needs.data(f"formats/{name}"), [row for row in rows if row["file"] == name]
        lattice = own[0]["arc_type"] in ("kaldi", "slf")
        entries = wfst.read_lattices(path, **UNSCALED) if lattice else wfst.read_archive(path)
        for (key, fst), row in zip(entries, own, strict=True):
            assert row["key"] in ("-", key)
            assert fst.semiring == (wfst.TROPICAL if row["arc_type"] == "standard" else wfst.LOG)
            check_row(fst, row)


def test_expected_counts_of_speech_lattices():
    rows = table("speech/expected_counts.tsv")
    for name in {row["lattice"] for row in rows}:
        counts = Counter()
        for path in wfst.paths(wfst.read_lattice(needs.data(f"speech/{name}"))):
            words = path.output
            for ngram in (*words, *map(" ".join, zip(words, words[1:], strict=False))):  # noqa: RUF007
                counts[ngram] += math.exp(-path.weight)
        expected = {r["ngram"]: float(r["expected_count"]) for r in rows if r["lattice"] == name}
        assert counts == pytest.approx(expected, abs=1e-8)


def test_kaldi_costs_near_3000_become_probabilities_over_words():
    words = needs.data("formats/kaldi_mono.words.txt")
    binary = wfst.read_lattices(needs.data("formats/kaldi_mono.lat.gz"), words=words)
    for _, lattice in binary:
        assert wfst.total_weight(lattice.to_semiring(wfst.REAL)) == pytest.approx(1, abs=1e-9)
    one = wfst.read(needs.data("formats/kaldi_mono.txt"), key="R040_s1_53", symbols=words)
    converted = wfst.read(needs.data("formats/kaldi_links.slf"))
    best = wfst.shortest_path(converted)
    assert one.weight(best.output) == pytest.approx(converted.weight(best.output), abs=1e-3)


def test_a_table_beside_text_agrees_with_its_names():
    text = needs.data("formats/att_finals_first.txt")
    assert wfst.read(text, symbols=needs.data("formats/att_finals_first.syms")) == wfst.read(text)
