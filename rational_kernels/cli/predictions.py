"""A model's results on pieces of data: the rows of `rk predict`, and those of `rk explain`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

import rational_kernels as rk
from svm.interface import probabilities

from ..evaluation.outcome import class_names, model_scores, positive_code, scores_by_class
from ..inputs.collection import Inputs
from ..runtime.errors import InputError

_EXPLAINED_AT_ONCE = 1000


class PredictionTable:
    """With two classes and no `top`, the score and the probability are the positive class's.

    Otherwise each label stands beside its own. A label that scores below `reject_below` is None.
    """

    def __init__(self, model: Any, top: int | None, reject_below: float | None) -> None:
        if reject_below is not None and math.isnan(reject_below):
            raise InputError("--reject-below must be a number, got nan")
        self.model, self.classes = model, class_names(model)
        self._top, self._threshold = top, -math.inf if reject_below is None else reject_below
        self._calibration = getattr(model, "calibration_", None)

    @property
    def columns(self) -> list[str]:
        if self.classes is None:
            return ["id", "prediction"]
        names = ["label", "score"] + ["probability"] * (self._calibration is not None)
        ranks = range(2, min(self._top or 1, len(self.classes)) + 1)
        return ["id", *names, *(f"{name}_{rank}" for rank in ranks for name in names)]

    def rows(self, inputs: list[Any], ids: list[str]) -> Iterator[tuple[Any, ...]]:
        scores = model_scores(self.model, Inputs(inputs, ids))
        if self.classes is None:
            return zip(ids, scores.tolist(), strict=True)
        by_class, rows = scores_by_class(scores), np.arange(len(ids))
        tables = [by_class]
        if self._calibration is not None:
            tables.append(probabilities(scores, self._calibration))
        positive = positive_code(self.classes, self.model.metadata_.get("positive_label"))
        columns: list[Any] = [ids]
        for codes in np.argsort(-by_class, axis=1, kind="stable").T[: self._top or 1]:
            labels = self.classes[codes].astype(object)
            labels[by_class[rows, codes] < self._threshold] = None
            shown = codes if self._top or positive is None else positive
            columns += [labels, *(table[rows, shown].tolist() for table in tables)]
        return zip(*columns, strict=True)


def explained(
    model: Any, pieces: Iterable[rk.Dataset], label: Any, ids: Sequence[str], limit: int | None
) -> Iterator[tuple[str, rk.Explanation]]:
    """The explanations of the records with these ids, or of all, up to the first `limit`."""
    wanted, missing = set(ids), dict.fromkeys(ids)
    for piece in pieces:
        rows = [i for i, name in enumerate(piece.ids) if not wanted or name in wanted][:limit]
        for low in range(0, len(rows), _EXPLAINED_AT_ONCE):
            part = piece.subset(rows[low : low + _EXPLAINED_AT_ONCE])
            explanations = rk.explain(model, Inputs(part.inputs, part.ids), label=label)
            yield from zip(part.ids, explanations, strict=True)
        for row in rows:
            missing.pop(piece.ids[row], None)
        if limit is not None and not (limit := limit - len(rows)):
            return
    if missing:
        raise InputError(f"no record has the id {next(iter(missing))!r}")
