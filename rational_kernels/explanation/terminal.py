"""An explanation as highlighted text."""

from rich.color import Color
from rich.style import Style
from rich.text import Text

from .result import Explanation
from .wording import LOWERS, RAISES, intensities, pieces, strongest, summary

_FAINTEST = 0.1  # weaker symbols keep the terminal's own colours


def highlighted(explanation: Explanation) -> Text:
    """Three lines. The last names the strongest stretches, for readers who get no colour."""
    text, levels = Text(summary(explanation) + "\n"), intensities(explanation)
    for piece, index in pieces(explanation):
        text.append(piece, None if index is None else _style(levels[index]))
    return text.append("\n" + strongest(explanation))


def _style(level: float) -> Style | None:
    if abs(level) < _FAINTEST:
        return None
    tint = (255 + 0.85 * abs(level) * (part - 255) for part in (RAISES if level > 0 else LOWERS))
    return Style(color="black", bgcolor=Color.from_rgb(*tint))
