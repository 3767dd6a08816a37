"""What the wfst benchmarks share: random machines, and a fair race between three libraries."""

import tempfile
from pathlib import Path

import numpy as np

import wfst
from benchmarks.harness import measure, peer, report
from wfst import EPSILON, TROPICAL, Fst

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


def ours_of(result):
    if isinstance(result, Fst):
        return result
    result.write(path := str(Path(FOLDER.name, "result.fst")))
    return wfst.read(path)


def close(ours, theirs):
    """Loose enough for the peers' float32 weights."""
    np.testing.assert_allclose(theirs, ours, rtol=1e-3, atol=1e-2)


def race(name, machines, operations, summary, agree=close):
    """Time each library's operation, once `agree` accepts the summaries of ours and its result.

    Prints the ratio to the faster peer, and returns our measurement.
    """
    load, runs = loaders(machines), {}
    expected = summary(operations["ours"](*load["ours"]()))  # also compiles
    for library, operation in operations.items():
        results, tries = [], []
        while len(tries) < 3 and sum(run.seconds for run in tries) < 1:
            results.clear()
            operands = load[library]()
            tries.append(measure(lambda: results.append(operation(*operands)), repeats=1))  # noqa: B023
        agree(expected, summary(results[0]))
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
