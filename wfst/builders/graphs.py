"""Machines to and from networkx graphs, and the acceptor of a graph's walks."""

import math
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from wfst.algorithms.operands import common_semiring
from wfst.errors import SizeLimitError
from wfst.fst import Fst
from wfst.semiring import REAL, Semiring, check_is_semiring
from wfst.symbols import EPSILON_ID, FIRST_SYMBOL_ID, SymbolTable

from ..errors import InputError, InputTypeError

if TYPE_CHECKING:
    import networkx

MAX_WALK_ARCS = 50_000_000


def to_networkx(fst: Fst) -> "networkx.MultiDiGraph":
    """A networkx graph with a node per state and an edge per arc. Linear time.

    Args:
        fst: The machine.

    Returns:
        A MultiDiGraph. Edges have the attributes `input`, `output` and `weight`, final nodes have
        their weight as `final`, and the graph has `start` and `semiring`.

    Example:
        >>> import wfst
        >>> graph = wfst.to_networkx(wfst.Fst.from_arcs([(0, 1, "a", "b", 0.5)], finals=[1]))
        >>> list(graph.edges(data=True))
        [(0, 1, {'input': 'a', 'output': 'b', 'weight': 0.5})]
    """
    import networkx

    common_semiring("to_networkx", fst)
    graph = networkx.MultiDiGraph(start=fst.start, semiring=fst.semiring)
    graph.add_nodes_from(range(fst.num_states))
    networkx.set_node_attributes(graph, fst.finals, "final")
    for arc in fst.arcs():
        graph.add_edge(
            arc.source, arc.target, input=arc.input, output=arc.output, weight=arc.weight
        )
    return graph


def from_networkx(
    graph: "networkx.DiGraph",
    *,
    start: Hashable | None = None,
    finals: Mapping[Hashable, Any] | Iterable[Hashable] | None = None,
    semiring: Semiring | None = None,
) -> Fst:
    """The machine of a directed graph with the attributes that `to_networkx` writes. Linear time.

    Args:
        graph: A directed networkx graph, whose nodes become states in node order. An edge may
            have `label` for both `input` and `output`, and its `weight` defaults to one.
        start: The start node, in place of the graph's attribute `start`.
        finals: The final nodes, or their weights by node, in place of the nodes' `final`.
        semiring: The semiring, in place of the graph's `semiring`. With neither, it is REAL.

    Example:
        >>> import networkx
        >>> import wfst
        >>> graph = networkx.DiGraph([("begin", "end", {"label": "a", "weight": 0.5})])
        >>> wfst.from_networkx(graph, start="begin", finals=["end"]).weight("a")
        0.5
    """
    states = _numbered_nodes(graph)
    if not graph.is_directed():
        raise InputError("the graph is undirected; use graph.to_directed(), or wfst.walks(graph)")
    ring = semiring or graph.graph.get("semiring", REAL)
    check_is_semiring(ring)
    if not states:
        return Fst._empty(SymbolTable(), ring)
    start = graph.graph.get("start") if start is None else start
    if start not in states:
        raise InputError(f"the start {start!r} is not a node of the graph; pass start=")
    if finals is None:
        finals = {node: weight for node, weight in graph.nodes(data="final") if weight is not None}
        if not finals and "start" not in graph.graph:
            raise InputError("no node has the attribute 'final'; pass finals=")
    elif not isinstance(finals, Mapping):
        finals = dict.fromkeys(finals, ring.one)
    for node in finals:
        if node not in states:
            raise InputError(f"the final state {node!r} is not a node of the graph")
    arcs = []
    for source, target, data in graph.edges(data=True):
        labels = [data.get(side, data.get("label")) for side in ("input", "output")]
        if None in labels:
            raise InputError(
                f"the edge {source!r} -> {target!r} needs a 'label', or an 'input' and an 'output'"
            )
        arcs.append((states[source], states[target], *labels, data.get("weight", ring.one)))
    # Naming every state keeps those that no arc touches.
    weights = {state: finals.get(node, ring.zero) for node, state in states.items()}
    return Fst.from_arcs(arcs, start=states[start], finals=weights, semiring=ring)


def walks(
    graph: "networkx.Graph",
    *,
    max_length: int | None = None,
    decay: float | None = None,
    node_label: str | None = "label",
    edge_label: str | None = "label",
    edge_weight: str | None = None,
) -> Fst:
    """A REAL acceptor with a path for each walk, spelling node label, edge label, node label, ...

    Time and size are (nodes + edges) × max_length.

    Args:
        graph: A networkx graph. Undirected edges are walked both ways.
        max_length: Keep the walks of at most this many edges, which makes the result acyclic.
            Without it, a graph with cycles needs a `decay`.
        decay: A walk of k edges (k ≥ 0) weighs `decay**k`. With None, every walk weighs 1.
        node_label: The node attribute whose values, as str, are the symbols. None leaves nodes
            out.
        edge_label: The same for edges. They are also left out if this is "label" and no edge has
            that attribute.
        edge_weight: The edge attribute, such as "weight", whose values multiply the weight of a
            walk at each step. Every edge must have it. With None, edge weights are not used.

    Raises:
        SizeLimitError: The result would have more than 50,000,000 arcs or states.

    Example:
        >>> import networkx
        >>> import wfst
        >>> molecule = networkx.Graph([(0, 1, {"label": "triple"})])
        >>> networkx.set_node_attributes(molecule, {0: "C", 1: "O"}, "label")
        >>> sorted(path.input for path in wfst.paths(wfst.walks(molecule, max_length=1)))
        [('C',), ('C', 'triple', 'O'), ('O',), ('O', 'triple', 'C')]
    """
    if max_length is not None and (not isinstance(max_length, Integral) or max_length < 0):
        raise InputError(f"max_length must be an integer of at least 0, not {max_length!r}")
    if decay is not None and not (isinstance(decay, Real) and 0 < decay < math.inf):
        raise InputError(f"decay must be a positive number, not {decay!r}")
    numbers = _numbered_nodes(graph)
    edges = list(graph.edges(data=True))
    if not graph.is_directed():
        edges += [(head, tail, data) for tail, head, data in edges if tail != head]
    if edge_label == "label" and not any("label" in data for _, _, data in edges):
        edge_label = None
    if node_label is None and edge_label is None and edges:
        raise InputError("the walks would spell nothing; give node_label= or edge_label=")
    ids: dict[str, int] = {}
    node_ids = _label_ids(graph.nodes(data=True), "node", node_label, ids)
    edge_ids = _label_ids((((u, v), data) for u, v, data in edges), "edge", edge_label, ids)
    tails = np.array([numbers[tail] for tail, _, _ in edges], dtype=np.int64)
    heads = np.array([numbers[head] for _, head, _ in edges], dtype=np.int64)

    # A step leads from one layer of states to the next. A layer has a state for standing on each
    # node and, if steps spell two labels, another for being about to read each node's label.
    nodes = np.arange(len(numbers))
    weights = np.full(len(edges), 1.0 if decay is None else float(decay))
    if edge_weight is not None:
        weights *= [_edge_weight((u, v), data, edge_weight) for u, v, data in edges]
    two_labels = node_label is not None and edge_label is not None
    width = len(nodes) * (2 if two_labels else 1)
    stride = 0 if max_length is None else width
    if two_labels:
        sources = np.concatenate([tails, len(nodes) + nodes])
        targets = np.concatenate([len(nodes) + heads, stride + nodes])
        labels = np.concatenate([edge_ids, node_ids])
        weights = np.concatenate([weights, np.ones(len(nodes))])
    else:
        sources, targets = tails, stride + heads
        labels = node_ids[heads] if edge_label is None else edge_ids

    steps = 1 if max_length is None else int(max_length)
    if steps * max(len(sources), width, 1) > MAX_WALK_ARCS:
        raise SizeLimitError(
            f"walks of up to {steps:,} edges in this graph take over {MAX_WALK_ARCS:,} arcs or "
            "states; lower max_length, or leave it out and give a decay"
        )
    layers = 1 + stride * np.arange(steps)[:, np.newaxis]  # state 0 is the start
    finals = np.zeros(1 + (width if max_length is None else steps * width + len(nodes)))
    finals[layers + nodes] = finals[layers + stride + nodes] = finals[1 + nodes] = 1.0
    labels = np.concatenate([node_ids, np.tile(labels, steps)])
    acceptor = Fst._from_ids(
        np.concatenate([np.zeros_like(nodes), (layers + sources).ravel()]),
        np.concatenate([1 + nodes, (layers + targets).ravel()]),
        labels,
        labels,
        np.concatenate([np.ones(len(nodes)), np.tile(weights, steps)]),
        finals,
        0,
        SymbolTable(ids),
        REAL,
    )
    if max_length is None and decay is None and not acceptor.is_acyclic:
        raise InputError("the graph has walks of every length; give max_length= or decay=")
    return acceptor


def _numbered_nodes(graph: Any) -> dict[Hashable, int]:
    import networkx

    if not isinstance(graph, networkx.Graph):
        raise InputTypeError(f"expected a networkx graph, not {type(graph).__name__}")
    return {node: number for number, node in enumerate(graph)}


def _edge_weight(edge: tuple[Any, Any], data: dict[str, Any], attribute: str) -> float:
    if attribute not in data:
        raise InputError(
            f"edge {edge!r} has no attribute {attribute!r}; set edge_weight= to one of "
            f"{[*data, None]}"
        )
    value = data[attribute]
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(f"edge {edge!r} has {attribute}={value!r}, which is not a finite number")
    return float(value)


def _label_ids(
    items: Iterable[tuple[Any, dict[str, Any]]],
    kind: str,
    attribute: str | None,
    ids: dict[str, int],
) -> np.ndarray:
    """The id of each node's or edge's label, adding new symbols to `ids`."""
    labels = []
    for item, data in items:
        if attribute is None:
            labels.append(EPSILON_ID)
        elif attribute in data:
            labels.append(ids.setdefault(str(data[attribute]), FIRST_SYMBOL_ID + len(ids)))
        else:
            raise InputError(
                f"{kind} {item!r} has no attribute {attribute!r}; set {kind}_label= to one of "
                f"{[*data, None]}"
            )
    return np.array(labels, dtype=np.int32)
