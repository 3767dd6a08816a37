"""The commands that describe things: `rk draw`, `rk info` and `rk kernels`."""

import click

import wfst

from ..bundles import Bundle, Command, Option, OutputFile, Values, given, refuse
from ..data_options import lattice_options, lattice_settings
from ..report import json_option, print_facts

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
    Option(
        "--token-type",
        type=click.Choice(["byte", "utf8"]),
        help="Read numbered labels as text: UTF-8 bytes, as Pynini's are, or code points.",
    ),
)


def _reading_options(machine: Values, lattice: Values) -> Values:
    """The keywords of `machine_files.read_machine`."""
    settings = lattice_settings(None, lattice)
    return given(machine | {"acceptor": settings.pop("acceptor", None), "lattice": settings})


@click.command(cls=Command, bundles=[machine_options, lattice_options])
@click.argument("source", metavar="FILE|SPEC")
@click.option(
    "-o",
    "--output",
    type=OutputFile(),
    default="-",
    help="A .svg, .png, .pdf or .dot file.  [default: DOT source on standard output]",
)
@click.option("--alphabet", metavar="LETTERS", help="Spell wildcards out, as over ab or dna.")
@click.option("--composed", is_flag=True, help="Draw T∘T⁻¹ in place of T.")
@click.option("--arc-posteriors", is_flag=True, help="Show these in place of the weights.")
@click.option(
    "--max-arcs", type=click.IntRange(1), metavar="N", help="Draw only the N nearest the start."
)
@click.option("--title", help="[default: a kernel's SPEC]")
def draw(
    source: str,
    output: str,
    alphabet: str | None,
    composed: bool,
    arc_posteriors: bool,
    max_arcs: int | None,
    title: str | None,
    machine: Values,
    lattice: Values,
) -> None:
    """Draw a machine, a lattice or a kernel's transducer.

    The kernel is a SPEC or a saved model.
    """
    from ...inputs.alphabets import resolve_alphabet
    from ...storage.machine_files import read_machine
    from ...storage.model_kinds import is_model
    from ..inspection import is_file_name, kernel_machine

    if is_file_name(source) and not is_model(source):
        fst, caption = read_machine(source, **_reading_options(machine, lattice)), None
    else:
        refuse([*machine, *lattice], "is only for a machine file")
        fst, caption = kernel_machine(source, composed=composed)
    if alphabet is not None:
        fst = fst.expand(resolve_alphabet(alphabet).letters)
    if composed:
        fst = wfst.compose(fst, fst.inverse(), keep_pairs=True)
    options = {
        "title": (caption if title is None else title) or None,
        "arc_values": wfst.arc_posteriors(fst) if arc_posteriors else None,
        "max_arcs": max_arcs,
    }
    if output == "-":
        click.echo(fst.to_dot(**options), nl=False)
    else:
        fst.draw(output, **options)


@click.command(cls=Command, bundles=[machine_options, lattice_options])
@click.argument("file")
@json_option
def info(file: str, as_json: bool, machine: Values, lattice: Values) -> None:
    """Describe a machine, lattice, archive or model FILE."""
    from ...storage.model_kinds import is_model
    from ..inspection import file_facts, model_facts

    if is_model(file):
        refuse([*machine, *lattice], "is not for a model")
        print_facts(model_facts(file), as_json=as_json)
    else:
        print_facts(file_facts(file, **_reading_options(machine, lattice)), as_json=as_json)


@click.command()
@click.argument("name", required=False)
def kernels(name: str | None) -> None:
    """List the kernels that --kernel takes, or explain one."""
    from ..catalogue import catalogue_text, kernel_text

    click.echo(catalogue_text() if name is None else kernel_text(name))
