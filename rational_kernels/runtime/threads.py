"""Our own pools of threads, which Ctrl-C can stop and BLAS does not compete with."""

import functools
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController

_worker = threading.local()  # in a pool's thread, `stop` is the pool's event
_controller = functools.cache(ThreadpoolController)
_blas_lock, _blas_limits = threading.Lock(), list[Any]()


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
    if hasattr(_worker, "stop") and _worker.stop.is_set():
        raise CancelledError


@contextmanager
def serial_blas() -> Iterator[None]:
    """Our threads each call BLAS, which must not start threads of its own.

    The limit is global to the process. Whoever leaves undoes the latest limit, so the last of
    several callers undoes the first, which restores the user's setting.
    """
    with _blas_lock:
        _blas_limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()
