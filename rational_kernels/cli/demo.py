"""The experiment behind `rk demo`: contiguous against gappy kernels on simulated DNA."""

import re
import sys
from pathlib import Path

import click
import numpy as np

import rational_kernels as rk

from ..evaluation.examples import Examples
from ..evaluation.protocols import evaluate_trained, train
from ..explanation.files import rendered
from ..inputs.collection import Inputs
from ..kernels.factored import CatalogueKernel
from ..runtime.errors import warn
from ..storage.spec import format_spec
from .report import print_table

MOTIF = "TGA....CCT"  # a dot is any base
LENGTH, N_TRAIN, N_TEST, N_EXPLAINED = 50, 1000, 500, 100


def simulate(count: int, rng: np.random.Generator) -> Examples:
    """Uniformly random DNA, with the motif planted somewhere in every other sequence."""
    bases = rng.choice(list("ACGT"), (count, LENGTH))
    planted = np.arange(0, count, 2)
    starts = rng.integers(LENGTH - len(MOTIF) + 1, size=len(planted))
    for offset, base in enumerate(MOTIF):
        if base != ".":
            bases[planted, starts + offset] = base
    labels = np.where(np.arange(count) % 2, "background", "motif")
    return Examples(Inputs(["".join(row) for row in bases]), labels)


def locate_motif(model: rk.SequenceClassifier, seed: int = 0) -> tuple[list[rk.Explanation], int]:
    """Explain new sequences that hold the motif. Also counts those in which the window that
    contributes most is the motif."""
    sequences = simulate(2 * N_EXPLAINED, np.random.default_rng([seed, 1])).x[::2]
    explanations, found = rk.explain(model, sequences, label="motif"), 0
    for explanation in explanations:
        start = np.convolve(explanation.contributions, np.ones(len(MOTIF)), "valid").argmax()
        found += re.match(MOTIF, explanation.input[start:]) is not None
    return explanations, found


def draw_transducer(kernel: CatalogueKernel, path: Path) -> Path:
    """Draw T, or write its DOT source where Graphviz cannot render it. Returns the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        kernel.transducer.draw(path)
    except FileNotFoundError as error:
        warn(str(error))
        path = path.with_suffix(".dot")
        kernel.transducer.draw(path)
    return path


def present(output: Path, seed: int) -> None:
    """Carry out the experiment, print what it found and draw the best kernel in `output`."""
    click.echo(
        f"Simulated DNA: random sequences of {LENGTH} bases, half of them with the "
        f"motif {MOTIF} planted\n(a dot is any base). Training on {N_TRAIN:,} and testing on "
        f"{N_TEST:,} others. The first run also compiles.\n"
    )
    rng, gappy = np.random.default_rng(seed), rk.GappyPair(3, 4)
    training, test = simulate(N_TRAIN, rng), simulate(N_TEST, rng)
    rows = [["--kernel", "counts", "accuracy", "ROC AUC"]]
    for kernel, counts in (
        (rk.NGram(3), "stretches of 3 bases"),
        (rk.NGram(6), "stretches of 6 bases"),
        (gappy, "two stretches of 3, up to 4 apart"),  # last, since its model is explained below
    ):
        model = train(rk.SequenceClassifier(kernel), training)
        report = evaluate_trained(model, test).report()
        figures = (f"{report[name]:.3f}" for name in ("accuracy", "roc_auc"))
        rows.append([format_spec(kernel), counts, *figures])
    print_table(rows, indent="  ")
    picture = draw_transducer(gappy, output)
    click.echo(
        f"\nOnly the last kernel sees both halves of the motif at once. It is T∘T⁻¹ for a "
        f"transducer T of\n{gappy.transducer.num_states} states, drawn in {picture}."
    )
    ((feature, _),) = rk.top_features(model, 1)["motif"]
    explanations, found = locate_motif(model, seed)
    click.echo(
        f"\nIts model's strongest feature is {feature}. In {found} of {len(explanations)} new "
        "sequences with the\nmotif, the stretch that adds most to the score is the motif. "
        "The first:\n"
    )
    print(rendered(explanations[0], sys.stdout))
    click.echo("On your own labelled file (CSV, TSV, FASTA, ...): rk evaluate FILE")
