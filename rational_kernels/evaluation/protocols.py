"""Training with optional tuning, and the ways to evaluate: on a test set, or by folds."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ..kernels.base import Kernel
from ..runtime.errors import InputError, Parameter, warn
from ..storage import lsgkm_files
from ..storage.spec import format_specs
from .examples import Examples
from .held_out import HeldOut, try_all
from .leakage import count_fold_leaks, count_leaks
from .metrics import measure, metrics_for, rejection_curve
from .outcome import Outcome, class_names, model_scores
from .splits import Split, make_folds
from .tuning import Tuning, tune


class Evaluation(NamedTuple):
    """The outcome on the `tested` examples, and facts about how it was reached."""

    tested: Examples
    outcome: Outcome
    kernel: Kernel
    n_train: int | None
    facts: dict[str, Any]

    def report(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        outcome = self.outcome
        report = {"n_train": self.n_train, "n_test": len(self.tested), **self.facts}
        if outcome.classes is None:
            return report | measure(outcome)
        report["classes"] = outcome.classes.tolist()
        if outcome.positive is not None:
            report["positive_label"] = outcome.positive
        return report | measure(outcome) | {"rejection": rejection_curve(outcome)}


def train(model: Any, examples: Examples, tuning: Tuning | None = None) -> Any:
    """A trained copy of `model`, which must have a kernel."""
    model, notes = clone(model), dict[str, Any](n_train=len(examples))
    if tuning is not None:
        everything = Split(np.arange(len(examples)), np.arange(0))
        (choice,) = tune(model, examples, tuning, [everything])
        model.set_params(kernel=choice.kernel, C=choice.C)
        notes["tuned"] = [choice.summary()]
    model.fit(examples.x, examples.y)
    model.metadata_.update(notes)
    return model


def settings_of(model: Any) -> dict[str, Any]:
    """What a trained model is, for a report."""
    given = model.kernel_ if model.kernel is None else model.kernel
    facts = {"kernel": format_specs(given), "C": model.C, "solver": model.solver_}
    if model.solver_ == lsgkm_files.SOLVER:  # its file does not say
        del facts["C"]
    for part in model.kernel_._walk():
        if hasattr(part, "weights_"):
            facts["kernel_weights"] = [float(weight) for weight in part.weights_]
    return facts | {key: model.metadata_[key] for key in ["tuned"] if key in model.metadata_}


def evaluate_trained(model: Any, test: Examples, positive_label: str | None = None) -> Evaluation:
    classes = class_names(model)
    _check_labels(classes, test)
    outcome = Outcome(test.y, model_scores(model, test.x), classes, positive_label)
    n_train = model.metadata_.get("n_train")
    return Evaluation(test, outcome, model.kernel_, n_train, settings_of(model))


def evaluate_on_test(
    model: Any,
    training: Examples,
    test: Examples,
    *,
    tuning: Tuning | None = None,
    positive_label: str | None = None,
) -> Evaluation:
    _check_labels(training.classes, test)  # before the long work
    leaks = count_leaks(model.kernel, training.x, test.x)
    evaluation = evaluate_trained(train(model, training, tuning), test, positive_label)
    return evaluation._replace(facts=evaluation.facts | {"n_test_in_train": leaks})


def cross_validate(
    model: Any,
    examples: Examples,
    *,
    folds: int = 5,
    seed: int = 0,
    tuning: Tuning | None = None,
    positive_label: str | None = None,
) -> Evaluation:
    """Each row is scored by a model that never saw it, and the metrics pool all the rows."""
    splits, classes = make_folds(examples, folds, seed), examples.classes
    facts: dict[str, Any] = {"folds": len(splits)}
    leaks = count_fold_leaks(model.kernel, examples.x, splits)
    if tuning is None:
        facts |= {"kernel": format_specs(model.kernel), "C": model.C}
        trials = [partial(HeldOut.scores, split=split, C=model.C) for split in splits]
        parts: list[Any] = [*try_all(trials, model, [model.kernel], examples, "Cross-validating")]
    else:
        choices = tune(model, examples, tuning, splits)
        facts["tuned"] = [choice.summary() for choice in choices]
        parts = [choice.scores for choice in choices]
    name, metric = next(iter(metrics_for(classes).items()))
    facts[f"fold_{name}"] = [
        metric(Outcome(examples.y[split.test], scores, classes))
        for split, scores in zip(splits, parts, strict=True)
    ]
    order = np.argsort(np.concatenate([split.test for split in splits]))
    outcome = Outcome(examples.y, np.concatenate(parts)[order], classes, positive_label)
    kernel = model.kernel._normalized_for_training() if model.normalize else model.kernel
    return Evaluation(examples, outcome, kernel, len(examples), facts | {"n_test_in_train": leaks})


def _check_labels(classes: np.ndarray | None, test: Examples) -> None:
    if classes is None:
        return
    unseen = test.y[~np.isin(test.y, classes)].tolist()
    if len(unseen) == len(test):
        raise InputError(
            f"no test label, such as {unseen[0]!r:.40}, is among the training labels "
            f"{classes.tolist()!r:.100}; check ",
            Parameter("label_column"),
        )
    if unseen:
        warn(
            f"{len(unseen):,} test inputs have a label that training lacks, such as "
            f"{unseen[0]!r:.40}; they count as errors"
        )
