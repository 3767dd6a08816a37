"""A trained model seen as weights on features, and which of them belong to a class."""

import itertools
import sys
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..engine import tabled
from ..engine.engine import Weights
from ..engine.features.space import FeatureTable
from ..kernels.sequence import SequenceKernel
from ..learning.estimators import SequenceClassifier, SequenceEstimator
from ..learning.feature_map import FeatureMap
from ..learning.predictors import FeatureWeights, SupportExpansion
from ..learning.training import tabulated
from ..runtime.checks import check_int
from ..runtime.errors import InputError, InputTypeError, Parameter
from ..runtime.run import Run


class Side(NamedTuple):
    """One of the model's two-sided problems, signed so that higher favours `label`."""

    problem: int
    sign: float
    label: Any  # None in regression
    against: Any  # None for all other classes


def check_model(model: Any) -> None:
    if not isinstance(model, SequenceEstimator):
        hint = "; pass its best_estimator_" if hasattr(model, "best_estimator_") else ""
        raise InputTypeError(
            "model must be a SequenceClassifier or a SequenceRegressor, got "
            f"{type(model).__name__}{hint}"
        )
    check_is_fitted(model)


def classes_of(model: SequenceEstimator) -> list[Any]:
    """Empty for a regressor."""
    return model.classes_.tolist() if isinstance(model, SequenceClassifier) else []


def term_weights(model: SequenceEstimator) -> tuple[FeatureMap, list[Weights]]:
    """The terms of the kernel, and the weights of each. Support vectors are summed if need be."""
    predictor, kernel, run = model._predictor, model.kernel_, model._run()
    if isinstance(predictor, SupportExpansion) and kernel._leaves() is None:
        predictor = tabulated(predictor, kernel, run)
    if isinstance(predictor, FeatureWeights):
        return FeatureMap(kernel, explicit=False), predictor.tables
    features = FeatureMap(kernel)
    if model.solver_ == "linear":  # whose models can always be explained, whatever the budget
        run = replace(run, memory=sys.maxsize)
    return features, features.weights(predictor.support, slice(None), predictor.coefficients, run)


def by_feature(leaf: SequenceKernel, weights: Weights, run: Run) -> FeatureTable:
    """Features × problems, however the model holds them."""
    if isinstance(weights, FeatureTable):
        return weights
    return tabled.features(leaf._engine.formula, weights, run)


def sides_of(model: SequenceEstimator, label: Any) -> list[Side]:
    """The problems that a class takes part in: one, or in one-vs-one a pair with each other.

    With two classes, no label means the second, as in `decision_function`.
    """
    if not isinstance(model, SequenceClassifier):
        if label is not None:
            raise InputError(f"a regression model has no classes, but the label {label!r} is given")
        return [Side(0, 1.0, None, None)]
    classes = classes_of(model)
    if label is None and len(classes) == 2:
        label = classes[1]
    if label not in classes:
        listed = ", ".join(f"{name!r:.40}" for name in classes[:12]) + ", ..." * (len(classes) > 12)
        raise InputError(
            Parameter("label"), f" must be one of the classes {listed}, got {label!r:.40}"
        )
    code = classes.index(label)
    if model.multi_class_ == "ovr" and len(classes) > 2:
        return [Side(code, 1.0, classes[code], None)]
    pairs = enumerate(itertools.combinations(range(len(classes)), 2))
    return [
        Side(problem, 1.0 if code == high else -1.0, classes[code], classes[low + high - code])
        for problem, (low, high) in pairs
        if code in (low, high)
    ]


def top_features(model: SequenceEstimator, n: int = 20) -> dict[Any, list[tuple[str, float]]]:
    """For each class, the features that favour it most.

    Args:
        model: A fitted `SequenceClassifier` or `SequenceRegressor`. Its kernel must have explicit
            features, as for `explain`. Those of `LsGkm` are whole windows.
        n: The most features to list for a class.

    Returns:
        For each class, (feature, weight) pairs, strongest first. A regressor has the keys "higher"
        and "lower". Every weight is positive, and is the model's coefficient on the feature's value
        after rescaling, IDF and normalisation. One-vs-one takes the mean over a class's pairs.

    Example:
        >>> import rational_kernels as rk
        >>> words = rk.NGram(1, tokens="words")
        >>> model = rk.SequenceClassifier(words).fit(["good film", "bad film"], ["pos", "neg"])
        >>> for label, [(feature, weight)] in rk.top_features(model, 1).items():
        ...     print(label, feature, round(weight, 1))
        neg bad 0.7
        pos good 0.7
    """
    check_model(model)
    n = check_int("n", n, 1, 10**9)
    (features, held), run = term_weights(model), model._run()
    tables = [_listing(leaf, own, run) for leaf, own in zip(features.leaves, held, strict=True)]
    groups = {label: sides_of(model, label) for label in classes_of(model)} or {
        name: [Side(0, sign, None, None)] for name, sign in (("higher", 1.0), ("lower", -1.0))
    }
    strongest = {}
    for label, sides in groups.items():
        found: list[tuple[str, float]] = []
        for leaf, (space, table) in enumerate(tables):
            weights = np.mean([s.sign * table.column(s.problem) for s in sides], axis=0)
            columns = _largest(weights, n)
            names = features.names(leaf, space, columns.tolist())
            found += zip(names, weights[columns].tolist(), strict=True)
        strongest[label] = sorted(found, key=lambda pair: -pair[1])[:n]
    return strongest


def _listing(leaf: SequenceKernel, weights: Weights, run: Run) -> tuple[Any, Any]:
    """What names the features, and what gives a column of their weights."""
    if isinstance(weights, FeatureTable) or leaf._writes_features:
        table = by_feature(leaf, weights, run)
        return table.space, table
    scores = tabled.window_scores(leaf._engine.formula, weights, run)
    return scores, scores


def _largest(weights: np.ndarray, n: int) -> np.ndarray:
    """Where the n largest positive weights are. Ties go to the earlier feature."""
    least = np.partition(weights, -n)[-n] if n < len(weights) else 0.0
    candidates = np.flatnonzero((weights > 0) & (weights >= least))
    return candidates[np.argsort(-weights[candidates], kind="stable")[:n]]
