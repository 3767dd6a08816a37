"""A lattice as its file gives it, before any scale is chosen."""

from dataclasses import dataclass

import numpy as np

from .labels import Column


@dataclass(kw_only=True)
class Scored:
    """Costs have a column for the language model and, if the file has one, for acoustics."""

    key: str
    where: str  # names the lattice in messages
    start: int
    sources: np.ndarray
    targets: np.ndarray
    words: Column
    costs: np.ndarray  # a row per arc
    final_costs: np.ndarray  # a row per state; infinite where it is not final
    link_posteriors: np.ndarray | None = None
    # What the file suggests, relative to a language-model scale of 1.
    acoustic_scale: float = 0.1  # the usual one in Kaldi and HTK recipes
    lm_scale: float = 1.0  # or 0, if the file turns the language model off
    word_penalty: float = 0.0
    acoustic_penalty: float | None = None  # the word penalty at an acoustic scale of 1
