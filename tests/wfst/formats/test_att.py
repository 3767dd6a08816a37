import gzip

import pytest

import wfst
from wfst import EPSILON, LOG, REAL, TROPICAL, FormatError, Fst
from wfst.formats import source
from wfst.formats.detect import Format
from wfst.formats.files import describe

TEXT = "2 0 1 1 0.5\n0 1 2 0 0.25\n1\n"
MACHINE = Fst.from_arcs(
    [(2, 0, 1, 1, 0.5), (0, 1, 2, EPSILON, 0.25)], start=2, finals=[1], semiring=TROPICAL
)


def test_the_first_line_names_the_start(saved):
    fst = wfst.read(saved(TEXT))
    assert (fst, fst.start, wfst.total_weight(fst)) == (MACHINE, 2, 0.75)
    assert wfst.read(saved("1 Infinity\n" + TEXT)).start == 1
    assert wfst.read(saved("1\n" + TEXT)).start == 1
    assert wfst.read(saved("")).start is None


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(" ", " \t ").replace("\n", " \n\n"),
        "\ufeff# a comment\n" + TEXT.rstrip(),
        TEXT.encode("utf-16"),
        TEXT.replace("0.5", "0x.8").replace("0.25", "25e-2") + "1 7\n1 0.",
        gzip.compress(TEXT[:9].encode(), mtime=0) + gzip.compress(TEXT[9:].encode(), mtime=0),
    ],
)
@pytest.mark.parametrize("block", [4, 1 << 19])
def test_other_spellings(saved, monkeypatch, content, block):
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    assert wfst.read(saved(content)) == MACHINE


def test_the_caller_says_what_four_fields_mean(saved):
    path = saved("0 1 5 7\n1\n")
    assert list(wfst.read(path).arcs()) == [(0, 1, 5, 7, 0.0)]
    assert list(wfst.read(path, acceptor=True).arcs()) == [(0, 1, 5, 5, 7.0)]
    path = saved("0 1 a 0.5\n1\n")
    with pytest.raises(FormatError, match="acceptor=True or acceptor=False"):
        wfst.read(path)
    assert wfst.read(path, acceptor=False).symbols == ("a", "0.5")


def test_the_semiring_says_what_weights_mean(saved):
    path = saved("0 1 a a 0.5\n1 2 b b\n2\n1 Infinity\n")
    assert wfst.read(path, REAL).weight("ab") == 0.5
    assert wfst.read(path, LOG).weight("ab") == 0.5
    assert wfst.read(path, REAL).finals == {2: 1.0}
    assert describe(path) == (Format.ATT, True)
    assert describe(saved("0 1 a a\n1\n2 Infinity\n")) == (Format.ATT, False)


def test_symbols_match_by_name_whatever_their_numbers(saved):
    first, second = saved("<eps> 0\nx 1\ny 2\n", "a"), saved("<epsilon>\t0\r\n\r\ny 1\r\nx 2", "b")
    one = saved("0 1 1 1\n1 2 0 0\n2\n")
    x, y = wfst.read(one, symbols=first), wfst.read(one, symbols=second)
    also_x = wfst.read(saved("0 1 x x\n1 2 <epsilon> <epsilon>\n2"), symbols=second)
    assert ((x @ also_x).weight("x"), (x @ y).trim().num_states) == (0, 0)


def test_tables(saved):
    table = saved("zero 0\n\xa0 1\n#0 2\n1 3\n\xa0 4\n", "table")
    fst = wfst.read(saved("0 1 \xa0 #0\n0 1 1 zero\n1"), symbols=table)
    assert [arc[2:4] for arc in fst.arcs()] == [("\xa0", "#0"), ("1", EPSILON)]
    fst = wfst.read(saved("0 1 9 2\n1"), output_symbols={"b": 2})
    assert fst.symbols == (9, "b")
    with pytest.raises(FormatError, match=r"'q' is not in the symbol table .*table"):
        wfst.read(saved("0 1 q q\n1"), symbols=table)
    with pytest.raises(FormatError, match="bad, line 2"):
        wfst.read(saved(TEXT), symbols=saved("a 1\nb -1\n", "bad"))


def test_sparse_state_numbers_take_no_memory(saved):
    fst = wfst.read(saved("7 2000000000 a a\n2000000000\n"))
    assert (fst.num_states, fst.weight("a")) == (2, 0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"0 1 a", "acceptor=True"),
        (b"0 1 a a 1 2", "6 fields"),
        (b"0 x a a", "a state.*'x'"),
        (b"0 2147483648 a a", "a state"),
        (b"0 1 a a BadNumber", "a weight.*BadNumber"),
        (b"0 1 a a nan", "a weight"),
        (b"0 1 a a 0,5,", "a weight such as 0.5"),
        (b"0 1 a a 1e", "a weight"),
        (b"0 1 a a -Infinity", "tropical"),
        (b"0 1 caf\xe9 a", "UTF-8"),
    ],
)
@pytest.mark.parametrize("block", [16, 1 << 19])
def test_errors_name_file_and_line(saved, monkeypatch, line, message, block):
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    with pytest.raises(FormatError, match=f"input, line 4: .*{message}"):
        wfst.read(saved(b"0 1 a a 1\n\n0 1 b b 2\n" + line + b"\n1\n"))
