"""One spelling for transducers that mean the same, so that a fast path does not depend on it."""

import functools
from collections.abc import Iterable

import numpy as np

from wfst import Fst, remove_epsilon
from wfst.interface import ANY_ID, EPSILON_ID, FIRST_SYMBOL_ID, Arrays, Symbol

# A sum this small beside the sizes of its terms is what rounding leaves of a true zero.
RESIDUE = 1e-12
_MOST_WORK = 20_000_000  # arcs times rounds, after which equal states are left apart


@functools.lru_cache(maxsize=64)
def normal_form(transducer: Fst) -> Fst:
    """An equivalent machine that is trim and has no ε:ε arcs, with its equal states merged."""
    fst = Arrays.of(machine := transducer.trim())
    if np.any((fst.ilabels == EPSILON_ID) & (fst.olabels == EPSILON_ID)):
        fst = Arrays.of(machine := remove_epsilon(machine).trim())
    if (classes := _equal_states(fst)) is None:
        return machine
    first = np.unique(classes, return_index=True)[1]
    kept = np.isin(fst.sources, first)
    columns = np.stack([classes[fst.sources], classes[fst.targets], fst.ilabels, fst.olabels])
    arcs, places = np.unique(columns[:, kept].astype(np.int32), axis=1, return_inverse=True)
    sums, sizes = (np.bincount(places, w[kept]) for w in (fst.weights, np.abs(fst.weights)))
    left = np.abs(sums) > RESIDUE * sizes
    sources, targets, ilabels, olabels = arcs[:, left]
    ends = fst.finals[first], int(classes[fst.start]), fst.table
    return Arrays(sources, targets, ilabels, olabels, sums[left], *ends).to_fst().trim()


def folded(
    transducer: Fst, symbols: Iterable[Symbol], *, squared: bool = True, only_silent: bool = False
) -> Fst:
    """The normal form, with a wildcard for parallel arcs that read each symbol that it knows.

    That is equivalent only on inputs with no other symbol, so nothing is folded if `symbols` has
    one. Unless the machine is `squared`, what it writes is an input too. `only_silent` leaves
    the arcs that write as they are.
    """
    known, machine = _fold(transducer, squared, only_silent)
    return machine if known.issuperset(symbols) else normal_form(transducer)


def named_inputs(fst: Arrays, squared: bool) -> np.ndarray:
    """The ids of the symbols that the machine tells apart in its inputs."""
    ids = np.unique(fst.ilabels if squared else np.r_[fst.ilabels, fst.olabels])
    return ids[ids >= FIRST_SYMBOL_ID]


@functools.lru_cache(maxsize=64)
def _fold(transducer: Fst, squared: bool, only_silent: bool) -> tuple[frozenset[Symbol], Fst]:
    fst = original = Arrays.of(machine := normal_form(transducer))
    named = named_inputs(fst, squared)
    for side, other in [("ilabels", "olabels"), ("olabels", "ilabels")][: 2 - squared]:
        labels = getattr(fst, side)
        arcs = np.flatnonzero(
            (labels >= FIRST_SYMBOL_ID) & ((fst.olabels == EPSILON_ID) | (not only_silent))
        )
        if len(named) < 2 or not len(arcs):
            break
        keys = fst.sources, fst.targets, getattr(fst, other), fst.weights.view(np.int64)
        groups = _numbered(_mixed(*(key[arcs] for key in keys)))
        distinct = np.unique(groups * np.int64(len(fst.table.labels)) + labels[arcs])
        sizes = np.bincount(groups), np.bincount(distinct // len(fst.table.labels))
        covers = (sizes[0] == len(named)) & (sizes[1] == len(named))
        if len(arcs := arcs[covers[groups]]):
            kept = np.ones(len(labels), bool)
            kept[arcs], labels = labels[arcs] == named[0], labels.copy()
            labels[arcs] = ANY_ID
            fst = fst._replace(**{side: labels})
            fst = Arrays._make([*(column[kept] for column in fst[:5]), *fst[5:]])
    known = frozenset(fst.table.labels[i] for i in named.tolist())
    return known, machine if fst is original else normal_form(fst.to_fst())


def _equal_states(fst: Arrays) -> np.ndarray | None:
    """A class for each state, shared by those with the same arcs into the same classes.

    None if all differ. Each round of Moore's refinement compares 64-bit digests of the arcs.
    """
    if not len(fst.weights):
        return None
    arcs = _mixed(fst.ilabels, fst.olabels, fst.weights.view(np.int64))
    classes = _numbered(fst.finals)
    for _ in range(_MOST_WORK // len(arcs)):
        if classes.max() + 1 == fst.num_states:
            break
        digests = _mixed(classes)
        np.add.at(digests, fst.sources, _mixed(arcs, classes[fst.targets]))
        if (finer := _numbered(digests)).max() == classes.max():
            return classes
        classes = finer
    return None


def _numbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _mixed(*columns: np.ndarray) -> np.ndarray:
    digest = np.full(len(columns[0]), 0x9E3779B97F4A7C15, np.uint64)
    for column in columns:
        digest += column.astype(np.uint64)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            digest = (digest ^ digest >> np.uint64(29)) * np.uint64(factor)
        digest ^= digest >> np.uint64(32)
    return digest
