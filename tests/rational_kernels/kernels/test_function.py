import numpy as np
import pytest
import scipy.sparse

import rational_kernels as rk


def test_an_asymmetric_function_is_seen_to_be_so():
    kernel = rk.FunctionKernel(str.startswith)
    assert kernel.gram(["ab", "a"]).tolist() == [[1, 1], [0, 1]]
    assert not rk.check_pds(kernel, ["ab", "a"]).symmetric


def test_a_difference_has_the_shape_of_the_inputs_and_does_not_wrap_around():
    images = np.array([[[0, 9], [9, 0]], [[5, 9], [9, 1]]], dtype=np.uint8)
    assert rk.FunctionKernel(np.trace, stationary=True).gram(images).tolist() == [[0, -6], [6, 0]]
    rows = scipy.sparse.eye(2)
    assert rk.FunctionKernel(lambda d: d @ d, stationary=True).gram(rows)[0, 1] == 2


@pytest.mark.parametrize("result", [None, np.nan, np.inf, "1", 1j, [1, 2]])
def test_a_bad_result_names_the_pair(result):
    with pytest.raises(ValueError, match="for 'a' and 'b'; expected one finite real number"):
        rk.FunctionKernel(lambda x, y: result).value("a", "b")


def test_a_file_cannot_name_a_function():
    with pytest.raises(ValueError, match="must be a Python function"):
        rk.Kernel.from_json({"type": "function", "function": "max"})
