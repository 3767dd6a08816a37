"""The effect of a change to a sequence on a model's score."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svm.interface import check_column_names

from ..datasets.dataset import Dataset
from ..inputs.collection import Inputs, as_inputs
from ..learning.estimators import SequenceClassifier, SequenceEstimator
from ..runtime.errors import InputError
from .linear_model import check_model, classes_of, sides_of

VARIANT_COLUMNS = ("id", "alt_id", "label", "ref_score", "alt_score", "alt_minus_ref")


def score_variants(model: SequenceEstimator, ref: Any, alt: Any) -> np.ndarray:
    """The score of each sequence in `alt` less that of its counterpart in `ref`: alt − ref.

    Each is scored whole, so insertions and deletions count, and any kernel will do.

    Args:
        model: A fitted `SequenceClassifier` or `SequenceRegressor`.
        ref: The sequences before the change.
        alt: The sequences after it, one for each of `ref`.

    Returns:
        An array with the shape and signs of `decision_function`, or of `predict` for a regressor.

    Example:
        >>> import rational_kernels as rk
        >>> model = rk.SequenceClassifier(rk.NGram(4)).fit(["GATA", "GCTA"], [1, 0])
        >>> rk.score_variants(model, ["GATA", "GCTA"], ["GCTA", "GTA"]).round(1).tolist()
        [-2.0, 1.0]
    """
    for inputs in (ref, alt):
        check_column_names(model, inputs, reset=False)
    before, after = _paired_scores(model, as_inputs(ref, "ref"), as_inputs(alt, "alt"))
    return np.asarray(after - before)


def variant_rows(
    model: SequenceEstimator, ref: Dataset, alt: Dataset, label: Any
) -> Iterator[tuple[Any, ...]]:
    """Rows of VARIANT_COLUMNS: for `label`, or for every class if there are more than two.

    Records are paired by id if both sides have the same distinct ids, and otherwise in order.
    """
    classes = classes_of(model)
    labels = classes if label is None and len(classes) > 2 else [sides_of(model, label)[0].label]
    places = {name: place for place, name in enumerate(alt.ids)}
    if len(places) == len(alt) == len(ref) and places.keys() == set(ref.ids):
        alt = alt.subset([places[name] for name in ref.ids])
    elif len(alt) == len(ref):
        for place, name in enumerate(ref.ids):
            if name in places and alt.ids[place] != name:
                raise InputError(
                    f"{name!r} is record {place + 1} of ref but record {places[name] + 1} of alt; "
                    "put both in one order, or give both the same distinct ids"
                )
    both = _paired_scores(model, Inputs(ref.inputs, ref.ids), Inputs(alt.inputs, alt.ids))
    if both.ndim == 2:
        both = both[:, :, None] * sides_of(model, label)[0].sign
    else:
        both = both[:, :, [classes.index(name) for name in labels]]
    return (
        (ref_id, alt_id, name, before, after, after - before)
        for ref_id, alt_id, *scores in zip(ref.ids, alt.ids, *both.tolist(), strict=True)
        for name, before, after in zip(labels, *scores, strict=True)
    )


def _paired_scores(model: Any, ref: Inputs, alt: Inputs) -> np.ndarray:
    """The scores of ref and of alt, stacked."""
    check_model(model)
    if len(ref) != len(alt):
        raise InputError(
            f"ref has {len(ref):,} sequences and alt has {len(alt):,}; expected one alt for each "
            "ref, so repeat a ref that has several"
        )
    score = model.decision_function if isinstance(model, SequenceClassifier) else model.predict
    return np.stack([score(ref), score(alt)])
