"""Growing storage for compiled loops, which stop when it is full and resume from Python."""

from typing import Any

import numpy as np

from ..allocation import enlarged
from ..hash_table import EMPTY, find_slot, grown_table, new_table
from ..jit import jit
from ..symbols import EPSILON_ID

WORK_BUDGET = 2_000_000  # steps between returns to Python, where Ctrl-C is noticed
PARENT, LAST, LENGTH = range(3)
EMPTY_STRING = 0


def grown(array: np.ndarray, rows: int) -> np.ndarray:
    """`array`, or a copy at least twice as long, with at least `rows` rows."""
    if rows <= len(array):
        return array
    return enlarged(max(rows, 2 * len(array)), array)[0]


class Trie:
    """Strings of label ids, numbered so that equal strings have equal numbers."""

    def __init__(self) -> None:
        self.nodes = np.zeros((1, 3), np.int32)  # PARENT, LAST and LENGTH of each string
        self._table = new_table(1)
        self._count = np.ones(1, np.int64)

    def with_room(self, strings: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arrays that `extended` works on, able to take this many new strings."""
        self.nodes = grown(self.nodes, int(self._count[0]) + strings)
        self._table = grown_table(self._table, len(self.nodes))
        return self._table, self.nodes, self._count


@jit
def extended(
    table: np.ndarray, nodes: np.ndarray, count: np.ndarray, string: Any, label: Any
) -> int:
    """The number of `string` followed by `label`. The caller sees that count < len(nodes)."""
    if label == EPSILON_ID:
        return np.int64(string)  # type: ignore[return-value]
    key = np.int64(string) << 32 | np.int64(label)
    slot = find_slot(table, key)
    if table[slot, 0] == EMPTY:
        new = count[0]
        table[slot, 0], table[slot, 1] = key, new
        nodes[new, PARENT], nodes[new, LAST] = string, label
        nodes[new, LENGTH] = nodes[string, LENGTH] + 1
        count[0] += 1
    return table[slot, 1]
