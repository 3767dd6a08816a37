"""One input's decision value, split among its positions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.text import Text

from . import page, picture, wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation:
    """One input's score, split so that `contributions.sum() + remainder + bias` is `score`.

    `explain` makes these, and each argument is an attribute. `print` gives the strongest stretches;
    `rich.print` and notebooks also colour the input.

    Args:
        input: The input as it was given.
        symbols: Its tokens; its characters, if the kernel's terms split a text in different ways;
            for a lattice, the label of each arc in the order of `arcs()`.
        spans: For a text, a (start, end) row of character offsets for each symbol; otherwise None.
        contributions: What each symbol adds to the score.
        remainder: What is added by paths that credit no position.
        bias: The score of an input with no features.
        score: The decision value for `label`, or the predicted value in regression.
        label: The class that a higher score favours; None in regression.
        against: The class that a lower score favours; None if that is all the others, and in
            regression.

    Example:
        >>> import rational_kernels as rk
        >>> words = rk.NGram(1, tokens="words")
        >>> model = rk.SequenceClassifier(words).fit(["good film", "bad film"], ["pos", "neg"])
        >>> (explanation,) = rk.explain(model, ["a good film"])
        >>> explanation.label, explanation.against, round(explanation.score, 1)
        ('pos', 'neg', 0.4)
        >>> explanation.spans[explanation.contributions.argmax()].tolist()
        [2, 6]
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
        """Draw each base or residue as a letter as tall as its contribution; other symbols as bars.

        An input of more than 600 symbols is drawn as a filled outline.

        Args:
            ax: The matplotlib axes to draw on, by default those of a new figure.

        Returns:
            The axes.

        Example:
            >>> import rational_kernels as rk
            >>> model = rk.SequenceClassifier(rk.NGram(4)).fit(["GATA", "GCTA"], [1, 0])
            >>> rk.explain(model, ["CCGATACC"])[0].plot().get_ylabel()
            'contribution'
        """
        return picture.plot(self, ax)

    def __repr__(self) -> str:
        return f"<Explanation of {len(self.symbols):,} positions: {wording.summary(self)}>"

    def __str__(self) -> str:
        return self.__rich__().plain

    def __rich__(self) -> Text:
        """Three lines. The last names the strongest stretches, for readers who get no colour."""
        text, levels = Text(wording.summary(self) + "\n"), wording.intensities(self)
        for piece, index in wording.pieces(self):
            text.append(piece, None if index is None else wording.terminal_style(levels[index]))
        return text.append("\n" + wording.strongest(self))

    def _repr_html_(self) -> str:
        return page.fragment(self)
