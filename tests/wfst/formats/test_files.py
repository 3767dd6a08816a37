"""Round trips, and OpenFst's own programs on both ends."""

import os
import re
import subprocess
import threading

import numpy as np
import pytest

import wfst
from tests.support import needs
from wfst import ANY, EPSILON, LOG, REAL, TROPICAL, FormatError, Fst, Mark

NAMES = [EPSILON, "a", "b", "é", "#", "\xa0", "7"]


def machine(semiring=LOG, labels=NAMES, states=6, arcs=20, start=0, exact=False):
    rng = np.random.default_rng(arcs)
    ends, sides = rng.integers(states, size=(2, arcs)), rng.integers(len(labels), size=(2, arcs))
    weights = rng.integers(-8, 8, arcs) / 4 if exact else rng.normal(size=arcs)
    finals = {1: 0.5, 2: semiring.one, states + 1: semiring.zero}
    options = {"labels": labels, "start": start, "finals": finals, "semiring": semiring}
    return Fst.from_arrays(*ends, *sides, weights, **options)


def run(program, *arguments):
    command = [needs.program(program), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode()


@pytest.mark.parametrize("name", ["m.wfst", "m.txt", "m.att.gz", "m.fst", "M.FST.GZ"])
@pytest.mark.parametrize("labels", [NAMES, [EPSILON, 1, 5, 2**31 - 1]])
@pytest.mark.parametrize("start", [0, 3, 6])
def test_round_trips_are_exact(tmp_path, name, labels, start):
    fst = machine(labels=labels, start=start)
    wfst.write(fst, tmp_path / name)
    assert wfst.read((tmp_path / name).rename(tmp_path / "no-suffix"), LOG) == fst


@pytest.mark.parametrize("name", ["m.txt", "m.fst", "m.fst.gz"])
def test_empty_and_many_windowed_machines(tmp_path, name):
    for fst in (Fst.from_arcs([], finals=[], semiring=LOG).trim(), machine(states=9, arcs=40_000)):
        wfst.write(fst, tmp_path / name)
        assert wfst.read(tmp_path / name, LOG) == fst


def test_real_weights_survive_text(tmp_path):
    wfst.write(machine(REAL), tmp_path / "m.txt")
    assert wfst.read(tmp_path / "m.txt", REAL) == machine(REAL)


@pytest.mark.parametrize("string", ["a[b]", "a.b", "é", "<eps>", "a\0b", " ", ["<eps>", "1"]])
@pytest.mark.parametrize("name", ["m.wfst", "m.fst"])
def test_no_text_is_special(tmp_path, string, name):
    fst = Fst.from_string(string, semiring=TROPICAL)
    wfst.write(fst, tmp_path / name)
    assert wfst.read(tmp_path / name) == fst


@pytest.mark.parametrize("string", ["120", ["<eps>", "a"], ["@_SPACE_@"], ["@P.A.B@"], ["5", "-1"]])
def test_text_that_would_be_misread_needs_a_table(tmp_path, string):
    fst, path, table = Fst.from_string(string), tmp_path / "m.txt", tmp_path / "m.syms"
    with pytest.raises(ValueError, match="save_symbols"):
        wfst.write(fst, path)
    wfst.write(fst, path, save_symbols=table)
    assert wfst.read(path, REAL, symbols=table) == fst


@pytest.mark.parametrize(
    ("arc", "semiring", "name", "message"),
    [
        ((ANY, "a"), LOG, "m.fst", "expand"),
        ((Mark("_"), "a"), LOG, "m.txt", "Mark"),
        ((0, 1), LOG, "m.fst", "no label for 0"),
        (("a b", "a"), LOG, "m.txt", "'a b'"),
        ((1, "a"), LOG, "m.txt", "mix"),
        (("a", "a"), REAL, "m.fst", "to_semiring"),
        (("a", "a", 1e39), TROPICAL, "m.fst", "float32"),
        (("a", "a"), LOG, "m.xyz", r"\.wfst"),
    ],
)
def test_refusals_leave_the_old_file(saved, arc, semiring, name, message):
    path = saved("old", name)
    with pytest.raises(ValueError, match=message):
        wfst.write(Fst.from_arcs([(0, 1, *arc)], finals=[1], semiring=semiring), path)
    assert [p.read_text() for p in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("arc_type", ["standard", "log", "log64"])
def test_openfst_reads_what_we_write_and_the_reverse(tmp_path, saved, arc_type):
    semiring = TROPICAL if arc_type == "standard" else LOG
    fst, ours, theirs = machine(semiring, start=3, exact=True), tmp_path / "a.fst", tmp_path / "b"
    wfst.write(fst, ours, arc_type=arc_type)
    assert re.search(rf"arc type +{arc_type}\n.*# of arcs +20\n", run("fstinfo", ours), re.DOTALL)
    assert wfst.read(saved(run("fstprint", ours)), semiring) == fst
    for options in ([], ["--fst_align"]):
        for fst_type in ("vector", "const"):
            run("fstconvert", f"--fst_type={fst_type}", *options, ours, theirs)
            assert wfst.read(theirs) == fst
    text, table = tmp_path / "a.txt", tmp_path / "a.syms"
    wfst.write(fst, text, save_symbols=table)
    options = [f"--isymbols={table}", f"--osymbols={table}", f"--arc_type={arc_type}"]
    run("fstcompile", *options, "--keep_state_numbering", text, theirs)
    assert wfst.read(theirs, symbols=table) == fst


def test_a_given_table_sets_the_numbers(tmp_path):
    fst, path = Fst.from_string("ba", semiring=LOG), tmp_path / "m.fst"
    wfst.write(fst, path, symbols={"<eps>": 0, "a": 4, "b": 9})
    assert run("fstprint", "--numeric", path).split() == list("01991244") + ["2"]  # noqa: RUF005
    with pytest.raises(ValueError, match="'b'"):
        wfst.write(fst, path, symbols={"a": 4})


def test_archives_and_farextract(tmp_path):
    entries = [("é", machine(arcs=3)), ("b", machine()), ("a", machine(labels=[1, 2]))]
    wfst.write_archive(dict(entries), tmp_path / "m.far")
    run("farextract", f"--filename_prefix={tmp_path}/", tmp_path / "m.far")
    for key, fst in entries:
        assert wfst.read(tmp_path / key) == fst == wfst.read(tmp_path / "m.far", key=key)
    with pytest.raises(ValueError, match=r"'a', 'b', 'é'.*read_archive"):
        wfst.read(tmp_path / "m.far")
    for chosen in ([], [*entries, ("b", machine(arcs=1))]):
        wfst.write_archive(chosen, tmp_path / "m.far.gz")
        assert list(wfst.read_archive(tmp_path / "m.far.gz")) == sorted(chosen, key=lambda e: e[0])
    with pytest.raises(ValueError, match="log and 'b' is tropical"):
        wfst.write_archive({"a": machine(), "b": machine(TROPICAL)}, tmp_path / "m.far")


def test_an_archive_streams_up_to_its_damage(tmp_path, saved):
    wfst.write_archive({"a": machine(), "b": machine()}, tmp_path / "m.far")
    entries = wfst.read_archive(saved((tmp_path / "m.far").read_bytes()[:-100]))
    assert next(entries) == ("a", machine())
    with pytest.raises(FormatError, match=r"byte \d+: .*cut short"):
        next(entries)


def test_unsupported_types_are_named(tmp_path, saved):
    path = tmp_path / "m.fst"
    wfst.write(Fst.from_string("ab", semiring=TROPICAL), path)
    run("fstconvert", "--fst_type=compact_acceptor", path, tmp_path / "compact")
    with pytest.raises(FormatError, match="compact_acceptor"):
        wfst.read(tmp_path / "compact")
    with pytest.raises(FormatError, match="left_gallic_standard"):
        wfst.read(saved(path.read_bytes().replace(b"\10\0\0\0sta", b"\24\0\0\0left_gallic_sta")))
    with pytest.raises(FormatError, match="none of these formats"):
        wfst.read(saved("label,text\nspam,hello there\n"))


def test_a_pipe(tmp_path):
    wfst.write(machine(), tmp_path / "m.fst.gz")
    os.mkfifo(pipe := tmp_path / "pipe")
    data = (tmp_path / "m.fst.gz").read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert wfst.read(pipe) == machine()
