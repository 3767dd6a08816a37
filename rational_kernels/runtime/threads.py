"""Our own pools of threads, which Ctrl-C can stop and BLAS does not compete with."""

import functools
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController


class _Worker(threading.local):
    stop: threading.Event | None = None


_worker = _Worker()


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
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
