"""Composition, shortest distance and the basic operations against Pynini and rustfst.

Run `python -m benchmarks.bench_wfst_core [GROUP...]`. Each ratio is to the faster peer. All three
get the same arc-sorted machines, freshly loaded outside the timing, so that nobody profits from
a cache or pays for a copy. Results are trimmed on all sides. rustfst's Python package has only
tropical weights and no shortest distance.
"""

import gc
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

import wfst
from benchmarks.harness import Measurement, measure, peer, report
from wfst import EPSILON, LOG, TROPICAL, Fst

pynini, rustfst = peer("pynini"), peer("rustfst")
FOLDER = tempfile.TemporaryDirectory()


def machine(arcs, *, seed=0, degree=10, symbols=10, epsilon=0.0, width=None, semiring=TROPICAL):
    """A random acceptor: layers of `width` states, or without a width one cyclic tangle.

    The probabilities that leave each state add up to 0.9.
    """
    rng, states = np.random.default_rng(seed), arcs // degree
    shape = (states, degree)
    labels = np.sort(rng.integers(1, symbols + 1, shape) * (rng.random(shape) >= epsilon)).ravel()
    masses = rng.uniform(0.1, 1, shape)
    costs = -np.log(0.9 * masses / masses.sum(axis=1, keepdims=True)).ravel()
    sources = np.repeat(np.arange(states), degree)
    if width:
        targets = (sources // width + 1) * width + rng.integers(width, size=len(sources))
        finals = range(states, states + width)
    else:
        targets, finals = rng.integers(states, size=len(sources)), range(0, states, 10)
    names = [EPSILON, *range(1, symbols + 1)]
    return Fst.from_arrays(
        sources, targets, labels, labels, costs, labels=names, finals=finals, semiring=semiring
    )


def shuffled(fst):
    """`fst` with its states numbered at random."""
    new = np.random.default_rng(0).permutation(fst.num_states)
    arcs = (new[fst._sources()], new[fst._targets], fst._ilabels, fst._olabels, fst._weights)
    return Fst._from_ids(
        *arcs, fst._finals[np.argsort(new)], new[fst.start], fst._table, fst.semiring
    )


def loaders(machines):
    """For each library, a function that gives new copies of `machines`."""
    paths = [str(Path(FOLDER.name, f"{i}.fst")) for i in range(len(machines))]
    for fst, path in zip(machines, paths, strict=True):
        wfst.write(fst, path)
        pynini.Fst.read(path).arcsort("olabel").arcsort("ilabel").write(path)  # records the order
    return {
        "ours": lambda: [fst._replace() for fst in machines],
        "pynini": lambda: [pynini.Fst.read(path) for path in paths],
        "rustfst": lambda: [rustfst.VectorFst.read(path) for path in paths],
    }


def summary(result):
    """What must agree: all distances, or a machine's number of states and its best cost."""
    if isinstance(result, list | np.ndarray):
        distances = np.fromiter(map(float, result), float)
        return 0, distances[np.isfinite(distances)]
    if not isinstance(result, Fst):
        path = str(Path(FOLDER.name, "result.fst"))
        result.write(path)
        result = wfst.read(path)
    return result.num_states, wfst.total_weight(result)


def contest(name, machines, **operations):
    """Check and time each library's operation; returns our measurement."""
    load, runs = loaders(machines), {}
    states, costs = summary(operations["ours"](*load["ours"]()))
    for library, operation in operations.items():
        results, tries = [], []
        while len(tries) < 3 and sum(run.seconds for run in tries) < 1:
            results.clear()
            operands = load[library]()
            tries.append(measure(lambda: results.append(operation(*operands)), repeats=1))  # noqa: B023
        their_states, their_costs = summary(results[0])
        assert abs(their_states - states) <= 1  # union and closure may need no new start state
        np.testing.assert_allclose(their_costs, costs, rtol=1e-3, atol=1e-2)
        runs[library] = min(tries, key=lambda run: run.seconds)
    ours = runs.pop("ours")
    faster = min(runs, key=lambda library: runs[library].seconds)
    report(name, ours, runs[faster], peer_name=faster)
    return ours


def growth(smaller, larger):
    memory = larger.megabytes / max(smaller.megabytes, 1)
    print(
        f"  ten times the size: {larger.seconds / smaller.seconds:.1f}x time, {memory:.1f}x memory"
    )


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
