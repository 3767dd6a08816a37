"""`rk draw`"""

import click

from ..bundles import Command, OutputFile, Values, refuse
from ..data_options import lattice_options
from ..machine_options import machine_options, reading_options


@click.command(cls=Command)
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
@machine_options
@lattice_options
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
    import wfst

    from ...inputs.alphabets import resolve_alphabet
    from ...storage.machine_files import read_machine
    from ..inspection import is_file_name, is_model, kernel_machine

    if is_file_name(source) and not is_model(source):
        fst, caption = read_machine(source, **reading_options(machine, lattice)), None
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
