"""`rk explain`"""

import itertools

import click

from ..bundles import Command, Values, output_options, refuse
from ..data_options import lattice_options, layout_options, stream_for
from ..model_options import load_model, run_options


@click.command(cls=Command)
@click.argument("model_file", metavar="MODEL")
@click.argument("data", nargs=-1)
@output_options(
    ["text", "html", "tsv", "csv", "jsonl"],
    "An .html, .txt, .tsv, .csv, .jsonl, .png, .svg or .pdf file.",
)
@click.option("--label", help="The class to explain.  [default: the positive or predicted one]")
@click.option("--id", "ids", metavar="ID", multiple=True, help="Only the record with this id.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N records.")
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    default=10,
    help="Features listed for each class.  [default: 10]",
)
@layout_options
@lattice_options
@run_options
def explain(
    model_file: str,
    data: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    label: str | None,
    ids: tuple[str, ...],
    limit: int | None,
    top: int,
    layout: Values,
    lattice: Values,
    run: Values,
) -> None:
    """Show what each position of DATA adds to its score.

    Without DATA, list the model's strongest features for each class. An HTML page shows both.
    """
    from ...explanation import files
    from ...explanation.linear_model import sides_of, top_features
    from ..explaining import chosen_label, explained

    path = None if output == "-" else output
    kind = output_format or files.format_of(path)
    model = load_model(model_file, run)
    chosen = chosen_label(model, label)
    if not data:
        refuse(["ids", "limit", *layout, *lattice], "needs DATA")
        listed = top_features(model, top)
        if label is not None:
            listed = {chosen: listed[sides_of(model, chosen)[0].label]}
        files.write_features(listed, path, kind)
        return
    if kind != "html":
        refuse(["top"], "is for an HTML page, or for a model without DATA")
    results = explained(model, stream_for(model, data, layout, lattice), chosen, ids, limit)
    first = list(itertools.islice(results, 1))  # so that unusable data prints no header
    features = top_features(model, top) if kind == "html" else None
    files.write_named(itertools.chain(first, results), path, kind, features)
