"""Limits, lying headers and seeded mutations: a clear error or a valid machine."""

import gzip
import random
import struct
import tracemalloc

import numpy as np
import pytest

import wfst
from tests.support import lattice_files as samples
from wfst import ANY, EPSILON, FormatError, Fst, Mark, SizeLimitError
from wfst.formats import native

FST = Fst.from_arcs(
    [(0, 1, "a", "b", 0.5), (1, 2, EPSILON, "c"), (0, 2, "é", "é", 2)],
    finals={2: 0.25},
    semiring=wfst.LOG,
)
CONST = (
    struct.pack("<ii5si8siiQqqq", 2125659606, 5, b"const", 8, b"standard", 2, 0, 3, 0, 2, 1)
    + struct.pack("<f4If4I", np.inf, 0, 1, 0, 0, 0.5, 1, 0, 0, 0)
    + struct.pack("<iifi", 1, 2, 0.25, 1)
)
MARKED = Fst.from_arcs([(0, 1, ANY, Mark("a b"), 0.5), (1, 1, 7, '"')], finals=[1])
SAMPLES = {
    "const": CONST,
    "native": native.dumps(MARKED).encode(),
    "slf": b"base=10 lmscale=9 wdpenalty=-1\n" + samples.SLF_LINKS.encode(),
    "sphinx": samples.SLF_POSTERIORS.encode(),
    "kaldi": f"a \n{samples.KALDI_COMPACT}\nb \n{samples.KALDI_PLAIN}\n".encode(),
    "lat": samples.kaldi_binary("a", compact=True) + samples.kaldi_binary("b", compact=False),
}
SPLINTERS = [b"\n", b"\n\n", b" ", b'"', b"\\", b"=", b",", b"-", b"#", b"nan", b"inf", b"1e308"]
SPLINTERS += [b"0", b"9999999999", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\r"]


def sample(name, folder):
    if name in SAMPLES:
        return SAMPLES[name]
    if name.endswith(".far"):
        wfst.write_archive({"a": FST, "b": FST}, folder / name)
    else:
        wfst.write(FST, folder / name)
    return (folder / name).read_bytes()


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([rng.randbytes(1), rng.choice(SPLINTERS), data[other : other + 9], b""])
        data = data[:at] + piece + data[at + rng.choice([0, 1, len(piece), len(piece)]) :]
    return data if rng.random() < 0.9 else data[: rng.randrange(len(data) + 1)]


def assert_valid(fst):
    """The checked constructor accepts its arrays and gives the same machine."""
    arcs = (fst._sources(), fst._targets, fst._ilabels, fst._olabels, fst._weights)
    assert Fst._from_ids(*arcs, fst._finals, fst._start, fst._table, fst.semiring) == fst


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("name", [*SAMPLES, "m.txt", "m.fst", "m.far", "m.fst.gz"])
def test_mutations(tmp_path, saved, name):
    data, rng, refused = sample(name, tmp_path), random.Random(name), 0
    assert list(wfst.read_archive(saved(data)))
    for _ in range(300):
        reader = rng.choice([wfst.read_archive, wfst.read_lattices])
        try:
            machines = list(reader(saved(mutated(data, rng))))
        except (FormatError, wfst.DivergenceError) as error:
            assert "input" in str(error)
            assert "\n" not in str(error)
            refused += 1
        else:
            for _, fst in machines:
                assert_valid(fst)
    assert 0 < refused < 300


def test_mutated_symbol_tables(saved):
    rng, text, outcomes = random.Random(0), saved("0 1 1 2\n1\n", "text"), set()
    for _ in range(200):
        try:
            assert_valid(wfst.read(text, symbols=saved(mutated(b"<eps> 0\na 1\nb\t2\n", rng))))
            outcomes.add("read")
        except FormatError as error:
            assert "input" in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("name", ["const", "native", "m.fst", "m.far", "m.fst.gz"])
def test_every_truncation_is_noticed(tmp_path, saved, name):
    data = sample(name, tmp_path).rstrip(b"\n")
    for size in range(1, len(data)):
        with pytest.raises(FormatError, match="input"):
            list(wfst.read_archive(saved(data[:size])))


@pytest.mark.parametrize("name", ["const", "m.fst"])
@pytest.mark.parametrize("states", [10**9, 2**62, -2, 1])
def test_a_lying_header_allocates_nothing(tmp_path, saved, name, states):
    data = bytearray(sample(name, tmp_path))
    wfst.read(saved(data))
    struct.pack_into("<q", data, 49 if name == "const" else 47, states)
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=r"input.*byte \d+"):
            wfst.read(saved(data))
        assert tracemalloc.get_traced_memory()[1] < 32 << 20
    finally:
        tracemalloc.stop()


def test_a_state_count_of_minus_one_means_to_the_end(tmp_path, saved):
    data = bytearray(sample("m.fst", tmp_path))
    struct.pack_into("<q", data, 47, -1)
    assert wfst.read(saved(data)) == FST


def test_only_att_text_may_be_empty(saved):
    assert wfst.read(saved("", "m.txt")).num_states == 0
    with pytest.raises(FormatError, match="is empty"):
        wfst.read(saved("", "m.fst"))


def test_line_length_limit(saved):
    with pytest.raises(SizeLimitError, match=r"line 2: .*16 MiB"):
        wfst.read(saved(b"0 1 a a\n0 1 a " + b"x" * (17 << 20)))


def test_decompressed_size_limit(saved):
    megabyte = gzip.compress((b" " * 1023 + b"\n") * 1024, mtime=0)
    with pytest.raises(SizeLimitError, match="gunzip"):
        wfst.read(saved(megabyte * 2000))
