"""`rk variants`"""

import click

from ...datasets.reader import read_dataset
from ..bundles import Command, Values, output_options
from ..data_options import layout_for, layout_options
from ..model_options import load_model, run_options


@click.command(cls=Command)
@click.argument("model_file", metavar="MODEL")
@click.argument("ref")
@click.argument("alt")
@output_options(["tsv", "csv", "jsonl"])
@click.option("--label", help="The class to score.  [default: the positive one of two, or all]")
@layout_options
@run_options
def variants(
    model_file: str,
    ref: str,
    alt: str,
    output: str | None,
    output_format: str | None,
    label: str | None,
    layout: Values,
    run: Values,
) -> None:
    """Score sequence variants as alt − ref.

    REF and ALT are files of whole sequences, such as FASTA, so insertions and deletions count too.
    Records are paired by id if both files have the same ids, and otherwise in order. A positive
    alt_minus_ref means that the variant favours the class in the label column.
    """
    from ...explanation.files import write_table
    from ...explanation.variants import VARIANT_COLUMNS, variant_rows
    from ..explaining import chosen_label

    model = load_model(model_file, run)
    before, after = (read_dataset(p, **layout_for(model, [p], layout, {})) for p in (ref, alt))
    rows = variant_rows(model, before, after, chosen_label(model, label))
    write_table(None if output == "-" else output, VARIANT_COLUMNS, rows, output_format)
