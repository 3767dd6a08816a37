"""What every picture needs of matplotlib, which is optional."""

from typing import Any

from .errors import import_extra

_LONGEST_LABEL = 40


def new_axes(width: float, height: float) -> Any:
    pyplot = import_extra("matplotlib.pyplot", "pictures need matplotlib: pip install matplotlib")
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def short_label(label: Any) -> str:
    """One line that keeps both ends of a long label, since either may tell it from others."""
    text = "".join(c if c.isprintable() else " " for c in str(label))
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"
