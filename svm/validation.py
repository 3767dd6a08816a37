"""Checks of parameters, labels and weights, whose errors give the value and what was expected."""

import math
import reprlib
from collections.abc import Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np
from joblib import cpu_count
from sklearn.utils.validation import column_or_1d, validate_data

from svm.budget import parse_size
from svm.errors import InputError, InputTypeError, Parameter


def check_number(
    name: str, value: Any, *, zero: bool = False, most: float = math.inf, whole: bool = False
) -> None:
    """Require a finite number above 0 (or 0 itself, with `zero`) and at most `most`."""
    expected = f" must be a {'whole' if whole else 'finite'} number "
    expected += ("of at least 0" if zero else "above 0") + (f" and at most {most}" * (most < 1e308))
    if isinstance(value, bool) or not isinstance(value, Integral if whole else Real):
        raise InputTypeError(Parameter(name), f"{expected}, got {value!r}")
    number = float(value)
    if not (math.isfinite(number) and 0 <= number <= most and (zero or number > 0)):
        raise InputError(Parameter(name), f"{expected}, got {value}")


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not np.isscalar(value) or value not in choices:
        raise InputError(
            Parameter(name), f" must be {' or '.join(map(repr, choices))}, got {value!r}"
        )


def check_parameters(parameters: Mapping[str, Any]) -> None:
    """Check those of an estimator's parameters that the solvers know, and ignore the rest."""
    choices = {
        "multi_class": ("ovr", "ovo"),
        "loss": ("hinge", "squared_hinge"),
        "probability": (False, True),
    }
    for name, value in parameters.items():
        if value is None and name in ("tol", "max_iter", "n_jobs"):
            continue
        if name == "memory":
            parse_size(value)
        elif name in ("C", "tol", "epsilon", "max_iter"):
            check_number(name, value, zero=name == "epsilon", whole=name == "max_iter")
        elif name == "nu":
            check_number(name, value, most=1)
        elif name == "n_jobs":
            thread_count(value)
        elif name in choices:
            check_choice(name, value, choices[name])


def thread_count(n_jobs: int | None) -> int:
    """None means one thread, -1 one for each core, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(
            Parameter("n_jobs"),
            f" must be a number of threads, or -1 for all cores, got {n_jobs!r}",
        )
    return max(1, cpu_count() + 1 + n_jobs) if n_jobs and n_jobs < 0 else int(n_jobs or 1)


def count_inputs(X: Any) -> int:
    """The length of a collection of inputs, which may not be empty."""
    if not isinstance(X, str | bytes | Mapping | Set):
        shape = getattr(X, "shape", None) or (len(X) if hasattr(X, "__len__") else 0,)
        if shape[0]:
            return shape[0]
    raise InputError(f"X must be a non-empty list or array of inputs, got {reprlib.repr(X)}")


def check_column(name: str, values: Any, n_samples: int) -> np.ndarray:
    """`values` as an array with one entry for each input, none of them missing."""
    if values is None:
        raise InputError(f"fitting requires {name} to be passed, but the target {name} is None")
    # Left to itself, NumPy would turn the NaN in ["a", nan] into the label "nan".
    listed = not hasattr(values, "__array__")
    column = np.asarray(values, dtype=object if listed else None)
    if column.shape[1:] == (1,) and name == "y":
        column = column_or_1d(column, warn=True)
    if column.shape != (n_samples,):
        found = f"shape {column.shape}" if column.ndim else reprlib.repr(values)
        raise InputError(f"{name} must hold one value for each of {n_samples} inputs, got {found}")
    if column.dtype == object:
        kinds = {type(value) for value in column}
        if not (all(issubclass(kind, str) for kind in kinds) or _numeric(kinds)):
            _refuse_mixture(name, column)
        if listed or _numeric(kinds):
            column = np.array(column.tolist())
    if column.dtype.kind == "f" and not np.isfinite(column).all():
        row = np.argmin(np.isfinite(column))
        raise InputError(f"{name}[{row}] is {column[row]}; expected no missing or infinite value")
    return column


def _numeric(kinds: set[type]) -> bool:
    return all(issubclass(kind, Real | np.bool_) for kind in kinds)


def _refuse_mixture(name: str, column: np.ndarray) -> None:
    text = any(isinstance(value, str) for value in column)
    for row, value in enumerate(column):
        if not (isinstance(value, str) if text else _numeric({type(value)})):
            raise InputError(
                f"{name}[{row}] is {value!r}; expected all text or all numbers, with none missing"
            )


def check_targets(y: Any, n_samples: int, name: str = "y") -> np.ndarray:
    """One finite float for each input."""
    column = check_column(name, y, n_samples)
    if column.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, got {column[:1].tolist()[0]!r}")
    return column.astype(np.float64)


def encode_labels(y: Any, n_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, of which there must be two or more, and each label's place among them."""
    column = check_column("y", y, n_samples)
    if column.dtype.kind in "fc" and (fractions := column[column != column.real.round()]).size:
        raise InputError(
            f"Unknown label type: continuous. Expected text or whole numbers, got {fractions[0]}; "
            "use a regressor to predict quantities"
        )
    classes, codes = np.unique(column, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes.tolist()}; expected at least two")
    return classes, codes


def sample_weights(sample_weight: Any, n_samples: int) -> np.ndarray:
    """One non-negative weight for each input; None gives ones."""
    if sample_weight is None:
        return np.ones(n_samples)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_samples, sample_weight)
    weights = check_targets(sample_weight, n_samples, "sample_weight")
    if weights.min() < 0:
        raise InputError(f"sample_weight[{weights.argmin()}] is {weights.min()}; expected >= 0")
    if not weights.any():
        raise InputError("every sample_weight is zero; expected at least one above zero")
    return weights


def weigh_classes(
    class_weight: Any, classes: np.ndarray, codes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """`weights` times the weight of each input's class."""
    labels = classes.tolist()
    if isinstance(class_weight, Mapping):
        for label, factor in class_weight.items():
            check_number(f"class_weight[{label!r}]", factor, zero=True)
        # A fold may lack a class, so a spare key is a mistake only if a class goes without.
        spare = [label for label in class_weight if label not in labels]
        if spare and any(label not in class_weight for label in labels):
            raise InputError(f"class_weight names {spare[0]!r}; expected {reprlib.repr(labels)}")
        weights = weights * np.array([class_weight.get(label, 1.0) for label in labels])[codes]
    elif isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(codes, weights, len(classes))
        share = totals.sum() / np.count_nonzero(totals)
        weights = weights * share / np.where(totals > 0, totals, 1.0)[codes]
    elif class_weight is not None:
        raise InputError(
            Parameter("class_weight"), f" must be None, 'balanced' or a dict, got {class_weight!r}"
        )
    weighted = classes[np.bincount(codes, weights, len(classes)) > 0].tolist()
    if len(weighted) < 2:
        raise InputError(f"only the classes {weighted} have a weight above zero; expected two")
    return weights


def check_finite_gram(matrix: np.ndarray) -> None:
    with np.errstate(all="ignore"):
        sums = matrix @ np.ones(matrix.shape[1])  # one pass at the speed of memory, and no copy
    for row in np.flatnonzero(~np.isfinite(sums)):
        column = np.argmin(np.isfinite(matrix[row]))
        if not np.isfinite(matrix[row, column]):
            raise InputError(
                f"the Gram matrix holds {matrix[row, column]} at row {row}, column {column}; "
                "expected finite values, with no NaN or inf"
            )


def check_column_names(estimator: Any, X: Any, *, reset: bool) -> None:
    """Remember the names of a data frame's columns, or refuse others. Any other X has none."""
    if reset:
        vars(estimator).pop("feature_names_in_", None)
    is_named = hasattr(X, "__array__") and {type(n) for n in getattr(X, "columns", ())} == {str}
    if is_named and (reset or hasattr(estimator, "feature_names_in_")):
        try:
            validate_data(estimator, X, reset=reset, skip_check_array=True)
        except ValueError as error:
            raise InputError(str(error)) from None
