"""Each catalogue T against a copy that the engine cannot recognise: renumbered, then reweighted."""

import random

import numpy as np

import rational_kernels as rk
from benchmarks.harness import data, measure
from wfst import Fst

KERNELS = [
    rk.NGram((1, 6), alphabet="dna"),
    rk.GappyNGram(3, alphabet="dna"),
    rk.PatternCount("GATA", alphabet="dna"),
    rk.Motifs(["TGASTCA", "CACGTG", "GATA"], alphabet="dna"),
    rk.Mismatch(6, 1),
    rk.GappyPair(2, 6, alphabet="dna"),
    rk.GappedKmer(8, 5),
    rk.WeightedDegree(6, alphabet="dna"),
    rk.Subsequence(3, alphabet="dna"),
]


def disguised(kernel, spread):
    """`spread` is how far each arc's weight may move, as a part of itself."""
    fst, rng = kernel.transducer, random.Random(0)
    number = rng.sample(range(fst.num_states), fst.num_states)
    arcs = [
        (number[s], number[t], a, b, w * (1 - spread * rng.random()))
        for s, t, a, b, w in fst.arcs()
    ]
    rng.shuffle(arcs)
    finals = {number[state]: weight for state, weight in fst.finals.items()}
    return rk.RationalKernel(
        Fst.from_arcs(arcs, start=number[fst.start], finals=finals), alphabet="dna"
    )


def main():
    X = rk.read_dataset(data("dna/EP300.train.fasta")).inputs[:1000]
    print(f"{'time ÷ the original’s':20} renumbered  reweighted")
    for kernel in KERNELS:
        versions = kernel, disguised(kernel, 0), disguised(kernel, 0.1)
        np.testing.assert_allclose(versions[1].gram(X), kernel.gram(X), rtol=1e-10)
        assert versions[1].choose_route(X) == kernel.choose_route(X)
        rounds = [
            [measure(lambda k=k: k.gram(X), repeats=1).seconds for k in versions] for _ in range(7)
        ]
        original, renumbered, reweighted = np.min(rounds, axis=0)
        name = type(kernel).__name__
        print(f"{name:20} {renumbered / original:11.2f} {reweighted / original:11.2f}")


if __name__ == "__main__":
    main()
