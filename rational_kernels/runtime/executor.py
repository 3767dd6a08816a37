"""The one way to map a function over tasks. A `Cluster` does the same on Dask's workers."""

import math
from collections.abc import Callable, Generator, Iterable
from typing import Any


class Executor:
    """Does each task in this process, where nothing is gained by dividing the work."""

    workers = 1  # tasks that can be under way at once

    def task_size(self, total: float, most: float) -> float:
        """How much of `total` to put in one task, if at most `most` should cross a network."""
        return math.inf

    def share(self, value: Any, *, key: Any = None) -> Any:
        """What stands for `value` in any number of tasks, and is reused for the same `key`."""
        return value

    def map(
        self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]
    ) -> Generator[Any, None, None]:
        """`function(*task)` for each task, in order. Closing it withdraws those not yet begun."""
        return (function(*task) for task in tasks)

    def keep(self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> list[Any]:
        """Like `map`, but each result stays where it was made, and stands for itself in tasks."""
        return list(self.map(function, tasks))


LOCAL = Executor()
