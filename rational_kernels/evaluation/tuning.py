"""Choosing the kernel's parameters and C by cross-validation inside the training rows."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..datasets.records import log
from ..kernels.base import Kernel
from ..runtime.errors import InputError, Parameter
from ..storage.spec import format_specs
from .examples import Examples
from .grid import Grid
from .held_out import HeldOut, try_all
from .metrics import metrics_for
from .outcome import Outcome
from .splits import Split, make_folds, most_folds

INNER_FOLDS = 3


class Tuning(NamedTuple):
    """`metric` defaults to RMSE or accuracy, which is balanced if the class weights are."""

    grid: Grid
    metric: str | None = None
    seed: int = 0
    positive_label: str | None = None


class Choice(NamedTuple):
    kernel: Kernel
    C: float
    metric: str
    value: float | None  # of the metric, on the inner folds
    merit: tuple[float, ...]  # larger is better
    scores: np.ndarray | None = None  # of the split's test rows, if it has any

    def summary(self) -> dict[str, Any]:
        return {"kernel": format_specs(self.kernel), "C": self.C, self.metric: self.value}

    def __str__(self) -> str:
        value = "undefined" if self.value is None else f"{self.value:.4f}"
        return f"{' + '.join(format_specs(self.kernel))} with C={self.C:g}: {self.metric} {value}"


def tune(model: Any, examples: Examples, tuning: Tuning, splits: Sequence[Split]) -> list[Choice]:
    """The best setting for each split, judged on its training rows alone.

    Kernels are the outer loop, so that one Gram matrix is in memory at a time and serves all
    splits, their inner folds and every C.
    """
    metric = _metric(model, examples, tuning.metric)
    trials = [
        partial(_try, split, _inner_folds(examples, split.train, tuning.seed), tuning, metric)
        for split in splits
    ]
    best: dict[int, Choice] = {}
    choices = try_all(trials, model, tuning.grid.kernels, examples, "Tuning")
    for place, choice in enumerate(choices):
        number = place % len(splits)
        if len(splits) == 1:
            log.info("tried %s", choice)
        if number not in best or choice.merit > best[number].merit:
            best[number] = choice
    for number, choice in best.items():
        log.info("%schose %s", f"fold {number + 1} " * (len(splits) > 1), choice)
    return list(best.values())


def _try(
    split: Split, folds: list[Split], tuning: Tuning, metric: str, held_out: HeldOut
) -> Choice:
    """The best C for one kernel and one split."""
    examples, costs = held_out.examples, tuning.grid.costs
    # Folds are the outer loop, so that a fold's design serves every C.
    scores = np.concatenate([[held_out.scores(fold, C) for C in costs] for fold in folds], axis=1)
    truth, classes = np.concatenate([examples.y[fold.test] for fold in folds]), examples.classes
    choices = [
        _judge(held_out.kernel, C, metric, Outcome(truth, own, classes, tuning.positive_label))
        for C, own in zip(costs, scores, strict=True)
    ]
    choice = max(choices, key=lambda choice: choice.merit)
    return choice._replace(scores=held_out.scores(split, choice.C) if len(split.test) else None)


def _metric(model: Any, examples: Examples, asked: str | None) -> str:
    known = list(metrics_for(examples.classes))
    if asked is None:
        return "balanced_accuracy" if getattr(model, "class_weight", None) else known[0]
    if asked not in known:
        expected = f"for this data it can be {', '.join(known)}"
        raise InputError(Parameter("metric"), f" is {asked!r:.40}; {expected}")
    return asked


def _inner_folds(examples: Examples, rows: np.ndarray, seed: int) -> list[Split]:
    part = examples[rows]
    folds = make_folds(part, max(2, min(INNER_FOLDS, most_folds(part))), seed)
    return [Split(rows[fold.train], rows[fold.test]) for fold in folds]


def _judge(kernel: Kernel, C: float, metric: str, outcome: Outcome) -> Choice:
    metrics = metrics_for(outcome.classes)
    value = metrics[metric](outcome)
    merit = -math.inf if value is None else -value if metric == "rmse" else value
    # With a rare class many settings tie on accuracy, and only the ranking tells them apart.
    tie_break = metrics["roc_auc"](outcome) if "roc_auc" in metrics else None
    return Choice(kernel, C, metric, value, (merit, tie_break or 0.0))
