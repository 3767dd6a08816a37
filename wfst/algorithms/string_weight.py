"""The weight that a machine gives to a pair of strings."""

import dataclasses
import functools
from collections.abc import Iterable
from typing import Any

from ..fst import Fst
from ..semiring import Semiring
from ..symbols import Label
from .compose import compose
from .distance import total_weight


def string_weight(fst: Fst, x: Iterable[Label], y: Iterable[Label] | None) -> Any:
    """The total weight of x ∘ fst ∘ y, or of x ∘ fst."""
    semiring = fst._semiring
    if not semiring.commutative:
        fst = fst._replace(semiring=_as_if_commutative(semiring))
    paths = compose(Fst.from_string(x, semiring=fst._semiring), fst)
    if y is not None:
        paths = compose(paths, Fst.from_string(y, semiring=fst._semiring))
    return total_weight(paths)


@functools.lru_cache(maxsize=8)
def _as_if_commutative(semiring: Semiring) -> Semiring:
    """Composing with a string only multiplies by one, which commutes with every weight."""
    return dataclasses.replace(semiring, commutative=True)
