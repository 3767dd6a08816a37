"""What holds of a transducer whatever its inputs, and whether its features can be listed."""

import functools
from typing import NamedTuple

import numpy as np

from wfst import Fst
from wfst.interface import ANY_ID, EPSILON_ID, FIRST_SYMBOL_ID, SAME_ID, Arrays, keep_arcs

from ..runtime.errors import InputError
from .normal_form import normal_form


class NoFeaturesError(InputError):
    """The features route cannot do a job, though another route may."""

    @staticmethod
    def because(cause: str) -> "NoFeaturesError":
        return NoFeaturesError(f"the features cannot be listed, because {cause}")


class Window(NamedTuple):
    """A transducer that skips, reads a stretch with one symbol written for each, and skips."""

    slides: bool  # it can skip at the start
    copies: np.ndarray  # by arc: it writes what it reads
    blanks: np.ndarray  # by arc: it writes one symbol whatever it reads


class Analysis(NamedTuple):
    machine: Fst  # in normal form
    arrays: Arrays  # of `machine`
    # A state is absorbing if all it does is loop without writing. The weight of reading the rest of
    # an input from there is worked out once, so a feature is complete as soon as it is written.
    absorbing: np.ndarray
    # Two paths with one output can meet in an ambiguous state, and must be merged there.
    ambiguous: np.ndarray
    window: Window | None


@functools.lru_cache(maxsize=64)
def analyse(transducer: Fst) -> Analysis:
    """Raises NoFeaturesError if a single input could have infinitely many outputs."""
    fst = Arrays.of(machine := normal_form(transducer))
    if np.any(fst.olabels == ANY_ID):
        raise NoFeaturesError.because("T writes ANY symbol; give the kernel an alphabet")
    if not keep_arcs(machine, fst.ilabels == EPSILON_ID).is_acyclic:
        raise NoFeaturesError.because("T has a cycle that writes without reading")
    absorbing = np.ones(fst.num_states, bool)
    absorbing[fst.sources[(fst.targets != fst.sources) | (fst.olabels != EPSILON_ID)]] = False
    ambiguous = _ambiguous_states(fst) & ~absorbing
    return Analysis(machine, fst, absorbing, ambiguous, _window(fst, absorbing))


def _window(fst: Arrays, absorbing: np.ndarray) -> Window | None:
    if not fst.num_states:
        return None
    silent = fst.olabels == EPSILON_ID
    skips = silent & (fst.ilabels == ANY_ID) & (fst.weights == 1) & (fst.sources == fst.targets)
    copies = ~silent & (fst.ilabels == fst.olabels)
    blanks = (fst.ilabels == ANY_ID) & (fst.olabels >= FIRST_SYMBOL_ID)
    loops = np.bincount(fst.sources[silent], minlength=fst.num_states)
    slides = bool(loops[fst.start])
    loops[fst.start] -= slides
    skips_only_outside = np.array_equal(loops, absorbing)
    ends_by_skipping = np.array_equal(fst.finals != 0, absorbing)
    starts_once = not (slides and fst.start in fst.targets[~silent])
    holds = np.all(skips | copies | blanks) and skips_only_outside and ends_by_skipping
    return Window(slides, copies, blanks) if holds and starts_once else None


def _ambiguous_states(fst: Arrays) -> np.ndarray:
    """States entered by two arcs that may read and write alike. Only speed depends on this."""
    ambiguous = np.zeros(fst.num_states, bool)
    entries: dict[tuple[int, int], set[int]] = {}
    for target, read, written in np.stack([fst.targets, fst.ilabels, fst.olabels], 1).tolist():
        seen = entries.setdefault((target, written), set())
        if read in seen or (seen and min(read, *seen) < FIRST_SYMBOL_ID):
            ambiguous[target] = True
        seen.add(read)
    for target, written in entries:
        if written >= FIRST_SYMBOL_ID and (target, SAME_ID) in entries:
            ambiguous[target] |= isinstance(fst.table.labels[written], str | int)
    return ambiguous
