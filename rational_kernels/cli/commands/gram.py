"""`rk gram`"""

import click

from ..bundles import Command, Values, given, output_options, refuse
from ..data_options import read_data, reading_options, refuse_idle_lattice_options
from ..model_options import kernel_options, run_options


@click.command(cls=Command, bundles=[kernel_options, *reading_options, run_options])
@click.argument("data", nargs=-1)
@click.option(
    "--against",
    metavar="DATA",
    multiple=True,
    help="The inputs of the columns, such as the training set.  [default: DATA]",
)
@click.option("--against-labels", metavar="FILE", help="Like --labels, for --against.")
@click.option("--normalize", is_flag=True, help="Make K(x, x) = 1.")
@output_options(["npy", "tsv", "libsvm"])
def gram(
    data: tuple[str, ...],
    against: tuple[str, ...],
    against_labels: str | None,
    normalize: bool,
    output: str,
    output_format: str | None,
    kernel: Values,
    **options: Values,
) -> None:
    """Write a kernel's Gram matrix, with a row for each input of DATA."""
    from ...inputs.collection import Inputs
    from ...runtime.run import Run
    from ...storage.gram_files import gram_format, write_gram
    from ..catalogue import parse_kernel, settle_kernel

    parsed, format = parse_kernel(kernel), gram_format(output, output_format)
    run, columns = Run.of(**given(options["run"])), None
    if against:
        own = options["labelling"] | {"labels": against_labels, "positive": (), "negative": ()}
        columns = read_data(against, options | {"labelling": own}, labelled=False)
    else:
        refuse(["against_labels"], "needs --against")
    rows = read_data(data, options, None if columns is None else columns.lattice, labelled=False)
    refuse_idle_lattice_options(options, rows, columns)
    chosen = settle_kernel(parsed, kernel, Inputs((columns or rows).inputs))
    write_gram(chosen.normalized() if normalize else chosen, rows, columns, output, format, run)
