"""Probabilities whose largest is always that of the predicted class.

A class whose score trails the winner's by g gets the logit −slope·g^power, with one slope for
each class. A calibration is the plain list [power, slope of class 0, slope of class 1, ...].
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from svm.problems import class_scores, classify, predicted_codes
from svm.training import Design, Progress, training_scores

FOLDS = 5


def held_out_scores(
    design: Design,
    codes: np.ndarray,
    n_classes: int,
    *,
    C: Any = 1.0,
    multi_class: str = "ovr",
    progress: Progress | None = None,
    **options: Any,
) -> np.ndarray:
    """Each input's decision values from a model trained without it, in fixed stratified folds."""
    bounds = np.broadcast_to(C, len(codes))
    shuffled = np.random.default_rng(0).permutation(len(codes))
    folds = np.empty(len(codes), dtype=int)
    folds[np.lexsort((shuffled, codes, bounds > 0))] = np.arange(len(codes)) % FOLDS
    scores = np.empty((len(codes),) if n_classes == 2 else (len(codes), n_classes))
    options["progress"] = progress and (lambda done: progress(done / FOLDS))
    for fold in range(FOLDS):
        held = folds == fold
        # A bound of 0 leaves an input out, so no fold copies the design.
        model = classify(
            design, codes, n_classes, C=bounds * ~held, multi_class=multi_class, **options
        )
        scores[held] = class_scores(training_scores(design, model)[held], n_classes, multi_class)
    return scores


def calibrate(scores: np.ndarray, codes: np.ndarray, weights: Any = None) -> list[float]:
    """The calibration under which held-out `scores` make the true `codes` likeliest."""
    gaps = _gaps(scores)
    log_gaps = np.log(np.where(gaps > 0, gaps, 1.0))
    weights = np.ones(len(codes)) if weights is None else weights / weights[weights > 0].mean()
    # As in Platt's method, slightly soft targets keep the slopes finite on separable data.
    doubt = 2 / (np.count_nonzero(weights) + 2)
    targets = np.full(gaps.shape, doubt / gaps.shape[1])
    targets[np.arange(len(codes)), codes] += 1 - doubt

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        power, slopes = np.exp(logs[0]), np.exp(logs[1:])
        logits = -slopes * gaps**power
        log_p = log_softmax(logits, axis=1)
        pull = weights[:, None] * (np.exp(log_p) - targets) * logits
        # A prior draws the power to 1 and the slopes together, for the sake of rare classes.
        offsets = np.r_[logs[0], logs[1:] - logs[1:].mean()]
        value = 2 * offsets @ offsets - weights @ (targets * log_p).sum(axis=1)
        return value, 4 * offsets + np.r_[power * (pull * log_gaps).sum(), pull.sum(axis=0)]

    bounds = [(-2.0, 2.0)] + [(-15.0, 15.0)] * gaps.shape[1]
    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds)
    return np.exp(best.x).tolist()


def probabilities(scores: np.ndarray, calibration: Sequence[float]) -> np.ndarray:
    """One column for each class, from decision values."""
    penalties = np.asarray(calibration[1:]) * _gaps(scores) ** calibration[0]
    penalties += 1e-12  # rounding must not let another class draw level with the winner
    penalties[np.arange(len(scores)), predicted_codes(scores)] = 0
    return softmax(-penalties, axis=1)


def _gaps(scores: np.ndarray) -> np.ndarray:
    columns = np.c_[np.zeros(len(scores)), scores] if scores.ndim == 1 else scores
    return columns.max(axis=1, keepdims=True) - columns
