"""One input's decision value, split among its positions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from rich.text import Text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation:
    """`contributions.sum() + remainder + bias` is `score`.

    `print` gives the strongest stretches; `rich.print` and notebooks also colour the input.

    Attributes:
        input: The input as it was given.
        symbols: Its tokens; its characters, if the kernel's terms split a text in different ways;
            for a lattice, the label of each arc in the order of `arcs()`.
        spans: For a text, a (start, end) row of character offsets for each symbol; otherwise None.
        contributions: What each symbol adds to the score.
        remainder: What is added by paths that credit no position.
        bias: The score of an input with no features.
        score: The decision value for `label`, or the predicted value in regression.
        label: The class that a higher score favours; None in regression.
        against: The class that a lower score favours; None if that is all the others.
    """

    input: Any
    symbols: list[Any]
    spans: np.ndarray | None
    contributions: np.ndarray
    remainder: float
    bias: float
    score: float
    label: Any
    against: Any

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Each base or residue as a letter as tall as its contribution; other symbols as bars."""
        from .picture import plot

        return plot(self, ax)

    def __repr__(self) -> str:
        from .wording import summary

        return f"<Explanation of {len(self.symbols):,} positions: {summary(self)}>"

    def __str__(self) -> str:
        return self.__rich__().plain

    def __rich__(self) -> Text:
        from .terminal import highlighted

        return highlighted(self)

    def _repr_html_(self) -> str:
        from .page import fragment

        return fragment(self)
