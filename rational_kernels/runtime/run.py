"""How work is carried out: by which route, on which threads or cluster, within what memory."""

from __future__ import annotations

import ctypes
import itertools
import math
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from svm.interface import parse_size, thread_count
from wfst import SizeLimitError

from .checks import check_choice
from .cluster import Cluster
from .errors import Parameter, warn
from .executor import LOCAL, Executor
from .prices import LONG_JOB, ROUTES
from .threads import thread_pool

DEFAULT_MEMORY = "2GB"  # fixed, so that the same data gives the same model on any machine
_LEAST_ROOM = 8_000_000  # smaller buffers would cost much time and save little
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Run:
    """The settings of one call. They change how a result is reached, never the result."""

    route: str
    threads: int
    memory: int
    executor: Executor = LOCAL  # for blocks of inputs; `map` stays on this process's threads
    announced: bool = False  # the user has been told that the job is long
    held: float = 0  # bytes of the budget that the caller is using

    @classmethod
    def of(
        cls,
        route: str = "auto",
        n_jobs: int | None = 1,
        memory: int | str = DEFAULT_MEMORY,
        client: Any = None,
    ) -> Run:
        check_choice("route", route, ROUTES)
        executor = LOCAL if client is None else Cluster(client)
        return cls(route, thread_count(n_jobs), parse_size(memory), executor)

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers have threads of their own, and do their tasks themselves."""
        return Run, (self.route, 1, self.memory, LOCAL, True)

    def room(self, held: float = math.inf) -> float:
        """Bytes for working buffers: what `held` leaves of the budget, and at least a third."""
        return max(self.memory - self.held - held, self.memory / 3, _LEAST_ROOM)

    def announce(self, seconds: float, what: str) -> Run:
        """Warn of a long job before it starts. With the result, its parts stay silent."""
        if self.announced or seconds < LONG_JOB * self.threads * self.executor.workers:
            return self
        hours = seconds / 3600 / self.threads / self.executor.workers
        advice = "a simpler kernel, or more ", Parameter("memory"), " and ", Parameter("n_jobs")
        warn(f"{what} will take about {hours:.2g} hours; it is quicker with ", *advice)
        return replace(self, announced=True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Few are computed ahead, which bounds memory."""
        if self.threads == 1:
            yield from map(function, items)
            return
        pending: deque[Future[Result]] = deque()
        with thread_pool(self.threads) as pool:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 2 * self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    @contextmanager
    def ahead(self, items: Iterator[Item]) -> Iterator[Iterator[Item]]:
        """The same items, none of them None. With threads, each is made while the last is used."""
        if self.threads == 1:
            yield items
            return
        with thread_pool(1) as pool:

            def results(upcoming: Future[Any]) -> Iterator[Item]:
                while (item := upcoming.result()) is not None:
                    upcoming = pool.submit(next, items, None)
                    yield item

            yield results(pool.submit(next, items, None))

    def each(self, function: Callable[[Item], Any], items: Iterable[Item]) -> None:
        deque(self.map(function, items), maxlen=0)

    def require(self, size: float, what: str, *remedy: str | Parameter) -> None:
        """Refuse work that needs more than the budget, before it starts."""
        if size > self.memory:
            raise SizeLimitError(
                f"{what} needs {format_size(size)}, over the memory budget of "
                f"{format_size(self.memory)}; raise it with ",
                Parameter("memory", f"{math.ceil(size / 1e9)}GB"),
                *([", or ", *remedy] if remedy else []),
            )


def spans(offsets: np.ndarray, size: float) -> list[tuple[int, int]]:
    """Split items, given their cumulative sizes from zero, into spans of about `size`."""
    size = min(size, offsets[-1])
    marks = np.arange(size, offsets[-1], max(size, 1))
    cuts = np.unique([0, *np.searchsorted(offsets, marks), len(offsets) - 1]).tolist()
    return list(itertools.pairwise(cuts))


def format_size(size: float) -> str:
    prefix = max((p for p in _UNITS if _UNITS[p] <= size), key=_UNITS.__getitem__, default="")
    return f"{size / _UNITS[prefix]:.3g} {prefix.upper()}B"


def release_freed_memory() -> None:
    """The GNU C library keeps freed blocks of up to 32 MB for reuse until it is told not to."""
    if sys.platform == "linux":
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
