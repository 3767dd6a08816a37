"""Optimisation and search against the faster of Pynini and rustfst, at 10⁵ and 10⁶ arcs.

Run `python -m benchmarks.bench_wfst_toolbox [CASE...]`. Machines are loaded afresh outside the
timing. rustfst takes part where its Python package has the operation. The peers' best paths and
samples are left as machines, while ours are spelled out as Python values.
"""

import math
import sys
from itertools import pairwise

import numpy as np

import wfst
from benchmarks.harness import peer
from benchmarks.wfst_contest import growth, machine, ours_of, pynini, race
from wfst import LOG, TROPICAL, Fst

Best = peer("rustfst.algorithms.shortest_path").ShortestPathConfig


def lattice(arcs, **options):
    return machine(arcs, width=arcs // 1000, **options)


def from_columns(sources, targets, inputs, outputs, costs, finals):
    columns = (np.ravel(column) for column in (sources, targets, inputs, outputs, costs))
    labels = range(1, 27)
    return Fst.from_arrays(*columns, labels=labels, finals=finals, semiring=TROPICAL)


def lexicon(arcs, *, transducer=False):
    """One chain of ten letters per distinct word. Costs are whole, so float32 merges the same."""
    rng, words = np.random.default_rng(0), arcs // 10
    letters = rng.choice(6**10, (words, 1), replace=False) // 6 ** np.arange(10) % 6
    targets = np.arange(1, arcs + 1).reshape(words, 10)
    sources = (targets - 1) * (np.arange(10) > 0)
    outputs = rng.integers(26, size=arcs) if transducer else letters
    costs = rng.integers(4, size=arcs)
    return from_columns(sources, targets, letters, outputs, costs, targets[:, -1].tolist())


def sausages(arcs):
    """An ambiguous lattice, five states wide, that narrows to one state after every third layer."""
    rng, blocks = np.random.default_rng(0), arcs // 60
    layers = [[0], range(1, 6), range(6, 11), range(11, 16), [16]]
    ends = np.array([(p, q) for a, b in pairwise(layers) for p in a for q in b])
    sources, targets = (16 * np.arange(blocks)[:, None] + column for column in ends.T)
    labels, costs = rng.integers(4, size=(2, sources.size))
    return from_columns(sources, targets, labels, labels, costs, [16 * blocks])


def redundant(arcs, *, seed=0, weighted=True):
    """A cyclic deterministic acceptor in which every state has three equivalent copies."""
    rng, classes = np.random.default_rng(0), arcs // 20
    moves, costs = (np.tile(rng.integers(top, size=5 * classes), 4) for top in (classes, 4))
    targets = moves + classes * np.random.default_rng(seed).integers(4, size=arcs)
    sources, labels = np.divmod(np.arange(arcs), 5)
    finals = range(0, 4 * classes, 10)
    return from_columns(sources, targets, labels, labels, costs * weighted, finals).trim()


def size_and_total(result):
    fst = ours_of(result).trim()
    return [fst.num_states, wfst.total_weight(fst)]


def total(result):
    return [wfst.total_weight(ours_of(result))]


def costs(result):
    found = result if isinstance(result, list) else wfst.paths(ours_of(result))
    return sorted(path.weight for path in found)


def mean_length(result):
    found = result if isinstance(result, list) else wfst.paths(ours_of(result))
    return round(np.mean([len(path.input) for path in found]))


def listed_by_pynini(fst):
    found, paths = [], fst.paths()
    while not paths.done():
        found.append((paths.ilabels(), paths.olabels(), paths.weight()))
        paths.next()
    return found


def posteriors_by_pynini(fst):
    """Only the two sums, leaving out the loop over arcs, which Pynini would run in Python."""
    return pynini.shortestdistance(fst), pynini.shortestdistance(fst, reverse=True)


def start_mass(result):
    if isinstance(result, np.ndarray):
        return result[:10].sum()
    before, after = result
    ends = zip(before[::-1], after[::-1], strict=True)
    return sum(math.exp(float(after[0]) - float(a)) for a, b in ends if float(b) == 0)


def determinization(make, summary):
    return make, summary, wfst.determinize, pynini.determinize, lambda f: f.determinize()


def minimization(make):
    return make, size_and_total, wfst.minimize, lambda f: f.minimize(), lambda f: f.minimize()


def best(make, n, distinct=False):
    return (
        make,
        costs,
        lambda f: wfst.n_best(f, n, distinct=distinct),
        lambda f: pynini.shortestpath(f, nshortest=n, unique=distinct),
        lambda f: f.shortest_path(Best(n, distinct)),
    )


# Each case: the operands for a size, what must agree, then ours, Pynini's and perhaps rustfst's.
CASES = {
    "determinize-acceptor": determinization(lambda m: [lexicon(m)], size_and_total),
    "determinize-transducer": determinization(lambda m: [lexicon(m, transducer=True)], total),
    "determinize-lattice": determinization(lambda m: [sausages(m)], total),
    "minimize-acyclic": minimization(lambda m: [wfst.determinize(lexicon(m))]),
    "minimize-cyclic": minimization(lambda m: [redundant(m, weighted=False)]),
    "push": (
        lambda m: [lattice(m, semiring=LOG)], total, wfst.push_weights, lambda f: f.push(),
    ),
    "prune": (
        lambda m: [lattice(m, epsilon=0.2)], total,
        lambda f: wfst.prune(f, 5.0), lambda f: f.prune(weight=5.0),
    ),
    "best-acyclic": best(lambda m: [lattice(m, epsilon=0.2)], 1),
    "best-cyclic": best(lambda m: [machine(m)], 1),
    "100-best": best(lambda m: [lattice(m, epsilon=0.2)], 100),
    "100-best-distinct": best(lambda m: [lexicon(m)], 100, True),
    "10-best-distinct-lattice": best(lambda m: [sausages(m)], 10, True),
    "paths": (
        lambda m: [lexicon(m)], lambda found: sorted(float(path[2]) for path in found),
        lambda f: list(wfst.paths(f)), listed_by_pynini,
    ),
    "sample": (
        lambda m: [lattice(m, semiring=LOG)], mean_length, lambda f: wfst.sample(f, 1000, seed=0),
        lambda f: pynini.randgen(f, npath=1000, seed=1, select="log_prob"),
    ),
    "posteriors": (
        lambda m: [lattice(m, semiring=LOG)], start_mass, wfst.arc_posteriors, posteriors_by_pynini,
    ),
    "equivalent": (
        lambda m: [redundant(m), redundant(m, seed=1)], int, wfst.equivalent, pynini.equivalent,
    ),
    "difference": (
        lambda m: [lexicon(m), wfst.determinize(lexicon(m // 2)).map_weights(lambda cost: 0)],
        size_and_total, wfst.difference, pynini.difference,
    ),
}  # fmt: skip


def contest(name, arcs):
    make, summary, *operations = CASES[name]
    by_library = dict(zip(("ours", "pynini", "rustfst"), operations, strict=False))
    return race(f"{name}, {arcs:.0e} arcs", make(arcs), by_library, summary)


def main(names):
    if unknown := set(names) - CASES.keys():
        sys.exit(f"unknown case {min(unknown)}; choose from {', '.join(CASES)}")
    for name in names or CASES:
        growth(contest(name, 10**5), contest(name, 10**6))


if __name__ == "__main__":
    main(sys.argv[1:])
