import random

import numpy as np
import pytest

import rational_kernels as rk
from rational_kernels.inputs.collection import as_inputs
from rational_kernels.learning.defaults import default_kernel
from wfst import Fst


def sequences(letters, count=10):
    rng = random.Random(0)
    return ["".join(rng.choices(letters, k=30)) for _ in range(count)]


@pytest.mark.parametrize(
    ("X", "names"),
    [
        (["a cat sat", "dogs bark"] * 5, ["sum", "normalized", "ngram", "normalized", "gappy"]),
        ([["a", "cat"], ["dogs"]] * 5, ["gappy"]),
        (["a cat", Fst.from_string(["dogs"])] * 5, ["sum", *["normalized", "ngram"] * 2]),
        (sequences("acgT"), ["gkm"]),
        (sequences("ACDEFGHIKLMNPQRSTVWY"), ["gkm"]),
        ([f"MKVLAAGIVG{a}LLAQW" for a in "AC" * 5], ["gaussian", "weighted_degree"]),
        (np.tile(np.eye(2), (5, 1)), ["gaussian", "linear"]),
        ([[0.5, 1], [2, 0.25]] * 5, ["gaussian", "linear"]),
    ],
)
def test_each_kind_of_input_gets_a_kernel_that_fits_it(X, names):
    assert [kernel._name for kernel in default_kernel(as_inputs(X))._walk()] == names
    assert rk.SequenceClassifier().fit(X, [0, 1] * 5).score(X, [0, 1] * 5) == 1
