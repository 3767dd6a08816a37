"""Test inputs that the model has already met in training, which flatter its scores."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..inputs.collection import Inputs
from ..inputs.preprocessing import Preprocessing
from ..kernels.base import Kernel
from ..kernels.sequence import SequenceKernel
from ..runtime.errors import warn
from .splits import Split


def count_leaks(kernel: Kernel, train: Inputs, test: Inputs) -> int:
    """Count, and warn of, the test inputs that the kernel reads as it reads a training input."""
    known = set(_keys(kernel, train))
    return _report(kernel, test, [key in known for key in _keys(kernel, test)])


def count_fold_leaks(kernel: Kernel, x: Inputs, folds: Sequence[Split]) -> int:
    """The same for cross-validation, where a copy in another fold is a leak."""
    numbers: dict[Hashable, int] = {}
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in _keys(kernel, x)])
    leaked = np.zeros(len(x), bool)
    for fold in folds:
        leaked[fold.test] = np.isin(codes[fold.test], codes[fold.train])
    return _report(kernel, x, leaked)


def _readings(kernel: Kernel) -> list[Preprocessing]:
    parts = (part for part in kernel._walk() if isinstance(part, SequenceKernel))
    return list(dict.fromkeys(part._engine.reading for part in parts))


def _keys(kernel: Kernel, x: Inputs) -> list[Hashable]:
    items = [tuple(item) if isinstance(item, list) else item for item in x]
    forms = [_as_read(items, reading) for reading in _readings(kernel)]
    return list(zip(*forms, strict=True)) if forms else items


def _as_read(items: list[Any], reading: Preprocessing) -> list[Any]:
    if reading.lowercase:
        items = [item.lower() if isinstance(item, str) else item for item in items]
    alphabet = reading.alphabet
    if alphabet is None or reading.tokens != "chars":
        return items
    letters = set().union(*(item for item in items if isinstance(item, str)))
    folded = {ord(letter): str(alphabet.fold(letter)) for letter in letters}
    items = [item.translate(folded) if isinstance(item, str) else item for item in items]
    if not reading.both_strands:
        return items
    paired = {ord(letter): str(alphabet.complement(letter)) for letter in alphabet.letters}
    return [min(s, s.translate(paired)[::-1]) if isinstance(s, str) else s for s in items]


def _report(kernel: Kernel, test: Inputs, leaked: Any) -> int:
    rows = np.flatnonzero(leaked)
    if len(rows):
        stranded = any(reading.both_strands for reading in _readings(kernel))
        inputs = "test inputs" + " or their reverse complements" * stranded
        warn(
            f"{len(rows):,} of {len(test):,} {inputs} are also in the training data (the first is "
            f"{test.name(rows[0])}), so the scores may be too high"
        )
    return len(rows)
