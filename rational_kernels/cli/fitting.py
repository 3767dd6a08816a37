"""What `rk train` and `rk evaluate` do with their bundles of options."""

from collections.abc import Sequence
from typing import Any

import rational_kernels as rk

from ..evaluation import protocols
from ..evaluation.examples import Examples
from ..evaluation.grid import make_grid
from ..evaluation.outcome import positive_code
from ..evaluation.splits import named_split
from ..evaluation.tuning import Tuning
from .bundles import Values, given, refuse
from .catalogue import parse_kernel, settle_kernel
from .data_options import layout_for, read_data, refuse_idle_lattice_options
from .model_options import load_model


def train_new(data: Sequence[str], options: Values, probability: bool) -> Any:
    """A trained model, whose metadata says how to read new data like the training data."""
    parsed, dataset = parse_kernel(options["kernel"]), read_data(data, options)
    refuse_idle_lattice_options(options, dataset)
    examples = Examples.of(named_split(dataset, "train"))
    model = _make_model(parsed, examples, options, probability=probability or None)
    model = protocols.train(model, examples, _make_tuning(model, examples, options))
    notes = {"input_column": dataset.input_column, "lattice": dataset.lattice}
    model.metadata_ |= given(notes | {"positive_label": options["svm"]["positive_label"]})
    return model


def evaluate_new(data: Sequence[str], options: Values) -> protocols.Evaluation:
    parsed = parse_kernel(options["kernel"])
    training, test = _read_parts(data, options)
    refuse_idle_lattice_options(options, training, test)
    examples = Examples.of(training)
    model = _make_model(parsed, examples, options)
    tuning, positive = _make_tuning(model, examples, options), options["svm"]["positive_label"]
    choices = {"tuning": tuning, "positive_label": positive}
    if test is not None:
        return protocols.evaluate_on_test(model, examples, Examples.of(test), **choices)
    folds, seed = options["testing"]["folds"], options["tuning"]["seed"]
    return protocols.cross_validate(model, examples, folds=folds, seed=seed, **choices)


def evaluate_saved(path: str, data: Sequence[str], options: Values) -> protocols.Evaluation:
    unused = {name for bundle in ("kernel", "svm", "tuning", "testing") for name in options[bundle]}
    reason = "cannot be combined with --model, which is tested on DATA"
    refuse({*unused, "groups"} - {"positive_label"}, reason)
    model = load_model(path, options["run"])
    task = "classification" if hasattr(model, "classes_") else "regression"
    if options["labelling"]["task"] != task:
        refuse(["task"], f"does not match the model, which is for {task}")
    notes, labelling = model.metadata_, options["labelling"] | {"task": task}
    reading = options | {"layout": layout_for(model, data, options), "labelling": labelling}
    test = named_split(read_data(data, reading, notes.get("lattice")), "test")
    positive = options["svm"]["positive_label"] or notes.get("positive_label")
    return protocols.evaluate_trained(model, Examples.of(test), positive)


def _read_parts(data: Sequence[str], options: Values) -> tuple[rk.Dataset, rk.Dataset | None]:
    """The data to train on, and the data to test on unless folds are to be used."""
    testing, labelling = options["testing"], options["labelling"]
    has_test = any((testing["test"], testing["test_positive"], testing["test_negative"]))
    if has_test:
        refuse(["folds", "split_column"], "cannot be combined with a test file")
    else:
        refuse(["test_labels"], "needs --test")
    if options["division"]["split_column"]:
        refuse(["folds"], "cannot be combined with --split-column")
    if labelling["labels"] and not testing["test_labels"]:
        refuse(["test"], "needs --test-labels, since the labels of DATA come from --labels")
    dataset = read_data(data, options)
    if dataset.splits:
        return named_split(dataset, "train"), named_split(dataset, "test")
    if not has_test:
        return dataset, None
    own = {name: testing[f"test_{name}"] for name in ("labels", "positive", "negative")}
    reading: Values = options | {"labelling": labelling | own, "division": {}}
    return dataset, read_data(testing["test"], reading, dataset.lattice)


def _make_model(parsed: rk.Kernel | None, examples: Examples, options: Values, **more: Any) -> Any:
    """The untrained model that the options describe."""
    kernel = settle_kernel(parsed, options["kernel"], examples.x)
    settings = given(options["svm"] | options["run"] | more)
    settings["normalize"] = not settings.pop("no_normalize")
    if (classes := examples.classes) is None:
        refuse(["class_weight", "positive_label", "probability"], "is not for --task regression")
        return rk.SequenceRegressor(kernel, **settings)
    refuse(["epsilon"], "needs --task regression")
    examples.check_classes()
    positive_code(classes, settings.pop("positive_label", None))  # refuses an unknown one
    return rk.SequenceClassifier(kernel, **settings)


def _make_tuning(model: Any, examples: Examples, options: Values) -> Tuning | None:
    tuning, svm = options["tuning"], options["svm"]

    def fit(kernel: rk.Kernel) -> None:
        kernel._fit(examples.x, examples.y, model._run())

    if not (tuning["tune"] or tuning["grid"]):
        refuse(["metric"], "needs --tune or --grid")
        return None
    grid = make_grid(model.kernel, tuning["grid"], svm["C"], fit)
    return Tuning(grid, tuning["metric"], tuning["seed"], svm["positive_label"])
