"""`rk export`"""

import click

from .. import console
from ..bundles import Command, OutputFile
from ..model_options import load_model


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
    import wfst

    from ...explanation.automaton import how_to_score, to_automaton, with_unknown
    from ..explaining import chosen_label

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
