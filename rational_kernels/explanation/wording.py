"""What every view of an explanation says, in text that cannot drive a terminal."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.color import Color
from rich.style import Style

from wfst import EPSILON, Fst, Mark

from ..datasets.output import visible

if TYPE_CHECKING:
    from .result import Explanation

RAISES, LOWERS = (230, 97, 1), (33, 113, 181)  # orange and blue, which colour-blind eyes tell apart
_STRONG, _FAINT, _NEGLIGIBLE = 0.3, 0.1, 0.02  # as shares of the largest contribution
_LONGEST_QUOTE, _MOST_QUOTES = 40, 3


def symbol_name(symbol: Any) -> str:
    if symbol is EPSILON:
        return "ε"
    return f"⟨{symbol.name}⟩" if isinstance(symbol, Mark) else str(symbol)


def summary(explanation: Explanation) -> str:
    terms = {"positions": explanation.contributions.sum(), "bias": explanation.bias}
    if explanation.remainder:
        terms["remainder"] = explanation.remainder
    listed = ", ".join(f"{name} {value:+.3f}" for name, value in terms.items())
    if explanation.label is None:
        return f"prediction {explanation.score:+.3f} ({listed})"
    rival = "the rest" if explanation.against is None else explanation.against
    return visible(
        f"score {explanation.score:+.3f} for {explanation.label} against {rival} ({listed})"
    )


def pieces(explanation: Explanation) -> Iterator[tuple[str, int | None]]:
    """The input in reading order: each symbol with its index, and what lies between with None."""
    item = explanation.input
    if explanation.spans is not None:
        done = 0
        for index, (start, end) in enumerate(explanation.spans.tolist()):
            if start > done:
                yield visible(item[done:start]), None
            yield visible(item[start:end]), index
            done = end
        if done < len(item):
            yield visible(item[done:]), None
        return
    shown = dict(enumerate(map(symbol_name, explanation.symbols)))
    if isinstance(item, Fst):  # most of a lattice's arcs are too unlikely to matter
        arcs, levels = list(item.arcs()), np.abs(intensities(explanation))
        shown = {
            index: f"{arcs[index].source}→{arcs[index].target}:{name}"
            for index, name in shown.items()
            if levels[index] >= _NEGLIGIBLE
        }
    for count, (index, name) in enumerate(shown.items()):
        if count:
            yield " ", None
        yield visible(name), index
    if hidden := len(explanation.symbols) - len(shown):
        yield f" ({hidden:,} of {len(explanation.symbols):,} arcs are too weak to show)", None


def intensities(explanation: Explanation) -> np.ndarray:
    """The contributions on a scale from -1 to 1."""
    return explanation.contributions / (np.abs(explanation.contributions).max(initial=0) or 1.0)


def terminal_style(level: float) -> Style | None:
    """The background for an intensity. A faint one keeps the terminal's own colours."""
    if abs(level) < _FAINT:
        return None
    tint = (255 + 0.85 * abs(level) * (part - 255) for part in (RAISES if level > 0 else LOWERS))
    return Style(color="black", bgcolor=Color.from_rgb(*tint))


def strongest(explanation: Explanation) -> str:
    """Quote the stretches of strong contributions of one sign that add up to most.

    Positions count from 1, and each arc of a lattice is a stretch of its own.
    """
    levels = intensities(explanation)
    signs = np.sign(levels) * (np.abs(levels) >= _STRONG)
    cuts = np.flatnonzero((signs[1:] != signs[:-1]) | isinstance(explanation.input, Fst)) + 1
    stretches = [
        (explanation.contributions[start:end].sum(), start, end)
        for start, end in itertools.pairwise([0, *cuts.tolist(), len(signs)])
        if signs[start:end].any()
    ]
    phrases = []
    for total, start, end in sorted(stretches, key=lambda s: -abs(s[0]))[:_MOST_QUOTES]:
        if explanation.spans is None:
            text = " ".join(map(symbol_name, explanation.symbols[start:end]))
        else:
            text = explanation.input[explanation.spans[start, 0] : explanation.spans[end - 1, 1]]
        text = text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
        where = f"{start + 1}-{end}" if end > start + 1 else str(end)
        phrases.append(f'"{visible(text)}" at {where} ({total:+.3f})')
    return "strongest: " + ", ".join(phrases) if phrases else "no position contributes"
