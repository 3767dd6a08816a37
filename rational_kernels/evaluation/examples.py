"""Labelled inputs that can be divided without tokenising them again."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from ..datasets.dataset import Dataset
from ..inputs.collection import Inputs
from ..runtime.errors import InputError, Parameter, warn

MAX_SPARSE_CLASSES = 50  # more classes than this must average two rows each
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Examples:
    """`y` holds text for classification and floats for regression."""

    x: Inputs
    y: np.ndarray
    groups: np.ndarray | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> Examples:
        groups = None if dataset.groups is None else np.array(dataset.groups)
        return cls(Inputs(dataset.inputs, dataset.ids), np.array(dataset.labels), groups)

    @property
    def classes(self) -> np.ndarray | None:
        """The labels in sorted order, or None for regression."""
        return None if self.y.dtype.kind == "f" else np.unique(self.y)

    def check_classes(self) -> None:
        """Refuse labels that no classifier could learn from, with the likely cause."""
        classes = np.unique(self.y).tolist()
        regression = Parameter("task", "regression")
        if len(classes) < 2:
            raise InputError(f"every label is {classes[0]!r:.40}; expected at least two classes")
        if len(classes) > max(MAX_SPARSE_CLASSES, len(self) / 2):
            problem = f"{len(self):,} rows have {len(classes):,} different labels"
            advice = "use ", regression, " for numbers, or check ", Parameter("label_column")
            raise InputError(f"{problem}, such as {classes[0]!r:.40}; ", *advice)
        fractions = [label for label in classes if re.search(r"[.,]0*[1-9]", label)]
        if len(classes) > 2 and fractions and all(map(_NUMBER.fullmatch, classes)):
            found = f"the labels are numbers such as {fractions[0]!r:.40}"
            taken = f"{found}, and are taken as {len(classes):,} classes; to predict a quantity"
            warn(f"{taken} give ", regression)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: np.ndarray) -> Examples:
        groups = None if self.groups is None else self.groups[rows]
        return Examples(self.x[rows], self.y[rows], groups)
