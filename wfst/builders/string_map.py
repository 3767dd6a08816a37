"""A finite relation between strings, as a prefix tree."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from wfst.builders.checks import checked_rows, checked_string
from wfst.fst import Fst
from wfst.semiring import REAL, Semiring, check_is_semiring
from wfst.symbols import EPSILON, Label


def string_map(
    entries: Mapping[Any, Any] | Iterable[Sequence[Any]], *, semiring: Semiring = REAL
) -> Fst:
    """The transducer of a table of strings. Linear time.

    Inputs share their prefixes, so a look-up does not visit every entry.

    Args:
        entries: (input, output) or (input, output, weight) tuples, or a mapping from input to
            output. Each string is a str of characters or a sequence of tokens. A weight left out
            is the semiring's one, and the weights of a repeated pair are summed.
        semiring: The semiring of the weights.

    Example:
        >>> import wfst
        >>> lexicon = [("read", ["R", "IY", "D"], 0.7), ("read", ["R", "EH", "D"], 0.3)]
        >>> wfst.string_map(lexicon).apply("read")
        [(('R', 'IY', 'D'), 0.7), (('R', 'EH', 'D'), 0.3)]
    """
    check_is_semiring(semiring)
    paths = []
    rows = checked_rows(entries, "entries", "(input, output[, weight])", lengths=(2, 3))
    for index, (read, written, *weight) in enumerate(rows):
        inputs = checked_string(read, f"the input of entry {index}")
        outputs = checked_string(written, f"the output of entry {index}")
        delayed = [EPSILON] * (len(inputs) - 1) + outputs
        paths.append(
            (zip_longest(inputs, delayed, fillvalue=EPSILON), weight[0] if weight else semiring.one)
        )
    return prefix_tree(paths, semiring)


def prefix_tree(
    paths: Iterable[tuple[Iterable[tuple[Label, Label]], Any]], semiring: Semiring
) -> Fst:
    """A tree that spells each sequence of label pairs and ends it with its weight."""
    children: dict[tuple[int, Label, Label], int] = {}
    finals: dict[int, Any] = {}
    for pairs, weight in paths:
        state = 0
        for read, written in pairs:
            state = children.setdefault((state, read, written), len(children) + 1)
        finals[state] = semiring.plus(finals[state], weight) if state in finals else weight
    arcs = [(source, target, read, written) for (source, read, written), target in children.items()]
    return Fst.from_arcs(arcs, start=0, finals=finals, semiring=semiring)
