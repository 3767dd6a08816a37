"""Expected 1- to 3-gram counts of speech lattices, against Pynini, and on one huge lattice."""

import numpy as np
import scipy.sparse

import rational_kernels as rk
import wfst
from benchmarks.harness import compare, data, measure, peer, report

pynini = peer("pynini")
ORDERS = (1, 3)


def read():
    tables = (data(f"speech/{part}.tsv") for part in ("train", "test"))
    return [x for t in tables for x in rk.read_dataset(t, input_column="lattice").inputs]


def to_pynini(lattice, ids):
    fst = pynini.Fst("log")
    fst.add_states(lattice.num_states)
    fst.set_start(lattice.start)
    for source, target, word, _, cost in lattice.arcs():
        label = ids.get(word, 0)
        fst.add_arc(source, pynini.Arc(label, label, pynini.Weight("log", cost), target))
    for state, cost in lattice.finals.items():
        fst.set_final(state, pynini.Weight("log", cost))
    return fst


def pynini_counter(ids):
    counter, one, end = pynini.Fst("log"), pynini.Weight.one("log"), ORDERS[1]
    counter.add_states(end + 1)
    counter.set_start(0)
    counter.set_final(end)
    for label in ids.values():
        for state in (0, end):
            counter.add_arc(state, pynini.Arc(label, 0, one, state))
        for state in range(end):
            for target in {state + 1, end}:
                counter.add_arc(state, pynini.Arc(label, label, one, target))
    return counter.arcsort("ilabel")


def count_automaton(lattice, counter):
    """The fastest of the recipes tried; docs/benchmarks.md lists the others."""
    grams = pynini.compose(lattice.copy().rmepsilon(delta=1e-9), counter).project("output")
    return pynini.determinize(grams.rmepsilon(delta=1e-9), delta=1e-6)


def pynini_matrix(lattices, counter):
    """The vocabulary of label tuples, and the sparse matrix of counts over it."""
    vocabulary, columns, costs, offsets = {}, [], [], [0]
    for lattice in lattices:
        paths = pynini.arcmap(count_automaton(lattice, counter), map_type="to_std").paths()
        while not paths.done():
            columns.append(vocabulary.setdefault(tuple(paths.olabels()), len(vocabulary)))
            costs.append(float(paths.weight()))
            paths.next()
        offsets.append(len(columns))
    return vocabulary, scipy.sparse.csr_array((np.exp(-np.array(costs)), columns, offsets))


def against_pynini():
    read()
    print(f"reading 1,200 lattices: {measure(read)}")
    lattices = read()
    words = sorted({word for lattice in lattices for word in lattice.symbols})
    ids = {word: i + 1 for i, word in enumerate(words)}
    theirs, counter = [to_pynini(x, ids) for x in lattices], pynini_counter(ids)
    vectorizer = rk.SequenceVectorizer(rk.NGram(ORDERS, tokens="whitespace"))

    def agree(ours, result):
        vocabulary, matrix = result
        places = {" ".join(words[i - 1] for i in gram): n for gram, n in vocabulary.items()}
        matrix = matrix[:, [places[name] for name in vectorizer.get_feature_names_out()]]
        assert (matrix.nnz, len(places)) == (ours.nnz, ours.shape[1])
        assert abs(matrix - ours).max() < 1e-4  # Pynini's weights are float32

    def our_matrix():
        return vectorizer.fit_transform(lattices)

    name = "1-3-grams of 1,200 lattices"
    compare(name, our_matrix, lambda: pynini_matrix(theirs, counter), agree, peer_name="Pynini")
    automata = measure(lambda: [count_automaton(x, counter) for x in theirs])
    report(
        "  if Pynini stops at automata of counts", measure(our_matrix), automata, peer_name="Pynini"
    )


def huge_lattices():
    """Confusion networks of ten words to a slot, so 10^slots paths."""
    rng = np.random.default_rng(0)
    vectorizer = rk.SequenceVectorizer(rk.NGram(ORDERS, tokens="whitespace"))
    for slots in (1_000, 10_000):
        choices = [rng.choice(1000, 10, replace=False) for _ in range(slots)]
        lattice = wfst.confusion_network([{f"w{w}": 0.1 for w in slot} for slot in choices])
        matrix = vectorizer.fit_transform([lattice])
        np.testing.assert_allclose(matrix.sum(), 3 * slots - 3)
        run = measure(lambda x=lattice: vectorizer.fit_transform([x]))
        print(f"{lattice.num_arcs:7,} arcs, 10^{slots} paths, {matrix.nnz:,} n-grams: {run}")


if __name__ == "__main__":
    against_pynini()
    huge_lattices()
