"""Draw the transducers behind string kernels, and the steps of composing with an ε-filter.

    python examples/diagrams.py [FOLDER] [--format png]

The pictures go to FOLDER, by default output/. Those in the manual come from
`python examples/diagrams.py docs/images`. Needs Graphviz's dot program, except for `--format dot`.
"""

import argparse
from pathlib import Path

import wfst
from wfst import ANY, EPSILON, SAME, Fst


def counter(pattern):
    """Skip, copy a match, skip. No arc of `pattern` may enter its start or leave a final state."""
    skips = [(state, state, ANY, EPSILON) for state in (pattern.start, *pattern.finals)]
    return Fst.from_arcs([*skips, *pattern.arcs()], start=pattern.start, finals=pattern.finals)


def chain(*pairs):
    arcs = [(state, state + 1, *pair) for state, pair in enumerate(pairs)]
    return Fst.from_arcs(arcs, finals=[len(pairs)])


def weighted_machines():
    a = Fst.from_arcs([(0, 1, "a", "b", 0.1), (0, 1, "a", "c", 0.2)], finals={1: 0.5})
    b = Fst.from_arcs([(0, 1, "b", "d", 0.3), (0, 2, "c", "d", 0.4)], finals={1: 1.0, 2: 0.5})
    return {
        "a": ("A", a),
        "b": ("B", b),
        "a-b": ("A ∘ B", wfst.compose(a, b, keep_pairs=True)),
    }


def kernel_machines():
    bigram = Fst.from_arcs(
        [(0, 0, ANY, EPSILON), (0, 1, SAME, SAME), (1, 2, SAME, SAME), (2, 2, ANY, EPSILON)],
        finals=[2],
    )
    gappy = Fst.from_arcs([*bigram.arcs(), (1, 1, ANY, EPSILON, 0.5)], finals=[2])
    kernel = wfst.compose(bigram, bigram.inverse(), keep_pairs=True)
    print("bigram K(abab, bab) =", kernel.weight("abab", "bab"))
    print("gappy bigram K(cat, cat) =", (gappy @ gappy.inverse()).weight("cat", "cat"))
    return {
        "counting": ("Counting the matches of ab*a", counter(wfst.regex("ab*a"))),
        "bigram": ("The bigram counter T", bigram),
        "gappy-bigram": ("Gappy bigrams, with 0.5 for each symbol in the gap", gappy),
        "bigram-inverse": ("The inverse T⁻¹", bigram.inverse()),
        "bigram-kernel": ("The bigram kernel T ∘ T⁻¹", kernel),
    }


def filter_machines():
    first = chain(("a", "a"), ("b", EPSILON), ("c", EPSILON), ("d", "d"))
    second = chain(("a", "d"), (EPSILON, "e"), ("d", "a"))
    unfiltered = wfst.compose(first, second, filter=None, keep_pairs=True)
    left, right = wfst.mark_epsilons(first, "output"), wfst.mark_epsilons(second, "input")
    left_filtered = wfst.compose(left, wfst.epsilon_filter("ad"), keep_pairs=True)
    filtered = wfst.compose(left_filtered, right, keep_pairs=True)
    print("weight of (abcd, dea) with no filter =", unfiltered.weight("abcd", "dea"))
    print("weight of (abcd, dea) with the filter =", filtered.weight("abcd", "dea"))
    return {
        "t1": ("T₁", first),
        "t2": ("T₂", second),
        "unfiltered": ("With no filter: five paths for one alignment", unfiltered),
        "t1-marked": ("T̃₁", left),
        "t2-marked": ("T̃₂", right),
        "filter": ("The ε-filter F", wfst.epsilon_filter()),
        "filtered": ("T̃₁ ∘ F ∘ T̃₂: one path", filtered),
    }


def main():
    parser = argparse.ArgumentParser(description="Draw the manual's transducers.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("output"))
    parser.add_argument("--format", choices=["svg", "png", "pdf", "dot"], default="svg")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    pictures = weighted_machines() | filter_machines() | kernel_machines()
    for name, (title, machine) in pictures.items():
        machine.draw(options.folder / f"{name}.{options.format}", title=title)
    print(f"wrote {len(pictures)} pictures to {options.folder}")


if __name__ == "__main__":
    main()
