"""`rk predict`"""

import itertools

import click

from ..bundles import Command, Values, output_options, refuse
from ..data_options import lattice_options, layout_options, stream_for
from ..model_options import load_model, run_options


@click.command(cls=Command)
@click.argument("model_file", metavar="MODEL")
@click.argument("data", nargs=-1, required=True)
@output_options(["tsv", "csv", "jsonl"])
@click.option("--top", type=click.IntRange(1), metavar="K", help="The K best labels of each row.")
@click.option(
    "--reject-below",
    type=float,
    metavar="SCORE",
    help="Leave the label empty where it scores less; `rk evaluate` lists thresholds.",
)
@layout_options
@lattice_options
@run_options
def predict(
    model_file: str,
    data: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    top: int | None,
    reject_below: float | None,
    layout: Values,
    lattice: Values,
    run: Values,
) -> None:
    """Print the id, label and score of each row of DATA.

    DATA may be - for standard input, and of any size: it is read in pieces.
    """
    from ...datasets.output import open_rows
    from ..predictions import PredictionTable

    model = load_model(model_file, run)
    table = PredictionTable(model, top, reject_below)
    if table.classes is None:
        refuse(["top", "reject_below"], "is not for a regression model")
    pieces = stream_for(model, data, layout, lattice)
    results = (table.rows(piece.inputs, piece.ids) for piece in pieces)
    first = next(results, iter(()))  # so that unusable data prints no header
    with open_rows(output, table.columns, format=output_format) as writer:
        for rows in itertools.chain([first], results):
            writer.write(rows)
