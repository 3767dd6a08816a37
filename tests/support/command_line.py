"""Running `rk` in the test's own process, and small data sets to give it."""

import json
import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from rational_kernels.cli.main import main
from rational_kernels.evaluation.examples import Examples
from rational_kernels.inputs.collection import Inputs

WORDS = {"fish": "GATTACA", "fowl": "CCGGCC", "newt": "TTTATT"}


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        header, *rows = (line.split("\t") for line in self.out.splitlines())
        return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def run_rk(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(line, *arguments, status=0):
        result = Result(main([*shlex.split(line), *map(str, arguments)]), *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return run


def noisy_dna(count, *, classes=2, seed=0):
    """Random DNA, most of it holding a word that tells its class."""
    rng = np.random.default_rng(seed)
    labels = [list(WORDS)[row % classes] for row in range(count)]
    flanks = ["".join(row) for row in rng.choice(list("ACGT"), (count, 20))]
    words = [WORDS[label] if rng.random() < 0.8 else "" for label in labels]
    return [f[:9] + word + f[9:] for f, word in zip(flanks, words, strict=True)], labels


def gc_content(sequences):
    return [(s.count("G") + s.count("C")) / len(s) * 10 for s in sequences]


def examples_of(inputs, labels, groups=None):
    return Examples(Inputs(list(inputs)), np.array(labels), groups and np.array(groups))


def write_table(path, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path(path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")


def write_dna(path, count, **options):
    sequences, labels = noisy_dna(count, **options)
    write_table(path, id=[f"r{row}" for row in range(count)], sequence=sequences, label=labels)
    return sequences, labels
