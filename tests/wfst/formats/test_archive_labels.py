"""Symbol tables in archives, Kaldi's tables of transducers, and labels that number text."""

import subprocess

import pytest

import wfst
from tests.support import needs
from tests.wfst.formats.test_files import run
from wfst import EPSILON, TROPICAL, FormatError, Fst
from wfst.formats import export, source


def string(symbols):
    return Fst.from_string(symbols, semiring=TROPICAL)


def strings_in(path, **options):
    return [wfst.shortest_path(fst).output for _, fst in wfst.read_archive(path, **options)]


@pytest.mark.parametrize("limit", [0, 1000])
def test_farprintstrings_names_every_entry_rightly(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(export, "_MAX_REPEATED_SYMBOLS", limit)
    machines = {"0": string(""), "a": string(["x", "y"]), "b": string(["z", "y"])}
    wfst.write_archive(machines, path := tmp_path / "m.far")
    assert run("farprintstrings", path).splitlines() == ["", "x y", "z y"]
    assert dict(wfst.read_archive(path)) == machines


def test_a_numbered_entry_of_ours_stays_numbered(tmp_path):
    wfst.write_archive({"a": string("xy"), "b": string([1, 2])}, path := tmp_path / "m.far")
    assert strings_in(path) == [("x", "y"), (1, 2)]
    assert wfst.read_lattice(path, key="b").symbols == (1, 2)


def compile_strings(saved, *options):
    table, text = saved("<eps> 0\nx 1\ny 2\nz 3\n", "symbols"), saved("x y\nz y\n", "text")
    path = text.with_name("m.far")
    run("farcompilestrings", f"--symbols={table}", "--keep_symbols", *options, text, path)
    return path


@pytest.mark.parametrize("far_type", ["sttable", "stlist"])
def test_later_strings_take_the_first_table(saved, far_type):
    path = compile_strings(saved, f"--far_type={far_type}")
    assert strings_in(path) == [("x", "y"), ("z", "y")]


def test_the_advice_on_a_compact_archive_works(saved, tmp_path):
    path = compile_strings(saved, "--fst_type=compact")
    with pytest.raises(FormatError, match=r"compact_string.*farextract.*fstconvert.*farcreate"):
        strings_in(path)
    run("farextract", f"--filename_prefix={tmp_path}/entry-", path)
    for file in (files := sorted(tmp_path.glob("entry-*"))):
        run("fstconvert", "--fst_type=vector", file, file)
    run("farcreate", *files, path)
    assert strings_in(path) == [("x", "y"), ("z", "y")]


def test_a_binary_symbol_table(saved, tmp_path):
    table = pytest.importorskip("pywrapfst").SymbolTable()
    for name in ("<eps>", "a", "é b"):
        table.add_symbol(name)
    table.write(path := tmp_path / "table")
    assert wfst.read(saved("0 1 1 2\n1\n"), symbols=path).symbols == ("a", "é b")
    with pytest.raises(FormatError, match=r"cut, byte \d+: .*cut short"):
        wfst.read(saved("0 1 1 2\n1\n"), symbols=saved(path.read_bytes()[:-3], "cut"))


@pytest.mark.parametrize("block", [5, 1 << 19])
def test_a_kaldi_table_of_transducers_is_read_as_written(saved, monkeypatch, block):
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    text = b"0\t1\t3\t7\t2.5\n1\t0.5\n"
    binary = subprocess.check_output([needs.program("fstcompile")], input=text)
    for content in (b"a %bb %b" % (binary, binary), b"a \n%b\nb \n%b\n" % (text, text)):
        found = [(k, list(f.arcs()), f.finals) for k, f in wfst.read_archive(saved(content))]
        assert found == [(key, [(0, 1, 3, 7, 2.5)], {1: 0.5}) for key in "ab"]
        assert wfst.read_lattice(saved(content), key="b").weight([7]) == 0
    with pytest.raises(FormatError, match=r"line 6: .*'x'"):
        list(wfst.read_archive(saved(b"a \n%b\nb \n0 1 3 7 x\n1\n" % text)))


@pytest.fixture
def pynini():
    return pytest.importorskip("pynini")


@pytest.mark.parametrize("token_type", ["byte", "utf8"])
def test_pynini_labels_become_characters(pynini, tmp_path, token_type):
    pairs = [("café", "咖啡"), ("cafè", "x"), ("€", "euro"), ("😀", "é"), ("a", "")]
    types = {"input_token_type": token_type, "output_token_type": token_type}
    grammar = pynini.string_map(pairs, **types).optimize()
    grammar.write(path := tmp_path / "m.fst")
    with pytest.raises(ValueError, match="token_type='byte'"):
        wfst.read(path).apply("café")
    fst = wfst.read(path, token_type=token_type)
    assert sorted(("".join(p.input), "".join(p.output)) for p in wfst.paths(fst)) == sorted(pairs)
    grammar.project("input").write(path)
    fst = wfst.read(path, token_type=token_type)
    assert (fst.is_acceptor, fst.weight("cafè")) == (True, 0)


def test_a_rule_over_any_bytes_keeps_the_characters_asked_for(pynini, tmp_path):
    from pynini.lib import byte

    rule = pynini.cdrewrite(pynini.cross("é", "中"), "", "", pynini.closure(byte.BYTE))
    rule.write(path := tmp_path / "m.fst")
    with pytest.warns(UserWarning, match="takes any bytes.*alphabet"):
        assert wfst.read(path, token_type="byte").apply("thé я€") == [("th中 я€", 0)]
    assert wfst.read(path, token_type="byte", alphabet="é日").apply("日é!") == [("日中!", 0)]


def test_labels_that_are_not_text_are_refused(saved):
    for label in (233, 1103):
        with pytest.raises(FormatError, match=f"input: the label {label} .*token_type='utf8'"):
            wfst.read(saved(f"0 1 {label} 0\n1\n"), token_type="byte")
    path = saved("0 1 233 0\n1\n")
    assert list(wfst.read(path, token_type="utf8").arcs()) == [(0, 1, "é", EPSILON, 0)]
    for options in ({"token_type": "bytes"}, {"alphabet": "é"}):
        with pytest.raises(ValueError, match="token_type"):
            wfst.read(path, **options)
