"""The compiled loops of the lanes.

Along a diagonal of x against y, a byte in each lane counts the matches in the sliding window. The
places where some lane has enough are noted, and valued later. If G depends on nothing but that
count, each count is tallied, and the two lowest, which are by far the commonest, take no note.
"""

from typing import Any, NamedTuple

import numpy as np

from wfst.interface import jit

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

NOTES = 127  # twice as many must fit the byte that tallies them
UNNOTED, HITS = 2, 256


class Rule(NamedTuple):
    """How to value a pair of windows. A count is the matches plus 1, or 0 for no window."""

    length: int
    least: int  # the lowest count at which G may not be 0
    codes: np.ndarray  # uint8[side, class]: equal codes match
    allowed: np.ndarray  # by class
    values: np.ndarray  # by count, and a last 0; empty if G needs the chain
    chain: np.ndarray  # [link, pair of words, source, target]: G is the product of the links
    widths: np.ndarray  # how many states there are before each link, and after the last
    tallies: bool


class Group(NamedTuple):
    """Strings side by side. A single string fills all lanes, but has only one lane of weights."""

    codes: np.ndarray  # uint8[place, lane]
    valid: np.ndarray  # the same: 255 where a window starts that can count, and otherwise 0
    weights: np.ndarray  # [place, lane]


class Notes(NamedTuple):
    counts: np.ndarray  # uint8[note, lane]
    spare: np.ndarray  # two more rows
    places: np.ndarray  # for each note, where its window starts in the codes of x and of y
    hits: np.ndarray  # uint64[hit, side]: the same for one lane, whose windows need the chain
    states: np.ndarray  # before and after a link: for each hit, the weight of each state


@jit(_nrt=False)
def _fill(
    rule: Rule, side: int, windows: Windows, inputs: np.ndarray, strand: int, group: Group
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
def compare_all(
    rule: Rule,
    x_side: Any,
    y_side: Any,
    pairs: np.ndarray,
    share: Any,
    notes: Notes,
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
    rule: Rule,
    groups: Any,
    sizes: Any,
    shifts: Any,
    notes: Notes,
    times: float,
    totals: np.ndarray,
) -> None:
    """Add to `totals` the diagonals on which y's window is one of range(*shifts) ahead of x's."""
    (x, x_valid, _), (y, y_valid, _), span = groups[0], groups[1], (rule.length - 1) * BYTES
    zero, noted, steps = splat(np.uint8(0)), 0, 0
    lowest, second = splat(np.uint8(rule.least)), splat(np.uint8(rule.least + 1))
    enough, of_lowest, of_second = splat(np.uint8(rule.least + UNNOTED * rule.tallies)), zero, zero
    for shift in range(shifts[0], shifts[1], shifts[2]):
        first, last, ahead = max(0, -shift), min(sizes[0], sizes[1] - shift), shift * BYTES
        counts = splat(np.uint8(1))
        for at in range(first * BYTES, first * BYTES + span, BYTES):
            counts = count_equal(counts, load(x, at), load(y, at + ahead))
        for low in range(first, last, NOTES):
            high = min(low + NOTES, last)
            if steps + high - low > 255:
                _add(rule, rule.least, (of_lowest, of_second), notes, times, totals)
                of_lowest, of_second, steps = zero, zero, 0
            steps += high - low
            for at in range(low * BYTES, high * BYTES, BYTES):
                counts = count_equal(counts, load(x, at + span), load(y, at + span + ahead))
                valid = masked(counts, load(x_valid, at), load(y_valid, at + ahead))
                counts = uncount_equal(counts, load(x, at), load(y, at + ahead))
                of_lowest = count_equal(of_lowest, valid, lowest)
                of_second = count_equal(of_second, valid, second)
                if reaching(valid, enough):
                    store(notes.counts, noted * BYTES, valid)
                    notes.places[np.uint64(2 * noted)] = at
                    notes.places[np.uint64(2 * noted + 1)] = at + ahead
                    noted += 1
            if noted > NOTES:
                _value(rule, groups, notes, noted, times, totals)
                noted = 0
    _add(rule, rule.least, (of_lowest, of_second), notes, times, totals)
    _value(rule, groups, notes, noted, times, totals)


@jit(_nrt=False, forceinline=True)
def _add(
    rule: Rule, count: int, tallies: Any, notes: Notes, times: float, totals: np.ndarray
) -> None:
    """Value the tallies of `count` and of the next."""
    if rule.tallies:
        spare = notes.spare
        store(spare, 0, tallies[0])
        store(spare, BYTES, tallies[1])
        first, second = times * rule.values[count], times * rule.values[count + 1]
        for lane in range(BYTES):
            totals[lane] += first * spare[lane] + second * spare[BYTES + lane]


@jit(_nrt=False)
def _value(
    rule: Rule, groups: Any, notes: Notes, noted: int, times: float, totals: np.ndarray
) -> None:
    (x, y), counts = groups, notes.counts
    if rule.tallies:
        for count in range(rule.least + UNNOTED, rule.length + 2, 2):
            own = next_up = splat(np.uint8(0))
            for at in range(0, noted * BYTES, BYTES):
                own = count_equal(own, load(counts, at), splat(np.uint8(count)))
                next_up = count_equal(next_up, load(counts, at), splat(np.uint8(count + 1)))
            _add(rule, count, (own, next_up), notes, times, totals)
        return
    least, x_lanes, hits = splat(np.uint8(rule.least)), x.weights.shape[1] - 1, 0
    for note in range(noted):
        i, j = notes.places[2 * note], notes.places[2 * note + 1]
        bits = reaching(load(counts, note * BYTES), least)
        while bits:
            lane = lowest_bit(bits)
            bits &= bits - np.uint64(1)
            weight = times * x.weights[i // BYTES, lane & x_lanes] * y.weights[j // BYTES, lane]
            if len(rule.values):
                totals[lane] += weight * rule.values[counts[note * BYTES + lane]]
            else:
                notes.hits[hits, 0], notes.hits[hits, 1] = i + lane, j + lane
                notes.states[0, hits * rule.chain.shape[3]] = weight
                hits += 1
        if hits > HITS - BYTES or (hits and note == noted - 1):
            _follow(rule, x.codes, y.codes, notes.hits[:hits], notes.states, totals)
            hits = 0


@jit(_nrt=False)
def _follow(
    rule: Rule,
    x: np.ndarray,
    y: np.ndarray,
    hits: np.ndarray,
    states: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add G of each hit's windows, times its first state, to its lane.

    All take a link before any takes the next, so that the processor can overlap their work.
    """
    links, codes, sources, width = rule.chain.shape
    base, before, after, step = len(rule.allowed), states[0], states[1], np.uint64(BYTES)
    is_double = codes > base * base
    for link in range(links):
        ahead = np.uint64(link * BYTES * (1 + is_double))
        for hit in range(len(hits)):
            i, j = hits[hit, 0] + ahead, hits[hit, 1] + ahead
            code = np.int64(x[i]) * base + y[j]
            if is_double:
                code = (code * base + x[i + step]) * base + y[j + step]
            first = (link * codes + code) * sources * width
            for target in range(0, rule.widths[link + 1], FLOATS):
                total = splat(0.0)
                for source in range(rule.widths[link]):
                    weights = load(rule.chain, first + source * width + target)
                    total = multiply_add(
                        total, splat(before[np.uint64(hit * width + source)]), weights
                    )
                store(after, hit * width + target, total)
        before, after = after, before
    for hit in range(len(hits)):
        totals[hits[hit, 0] % step] += before[hit * width]
