import pickle

import numpy as np
import pytest

from wfst import Fst
from wfst.allocation import INT32, new_columns


@pytest.mark.parametrize("rows", [0, 7, 100_001])
@pytest.mark.parametrize("last", [float, object, (float, (2,))])
def test_columns_are_aligned_and_do_not_overlap(rows, last):
    columns = new_columns(rows, INT32, INT32, np.dtype(last))
    for value, column in enumerate(columns):
        assert len(column) == rows and column.flags.c_contiguous and column.flags.aligned
        column[...] = value
    assert all((column == value).all() for value, column in enumerate(columns))


def test_a_machine_in_one_block_pickles():
    chain = Fst.from_string("ab" * 50_000)
    composed = chain @ chain
    assert pickle.loads(pickle.dumps(composed)) == composed == chain
