"""A transducer U as a recurrence: parallel arcs become one term, whose weight is looked up."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wfst import ANY, Fst, Mark, SizeLimitError, remove_epsilon
from wfst.interface import (
    EPSILON_ID,
    FIRST_SYMBOL_ID,
    SAME_ID,
    Arrays,
    Batch,
    SymbolTable,
    id_map,
    jit,
    keep_arcs,
    topological_order,
)

from ...runtime.errors import InputError, Parameter
from .squaring import square

# What a term reads. These are bits, and a term that reads nothing stays within its cell.
READS_NOTHING, READS_X, READS_Y, READS_BOTH = range(4)
BY_X, BY_Y, IF_EQUAL = range(3)
NO_TABLE = -1
MAX_WEIGHTS = 30_000_000

# Parallel arcs: the classes that they read (0 is any symbol, -1 is SAME) and their weights.
_Bundle = tuple[np.ndarray, np.ndarray, np.ndarray]


class Factors(NamedTuple):
    """The distinct weight functions. On symbols of the classes a and b, factor f is

        vectors[f, BY_X, a] + vectors[f, BY_Y, b] + tables[table_of[f], a, b]

    plus vectors[f, IF_EQUAL, a] if they are the same symbol. Each symbol that U names has a class.
    Class 0 stands for all the others, and for a side that is not read.
    """

    vectors: np.ndarray  # float64[factor, 3, class]
    table_of: np.ndarray  # int64[factor], or NO_TABLE
    tables: np.ndarray  # float64[table, class, class]


@jit(_nrt=False, forceinline=True)
def weight_of(factors: Factors, factor: int, a: int, b: int, equal: bool) -> float:
    weight = factors.vectors[factor, BY_X, a] + factors.vectors[factor, BY_Y, b]
    if factors.table_of[factor] != NO_TABLE:
        weight += factors.tables[factors.table_of[factor], a, b]
    return weight + (factors.vectors[factor, IF_EQUAL, a] if equal else 0.0)


class Terms(NamedTuple):
    """Each adds factor × the value of its source to its target. All are int64."""

    sources: np.ndarray
    targets: np.ndarray  # above the source if nothing is read
    reads: np.ndarray
    factors: np.ndarray


class Side(NamedTuple):
    """One of a job's two batches, labelled for a recurrence."""

    ids: np.ndarray  # int32[arcs]; two arcs, one from each side, agree if their symbols do
    classes: np.ndarray  # int32[arcs]
    bounds: np.ndarray  # int64[pieces + 1]


@dataclass(frozen=True, eq=False)
class Recurrence:
    num_states: int
    start: int
    final: int  # the only one, with weight 1
    terms: Terms
    factors: Factors
    named: SymbolTable  # its symbols have the classes 1, 2, ...

    def sides(self, x: Batch, y: Batch) -> tuple[Side, Side]:
        first = Side(x.labels, _classes(x.table, self.named)[x.labels], x.bounds)
        if y is x:
            return first, first
        ids = y.labels if y.table is x.table else id_map(y.table.symbols, x.table)[y.labels]
        return first, Side(ids, _classes(y.table, self.named)[y.labels], y.bounds)


def _classes(table: SymbolTable, named: SymbolTable) -> np.ndarray:
    """The class of each id of `table`."""
    return np.maximum(id_map(table.symbols, named) - (FIRST_SYMBOL_ID - 1), 0)


def recurrence_for(machine: Fst, batches: list[Batch], *, squared: bool) -> Recurrence:
    """The recurrence of U = `machine`, or of U = T ∘ T⁻¹ if `squared`, for the given inputs.

    Raises an InputError that names the cause if the route cannot serve them.
    """
    if any(batch.cyclic.any() for batch in batches):
        raise InputError(
            Parameter("route", "pairwise"),
            " cannot read a cyclic input; use ",
            Parameter("route", "reference"),
        )
    # If no input holds a mark (they sort last), the arcs that would read one can be left out.
    has_marks = any(isinstance(s, Mark) for batch in batches for s in batch.table.symbols[-1:])
    return _analyse(machine, squared, has_marks)


@functools.lru_cache(maxsize=32)
def _analyse(machine: Fst, squared: bool, has_marks: bool) -> Recurrence:
    machine = machine.trim()
    if squared:
        fst = Arrays.of(machine)
        readable = [has_marks or not isinstance(label, Mark) for label in fst.table.labels]
        machine = square(fst, np.array(readable)).trim()
    if _epsilon_order(machine) is None:
        machine = remove_epsilon(machine).trim()
    machine = _with_one_final(machine)
    fst, order = Arrays.of(machine), _epsilon_order(machine)
    assert order is not None
    rank = np.argsort(order)
    named = SymbolTable(machine.symbols)
    terms, factors = _group_arcs(fst, rank, named)
    start, final = int(rank[fst.start]), int(rank[fst.finals.argmax()])
    return Recurrence(fst.num_states, start, final, terms, factors, named)


def _epsilon_order(machine: Fst) -> np.ndarray | None:
    """An order of the states in which ε:ε arcs lead forward, if there is one."""
    fst = Arrays.of(machine)
    idle = (fst.ilabels == EPSILON_ID) & (fst.olabels == EPSILON_ID)
    return topological_order(keep_arcs(machine, idle))


def _with_one_final(machine: Fst) -> Fst:
    if machine.num_states == 0:
        return Fst.from_arcs([(1, 1, ANY, ANY)], finals=[1])  # which the start cannot reach
    fst = Arrays.of(machine)
    ends = np.flatnonzero(fst.finals)
    if fst.finals[ends].tolist() == [1.0]:
        return machine
    idle = np.full(len(ends), EPSILON_ID)
    exits = ends, np.full(len(ends), fst.num_states), idle, idle, fst.finals[ends]
    arcs = (np.append(old, new) for old, new in zip(fst[:5], exits, strict=True))
    return Arrays._make([*arcs, np.append(0 * fst.finals, 1.0), *fst[6:]]).to_fst()


def _group_arcs(fst: Arrays, rank: np.ndarray, named: SymbolTable) -> tuple[Terms, Factors]:
    reads = READS_X * (fst.ilabels != EPSILON_ID) + READS_Y * (fst.olabels != EPSILON_ID)
    classes = _classes(fst.table, named)
    classes[SAME_ID] = -1
    ends = rank[fst.targets], rank[fst.sources]
    keys = np.stack([*ends, reads, classes[fst.ilabels], classes[fst.olabels]], axis=1)
    order = np.lexsort(keys.T[::-1])
    keys = keys[order]
    firsts = _firsts_of_runs(keys)
    with np.errstate(over="ignore"):
        keys, weights = keys[firsts], np.add.reduceat(fst.weights[order], firsts)
    firsts = _firsts_of_runs(keys[:, :3])
    bundles: dict[bytes, tuple[int, _Bundle]] = {}  # the distinct ones, numbered
    chosen = []
    for low, high in zip(firsts, np.append(firsts, len(keys))[1:], strict=True):
        bundle = keys[low:high, 3], keys[low:high, 4], weights[low:high]
        content = b"".join(column.tobytes() for column in bundle)
        chosen.append(bundles.setdefault(content, (len(bundles), bundle))[0])
    targets, sources, reads = keys[firsts, :3].T.astype(np.int64, order="C")
    terms = Terms(sources, targets, reads, np.array(chosen, np.int64))
    return terms, _tabulate([bundle for _, bundle in bundles.values()], len(named.symbols) + 1)


def _firsts_of_runs(rows: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(rows, axis=0, prepend=-2).any(axis=1))


def _tabulate(bundles: list[_Bundle], classes: int) -> Factors:
    tabled = np.array([np.any((a > 0) & (b > 0) & (a != b)) for a, b, _ in bundles], bool)
    if (3 * len(bundles) + int(tabled.sum()) * classes) * classes > MAX_WEIGHTS:
        raise SizeLimitError(
            f"a transducer that weighs {classes - 1:,} symbols in {len(bundles):,} ways is too "
            "large for the pairwise route; use wildcards, or another route"
        )
    vectors = np.zeros((len(bundles), 3, classes))
    table_of = np.where(tabled, np.cumsum(tabled) - 1, NO_TABLE)
    tables = np.zeros((tabled.sum(), classes, classes))
    for vector, table, (a, b, weights) in zip(vectors, table_of, bundles, strict=True):
        vector[BY_X] = weights[(a == 0) & (b == 0)].sum()
        vector[IF_EQUAL] = weights[a < 0].sum()
        x_only, y_only, both = (a > 0) & (b == 0), (a == 0) & (b > 0), (a > 0) & (b > 0)
        vector[BY_X, a[x_only]] += weights[x_only]
        vector[BY_Y, b[y_only]] = weights[y_only]
        if table == NO_TABLE:
            vector[IF_EQUAL, a[both]] += weights[both]
        else:
            tables[table, a[both], b[both]] = weights[both]
    return Factors(vectors, table_of, tables)
