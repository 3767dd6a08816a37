"""Renumber states so that every arc leads forward."""

from ..errors import InputError
from ..fst import Fst
from .operands import common_semiring
from .structure import arcs_lead_forward, topological_order
from .trim import select_states


def topological_sort(fst: Fst) -> Fst:
    """The same machine with each arc's source numbered below its target. Linear time.

    Args:
        fst: An acyclic machine.

    Raises:
        ValueError: The machine has a cycle.

    Example:
        >>> import wfst
        >>> fst = wfst.Fst.from_arcs([(0, 2, "a", "a"), (2, 1, "b", "b")], finals=[1])
        >>> [(arc.source, arc.target) for arc in wfst.topological_sort(fst).arcs()]
        [(0, 1), (1, 2)]
    """
    common_semiring("topological_sort", fst)
    if arcs_lead_forward(fst._offsets, fst._targets):
        return fst
    order = topological_order(fst)
    if order is None:
        raise InputError("the machine has a cycle, so its states have no topological order")
    return select_states(fst, order)
