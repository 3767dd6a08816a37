"""Reading OpenFst's binary machines, including those that hold Kaldi's lattice weights."""

import struct
from typing import NamedTuple

import numpy as np

from ..construction import MAX_STATES
from ..errors import FormatError
from ..fst import Fst
from ..semiring import LOG, TROPICAL, Semiring
from .labels import Column, Numbering, column_of, from_numbers, read_binary_table, shared_table
from .records import ArcType, read_const, read_vector
from .source import Source

FST_MAGIC = struct.pack("<i", 2125659606)
HAS_INPUT_TABLE, HAS_OUTPUT_TABLE, IS_ALIGNED = 1, 2, 4
HEADER_LAYOUT = "<iiQqqq"  # version, flags, properties, start, states, arcs
OUR_PROPERTIES = 3  # expanded and mutable: all that `write` claims, since OpenFst trusts them


ARC_TYPES = {
    "standard": ArcType(TROPICAL, "<f4"),
    "log": ArcType(LOG, "<f4"),
    "log64": ArcType(LOG, "<f8"),
    "lattice4": ArcType(TROPICAL, "<f4", 2),
    "compactlattice44": ArcType(TROPICAL, "<f4", 2, has_alignment=True),
}


class Stored(NamedTuple):
    """A machine's checked arrays, with the file's label numbers. Weights have a column per cost."""

    offsets: np.ndarray
    inputs: np.ndarray
    outputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    finals: np.ndarray
    start: int
    semiring: Semiring
    input_table: Numbering | None
    output_table: Numbering | None
    is_ours: bool  # whether wfst wrote it, and so gave it every table that it needs

    def machine(self, where: str, inputs: Numbering | None, outputs: Numbering | None) -> Fst:
        """The machine, which takes over the arrays. Tables given here replace embedded ones."""
        if self.weights.shape[1] > 1:
            raise FormatError(f"{where} has Kaldi's lattice weights: use wfst.read_lattice")
        tables = inputs or self.input_table, outputs or self.output_table
        if any(tables) and not all(tables) and np.array_equal(self.inputs, self.outputs):
            tables = (tables[0] or tables[1],) * 2  # an acceptor needs only one
        columns = [
            Column(codes, from_numbers(numbers, table, where))
            for (codes, numbers), table in zip(
                map(column_of, (self.inputs, self.outputs)), tables, strict=True
            )
        ]
        table, *labels = shared_table(*columns)
        fields = (self.offsets, *labels, self.targets, self.weights[:, 0], self.finals[:, 0])
        return Fst._trusted(*fields, self.start, table, self.semiring)  # type: ignore[arg-type, call-arg]


def read_stored(source: Source, remedy: str = "use fstconvert --fst_type=vector") -> Stored:
    """The machine at the source's position. Its header's property bits are never trusted."""
    begin = source.position
    if source.peek(4) != FST_MAGIC:
        raise source.error("expected an OpenFst machine: the file is cut short or damaged")
    source.skip(4)
    fst_type, arc_name = source.string("the header"), source.string("the header")
    if fst_type not in ("vector", "const"):
        raise source.error(f"the FST type {fst_type!r:.60} is not supported: {remedy}")
    arc_type = ARC_TYPES.get(arc_name)
    if arc_type is None or (fst_type == "const" and arc_type.costs > 1):
        raise source.error(
            f"the arc type {arc_name!r:.60} is not supported, only {', '.join(ARC_TYPES)}"
        )
    version, flags, properties, start, states, arcs = source.unpack(HEADER_LAYOUT, "the header")
    if version != 2 and (version, fst_type) != (1, "const"):
        raise source.error(f"version {version} of the {fst_type} FST type is not supported")
    if not -1 <= states < MAX_STATES or (fst_type == "const" and min(states, arcs) < 0):
        raise source.error(f"the header claims {states:,} states and {arcs:,} arcs: it is damaged")
    input_table = _read_table(source) if flags & HAS_INPUT_TABLE else None
    output_table = _read_table(source) if flags & HAS_OUTPUT_TABLE else None
    with np.errstate(invalid="ignore"):  # widening a damaged float32 may signal
        if fst_type == "vector":
            arrays = read_vector(source, arc_type, states)
        else:
            arrays = read_const(source, arc_type, states, arcs, version == 1 or flags & IS_ALIGNED)
    problem = _problem(start, *arrays[1:])
    if problem:
        raise FormatError(f"{source.name}: the machine at byte {begin} is damaged: {problem}")
    if start < 0:  # OpenFst lets states lack a start; such a machine accepts nothing
        arrays = [arrays[0][:1], *(array[:0] for array in arrays[1:])]
    tables = (input_table, output_table)
    return Stored._make([*arrays, start, arc_type.semiring, *tables, properties == OUR_PROPERTIES])


def _read_table(source: Source) -> Numbering:
    return Numbering(read_binary_table(source), "the embedded symbol table")


def _problem(
    start: int,
    inputs: np.ndarray,
    outputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    finals: np.ndarray,
) -> str | None:
    for state in (targets.min(), targets.max()) if len(targets) else ():
        if not 0 <= state < len(finals):
            return f"an arc leads to state {state}, but there are {len(finals)} states"
    if not -1 <= start < len(finals):
        return f"it starts at state {start}, but there are {len(finals)} states"
    if (label := min(inputs.min(initial=0), outputs.min(initial=0))) < 0:
        return f"it has the negative label {label}"
    for weight in (weights.min(initial=0), finals.min(initial=0)):
        if not weight > -np.inf:
            return f"it has the weight {weight}"
    return None
