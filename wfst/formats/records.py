"""The states and arcs of OpenFst's two binary layouts, read in windows that stay in the cache.

Each reader gives offsets, inputs, outputs, targets, weights and final weights, all unchecked.
"""

from typing import Any, NamedTuple

import numpy as np

from ..allocation import enlarged
from ..construction import MAX_STATES, offsets_of
from ..jit import jit
from ..semiring import Semiring
from .source import MAX_LINE_BYTES, Source

_WINDOW_BYTES = 1 << 17


class ArcType(NamedTuple):
    semiring: Semiring
    dtype: str
    costs: int = 1  # Kaldi has two: graph and acoustic
    has_alignment: bool = False  # whether a counted list of int32 follows each weight


class _Columns:
    """Columns of int32 and a last one of costs, which grow only as far as the file bears out."""

    def __init__(self, source: Source, integers: int, costs: int, record_bytes: int) -> None:
        self._most = source.known_size // record_bytes
        self._arrays = (*np.empty((integers, 0), np.int32), np.empty((0, costs)))
        self.size = 0

    def room(self, count: int, expected: int) -> list[np.ndarray]:
        """The next `count` rows of each column. A good guess at the total saves copying."""
        if self.size + count > len(self._arrays[0]):
            rows = max(2 * self.size + count, min(expected, self._most) + count)
            self._arrays = enlarged(rows, *(array[: self.size] for array in self._arrays))
        return [array[self.size : self.size + count] for array in self._arrays]

    def filled(self) -> list[np.ndarray]:
        # Unused pages of a large array cost nothing, but small arrays share theirs.
        arrays = [array[: self.size] for array in self._arrays]
        return arrays if self.size > 1 << 15 else [array.copy() for array in arrays]


def read_const(
    source: Source, arc_type: ArcType, states: int, arcs: int, aligned: bool
) -> list[np.ndarray]:
    def read(
        count: int, what: str, fields: list[tuple], integers: int, split: Any
    ) -> list[np.ndarray]:
        dtype = np.dtype(fields, align=True)
        source.take(-source.position % 16 if aligned else 0, "padding")
        what = f"the {count:,} {what} that its header claims"
        columns = _Columns(source, integers, 1, dtype.itemsize)
        while rows := min(count - columns.size, _WINDOW_BYTES // dtype.itemsize):
            records = np.frombuffer(source.take(rows * dtype.itemsize, what), dtype)
            split(records, *columns.room(rows, count))
            columns.size += rows
        return columns.filled()

    weight = ("weight", arc_type.dtype)
    fields = [weight, ("first", "<i4"), ("arcs", "<i4"), ("epsilons", "<i4", 2)]
    firsts, counts, finals = read(states, "states", fields, 2, _split_states)
    offsets = offsets_of(counts)
    if offsets[-1] != arcs or counts.min(initial=0) < 0 or (offsets[:-1] != firsts).any():
        raise source.error(f"the states do not add up to the header's {arcs:,} arcs")
    fields = [("input", "<i4"), ("output", "<i4"), weight, ("target", "<i4")]
    return [offsets, *read(arcs, "arcs", fields, 3, _split_arcs), finals]


@jit
def _split_states(
    records: np.ndarray, firsts: np.ndarray, counts: np.ndarray, finals: np.ndarray
) -> None:
    for i in range(len(records)):
        firsts[i], counts[i], finals[i, 0] = records[i].first, records[i].arcs, records[i].weight


@jit
def _split_arcs(
    records: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> None:
    for i in range(len(records)):
        inputs[i], outputs[i] = records[i].input, records[i].output
        targets[i], weights[i, 0] = records[i].target, records[i].weight


def read_vector(source: Source, arc_type: ArcType, claimed: int) -> list[np.ndarray]:
    """Windows start small, since a machine in an archive does not say how long it is.

    A `claimed` number of states of -1 means all up to the end of the file.
    """
    costs, size = arc_type.costs, 1 << 14
    width = costs * np.dtype(arc_type.dtype).itemsize // 4  # of a weight, in 32-bit words
    states = _Columns(source, 1, costs, 4 * (2 + width))
    arcs = _Columns(source, 3, costs, 4 * (3 + width))
    progress = np.array([MAX_STATES if claimed < 0 else claimed, 0], np.int64)
    while True:
        window = source.peek(size)
        words = np.frombuffer(window, np.int32, len(window) // 4)
        counts, finals = states.room(len(words) // (2 + width), claimed)
        expected = 2 * claimed * arcs.size // max(states.size, 1)
        *integers, weights = arcs.room(len(words) // (3 + width), expected)
        raw_finals, raw_weights = np.empty((2, len(words)), np.int32)
        used, n_states, n_arcs = _scan(
            words, width, arc_type.has_alignment, progress,
            counts, raw_finals, *integers, raw_weights,
        )  # fmt: skip
        finals[:n_states].ravel()[:] = raw_finals[: n_states * width].view(arc_type.dtype)
        weights[:n_arcs].ravel()[:] = raw_weights[: n_arcs * width].view(arc_type.dtype)
        states.size, arcs.size = states.size + n_states, arcs.size + n_arcs
        source.skip(4 * used)
        if not progress[1] and (not progress[0] or (claimed < 0 and not window)):
            counts, finals = states.filled()
            return [offsets_of(counts), *arcs.filled(), finals]
        if not used and (len(window) < size or size >= MAX_LINE_BYTES):
            claim = f", of the {claimed:,} that its header claims" if claimed >= 0 else ""
            raise source.error(
                f"the machine is cut short or damaged after {states.size:,} states{claim}"
            )
        size = 2 * size if size < _WINDOW_BYTES or not used else size


@jit
def _scan(
    words: np.ndarray,
    width: int,
    has_alignment: bool,
    progress: np.ndarray,
    counts: np.ndarray,
    finals: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> tuple[int, int, int]:
    """Copy records until one is incomplete or impossible; return the words, states and arcs used.

    `progress` holds the states still to come and the arcs still owed to the present one.
    """
    states_left, arcs_left = progress[0], progress[1]
    at = n_states = n_arcs = 0
    while states_left or arcs_left:
        weight = at + 2 if arcs_left else at
        after = weight + width
        if has_alignment:
            if after >= len(words) or words[after] < 0:
                break
            after += 1 + words[after]
        if arcs_left:
            if after >= len(words):
                break
            inputs[n_arcs], outputs[n_arcs] = words[at], words[at + 1]
            targets[n_arcs] = words[after]
            weights[n_arcs * width] = words[weight]
            weights[n_arcs * width + width - 1] = words[weight + width - 1]  # width is 1 or 2
            at, n_arcs, arcs_left = after + 1, n_arcs + 1, arcs_left - 1
        else:
            if after + 1 >= len(words) or words[after] < 0 or words[after + 1] != 0:
                break
            finals[n_states * width] = words[weight]
            finals[n_states * width + width - 1] = words[weight + width - 1]
            counts[n_states] = arcs_left = words[after]
            at, n_states, states_left = after + 2, n_states + 1, states_left - 1
    progress[0], progress[1] = states_left, arcs_left
    return at, n_states, n_arcs
