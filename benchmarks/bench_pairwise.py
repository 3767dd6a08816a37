"""The pairwise route against strkernels, and `auto` against the routes that it chooses between."""

import functools
import math
import timeit
import warnings

import numpy as np

import rational_kernels as rk
from rational_kernels.engine.pairwise import codegen, recurrence
from wfst import Fst

from .harness import compare, data, measure, peer, report


def sequences(path):
    return list(rk.read_dataset(data(path)).inputs)


def agree(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-10)


def afresh(kernel, inputs, route):
    """A call that pays for building and compiling its loop, as the first one in a process does."""
    recurrence._analyse.cache_clear()
    codegen.compile_row.cache_clear()
    return kernel.gram(inputs, route=route)


def renumbered(transducer, reweight):
    last = transducer.num_states - 1
    arcs = [(last - s, last - t, a, b, reweight(w)) for s, t, a, b, w in transducer.arcs()]
    finals = {last - state: weight for state, weight in transducer.finals.items()}
    return Fst.from_arcs(arcs[::-1], start=last - transducer.start, finals=finals)


def subsequences(proteins):
    inputs = [protein.upper() for protein in proteins[::30]]
    array, kernel = np.array(inputs), rk.Subsequence((1, 5), decay=0.5)
    theirs = peer("strkernels").SubsequenceStringKernel(normalizer=None, maxlen=5, ssk_lambda=0.5)
    compare(
        f"subsequence n ≤ 5, every 30th of SCOP 1.1 ({len(inputs)})",
        lambda: afresh(kernel, inputs, "auto"),
        lambda: theirs(array, array),
        agree,
        peer_name="strkernels",
        repeats=2,
    )
    drawn = rk.RationalKernel(renumbered(kernel.transducer, lambda weight: 0.9 * weight))
    runs = [measure(functools.partial(afresh, k, inputs, "auto")) for k in (drawn, kernel)]
    report("the same T, renumbered and reweighted", *runs, peer_name="original")


def routes(name, kernel, inputs):
    seconds = dict.fromkeys(("features", "pairwise", "auto"), math.inf)
    agree(*(kernel.gram(inputs[:2], route=route) for route in ("features", "pairwise")))
    kernel.gram(inputs)  # so that no round pays for loading the fixed loops
    # Rounds alternate between the routes, so that a slow spell of the machine hits them alike.
    for round_number in range(3):
        for route, best in seconds.items():
            if round_number == 0 or route == "auto" or best < 3 * min(seconds.values()):
                once = timeit.timeit(functools.partial(afresh, kernel, inputs, route), number=1)
                seconds[route] = min(best, once)
    ratio = seconds["auto"] / min(seconds["features"], seconds["pairwise"])
    times = "".join(f"{value:10.4f}" for value in seconds.values())
    print(f"{name:32}{len(inputs):6}{times}{ratio:8.2f}  {kernel.choose_route(inputs)}", flush=True)


def main():
    warnings.filterwarnings("ignore", ".*outside the .* alphabet")
    proteins, dna = sequences("protein/1.1.train.fasta"), sequences("dna/EP300.train.fasta")
    subsequences(proteins)
    print(f"\n{'seconds':32}inputs  features  pairwise      auto  ÷ best  takes")
    for name, kernel, inputs in [
        ("3-grams, protein", rk.NGram(3), proteins[:2]),
        ("3-grams, protein", rk.NGram(3), proteins[::10]),
        ("subsequence 2, protein", rk.Subsequence(2), proteins[::200]),
        ("subsequence 2, protein", rk.Subsequence(2), proteins[::20]),
        ("subsequence 3, protein", rk.Subsequence(3), proteins[:2]),
        ("subsequence 3, protein", rk.Subsequence(3), proteins[::80]),
        ("subsequence 3, protein", rk.Subsequence(3), proteins[::20]),
        ("subsequence 3, protein", rk.Subsequence(3), proteins[::8]),
        ("subsequence 4, protein", rk.Subsequence(4), proteins[::150]),
        ("subsequence 5, DNA", rk.Subsequence(5), dna[::100]),
        ("subsequence 5, DNA", rk.Subsequence(5), dna[::8]),
        ("subsequence 7, DNA", rk.Subsequence(7), dna[::40]),
        ("gapped (10, 6), DNA", rk.GappedKmer(10, 6), dna[:2]),
        ("gapped (10, 6), both strands", rk.GappedKmer(10, 6, both_strands=True), dna[::40]),
        ("gapped (14, 7), DNA", rk.GappedKmer(14, 7), dna[::100]),
        ("mismatch (5, 1), protein", rk.Mismatch(5, 1, alphabet="protein"), proteins[::40]),
        ("mismatch (5, 2), protein", rk.Mismatch(5, 2, alphabet="protein"), proteins[::150]),
        ("mismatch (8, 2), DNA", rk.Mismatch(8, 2), dna[::200]),
        ("mismatch (8, 2), DNA", rk.Mismatch(8, 2), dna[::20]),
        ("weighted degree 8, DNA", rk.WeightedDegree(8), dna[::10]),
    ]:
        routes(name, kernel, inputs)


if __name__ == "__main__":
    main()
