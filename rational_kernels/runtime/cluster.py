"""Running functions on a Dask cluster. The scheduler imports this module, so it stays light.

Data travels inside tasks and is never scattered. The scheduler thus keeps a copy of all that it
was sent, and can redo whatever a dead worker held.
"""

import functools
import io
import itertools
import logging
import pickle
import sys
import threading
import uuid
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Any, Self

from .errors import InputError, InputTypeError, import_extra
from .executor import Executor

_PIECE = 4_000_000  # bytes in one task; Dask warns of more than 10 MB
_AHEAD = 3  # unfinished or unfetched tasks for each of the cluster's threads
_TASKS_PER_THREAD = 4
_CONNECT_SECONDS = 10
# A stream is predicted in many calls, and its model should cross the network only once.
_sent: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()
_log = logging.getLogger("rational_kernels")


def _import_distributed() -> Any:
    return import_extra("distributed", 'a cluster needs Dask: pip install "dask[distributed]"')


def connect(address: str) -> Any:
    """A client of the scheduler at `address`, for the caller to close."""
    distributed = _import_distributed()
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"cannot reach a Dask scheduler at {address!r:.100} ({error}); give the address that "
            "`dask scheduler` prints, such as tcp://host:8786"
        ) from None


class Cluster(Executor):
    def __init__(self, client: Any) -> None:
        self._dask, self.client = _import_distributed(), client
        if not isinstance(client, self._dask.Client) or client.asynchronous:
            raise InputTypeError(
                "client must be a synchronous distributed.Client, such as "
                f"Client('tcp://host:8786'), got {client!r:.60}"
            )
        if client.status in ("closing", "closed"):
            raise InputError("the Dask client is closed; give an open one, or client=None")

    @functools.cached_property
    def workers(self) -> int:  # type: ignore[override]
        """The threads of all workers together, and at least 1."""
        if not (count := sum(self.client.nthreads().values())):
            _log.warning("the cluster has no workers; waiting for one to join")
        return max(count, 1)

    def task_size(self, total: float, most: float) -> float:
        return min(most, total / (_TASKS_PER_THREAD * self.workers))

    def share(self, value: Any, *, key: Any = None) -> Any:
        """A future, which each worker fetches once."""
        sent = None if key is None else _sent.get(key)
        if sent is None or sent.client is not self.client or sent.status != "finished":
            sent = self._send(_dumps(value))
        if key is not None:
            _sent[key] = sent
        return sent

    def map(
        self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]
    ) -> Generator[Any, None, None]:
        """Each distinct warning of the workers is given once, here."""
        ahead, pending, said = _AHEAD * self.workers, deque[Any](), set[str]()

        def fetch() -> Any:
            try:
                result, notes = pickle.loads(pending[0].result())
            except self._dask.KilledWorker:
                raise ChildProcessError(
                    "one task ended several workers in turn, which usually means that they ran "
                    "out of memory; give them more, or set a lower memory budget"
                ) from None
            pending.popleft()
            for message, category in notes:
                if message not in said:
                    said.add(message)
                    warnings.warn(message, category, stacklevel=2)
            return result

        try:
            for task in tasks:
                parcels = map(self._parcel, (function, *task))
                pending.append(self._submit(function.__name__.strip("_"), _call, *parcels))
                if len(pending) >= ahead:
                    yield fetch()
            while pending:
                yield fetch()
        finally:
            for future in pending:
                future.release()  # a traceback could keep it wanted

    def keep(self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> list[Any]:
        """Futures, dealt out to the workers. If one dies, another makes its results again."""
        threads = [[name] for name, count in self.client.nthreads().items() for _ in range(count)]
        name, futures = function.__name__.strip("_"), []
        for task, place in zip(tasks, itertools.cycle(threads or [[]])):
            where = {"workers": place, "allow_other_workers": True} if place else {}
            futures.append(
                self._submit(name, _keep, *map(self._parcel, (function, *task)), **where)
            )
        return futures

    def _parcel(self, value: Any) -> Any:
        if isinstance(value, self._dask.Future):
            return value
        content = _dumps(value)
        return _Parcel(content) if len(content) <= _PIECE else self._send(content)

    def _send(self, content: bytes) -> Any:
        starts = range(0, len(content), _PIECE)
        pieces = (self._submit("piece", bytes, content[low : low + _PIECE]) for low in starts)
        return self._submit("parcel", _Parcel, *pieces)

    def _submit(
        self, name: str, function: Callable[..., Any], *arguments: Any, **where: Any
    ) -> Any:
        return self.client.submit(function, *arguments, key=f"{name}-{uuid.uuid4().hex}", **where)


class HasClient:
    """For an estimator with a `client`. Its clones share the connection; no pickle holds it."""

    client: Any

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {**state, "client": None}

    def __sklearn_clone__(self) -> Self:
        alone: Any = object.__new__(type(self))
        vars(alone).update(vars(self), client=None)
        twin: Self = super(HasClient, alone).__sklearn_clone__()  # type: ignore[misc]
        twin.client = self.client
        return twin


class _Parcel:
    """A pickled value, which Dask neither searches nor hashes, and each worker opens once."""

    def __init__(self, *pieces: bytes) -> None:
        self._content = b"".join(pieces)

    @functools.cached_property
    def value(self) -> Any:
        return pickle.loads(self._content)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self._content,)

    def __sizeof__(self) -> int:
        return len(self._content)


class _Kept:
    """A result that stays on its worker. Dask sends tasks to where their largest argument is."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sizeof__(self) -> int:
        return sys.getsizeof(self.value)


def _keep(function: _Parcel, *arguments: _Parcel) -> _Kept:
    return _Kept(function.value(*(argument.value for argument in arguments)))


def _dumps(value: Any) -> bytes:
    """Protocol 5 keeps arrays as writable as they were, so that no loop is compiled again."""
    import cloudpickle  # comes with Dask

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, item: Any) -> Any:
            own = getattr(type(item), "_reduce_for_worker", None)
            return super().reducer_override(item) if own is None else own(item)

    Pickler(content := io.BytesIO(), protocol=5).dump(value)
    return content.getvalue()


class _WarningTap:
    """Shows warnings, except a task's. `catch_warnings` is not safe in a worker's threads."""

    task = threading.local()

    def __init__(self, show: Callable[..., None]) -> None:
        self._show = show

    def __call__(self, message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        if hasattr(self.task, "notes"):
            self.task.notes.append((str(message), category))
        else:
            self._show(message, category, *place, **more)


def _call(function: _Parcel, *arguments: _Parcel) -> bytes:
    if not isinstance(warnings.showwarning, _WarningTap):
        warnings.showwarning = _WarningTap(warnings.showwarning)
        # By default a worker would tell only the first of its clients.
        warnings.filterwarnings("always", category=UserWarning, append=True)
    _WarningTap.task.notes = notes = list[Any]()
    try:
        return _dumps((function.value(*(argument.value for argument in arguments)), notes))
    finally:
        del _WarningTap.task.notes
