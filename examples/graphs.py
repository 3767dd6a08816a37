"""Classify graphs by their labelled walks: python examples/graphs.py [FOLDER]

FOLDER holds a data set in the TU format, such as MUTAG. Without one, it simulates rings of atoms
and asks whether a nitrogen lies next to an oxygen.
"""

import random
import sys
from pathlib import Path

import networkx as nx
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score

import rational_kernels as rk
import svm
import wfst


def read_tu(folder):
    def column(name):
        return (folder / f"{folder.name}_{name}.txt").read_text().splitlines()

    labels, owners = column("graph_labels"), [int(g) - 1 for g in column("graph_indicator")]
    graphs = [nx.Graph() for _ in labels]
    for node, (owner, atom) in enumerate(zip(owners, column("node_labels"), strict=True)):
        graphs[owner].add_node(node, label=f"atom {atom}")
    for pair, bond in zip(column("A"), column("edge_labels"), strict=True):
        u, v = (int(end) - 1 for end in pair.split(","))
        graphs[owners[u]].add_edge(u, v, label=f"bond {bond}")
    return graphs, labels


def simulate(count=80):
    rng, graphs, labels = random.Random(0), [], []
    for _ in range(count):
        atoms = rng.sample("CCCCNO", 6)
        ring = nx.cycle_graph(6)
        nx.set_node_attributes(ring, dict(enumerate(atoms)), "label")
        nx.set_edge_attributes(ring, "-", "label")
        graphs.append(ring)
        labels.append(ring.has_edge(atoms.index("N"), atoms.index("O")))
    return graphs, labels


def accuracy(graphs, labels):
    """Ten-fold accuracy, with C chosen inside each training fold."""
    # T copies its input, so each distinct walk is one feature.
    copy = wfst.Fst.from_arcs([(0, 0, wfst.SAME, wfst.SAME)], finals=[0])
    walks = [wfst.walks(graph, max_length=3) for graph in graphs]
    gram = rk.RationalKernel(copy).gram(walks)  # not normalised: a molecule's size matters
    search = GridSearchCV(svm.SVC(), {"C": [0.0001, 0.001, 0.01, 0.1]})
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return cross_val_score(search, gram, labels, cv=folds).mean()


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print("Simulated molecules.")
    data = read_tu(Path(sys.argv[1])) if len(sys.argv) > 1 else simulate()
    print(f"ten-fold accuracy {accuracy(*data):.3f}")
