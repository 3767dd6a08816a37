"""Machine code for one row of a recurrence, with a pair of strings in each vector lane.

The code follows from a `Shape`, which holds only integers and flags: weights and symbols stay data.
It goes straight to LLVM, which takes milliseconds, so nothing is written to disk.
"""

from __future__ import annotations

import contextlib
import functools
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir

from .arithmetic import FLOATS, INTEGERS, LANES, Number, Plain, Product, Wide, floats
from .recurrence import BY_X, BY_Y, IF_EQUAL, NO_TABLE, READS_BOTH, READS_X, READS_Y, Recurrence

ID, CLASS = range(2)  # the two vectors that describe a place in the lanes' strings
_Cell = dict[int, Number]  # the value of each state
_INT, _FLOAT = ir.IntType(64), ir.DoubleType()
# (columns, 1 on the first row or else 0, classes), and then the addresses of
#   row      float64[columns, width, LANES]   the row above, which is overwritten with this one
#   x        int64[2, LANES]
#   y        int64[columns, 2, LANES]
#   vectors, tables                           of the recurrence's `Factors`
ROW_SIGNATURE = ir.FunctionType(ir.VoidType(), [_INT] * 8)


class Form(NamedTuple):
    """Which parts of a factor are not zero."""

    is_one: bool
    vectors: tuple[bool, ...]
    table: int


class Shape(NamedTuple):
    num_states: int
    start: int
    final: int
    terms: tuple[tuple[int, ...], ...]  # source, target, reads, factor
    forms: tuple[Form, ...]

    @staticmethod
    @functools.lru_cache(maxsize=32)
    def of(recurrence: Recurrence) -> Shape:
        vectors, table_of, _ = recurrence.factors
        forms = []
        for vector, table in zip(vectors, table_of.tolist(), strict=True):
            is_one = table == NO_TABLE and np.all(vector[BY_X] == 1) and not vector[BY_Y:].any()
            forms.append(Form(bool(is_one), tuple(vector.any(axis=1).tolist()), table))
        terms = tuple(zip(*(column.tolist() for column in recurrence.terms), strict=True))
        return Shape(recurrence.num_states, recurrence.start, recurrence.final, terms, tuple(forms))

    def sources(self, *reads: int) -> list[int]:
        return sorted({source for source, _, kind, _ in self.terms if kind in reads})

    @property
    def stored(self) -> list[int]:
        """The states that a row keeps, the final one first."""
        return list(dict.fromkeys([self.final, *self.sources(READS_X, READS_BOTH)]))


class RowLoop(NamedTuple):
    address: int
    width: int
    engine: Any  # owns the code


@functools.lru_cache(maxsize=64)
def compile_row(shape: Shape, wide: bool) -> RowLoop:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = ""
    with contextlib.suppress(RuntimeError):  # some systems do not tell
        features = llvm.get_host_cpu_features().flatten()
    target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=features, opt=2, jit=True
    )
    writer = _RowWriter(shape, wide)
    module = llvm.parse_assembly(str(writer.write()))
    module.verify()
    engine = llvm.create_mcjit_compiler(module, target)
    engine.finalize_object()
    return RowLoop(engine.get_function_address("row"), writer.width, engine)


class _RowWriter:
    def __init__(self, shape: Shape, wide: bool) -> None:
        self.shape = shape
        self.function = ir.Function(ir.Module(), ROW_SIGNATURE, "row")
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        self.numbers = (Wide if wide else Plain)(self.builder)
        self.width = len(shape.stored) * self.numbers.parts
        self.columns, self.is_first, self.classes, self.row, self.x, self.y = self.function.args[:6]
        self.vectors, self.tables = self.function.args[6:]

    def write(self) -> Any:
        b, shape, parts = self.builder, self.shape, self.numbers.parts
        x_ids, x_classes = self._load(self.x, ID, INTEGERS), self._classes(self.x)
        row_parts = {
            (factor, part): self._gather(self.vectors, _INT(3 * factor + part), x_classes)
            for factor in range(len(shape.forms))
            for part in (BY_X, IF_EQUAL)
        }
        unit = b.select(b.icmp_signed("!=", self.is_first, _INT(0)), floats(1), floats(0))
        first_seed = self.numbers.value(unit)
        entry, loop = b.block, self.function.append_basic_block()
        b.branch(loop)

        b.position_at_end(loop)
        zero = (floats(0),) * parts
        column = b.phi(_INT)
        seed = self._carried()
        left = {state: self._carried() for state in shape.sources(READS_Y)}
        corner = {state: self._carried() for state in shape.sources(READS_BOTH)}
        cell = b.add(self.row, b.mul(column, _INT(8 * LANES * self.width)))
        above = {
            state: tuple(self._load(cell, slot * parts + part, FLOATS) for part in range(parts))
            for slot, state in enumerate(shape.stored)
        }
        weights = self._weights(column, x_ids, x_classes, row_parts)
        here = self._cell(seed, weights, above, left, corner)
        for slot, state in enumerate(shape.stored):
            for part, vector in enumerate(here[state]):
                b.store(vector, self._pointer(cell, slot * parts + part, FLOATS), align=8)

        following = b.add(column, _INT(1))
        carried = [((column,), (_INT(0),), (following,)), (seed, first_seed, zero)]
        carried += [(left[state], zero, here[state]) for state in left]
        carried += [(corner[state], zero, above[state]) for state in corner]
        for numbers in carried:
            for phi, initial, later in zip(*numbers, strict=True):
                phi.add_incoming(initial, entry)
                phi.add_incoming(later, loop)
        done = self.function.append_basic_block()
        b.cbranch(b.icmp_signed("<", following, self.columns), loop, done)
        b.position_at_end(done)
        b.ret_void()
        return self.function.module

    def _cell(self, seed: Number, weights: list[Number | None], *earlier: _Cell) -> _Cell:
        """`earlier` are the cells above, to the left and in the corner between those."""
        here: _Cell = {}
        neighbours = here, *earlier  # indexed by what a term reads
        incoming: list[dict[int, list[Any]]] = [{} for _ in range(self.shape.num_states)]
        # What comes from the left is added last, since each column waits for it.
        ordered = sorted(self.shape.terms, key=lambda term: term[2] == READS_Y)
        for source, target, reads, factor in ordered:
            incoming[target].setdefault(factor, []).append((reads, source))
        for state, by_factor in enumerate(incoming):
            products: list[Product] = [(None, [seed])] if state == self.shape.start else []
            for factor, terms in by_factor.items():
                products.append((weights[factor], [neighbours[r][source] for r, source in terms]))
            here[state] = self.numbers.total(products or [(None, [self.numbers.value(floats(0))])])
        return here

    def _weights(
        self, column: Any, x_ids: Any, x_classes: list[Any], row_parts: dict[tuple[int, int], Any]
    ) -> list[Number | None]:
        b = self.builder
        place = b.add(self.y, b.mul(column, _INT(8 * LANES * 2)))
        equal = b.icmp_signed("==", x_ids, self._load(place, ID, INTEGERS))
        y_classes = self._classes(place)
        x_rows = [b.mul(x_class, self.classes) for x_class in x_classes]
        pairs = list(map(b.add, x_rows, y_classes))
        weights: list[Number | None] = []
        for factor, form in enumerate(self.shape.forms):
            summands = [row_parts[factor, BY_X]] if form.vectors[BY_X] else []
            if form.vectors[BY_Y]:
                summands.append(self._gather(self.vectors, _INT(3 * factor + BY_Y), y_classes))
            if form.vectors[IF_EQUAL]:
                summands.append(b.select(equal, row_parts[factor, IF_EQUAL], floats(0)))
            if form.table != NO_TABLE:
                first_row = b.mul(_INT(form.table), self.classes)
                summands.append(self._gather(self.tables, first_row, pairs))
            weight = functools.reduce(b.fadd, summands) if summands else floats(0)
            weights.append(None if form.is_one else self.numbers.weight(weight))
        return weights

    def _carried(self) -> Number:
        return tuple(self.builder.phi(FLOATS) for _ in range(self.numbers.parts))

    def _classes(self, place: Any) -> list[Any]:
        return [self._load(place, CLASS * LANES + lane, _INT) for lane in range(LANES)]

    def _gather(self, address: Any, row: Any, indices: list[Any]) -> Any:
        """From an array of float64 whose rows have an entry for each class."""
        b = self.builder
        base = b.add(address, b.mul(b.mul(row, self.classes), _INT(8)))
        vector = floats(0)
        for lane, index in enumerate(indices):
            vector = b.insert_element(vector, self._load(base, index, _FLOAT), _INT(lane))
        return vector

    def _pointer(self, address: Any, index: Any, kind: Any) -> Any:
        pointer = self.builder.inttoptr(address, kind.as_pointer())
        return self.builder.gep(pointer, [_INT(index) if isinstance(index, int) else index])

    def _load(self, address: Any, index: Any, kind: Any) -> Any:
        return self.builder.load(self._pointer(address, index, kind), align=8)
