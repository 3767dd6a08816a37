"""The entry point: the list of commands, and how each way of ending is reported."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import click
from click.exceptions import Exit

from ..runtime.errors import USER_ERRORS
from . import console
from .commands.gram import gram
from .commands.inspecting import draw, info, kernels
from .commands.learning import demo, evaluate, train
from .commands.models import explain, export, predict, variants

MISTAKE, INTERRUPTED = 2, 130


@click.group(
    commands=[demo, train, predict, evaluate, explain, variants, export, gram, draw, info, kernels],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="rational-kernels", message="rk %(version)s")
def rk() -> None:
    """Classify strings and lattices with kernels drawn as weighted transducers.

    Start with `rk demo`, then try `rk evaluate FILE` on your own labelled data.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Execute one command and return its exit status."""
    if arguments is None:
        atexit.register(gc.freeze)  # skips the slow garbage collection at exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    command = rk.commands.get(words[0])
    try:
        # click raises Exit after --help and --version.
        with suppress(Exit), rk.make_context("rk", words) as context, console.reporting(command):
            rk.invoke(context)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KeyboardInterrupt, Exception) as error:
        if os.environ.get("RK_TRACEBACK"):
            raise
        if _is_interrupt(error):
            return INTERRUPTED
        if (message := _mistake(error, command)) is None:
            raise
        console.say(f"error: {message}")
        return MISTAKE
    return 0


def _is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C inside compiled code or an import surfaces as the cause of another error."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def _mistake(error: BaseException, command: click.Command | None) -> str | None:
    """The message for an error that the user can mend; None for a fault of ours."""
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, OSError) and error.filename is not None and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory; lower --memory, or use less data or a smaller kernel"
    return console.spelled(error, command) if isinstance(error, (*USER_ERRORS, OSError)) else None
