"""Training jobs that pull the planner in different directions."""

import functools
import random
from typing import Any, NamedTuple

import numpy as np

import rational_kernels as rk
from benchmarks.bench_scale import simulate
from benchmarks.harness import data
from wfst import ANY, EPSILON, SAME, Fst

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"


class Job(NamedTuple):
    name: str
    kernel: Any  # None for the default
    source: str  # a key of SOURCES
    count: int  # of inputs
    memory: str = "2GB"

    def examples(self):
        inputs, labels = SOURCES[self.source]()
        chosen = np.random.default_rng(0).permutation(len(inputs))[: self.count]
        return [inputs[i] for i in chosen], np.asarray(labels)[chosen]

    def model(self, **options):
        kind = rk.SequenceRegressor if self.source == "GB1" else rk.SequenceClassifier
        return kind(self.kernel, memory=self.memory, **options)


@functools.cache
def read(path, **options):
    dataset = rk.read_dataset(data(path), **options)
    return list(dataset.inputs), dataset.labels


def gb1():
    inputs, targets = read(
        "regression/gb1_sampled.csv.gz", input_column="sequence", label_column="target"
    )
    return inputs, np.asarray(targets, float)


def variants(count=20_000, length=240):
    """Copies of one protein with four substitutions each, which share most of their features."""
    rng = np.random.default_rng(0)
    letters = np.tile(rng.integers(0, 20, length), (count, 1))
    places, new = rng.integers(0, length, (count, 4)), rng.integers(0, 20, (count, 4))
    np.put_along_axis(letters, places, new, axis=1)
    effects = rng.normal(size=(length, 20))[places, new].sum(axis=1)
    spelt = np.frombuffer(AMINO_ACIDS.encode(), np.uint8)[letters]
    return [row.tobytes().decode() for row in spelt], effects > 0


def random_transducer(seed, letters):
    """A chain of states that copy, drop or replace letters, some of which can also skip."""
    rng = random.Random(seed)
    last = rng.randint(3, 7)
    arcs = [(0, 0, ANY, EPSILON, 1.0), (last, last, ANY, EPSILON, 1.0)]
    for state in range(last):
        weight = functools.partial(rng.uniform, 0.3, 1.0)
        arcs.append((state, state + 1, SAME, SAME, weight()))
        if rng.random() < 0.4:
            arcs.append((state, state + 1, ANY, EPSILON, weight()))
        for _ in range(rng.randint(0, 3)):
            arcs.append((state, rng.randint(state + 1, last), *rng.sample(letters, 2), weight()))
        if state and rng.random() < 0.25:
            arcs.append((state, state, ANY, EPSILON, weight() / 2))
    return rk.RationalKernel(Fst.from_arcs(arcs, finals=[last]))


SOURCES = {
    "ZZZ3": lambda: read("dna/ZZZ3.train.fasta"),
    "SCOP": lambda: read("protein/1.1.train.fasta"),
    "GB1": gb1,
    "SMS": lambda: read("text/SMSSpamCollection"),
    "TREC": lambda: read("text/trec/train_5500.label"),
    "Banking77": lambda: read("text/banking77/train.csv"),
    "R8": lambda: read("text/r8/r8-train-all-terms.txt.gz"),
    "lattices": lambda: read("speech/train.tsv", input_column="lattice"),
    "reads": lambda: simulate(100_000),
    "long reads": lambda: simulate(200, 5000),
    "variants": variants,
}
GKM = rk.GappedKmer(10, 6, both_strands=True)
WORDS = rk.NGram((1, 2), tokens="words")

JOBS = [
    Job("6-grams", rk.NGram(6), "ZZZ3", 2000),
    Job("6-grams", rk.NGram(6), "ZZZ3", 6000),
    Job("8-grams", rk.NGram(8), "reads", 100_000),
    Job("gapped (10, 6)", GKM, "ZZZ3", 1000),
    Job("gapped (10, 6)", GKM, "ZZZ3", 3000),
    Job("gapped (14, 7)", rk.GappedKmer(14, 7), "ZZZ3", 100),
    Job("mismatch (8, 1)", rk.Mismatch(8, 1), "ZZZ3", 3000),
    Job("mismatch (5, 1)", rk.Mismatch(5, 1, alphabet="protein"), "SCOP", 600),
    Job("subsequence 5", rk.Subsequence(5), "ZZZ3", 2000),
    Job("subsequence 8", rk.Subsequence(8), "ZZZ3", 200),
    Job("subsequence 3", rk.Subsequence(3), "SCOP", 1000),
    Job("subsequence 30", rk.Subsequence(30), "SCOP", 30),
    Job("weighted degree 8", rk.WeightedDegree(8), "long reads", 200),
    Job("weighted degree 8", rk.WeightedDegree(8), "ZZZ3", 4000),
    Job("default", None, "SCOP", 2000),
    Job("default", None, "GB1", 5000),
    Job("weighted degree 1", rk.WeightedDegree(1), "GB1", 7000),
    Job("default", None, "variants", 10_000),
    Job("default", None, "variants", 20_000),
    Job("default", None, "SMS", 5000),
    Job("default", None, "TREC", 5000),
    Job("default", None, "Banking77", 10_000),
    Job("default", None, "R8", 3000),
    Job("default", None, "lattices", 900),
    Job("words", WORDS, "R8", 5000),
    Job("gappy bigrams", rk.GappyNGram(2, tokens="words"), "TREC", 5000),
    Job("(4-grams + 1)²", rk.Polynomial(2, kernel=rk.NGram(4)), "SMS", 5000),
    # Tight budgets
    Job("gapped (10, 6)", GKM, "ZZZ3", 3000, "60MB"),
    Job("6-grams", rk.NGram(6), "ZZZ3", 6000, "30MB"),
    Job("8-grams", rk.NGram(8), "reads", 10_000, "10MB"),
    Job("mismatch (8, 1)", rk.Mismatch(8, 1), "ZZZ3", 4000, "50MB"),
    Job("subsequence 5", rk.Subsequence(5), "ZZZ3", 1500, "15MB"),
    Job("default", None, "GB1", 5000, "50MB"),
    Job("default", None, "Banking77", 5000, "60MB"),
    Job("default", None, "R8", 3000, "100MB"),
    Job("(4-grams + 1)²", rk.Polynomial(2, kernel=rk.NGram(4)), "SMS", 5000, "50MB"),
    # Transducers that nobody chose
    *(
        Job(f"random {seed}", random_transducer(seed, letters), source, count, memory)
        for seed, (letters, source, count, memory) in enumerate(
            2
            * [
                ("ACGT", "ZZZ3", 2000, "2GB"),
                ("ACGT", "ZZZ3", 4000, "60MB"),
                (AMINO_ACIDS, "SCOP", 300, "2GB"),
                ("etaoin ", "SMS", 600, "2GB"),
                ("etaoin ", "TREC", 2000, "2GB"),
            ]
        )
    ),
]
