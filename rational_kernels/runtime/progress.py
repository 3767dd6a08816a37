"""Progress of long work. The library announces tasks; whoever listens draws them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Listener = Callable[[str, float], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("progress listener", default=None)


def task(description: str, total: float = 1.0) -> AbstractContextManager[Advance]:
    """Gives a function, safe in any thread, to call with each amount of `total` that is done."""
    listener = _listener.get()
    return nullcontext(lambda amount: None) if listener is None else listener(description, total)


@contextmanager
def reporting(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
