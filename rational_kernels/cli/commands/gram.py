"""`rk gram`"""

import click

from ..bundles import Command, OutputFile, Values, given, refuse
from ..data_options import (
    label_options,
    lattice_options,
    lattice_settings,
    layout_options,
    read_data,
    refuse_idle_lattice_options,
)
from ..model_options import kernel_options, parse_kernel, run_options, settle_kernel


@click.command(cls=Command)
@click.argument("data", nargs=-1)
@click.option(
    "--against",
    metavar="DATA",
    multiple=True,
    help="The inputs of the columns, such as the training set.  [default: DATA]",
)
@click.option("--against-labels", metavar="FILE", help="Like --labels, for --against.")
@click.option("--normalize", is_flag=True, help="Make K(x, x) = 1.")
@click.option("-o", "--output", type=OutputFile(), default="-", help="[default: standard output]")
@click.option(
    "--output-format",
    type=click.Choice(["npy", "tsv", "libsvm"]),
    help="[default: by the output's suffix, or tsv]",
)
@kernel_options
@label_options
@layout_options
@lattice_options
@run_options
def gram(
    data: tuple[str, ...],
    against: tuple[str, ...],
    against_labels: str | None,
    normalize: bool,
    output: str,
    output_format: str | None,
    kernel: Values,
    labelling: Values,
    layout: Values,
    lattice: Values,
    run: Values,
) -> None:
    """Write a kernel's Gram matrix, with a row for each input of DATA."""
    from ...inputs.collection import Inputs
    from ...runtime.run import Run
    from ...storage.gram_files import gram_format, write_gram

    parsed, format = parse_kernel(kernel), gram_format(output, output_format)
    settings, columns = Run.of(**given(run)), None
    if against:
        own = {"labels": against_labels, "positive": (), "negative": ()}
        columns = read_data(against, layout, labelling | own, lattice_settings(None, lattice))
    else:
        refuse(["against_labels"], "needs --against")
    rows = read_data(
        data,
        layout,
        labelling,
        lattice_settings(None if columns is None else columns.lattice, lattice),
    )
    refuse_idle_lattice_options(rows, columns)
    chosen = settle_kernel(parsed, kernel, Inputs((columns or rows).inputs))
    write_gram(
        chosen.normalized() if normalize else chosen, rows, columns, output, format, settings
    )
