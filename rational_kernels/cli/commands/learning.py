"""The commands that learn from labelled data: `rk train`, `rk evaluate` and `rk demo`."""

from pathlib import Path

import click

from .. import console
from ..bundles import Bundle, Command, Option, OutputFile, Values, given
from ..data_options import division_options, reading_options
from ..model_options import kernel_options, run_options, svm_options, tuning_options
from ..report import json_option, print_facts

_SHARED = kernel_options, svm_options, tuning_options, division_options, *reading_options

test_options = Bundle(
    "testing",
    "Dividing data",
    Option("--folds", type=click.IntRange(2), metavar="N", default=5, help="[default: 5]"),
    Option("--test", metavar="DATA", multiple=True, help="Test on this, in place of folds."),
    Option("--test-labels", metavar="FILE", help="Like --labels, for --test."),
    Option("--test-positive", metavar="FILE", multiple=True, help="Test inputs labelled 1."),
    Option("--test-negative", metavar="FILE", multiple=True, help="Test inputs labelled 0."),
)


@click.command(cls=Command, bundles=[*_SHARED, run_options])
@click.argument("data", nargs=-1)
@click.option(
    "-o", "--output", type=OutputFile(stdout=False), required=True, help="The model to write."
)
@click.option("--probability", is_flag=True, help="Calibrate, so that predict gives probabilities.")
def train(data: tuple[str, ...], output: str, probability: bool, **options: Values) -> None:
    """Train a model on labelled DATA and save it."""
    from ..fitting import train_new

    model = train_new(data, options, probability)
    model.save(output)
    share = f"{len(model.support_):,} of {model.metadata_['n_train']:,}"
    console.say(f"wrote {output}: {share} rows are support vectors")


@click.command(cls=Command, bundles=[test_options, *_SHARED, run_options])
@click.argument("data", nargs=-1)
@click.option("--model", "saved", metavar="MODEL", help="Test this saved model on DATA.")
@json_option
@click.option("--plot", type=OutputFile(), help="Draw the results, as .png, .svg or .pdf.")
def evaluate(
    data: tuple[str, ...], saved: str | None, as_json: bool, plot: str | None, **options: Values
) -> None:
    """Measure how well a kernel predicts the labels of DATA.

    By default this cross-validates. With --test or --split-column it trains once and tests on the
    rows held out.
    """
    from ...evaluation.figure import check_figure_path, save_figure
    from ..fitting import evaluate_new, evaluate_saved

    if plot:
        check_figure_path(plot)
    evaluation = evaluate_saved(saved, data, options) if saved else evaluate_new(data, options)
    print_facts(evaluation.report(), as_json=as_json)
    if plot:
        save_figure(evaluation, plot, **given(options["run"]))


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="output/demo.svg",
    show_default=True,
    help="Where to draw the transducer.",
)
@click.option(
    "--seed", type=click.IntRange(0), metavar="N", default=0, help="Seeds the simulation."
)
def demo(output: Path, seed: int) -> None:
    """Find a gapped motif in simulated DNA. Needs no files."""
    from ..demo import present

    present(output, seed)
