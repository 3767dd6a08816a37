"""The feature matrix Φ(x, z) = T(x, z) of a batch, in blocks of columns of bounded size."""

import math
from collections.abc import Iterator

import numpy as np

from wfst import Fst, SizeLimitError
from wfst.interface import Batch

from ...runtime.errors import InputError, Parameter
from ..analysis import analyse
from ..normal_form import folded
from ..weight_range import check_no_lost_paths
from .general_walk import GeneralWalk
from .trie_walk import Columns
from .window_walk import WindowWalk

BLOCK_SIZE = 2**20  # non-zeros
MAX_FEATURES_PER_INPUT = 20_000_000


def walk(
    transducer: Fst, batch: Batch, block_size: int = BLOCK_SIZE, every: float = math.inf
) -> Iterator[Columns]:
    """Yields at least one block. Memory follows the batch and `block_size`, not the whole of Φ.

    A block also comes after `every` so many steps, even if they found no feature.
    """
    nonzeros, checked = 0, len(batch) == 1
    task = analyse(folded(transducer, batch.table.symbols)), batch, block_size
    check_no_lost_paths(transducer, batch)
    for block in (WindowWalk.of(*task) or GeneralWalk(*task)).blocks(every):
        nonzeros += len(block.rows)
        if nonzeros > MAX_FEATURES_PER_INPUT * len(batch):
            raise SizeLimitError(
                f"an input has more than {MAX_FEATURES_PER_INPUT:,} features; use ",
                Parameter("route", "pairwise"),
                ", or a kernel with fewer",
            )
        is_rich = len(block.rows) > block.work.share * len(batch) * MAX_FEATURES_PER_INPUT / 10
        if not checked and nonzeros > MAX_FEATURES_PER_INPUT and is_rich:
            # Walking the longest input alone reaches the limit, if any does, far sooner.
            checked = True
            longest = batch.take(np.array([np.diff(batch.input_bounds).argmax()]))
            for _ in walk(transducer, longest):
                pass
        if not np.isfinite(block.values).all():
            raise InputError("a feature overflows float64; give the transducer smaller weights")
        yield block
