"""Comparing every window of x with every window of y, for 64 pairs of strings at a time.

Along a diagonal of x against y, a byte in each lane counts the matches in the sliding window. The
few places where some lane has enough are noted, and valued later: by tallying each count if G
depends on nothing else, and otherwise one pair of windows at a time.
"""

import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.special

from wfst.interface import jit, offsets_of

from ...runtime import prices, progress
from ...runtime.run import Run, spans
from ...runtime.threads import checkpoint
from .circuit import aligned
from .form import Form, widths
from .listing import Windows, class_at, weight_at
from .simd import (
    BYTES,
    FLOATS,
    count_equal,
    load,
    lowest_bit,
    masked,
    multiply_add,
    reaching,
    splat,
    store,
    uncount_equal,
)

_STEPS_PER_TASK = 10_000_000
_NOTES = 127  # twice as many must fit the byte that tallies them
_LARGEST_CHAIN = 1_000_000
_MOST_CODES = 1300  # pairs of words in one link of the chain, which should stay in cache


class _Rule(NamedTuple):
    """How to value a pair of windows. A count is the matches plus 1, or 0 for no window."""

    length: int
    least: int  # the lowest count at which G may not be 0
    codes: np.ndarray  # uint8[side, class]: equal codes match
    allowed: np.ndarray  # by class
    values: np.ndarray  # by count; empty if G needs the chain
    chain: np.ndarray  # [link, pair of words, source, target]: G is the product of the links
    tallies: bool


class _Group(NamedTuple):
    """Strings side by side. A single string fills all lanes, but has only one lane of weights."""

    codes: np.ndarray  # uint8[place, lane]
    valid: np.ndarray  # the same: 255 where a window starts that can count, and otherwise 0
    weights: np.ndarray  # [place, lane]


class _Notes(NamedTuple):
    counts: np.ndarray  # uint8[note, lane], and a spare row
    places: np.ndarray  # [note, side]
    states: np.ndarray  # two rows, for the chain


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
        shares = self._x.shares
        near = scipy.special.bdtrc(length - form.reach - 1, length, min(shares @ shares, 1.0))
        noted = 1 - (1 - near) ** BYTES
        valuing = noted * prices.TALLY * (form.reach + 3)
        if not self._tallies:
            each = prices.HIT if form.counting else prices.LINK * length * max(widths(form.layers))
            valuing = noted * prices.NOTE + each * near * min(BYTES, len(self._y.counts))
        return float(prices.LANES_SET_UP + steps * (prices.BYTE_STEP + valuing))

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
        """For each lane of each of `rows`, its value with the same row of `columns`, or its one."""
        rule, groups = _rule(self._form, self._tallies), list[_Group]()
        for side, inputs in ((self._x, rows), (self._y, columns)):
            places = int(side.counts[inputs[0, 0]]) + rule.length
            run.require(
                20 * BYTES * places, f"the pairwise route on an input of {places - 1:,} symbols"
            )
            weights = np.zeros(
                (places * (not rule.tallies), BYTES if inputs.shape[1] > 1 or groups else 1)
            )
            groups.append(_Group(_bytes(places), _bytes(places), weights))
        notes = _Notes(
            _bytes(2 * _NOTES + 2),
            np.zeros((2 * _NOTES + 1, 2), np.int32),
            aligned(2 * rule.chain.shape[3]),
        )
        totals, parts = np.zeros((len(rows), BYTES)), math.ceil(steps / _STEPS_PER_TASK / 4)
        sides = (
            (self._x, np.ascontiguousarray(rows), groups[0]),
            (self._y, np.ascontiguousarray(columns), groups[1]),
        )
        for part in range(parts):
            checkpoint()
            _compare_all(rule, *sides, pairs, (part, parts), notes, totals)
        return np.asarray(totals * (self._x.profile[0] ** (2 * rule.tallies) / self._x.strands))


def _bytes(rows: int) -> np.ndarray:
    return aligned(rows * FLOATS).view(np.uint8)


@functools.lru_cache(maxsize=8)
def _rule(form: Form, tallies: bool) -> _Rule:
    classes, least = np.arange(form.base, dtype=np.uint8), form.length - form.reach + 1
    if (counting := form.counting) is None:
        allowed, values = np.ones(form.base, bool), np.zeros(0)
        return _Rule(
            form.length, least, np.stack([classes] * 2), allowed, values, _chain(form), False
        )
    codes = np.where(counting.matching, classes, np.array([[254], [255]], np.uint8))
    values = np.append(0, counting.values[::-1])
    return _Rule(
        form.length, least, codes, counting.allowed, values, np.zeros((0, 0, 0, 0)), tallies
    )


def _chain(form: Form) -> np.ndarray:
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
    return chain.reshape(len(links), pairs**step, states, -1)


@jit(_nrt=False)
def _fill(
    rule: _Rule, side: int, windows: Windows, inputs: np.ndarray, strand: int, group: _Group
) -> int:
    """Returns the most windows in a lane, which are those of the first."""
    most = windows.stretches[inputs[0] * windows.strands].count
    for lane in range(len(inputs)):
        stretch = windows.stretches[inputs[lane] * windows.strands + strand]
        clear = 0  # symbols from here on that a window may hold
        for at in range(most + rule.length - 1, -1, -1):
            kind = class_at(windows, stretch.end, stretch.first + at)
            clear = clear + 1 if rule.allowed[kind] else 0
            group.codes[at * BYTES + lane] = rule.codes[side, kind]
            group.valid[at * BYTES + lane] = 255 * (at < stretch.count and clear >= rule.length)
        for at in range(0 if rule.tallies else stretch.count):
            group.weights[at, lane] = weight_at(windows, stretch.middle, stretch.first + at)
    if len(inputs) == 1 and side == 0:
        for at in range(0, (most + rule.length) * BYTES, BYTES):
            store(group.codes, at, splat(group.codes[at]))
            store(group.valid, at, splat(group.valid[at]))
    return int(most)


@jit(_nrt=False)
def _compare_all(
    rule: _Rule,
    x_side: Any,
    y_side: Any,
    pairs: np.ndarray,
    share: Any,
    notes: _Notes,
    totals: np.ndarray,
) -> None:
    """`share` is (k, n), for the k-th of every n diagonals."""
    (x_windows, rows, x), (y_windows, columns, y), width = x_side, y_side, 0
    for pair in range(len(pairs)):
        half, times = pairs[pair, 2], float(pairs[pair, 3])
        for row in range(len(rows)):
            if row < len(columns):
                width = _fill(rule, 1, y_windows, columns[row], pairs[pair, 1], y)
            height = _fill(rule, 0, x_windows, rows[row], pairs[pair, 0], x)
            sizes, low = (height, width), 1 if half else 1 - height
            _slide(
                rule,
                (x, y),
                sizes,
                (low + share[0], width, share[1]),
                notes,
                times * (1 + half),
                totals[row],
            )
            if half and share[0] == 0:
                _slide(rule, (x, y), sizes, (0, 1, share[1]), notes, times, totals[row])


@jit(_nrt=False)
def _slide(
    rule: _Rule,
    groups: Any,
    sizes: Any,
    shifts: Any,
    notes: _Notes,
    times: float,
    totals: np.ndarray,
) -> None:
    """Add to `totals` the diagonals on which y's window is one of range(*shifts) ahead of x's."""
    x, y, span = groups[0].codes, groups[1].codes, (rule.length - 1) * BYTES
    least, every, noted = splat(np.uint8(rule.least)), splat(np.uint8(255)), np.uint64(0)
    for shift in range(shifts[0], shifts[1], shifts[2]):
        first, last, ahead = max(0, -shift), min(sizes[0], sizes[1] - shift), shift * BYTES
        counts = splat(np.uint8(1))
        for at in range(first * BYTES, first * BYTES + span, BYTES):
            counts = count_equal(counts, load(x, at), load(y, at + ahead))
        for low in range(first, last, _NOTES):
            for place in range(low, min(low + _NOTES, last)):
                at = place * BYTES
                counts = count_equal(counts, load(x, at + span), load(y, at + span + ahead))
                if reaching(counts, least, every):
                    store(notes.counts, noted * BYTES, counts)
                    notes.places[noted, 0], notes.places[noted, 1] = place, shift
                    noted += np.uint64(1)
                counts = uncount_equal(counts, load(x, at), load(y, at + ahead))
            if noted > _NOTES:
                _value(rule, groups, notes, np.int64(noted), times, totals)
                noted = np.uint64(0)
    _value(rule, groups, notes, np.int64(noted), times, totals)


@jit(_nrt=False)
def _value(
    rule: _Rule, groups: Any, notes: _Notes, noted: int, times: float, totals: np.ndarray
) -> None:
    (x, y), counts, spare = groups, notes.counts, len(notes.counts) - BYTES
    for note in range(noted):
        i = notes.places[note, 0]
        j = i + notes.places[note, 1]
        valid = load(x.valid, i * BYTES), load(y.valid, j * BYTES)
        store(counts, note * BYTES, masked(load(counts, note * BYTES), valid[0], valid[1]))
    if rule.tallies:
        for count in range(rule.least, rule.length + 2):
            even = odd = splat(np.uint8(0))
            wanted = splat(np.uint8(count))
            for at in range(0, noted * BYTES, BYTES):
                even, odd = odd, count_equal(even, load(counts, at), wanted)
            store(counts, spare, even)
            for lane in range(BYTES):
                totals[lane] += times * rule.values[count] * counts[np.uint64(spare + lane)]
            store(counts, spare, odd)
            for lane in range(BYTES):
                totals[lane] += times * rule.values[count] * counts[np.uint64(spare + lane)]
        return
    least, every, x_lanes = (
        splat(np.uint8(rule.least)),
        splat(np.uint8(255)),
        x.weights.shape[1] - 1,
    )
    for note in range(noted):
        i = notes.places[note, 0]
        j = i + notes.places[note, 1]
        bits = reaching(load(counts, note * BYTES), least, every)
        while bits:
            lane = lowest_bit(bits)
            bits &= bits - np.uint64(1)
            if len(rule.values):
                value = rule.values[counts[note * BYTES + lane]]
            else:
                value = _follow(
                    rule, x.codes[i * BYTES + lane :], y.codes[j * BYTES + lane :], notes.states
                )
            totals[lane] += times * value * x.weights[i, lane & x_lanes] * y.weights[j, lane]


@jit(_nrt=False, forceinline=True)
def _follow(rule: _Rule, u: np.ndarray, v: np.ndarray, states: np.ndarray) -> float:
    """G of the windows that start u and v."""
    links, codes, sources, width = rule.chain.shape
    base, here, there, at = len(rule.allowed), 0, width, np.uint64(0)
    states[0] = 1.0
    for link in range(links):
        code = np.int64(u[at]) * base + v[at]
        at += np.uint64(BYTES)
        if codes > base * base:
            code = (code * base + u[at]) * base + v[at]
            at += np.uint64(BYTES)
        first = (link * codes + code) * sources * width
        for target in range(0, width, FLOATS):
            total = splat(0.0)
            for source in range(sources if link else 1):
                weights = load(rule.chain, first + source * width + target)
                total = multiply_add(total, splat(states[np.uint64(here + source)]), weights)
            store(states, there + target, total)
        here, there = there, here
    return float(states[here])
