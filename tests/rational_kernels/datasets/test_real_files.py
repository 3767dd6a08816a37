"""Counts are those published with each data set."""

import csv
import gzip
from collections import Counter

import pytest

from rational_kernels import read_dataset
from rational_kernels.datasets.reader import stream_dataset
from tests.support import needs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COUNTS = {
    **{
        f"dna/{n}.{s}.fasta": (2000, "1", 1000)
        for n in ("CTCF", "EP300")
        for s in ("train", "test")
    },
    "dna/TP53.train.fasta": (4432, "1", 2216),
    "dna/TP53.test.fasta": (494, "1", 247),
    "protein/1.1.train.fasta": (2339, "1", 1150),
    "protein/1.1.test.fasta": (1235, "1", 8),
    "protein/2.19.train.fasta": (1345, "1", 110),
    "protein/2.19.test.fasta": (1215, "1", 9),
    "protein/3.33.train.fasta": (1680, "1", 466),
    "protein/3.33.test.fasta": (1238, "1", 7),
    "text/SMSSpamCollection": (5574, "spam", 747),
    "text/spam.csv": (5572, "spam", 747),
    "text/trec/train_5500.label": (5452, "ENTY", 1250),
    "text/trec/TREC_10.label": (500, "DESC", 138),
    "text/r8/r8-train-all-terms.txt.gz": (5485, "earn", 2840),
    "text/r8/r8-test-all-terms.txt.gz": (2189, "grain", 10),
    "text/banking77/test.csv": (3080, "card_arrival", 40),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts_with_no_options(name):
    size, label, count = COUNTS[name]
    dataset = read_dataset(needs.data(name))
    assert (len(dataset), dataset.labels.count(label), len(set(dataset.ids))) == (size, count, size)
    pieces = stream_dataset(needs.data(name), classes=set(dataset.labels))
    assert [text for piece in pieces for text in piece.inputs] == dataset.inputs


def test_sms_text_is_untouched():
    path = needs.data("text/SMSSpamCollection")
    lines = path.read_bytes().decode().split("\n")[:-1]
    assert read_dataset(path).inputs == [line.partition("\t")[2] for line in lines]


@pytest.mark.parametrize(
    ("name", "encoding", "cells"),
    [("text/spam.csv", "cp1252", slice(1, None)), ("text/banking77/train.csv", "utf-8", slice(1))],
)
def test_csv_loses_no_text(name, encoding, cells):
    with open(needs.data(name), encoding=encoding, newline="") as stream:
        rows = [row[cells] for row in csv.reader(stream)][1:]
    for row in rows:
        while not row[-1]:
            row.pop()
    assert read_dataset(needs.data(name)).inputs == [
        ",".join(row).replace("\r\n", "\n") for row in rows
    ]


def test_trec_fine_labels():
    dataset = read_dataset(needs.data("text/trec/train_5500.label"), label_column="fine")
    assert len(set(dataset.labels)) == 50


@pytest.mark.parametrize(("part", "size"), [("train", 45_000), ("val", 5000), ("test", 50_000)])
def test_tweets(part, size):
    path = needs.data(f"text/tweeteval-emoji/{part}_text.txt.gz")
    dataset = read_dataset(path, labels=path.with_name(f"{part}_labels.txt"))
    assert (len(dataset), len(set(dataset.labels))) == (size, 20)
    assert dataset.inputs == gzip.decompress(path.read_bytes()).decode().split("\n")[:size]


@pytest.mark.parametrize(("name", "train"), [("sampled", 6988), ("three_vs_rest", 2990)])
def test_gb1(name, train):
    path = needs.data(f"regression/gb1_{name}.csv.gz")
    dataset = read_dataset(path, numeric=True, split_column="set")
    assert Counter(dataset.splits) == {"train": train, "test": 8733 - train}
    assert {len(sequence) for sequence in dataset.inputs} == {265}
    assert max(dataset.labels) == pytest.approx(8.76, abs=0.005)


@pytest.mark.parametrize(("part", "size"), [("tr", 644), ("test", 69)])
def test_positive_and_negative_files(part, size):
    stem = "dna/lsgkm-gpl3/wgEncodeSydhTfbsGm12878Nfe2hStdAlnRep0"
    files = {"1": needs.data(f"{stem}.{part}.fa"), "0": needs.data(f"{stem}.neg.{part}.fa")}
    assert Counter(read_dataset(files).labels) == {"1": size, "0": size}


def test_transcripts_may_be_empty():
    dataset = read_dataset(
        needs.data("speech/train.tsv"), input_column="one_best", groups="speaker"
    )
    assert (len(dataset), dataset.inputs.count(""), len(set(dataset.groups))) == (900, 3, 6)
