import random
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import wfst
from wfst import ANY, EPSILON, SAME, Fst, Mark


def random_graph(rng, kind):
    graph = kind()
    graph.add_nodes_from((name, {"label": rng.choice("CNO")}) for name in "vwxyz")
    for _ in range(6):
        graph.add_edge(*rng.choices("vwxyz", k=2), label=rng.choice([1, 2]))
    return graph


def enumerate_walks(graph, max_length, decay, nodes, edges):
    def spell(data, wanted):
        return (str(data["label"]),) if wanted else ()

    weights = Counter()
    frontier = [(node, spell(data, nodes)) for node, data in graph.nodes(data=True)]
    for length in range(max_length + 1):
        for _, spelled in frontier:
            weights[spelled] += decay**length
        frontier = [
            (head, spelled + spell(data, edges) + spell(graph.nodes[head], nodes))
            for node, spelled in frontier
            for _, head, data in graph.edges(node, data=True)
        ]
    return weights


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(("nodes", "edges"), [(True, True), (True, False), (False, True)])
@pytest.mark.parametrize("max_length", [0, 3])
def test_walks_agree_with_enumeration(kind, nodes, edges, max_length):
    graph = random_graph(random.Random(max_length), kind)
    labels = {"node_label": "label" if nodes else None, "edge_label": "label" if edges else None}
    bounded = wfst.walks(graph, max_length=max_length, decay=0.5, **labels)
    cyclic = wfst.walks(graph, decay=0.5, **labels)
    expected = enumerate_walks(graph, max_length, 0.5, nodes, edges)
    assert bounded.is_acyclic
    assert wfst.total_weight(bounded) == pytest.approx(sum(expected.values()))
    for spelled, weight in expected.items():
        assert (bounded.weight(spelled), cyclic.weight(spelled)) == pytest.approx((weight, weight))


def test_cyclic_walks_give_the_geometric_random_walk_kernel():
    graphs = [nx.cycle_graph(4), nx.star_graph(3)]
    for graph in graphs:
        nx.set_node_attributes(graph, "C", "label")
    product = np.kron(*map(nx.to_numpy_array, graphs))
    expected = np.linalg.inv(np.eye(16) - 0.3**2 * product).sum()
    a, b = (wfst.walks(graph, decay=0.3) for graph in graphs)
    assert wfst.total_weight(a @ b) == pytest.approx(expected)


def test_a_directed_tree_needs_no_bound():
    tree = nx.DiGraph([("S", "NP"), ("S", "VP"), ("VP", "V")])
    nx.set_node_attributes(tree, {node: node for node in tree}, "tag")
    assert wfst.total_weight(wfst.walks(tree, node_label="tag")) == 4 + 3 + 1


def test_an_empty_graph_has_no_walks():
    assert wfst.total_weight(wfst.walks(nx.Graph(), max_length=2)) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "max_length= or decay="),
        ({"max_length": -1}, "max_length must be"),
        ({"max_length": 10**9}, "lower max_length"),
        ({"decay": 0}, "decay must be"),
        ({"decay": 0.1, "node_label": "atom"}, "node 'v' has no attribute 'atom'"),
        ({"decay": 0.1, "edge_label": "bond"}, "edge .* has no attribute 'bond'"),
        ({"decay": 0.1, "node_label": None, "edge_label": None}, "spell nothing"),
    ],
)
def test_bad_walk_options(options, message):
    with pytest.raises(ValueError, match=message):
        wfst.walks(random_graph(random.Random(0), nx.Graph), **options)


@pytest.mark.parametrize("finals", [{0: 0.0, 4: 2.0}, {}])
def test_networkx_round_trip(finals):
    arcs = [(1, 0, "a", Mark("gap"), 0.5), (1, 0, ANY, EPSILON, 1.5), (0, 2, SAME, SAME, 0.0)]
    fst = Fst.from_arcs(arcs, start=1, finals=finals, semiring=wfst.LOG)
    graph = wfst.to_networkx(fst)
    assert graph.edges[1, 0, 0] == {"input": "a", "output": Mark("gap"), "weight": 0.5}
    assert wfst.from_networkx(graph) == fst


def test_networkx_round_trip_of_the_empty_machine():
    empty = Fst.from_arcs([], start=0, finals={}).trim()
    assert wfst.from_networkx(wfst.to_networkx(empty)) == empty


def test_from_a_graph_with_named_nodes():
    graph = nx.DiGraph()
    graph.add_edge("even", "odd", label="a", weight=0.5)
    graph.add_edge("odd", "even", input="a", output="b")
    assert wfst.from_networkx(graph, start="even", finals=["odd"]).weight("aaa", "aba") == 0.25


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ([(0, 1)], {}, "expected a networkx graph"),
        (nx.Graph([(0, 1)]), {}, "undirected"),
        (nx.DiGraph([(0, 1)]), {}, "pass start="),
        (nx.DiGraph([(0, 1)]), {"start": 0}, "pass finals="),
        (nx.DiGraph([(0, 1)]), {"start": 0, "finals": [2]}, "final state 2"),
        (nx.DiGraph([(0, 1)]), {"start": 0, "finals": [1]}, "0 -> 1 needs a 'label'"),
    ],
)
def test_bad_graphs(graph, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        wfst.from_networkx(graph, **options)


def test_to_networkx_takes_only_a_machine():
    with pytest.raises(TypeError, match="takes an Fst"):
        wfst.to_networkx("ab")


@pytest.mark.parametrize("edge_label", [None, "kind"])
def test_edge_weights_multiply_walks_on_request(edge_label):
    graph = nx.Graph([(0, 1, {"weight": 2, "kind": "-"}), (1, 2, {"weight": 0.25, "kind": "="})])
    nx.set_node_attributes(graph, "C", "label")
    options = {"max_length": 2, "decay": 0.5, "edge_label": edge_label}
    for weight in (None, "weight"):
        step = 0.5 * nx.to_numpy_array(graph, weight=weight)
        total = wfst.total_weight(wfst.walks(graph, edge_weight=weight, **options))
        assert total == pytest.approx(3 + step.sum() + (step @ step).sum())
    for name, message in (("cost", "no attribute 'cost'"), ("kind", "kind='-'")):
        with pytest.raises(ValueError, match=rf"edge \(0, 1\) has {message}"):
            wfst.walks(graph, edge_weight=name, **options)
