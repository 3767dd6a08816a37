import networkx as nx
import pytest

from tests.support.machines import assert_same_relation, every_semiring, random_machine, relation
from wfst import Fst, topological_sort
from wfst.algorithms import structure


@pytest.mark.parametrize("seed", range(12))
def test_matches_networkx(seed):
    f = random_machine(seed, states=60, arcs=60 + 2 * seed, acyclic=seed % 3 == 0)
    f = Fst.from_arcs(f.arcs(), start=f.start, finals=list(f.finals)[:1])
    graph = nx.DiGraph(arc[:2] for arc in f.arcs())
    graph.add_nodes_from(range(f.num_states))
    component, count = structure.strongly_connected_components(f)
    ours = {frozenset((component == c).nonzero()[0]) for c in range(count)}
    assert ours == set(map(frozenset, nx.strongly_connected_components(graph)))
    assert all(component[p] <= component[q] for p, q in graph.edges)
    assert f.is_acyclic == nx.is_directed_acyclic_graph(graph)
    (final,) = f.finals
    assert set(structure.accessible(f).nonzero()[0]) == {f.start} | nx.descendants(graph, f.start)
    assert set(structure.coaccessible(f).nonzero()[0]) == {final} | nx.ancestors(graph, final)


@every_semiring
def test_trimming_and_sorting_keep_the_relation(semiring):
    for seed in range(10):
        f = random_machine(seed, semiring, states=8)
        ordered = topological_sort(f)
        assert all(arc.source < arc.target for arc in ordered.arcs())
        for result in (ordered, f.trim()):
            assert_same_relation(relation(result), relation(f), semiring)


def test_trimming_drops_dead_ends_unreached_states_and_zero_arcs():
    arcs = [(1, 3, *"aa"), (1, 2, *"bb"), (0, 3, *"cc"), (1, 4, *"dd", 0.0)]
    assert Fst.from_arcs(arcs, start=1, finals=[3, 4]).trim() == Fst.from_string("a")


def test_a_cycle_has_no_order():
    with pytest.raises(ValueError, match="cycle"):
        topological_sort(Fst.from_string("a").closure())
