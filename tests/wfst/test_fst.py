import copy
import pickle

import numpy as np
import pytest

import wfst
from tests.support.machines import every_semiring, random_machine
from wfst import ANY, EPSILON, SAME, Fst, Mark


def test_textbook_weight():
    arcs = [
        (0, 1, "a", "b", 0.1),
        (1, 1, "b", "a", 0.2),
        (1, 3, "b", "a", 0.3),
        (0, 2, "a", "b", 0.5),
        (2, 2, "b", "a", 0.3),
        (2, 3, "b", "a", 0.6),
    ]
    t = Fst.from_arcs(arcs, finals={3: 0.1})
    assert t.weight("abb", "baa") == pytest.approx(0.0096)
    assert t.inverse().weight("baa", "abb") == t.weight("abb") == pytest.approx(0.0096)
    assert t.weight("abb", "bab") == 0
    assert list(t.arcs()) == sorted(arcs, key=lambda arc: arc[0])
    assert (t.start, t.finals, t.symbols) == (0, {3: 0.1}, ("a", "b"))
    assert not (t.is_acceptor or t.is_acyclic or t.has_wildcards)


@pytest.mark.parametrize("text", ["a[b]", "a.b", "é", "<eps>", "a\0b", "\0", "ε", "\ud800", ""])
def test_no_text_is_special(text):
    x = Fst.from_string(text)
    assert [arc.input for arc in x.arcs()] == list(text)
    assert x.weight(text) == 1
    assert x.weight(text + "\0") == 0
    assert x.content_hash != Fst.from_string(text + "\0").content_hash


def test_kinds_of_symbol_stay_apart():
    tokens = ["1", 1, 0, Mark("1"), "EPSILON"]
    assert Fst.from_string(tokens).symbols == tuple(tokens)
    assert len({Fst.from_string([token]) for token in tokens}) == len(tokens)
    assert Fst.from_string(np.array(["new", "york"])) == Fst.from_string(["new", "york"])


def test_any_to_any_is_not_an_acceptor():
    assert Fst.from_arcs([(0, 0, SAME, SAME)], finals=[0]).is_acceptor
    assert not Fst.from_arcs([(0, 0, ANY, ANY)], finals=[0]).is_acceptor


def test_identity_ignores_how_symbols_are_numbered():
    a = Fst.from_arrays([0], [1], [0], [1], labels=["x", "y"], finals=[1])
    b = Fst.from_arrays([0], [1], [3], [1], labels=["unused", "y", EPSILON, "x"], finals=[1])
    assert a == b and hash(a) == hash(b) and a.content_hash == b.content_hash
    for other in (a.inverse(), a.map_weights(lambda w: 2 * w), a.to_semiring(wfst.MAX_TIMES)):
        assert a != other and a.content_hash != other.content_hash


@every_semiring
def test_rebuilds_from_its_parts(semiring):
    f = random_machine(3, semiring, wildcards=0.3, acyclic=False)
    assert Fst.from_arcs(f.arcs(), start=f.start, finals=f.finals, semiring=semiring) == f
    assert copy.copy(f) is copy.deepcopy(f) is f


def test_a_long_chain_pickles():
    chain = Fst.from_string("ab" * 50_000)
    restored = pickle.loads(pickle.dumps(chain))
    assert restored == chain and restored.weight("ab" * 50_000) == 1
    assert pickle.loads(pickle.dumps([EPSILON, ANY, SAME])) == [EPSILON, ANY, SAME]


def test_arrays_are_copied():
    targets, weights = np.array([1], np.int32), np.array([0.5])
    f = Fst.from_arrays([0], targets, [0], [0], weights, labels="a", finals=[1])
    targets[0], weights[0] = 99, 7
    assert f.weight("a") == 0.5


def test_is_not_a_collection():
    for use in (len, iter):
        with pytest.raises(TypeError):
            use(Fst.from_string("a"))


@pytest.mark.parametrize(
    ("arc", "message"),
    [
        ((0, 1, "a"), "an arc is"),
        ((0, -1, "a", "a"), "not -1"),
        ((0, 1.5, "a", "a"), "not 1.5"),
        ((0, "end", "a", "a"), "not 'end'"),
        ((0, 2**70, "a", "a"), "a state must be"),
        ((0, 10**9, "a", "a"), "nearly all unused"),
        ((0, 1, None, "a"), "EPSILON"),
        ((0, 1, "a", 0.5), "not 0.5"),
        ((0, 1, "a", SAME), "SAME pairs only"),
        ((0, 1, "a", "a", "0.5"), "must be a number"),
    ],
)
def test_bad_arcs_are_named(arc, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Fst.from_arcs([arc], finals=[0])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Fst(), "from_arcs"),
        (lambda: Fst.from_arcs([], finals=1), "finals must be"),
        (lambda: Fst.from_arcs([], finals=[0], semiring="log"), "wfst.LOG"),
        (lambda: Fst.from_string(b"ab"), "not bytes"),
        (lambda: Fst.from_string(["a", ANY]), "wildcards"),
        (lambda: Fst.from_arrays([0], [1], [2], [0], labels="ab", finals=[1]), "not 2"),
        (lambda: Fst.from_arrays([0], [1, 1], [0], [0], labels="a", finals=[1]), "equally long"),
    ],
)
def test_other_mistakes_are_named(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()


def test_the_empty_machine_is_rebuilt_from_its_parts():
    empty = Fst.from_arcs([], finals=[]).trim()
    assert Fst.from_arcs(empty.arcs(), start=empty.start, finals=empty.finals) == empty
    with pytest.raises(ValueError, match="start=None"):
        Fst.from_arcs([(0, 1, "a", "a")], start=None, finals=[1])


def test_a_weight_beyond_float64_is_refused():
    with pytest.raises(ValueError, match="too large"):
        Fst.from_arcs([(0, 1, "a", "a", 10**400)], finals=[1])
