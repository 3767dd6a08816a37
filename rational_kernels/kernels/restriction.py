"""The rule for unknown letters, applied to any transducer."""

from collections.abc import Sequence
from typing import Any

from wfst import ANY, SAME, Fst


def restrict_to_letters(
    transducer: Fst, letters: Sequence[str], *, only_copies: bool = False
) -> Fst:
    """Spell out the arcs that copy any symbol and, unless `only_copies`, those that write any.

    Arcs that skip a symbol still skip any.
    """
    arcs: list[tuple[Any, ...]] = []
    changed = False
    for source, target, read, written, weight in transducer.arcs():
        if written is SAME:
            pairs: list[tuple[Any, Any]] = [(letter, letter) for letter in letters]
        elif written is ANY and not only_copies:
            pairs = [(a, b) for a in (letters if read is ANY else [read]) for b in letters]
        else:
            pairs = [(read, written)]
        changed |= pairs != [(read, written)]
        arcs += [(source, target, a, b, weight) for a, b in pairs]
    if not changed:
        return transducer
    return Fst.from_arcs(arcs, start=transducer.start, finals=transducer.finals)
