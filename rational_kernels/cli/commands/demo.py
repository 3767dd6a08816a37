"""`rk demo`"""

import sys
from pathlib import Path

import click

from ..report import print_table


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
    from ...explanation.files import show
    from ...explanation.linear_model import top_features
    from ...storage.spec import format_spec
    from .. import demo as experiment

    click.echo(
        f"Simulated DNA: random sequences of {experiment.LENGTH} bases, half of them with the "
        f"motif {experiment.MOTIF} planted\n(a dot is any base). Training on "
        f"{experiment.N_TRAIN:,} and testing on {experiment.N_TEST:,} others. The first run also "
        "compiles.\n"
    )
    trials = experiment.compare_kernels(seed)
    rows = [
        [format_spec(t.kernel), t.counts, f"{t.accuracy:.3f}", f"{t.roc_auc:.3f}"] for t in trials
    ]
    print_table([["--kernel", "counts", "accuracy", "ROC AUC"], *rows], indent="  ")
    gappy = trials[-1].kernel
    picture = experiment.draw_transducer(gappy, output)
    click.echo(
        f"\nOnly the last kernel sees both halves of the motif at once. It is T∘T⁻¹ for a "
        f"transducer T of\n{gappy.transducer.num_states} states, drawn in {picture}."
    )
    model = trials[-1].model
    ((feature, _),) = top_features(model, 1)["motif"]
    explanations, found = experiment.locate_motif(model, seed)
    click.echo(
        f"\nIts model's strongest feature is {feature}. In {found} of {len(explanations)} new "
        "sequences with the\nmotif, the stretch that adds most to the score is the motif. "
        "The first:\n"
    )
    show(explanations[0], sys.stdout)
    click.echo("\nOn your own labelled file (CSV, TSV, FASTA, ...): rk evaluate FILE")
