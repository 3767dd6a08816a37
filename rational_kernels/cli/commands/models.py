"""The commands that use a saved model: `rk predict`, `explain`, `variants` and `export`."""

import itertools

import click

import rational_kernels as rk
import wfst

from .. import console
from ..bundles import Command, OutputFile, Values, output_options, refuse
from ..data_options import lattice_options, layout_for, layout_options, stream_for
from ..model_options import chosen_label, load_model, run_options


@click.command(cls=Command, bundles=[layout_options, lattice_options, run_options])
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
def predict(
    model_file: str,
    data: tuple[str, ...],
    output: str,
    output_format: str | None,
    top: int | None,
    reject_below: float | None,
    **options: Values,
) -> None:
    """Print the id, label and score of each row of DATA.

    DATA may be - for standard input, and of any size: it is read in pieces.
    """
    from ...datasets.output import open_rows
    from ..predictions import PredictionTable

    model = load_model(model_file, options["run"])
    table = PredictionTable(model, top, reject_below)
    if table.classes is None:
        refuse(["top", "reject_below"], "is not for a regression model")
    pieces = stream_for(model, data, options)
    results = (table.rows(piece.inputs, piece.ids) for piece in pieces)
    first = next(results, iter(()))  # so that unusable data prints no header
    with open_rows(output, table.columns, format=output_format) as writer:
        for rows in itertools.chain([first], results):
            writer.write(rows)


@click.command(cls=Command, bundles=[layout_options, lattice_options, run_options])
@click.argument("model_file", metavar="MODEL")
@click.argument("data", nargs=-1)
@output_options(
    ["text", "html", "tsv", "csv", "jsonl"],
    "An .html, .txt, .tsv, .csv, .jsonl, .png, .svg or .pdf file.",
    default="text",
)
@click.option("--label", help="The class to explain.  [default: the positive or predicted one]")
@click.option("--id", "ids", metavar="ID", multiple=True, help="Only the record with this id.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N records.")
@click.option(
    "--top",
    type=click.IntRange(1, 10**9),
    metavar="N",
    default=10,
    help="Features listed for each class.  [default: 10]",
)
def explain(
    model_file: str,
    data: tuple[str, ...],
    output: str,
    output_format: str | None,
    label: str | None,
    ids: tuple[str, ...],
    limit: int | None,
    top: int,
    **options: Values,
) -> None:
    """Show what each position of DATA adds to its score.

    Without DATA, list the model's strongest features for each class. An HTML page shows both.
    """
    from ...explanation import files
    from ...explanation.linear_model import sides_of
    from ..predictions import explained

    path = None if output == "-" else output
    kind = output_format or files.format_of(path)
    model = load_model(model_file, options["run"])
    chosen = chosen_label(model, label)
    if not data:
        refuse(["ids", "limit", *options["layout"], *options["lattice"]], "needs DATA")
        listed = rk.top_features(model, top)
        if label is not None:
            listed = {chosen: listed[sides_of(model, chosen)[0].label]}
        files.write_features(listed, path, kind)
        return
    if kind != "html":
        refuse(["top"], "is for an HTML page, or for a model without DATA")
    results = explained(model, stream_for(model, data, options), chosen, ids, limit)
    first = list(itertools.islice(results, 1))  # so that unusable data prints no header
    features = rk.top_features(model, top) if kind == "html" else None
    files.write_named(itertools.chain(first, results), path, kind, features)


@click.command(cls=Command, bundles=[layout_options, run_options])
@click.argument("model_file", metavar="MODEL")
@click.argument("ref")
@click.argument("alt")
@output_options(["tsv", "csv", "jsonl"])
@click.option("--label", help="The class to score.  [default: the positive one of two, or all]")
def variants(
    model_file: str,
    ref: str,
    alt: str,
    output: str,
    output_format: str | None,
    label: str | None,
    **options: Values,
) -> None:
    """Score sequence variants as alt − ref.

    REF and ALT are files of whole sequences, such as FASTA, so insertions and deletions count too.
    Records are paired by id if both files have the same ids, and otherwise in order. A positive
    alt_minus_ref means that the variant favours the class in the label column.
    """
    from ...explanation.files import write_table
    from ...explanation.variants import VARIANT_COLUMNS, variant_rows

    model = load_model(model_file, options["run"])
    before, after = (rk.read_dataset(p, **layout_for(model, [p], options)) for p in (ref, alt))
    rows = variant_rows(model, before, after, chosen_label(model, label))
    write_table(None if output == "-" else output, VARIANT_COLUMNS, rows, output_format)


@click.command(cls=Command)
@click.argument("model_file", metavar="MODEL")
@click.option(
    "-o", "--output", type=OutputFile(), required=True, help="A .wfst or AT&T .txt file, or .gz."
)
@click.option("--label", help="The class to score.  [default: the positive one of two]")
@click.option(
    "--unknown",
    metavar="SYMBOL",
    help="Spell wildcards out, as AT&T text needs, with SYMBOL for all that the model lacks.",
)
@click.option("--save-symbols", type=OutputFile(), help="The symbol table for AT&T text.")
def export(
    model_file: str, output: str, label: str | None, unknown: str | None, save_symbols: str | None
) -> None:
    """Write a model as a weighted automaton.

    Its total weight on x, over the real numbers, is the score less the bias, times √K(x, x) if the
    model is normalised.
    """
    from ...explanation.automaton import how_to_score, to_automaton, with_unknown

    model = load_model(model_file, {})
    chosen = chosen_label(model, label)
    automaton = to_automaton(model, label=chosen)
    if unknown is not None:
        automaton = with_unknown(automaton, unknown)
    elif automaton.has_wildcards and not output.lower().removesuffix(".gz").endswith(".wfst"):
        raise click.UsageError(
            f"only a .wfst file holds wildcards, unlike {output!r}; for AT&T text, name a symbol "
            "to stand for unseen ones, as in --unknown '<unk>'"
        )
    wfst.write(automaton, output, save_symbols=save_symbols)
    console.say(f"wrote {output}: {automaton.num_states:,} states, {automaton.num_arcs:,} arcs")
    console.say(how_to_score(model, chosen))
