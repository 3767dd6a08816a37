"""The kernel that is used when none is given. docs/estimators.md says how each was chosen."""

from collections import Counter
from typing import Any

import numpy as np

from wfst import Fst

from ..inputs.alphabets import NAMED_ALPHABETS
from ..inputs.collection import Inputs
from ..kernels.algebra import Sum
from ..kernels.base import Kernel
from ..kernels.biology import GappedKmer, WeightedDegree
from ..kernels.distance import Gaussian
from ..kernels.ngrams import GappyNGram, NGram

_SAMPLE = 500
_WEIGHTED: dict[str, Any] = {"lowercase": True, "rescale": "log", "idf": True}


def default_kernel(x: Inputs) -> Kernel:
    items = x.items
    if not isinstance(items, list) or _is_vector(items[0]):
        return Gaussian()
    if any(isinstance(item, Fst) for item in items):
        counts = NGram((1, 2), tokens="whitespace", rescale="sqrt")
        return _sum(counts=counts, presence=NGram((1, 2), tokens="whitespace", rescale="presence"))
    words = GappyNGram((1, 2), decay=0.8, max_gap=4, tokens="words", **_WEIGHTED)
    if not all(isinstance(item, str) for item in items):
        return words
    sample = [text.upper() for text in items[:: 1 + len(items) // _SAMPLE]]
    return _biological(sample) or _sum(chars=NGram((2, 5), **_WEIGHTED), words=words)


def _biological(sample: list[str]) -> Kernel | None:
    letters = Counter("".join(sample))
    if letters[" "] or letters.total() < 12 * len(sample):
        return None

    def mostly(known: str | tuple[str, ...]) -> bool:
        return sum(letters[letter] for letter in known) >= 0.95 * letters.total()

    if not mostly("ACGTUN") and not mostly(NAMED_ALPHABETS["protein"].letters):
        return None
    alphabet = "dna" if mostly("ACGTUN") else "protein"
    if _are_variants(sample):
        return Gaussian(kernel=WeightedDegree(1, alphabet=alphabet))
    if alphabet == "dna":
        return GappedKmer(10, 6, both_strands=True)
    return GappedKmer(6, 3, alphabet=alphabet)


def _are_variants(sample: list[str]) -> bool:
    """Whether the sequences are all one sequence, with a few letters changed."""
    if len(set(map(len, sample))) > 1:
        return False
    letters = np.array(sample).view(np.uint32).reshape(len(sample), -1)
    return bool((letters == letters[0]).mean() > 0.8)


def _is_vector(item: Any) -> bool:
    """Lists of whole numbers are tokens."""
    return isinstance(item, list | tuple | np.ndarray) and any(
        isinstance(value, float | np.floating) for value in item
    )


def _sum(**terms: Kernel) -> Kernel:
    return Sum([(name, kernel.normalized()) for name, kernel in terms.items()])
