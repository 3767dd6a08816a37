import re
from pathlib import Path

import numpy as np

from rational_kernels.cli import demo
from tests.support import needs


def test_the_motif_is_planted_in_its_class_only():
    examples = demo.simulate(400, np.random.default_rng(0))
    found = np.array([bool(re.search(demo.MOTIF, sequence)) for sequence in examples.x])
    assert found[examples.y == "motif"].all()
    assert found[examples.y == "background"].mean() < 0.05


def test_the_gappy_kernel_wins_and_is_drawn(run_rk):
    needs.program("dot")
    shown = run_rk("demo").out
    *contiguous, gappy = (float(row[0]) for row in re.findall(r"(\d\.\d{3}) +(\d\.\d{3})", shown))
    assert "Simulated" in shown
    assert gappy > 0.95 > 0.85 > max(contiguous)
    assert "<svg" in Path("output/demo.svg").read_text("utf-8")


def test_without_graphviz_the_source_is_written(run_rk, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = run_rk("demo -o t.svg")
    assert "t.dot" in result.out and "install graphviz" in result.err
    assert Path("t.dot").read_text("utf-8").startswith("digraph")
