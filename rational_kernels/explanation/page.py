"""Explanations as one HTML page that needs no other file and has no script."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from ..datasets.output import visible
from .wording import LOWERS, RAISES, intensities, pieces, strongest, summary

if TYPE_CHECKING:
    from .result import Explanation

Features = Mapping[Any, Sequence[tuple[str, float]]]  # what `top_features` returns

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Explanations</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem }
h2 { font-size: 1rem; margin: 0 }
section { border-top: 1px solid #ddd; padding: .8rem 0 }
summary { cursor: pointer; font-weight: 600; margin-bottom: .6rem }
table { display: inline-table; vertical-align: top; margin: 0 2rem 1rem 0; border-spacing: 0 }
caption { text-align: left; font-weight: 600 }
td { font-family: monospace; white-space: pre-wrap }
code { background: #eee; font: inherit }
td + td { padding-left: 1rem; text-align: right; color: #555 }
</style>
<h1>Explanations</h1>
"""
# A notebook shows a fragment without the page's style sheet.
_INPUT_STYLE = "font:15px/1.7 monospace;white-space:pre-wrap;overflow-wrap:anywhere;margin:.3rem 0"


def page(named: Iterable[tuple[Any, Explanation]], features: Features | None) -> Iterator[str]:
    """The page in parts, so that a long one need not be held."""
    yield _HEAD
    yield (
        f"<p>{_shaded('Orange', 0.7)} raises the score and {_shaded('blue', -0.7)} lowers it, on a "
        "scale of each input's own. Point at a position to see its contribution.</p>\n"
    )
    if features:
        opened = " open" if len(features) <= 6 else ""
        yield f"<details{opened}><summary>The model's strongest features</summary>\n"
        for label, pairs in features.items():
            rows = (
                f"<tr><td><code>{_text(name)}</code><td>{weight:#.3g}" for name, weight in pairs
            )
            yield f"<table><caption>{_text(label)}</caption>{''.join(rows)}</table>\n"
        yield "</details>\n"
    for name, explanation in named:
        yield f"<section><h2>{_text(name)}</h2>\n{fragment(explanation)}</section>\n"
    yield "</html>\n"


def fragment(explanation: Explanation) -> str:
    levels, values = intensities(explanation), explanation.contributions
    marked = "".join(
        escape(piece)
        if index is None
        else _shaded(piece, levels[index], f"{index + 1}: {values[index]:+.3g}")
        for piece, index in pieces(explanation)
    )
    return (
        f"<div>{escape(summary(explanation))}</div>\n"
        f'<div dir="auto" style="{_INPUT_STYLE}">{marked}</div>\n'
        f'<div style="opacity:.7">{escape(strongest(explanation))}</div>\n'
    )


def _text(value: Any) -> str:
    return escape(visible(value))


def _shaded(text: str, level: float, title: str = "") -> str:
    red, green, blue = RAISES if level > 0 else LOWERS
    colour = f"rgba({red},{green},{blue},{0.8 * abs(level):.2f})"
    return f'<span style="background:{colour}" title="{title}">{escape(text)}</span>'
