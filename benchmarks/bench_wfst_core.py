"""Composition, shortest distance and the basic operations against Pynini and rustfst.

Run `python -m benchmarks.bench_wfst_core [GROUP...]`. Each ratio is to the faster peer. All three
get the same arc-sorted machines, freshly loaded outside the timing, so that nobody profits from
a cache or pays for a copy. Results are trimmed on all sides. rustfst's Python package has only
tropical weights and no shortest distance.
"""

import gc
import sys
import timeit

import numpy as np

import wfst
from benchmarks.harness import Measurement, report
from benchmarks.wfst_contest import (
    FOLDER,
    close,
    growth,
    loaders,
    machine,
    ours_of,
    pynini,
    race,
    rustfst,
)
from wfst import LOG, TROPICAL, Fst


def shuffled(fst):
    """`fst` with its states numbered at random."""
    new = np.random.default_rng(0).permutation(fst.num_states)
    arcs = (new[fst._sources()], new[fst._targets], fst._ilabels, fst._olabels, fst._weights)
    return Fst._from_ids(
        *arcs, fst._finals[np.argsort(new)], new[fst.start], fst._table, fst.semiring
    )


def summary(result):
    """What must agree: all distances, or a machine's number of states and its best cost."""
    if isinstance(result, list | np.ndarray):
        distances = np.fromiter(map(float, result), float)
        return 0, distances[np.isfinite(distances)]
    result = ours_of(result)
    return result.num_states, wfst.total_weight(result)


def agree(ours, theirs):
    assert abs(theirs[0] - ours[0]) <= 1  # union and closure may need no new start state
    close(ours[1], theirs[1])


def contest(name, machines, **operations):
    return race(name, machines, operations, summary, agree)


def compose_case(name, a, b):
    return contest(
        f"compose {name}, {(a @ b).num_arcs:.0e} arcs",
        [a, b],
        ours=wfst.compose,
        pynini=pynini.compose,
        rustfst=rustfst.VectorFst.compose,
    )


def compose_lattices():
    for name, epsilon, size in (("lattice", 0.0, 5_000), ("lattice with ε", 0.1, 3_400)):
        model = machine(200, seed=1, epsilon=epsilon)
        lattices = (machine(n * size, width=10, epsilon=epsilon) for n in (1, 10, 100))
        growth(*[compose_case(name, lattice, model) for lattice in lattices][-2:])


def compose_sparse():
    """Only states of equal depth meet, so few of the possible pairs exist."""
    pairs = ((machine(n, width=10), machine(10 * n, seed=1, width=100)) for n in (1_500, 15_000))
    growth(*(compose_case("two lattices", *pair) for pair in pairs))


def compose_cyclic():
    for name, epsilon in (("cyclic", 0.0), ("cyclic with ε", 0.1)):
        for arcs in (1_000, 3_200):
            compose_case(name, *(machine(arcs, seed=s, epsilon=epsilon) for s in (0, 1)))


def compose_small():
    machines = [machine(10, seed=seed, degree=2, symbols=2) for seed in (2, 3)]
    load = loaders(machines)
    assert wfst.compose(*machines).num_states == pynini.compose(*load["pynini"]()).num_states() > 1

    def per_call(compose, pairs):
        return timeit.timeit(lambda: compose(*next(pairs)), number=1000) / 1000

    runs = [
        min(per_call(compose, iter([load[library]() for _ in range(1000)])) for _ in range(3))
        for library, compose in (("ours", wfst.compose), ("pynini", pynini.compose))
    ]
    report("compose two ten-arc machines", *(Measurement(s, 0) for s in runs), peer_name="pynini")


def apply_small():
    """One word through a lexicon, from str to str. Pynini's machine is sorted beforehand."""
    rng = np.random.default_rng(0)
    words = ["".join(word) for word in rng.choice(list("abcdefghij"), (1000, 8))]
    pairs = {word: word[::-1].upper() for word in words}
    ours = wfst.string_map(pairs, semiring=TROPICAL)
    theirs = pynini.string_map(pairs.items()).arcsort("ilabel")
    runs = []
    for apply in (lambda x: ours.apply(x)[0][0], lambda x: pynini.compose(x, theirs).string()):
        assert list(map(apply, pairs)) == list(pairs.values())
        seconds = timeit.repeat(lambda f=apply: list(map(f, pairs)), number=1, repeat=3)
        runs.append(Measurement(min(seconds) / len(pairs), 0))
    report("apply a lexicon to one word", *runs, peer_name="pynini")


def distance_cases(name, sizes, **shape):
    for semiring in (TROPICAL, LOG):
        runs = [
            contest(
                f"distance {name} {semiring.name}, {arcs:.0e} arcs",
                [machine(arcs, semiring=semiring, epsilon=0.1, **shape)],
                ours=wfst.shortest_distance,
                pynini=pynini.shortestdistance,
            )
            for arcs in sizes[semiring]
        ]
        growth(*runs[-2:])


def distance_acyclic():
    distance_cases("acyclic", dict.fromkeys([TROPICAL, LOG], (10**5, 10**6, 10**7)), width=1000)


def distance_cyclic():
    distance_cases("cyclic", {TROPICAL: (10**5, 10**6, 10**7), LOG: (10**5, 10**6)})


def in_place(method):
    """Some of rustfst's methods change their operand, and return an empty machine."""
    return lambda fst: (method(fst), fst)[1]


def basic_operations():
    vector = rustfst.VectorFst
    cases = {  # how many operands, then our operation, Pynini's and rustfst's
        "trim": (1, Fst.trim, pynini.Fst.connect, vector.connect),
        "topological sort": (
            1,
            wfst.topological_sort,
            pynini.Fst.topsort,
            in_place(vector.top_sort),
        ),
        "reverse": (1, Fst.reverse, pynini.reverse, vector.reverse),
        "remove ε": (1, wfst.remove_epsilon, pynini.Fst.rmepsilon, in_place(vector.rm_epsilon)),
        "union": (2, wfst.union, pynini.Fst.union, vector.union),
        "concatenate": (2, wfst.concatenate, pynini.Fst.concat, vector.concat),
        "closure": (1, Fst.closure, pynini.closure, None),
        "invert": (1, Fst.inverse, pynini.Fst.invert, None),
        "project": (1, lambda f: f.project("input"), lambda f: f.project("input"), vector.project),
    }
    lattices = [shuffled(machine(arcs, width=100, epsilon=0.05)) for arcs in (10**5, 10**6)]
    for name, (operands, *functions) in cases.items():
        operations = {
            k: f for k, f in zip(["ours", "pynini", "rustfst"], functions, strict=True) if f
        }
        for lattice in lattices:
            contest(f"{name}, {lattice.num_arcs:.0e} arcs", [lattice] * operands, **operations)


GROUPS = {
    group.__name__: group
    for group in (
        compose_small,
        apply_small,
        compose_lattices,
        compose_sparse,
        compose_cyclic,
        distance_acyclic,
        distance_cyclic,
        basic_operations,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"no group named {', '.join(sorted(unknown))}; choose from {', '.join(GROUPS)}")
    wfst.total_weight(machine(100))
    gc.freeze()  # or collecting Numba's objects before each timing would take most of the run
    with FOLDER:
        for group in sys.argv[1:] or GROUPS:
            GROUPS[group]()
