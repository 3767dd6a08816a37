"""The one-state transducer of edit operations."""

from collections.abc import Iterable
from typing import Any

from wfst.builders.checks import checked_alphabet
from wfst.errors import SizeLimitError
from wfst.fst import Fst
from wfst.semiring import TROPICAL, Semiring, check_is_semiring
from wfst.symbols import ANY, EPSILON, SAME, Label, Symbol

from ..errors import InputError

MAX_SYMBOLS = 2_000


def edit_transducer(
    alphabet: Iterable[Symbol] | None = None,
    *,
    match: Any = None,
    substitute: Any = 1.0,
    insert: Any = 1.0,
    delete: Any = 1.0,
    semiring: Semiring = TROPICAL,
) -> Fst:
    """A transducer with a path for each alignment; by default `weight(x, y)` is edit distance.

    Each operation takes a weight in `semiring`, whose zero forbids the operation, or a function
    from the symbols to such a weight.

    Args:
        alphabet: Up to 2,000 symbols, which give about len(alphabet)² arcs. Without it the result
            has four wildcard arcs, which needs constant weights and match ⊕ substitute = match.
        match: The weight of copying a symbol, or a function match(a). None is the semiring's one.
        substitute: The weight of writing b in place of a, or a function substitute(a, b).
        insert: The weight of writing an extra symbol, or a function insert(b).
        delete: The weight of dropping a symbol, or a function delete(a).
        semiring: TROPICAL keeps the cheapest alignment; REAL and LOG sum over all of them.

    Raises:
        SizeLimitError: The alphabet has more than 2,000 symbols.

    Example:
        >>> import wfst
        >>> wfst.edit_transducer().weight("kitten", "sitting")
        3.0
        >>> def cost(a, b):
        ...     return 0.5 if {a, b} == {"A", "G"} else 1.0
        >>> wfst.edit_transducer("ACGT", substitute=cost).weight("CAT", "CGT")
        0.5
    """
    check_is_semiring(semiring)
    match = semiring.one if match is None else match
    arcs: list[tuple[Label, Label, Any]]
    if alphabet is None:
        if any(map(callable, (match, substitute, insert, delete))):
            raise InputError("weights that depend on the symbols need alphabet=")
        arcs = [
            (SAME, SAME, match),
            (ANY, ANY, substitute),
            (EPSILON, ANY, insert),
            (ANY, EPSILON, delete),
        ]
    else:
        symbols = checked_alphabet(alphabet)
        if len(symbols) > MAX_SYMBOLS:
            raise SizeLimitError(
                f"an alphabet of {len(symbols):,} symbols is over the limit of {MAX_SYMBOLS:,}; "
                "leave it out to use wildcards"
            )
        arcs = [(a, a, _weight(match, a)) for a in symbols]
        arcs += [(a, b, _weight(substitute, a, b)) for a in symbols for b in symbols if a != b]
        arcs += [(EPSILON, b, _weight(insert, b)) for b in symbols]
        arcs += [(a, EPSILON, _weight(delete, a)) for a in symbols]
    transducer = Fst.from_arcs(
        [(0, 0, *arc) for arc in arcs if arc[2] != semiring.zero], finals=[0], semiring=semiring
    )
    if alphabet is None and semiring.plus(match, substitute) != match:
        raise InputError(
            f"a wildcard substitution also pairs a symbol with itself, so substitute={substitute} "
            f"would alter match={match} in the {semiring.name} semiring; pass alphabet="
        )
    return transducer


def _weight(operation: Any, *symbols: Symbol) -> Any:
    return operation(*symbols) if callable(operation) else operation
