"""What fits in a memory budget, and which solver to use within it."""

import math
import re
from numbers import Real

from svm.errors import InputError, InputTypeError, Parameter

DEFAULT_MEMORY = 2_000_000_000  # fixed, so that the same data gives the same model on any computer
LANES = 8  # problems that the linear solver takes in one pass: a cache line of weights per feature

# In units of one Gram row: SMO's own vectors, and the least that a cache must hold.
_WORKING_ROWS, _FEWEST_ROWS = 16, 4
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}


class SizeError(InputError, InputTypeError):
    """A budget that is no size. Callers catch it as a ValueError or as a TypeError."""


def parse_size(memory: float | str) -> int:
    """Bytes, from a number or from text such as "500MB"."""
    size: float = 0
    if isinstance(memory, str):
        if match := re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?([kmgt]?)b?", memory.strip().lower()):
            size = float(match[1]) * _UNITS[match[2]]
    elif isinstance(memory, Real) and not isinstance(memory, bool):
        size = memory
    if not 1 <= size < math.inf:
        expected = " must be a number of bytes or a size like '4GB'"
        raise SizeError(Parameter("memory"), f"{expected}, got {memory!r}")
    return int(size)


def cache_capacity(size: int, memory: float) -> int:
    """How many rows of `size` values to cache. A fifth of the room is kept for new rows."""
    require_memory(f"training on {size:,} rows", 10 * size * (_WORKING_ROWS + _FEWEST_ROWS), memory)
    return min(size, int(memory // (10 * size)) - _WORKING_ROWS)


def require_memory(work: str, needed: float, memory: float) -> None:
    if needed > memory:
        raise InputError(
            f"{work} needs {_size(needed)} but the memory budget is {_size(memory)}; raise ",
            Parameter("memory"),
            f" to at least {needed:.0f} bytes",
        )


def choose_solver(
    n_samples: int,
    n_problems: int,
    nonzeros: int | None,
    memory: float = DEFAULT_MEMORY,
    *,
    held: int = 1,
) -> tuple[str, str]:
    """Choose "gram", "linear" or "cache", and say why. Work that cannot fit is a ValueError.

    `nonzeros` is the size of the sparse feature matrix, or None if the kernel has none.
    `held` is how many matrices of its size it takes to compute the Gram matrix.
    """
    gram = 8 * n_samples**2 * held
    about_gram = f"the Gram matrix ({_size(gram)}{' with its terms' * (held > 1)})"
    if nonzeros is not None:
        lanes = 1 if n_problems == 1 else LANES
        features = 12 * nonzeros + n_samples * (80 + 32 * lanes + 16 * n_problems)
        # Filling the matrix costs about as much as four problems. The constant is a second or
        # so of work: 8,000 inputs in two classes.
        work = n_samples**2 * (n_problems + 4)
        quick = work <= max(3.2e8, 100 * nonzeros * -(-n_problems // LANES))
        if features <= memory and gram > memory:
            return "linear", f"the features ({_size(features)}) fit in memory, unlike {about_gram}"
        if features <= memory and not quick:
            return "linear", f"the features ({_size(features)}) train faster than {about_gram}"
    if gram <= memory:
        return "gram", f"{about_gram} fits in memory"
    rows = cache_capacity(n_samples, memory)
    return "cache", f"{about_gram} exceeds the budget of {_size(memory)}; caching {rows:,} rows"


def _size(count: float) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count:.0f} bytes"
