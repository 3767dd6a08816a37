"""Gram matrices as files: NumPy's .npy, TSV, and LIBSVM's precomputed format."""

import itertools
import math
import os
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..datasets.dataset import Dataset
from ..datasets.output import RowWriter, opened
from ..datasets.records import log
from ..engine import tiles
from ..inputs.collection import Inputs
from ..kernels.base import Kernel
from ..runtime import progress
from ..runtime.errors import InputError, Parameter
from ..runtime.run import Run

_SUFFIXES = {".npy": "npy", ".tsv": "tsv", ".libsvm": "libsvm", ".svm": "libsvm"}


def gram_format(path: str, format: str | None) -> str:
    suffix = ".tsv" if path == "-" else os.path.splitext(path)[1].lower()
    if format is None and suffix not in _SUFFIXES:
        advice = f"end the name with {', '.join(_SUFFIXES)}, or give ", Parameter("output_format")
        raise InputError(f"cannot tell a format from {path!r}; ", *advice)
    return format or _SUFFIXES[suffix]


def write_gram(
    kernel: Kernel, rows: Dataset, columns: Dataset | None, path: str, format: str, run: Run
) -> None:
    """Write K(rows, columns) to a file or to "-". The kernel learns from the columns."""
    x = Inputs(rows.inputs, rows.ids)
    y = x if columns is None else Inputs(columns.inputs, columns.ids)
    columns = columns or rows
    kernel._fit(y, None if columns.labels is None else np.array(columns.labels), run)
    gram = kernel._matrix(x, None if x is y else y)
    if format == "npy" and path != "-" and (os.path.isfile(path) or not os.path.exists(path)):
        tiles.write_npy(gram, path, run)
    else:
        _stream(_matrix_rows(gram, run), rows, columns, path, format)
    log.info("wrote a %s × %s Gram matrix", f"{len(x):,}", f"{len(y):,}")


def _stream(
    matrix: Iterator[np.ndarray], rows: Dataset, columns: Dataset, path: str, format: str
) -> None:
    """Row after row, as text and pipes need."""
    first = list(itertools.islice(matrix, 1))  # so that unusable data prints no header
    matrix = itertools.chain(first, matrix)
    with opened(path, binary=format == "npy") as stream:
        if format == "npy":
            tiles.write_npy_header(stream, (len(rows), len(columns)))
            stream.writelines(row.astype("<f8", copy=False).tobytes() for row in matrix)
        elif format == "tsv":
            lines = ([name, *row.tolist()] for row, name in zip(matrix, rows.ids, strict=True))
            RowWriter(stream, ["id", *columns.ids]).write(lines)
        else:
            labelled = zip(matrix, _numeric_labels(rows, columns), strict=True)
            for number, (row, label) in enumerate(labelled, 1):
                cells = " ".join(f"{i}:{value!r}" for i, value in enumerate(row.tolist(), 1))
                stream.write(f"{label} 0:{number} {cells}\n")


def _matrix_rows(gram: tiles.Gram, run: Run) -> Iterator[np.ndarray]:
    """A matrix beyond the memory budget is computed a band of rows at a time."""
    if gram.nbytes <= run.memory:
        yield from tiles.in_memory(gram, run)
        return
    x, y = gram.x, gram.y or gram.x
    run = run.announce(sum(quote.seconds for quote in gram.quotes(run)), "the Gram matrix")
    run.require(8 * len(y), "one row of the Gram matrix")
    y.reused = True
    step = max(1, run.memory // (32 * len(y)))  # a quarter, since a sum holds three bands at once
    with progress.task("Gram matrix", len(x)) as advance:
        for low in range(0, len(x), step):
            with progress.reporting(None):
                band = tiles.in_memory(
                    gram._replace(x=x[low : low + step], y=y, is_symmetric=False, terms=[]), run
                )
            yield from band
            advance(len(band))


def _numeric_labels(rows: Dataset, columns: Dataset) -> list[str]:
    """LIBSVM takes only numbers. Classes are numbered by the columns, so test files match."""
    if rows.labels is None:
        return ["0"] * len(rows)
    known = sorted(set(columns.labels or ()))
    classes = known + sorted(set(rows.labels) - set(known))
    with suppress(ValueError):  # from a label that is not a number
        if len(set(filter(math.isfinite, map(float, classes)))) == len(classes):
            return [repr(float(label)).removesuffix(".0") for label in rows.labels]
    numbers = {label: str(number) for number, label in enumerate(classes)}
    log.info("labels are written as %s", ", ".join(f"{n} for {c!r}" for c, n in numbers.items()))
    return [numbers[label] for label in rows.labels]
