"""The options that say how to read a machine file."""

from .bundles import Bundle, Option, Values, given
from .data_options import lattice_settings

machine_options = Bundle(
    "machine",
    "Reading machines",
    Option("--key", metavar="KEY", help="Which machine of an archive."),
    Option(
        "--semiring",
        metavar="NAME",
        help="real, log, tropical, boolean or max_times.  [default: the file's, or tropical]",
    ),
    Option("--symbols", metavar="FILE", help="A symbol table for both sides."),
    Option("--output-symbols", metavar="FILE", help="A symbol table for the output side."),
)


def reading_options(machine: Values, lattice: Values) -> Values:
    """The keywords of `machine_files.read_machine`."""
    settings = lattice_settings(None, lattice)
    return given(machine | {"acceptor": settings.pop("acceptor", None), "lattice": settings})
