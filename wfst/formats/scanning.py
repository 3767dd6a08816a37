"""The compiled loops behind `fields`. Text is a uint8 array whose last byte is a line feed."""

import numpy as np

from ..jit import jit

_TAB, _LINE_FEED, _SPACE, _QUOTE, _APOSTROPHE, _HASH, _PLUS, _MINUS, _POINT = b"\t\n \"'#+-."
_ZERO, _NINE, _EQUALS, _BACKSLASH, _LOWER_E = b"09=\\e"
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])


@jit
def split(
    text: np.ndarray,
    comments: bool,
    quotes: bool,
    starts: np.ndarray,
    ends: np.ndarray,
    firsts: np.ndarray,
    lines: np.ndarray,
) -> int:
    """Find the fields. Return how many lines have any; note each one's index and first field."""
    at = fields = rows = line = 0
    firsts[0] = 0
    while at < len(text):
        byte = text[at]
        if byte == _LINE_FEED:
            if fields > firsts[rows]:
                lines[rows] = line
                rows += 1
                firsts[rows] = fields
            line += 1
            at += 1
        elif byte == _SPACE or byte == _TAB:  # noqa: SIM109 (a tuple would compile slowly)
            at += 1
        elif comments and byte == _HASH and (quotes or fields == firsts[rows]):
            while text[at] != _LINE_FEED:
                at += 1
        else:
            starts[fields] = at
            while byte > _SPACE or (byte != _SPACE and byte != _TAB and byte != _LINE_FEED):
                at += 1
                if quotes and byte == _EQUALS and (text[at] == _QUOTE or text[at] == _APOSTROPHE):
                    at = _past_quoted(text, at)
                byte = text[at]
            ends[fields] = at
            fields += 1
    return rows


@jit(inline="always")
def _past_quoted(text: np.ndarray, opening: int) -> int:
    """A quote that does not close at a field's end is an ordinary character, as in 'em."""
    at = opening + 1
    while text[at] != _LINE_FEED:
        if text[at] == text[opening]:
            return at + 1 if text[at + 1] <= _SPACE else opening
        at += 2 if text[at] == _BACKSLASH and text[at + 1] != _LINE_FEED else 1
    return opening


@jit
def find(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, byte: int, at: np.ndarray) -> None:
    """The first place of `byte` in each span, or the span's end."""
    for i in range(len(starts)):
        place = starts[i]
        while place < ends[i] and text[place] != byte:
            place += 1
        at[i] = place


@jit
def parse_integers(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> int:
    """Return the index of the first span that is no integer from 0 to 2³¹ − 1, or -1."""
    for i in range(len(starts)):
        value = 0
        for at in range(starts[i], ends[i]):
            value = 10 * value + text[at] - _ZERO
            if text[at] < _ZERO or text[at] > _NINE or value >= 2**31:
                return i
        if starts[i] == ends[i]:
            return i
        out[i] = value
    return -1


@jit
def parse_floats(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """Convert the decimals that one float64 operation rounds correctly; give NaN for the rest."""
    for i in range(len(starts)):
        at, end = starts[i], ends[i]
        negative = at < end and text[at] == _MINUS
        at += negative
        mantissa = digits = 0
        point = -1
        while at < end and digits < 18:
            if _ZERO <= text[at] <= _NINE:
                mantissa = 10 * mantissa + text[at] - _ZERO
                digits += 1
            elif text[at] == _POINT and point < 0:
                point = digits
            else:
                break
            at += 1
        power = point - digits if point >= 0 else 0
        if at + 1 < end and end - at < 6 and text[at] | 32 == _LOWER_E:
            sign = -1 if text[at + 1] == _MINUS else 1
            signed = text[at + 1] == _MINUS or text[at + 1] == _PLUS
            at += 2 if signed and at + 2 < end else 1
            exponent = 0
            while at < end and _ZERO <= text[at] <= _NINE:
                exponent = 10 * exponent + text[at] - _ZERO
                at += 1
            power += sign * exponent
        if at < end or digits == 0 or mantissa > 2**53 or power < -22 or power > 22:
            out[i] = np.nan
        else:
            scale = _EXACT_POWERS[abs(power)]
            value = mantissa / scale if power < 0 else mantissa * scale
            out[i] = -value if negative else value


@jit
def intern(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    bounds: np.ndarray,
    count: int,
    codes: np.ndarray,
) -> int:
    """Number each span by first appearance and return the new count. The caller makes room.

    Entry k is pool[bounds[k]:bounds[k + 1]]; `slots` is an open-addressed table of entries.
    """
    mask = len(slots) - 1
    for i in range(len(starts)):
        start, size = starts[i], ends[i] - starts[i]
        digest = size
        for at in range(start, start + size):
            digest = (digest ^ text[at]) * 0x2545F4914F6CDD1D
        slot = (digest >> 32) & mask
        while slots[slot] >= 0:
            known, same = bounds[slots[slot]], 0
            if bounds[slots[slot] + 1] - known == size:
                while same < size and pool[known + same] == text[start + same]:
                    same += 1
                if same == size:
                    break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            for k in range(size):
                pool[bounds[count] + k] = text[start + k]
            bounds[count + 1] = bounds[count] + size
            slots[slot] = count
            count += 1
        codes[i] = slots[slot]
    return count
