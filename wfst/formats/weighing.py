"""From a lattice's scores to a LOG acceptor, all in the log domain."""

import dataclasses
import logging
import warnings
from typing import NamedTuple

import numpy as np

from ..algorithms.distance import shortest_distance
from ..algorithms.posteriors import arc_posteriors
from ..algorithms.push import push_weights
from ..algorithms.trim import keep_arcs
from ..errors import DivergenceError, FormatError
from ..fst import Fst
from ..semiring import LOG, TROPICAL
from ..symbols import EPSILON, EPSILON_ID, number_labels
from .lattice_settings import LatticeSettings
from .scored import Scored


class Scales(NamedTuple):
    acoustic_scale: float
    lm_scale: float
    word_penalty: float


class Weigher:
    """Applies settings to the lattices of a file, and says once what it chose for itself."""

    def __init__(self, settings: LatticeSettings) -> None:
        self.settings = settings
        self._given = {
            name: value for name in Scales._fields if (value := getattr(settings, name)) is not None
        }
        self._said: set[str] = set()

    def resolved(self, lattice: Scored) -> LatticeSettings:
        """The settings, with every open choice made as it is for this lattice."""
        scales = self._choose(lattice)
        if scales is None:
            return dataclasses.replace(self.settings, weights="p")
        return dataclasses.replace(self.settings, weights="scores", **scales._asdict())

    def acceptor(self, lattice: Scored) -> Fst:
        silent = self.settings.silent
        table, ids = number_labels(EPSILON if w in silent else w for w in lattice.words.values)
        labels = ids[lattice.words.codes]
        scales = self._choose(lattice)
        if scales is None:
            weights = _transition_costs(lattice)
            finals = lattice.final_costs[:, 0]
        else:
            weights = _combined(lattice.costs, scales)
            weights += scales.word_penalty * (labels != EPSILON_ID)
            finals = _combined(lattice.final_costs, scales)
        try:
            graph = (lattice.sources, lattice.targets, labels, labels, weights, finals)
            fst = self._normalised(Fst._from_ids(*graph, lattice.start, table, LOG))
        except ValueError as error:
            kind = DivergenceError if isinstance(error, DivergenceError) else FormatError
            raise kind(f"{lattice.where}: {error}") from None
        if not fst.num_states:
            warnings.warn(f"{lattice.where} has no complete path, so it is empty", stacklevel=2)
        return fst

    def _normalised(self, fst: Fst) -> Fst:
        if self.settings.prune and (fst := fst.trim()).num_states:
            fst = _pruned(fst, self.settings.prune)
        # Pushing, unlike dividing once by the total, keeps every arc clear of underflow.
        return push_weights(fst, remove_total=True) if self.settings.posteriors else fst

    def _choose(self, lattice: Scored) -> Scales | None:
        """The scales for the lattice's scores, or None to go by its link posteriors."""
        wanted = self.settings.weights
        if wanted == "p" or (wanted == "auto" and not self._given):
            if _has_real_posteriors(lattice):
                if wanted == "auto":
                    self._say("weighing lattices by their link posteriors (p=)")
                return None
            if lattice.link_posteriors is not None:
                warnings.warn(
                    f"{lattice.where}: every link has p=1, so the scores are used instead; with "
                    "PocketSphinx, call hyp() before writing the lattice",
                    stacklevel=2,
                )
            elif wanted == "p" and len(lattice.sources):
                self._say("these lattices have no p=, so their scores are used", warn=True)
        penalty = lattice.word_penalty
        if "acoustic_scale" in self._given and lattice.acoustic_penalty is not None:
            # As in HTK, the header's penalty keeps its size beside the acoustic scores.
            penalty = lattice.acoustic_penalty * self._given["acoustic_scale"]
        chosen = Scales(lattice.acoustic_scale, lattice.lm_scale, penalty)._replace(**self._given)
        if lattice.costs.shape[1] == 1:
            if "acoustic_scale" in self._given:
                self._say("acoustic_scale has no effect: these arcs have a single cost", warn=True)
            return chosen
        if "acoustic_scale" not in self._given or (
            chosen.word_penalty and "word_penalty" not in self._given
        ):
            shown = ", ".join(f"{name}={value:.4g}" for name, value in chosen._asdict().items())
            self._say(f"weighing lattices by their scores, with {shown}")
        return chosen

    def _say(self, message: str, *, warn: bool = False) -> None:
        if message not in self._said:
            self._said.add(message)
            (warnings.warn if warn else logging.getLogger("wfst").info)(message)


def _has_real_posteriors(lattice: Scored) -> bool:
    """A decoder that skipped its posterior pass writes p=1 even on links that compete."""
    p = lattice.link_posteriors
    return p is not None and not ((p == 1).all() and np.bincount(lattice.sources).max() > 1)


def _transition_costs(lattice: Scored) -> np.ndarray:
    """A posterior counts all paths through a link; a path's weight needs its share of the node."""
    p = np.asarray(lattice.link_posteriors)
    leaving = np.bincount(lattice.sources, p)[lattice.sources]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(p > 0, np.log(leaving) - np.log(p), np.inf)


def _combined(costs: np.ndarray, scales: Scales) -> np.ndarray:
    total = scales.lm_scale * np.where(costs[:, 0] < np.inf, costs[:, 0], 0)
    impossible = costs[:, 0] == np.inf  # and stays so at a scale of 0
    if costs.shape[1] > 1:
        total += scales.acoustic_scale * np.where(costs[:, 1] < np.inf, costs[:, 1], 0)
        impossible |= costs[:, 1] == np.inf
    total[impossible] = np.inf
    return total


def _pruned(fst: Fst, least: float) -> Fst:
    """Without the arcs whose posterior is below `least`, except those of the best path."""
    best = fst.to_semiring(TROPICAL)
    before, after = shortest_distance(best), shortest_distance(best, reverse=True)
    excess = before[fst._sources()] + fst._weights + after[fst._targets] - after[fst._start]
    on_best_path = excess <= 1e-9 * (1 + abs(after[fst._start]))
    return keep_arcs(fst, on_best_path | (arc_posteriors(fst) >= least)).trim()
