"""`rk evaluate`"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..bundles import Bundle, Command, Option, OutputFile, Values, given, refuse
from ..data_options import (
    division_options,
    label_options,
    lattice_options,
    lattice_settings,
    layout_for,
    layout_options,
    read_labelled,
    refuse_idle_lattice_options,
)
from ..model_options import (
    kernel_options,
    load_model,
    make_model,
    make_tuning,
    parse_kernel,
    run_options,
    settle_kernel,
    svm_options,
    tuning_options,
)
from ..report import json_option, print_facts

if TYPE_CHECKING:
    from ...datasets.dataset import Dataset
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
@division_options
@kernel_options
@svm_options
@tuning_options
@label_options
@layout_options
@lattice_options
@run_options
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
    kernel = settle_kernel(parsed, options["kernel"], examples.x)
    protocol: Callable[..., Evaluation] = (
        partial(protocols.cross_validate, folds=options["testing"]["folds"], seed=tuning["seed"])
        if test is None
        else partial(protocols.evaluate_on_test, test=Examples.of(test))
    )
    model = make_model(kernel, examples, svm, options["run"])
    return protocol(
        model,
        examples,
        tuning=make_tuning(model, examples, tuning, svm),
        positive_label=svm["positive_label"],
    )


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

    unused = {
        *options["kernel"],
        *options["svm"],
        *options["tuning"],
        *options["testing"],
        "groups",
    }
    refuse(unused - {"positive_label"}, "cannot be combined with --model, which is tested on DATA")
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
