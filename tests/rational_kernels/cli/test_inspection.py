from pathlib import Path

import pytest

import rational_kernels as rk
import wfst
from rational_kernels.storage.spec import spec_classes, spec_parameters
from tests.support import needs
from tests.support.command_line import write_dna


def test_a_spec_is_drawn_alone_or_composed(run_rk):
    t = rk.GappyNGram(2).transducer
    assert run_rk("draw gappy:n=2").out == t.to_dot(title="gappy:n=2")
    t = t.expand("ab")
    both = wfst.compose(t, t.inverse(), keep_pairs=True)
    assert run_rk("draw gappy --alphabet ab --composed --title K").out == both.to_dot(title="K")


def test_a_model_is_drawn_as_its_kernel(run_rk):
    needs.program("dot")
    write_dna("a.tsv", 10)
    run_rk("train a.tsv -o m -k ngram:n=2")
    run_rk("draw m -o t.svg")
    assert "ngram:n=2" in Path("t.svg").read_text("utf-8")


def test_a_large_machine_is_offered_in_part(run_rk):
    wfst.write(wfst.Fst.from_string("a" * 400), "long.wfst")
    assert "--max-arcs 50" in run_rk("draw long.wfst", status=2).err
    assert run_rk("draw long.wfst --max-arcs 50").out.count("->") == 50


def test_att_text_is_read_as_told(run_rk):
    Path("a.txt").write_text("2 0 1 1 0.5\n0 1 2 2 0.25\n1\n")
    Path("a.syms").write_text("<eps> 0\nleft 1\nright 2\n")
    facts = run_rk("info a.txt --json").json
    expected = {"semiring": "tropical", "states": 3, "arcs": 2, "start": 2, "total_weight": 0.75}
    assert facts.items() >= expected.items()
    assert run_rk("info a.txt --semiring real --json").json["total_weight"] == 0.125
    assert "left/0.5" in run_rk("draw a.txt --symbols a.syms").out


def test_an_archive_is_listed_and_picked_from(run_rk):
    machines = {key: wfst.Fst.from_string(key, semiring=wfst.LOG) for key in ("ab", "xyz")}
    wfst.write_archive(machines, "a.far")
    assert run_rk("info a.far --json").json["entries"][1] == {"key": "xyz", "states": 4, "arcs": 3}
    assert run_rk("info a.far --key ab --json").json["arcs"] == 2
    assert "--key" in run_rk("draw a.far", status=2).err


def test_a_lattice_is_drawn_with_its_posteriors(run_rk):
    Path("a.slf").write_text("N=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1 W=yes a=-1\nJ=1 S=0 E=1 W=no a=-2\n")
    assert "yes/0.7311" in run_rk("draw a.slf --acoustic-scale 1 --arc-posteriors").out
    assert "HTK SLF" in run_rk("info a.slf").out


@pytest.mark.parametrize("name", spec_classes())
def test_every_kernel_is_listed_with_its_parameters(run_rk, name):
    assert name in [line.split(":")[0] for line in run_rk("kernels").out.splitlines()]
    template = run_rk("kernels", name).out.splitlines()[0]
    keys = set(spec_parameters(spec_classes()[name])) - {"transducer"}
    assert all(f"{key}=" in template for key in keys)


def test_byte_labels_as_text(run_rk):
    Path("bytes.txt").write_text("0 1 195 195\n1 2 169 169\n2\n")
    assert "é" in run_rk("draw bytes.txt --token-type byte").out
    assert rk.parse_kernel("fst:path=bytes.txt,token_type=byte").value("é", "é") == 1
