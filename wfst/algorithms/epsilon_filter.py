"""The classical ε-filter as a machine: A ∘ B = Ã ∘ F ∘ B̃, with no ε left in the middle.

`compose` applies the same rule without building these. They are for drawing and teaching.
"""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from ..errors import InputError
from ..fst import Fst
from ..semiring import REAL, Semiring
from ..symbols import EPSILON_ID, FIRST_SYMBOL_ID, Mark, Symbol, SymbolTable
from .operands import common_semiring

# ε1: the left machine stays while the right one moves. ε2: the left moves while the right stays.
_E1, _E2 = Mark("ε1"), Mark("ε2")


def epsilon_filter(alphabet: Iterable[Symbol] = "x", *, semiring: Semiring = REAL) -> Fst:
    """The three-state ε-filter F as a machine, for drawing and teaching.

    A ∘ B = Ã ∘ F ∘ B̃, where `mark_epsilons` gives Ã and B̃. `compose` applies such a filter without
    building it.

    Args:
        alphabet: The symbols that F copies. Textbooks draw it with x for any symbol, which is the
            default. To compute with it, give the symbols that the two machines share: a wildcard
            would match the marks too.
        semiring: The semiring of the two machines.

    Example:
        >>> import wfst
        >>> a, b = wfst.string_map({"ab": "x"}), wfst.string_map({"x": "cd"})
        >>> left, right = wfst.mark_epsilons(a, "output"), wfst.mark_epsilons(b, "input")
        >>> (left @ wfst.epsilon_filter("x") @ right).weight("ab", "cd")
        1.0
    """
    arcs: list[tuple[int, int, Symbol, Symbol]] = [(0, 0, _E2, _E1)]
    for state, mark in ((1, _E1), (2, _E2)):
        arcs += [(0, state, mark, mark), (state, state, mark, mark)]
    arcs += [(state, 0, s, s) for s in SymbolTable(alphabet).symbols for state in range(3)]
    return Fst.from_arcs(arcs, finals=range(3), semiring=semiring)


def mark_epsilons(fst: Fst, side: Literal["input", "output"]) -> Fst:
    """Ã or B̃: a machine made ready to be composed with `epsilon_filter`.

    Each ε on the chosen side becomes a mark, and each state gets a loop with the other mark, on
    which it waits while the other machine moves.

    Args:
        fst: One of the two machines of a composition.
        side: "output" for the left machine, giving Ã, or "input" for the right one, giving B̃.

    Example:
        >>> import wfst
        >>> erase = wfst.Fst.from_arcs([(0, 1, "a", wfst.EPSILON)], finals=[1])
        >>> for arc in wfst.mark_epsilons(erase, "output").arcs():
        ...     print(arc.source, arc.target, arc.input, arc.output)
        0 1 a Mark('ε2')
        0 0 EPSILON Mark('ε1')
        1 1 EPSILON Mark('ε1')
    """
    semiring = common_semiring("mark_epsilons", fst)
    if side not in ("input", "output"):
        raise InputError(f"side must be 'input' or 'output', not {side!r}")
    if side == "input":
        return _mark_outputs(fst.inverse(), _E1, _E2, semiring).inverse()
    return _mark_outputs(fst, _E2, _E1, semiring)


def _mark_outputs(fst: Fst, moving: Mark, waiting: Mark, semiring: Semiring) -> Fst:
    if ((fst._olabels != EPSILON_ID) & (fst._olabels < FIRST_SYMBOL_ID)).any():
        raise InputError("a wildcard would match the ε marks; call fst.expand(alphabet) first")
    table, _ = fst._table.merged(SymbolTable([moving, waiting]))
    marked = np.where(fst._olabels == EPSILON_ID, np.int32(table.id_of(moving)), fst._olabels)
    ends, states = fst._offsets[1:], np.arange(fst.num_states)
    return fst._replace(
        offsets=fst._offsets + np.arange(fst.num_states + 1),
        ilabels=np.insert(fst._ilabels, ends, EPSILON_ID),
        olabels=np.insert(marked, ends, table.id_of(waiting)),
        targets=np.insert(fst._targets, ends, states),
        weights=np.insert(fst._weights, ends, semiring.full(len(states), semiring.one)),
        table=table,
    )
