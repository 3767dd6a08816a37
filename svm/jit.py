"""How this package's hot loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np


def jit(function: Callable[..., Any]) -> Any:
    """Compile on first use, free of the GIL and cached on disk where possible.

    Numba notices edits to a function's own file only, so callers stay beside their callees.
    """
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(nogil=True, error_model="numpy")(function)


def read_only(array: np.ndarray) -> np.ndarray:
    """A contiguous view that cannot be written: one compiled signature then serves every input."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
