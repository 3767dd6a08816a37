"""Each kind of SVM as a set-up of the one quadratic program.

`C` is a number, or one for each input (0 leaves it out). `options` are those of `train`.
"""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import scipy.sparse

from svm.budget import DEFAULT_MEMORY, require_memory
from svm.errors import InputError
from svm.program import Program
from svm.rows import CachedRows, Rows
from svm.training import Design, Solution, train
from svm.validation import check_column, check_number, check_parameters, check_targets


def problem_count(n_classes: int, multi_class: str = "ovr") -> int:
    return n_classes if multi_class == "ovr" and n_classes > 2 else n_classes * (n_classes - 1) // 2


def classify(
    design: Design,
    codes: np.ndarray,
    n_classes: int,
    *,
    C: Any = 1.0,
    multi_class: str = "ovr",
    **options: Any,
) -> Solution:
    """One problem for each class against the rest, or for each pair a < b with b positive.

    Two classes make one problem, positive for code 1.
    """
    check_parameters({"multi_class": multi_class})
    codes, bounds = check_column("y", codes, len(design)), _bounds(C, len(design))
    by_pairs = multi_class == "ovo" or n_classes == 2
    sides = list(combinations(range(n_classes), 2)) if by_pairs else []

    def program(number: int) -> Program:
        taking_part = np.isin(codes, sides[number]) if by_pairs else True
        index = np.flatnonzero(taking_part & (bounds > 0))
        sign = np.where(codes[index] == (sides[number][1] if by_pairs else number), 1.0, -1.0)
        reach = sign * bounds[index]
        return Program(index, -sign, np.minimum(reach, 0), np.maximum(reach, 0))

    return train(design, program, problem_count(n_classes, multi_class), **options)


def class_scores(raw: np.ndarray, n_classes: int, multi_class: str = "ovr") -> np.ndarray:
    """Decision values from raw scores: a vector for two classes, else a column for each class.

    In one-vs-one a class scores its worst duel, and the one with most votes is put first.
    """
    if n_classes == 2:
        return raw[:, 0]
    if multi_class == "ovr":
        return raw
    first, second = np.triu_indices(n_classes, 1)
    scores, votes = np.empty((2, len(raw), n_classes))
    for code in range(n_classes):
        duels = np.hstack([raw[:, second == code], -raw[:, first == code]])
        scores[:, code], votes[:, code] = duels.min(axis=1), (duels > 0).sum(axis=1)
    winners = np.where(votes == votes.max(axis=1, keepdims=True), scores, -np.inf).argmax(axis=1)
    # A class that wins every duel leads already. Where none does, the votes settle it.
    behind = np.flatnonzero(winners != scores.argmax(axis=1))
    scores[behind, winners[behind]] = np.nextafter(scores[behind].max(axis=1), np.inf)
    return scores


def predicted_codes(scores: np.ndarray) -> np.ndarray:
    return (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)


def regress(
    design: Design, y: Any, *, C: Any = 1.0, epsilon: float = 0.1, **options: Any
) -> Solution:
    """Regression that ignores errors up to `epsilon`."""
    check_parameters({"epsilon": epsilon})
    y, bounds = check_targets(y, len(design)), _bounds(C, len(design))
    index = np.flatnonzero(bounds)
    # The linear solver penalises its bias; centring makes that a pull towards the mean, not 0.
    mean = np.average(y, weights=bounds)
    y, bounds, zeros = y[index] - mean, bounds[index], np.zeros(len(index))
    if not isinstance(design, Rows):
        program = Program(index, -y, -bounds, bounds)
        options["epsilon"] = float(epsilon)
    else:  # one variable pulls each prediction up and another pulls it down
        linear = np.r_[epsilon - y, -epsilon - y]
        program = Program(np.tile(index, 2), linear, np.r_[zeros, -bounds], np.r_[bounds, zeros])
    solution = train(design, lambda _: program, **options)
    return replace(solution, intercept=solution.intercept + mean)


def enclose(design: Rows, *, nu: float = 0.5, weights: Any = 1.0, **options: Any) -> Solution:
    """The one-class SVM, scaled as in LIBSVM: 0 ≤ β ≤ weights and Σβ = nu · Σweights."""
    check_parameters({"nu": nu})
    upper, zeros = _bounds(weights, len(design)), np.zeros(len(design))
    start = np.clip(nu * upper.sum() - (np.cumsum(upper) - upper), 0, upper)
    program = Program(np.arange(len(design)), zeros, zeros, upper, start)
    return train(design, lambda _: program, **options)


def rank(
    design: Rows,
    y: Any,
    groups: Any = None,
    *,
    C: float = 1.0,
    memory: float = DEFAULT_MEMORY,
    **options: Any,
) -> Solution:
    """Score each input a margin above those of its group with a lower y.

    There is a variable for each such pair, so time grows with the square of their number.
    """
    check_number("C", C)
    order, starts, counts = ranked_below(y, groups, len(design))
    size = int(counts.sum())
    require_memory(f"ranking {size:,} pairs", 200 * (size + 1), memory)
    # Ranking has no bias, hence no constraint on Σβ. A last, unbounded variable takes up the
    # sum; it pairs an input with itself, and so has no other effect.
    better = np.r_[np.repeat(order, counts), 0]
    worse = np.r_[order[np.arange(size) + np.repeat(starts + counts - counts.cumsum(), counts)], 0]

    def pair_rows(pairs: np.ndarray) -> np.ndarray:
        ends, signs = np.c_[better[pairs], worse[pairs]], np.array([1.0, -1.0])
        differences = np.array([design.combine(pair, signs) for pair in ends])
        return differences.take(better, axis=1) - differences.take(worse, axis=1)

    diagonal = np.r_[design.diagonal[better[:-1]] + design.diagonal[worse[:-1]], 0.0]
    for row, stop, count in zip(order, counts.cumsum(), counts, strict=True):
        if count:
            own = slice(stop - count, stop)
            diagonal[own] -= design.combine(np.array([row]), np.array([2.0]))[worse[own]]
    ones = np.ones(size)
    bounds = np.r_[0 * ones, -np.inf], np.r_[C * ones, np.inf]
    program = Program(np.arange(size + 1), np.r_[-ones, 0.0], *bounds)
    paired = train(CachedRows(pair_rows, diagonal, memory), lambda _: program, **options)
    weights = np.zeros(len(design))
    real = paired.support < size
    np.add.at(weights, better[paired.support[real]], paired.dual_coef[0, real])
    np.subtract.at(weights, worse[paired.support[real]], paired.dual_coef[0, real])
    support = np.flatnonzero(weights)
    dual = scipy.sparse.csr_array(weights[None, support])
    return replace(paired, support=support, dual=dual, intercept=np.zeros(1))


def ranked_below(y: Any, groups: Any, n_samples: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`order`, `starts` and `counts`: input `order[k]` outranks `order[starts[k]:][:counts[k]]`."""
    levels = np.unique(check_targets(y, n_samples), return_inverse=True)[1]
    groups = np.zeros(n_samples) if groups is None else check_column("groups", groups, n_samples)
    keys = np.unique(groups, return_inverse=True)[1] * n_samples + levels
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.searchsorted(keys, keys - keys % n_samples)
    counts = np.searchsorted(keys, keys) - starts
    if not counts.any():
        raise InputError(
            f"no group among the {n_samples} sample(s) has two different values of y; "
            "expected at least one pair to rank"
        )
    return order, starts, counts


def _bounds(C: Any, n_samples: int) -> np.ndarray:
    if np.ndim(C) == 0:
        check_number("C", C)
        return np.full(n_samples, float(C))
    bounds = check_targets(C, n_samples, "C")
    if bounds.min() < 0 or not bounds.any():
        raise InputError(f"C must be at least 0 and somewhere above it, got {bounds.min()}")
    return bounds
