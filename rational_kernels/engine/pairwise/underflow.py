"""Whether a result in plain float64 can have lost anything to underflow on the way."""

import ctypes
import functools
import sys
from collections.abc import Callable

import numpy as np

from .recurrence import READS_NOTHING, Recurrence

# An underflow loses under 1e-323. This leaves room for 1e20 of them and for 16 correct digits.
_LEAST_SAFE = 1e-287


def underflows(work: Callable[[], object]) -> bool:
    """Do `work` and read the processor's underflow flag. True also where it cannot be read."""
    if (flag := _flag()) is None:
        work()
        return True
    library, bit = flag
    library.feclearexcept(bit)
    work()
    return bool(library.fetestexcept(bit))


@functools.lru_cache(maxsize=64)
def least_safe_value(recurrence: Recurrence, doublings: int) -> float:
    """Results this large are exact despite underflows, for up to 2^doublings symbols in a pair.

    What is lost in a state can grow only by the weight of the paths on from it, and that is at
    most their weight with every term at its largest.
    """
    vectors, table_of, tables = recurrence.factors
    sources, targets, reads, factors = recurrence.terms
    size = recurrence.num_states
    with np.errstate(over="ignore", invalid="ignore"):
        largest = np.abs(vectors).max(axis=2).sum(axis=1)
        largest += np.append(np.abs(tables).max(axis=(1, 2)), 0)[table_of]
        moves = np.zeros((2, size, size))
        np.add.at(moves, ((reads != READS_NOTHING).astype(int), sources, targets), largest[factors])
        closure = np.eye(size)
        for state in reversed(range(size)):
            closure[state] += moves[0, state] @ closure
        step, gains = closure @ moves[1], closure[:, recurrence.final]
        for _ in range(doublings):
            step, gains = step @ step, gains + step @ gains
        return float(np.nan_to_num(gains.max(), nan=np.inf, posinf=np.inf)) * _LEAST_SAFE


@functools.cache
def _flag() -> tuple[ctypes.CDLL, int] | None:
    """The C library and its FE_UNDERFLOW, which differs between systems and is found by trial."""
    tiny = sys.float_info.min
    try:
        library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
        for bit in (0x10, 0x08, 0x02):
            raised = []
            for divisor in (0.3, 3e100):  # both round, but only the second underflows
                library.feclearexcept(bit)
                _ = tiny / divisor
                raised.append(bool(library.fetestexcept(bit)))
            if raised == [False, True]:
                return library, bit
    except (OSError, AttributeError):
        pass
    return None
