"""Intersection of weighted acceptors."""

from ..construction import MAX_SIZE
from ..errors import InputError
from ..fst import Fst
from .compose import compose
from .operands import common_semiring


def intersect(a: Fst, b: Fst, *, max_size: int = MAX_SIZE) -> Fst:
    """The acceptor that weighs each string a(x) ⊗ b(x). It is `compose`, for acceptors only.

    Args:
        a: An acceptor. Its semiring must be commutative.
        b: An acceptor in the same semiring.
        max_size: The most arcs that the result may have before it is trimmed.

    Raises:
        SizeLimitError: The result passed `max_size`.

    Example:
        >>> import wfst
        >>> both = wfst.intersect(wfst.regex("cat|cow|dog"), wfst.regex(".o."))
        >>> sorted("".join(path.input) for path in wfst.paths(both))
        ['cow', 'dog']
    """
    common_semiring("intersection", a, b)
    for which, machine in (("first", a), ("second", b)):
        if not machine.is_acceptor:
            raise InputError(
                f"intersection needs acceptors, but the {which} machine is a transducer; "
                "project it on one side, or use compose"
            )
    return compose(a, b, max_size=max_size)
