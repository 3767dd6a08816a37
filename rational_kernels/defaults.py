"""The kernel that is used when none is given. The choice may improve between releases."""

from collections import Counter
from typing import Any

import numpy as np

from wfst import Fst

from .inputs.alphabets import NAMED_ALPHABETS
from .inputs.collection import Inputs
from .kernels.algebra import Sum
from .kernels.base import Kernel
from .kernels.biology import GappedKmer, Mismatch
from .kernels.ngrams import NGram

_SAMPLE = 500


def default_kernel(x: Inputs) -> Kernel:
    sample = list(x[np.linspace(0, len(x) - 1, min(len(x), _SAMPLE)).astype(int)])
    texts = [item for item in sample if isinstance(item, str)]
    if len(texts) < len(sample) or any(isinstance(item, Fst) for item in x):
        return NGram((1, 2), tokens="whitespace", rescale="sqrt")
    letters = Counter("".join(texts).upper())
    if _mostly(letters, "ACGTUN") and letters.total() >= 20 * len(texts):
        return GappedKmer(10, 6, both_strands=True)
    if _mostly(letters, NAMED_ALPHABETS["protein"].letters) and letters.total() >= 20 * len(texts):
        return Mismatch(5, 1, alphabet="protein")
    options: dict[str, Any] = {"lowercase": True, "rescale": "log", "idf": True}
    parts = [NGram((2, 5), **options), NGram((1, 2), tokens="words", **options)]
    return Sum([("chars", parts[0].normalized()), ("words", parts[1].normalized())])


def _mostly(letters: Counter[str], known: str | tuple[str, ...]) -> bool:
    return sum(letters[letter] for letter in known) >= 0.95 * letters.total() and not letters[" "]
