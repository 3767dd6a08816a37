"""How work is carried out: by which route, on which threads or cluster, in how much memory."""

from __future__ import annotations

import functools
import itertools
import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from svm.budget import parse_size
from svm.validation import thread_count
from wfst import SizeLimitError

from .checks import check_choice
from .cluster import Cluster
from .errors import Parameter

ROUTES = ("auto", "features", "pairwise", "reference")
DEFAULT_MEMORY = "2GB"  # fixed, so that the same data gives the same model on any machine
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Worker(threading.local):
    stop: threading.Event | None = None


_worker = _Worker()


@dataclass(frozen=True)
class Run:
    """Settings that change how a result is reached, never the result."""

    route: str
    threads: int
    memory: int
    cluster: Cluster | None = None  # `map` stays on this machine; see `blocks` and `tiles`

    @classmethod
    def of(
        cls,
        route: str = "auto",
        n_jobs: int | None = 1,
        memory: int | str = DEFAULT_MEMORY,
        client: Any = None,
    ) -> Run:
        check_choice("route", route, ROUTES)
        cluster = None if client is None else Cluster(client)
        return cls(route, thread_count(n_jobs), parse_size(memory), cluster)

    @property
    def serial(self) -> Run:
        return replace(self, threads=1)

    @property
    def on_worker(self) -> Run:
        """For one task on the cluster, whose workers have threads of their own."""
        return replace(self, threads=1, cluster=None)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Few are computed ahead, which bounds memory."""
        if self.threads == 1:
            yield from map(function, items)
            return
        pending: deque[Future[Result]] = deque()
        with _pool(self.threads) as pool:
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
        with _pool(1) as pool:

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


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """Threads whose tasks stop at their next `checkpoint` once the block is left."""
    stop = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "stop", stop))
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def checkpoint() -> None:
    """Long tasks call this often: Ctrl-C reaches only the main thread, which must stop the rest."""
    if _worker.stop is not None and _worker.stop.is_set():
        raise CancelledError


def spans(offsets: np.ndarray, size: float) -> list[tuple[int, int]]:
    """Split items, given their cumulative sizes from zero, into runs of about `size`."""
    marks = np.arange(size, offsets[-1], max(size, 1))
    cuts = np.unique([0, *np.searchsorted(offsets, marks), len(offsets) - 1]).tolist()
    return list(itertools.pairwise(cuts))


def format_size(size: float) -> str:
    prefix = max((p for p in _UNITS if _UNITS[p] <= size), key=_UNITS.__getitem__, default="")
    return f"{size / _UNITS[prefix]:.3g} {prefix.upper()}B"


class _SerialBlas:
    """Our threads each call BLAS, which must not start threads of its own.

    The limit is global to the process, so the last of several callers restores it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limiter: Any = None

    @functools.cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                self._limiter = self._controller.limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limiter.restore_original_limits()


serial_blas = _SerialBlas()
