import numpy as np
import pytest

import rational_kernels as rk
from rational_kernels.evaluation.leakage import count_fold_leaks, count_leaks
from rational_kernels.evaluation.splits import Split
from rational_kernels.inputs.collection import Inputs
from wfst import Fst


@pytest.mark.parametrize(
    ("options", "count", "first"),
    [({}, 1, "same"), ({"alphabet": "dna"}, 2, "lower"), ({"both_strands": True}, 3, "reverse")],
)
def test_a_leak_is_what_the_kernel_cannot_tell_apart(options, count, first):
    test = Inputs(["CAAC", "CGTT", "aacg", "AACG"], ["new", "reverse", "lower", "same"])
    with pytest.warns(UserWarning, match=f"{count} of 4 test inputs.*record '{first}'"):
        assert count_leaks(rk.NGram(2, **options).normalized(), Inputs(["AACG"]), test) == count


def test_copies_within_one_fold_are_no_leak():
    x = Inputs(["a", "a", ["b"], ["b"], Fst.from_string("c"), Fst.from_string("c")])
    first, second = np.array([0, 1, 2, 4]), np.array([3, 5])
    with pytest.warns(UserWarning, match="4 of 6"):
        assert count_fold_leaks(rk.NGram(1), x, [Split(first, second), Split(second, first)]) == 4
