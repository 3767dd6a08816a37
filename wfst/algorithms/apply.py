"""Run a transducer on one input."""

import functools
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..construction import check_limit
from ..errors import InputError, SizeLimitError
from ..fst import Fst
from ..semiring import Semiring
from ..symbols import FIRST_SYMBOL_ID, Label
from .best_strings import best_strings
from .compose import compose
from .costs import has_costs, in_log_domain
from .determinize import determinize
from .few_paths import Outputs, outputs_of_few_paths
from .path_iteration import paths
from .remove_epsilon import remove_epsilon
from .shortest_path import n_best

_QUICK_SIZE = 200_000


def apply(
    fst: Fst, x: Iterable[Label] | Fst, n: int | None, max_size: int
) -> list[tuple[Any, Any]]:
    """See `Fst.apply`."""
    max_size = check_limit(max_size, "max_size")
    n = None if n is None else check_limit(n, "n")
    outputs = outputs_of_few_paths(fst, x, max_size)
    if outputs is None:
        outputs = _by_composition(fst, x, n, max_size)
    if len(outputs) > 1:
        outputs = _best_first(outputs, fst._semiring)
    if isinstance(x, str) and _writes_characters(fst):
        return [("".join(y), weight) for y, weight in outputs[:n]]  # type: ignore[arg-type]
    return outputs[:n]


def _by_composition(fst: Fst, x: Iterable[Label] | Fst, n: int | None, max_size: int) -> Outputs:
    source = x if isinstance(x, Fst) else Fst.from_string(x, semiring=fst._semiring)
    if not source.is_acceptor:
        raise InputError("apply takes a string or an acceptor; compose two transducers with @")
    lattice = compose(source, fst, max_size=max_size).trim()
    if not lattice.num_states or n == 0:
        return []
    lattice = lattice.project("output")
    if lattice.has_wildcards:
        raise InputError(
            "an output holds a wildcard, so it could be any symbol; call fst.expand(alphabet) first"
        )
    return _all(lattice, max_size) if n is None else _best(lattice, n, max_size)


def _best_first(outputs: Outputs, semiring: Semiring) -> Outputs:
    """By the choice of a selective ⊕, and otherwise away from zero in the direction of one."""

    def by_choice(a: Any, b: Any) -> int:
        return 0 if a[1] == b[1] else -1 if semiring.plus(a[1], b[1]) == a[1] else 1

    if semiring.selective and semiring.plus not in (min, max):
        return sorted(outputs, key=functools.cmp_to_key(by_choice))
    try:
        return sorted(outputs, key=lambda output: output[1], reverse=semiring.zero < semiring.one)
    except TypeError:  # weights that have no order stay as they came
        return outputs


def _all(lattice: Fst, max_size: int) -> Outputs:
    if not lattice.is_acyclic:
        lattice = remove_epsilon(lattice, max_size=max_size).trim()
    if not lattice.is_acyclic:
        fix = "n=" if _can_rank(lattice) else "n=, with weights that are costs or probabilities"
        raise InputError(f"this input has infinitely many outputs; ask for the best with {fix}")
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
    costs = remove_epsilon(in_log_domain(lattice, "apply"), max_size=max_size).trim()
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
    if "writes_characters" not in fst._indexes:
        written = np.flatnonzero(np.bincount(fst._olabels)[FIRST_SYMBOL_ID:])
        symbols = (fst._table.symbols[i] for i in written)
        fst._indexes["writes_characters"] = all(isinstance(s, str) and len(s) == 1 for s in symbols)
    return fst._indexes["writes_characters"]
