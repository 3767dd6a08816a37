"""Standard error: notes, warnings and errors as single lines, and progress bars."""

import logging
import re
import sys
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .. import progress

LOGGERS = ("rational_kernels", "wfst")
PATIENCE = 1.0  # seconds that a task runs before it gets a bar
MAX_ALIKE = 3  # warnings that differ only in their figures and names
_REMEMBERED = 10_000  # lines, so that an endless stream takes constant memory

# The library's messages spell its arguments as Python does.
_SPELLINGS = {
    r"\b(solver|route|loss)='(\w+)'": r"--\1 \2",
    r"\bmemory='(\w+)' \(--memory\)": r"--memory \1",
    r"\bmax_arcs=(\d+) draws": r"--max-arcs \1 draws",
    r"\bnormalize=False": "--no-normalize",
    r"\babove tol=(\S+;.*) max_iter or tol$": r"above --tol \1 --max-iter or --tol",
    r"^error: (tol|epsilon|memory) must": r"error: --\1 must",
    r"^error: max_iter must": "error: --max-iter must",
    r"^error: n_jobs must": "error: --jobs must",
    r"\braise memory to\b": "raise --memory to",
    r"\bkernel=rk\.NGram\((\d+)\)": r"kernel=ngram:n=\1",
    r"\bgive the kernel tokens='whitespace' or tokens='words'": (
        "train with a kernel on words, such as --kernel ngram:n=1-2,tokens=whitespace,rescale=sqrt"
    ),
    r"\bsymbol table \(words=\.\.\.\)": "symbol table (--words), in training and in use",
}


def printable(text: object) -> str:
    """On one line, and with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def say(message: str) -> None:
    for pattern, spelling in _SPELLINGS.items():
        message = re.sub(pattern, spelling, message)
    print(printable(re.sub(r"\s*\n\s*", " ", message.strip())), file=sys.stderr, flush=True)


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's log, warnings and progress while a command runs."""
    lines = _Lines()
    with ExitStack() as stack:
        for logger in map(logging.getLogger, LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            stack.callback(logger.removeHandler, lines)
            logger.setLevel(logging.INFO)
            logger.addHandler(lines)
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always", UserWarning)  # "once" would remember each for ever
        warnings.showwarning = lambda message, *_, **__: lines.warn(str(message))
        if sys.stderr.isatty():
            stack.enter_context(progress.reporting(_Bars().task))
        yield


class _Lines(logging.Handler):
    """Says each distinct line once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()
        self._alike: Counter[str] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self.warn(record.getMessage())
        else:
            self._say_once(record.getMessage())

    def warn(self, message: str) -> None:
        line, shape = f"warning: {message}", re.sub(r"\(.*\)|'[^']*'|\d[\d,.e+-]*", "", message)
        if line not in self._said and self._alike[shape] < MAX_ALIKE:
            self._alike[shape] += 1
            self._say_once(line)
            if self._alike[shape] == MAX_ALIKE:
                say("further warnings like the last are not shown")

    def _say_once(self, line: str) -> None:
        if line not in self._said:
            if len(self._said) >= _REMEMBERED:
                self._said.clear()
            self._said.add(line)
            say(line)


class _Bars:
    """A bar for each task that is still advancing after PATIENCE seconds."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._display: Any = None

    @contextmanager
    def task(self, description: str, total: float) -> Iterator[Callable[[float], None]]:
        started, done, bar = time.monotonic(), 0.0, None

        def advance(amount: float) -> None:
            nonlocal done, bar
            with self._lock:
                done += amount
                if bar is not None:
                    self._display.update(bar, completed=done)
                elif time.monotonic() - started >= PATIENCE and done < total:
                    self._display = self._display or _started_display()
                    bar = self._display.add_task(description, total=total, completed=done)

        try:
            yield advance
        finally:
            with self._lock:
                if bar is not None:
                    self._display.remove_task(bar)
                    if not self._display.tasks:
                        self._display.stop()
                        self._display = None


def _started_display() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    display.start()
    return display
