"""The two collections of a job, labelled for one recurrence."""

from typing import NamedTuple

import numpy as np

from wfst.interface import Batch, id_map

from .recurrence import Recurrence


class Side(NamedTuple):
    ids: np.ndarray  # int32[arcs]; two arcs, one from each side, agree if their symbols do
    classes: np.ndarray  # int32[arcs]
    bounds: np.ndarray  # int64[pieces + 1]


def label_sides(recurrence: Recurrence, x: Batch, y: Batch) -> tuple[Side, Side]:
    first = Side(x.labels, recurrence.classes(x.table)[x.labels], x.bounds)
    if y is x:
        return first, first
    ids = y.labels if y.table is x.table else id_map(y.table.symbols, x.table)[y.labels]
    return first, Side(ids, recurrence.classes(y.table)[y.labels], y.bounds)
