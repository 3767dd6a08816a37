"""`rk evaluate`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ...datasets.dataset import Dataset
from ..bundles import Bundle, Command, Option, OutputFile, Values, given, refuse
from ..data_options import lattice_settings, layout_for, read_labelled, refuse_idle_lattice_options
from ..model_options import load_model, make_model, make_tuning, parse_kernel, training_options
from ..report import json_option, print_facts

if TYPE_CHECKING:
    from ...evaluation.protocols import Evaluation

test_options = Bundle(
    "testing",
    "Dividing data",
    Option("--folds", type=click.IntRange(2), metavar="N", default=5, help="[default: 5]"),
    Option("--test", metavar="DATA", multiple=True, help="Test on this, in place of folds."),
    Option("--test-labels", metavar="FILE", help="Like --labels, for --test."),
    Option("--test-positive", metavar="FILE", multiple=True, help="Test inputs labelled 1."),
    Option("--test-negative", metavar="FILE", multiple=True, help="Test inputs labelled 0."),
)


@click.command(cls=Command)
@click.argument("data", nargs=-1)
@click.option("--model", "model_file", metavar="MODEL", help="Test this saved model on DATA.")
@json_option
@click.option("--plot", type=OutputFile(), help="Draw the results, as .png, .svg or .pdf.")
@test_options
@training_options
def evaluate(model_file: str | None, as_json: bool, plot: str | None, **options: Any) -> None:
    """Measure how well a kernel predicts the labels of DATA.

    By default this cross-validates. With --test or --split-column it trains once and tests on the
    rows held out.
    """
    from ...evaluation.figure import check_figure_path, save_figure

    if plot:
        check_figure_path(plot)
    evaluation = _of_saved(model_file, options) if model_file else _of_new(options)
    print_facts(evaluation.report(), as_json=as_json)
    if plot:
        save_figure(evaluation, plot, **given(options["run"]))


def _of_new(options: Values) -> Evaluation:
    from ...evaluation import protocols
    from ...evaluation.examples import Examples

    svm, tuning = options["svm"], options["tuning"]
    parsed = parse_kernel(options["kernel"])
    training, test = _read_parts(options)
    refuse_idle_lattice_options(training, test)
    examples = Examples.of(training)
    model = make_model(parsed, examples, options)
    choices = {
        "tuning": make_tuning(model, examples, tuning, svm),
        "positive_label": svm["positive_label"],
    }
    if test is not None:
        return protocols.evaluate_on_test(model, examples, Examples.of(test), **choices)
    folds = options["testing"]["folds"]
    return protocols.cross_validate(model, examples, folds=folds, seed=tuning["seed"], **choices)


def _read_parts(options: Values) -> tuple[Dataset, Dataset | None]:
    from ...evaluation.splits import named_split

    testing, layout, labelling = options["testing"], options["layout"], options["labelling"]
    test_labelling = {name: testing[f"test_{name}"] for name in ("labels", "positive", "negative")}
    has_test = any((testing["test"], testing["test_positive"], testing["test_negative"]))
    if has_test:
        refuse(["folds", "split_column"], "cannot be combined with a test file")
    else:
        refuse(["test_labels"], "needs --test")
    if options["division"]["split_column"]:
        refuse(["folds"], "cannot be combined with --split-column")
    if labelling["labels"] and not testing["test_labels"]:
        refuse(["test"], "needs --test-labels, since the labels of DATA come from --labels")
    lattice = lattice_settings(None, options["lattice"])
    data = read_labelled(options["data"], layout, labelling, lattice, **options["division"])
    if data.splits:
        return named_split(data, "train"), named_split(data, "test")
    if not has_test:
        return data, None
    lattice = lattice_settings(data.lattice, options["lattice"])
    return data, read_labelled(testing["test"], layout, labelling | test_labelling, lattice)


def _of_saved(path: str, options: Values) -> Evaluation:
    from ...evaluation.examples import Examples
    from ...evaluation.protocols import evaluate_trained
    from ...evaluation.splits import named_split

    unused = {name for bundle in ("kernel", "svm", "tuning", "testing") for name in options[bundle]}
    reason = "cannot be combined with --model, which is tested on DATA"
    refuse({*unused, "groups"} - {"positive_label"}, reason)
    model = load_model(path, options["run"])
    task = "classification" if hasattr(model, "classes_") else "regression"
    if options["labelling"]["task"] != task:
        refuse(["task"], f"does not match the model, which is for {task}")
    notes = model.metadata_
    dataset = read_labelled(
        options["data"],
        layout_for(model, options["data"], options["layout"], options["lattice"]),
        options["labelling"] | {"task": task},
        lattice_settings(notes.get("lattice"), options["lattice"]),
        **options["division"],
    )
    test = Examples.of(named_split(dataset, "test") if dataset.splits else dataset)
    return evaluate_trained(
        model, test, options["svm"]["positive_label"] or notes.get("positive_label")
    )
