"""Machines over a and b, to and from Pynini. Importing this skips the tests if it is missing."""

import pytest

from wfst import EPSILON, TROPICAL, Fst

pynini = pytest.importorskip("pynini")
LABELS = [EPSILON, "a", "b"]


def to_pynini(f):
    peer = pynini.Fst("standard" if f.semiring is TROPICAL else "log64")
    peer.add_states(f.num_states)
    peer.set_start(f.start)
    for source, target, x, y, cost in f.arcs():
        weight = pynini.Weight(peer.weight_type(), cost)
        peer.add_arc(source, pynini.Arc(LABELS.index(x), LABELS.index(y), weight, target))
    for state, cost in f.finals.items():
        peer.set_final(state, pynini.Weight(peer.weight_type(), cost))
    return peer


def from_pynini(peer, semiring):
    arcs = [
        (state, arc.nextstate, LABELS[arc.ilabel], LABELS[arc.olabel], float(arc.weight))
        for state in peer.states()
        for arc in peer.arcs(state)
    ]
    finals = {state: float(peer.final(state)) for state in peer.states()}
    return Fst.from_arcs(arcs, start=max(peer.start(), 0), finals=finals, semiring=semiring)
