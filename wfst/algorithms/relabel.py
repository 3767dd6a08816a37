"""Operations on labels: projection, renaming, and writing wildcards out. Each takes linear time."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ..construction import check_limit, offsets_of
from ..errors import InputError, InputTypeError, SizeLimitError
from ..fst import Fst
from ..symbols import ANY, ANY_ID, EPSILON, SAME, SAME_ID, Label, Symbol, SymbolTable, number_labels
from .operands import check_alphabet_free_sum
from .trim import take_arcs


def project(fst: Fst, side: str) -> Fst:
    if side not in ("input", "output"):
        raise InputError(f"side must be 'input' or 'output', not {side!r}")
    kept, dropped = (
        (fst._ilabels, fst._olabels) if side == "input" else (fst._olabels, fst._ilabels)
    )
    if fst.has_wildcards:
        if ANY_ID in dropped:
            check_alphabet_free_sum(f"projecting on the {side}", fst._semiring)
        kept = np.where(kept == ANY_ID, np.int32(SAME_ID), kept)
    return fst._replace(ilabels=kept, olabels=kept)


def map_labels(fst: Fst, mapping: Mapping[Any, Label] | Callable[[Any], Label], side: str) -> Fst:
    if side not in ("input", "output", "both"):
        raise InputError(f"side must be 'input', 'output' or 'both', not {side!r}")
    if not (isinstance(mapping, Mapping) or callable(mapping)):
        raise InputTypeError(f"map_labels takes a dict or a function, not {mapping!r}")
    chosen = (side != "output", side != "input")
    sides = (fst._ilabels, fst._olabels)
    if side != "both" and SAME_ID in fst._ilabels:
        raise InputError("SAME cannot be renamed on one side; call fst.expand(alphabet) first")

    labels: list[Label] = []
    positions = []
    for ids, renamed in zip(sides, chosen, strict=True):
        used = np.bincount(ids, minlength=1) > 0
        positions.append((len(labels) + np.cumsum(used) - 1).take(ids))
        for label in map(fst._table.label_of, np.flatnonzero(used).tolist()):
            labels.append(_renamed(label, mapping) if renamed else label)
    table, new_ids = number_labels(labels)
    ilabels, olabels = (new_ids.take(position) for position in positions)
    return fst._replace(ilabels=ilabels, olabels=olabels, table=table)


def _renamed(label: Label, mapping: Mapping[Any, Label] | Callable[[Any], Label]) -> Label:
    if label in (EPSILON, ANY, SAME):
        return label
    new = mapping.get(label, label) if isinstance(mapping, Mapping) else mapping(label)
    if new is ANY or new is SAME:
        raise InputError(f"{label!r} can be renamed to a symbol or EPSILON, but not to {new}")
    return new


def expand(fst: Fst, alphabet: Iterable[Symbol], max_size: int) -> Fst:
    if isinstance(alphabet, set | frozenset):
        alphabet = sorted(alphabet, key=repr)  # the same machine in every process
    max_size = check_limit(max_size, "max_size")
    table, ids = fst._table.merged(SymbolTable(alphabet))
    if not fst.has_wildcards:
        return fst
    ids = ids[SAME_ID + 1 :]
    inputs = np.where((fst._ilabels == ANY_ID) | (fst._ilabels == SAME_ID), len(ids), 1)
    outputs = np.where(fst._olabels == ANY_ID, len(ids), 1)
    counts = inputs * outputs
    if (total := counts.sum(dtype=float)) > max_size:
        raise SizeLimitError(
            f"expanding over {len(ids):,} symbols gives {total:,.0f} arcs, more than "
            f"{max_size:,}; raise max_size or use a smaller alphabet"
        )
    firsts = offsets_of(counts)
    arcs = np.repeat(np.arange(fst.num_arcs), counts)
    result = take_arcs(fst, arcs, firsts[fst._offsets])
    input_ranks, output_ranks = np.divmod(np.arange(len(arcs)) - firsts[arcs], outputs[arcs])
    ilabels, olabels = result._ilabels, result._olabels  # fresh arrays
    copied = ilabels == SAME_ID
    reads_any, writes_any = copied | (ilabels == ANY_ID), olabels == ANY_ID
    ilabels[reads_any], olabels[writes_any] = (
        ids[input_ranks[reads_any]],
        ids[output_ranks[writes_any]],
    )
    olabels[copied] = ilabels[copied]
    return result._replace(table=table)
