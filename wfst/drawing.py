"""Diagrams in the style of textbooks, laid out by Graphviz."""

import os
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import graphviz
import numpy as np

from wfst.atomic import atomic_path
from wfst.errors import SizeLimitError
from wfst.fst import Fst
from wfst.symbols import ANY, EPSILON, SAME, Label, Mark

from .errors import InputError, Parameter

MAX_ARCS = 300
PREVIEW_ARCS = 50
MAX_TEXT = 500  # Graphviz cannot lay out a label of any width

_SOURCE_SUFFIXES = (".dot", ".gv")
_PICTURE_SUFFIXES = (".svg", ".png", ".pdf")
_SPECIAL: dict[Label, str] = {EPSILON: "ε", ANY: "ANY", SAME: "SAME"}
_MISTAKABLE = re.compile(r"^(?:ε|ɛ|ANY|SAME|)$|^[\s“⟨〈]|\s$|[:/]")
_FONT = "Helvetica,Arial,sans-serif"


def to_dot(
    fst: Fst,
    *,
    title: str | None = None,
    arc_values: Sequence[float] | np.ndarray | None = None,
    max_arcs: int | None = None,
) -> str:
    """DOT source of a diagram of `fst`. This does not need the `dot` program.

    `arc_values` holds one number per arc, in the order of `fst.arcs()`, to show in place of the
    weights. More than 300 arcs or states raise SizeLimitError unless `max_arcs` says how many
    arcs to draw; those nearest the start are chosen. States that `compose(..., keep_pairs=True)`
    named are drawn as pairs.
    """
    states, arcs = _part(fst, max_arcs)
    weights, final_weights = _shown_weights(fst, arc_values)
    caption = [] if title is None else str(title).split("\n")
    if len(arcs) < fst.num_arcs or len(states) < fst.num_states:
        caption.append(
            f"({len(states):,} of {fst.num_states:,} states, "
            f"{len(arcs):,} of {fst.num_arcs:,} arcs)"
        )
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "labelloc": "t", "fontname": _FONT, "nodesep": "0.35"},
        node_attr={"shape": "circle", "fontname": _FONT, "fontsize": "12", "margin": "0.03"},
        edge_attr={"fontname": _FONT, "fontsize": "12", "arrowsize": "0.7"},
    )
    if caption:
        graph.attr(label=_dot_text([*map(_visible, caption), "", ""]))  # ends in a blank line

    sources = np.searchsorted(fst._offsets, arcs, side="right") - 1
    undrawn = np.diff(fst._offsets) - np.bincount(sources, minlength=fst.num_states)
    for state in states:
        name = _state_text(state if fst._state_names is None else fst._state_names[state])
        is_final = fst._finals[state] != fst.semiring.zero
        if is_final and final_weights is not None:
            name += f"/{_weight_text(final_weights[state])}"
        graph.node(
            str(state),
            _dot_text([name]),
            shape="doublecircle" if is_final else None,
            penwidth="2.5" if state == fst._start else None,
            style="dashed" if undrawn[state] else None,
        )

    # Parallel arcs share an arrow: Graphviz draws several loops on one state illegibly.
    arrows = defaultdict(list)
    sides = [fst._ilabels] if fst.is_acceptor else [fst._ilabels, fst._olabels]
    for source, arc in zip(sources, arcs, strict=True):
        text = ":".join(_label_text(fst._table.label_of(int(side[arc]))) for side in sides)
        if weights is not None:
            text += f"/{_weight_text(weights[arc])}"
        arrows[source, fst._targets[arc]].append(text)
    for (source, target), lines in arrows.items():
        graph.edge(str(source), str(target), _dot_text(lines))
    return graph.source


def draw(fst: Fst, path: str | os.PathLike[str], **options: Any) -> None:
    """Write a diagram as .svg, .png or .pdf, or as .dot or .gv source. Options are `to_dot`'s."""
    suffix = Path(path).suffix.lower()
    if suffix not in _PICTURE_SUFFIXES + _SOURCE_SUFFIXES:
        raise InputError(
            f"cannot tell a picture format from {os.fspath(path)!r}; "
            f"end the name with one of {', '.join(_PICTURE_SUFFIXES + _SOURCE_SUFFIXES)}"
        )
    source = to_dot(fst, **options)
    content = source.encode() if suffix in _SOURCE_SUFFIXES else _render(source, suffix[1:])
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def notebook_svg(fst: Fst) -> str | None:
    """The diagram, or part of a large one. None makes a notebook fall back to plain text."""
    try:
        source = to_dot(fst, max_arcs=PREVIEW_ARCS if _is_large(fst) else None)
        return _render(source, "svg").decode()
    except OSError as error:
        warnings.warn(str(error), stacklevel=2)
        return None


def _render(source: str, picture_format: str) -> bytes:
    try:
        return graphviz.pipe("dot", picture_format, source.encode(), quiet=True)
    except graphviz.ExecutableNotFound:
        raise FileNotFoundError(
            "rendering needs Graphviz's dot program (apt install graphviz, brew install graphviz, "
            "or graphviz.org/download); a .dot file can be written without it"
        ) from None
    except graphviz.CalledProcessError as error:
        reason = " ".join(error.stderr.decode(errors="replace").split())
        raise OSError(f"Graphviz's dot program failed: {reason[:300]}") from None


def _is_large(fst: Fst) -> bool:
    return max(fst.num_arcs, fst.num_states) > MAX_ARCS


def _part(fst: Fst, max_arcs: int | None) -> tuple[list[int], list[int]]:
    """The states and arcs to draw: all of them, or the first met breadth first from the start."""
    if max_arcs is None:
        if _is_large(fst):
            raise SizeLimitError(
                f"a machine of {fst.num_states:,} states and {fst.num_arcs:,} arcs is too large to "
                f"draw usefully (over {MAX_ARCS}); ",
                Parameter("max_arcs", PREVIEW_ARCS),
                " draws the part nearest the start",
            )
        max_arcs = MAX_ARCS
    if not isinstance(max_arcs, Integral) or max_arcs < 1:
        raise InputError(f"max_arcs must be a positive integer, not {max_arcs!r}")
    if fst.num_arcs <= max_arcs and fst.num_states <= max(max_arcs + 1, MAX_ARCS):
        return list(range(fst.num_states)), list(range(fst.num_arcs))
    queue = [fst._start] if fst._start >= 0 else []
    states, arcs = set(queue), list[int]()
    for state in queue:
        for arc in range(fst._offsets[state], fst._offsets[state + 1])[: max_arcs - len(arcs)]:
            arcs.append(arc)
            if (target := int(fst._targets[arc])) not in states:
                states.add(target)
                queue.append(target)
    return queue, arcs


def _shown_weights(
    fst: Fst, arc_values: Sequence[float] | np.ndarray | None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """What to print on arcs and in final states. An unweighted machine shows neither."""
    if arc_values is not None:
        values = np.asarray(arc_values, dtype=np.float64)
        if values.shape != (fst.num_arcs,):
            raise InputError(
                f"arc_values must hold one number for each of {fst.num_arcs} arcs, "
                f"but has shape {values.shape}"
            )
        return values, None
    one = fst.semiring.one
    if all(w == one for w in fst.finals.values()) and all(w == one for w in fst._weights):
        return None, None
    return fst._weights, fst._finals


def _weight_text(weight: Any) -> str:
    if isinstance(weight, float):
        return format(weight + 0.0, ".4g" if abs(weight) < 1000 else ".7g")  # -0.0 + 0.0 is 0.0
    return _visible(str(weight))


def _state_text(name: Any) -> str:
    return f"({','.join(map(_state_text, name))})" if isinstance(name, tuple) else str(name)


def _label_text(label: Label) -> str:
    """A symbol as typed, in quotes if it could be taken for ε, a wildcard, a mark or a gap."""
    if isinstance(label, Mark):
        return f"⟨{_visible(label.name)}⟩"
    if label in _SPECIAL:
        return _SPECIAL[label]
    text = _visible(str(label))
    return f"“{text}”" if _MISTAKABLE.search(unicodedata.normalize("NFKC", text)) else text


def _visible(text: str) -> str:
    """`text` with each character that would leave no trace of its own written as ⟨U+0000⟩."""
    shown = [
        f"⟨U+{ord(character):04X}⟩"
        if not character.isprintable()
        or text.startswith("⟨U+", index)
        or (index == 0 and unicodedata.category(character) == "Mn")
        else character
        for index, character in enumerate(text[:MAX_TEXT])
    ]
    if len(text) > MAX_TEXT:
        shown.append(f"⟨{len(text) - MAX_TEXT:,} more⟩")
    return "".join(shown)


def _dot_text(lines: list[str]) -> str:
    """Graphviz reads backslashes, entities and <...> even in a quoted label."""
    escaped = (graphviz.escape(line.replace("&", "&amp;")) for line in lines)
    return graphviz.nohtml("\\n".join(escaped))
