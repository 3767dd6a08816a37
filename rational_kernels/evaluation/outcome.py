"""What a model said about some inputs, beside the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm.interface import predicted_codes

from ..inputs.collection import Inputs
from ..runtime.errors import InputError, Parameter


@dataclass(frozen=True)
class Outcome:
    """`scores` are as `decision_function` gives them, or a regressor's predictions."""

    truth: np.ndarray
    scores: np.ndarray
    classes: np.ndarray | None
    positive_label: str | None = None

    @property
    def predicted(self) -> np.ndarray:
        return self.scores if self.classes is None else self.classes[predicted_codes(self.scores)]

    @property
    def positive(self) -> str | None:
        code = None if self.classes is None else positive_code(self.classes, self.positive_label)
        return None if self.classes is None or code is None else str(self.classes[code])

    @property
    def positive_scores(self) -> np.ndarray:
        """With two classes, the scores that rise towards the positive one."""
        assert self.classes is not None
        return scores_by_class(self.scores)[:, positive_code(self.classes, self.positive_label)]


def class_names(model: Any) -> np.ndarray | None:
    """As text, which is how files give labels, even if the model was trained on numbers."""
    return model.classes_.astype(str) if hasattr(model, "classes_") else None


def model_scores(model: Any, x: Inputs) -> np.ndarray:
    return getattr(model, "decision_function", model.predict)(x)


def scores_by_class(scores: np.ndarray) -> np.ndarray:
    """A column for each class, also when there are two."""
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def positive_code(classes: np.ndarray, label: str | None) -> int | None:
    """Which of two classes is positive: the one named, or else the last. None for more classes."""
    names, option = classes.tolist(), Parameter("positive_label")
    if label is None:
        return 1 if len(names) == 2 else None
    if len(names) != 2:
        raise InputError(option, f" needs two classes, got {len(names)}")
    if label not in names:
        raise InputError(option, f" is {label!r}; expected {names[0]!r} or {names[1]!r}")
    return int(names.index(label))
