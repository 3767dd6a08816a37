"""AT&T text as HFST, foma and k2 write it."""

import math
import subprocess

import pytest

import wfst
from tests.support import needs
from wfst import EPSILON, LOG, REAL, FormatError
from wfst.formats import source
from wfst.formats.files import describe

pytestmark = pytest.mark.filterwarnings("error")
K2 = "0 1 5 5 -0.1\n0 1 6 6 -2.3\n1 2 -1 -1 0\n2\n"


def hfst(program, data, *options):
    command = [needs.program(f"hfst-{program}"), *options]
    return subprocess.run(command, input=data, check=True, capture_output=True).stdout


def compiled(expressions):
    return hfst("regexp2fst", expressions.encode())


@pytest.mark.parametrize(
    ("line", "arc"),
    [
        ("1\t2\t \t ", (" ", " ", 0)),
        ("1\t2\t \ta\t0.5", (" ", "a", 0.5)),
        ("1\t2\tb\t\t1.5", ("b", EPSILON, 1.5)),
        ("1\t2\t\tb", (EPSILON, "b", 0)),
        ("1\t2\tb\t", ("b", EPSILON, 0)),
        ("1\t2\t\t", (EPSILON, EPSILON, 0)),
        ("1\t2\t\t\t2", (EPSILON, EPSILON, 2)),
        ("1\t2\tnew york\tnew york", ("new york", "new york", 0)),
        ("1\t2\tnew york\tNY", ("new york", "NY", 0)),
        # Padding is still only padding.
        ("1\t2\ta\t\tb", ("a", "b", 0)),
        ("1\t2\t5\t\t7", ("5", "7", 0)),
        ("1\t2\ta \t b\t", ("a", "b", 0)),
        ("1\t2\ta b\t0.5", ("a", "b", 0.5)),
    ],
)
def test_a_label_between_tabs_may_be_empty_or_hold_spaces(saved, line, arc):
    fst = wfst.read(saved(f"0\t1\ta\ta\n{line}\n2\t3\tb\tb\n3\t2\t\t\t\n"))
    assert (list(fst.arcs())[1], fst.finals) == ((1, 2, *arc), {3: 2})


def test_spaces_and_empty_labels_in_acceptors_and_with_tables(saved):
    path = saved("0\t1\t \t0.5\n1\t2\t\t0.25\n2\n")
    assert wfst.read(path, acceptor=True).weight(" ") == 0.75
    assert wfst.read(path, acceptor=True, symbols={" ": 1}).weight(" ") == 0.75
    assert wfst.read(saved("0\t1\t5\t\t0.5\n1\n")).symbols == (5,)


def test_hfst_agrees_on_spaces_epsilons_and_several_machines(saved, monkeypatch):
    binary = compiled('{a b}:{c}::1.5\n~[?*]\n"x y":0 %:\n1 %0\n')
    assert "a b:c" in hfst("fst2strings", binary).decode()
    text = hfst("fst2txt", binary)
    for content, block in ((text, 1 << 19), (text, 8), (text.replace(b".", b","), 1 << 19)):
        monkeypatch.setattr(source, "BLOCK_BYTES", block)
        machines = dict(wfst.read_archive(saved(content)))
        assert list(machines) == ["1", "2", "3", "4"]
        assert machines["1"].apply("a b") == [("c", 1.5)]
        assert machines["2"].num_states == 0
        assert machines["3"].weight(["x y", ":"], ":") == machines["4"].weight("10") == 0
    with pytest.raises(ValueError, match="choose a key"):
        wfst.read(saved(text))


def test_lines_are_counted_across_machines(saved):
    assert [m.num_states for _, m in wfst.read_archive(saved("--\n0\n--\n"))] == [0, 1, 0]
    with pytest.raises(FormatError, match=r"line 5: .*'x'"):
        list(wfst.read_archive(saved("0\n--\n--\n0 1 a a\n1 x\n")))


@pytest.mark.parametrize(
    ("expression", "name"),
    [("a ?", "@_IDENTITY_SYMBOL_@"), ("?:a", "@_UNKNOWN_SYMBOL_@"), ('"@P.C.N@" a', "@P.C.N@")],
)
def test_symbols_without_an_equivalent_are_refused_by_name(saved, expression, name):
    binary = compiled(expression + "\n")
    for content in (hfst("fst2txt", binary), hfst("fst2fst", binary, "-b", "-t")):
        with pytest.raises(FormatError, match=f"input: .*{name}"):
            wfst.read(saved(content))
    with pytest.raises(FormatError, match="hfst-fst2txt"):
        wfst.read(saved(binary))


def test_the_advice_on_flags_and_unnamed_symbols_works(saved):
    binary = hfst("eliminate-flags", compiled('["@P.C.N@" a | b] "@R.C.N@"\n'))
    assert [p.input for p in wfst.paths(wfst.read(saved(hfst("fst2txt", binary))))] == [("a",)]
    text = hfst("fst2txt", compiled("[a|b]* .o. [a -> b]\n"))
    assert wfst.read(saved(text)).apply("ab") == [("bb", 0)]


def test_other_names_for_epsilon(saved):
    assert wfst.read(saved("0 1 a @_EPSILON_SYMBOL_@\n1\n")).symbols == ("a",)
    path = saved("0 1 a eps\n1\n")
    with pytest.warns(UserWarning, match="input: 'eps' is read as an ordinary symbol"):
        assert wfst.read(path).symbols == ("a", "eps")
    assert not describe(path).needs_semiring
    assert wfst.read(path, symbols={"eps": 0, "a": 1}).symbols == ("a",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 a a 0.5\n1 0,5\n", "line 2: .*'0,5'.*a point"),
        ("0 1 a a 1,250\n1\n", "line 1: .*'1,250'.*thousands"),
        ("0 1 a 0,5\n1\n", "acceptor=True or"),
        ("0 1 5 0\n1 2 -1 0\n2\n", "acceptor=True or"),
    ],
)
def test_doubtful_numbers_are_refused(saved, text, message):
    with pytest.raises(FormatError, match=message):
        wfst.read(saved(text))


@pytest.mark.parametrize("acceptor", [None, True])
def test_k2_scores_are_log_probabilities_and_minus_one_ends_a_path(saved, acceptor):
    """As "Core concepts in k2" defines them."""
    path = saved("0 1 5 -0.1\n0 1 6 -2.3\n0 1 7 -inf\n1 2 -1 0\n2\n" if acceptor else K2)
    lattice = wfst.read_lattice(path, acceptor=acceptor, words={"five": 5, "six": 6, "seven": 7})
    assert math.exp(-lattice.weight(["five"])) == pytest.approx(1 / (1 + math.exp(-2.2)))
    fst = wfst.read(path, acceptor=acceptor)
    assert (fst.semiring, fst.weight([6])) == (LOG, 2.3)
    for semiring in (REAL, wfst.MAX_TIMES):
        weight = wfst.read(path, semiring, acceptor=acceptor).weight([5])
        assert weight == pytest.approx(math.exp(-0.1))
    assert not describe(path, acceptor=acceptor).needs_semiring


def test_minus_one_elsewhere_is_a_name(saved):
    assert wfst.read(saved("0 1 -1 -1 0.5\n1 2 1 1\n2\n")).weight(["-1", "1"]) == 0.5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("symbol", ["∃", "Ê", "×", "я", "$%&"])
def test_short_text_of_odd_symbols_keeps_its_characters(saved, encoding, symbol):
    text = "\ufeff" * (encoding == "utf-16-be") + f"0 1 {symbol} {symbol}\n1\n"
    assert wfst.read(saved(text.encode(encoding))).symbols == (symbol,)
