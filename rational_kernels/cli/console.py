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

import click

from ..runtime import progress

LOGGERS = ("rational_kernels", "wfst")
PATIENCE = 1.0  # seconds that a task lasts before it gets a bar
MAX_ALIKE = 3  # the most warnings shown that differ only in their figures and names
_REMEMBERED = 10_000  # lines kept to spot repeats; bounded, since a stream may be endless

# Advice that is more than the parameter's flag followed by its value.
_ADVICE = {
    ("normalize", False): "--no-normalize",
    ("kernel", "ngram:n=3"): "kernel=ngram:n=3",
    ("tokens", "whitespace"): (
        "train with a kernel on words, such as --kernel ngram:n=1-2,tokens=whitespace,rescale=sqrt"
    ),
}


def spelled(message: object, command: click.Command | None) -> str:
    """The library's message, with each parameter that `command` has written as its flag."""
    options = [p for p in command.params if isinstance(p, click.Option)] if command else []
    flags = {option.name: max(option.opts, key=len) for option in options}

    def spell(part: Any) -> str:
        name, value = getattr(part, "name", ""), getattr(part, "value", None)
        if (name, value) in _ADVICE or name not in flags or str(part).startswith("--"):
            return _ADVICE.get((name, value), str(part))
        return flags[name] if value is None else f"{flags[name]} {value}"

    if isinstance(message, Exception) and len(message.args) == 1:
        message = message.args[0]
    return "".join(map(spell, getattr(message, "parts", [str(message)])))


def printable(text: object) -> str:
    """On one line, and with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def say(message: str) -> None:
    print(printable(re.sub(r"\s*\n\s*", " ", message.strip())), file=sys.stderr, flush=True)


@contextmanager
def reporting(command: click.Command | None = None) -> Iterator[None]:
    """Show the library's log, warnings and progress while a command runs."""
    lines = _Lines(command)
    with ExitStack() as stack:
        for logger in map(logging.getLogger, LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            stack.callback(logger.removeHandler, lines)
            logger.setLevel(logging.INFO)
            logger.addHandler(lines)
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always", UserWarning)  # _Lines drops the repeats
        warnings.showwarning = lambda message, *_, **__: lines.warn(spelled(message, command))
        if sys.stderr.isatty():
            stack.enter_context(progress.reporting(_Bars().task))
        yield


class _Lines(logging.Handler):
    """Says each distinct line once."""

    def __init__(self, command: click.Command | None) -> None:
        super().__init__()
        self._command = command
        self._said: set[str] = set()
        self._alike: Counter[str] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        message = spelled(record.getMessage() if record.args else record.msg, self._command)
        (self.warn if record.levelno >= logging.WARNING else self._say_once)(message)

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
