"""Writing explanations as text, a page, a table or a picture."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from rich.console import Console

from wfst import Fst

from ..datasets.output import OUTPUT_FORMATS, open_rows, opened, visible
from ..runtime.errors import InputError, InputTypeError, Parameter
from .page import Features, page
from .picture import figure
from .result import Explanation
from .wording import symbol_name

Path = str | os.PathLike[str]

COLUMNS = ("id", "label", "part", "position", "start", "end", "symbol", "contribution")
PICTURES = ("png", "svg", "pdf")
MOST_PANELS = 20
_SUFFIXES = {"txt": "text", "htm": "html"} | {s: s for s in ("html", *OUTPUT_FORMATS, *PICTURES)}


def write_explanations(
    explanations: Iterable[Explanation], path: Path, *, ids: Iterable[Any] | None = None
) -> None:
    """Write explanations to a file, which appears only when it is complete.

    Args:
        explanations: What `explain` returns.
        path: Its suffix chooses a page (.html), text (.txt), a table (.tsv, .csv, .jsonl) or a
            picture (.png, .svg, .pdf). A picture needs matplotlib, and holds up to 20 inputs.
        ids: A name for each input. By default they are numbered from 1.

    Example:
        >>> import pathlib
        >>> import rational_kernels as rk
        >>> words = rk.NGram(1, tokens="words")
        >>> model = rk.SequenceClassifier(words).fit(["good film", "bad film"], ["pos", "neg"])
        >>> rk.write_explanations(rk.explain(model, ["a good film"]), "why.csv", ids=["review"])
        >>> for line in pathlib.Path("why.csv").read_text().splitlines()[:2]:
        ...     print(line)
        id,label,part,position,start,end,symbol,contribution
        review,pos,position,1,0,1,a,0.0
    """
    given = list(explanations) if isinstance(explanations, Iterable) else [None]
    if not all(isinstance(explanation, Explanation) for explanation in given):
        raise InputTypeError(f"expected the list that rk.explain returns, got {explanations!r:.60}")
    names = list(range(1, len(given) + 1) if ids is None else ids)
    if len(names) != len(given):
        raise InputError(f"there are {len(names):,} ids for {len(given):,} explanations")
    write_named(zip(names, given, strict=True), path, format_of(path))


def format_of(path: Path | None) -> str:
    if path is None:
        return "text"
    suffix = os.path.splitext(path)[1][1:].lower()
    if suffix not in _SUFFIXES:
        raise InputError(
            f"cannot tell a format from the name {os.fspath(path)!r}: end it in "
            f".{', .'.join(_SUFFIXES)}"
        )
    return _SUFFIXES[suffix]


def write_named(
    named: Iterable[tuple[Any, Explanation]],
    path: Path | None,
    format: str,
    features: Features | None = None,
) -> None:
    """Write each as it comes; to standard output if there is no path. A page shows `features`."""
    if format in OUTPUT_FORMATS:
        write_table(path, COLUMNS, (row for pair in named for row in _rows(*pair)), format)
    elif format in PICTURES:
        panels = list(itertools.islice(named, MOST_PANELS + 1))
        if not 1 <= len(panels) <= MOST_PANELS:
            raise InputError(
                f"a picture holds 1 to {MOST_PANELS} inputs, got {'more' if panels else 'none'}; "
                "choose some (",
                *(Parameter("ids"), ", ", Parameter("limit", wording="a slice")),
                "), or write an .html file",
            )
        with opened(path, binary=True) as stream:
            figure(panels).savefig(stream, format=format, dpi=150)
    else:
        with opened(path) as stream:
            texts = (f"{visible(name)}: {rendered(each, stream)}\n" for name, each in named)
            stream.writelines(page(named, features) if format == "html" else texts)


def write_features(features: Features, path: Path | None, format: str) -> None:
    """Write what `top_features` returns."""
    if format in PICTURES:
        raise InputError(f"a .{format} picture shows inputs; give DATA, or write an .html file")
    if format == "html":
        write_named((), path, format, features)
    elif format == "text":
        with opened(path) as stream:
            for label, pairs in features.items():
                lines = (f'  {weight:8.4g}  "{visible(name)}"\n' for name, weight in pairs)
                stream.writelines([f"{visible(label)}\n", *lines])
    else:
        rows = ((label, *pair) for label, pairs in features.items() for pair in pairs)
        write_table(path, ("label", "feature", "weight"), rows, format)


def write_table(
    path: Path | None, columns: Sequence[str], rows: Iterable[Sequence[Any]], format: str | None
) -> None:
    with open_rows(path, columns, format=format) as writer:
        writer.write(rows)


def rendered(explanation: Explanation, stream: IO[str]) -> str:
    """The text to write to `stream`, in colour if that is a terminal."""
    console = Console(file=stream, soft_wrap=True, force_jupyter=False)
    with console.capture() as captured:  # so that a closed pipe raises as for any other write
        console.print(explanation)
    return captured.get()


def _rows(name: Any, explanation: Explanation) -> Iterator[tuple[Any, ...]]:
    """One input's rows, whose contributions add up to its score."""
    ends: Iterable[Sequence[int]]
    if isinstance(explanation.input, Fst):
        ends = (arc[:2] for arc in explanation.input.arcs())
    elif explanation.spans is not None:
        ends = explanation.spans.tolist()
    else:
        ends = itertools.pairwise(range(len(explanation.symbols) + 1))
    values = zip(ends, explanation.symbols, explanation.contributions.tolist(), strict=True)
    for position, (span, symbol, value) in enumerate(values, start=1):
        yield name, explanation.label, "position", position, *span, symbol_name(symbol), value
    for part in ("remainder", "bias"):
        yield name, explanation.label, part, None, None, None, None, getattr(explanation, part)
