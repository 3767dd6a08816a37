"""Dividing examples into a part to train on and a part to test on."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from ..datasets.dataset import Dataset, split_kind
from ..datasets.records import log
from ..runtime.errors import InputError, warn
from .examples import Examples


class Split(NamedTuple):
    """Row numbers, in ascending order."""

    train: np.ndarray
    test: np.ndarray


def make_folds(examples: Examples, count: int, seed: int) -> list[Split]:
    """Shuffled folds that keep each class's share, and keep each group whole."""
    grouped, stratified = examples.groups is not None, examples.classes is not None
    if count > (most := most_folds(examples)):
        unit = "groups" if grouped else "rows in the largest class" if stratified else "rows"
        raise InputError(
            f"{count} folds need at least {count} {unit}, got {most}; give more data or fewer folds"
        )
    splitter = ((KFold, StratifiedKFold), (GroupKFold, StratifiedGroupKFold))[grouped][stratified]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # _check_classes names it
        pairs = splitter(count, shuffle=True, random_state=seed).split(
            examples.y, examples.y, examples.groups
        )
        folds = [Split(train, test) for train, test in pairs if len(test)]
    if stratified:
        _check_classes(examples.y, folds)
    return folds


def most_folds(examples: Examples) -> int:
    most = len(examples)
    if examples.classes is not None:
        most = int(np.unique(examples.y, return_counts=True)[1].max())
    return most if examples.groups is None else min(most, len(np.unique(examples.groups)))


def named_split(dataset: Dataset, name: str) -> Dataset:
    """The "train" or "test" rows of a data set, or all of them if it has no split column."""
    if not dataset.splits:
        return dataset
    kinds = [*map(split_kind, dataset.splits)]
    part = dataset.subset([kind == name for kind in kinds] if name in kinds else name)
    others = [s for s in dataset.splits if split_kind(s) not in ("train", "test")]
    if others:
        names = ", ".join(map(repr, sorted(set(others))[:5]))
        log.info("%s rows in the split %s are not used", f"{len(others):,}", names)
    return part


def _check_classes(labels: np.ndarray, folds: list[Split]) -> None:
    classes = set(labels.tolist())
    absent: set[str] = set()
    for fold in folds:
        present = set(labels[fold.train].tolist())
        if len(present) < 2:
            raise InputError(
                f"a fold would train on the class {min(present, default='')!r:.40} alone; "
                "cross-validation needs two classes with at least two rows (or groups) each"
            )
        absent |= classes - present
    if absent:
        warn(
            f"{len(absent)} class(es), such as {min(absent)!r:.40}, lie wholly within one fold, "
            "which has nothing to learn them from"
        )
