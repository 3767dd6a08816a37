"""The one place that sets how hot loops are compiled."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba


def jit(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile `function` on first use, free of the GIL and cached on disk where possible."""
    if function is None:
        return functools.partial(jit, **options)
    # Numba's cache files are named after the function. It does not notice edits to imported
    # callees, and fails on an earlier release's file that names a class which has since gone.
    function.__qualname__ += _source_digest(function)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(**options)(function)


def _source_digest(function: Callable[..., Any]) -> str:
    imported = sorted(
        callee.__qualname__ + _file_digest(callee.__code__.co_filename)
        for callee in (v.__wrapped__ for v in function.__globals__.values() if _is_compiled(v))
        if callee.__module__ != function.__module__
    )
    own = _file_digest(function.__code__.co_filename)
    return "_" + hashlib.sha256("".join([own, *imported]).encode()).hexdigest()[:8]


def _is_compiled(value: Any) -> bool:
    """A jitted function or an intrinsic."""
    return type(value).__module__.startswith("numba.") and "__wrapped__" in dir(value)


@functools.cache
def _file_digest(filename: str) -> str:
    path = Path(filename)
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
