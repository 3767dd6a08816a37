"""All that code built on `svm` may use beyond its public names and `svm.errors`.

It is for the packages of this distribution, and promises nothing to others.
"""

from svm.budget import LANES, cache_capacity, parse_size
from svm.calibration import probabilities
from svm.linear import SparseFeatures
from svm.operator import SEARCH_BYTES, Operator
from svm.problems import class_scores, predicted_codes, problem_count
from svm.rows import CachedRows, GramMatrix
from svm.supervised import Classifier, Regressor
from svm.tasks import Task
from svm.training import Design, Solution, training_scores
from svm.validation import (
    check_column,
    check_column_names,
    check_finite_gram,
    check_parameters,
    check_targets,
    encode_labels,
    thread_count,
)

__all__ = [
    "LANES", "SEARCH_BYTES", "CachedRows", "Classifier", "Design", "GramMatrix", "Operator",
    "Regressor", "Solution", "SparseFeatures", "Task", "cache_capacity", "check_column",
    "check_column_names", "check_finite_gram", "check_parameters", "check_targets", "class_scores",
    "encode_labels", "parse_size", "predicted_codes", "probabilities", "problem_count",
    "thread_count", "training_scores",
]  # fmt: skip
