"""`rk train`"""

from typing import Any

import click

from .. import console
from ..bundles import Command, OutputFile, given
from ..data_options import lattice_settings, read_labelled, refuse_idle_lattice_options, remembered
from ..model_options import make_model, make_tuning, parse_kernel, training_options


@click.command(cls=Command)
@click.argument("data", nargs=-1)
@click.option(
    "-o", "--output", type=OutputFile(stdout=False), required=True, help="The model to write."
)
@click.option("--probability", is_flag=True, help="Calibrate, so that predict gives probabilities.")
@training_options
def train(data: tuple[str, ...], output: str, probability: bool, **options: Any) -> None:
    """Train a model on labelled DATA and save it."""
    from ...evaluation import protocols
    from ...evaluation.examples import Examples
    from ...evaluation.splits import named_split

    svm, layout, labelling = options["svm"], options["layout"], options["labelling"]
    parsed, lattice = parse_kernel(options["kernel"]), lattice_settings(None, options["lattice"])
    dataset = read_labelled(data, layout, labelling, lattice, **options["division"])
    refuse_idle_lattice_options(dataset)
    examples = Examples.of(named_split(dataset, "train") if dataset.splits else dataset)
    model = make_model(parsed, examples, options, probability=probability or None)
    model = protocols.train(model, examples, make_tuning(model, examples, options["tuning"], svm))
    model.metadata_ |= remembered(dataset) | given({"positive_label": svm["positive_label"]})
    model.save(output)
    console.say(
        f"wrote {output}: {len(model.support_):,} of {len(examples):,} rows are support vectors"
    )
