"""Blocks of a collection, cut loose so that they can travel to a cluster's workers.

The whole collection is tokenised and checked here first. Errors and warnings about inputs are
then the same as without a cluster, however the blocks fall.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from wfst.interface import offsets_of

from ..inputs.collection import Inputs
from ..inputs.preprocessing import Encoded
from ..runtime import progress
from ..runtime.run import Run, spans

if TYPE_CHECKING:
    from ..kernels.base import Kernel

_MOST_SYMBOLS = 2**20  # in one block
_BLOCKS_PER_THREAD = 3

Result = TypeVar("Result")


class Block(Inputs):
    """A copy of some inputs that keeps their names and their tokenisation, even when pickled."""

    def __init__(self, x: Inputs) -> None:
        self._positions = x.indices
        ids = None if x._ids is None else [x._ids[place] for place in x.indices.tolist()]
        super().__init__(x.items, ids)
        for key, value in x.root._memo.items():
            if isinstance(value, Encoded):
                self._memo[key] = value.take(x.indices)
            elif isinstance(value, list) and all(isinstance(part, Inputs) for part in value):
                self._memo[key] = [Block(part[x.indices]) for part in value]  # a table's columns

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (Block,), vars(self)

    def name(self, index: int) -> str:
        return f"input {self._positions[index]}" if self._ids is None else super().name(index)


def read_whole(kernel: Kernel, x: Inputs, run: Run) -> None:
    """Have a fitted kernel tokenise and check x, which it does for all at the sight of one."""
    with progress.reporting(None):
        kernel._gram(x[:1], None, run)


def over_blocks(
    function: Callable[[Any, Inputs, Run], Result], shared: Any, x: Inputs, run: Run, doing: str
) -> Iterator[Result]:
    """`function(value, block, run)` on the cluster for consecutive blocks of x, once it is read.

    `shared` stands for the value, and comes from `Cluster.share`.
    """
    assert run.cluster is not None
    sizes = np.ones(len(x), np.int64)
    for value in x.root._memo.values():
        if isinstance(value, Encoded):
            sizes = np.maximum(sizes, np.diff(value.batch.input_bounds)[x.indices])
    share = sizes.sum() / (_BLOCKS_PER_THREAD * run.cluster.threads)
    cuts = spans(offsets_of(sizes), min(_MOST_SYMBOLS, share))
    tasks = ((shared, Block(x[low:high]), run.on_worker) for low, high in cuts)
    results = run.cluster.map(function, tasks)
    with closing(results), progress.task(doing, len(cuts)) as advance:
        for result in results:
            advance(1)
            yield result
