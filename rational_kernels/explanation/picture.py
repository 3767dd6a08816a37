"""Contributions drawn along the input: a sequence logo for DNA and proteins, otherwise bars."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..runtime.errors import import_extra
from ..runtime.figures import new_axes, short_label
from .wording import LOWERS, RAISES, summary, symbol_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .result import Explanation

_BASE_COLOURS = {"A": "#109648", "C": "#255c99", "G": "#e69f00", "T": "#d62839", "U": "#d62839"}
_MOST_LETTERS = 600  # beyond which they are too thin to read
_MOST_NAMED = 120
_PANEL_HEIGHT = 2.2


def plot(explanation: Explanation, ax: Axes | None, heading: str = "") -> Axes:
    if ax is None:
        ax = new_axes(_width([explanation]), _PANEL_HEIGHT)
    names = [symbol_name(symbol) for symbol in explanation.symbols]
    values, places = explanation.contributions, np.arange(1, len(names) + 1)
    is_logo = explanation.spans is not None and _is_residues(names)
    if is_logo and len(names) <= _MOST_LETTERS:
        _draw_letters(ax, [name.upper() for name in names], values)
    elif len(names) > _MOST_LETTERS:
        edges = np.arange(len(names) + 1) + 0.5
        for part in (np.maximum(values, 0), np.minimum(values, 0)):
            ax.stairs(part, edges, fill=True, color=_colour(part.sum()))
    else:
        ax.bar(places, values, color=[_colour(value) for value in values])
    if not is_logo and len(names) <= _MOST_NAMED:
        upright = all(len(name) == 1 for name in names)
        ax.set_xticks(
            places, map(short_label, names), rotation=0 if upright else 60, parse_math=False
        )
    else:
        ax.set_xlabel("position")
        ax.locator_params(axis="x", integer=True)
    low, high = values.min(initial=0), values.max(initial=0)
    margin = 0.05 * (high - low) or 1.0
    ax.set(xlim=(0.5, max(len(names), 1) + 0.5), ylim=(low - margin, high + margin))
    ax.set_ylabel("contribution")
    ax.axhline(0, color="0.3", linewidth=0.6)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(heading + summary(explanation), loc="left", size=10, parse_math=False)
    return ax


def figure(named: Sequence[tuple[Any, Explanation]]) -> Figure:
    """A panel for each input, made without pyplot so that it needs no display."""
    advice = "pictures need matplotlib: pip install matplotlib, or write an .html file"
    figures = import_extra("matplotlib.figure", advice)
    size = _width([explanation for _, explanation in named]), _PANEL_HEIGHT * len(named)
    panels: Figure = figures.Figure(figsize=size, layout="constrained")
    for row, (name, explanation) in enumerate(named, start=1):
        plot(explanation, panels.add_subplot(len(named), 1, row), f"{short_label(name)}: ")
    return panels


def _width(explanations: Sequence[Explanation]) -> float:
    return float(np.clip(1 + 0.13 * max(len(e.symbols) for e in explanations), 10, 30))


def _is_residues(names: list[str]) -> bool:
    """Whether they are letters with no space among them, as a sequence's are and a text's not."""
    text = "".join(names)
    return len(text) == len(names) and text.isascii() and text.strip("*").replace("-", "").isalpha()


def _colour(value: float) -> tuple[float, float, float]:
    red, green, blue = RAISES if value > 0 else LOWERS
    return red / 255, green / 255, blue / 255


def _draw_letters(ax: Axes, letters: list[str], values: np.ndarray) -> None:
    from matplotlib.collections import PathCollection
    from matplotlib.transforms import Affine2D

    is_nucleic = sum(letter in "ACGTUN" for letter in letters) >= 0.9 * len(letters)
    shapes, colours = [], []
    for place, (letter, value) in enumerate(zip(letters, values.tolist(), strict=True), start=1):
        box = Affine2D().scale(0.9, abs(value)).translate(place - 0.45, min(value, 0))
        shapes.append(_unit_letter(letter).transformed(box))
        colours.append(_BASE_COLOURS.get(letter, "0.5") if is_nucleic else _colour(value))
    ax.add_collection(PathCollection(shapes, facecolors=colours, linewidths=0), autolim=False)


@functools.cache
def _unit_letter(letter: str) -> Any:
    """The letter's outline, stretched to fill the unit square."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import BboxTransformFrom

    outline = TextPath(
        (0, 0), letter, prop=FontProperties(family="DejaVu Sans Mono", weight="bold")
    )
    return outline.transformed(BboxTransformFrom(outline.get_extents()))
