"""Checks that algorithms make on the machines they are given."""

from ..errors import InputError, InputTypeError
from ..fst import Fst
from ..semiring import Semiring


def common_semiring(what: str, *machines: Fst) -> Semiring:
    """The one semiring of `machines`, each checked to be a machine."""
    for machine in machines:
        if not isinstance(machine, Fst):
            hint = "; use Fst.from_string" if isinstance(machine, str | list | tuple) else ""
            raise InputTypeError(f"{what} takes an Fst, not a {type(machine).__name__}{hint}")
    semiring = machines[0]._semiring
    for machine in machines:
        if machine._semiring is not semiring and machine._semiring != semiring:
            raise InputError(
                f"{what} needs one semiring, but got {semiring.name} and "
                f"{machine._semiring.name}; convert one machine with to_semiring or map_weights"
            )
    return semiring


def check_alphabet_free_sum(what: str, semiring: Semiring) -> None:
    """Refuse a sum over all the symbols of a wildcard, unless their number makes no difference."""
    if not semiring.idempotent:
        raise InputError(
            f"{what} would sum over every symbol that a wildcard stands for, which in the "
            f"{semiring.name} semiring depends on the alphabet; call fst.expand(alphabet) first"
        )
