import io
import logging
import sys
import warnings

from rational_kernels.cli import console
from rational_kernels.runtime import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_each_distinct_line_is_said_once(capsys):
    with console.reporting():
        for _ in range(2):
            logging.getLogger("wfst").info("two\n  lines")
            logging.getLogger("rational_kernels").debug("detail")
            warnings.warn("red \x1b[31m", stacklevel=1)
    logging.getLogger("wfst").info("afterwards")
    assert capsys.readouterr() == ("", "two lines\nwarning: red \\x1b[31m\n")


def test_a_run_of_like_warnings_is_cut_short(capsys):
    with console.reporting():
        for count in range(100):
            warnings.warn(f"{count} letters are unknown (first in 'r{count}')", stacklevel=1)
        warnings.warn("something else", stacklevel=1)
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == console.MAX_ALIKE + 2
    assert lines[-2:] == ["further warnings like the last are not shown", "warning: something else"]


def shown_on(stream, monkeypatch, patience):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(console, "PATIENCE", patience)
    with console.reporting(), progress.task("Counting", 4) as advance:
        for _ in range(4):
            advance(1)
    return stream.getvalue()


def test_bars_are_only_for_long_work_on_a_terminal(monkeypatch):
    assert "Counting" in shown_on(Terminal(), monkeypatch, 0)
    assert shown_on(Terminal(), monkeypatch, 60) == ""
    assert shown_on(io.StringIO(), monkeypatch, 0) == ""
