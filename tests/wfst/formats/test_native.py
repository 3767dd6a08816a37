from fractions import Fraction

import numpy as np
import pytest

from wfst import ANY, EPSILON, LOG, SAME, FormatError, Fst, Mark, Semiring
from wfst.formats.native import dumps, loads
from wfst.semiring import BUILT_IN

AWKWARD = ["a", "7", 7, -3, 0, "", " ", "<eps>", "<7>", "#", "a#b", ":", '"', "\\", "a\\", "\0"]
AWKWARD += ["\n", "\r", "\u2028", "\xa0", "é", "ε", "\ud800", "end", Mark("_"), Mark('a "b>')]


@pytest.mark.parametrize("semiring", BUILT_IN.values(), ids=BUILT_IN)
def test_round_trip_keeps_every_label_weight_and_state(semiring):
    rng = np.random.default_rng(0)
    labels = [*AWKWARD, EPSILON, ANY]
    pairs = [(a, b) for a in labels for b in labels] + [(SAME, SAME)]
    weights = rng.random(len(pairs)) if semiring.name != "boolean" else rng.integers(2, size=999)
    arcs = [(*rng.integers(4, size=2), *pair, w) for pair, w in zip(pairs, weights, strict=False)]
    finals = {1: semiring.one, 9: semiring.zero}
    fst = Fst.from_arcs(arcs, start=2, finals=finals, semiring=semiring)
    again = loads(dumps(fst).encode().decode())
    assert again == fst
    assert list(again.arcs()) == list(fst.arcs())


def test_the_machine_with_no_states():
    fst = loads("wfst 1\nsemiring log\nend")
    assert (fst.start, fst.semiring) == (None, LOG)
    assert loads(dumps(fst)) == fst


def test_typed_text():
    text = """\ufeff# a comment\r\n  wfst 1\r\nsemiring real\n\nstart 0
        0 0 <any>:<eps>   # skip "anything
        0\t1 "new york":<mark=city> 0.5
        1 2 <any>
        final 2 3
        end"""
    arcs = [(0, 0, ANY, EPSILON), (0, 1, "new york", Mark("city"), 0.5), (1, 2, SAME, SAME)]
    assert loads(text) == Fst.from_arcs(arcs, finals={2: 3.0})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("0 1 a b\nend", "line 4: .*a:b"),
        ("0 1 a b 0.5\nend", "line 4: .*IN:OUT"),
        ("0 1 <unk>\nend", "line 4: .*quotes"),
        ('0 1 "a\nend', "line 4: .*quotes"),
        ('0 1 "\\d"\nend', "line 4: .*escape"),
        ("0 1 a nan\nend", "line 4: .*weight"),
        ("0 1 a inf\nend", "line 4: .*real semiring"),
        ("0 1 <same>:a\nend", "line 4: <same>"),
        ("0 1000000000 a\nend", "out of range"),
        ("final 0\nfinal 0\nend", "line 5: .*twice"),
        ("0 1 a", "cut short"),
        ("end\nfinal 0", "line 5: .*after 'end'"),
    ],
)
def test_mistakes_are_named(body, message):
    with pytest.raises(FormatError, match=f"t.wfst.*{message}"):
        loads(f"wfst 1\nsemiring real\nstart 0\n{body}", name="t.wfst")


def test_a_newer_version_is_refused():
    with pytest.raises(FormatError, match=r"version is 2.*upgrade"):
        loads("wfst 2\nend")


def test_a_semiring_of_ones_own_is_refused():
    ring = Semiring("real", zero=Fraction(0), one=Fraction(1), plus=max, times=min)
    with pytest.raises(ValueError, match="pickle"):
        dumps(Fst.from_string("a", semiring=ring))
