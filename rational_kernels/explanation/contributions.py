"""Splitting decision values among the positions of the inputs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svm.interface import class_scores, predicted_codes
from wfst import Fst

from ..engine.engine import Weights
from ..engine.features.space import FeatureTable
from ..engine.windows.counts import WindowCounts
from ..inputs.collection import Inputs, as_inputs
from ..kernels.factored import FactoredKernel
from ..learning.estimators import SequenceClassifier, SequenceEstimator
from ..runtime import progress
from ..runtime.errors import InputError
from ..runtime.run import Run
from .linear_model import Side, by_feature, check_model, classes_of, sides_of, term_weights
from .positions import Positions, token_spans
from .result import Explanation
from .sharing import Sharing
from .windows import shares_by_place, window_shares


def explain(model: SequenceEstimator, X: Any, *, label: Any = None) -> list[Explanation]:
    """For each input, what each position adds to its decision value.

    Each feature's term is shared among the paths that write it, by weight, and each path's share
    equally among the positions that it copies or recognises. Time is about proportional to the
    features of the inputs.

    Args:
        model: A fitted `SequenceClassifier` or `SequenceRegressor`. Its kernel must have explicit
            features: one T∘T⁻¹, or sums, multiples and normalisations of them. A kernel that counts
            the mismatches in a window, as `LsGkm` does unless `t` is 3 or 5, will do for strings.
        X: A list of texts, token lists or acyclic lattices.
        label: The class whose score is explained. By default, the second of two classes, as in
            `decision_function`, and the predicted one of more.

    Returns:
        An `Explanation` for each input.

    Example:
        >>> import rational_kernels as rk
        >>> words = rk.NGram(1, tokens="words")
        >>> model = rk.SequenceClassifier(words).fit(["good film", "bad film"], ["pos", "neg"])
        >>> (explanation,) = rk.explain(model, ["good not bad"])
        >>> explanation.label, explanation.symbols
        ('pos', ['good', 'not', 'bad'])
        >>> explanation.contributions.round(1).tolist()
        [0.4, 0.0, -0.4]
    """
    check_model(model)
    (features, tables), x, run = term_weights(model), as_inputs(X), model._run()
    named = None if label is None else sides_of(model, label)
    if not len(x):
        return []
    raw = model._raw_scores(x)
    sides = _closest_sides(model, raw, named)
    leaves = zip(features.leaves, tables, strict=True)
    terms = [_leaf_terms(leaf, table, x, sides, run) for leaf, table in leaves]
    splits = {leaf.tokens for leaf in features.leaves}
    tokens = splits.pop() if len(splits) == 1 else "chars"
    scales, explanations = features.scales(x, run).T, []
    with progress.task("Explaining", len(x)) as advance:
        for item, side, scores, scale, *parts in zip(x, sides, raw, scales, *terms, strict=True):
            shares, remainders = zip(*parts, strict=True)
            factors = side.sign * scale
            symbols, spans, contributions = _by_symbol(item, tokens, factors @ np.stack(shares))
            explanations.append(
                Explanation(
                    input=item,
                    symbols=symbols,
                    spans=spans,
                    contributions=contributions + 0.0,  # no negative zeros
                    remainder=float(factors @ remainders) + 0.0,
                    bias=float(side.sign * model.intercept_[side.problem]),
                    score=float(side.sign * scores[side.problem]),
                    label=side.label,
                    against=side.against,
                )
            )
            advance(1)
    return explanations


def _closest_sides(
    model: SequenceEstimator, raw: np.ndarray, named: list[Side] | None
) -> list[Side]:
    """The problem that sets each input's score: in one-vs-one, its class's lowest-scoring pair."""
    classes = classes_of(model)
    if named is None and isinstance(model, SequenceClassifier) and len(classes) > 2:
        scores = class_scores(raw, len(classes), model.multi_class_)
        codes = predicted_codes(scores).tolist()
        by_code = {code: sides_of(model, classes[code]) for code in set(codes)}
        choices = [by_code[code] for code in codes]
    else:
        choices = [named or sides_of(model, None)] * len(raw)
    return [
        sides[np.argmin([side.sign * row[side.problem] for side in sides])]
        for sides, row in zip(choices, raw, strict=True)
    ]


def _leaf_terms(
    leaf: Any, weights: Weights, x: Inputs, sides: list[Side], run: Run
) -> Iterator[tuple[np.ndarray, float]]:
    """Each input's shares and remainder, before the leaf's factor."""
    engine, problems = leaf._engine, [side.problem for side in sides]
    if isinstance(weights, WindowCounts) and shares_by_place(leaf, weights, x):
        positions = Positions(list(x), engine.reading)
        terms = window_shares(leaf, weights, x, np.array(problems), run)
    else:
        positions = Positions(list(x), engine.reading, engine.job(x).moved_weights)
        terms = _path_shares(leaf, by_feature(leaf, weights, run), x, problems, run)
    for index, (shares, remainder) in enumerate(terms):
        yield positions.gather(index, shares), remainder


def _path_shares(
    leaf: FactoredKernel, table: FeatureTable, x: Inputs, problems: list[int], run: Run
) -> Iterator[tuple[np.ndarray, float]]:
    job = leaf._engine.job(x).plain
    batch = job.x.with_graph()
    if batch.cyclic.any():
        raise InputError(
            f"{x.name(batch.owners[batch.cyclic][0])} has a cycle, and only acyclic lattices can "
            "be explained; pass its best paths, from wfst.n_best"
        )
    sharing = Sharing(leaf, job.formula, table, batch.table, run)
    for index, problem in enumerate(problems):
        yield sharing.share(batch.take(np.array([index])), problem, x.name(index))


def _by_symbol(
    item: Any, tokens: str, shares: np.ndarray
) -> tuple[list[Any], np.ndarray | None, np.ndarray]:
    """The symbols, where they stand in a text, and their shares (given by character for a text)."""
    if isinstance(item, Fst):
        return [arc.input for arc in item.arcs()], None, shares
    if not isinstance(item, str):
        return item.tolist() if isinstance(item, np.ndarray) else list(item), None, shares
    spans = token_spans(item, tokens)
    symbols = [item[start:end] for start, end in spans.tolist()]
    return symbols, spans, np.add.reduceat(shares, spans[:, 0])  # spaces between words have none
