"""Resident memory, which unlike tracemalloc leaves out buffers that are never touched."""

import math

import pytest

from benchmarks.harness import measure


def peak_growth(function):
    """Megabytes by which the call raises the peak."""
    megabytes = measure(function, repeats=1).megabytes
    if math.isnan(megabytes):
        pytest.skip("this system does not tell its peak memory")
    return megabytes
