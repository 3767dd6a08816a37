"""Small data files for tests to write and read back."""

import csv
import io
import warnings

from rational_kernels import read_dataset


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def table(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def read_quietly(path, **options):
    """Read a file that must not need a warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return read_dataset(path, **options)


def pairs(dataset):
    return list(zip(dataset.inputs, dataset.labels, strict=True))
