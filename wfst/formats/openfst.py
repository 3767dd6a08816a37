"""Reading OpenFst's binary machines, including those that hold Kaldi's lattice weights."""

import struct
from typing import NamedTuple

import numpy as np

from ..construction import MAX_STATES, offsets_of
from ..errors import FormatError
from ..fst import Fst
from ..jit import jit
from ..semiring import LOG, TROPICAL, Semiring
from .labels import Column, Numbering, column_of, from_numbers, shared_table
from .source import MAX_LINE_BYTES, Source

FST_MAGIC, TABLE_MAGIC = struct.pack("<i", 2125659606), struct.pack("<i", 2125658996)
HAS_INPUT_TABLE, HAS_OUTPUT_TABLE, IS_ALIGNED = 1, 2, 4
HEADER_LAYOUT = "<iiQqqq"  # version, flags, properties, start, states, arcs


class ArcType(NamedTuple):
    semiring: Semiring
    dtype: str
    costs: int = 1  # Kaldi has two: graph and acoustic
    has_alignment: bool = False  # whether a counted list of int32 follows each weight


ARC_TYPES = {
    "standard": ArcType(TROPICAL, "<f4"),
    "log": ArcType(LOG, "<f4"),
    "log64": ArcType(LOG, "<f8"),
    "lattice4": ArcType(TROPICAL, "<f4", 2),
    "compactlattice44": ArcType(TROPICAL, "<f4", 2, has_alignment=True),
}


class Stored(NamedTuple):
    """A checked machine with the file's own label numbers. Weights have a column per cost."""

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

    def machine(self, where: str, inputs: Numbering | None, outputs: Numbering | None) -> Fst:
        """The machine, which takes over the arrays. Tables given here replace embedded ones."""
        if self.weights.shape[1] > 1:
            raise FormatError(f"{where} is a Kaldi lattice: use wfst.read_lattices")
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


def read_stored(source: Source) -> Stored:
    """The machine at the source's position. Its header's property bits are never trusted."""
    begin = source.position
    if source.peek(4) != FST_MAGIC:
        raise source.error("expected an OpenFst machine: the file is cut short or damaged")
    source.skip(4)
    fst_type, arc_name = read_string(source, "the header"), read_string(source, "the header")
    if fst_type not in ("vector", "const"):
        raise source.error(
            f"the FST type {fst_type!r:.60} is not supported: use fstconvert --fst_type=vector"
        )
    arc_type = ARC_TYPES.get(arc_name)
    if arc_type is None or (fst_type == "const" and arc_type.costs > 1):
        raise source.error(
            f"the arc type {arc_name!r:.60} is not supported, only {', '.join(ARC_TYPES)}"
        )
    version, flags, _, start, states, arcs = source.unpack(HEADER_LAYOUT, "the header")
    if version != 2 and (version, fst_type) != (1, "const"):
        raise source.error(f"version {version} of the {fst_type} FST type is not supported")
    if not -1 <= states < MAX_STATES or (fst_type == "const" and min(states, arcs) < 0):
        raise source.error(f"the header claims {states:,} states and {arcs:,} arcs: it is damaged")
    input_table = _read_table(source) if flags & HAS_INPUT_TABLE else None
    output_table = _read_table(source) if flags & HAS_OUTPUT_TABLE else None
    with np.errstate(invalid="ignore"):  # widening a damaged float32 may signal
        if fst_type == "vector":
            arrays = _read_vector(source, arc_type, states)
        else:
            arrays = _read_const(source, arc_type, states, arcs, version == 1 or flags & IS_ALIGNED)
    problem = _problem(start, *arrays[1:])
    if problem:
        raise FormatError(f"{source.name}: the machine at byte {begin} is damaged: {problem}")
    if start < 0:  # OpenFst lets states lack a start; such a machine accepts nothing
        arrays = [arrays[0][:1], *(array[:0] for array in arrays[1:])]
    return Stored._make([*arrays, start, arc_type.semiring, input_table, output_table])


def read_string(source: Source, what: str) -> str:
    (size,) = source.unpack("<i", what)
    if not 0 <= size <= MAX_LINE_BYTES:
        raise source.error(f"{what} claims a string of {size:,} bytes: the file is damaged")
    # Symbols of byte-level models need not be UTF-8; this way they are written back unchanged.
    return source.take(size, what).decode(errors="surrogateescape")


def _read_table(source: Source) -> Numbering:
    what = "a symbol table"
    if source.take(4, what) != TABLE_MAGIC:
        raise source.error("the header promises a symbol table, but none follows")
    read_string(source, what)
    numbers: dict[str, int] = {}
    for _ in range(source.unpack("<qq", what)[1]):
        numbers.setdefault(read_string(source, what), *source.unpack("<q", what))
    return Numbering(numbers, "the embedded symbol table")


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


def _read_const(
    source: Source, arc_type: ArcType, states: int, arcs: int, aligned: bool
) -> list[np.ndarray]:
    def records(count: int, what: str, fields: list[tuple]) -> np.ndarray:
        dtype = np.dtype(fields, align=True)
        source.take(-source.position % 16 if aligned else 0, "padding")
        what = f"the {count:,} {what} that its header claims"
        return np.frombuffer(source.take(count * dtype.itemsize, what), dtype)

    weight = ("weight", arc_type.dtype, (1,))
    state = records(states, "states", [weight, ("first", "<u4"), ("arcs", "<u4"), ("_", "<u4", 2)])
    offsets = offsets_of(state["arcs"])
    if offsets[-1] != arcs or not np.array_equal(offsets[:-1], state["first"]):
        raise source.error(f"the states do not add up to the header's {arcs:,} arcs")
    arc = records(arcs, "arcs", [("input", "<i4"), ("output", "<i4"), weight, ("target", "<i4")])
    integers = [arc[name].astype(np.int32) for name in ("input", "output", "target")]
    return [offsets, *integers, arc["weight"].astype(float), state["weight"].astype(float)]


def _read_vector(source: Source, arc_type: ArcType, states: int) -> list[np.ndarray]:
    """Scan windows of growing size: a machine in an archive does not say how long it is."""
    width = arc_type.costs * np.dtype(arc_type.dtype).itemsize // 4
    pieces, size = [], 1 << 14
    progress = np.array([MAX_STATES if states < 0 else states, 0], np.int64)
    while True:
        window = source.peek(size)
        words = np.frombuffer(window, np.int32, len(window) // 4)
        most_arcs, most_states = len(words) // (3 + width), len(words) // (2 + width)
        arcs, counts = np.empty((3, most_arcs), np.int32), np.empty(most_states, np.int32)
        weights, finals = (np.empty(n * width, np.int32) for n in (most_arcs, most_states))
        used, n_states, n_arcs = _scan(
            words, width, arc_type.has_alignment, progress, counts, finals, arcs, weights
        )
        source.skip(4 * used)
        weights, finals = weights[: n_arcs * width], finals[: n_states * width]
        pieces.append((counts[:n_states], *arcs[:, :n_arcs], weights, finals))
        if not progress[1] and (not progress[0] or (states < 0 and not window)):
            break
        if not used and (len(window) < size or size >= MAX_LINE_BYTES):
            claim = f", of the {states:,} that its header claims" if states >= 0 else ""
            done = sum(len(piece[0]) for piece in pieces)
            raise source.error(f"the machine is cut short or damaged after {done:,} states{claim}")
        size = 4 * size if size < 1 << 20 or not used else size
    *integers, arc_words, final_words = zip(*pieces, strict=True)
    counts, *columns = map(np.concatenate, integers)
    for raw in (arc_words, final_words):
        costs = np.concatenate([piece.view(arc_type.dtype) for piece in raw], dtype=float)
        columns.append(costs.reshape(-1, arc_type.costs))
    return [offsets_of(counts), *columns]


@jit
def _scan(
    words: np.ndarray,
    width: int,
    has_alignment: bool,
    progress: np.ndarray,
    counts: np.ndarray,
    finals: np.ndarray,
    arcs: np.ndarray,
    weights: np.ndarray,
) -> tuple[int, int, int]:
    """Copy records until one is incomplete or impossible; return the words, states and arcs used.

    `progress` holds the states still to come and the arcs still owed to the present one.
    """
    states_left, arcs_left = progress[0], progress[1]
    at = n_states = n_arcs = 0
    while states_left or arcs_left:
        weight = at + 2 if arcs_left else at
        after = weight + width
        if has_alignment:
            if after >= len(words) or words[after] < 0:
                break
            after += 1 + words[after]
        if arcs_left:
            if after >= len(words):
                break
            arcs[0, n_arcs], arcs[1, n_arcs] = words[at], words[at + 1]
            arcs[2, n_arcs] = words[after]
            weights[n_arcs * width] = words[weight]
            weights[n_arcs * width + width - 1] = words[weight + width - 1]  # width is 1 or 2
            at, n_arcs, arcs_left = after + 1, n_arcs + 1, arcs_left - 1
        else:
            if after + 1 >= len(words) or words[after] < 0 or words[after + 1] != 0:
                break
            finals[n_states * width] = words[weight]
            finals[n_states * width + width - 1] = words[weight + width - 1]
            counts[n_states] = arcs_left = words[after]
            at, n_states, states_left = after + 2, n_states + 1, states_left - 1
    progress[0], progress[1] = states_left, arcs_left
    return at, n_states, n_arcs
