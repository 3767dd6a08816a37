"""`rk train`"""

import click

from .. import console
from ..bundles import Command, OutputFile, Values, given
from ..data_options import (
    division_options,
    label_options,
    lattice_options,
    lattice_settings,
    layout_options,
    read_labelled,
    refuse_idle_lattice_options,
    remembered,
)
from ..model_options import (
    kernel_options,
    make_model,
    make_tuning,
    parse_kernel,
    run_options,
    settle_kernel,
    svm_options,
    tuning_options,
)


@click.command(cls=Command)
@click.argument("data", nargs=-1)
@click.option(
    "-o", "--output", type=OutputFile(stdout=False), required=True, help="The model to write."
)
@click.option("--probability", is_flag=True, help="Calibrate, so that predict gives probabilities.")
@kernel_options
@svm_options
@tuning_options
@division_options
@label_options
@layout_options
@lattice_options
@run_options
def train(
    data: tuple[str, ...],
    output: str,
    probability: bool,
    kernel: Values,
    svm: Values,
    tuning: Values,
    division: Values,
    labelling: Values,
    layout: Values,
    lattice: Values,
    run: Values,
) -> None:
    """Train a model on labelled DATA and save it."""
    from ...evaluation import protocols
    from ...evaluation.examples import Examples
    from ...evaluation.splits import named_split

    parsed = parse_kernel(kernel)
    dataset = read_labelled(data, layout, labelling, lattice_settings(None, lattice), **division)
    refuse_idle_lattice_options(dataset)
    examples = Examples.of(named_split(dataset, "train") if dataset.splits else dataset)
    chosen = settle_kernel(parsed, kernel, examples.x)
    model = make_model(chosen, examples, svm | {"probability": probability or None}, run)
    model = protocols.train(model, examples, make_tuning(model, examples, tuning, svm))
    model.metadata_ |= remembered(dataset) | given({"positive_label": svm["positive_label"]})
    model.save(output)
    console.say(
        f"wrote {output}: {len(model.support_):,} of {len(examples):,} rows are support vectors"
    )
