"""Run a transducer on one input."""

import contextlib
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..construction import check_limit
from ..errors import SizeLimitError
from ..fst import Fst
from ..symbols import FIRST_SYMBOL_ID, Label
from .best_strings import best_strings
from .compose import compose
from .costs import has_costs, in_log_domain
from .determinize import determinize
from .path_iteration import paths
from .remove_epsilon import remove_epsilon
from .shortest_path import n_best

Outputs = list[tuple[tuple[Label, ...], Any]]
_QUICK_SIZE = 200_000


def apply(
    fst: Fst, x: Iterable[Label] | Fst, *, n: int | None = None, max_size: int = 10_000_000
) -> list[tuple[Any, Any]]:
    """Each distinct output y for the input x with T(x, y), best first; at most `n` of them.

    x is a str, a sequence of symbols or an acceptor. An output is a str if x is one and `fst`
    writes only single characters, and otherwise a tuple. No match gives an empty list. Without
    `n` the outputs must be finitely many. Raises SizeLimitError if finding or listing them takes
    more than `max_size` arcs.
    """
    max_size = check_limit(max_size, "max_size")
    n = None if n is None else check_limit(n, "n")
    source = x if isinstance(x, Fst) else Fst.from_string(x, semiring=fst._semiring)
    if not source.is_acceptor:
        raise ValueError("apply takes a string or an acceptor; compose two transducers with @")
    lattice = compose(source, fst).trim()
    if not lattice.num_states or n == 0:
        return []
    lattice = lattice.project("output")
    if lattice.has_wildcards:
        raise ValueError(
            "an output holds a wildcard, so it could be any symbol; call fst.expand(alphabet) first"
        )
    outputs = _all(lattice, max_size) if n is None else _best(lattice, n, max_size)
    with contextlib.suppress(TypeError):  # weights that have no order stay as they came
        zero_is_low = fst._semiring.zero < fst._semiring.one
        outputs.sort(key=lambda output: output[1], reverse=zero_is_low)
    if isinstance(x, str) and _writes_characters(fst):
        return [("".join(map(str, y)), weight) for y, weight in outputs[:n]]
    return outputs[:n]


def _all(lattice: Fst, max_size: int) -> Outputs:
    if not lattice.is_acyclic:
        lattice = remove_epsilon(lattice).trim()
    if not lattice.is_acyclic:
        fix = "n=" if _can_rank(lattice) else "n=, with weights that are costs or probabilities"
        raise ValueError(f"this input has infinitely many outputs; ask for the best with {fix}")
    only = list(itertools.islice(paths(lattice), 2))
    outputs, size = [], 0
    # The usual single path has nothing to be summed with.
    for path in only if len(only) < 2 else paths(determinize(lattice, max_size=max_size)):
        size += len(path.output) + 1
        if size > max_size:
            raise SizeLimitError(
                f"the outputs hold over max_size={max_size:,} symbols; ask for the best with n="
            )
        outputs.append((path.output, path.weight))
    return outputs


def _best(lattice: Fst, n: int, max_size: int) -> Outputs:
    """At least the best `n` outputs."""
    semiring = lattice._semiring
    if not _can_rank(lattice):
        return _all(lattice, max_size)
    if semiring.selective:
        return [path[1:] for path in n_best(lattice, n, distinct=True, max_size=max_size)]
    # A string's weight is a sum over paths. Determinising takes it, when that is quick.
    costs = remove_epsilon(in_log_domain(lattice, "apply")).trim()
    try:
        summed = determinize(costs, max_size=min(max_size, _QUICK_SIZE + 10 * costs.num_arcs))
    except ValueError:
        strings = best_strings(costs, n, max_size)
    else:
        strings = [path.output for path in n_best(summed, n, max_size=max_size)]
    return [(y, lattice.weight(y)) for y in strings]


def _can_rank(lattice: Fst) -> bool:
    return lattice._semiring.selective or has_costs(lattice)


def _writes_characters(fst: Fst) -> bool:
    """Remembered, so that one short input does not cost a pass over a large machine."""
    if "_writes_characters" not in vars(fst):
        written = np.flatnonzero(np.bincount(fst._olabels)[FIRST_SYMBOL_ID:])
        symbols = (fst._table.symbols[i] for i in written)
        vars(fst)["_writes_characters"] = all(isinstance(s, str) and len(s) == 1 for s in symbols)
    return vars(fst)["_writes_characters"]
