"""Check that two programs agree, then time both and print the ratio."""

import ctypes
import gc
import importlib
import math
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass
class Measurement:
    seconds: float
    megabytes: float  # growth of peak resident memory; NaN where the system does not tell

    def __str__(self):
        return f"{self.seconds:9.4g} s {self.megabytes:6.0f} MB"


def data(relative):
    """The path of a data file. Without it the suite ends, saying why."""
    if not (DATA / relative).exists():
        _skip(f"the data file ../shared/data/{relative}")
    return DATA / relative


def peer(module):
    """A peer's module. Without it the suite ends, saying why."""
    try:
        return importlib.import_module(module)
    except ImportError:
        _skip(f'{module}: pip install ".[peers]"')


def measure(function, *, repeats=3, threads=1):
    """The best wall time of `repeats` calls, and the largest growth in memory."""
    seconds, megabytes = [], []
    with threadpool_limits(threads):
        for _ in range(repeats):
            before = _reset_peak()
            started = time.perf_counter()
            result = function()
            seconds.append(time.perf_counter() - started)
            megabytes.append(_peak() - before)
            del result
    return Measurement(min(seconds), max(megabytes))


def compare(name, ours, theirs, agree, *, peer_name, repeats=3, threads=1):
    """Print and return how many times as fast `ours` is. `agree(a, b)` asserts on the results."""
    with threadpool_limits(threads):
        agree(ours(), theirs())  # also compiles and warms both sides
    our_run = measure(ours, repeats=repeats, threads=threads)
    their_run = measure(theirs, repeats=repeats, threads=threads)
    return report(name, our_run, their_run, peer_name=peer_name)


def report(name, our_run, their_run, *, peer_name):
    ratio = their_run.seconds / our_run.seconds
    print(f"{name:44} {ratio:7.2f}x   ours {our_run}   {peer_name} {their_run}", flush=True)
    return ratio


def _skip(need):
    print(f"skipped: needs {need}")
    sys.exit(0)


def _reset_peak():
    gc.collect()
    try:
        ctypes.CDLL("libc.so.6").malloc_trim(0)  # or freed pages would hide the growth
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return math.nan
    return _peak()


def _peak():
    try:
        status = Path("/proc/self/status").read_text()
    except OSError:
        return math.nan
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
