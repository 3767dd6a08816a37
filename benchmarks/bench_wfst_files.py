"""Reading machine files, against the faster of Pynini and rustfst; and reading lattices.

Give numbers of arcs as arguments to measure only those sizes.
"""

import math
import sys
import tempfile
from pathlib import Path

import numpy as np

import wfst

from .harness import data, measure, peer, report


def random_machine(arcs, labels):
    """Five arcs to a state, with weights of at most nine digits, as fstprint gives them."""
    rng, states = np.random.default_rng(0), arcs // 5
    sources, targets = np.arange(arcs) // 5, rng.integers(states, size=arcs)
    sides, weights = rng.integers(len(labels), size=(2, arcs)), rng.uniform(0, 9, arcs).round(8)
    options = {"labels": labels, "finals": [states - 1], "semiring": wfst.TROPICAL}
    return wfst.Fst.from_arrays(sources, targets, *sides, weights, **options)


def race(name, fst, ours, peers, repeats):
    """Each peer is a reader and a function that lists one state's targets and weights."""
    read = ours()
    assert (read.num_states, read.num_arcs) == (fst.num_states, fst.num_arcs)
    probe = fst.num_states - 1
    own = slice(*read._offsets[probe : probe + 2])
    runs = {}
    for peer_name, (reader, arcs_of) in peers.items():
        theirs = reader()
        arcs = arcs_of(theirs, probe)
        np.testing.assert_allclose(arcs, np.c_[read._targets[own], read._weights[own]], atol=1e-5)
        del theirs
        runs[peer_name] = measure(reader, repeats=repeats)
    fastest = min(runs, key=lambda peer_name: runs[peer_name].seconds)
    report(name, measure(ours, repeats=repeats), runs[fastest], peer_name=fastest)


def machines(arcs, folder):
    openfst, rustfst = peer("pywrapfst"), peer("rustfst")
    fst = random_machine(arcs, [wfst.EPSILON, *range(1, 1000)])
    vector, const, far, text = (str(folder / n) for n in ("v.fst", "c.fst", "a.far", "t.txt"))
    wfst.write(fst, vector)
    wfst.write_archive({"only": fst}, far)
    loaded = openfst.Fst.read(vector)
    openfst.convert(loaded, "const").write(const)
    Path(text).write_text(loaded.print())
    del loaded

    def compiled():
        compiler = openfst.Compiler(keep_state_numbering=True)
        compiler.write(Path(text).read_text())
        return compiler.compile()

    def pynini(reader):
        return {
            "Pynini": (reader, lambda f, s: [(a.nextstate, float(a.weight)) for a in f.arcs(s)])
        }

    def rust(reader):
        return {"rustfst": (reader, lambda f, s: [(a.next_state, a.weight) for a in f.trs(s)])}

    cases = {
        "vector": (
            vector,
            pynini(lambda: openfst.Fst.read(vector)) | rust(lambda: rustfst.VectorFst.read(vector)),
        ),
        "const": (
            const,
            pynini(lambda: openfst.Fst.read(const)) | rust(lambda: rustfst.ConstFst.read(const)),
        ),
        # rustfst-python reads neither of these.
        "FAR": (far, pynini(lambda: openfst.FarReader.open(far).get_fst())),
        "AT&T text": (text, pynini(compiled)),
    }
    for kind, (path, peers) in cases.items():
        name, repeats = f"read {kind}, {arcs:,} arcs", min(10, max(1, 3 * 10**6 // arcs))
        race(name, fst, lambda path=path: wfst.read(path), peers, repeats)


def lattices():
    paths = sorted(data("speech/lattices").iterdir())
    assert math.isclose(wfst.total_weight(wfst.read_lattice(paths[0])), 0, abs_tol=1e-9)
    run = measure(lambda: [wfst.read_lattice(path) for path in paths], repeats=2)
    print(f"{f'read and normalise {len(paths):,} SLF lattices':55} ours {run}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        for arcs in map(int, sys.argv[1:] or (10**5, 10**6, 10**7)):
            machines(arcs, Path(folder))
    lattices()


if __name__ == "__main__":
    main()
