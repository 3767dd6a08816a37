"""Machine and lattice files, read with options that were typed as text."""

from collections.abc import Iterator, Mapping
from typing import Any

from wfst import Fst, read_archive, read_lattices
from wfst.errors import Parameter
from wfst.formats.interface import describe, pick
from wfst.interface import BUILT_IN

from ..runtime.checks import check_choice
from ..runtime.errors import InputError

READING_OPTIONS = ("semiring", "key", "acceptor", "symbols", "output_symbols", "token_type")


def read_machines(
    path: str, semiring: str | None = None, lattice: Mapping[str, Any] | None = None, **options: Any
) -> Iterator[tuple[str, Fst]]:
    """Each (key, machine) of any file. With `lattice` settings, any file is read as lattices."""
    if semiring is not None:
        check_choice("semiring", semiring.lower(), list(BUILT_IN))
    chosen = None if semiring is None else BUILT_IN[semiring.lower()]
    if not lattice:
        return read_archive(path, chosen, **options)
    if "token_type" in options:
        raise InputError(Parameter("token_type"), " is for machines, not for lattice settings")
    settings = {"words": options.get("output_symbols") or options.get("symbols"), **lattice}
    entries = read_lattices(path, acceptor=options.get("acceptor"), **settings)
    return ((key, fst.to_semiring(chosen or fst.semiring)) for key, fst in entries)


def read_machine(path: str, key: str | None = None, **options: Any) -> Fst:
    return pick(read_machines(path, **options), key, path, "read_archive")


def read_kernel_machine(path: str, acceptor: str | None = None, **options: str) -> Fst:
    """The machine of a SPEC's path=. Weighted AT&T text must come with its semiring."""
    if acceptor is not None:
        check_choice("acceptor", acceptor.lower(), ("true", "false"))
    is_acceptor = None if acceptor is None else acceptor.lower() == "true"
    if "semiring" not in options and describe(path, acceptor=is_acceptor).needs_semiring:
        raise InputError(
            f"{path} is AT&T text with weights, where 0.5 may be a weight or a cost; add "
            "semiring=real, semiring=log or semiring=tropical"
        )
    return read_machine(path, acceptor=is_acceptor, **options)
