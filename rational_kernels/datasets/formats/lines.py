"""One input on each line: plain, with fastText's `__label__` tags, or with TREC's prefix."""

import re
from collections.abc import Iterator

from ...runtime.errors import Message
from ..columns import are_classes, find_column
from ..records import Options, Record, flag, listed, log, shown
from ..source import Source

_TAG = re.compile(r"(?<!\S)__label__(\S+)[ \t]?")
_TREC = re.compile(r"\s*(([A-Z]+):[a-z]+)(?: |$)")


def read_plain(source: Source, options: Options) -> Iterator[Record]:
    """Blank lines between inputs are inputs too, so that results line up with the file."""
    last = 0
    for number, text in source.lines:
        if text.strip() or options.blank_lines == "all":
            if options.blank_lines == "inner":
                yield from (Record(source.origin, blank, "") for blank in range(last + 1, number))
            yield Record(source.origin, number, text if text.strip() else "")
            last = number


def recognises_fasttext(source: Source, options: Options) -> bool:
    return 2 * sum(bool(_TAG.search(text)) for text in source.filled) >= len(source.filled)


def read_fasttext(source: Source, options: Options) -> Iterator[Record]:
    for number, text in source.lines:
        if not text.strip():
            continue
        labels = _TAG.findall(text)
        if len(set(labels)) > 1 and not options.streaming:
            raise source.origin.error(
                number, f"the labels {listed(labels)} share a line, but an input can have only one"
            )
        rest = _TAG.sub("", text)
        tag_is_last = labels and text.rstrip().endswith("__label__" + labels[-1])
        label = labels[0] if len(set(labels)) == 1 else ""
        yield Record(source.origin, number, rest.rstrip() if tag_is_last else rest, label)


def recognises_trec(source: Source, options: Options) -> bool:
    matches = [match for text in source.filled if (match := _TREC.match(text))]
    if len(matches) < 0.9 * len(source.filled):
        return False
    return options.classes is None or any(
        are_classes([match[part] for match in matches], options.classes) for part in (1, 2)
    )


def read_trec(source: Source, options: Options) -> Iterator[Record]:
    column = "coarse" if options.label_column is None else options.label_column
    fine = find_column(column, ["coarse", "fine"], "label", source.origin) == 1
    if not fine:
        others = flag("label_column", "fine")
        log.info(Message(f"{source.origin.name}: coarse labels (", others, " for the others)"))
    for number, text in source.lines:
        if match := _TREC.match(text):
            yield Record(source.origin, number, text[match.end() :], match[1 if fine else 2])
        elif text.strip():
            problem = f"expected 'COARSE:fine text' but found {shown(text)}"
            raise source.origin.error(number, f"{problem}; check ", flag("format"))
