"""The feature matrix Φ(x, z) = T(x, z) of a batch, in blocks of columns of bounded size."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from wfst import Fst, SizeLimitError
from wfst.interface import Batch

from ...runtime.errors import InputError
from .general_walk import TokenWalk
from .layout import analyse
from .trie_walk import Columns
from .window_walk import WindowWalk

BLOCK_SIZE = 2**20  # non-zeros
MAX_FEATURES_PER_INPUT = 20_000_000


def walk(transducer: Fst, batch: Batch, block_size: int | None = None) -> Iterator[Columns]:
    """Yields at least one block. Memory follows the batch and `block_size`, not the whole of Φ."""
    nonzeros, checked = 0, len(batch) == 1
    task = analyse(transducer), batch, block_size or BLOCK_SIZE
    for block in WindowWalk.of(*task) or TokenWalk(*task):
        nonzeros += len(block.rows)
        if nonzeros > MAX_FEATURES_PER_INPUT * len(batch):
            raise SizeLimitError(
                f"an input has more than {MAX_FEATURES_PER_INPUT:,} features; use "
                "route='pairwise', or a kernel with fewer"
            )
        if not checked and nonzeros > MAX_FEATURES_PER_INPUT and _looks_endless(block, len(batch)):
            checked = True  # one input reaches the limit far sooner than all of them together
            longest = batch.take(np.array([np.diff(batch.input_bounds).argmax()]))
            for _ in walk(transducer, longest):
                pass
        if not np.isfinite(block.values).all():
            raise InputError("a feature overflows float64; give the transducer smaller weights")
        yield block


def _looks_endless(block: Columns, inputs: int) -> bool:
    return len(block.rows) > block.share * inputs * MAX_FEATURES_PER_INPUT / 10
