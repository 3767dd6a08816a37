"""One level of a radix sort: dealing a node's paths to its children by label.

The loops take four paths at a time and load before they store. A processor that may not guess
whether a load follows a store to the same place is otherwise several times slower.
"""

import numpy as np

from .trie_walk import inline


@inline
def count_labels(read: np.ndarray, slots: np.ndarray) -> None:
    for four in range(len(read) // 4):
        a, b, c, d = read[4 * four], read[4 * four + 1], read[4 * four + 2], read[4 * four + 3]
        slots[a] += 1
        slots[b] += 1
        slots[c] += 1
        slots[d] += 1
    for index in range(len(read) // 4 * 4, len(read)):
        slots[read[index]] += 1


@inline
def _take_slot(slots: np.ndarray, label: int) -> np.uint64:
    slots[label] += 1
    return np.uint64(slots[label] - 1)


@inline
def place(group: np.ndarray, read: np.ndarray, slots: np.ndarray, paths: np.ndarray) -> None:
    for four in range(len(read) // 4):
        i = 4 * four
        a, b, c, d = read[i], read[i + 1], read[i + 2], read[i + 3]
        places = (
            _take_slot(slots, a),
            _take_slot(slots, b),
            _take_slot(slots, c),
            _take_slot(slots, d),
        )
        moved = group[i], group[i + 1], group[i + 2], group[i + 3]
        paths[places[0]], paths[places[1]], paths[places[2]], paths[places[3]] = moved
    for index in range(len(read) // 4 * 4, len(read)):
        paths[_take_slot(slots, read[index])] = group[index]


@inline
def labels_in_use(read: np.ndarray, slots: np.ndarray, found: np.ndarray) -> int:
    """Search whichever is shorter, the alphabet or the group."""
    count = 0
    if len(slots) <= 2 * len(read):
        for label in range(len(slots)):
            found[count] = label
            count += slots[label] != 0
        return count
    for label in read:
        if slots[label] > 0:
            slots[label] = -slots[label]
            found[count] = label
            count += 1
    for index in range(count):
        slots[found[index]] = -slots[found[index]]
    return count


@inline
def sort_prefix(values: np.ndarray, count: int) -> None:
    """Shell sort: most nodes have a handful of children."""
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for index in range(gap, count):
            value, hole = values[index], index
            while hole >= gap and values[hole - gap] > value:
                values[hole] = values[hole - gap]
                hole -= gap
            values[hole] = value
        gap //= 3
