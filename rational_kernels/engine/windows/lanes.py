"""Comparing every window of x with every window of y, for 64 pairs of strings at a time."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.special

from wfst.interface import offsets_of

from ...runtime import prices, progress
from ...runtime.run import Run, spans
from ...runtime.threads import checkpoint
from .circuit import aligned
from .form import Form, widths
from .lane_loop import HITS, NOTES, UNNOTED, Group, Notes, Rule, compare_all
from .listing import Windows
from .simd import (
    BYTES,
    FLOATS,
)

_STEPS_PER_TASK = 10_000_000
_LARGEST_CHAIN = 1_000_000
_MOST_CODES = 1300  # pairs of words in one link of the chain, which should stay in cache


class Lanes:
    """`strands_alike` says that G(u, v) is G of their reverse complements."""

    def __init__(self, form: Form, x: Windows, y: Windows | None, strands_alike: bool) -> None:
        self._form, self._x, self._y = form, x, x if y is None else y
        self._is_square, self._halves = (
            y is None and form.is_symmetric,
            x.strands == 2 and strands_alike,
        )
        self._tallies = form.counting is not None and len(x.profile) == 1

    def seconds(self, diagonal: bool, chosen: Any = slice(None)) -> float:
        """Of the Gram matrix, or of the `chosen` entries of its diagonal."""
        form, length = self._form, self._form.length
        if (
            form.counting is None
            and length * (form.base * max(widths(form.layers))) ** 2 > _LARGEST_CHAIN
        ):
            return math.inf
        widest = np.sort(self._y.counts[chosen])[::-1][::BYTES] + float(length)
        if diagonal:
            steps = widest @ widest * sum(1 - half / 2 for _, _, half, _ in self._own_pairs())
        else:
            steps = widest.sum() * (self._x.counts.sum() + length * len(self._x.counts))
            steps *= len(self._pairs()) / (1 + self._is_square)
        shares, least = self._x.shares, length - form.reach + UNNOTED * self._tallies
        near = scipy.special.bdtrc(min(least - 1, length), length, min(shares @ shares, 1.0))
        valuing = (1 - (1 - near) ** BYTES) * prices.NOTE
        if not self._tallies:
            each = prices.HIT if form.counting else prices.LINK * length * max(widths(form.layers))
            valuing += each * near * min(BYTES, len(self._y.counts))
        filling = prices.LANE_FILL * (widest.sum() * BYTES if diagonal else 0) * self._x.strands
        return float(prices.LANES_SET_UP + filling + steps * (prices.BYTE_STEP + valuing))

    def fits(self, run: Run) -> bool:
        """Whether the budget holds the lanes of the longest input."""
        longest = max(side.counts.max(initial=0) for side in (self._x, self._y))
        return bool(self._bytes(longest) <= max(run.memory, prices.WALK_BYTES))

    def gram(self, run: Run) -> np.ndarray:
        x, y = self._x, self._y
        if self._form.is_symmetric and len(y.counts) < min(BYTES, len(x.counts)):
            return np.ascontiguousarray(Lanes(self._form, y, x, self._halves).gram(run).T)
        rows, columns = (np.argsort(-side.counts, kind="stable") for side in (x, y))
        matrix, pairs = np.zeros((len(rows), len(columns))), np.array(self._pairs())

        def tasks() -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
            for low in range(0, len(columns), BYTES):
                group, own = columns[low : low + BYTES], rows[low * self._is_square :]
                steps = (x.counts[own] + 20) * (y.counts[group[0]] + 20) * len(pairs)
                for top, bottom in spans(offsets_of(steps), _STEPS_PER_TASK):
                    yield own[top:bottom], group, int(steps[top:bottom].sum())

        listed = list(tasks())
        with progress.task("Gram matrix", sum(task[2] for task in listed)) as advance:

            def fill(task: tuple[np.ndarray, np.ndarray, int]) -> None:
                own, group, steps = task
                values = self._compare(own[:, None], group[None], pairs, steps, run)[
                    :, : len(group)
                ]
                matrix[own[:, None], group] = values
                advance(steps)

            run.each(fill, listed)
        if self._is_square:  # each entry takes the value that its shorter input has as a row
            for low in range(0, len(rows), BYTES):
                group, later = rows[low : low + BYTES], rows[low:]
                block = matrix[later[:, None], group]
                corner = block[: len(group)]
                corner[:] = np.tril(corner) + np.tril(corner, -1).T
                matrix[group[:, None], later] = block.T
        return matrix

    def diagonal(self, chosen: np.ndarray, run: Run) -> np.ndarray:
        """K(x, x) for the chosen inputs."""
        counts, pairs = self._x.counts[chosen], np.array(self._own_pairs())
        order = np.argsort(-counts, kind="stable")
        groups = np.pad(chosen[order], (0, -len(order) % BYTES), "edge").reshape(-1, BYTES)
        values = np.empty(len(chosen))
        steps = offsets_of((counts[order[::BYTES]] + 20) ** 2 * len(pairs))
        with progress.task("Self-similarities", steps[-1]) as advance:

            def fill(span: tuple[int, int]) -> None:
                own, work = groups[slice(*span)], int(steps[span[1]] - steps[span[0]])
                places = order[span[0] * BYTES : span[1] * BYTES]
                values[places] = self._compare(own, own, pairs, work, run).ravel()[: len(places)]
                advance(work)

            run.each(fill, spans(steps, _STEPS_PER_TASK))
        return values

    def _bytes(self, places: int) -> int:
        return (2 if self._tallies else 10) * 2 * BYTES * places

    def _pairs(self) -> list[tuple[int, int, bool, int]]:
        """A strand of x, one of y, whether half the diagonals will do, and its multiple."""
        strands = range(self._x.strands)
        return [
            (a, b, False, 1 + self._halves) for b in strands for a in strands[: 2 - self._halves]
        ]

    def _own_pairs(self) -> list[tuple[int, int, bool, int]]:
        if not self._form.is_symmetric:
            return self._pairs()
        return [
            (a, b, a == b, times if self._halves or a == b else 2)
            for a, b, _, times in self._pairs()
            if a <= b
        ]

    def _compare(
        self, rows: np.ndarray, columns: np.ndarray, pairs: np.ndarray, steps: int, run: Run
    ) -> np.ndarray:
        """K for each lane of each row of inputs. A single row of `columns` serves all `rows`."""
        rule, groups = _rule(self._form, self._tallies), list[Group]()
        for side, inputs in ((self._x, rows), (self._y, columns)):
            places = int(side.counts[inputs[0, 0]]) + rule.length
            if (size := self._bytes(places)) > prices.WALK_BYTES:
                run.require(size, f"the pairwise route on an input of {places - 1:,} symbols")
            lanes = BYTES if inputs.shape[1] > 1 or groups else 1
            weights = np.zeros((places * (not rule.tallies), lanes))
            groups.append(Group(_bytes(places), _bytes(places), weights))
        notes = Notes(
            _bytes(2 * NOTES),
            _bytes(2),
            np.zeros(4 * NOTES, np.int64),
            np.zeros((HITS, 2), np.uint64),
            aligned(2 * HITS * rule.chain.shape[3]).reshape(2, -1),
        )
        totals, parts = np.zeros((len(rows), BYTES)), math.ceil(steps / _STEPS_PER_TASK / 4)
        sides = (
            (self._x, np.ascontiguousarray(rows), groups[0]),
            (self._y, np.ascontiguousarray(columns), groups[1]),
        )
        for part in range(parts):
            checkpoint()
            compare_all(rule, *sides, pairs, (part, parts), notes, totals)
        return np.asarray(totals * (self._x.profile[0] ** (2 * rule.tallies) / self._x.strands))


def _bytes(rows: int) -> np.ndarray:
    return aligned(rows * FLOATS).view(np.uint8)


@functools.lru_cache(maxsize=8)
def _rule(form: Form, tallies: bool) -> Rule:
    classes, least = np.arange(form.base, dtype=np.uint8), form.length - form.reach + 1
    if (counting := form.counting) is None:
        codes, allowed = np.stack([classes] * 2), np.ones(form.base, bool)
        return Rule(form.length, least, codes, allowed, np.zeros(0), *_chain(form), False)
    codes = np.where(counting.matching, classes, np.array([[254], [255]], np.uint8))
    values, no_chain = np.pad(counting.values[::-1], 1), (np.zeros((0,) * 4), np.zeros(0, np.int64))
    return Rule(form.length, least, codes, counting.allowed, values, *no_chain, tallies)


def _chain(form: Form) -> tuple[np.ndarray, np.ndarray]:
    """Each link takes one place or, over a small alphabet, two. An odd window ends in a blank."""
    states, pairs = max(widths(form.layers)), form.base**2
    step = 1 + (pairs**2 <= _MOST_CODES)
    links = np.zeros((-(-form.length // step) * step, pairs, states, -(-states // FLOATS) * FLOATS))
    links[form.length :, :, 0, 0] = 1
    for link, layer in zip(links, form.layers, strict=False):
        for source, target, matrix in layer:
            link[:, source, target] += matrix.ravel()
    if step == 2:
        links = links[::2, :, None, :, :states] @ links[1::2, None]
    chain = aligned(links.size)
    chain[:] = links.ravel()
    used = np.array([*widths(form.layers)[:-1:step], 1], np.int64)
    return chain.reshape(len(links), pairs**step, states, -1), used
