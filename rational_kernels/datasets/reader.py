"""Reading a data set whole, or in pieces of bounded size."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wfst.errors import FormatError, InputError, InputTypeError

from .dataset import Dataset
from .formats.folder import read_folder
from .formats.registry import FORMAT_NAMES, read_file
from .labels import class_names, targets
from .lattices import LatticeLoader
from .records import Column, Options, Record, column_flag, flag, log, shown, take
from .review import review
from .side_files import attach
from .source import name_of

File = str | os.PathLike[str]
Files = File | Sequence[File] | Mapping[Any, File | Sequence[File]]

_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_PIECE_SYMBOLS = 1 << 22


def read_dataset(
    path: Files,
    *,
    format: str | None = None,
    sheet: Column | None = None,
    input_column: Column | None = None,
    label_column: Column | None = None,
    id_column: Column | None = None,
    split_column: Column | None = None,
    labels: File | None = None,
    groups: File | int | None = None,
    numeric: bool = False,
    decimal: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    quotes: bool | None = None,
    lattice: Mapping[str, Any] | None = None,
) -> Dataset:
    """Read inputs and their labels into memory, inferring whatever is left as None.

    What was inferred goes to the "rational_kernels" logger at level INFO, and whatever had to be
    mended to `warnings`. Messages spell options as the command line does: `--input-column` is
    `input_column=`, and an error's `parameters` lists the Python names.

    Args:
        path: A file (it may be gzipped, or alone in a zip), "-" for standard input, a folder with
            a folder for each class, a list of these, or a mapping from each label to its files.
        format: "csv", "tsv", "fasta", "fastq", "jsonl" (also for a JSON array), "fasttext", "trec",
            "lines", "arff", "workbook", "parquet" or "lattices".
        sheet: Of a workbook with several: a name, or a number counting from 1.
        input_column: The column of inputs: a name, or a number counting from 1. This and the next
            three also choose JSON keys and the fields of FASTA headers.
        label_column: The column of labels or targets.
        id_column: The column that names each record.
        split_column: The column that says "train" or "test", for `Dataset.subset`.
        labels: A file with a label on each line, or with an id and its label on each line.
        groups: A column, or a file like `labels` (such as Kaldi's utt2spk).
        numeric: Read the labels as floats, for regression.
        decimal: "." or ",": the decimal mark of those floats.
        encoding: The name of a text encoding.
        delimiter: The character between cells.
        header: Whether a table's first row holds names.
        quotes: Whether quotation marks enclose cells, or are plain text.
        lattice: Keyword arguments for `wfst.read_lattice`, used if the inputs are lattices.

    Returns:
        The records in the order of the files. Its `labels` is None if they give none.

    Raises:
        ValueError: A file is ambiguous, damaged or empty, or an option does not fit it.
        OSError: A file cannot be opened.

    Example:
        >>> import pathlib, rational_kernels as rk
        >>> _ = pathlib.Path("mail.csv").write_text("text,label\\nSee you,ham\\nWin now,spam\\n")
        >>> data = rk.read_dataset("mail.csv")
        >>> data.inputs, data.labels
        (['See you', 'Win now'], ['ham', 'spam'])
    """
    if decimal not in (None, ".", ","):
        raise InputError(flag("decimal"), f" is {shown(decimal)}; expected '.' or ','")
    if labels is not None and isinstance(path, Mapping):
        raise InputError(flag("labels"), " cannot be combined with one file for each class")
    group_file = groups if isinstance(groups, str | os.PathLike) and _is_file(groups) else None
    options = _options(
        format=format,
        sheet=sheet,
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        quotes=quotes,
        input_column=input_column,
        label_column=label_column if labels is None else None,
        id_column=id_column,
        group_column=None if group_file else groups,
        split_column=split_column,
        numeric=numeric,
        classes=None if labels is None else frozenset(),
        blank_lines="inner" if labels is None else "all",
    )
    name = describe(path)
    loader = LatticeLoader(lattice)
    records = list(loader.load(_records(path, options)))
    if not records:
        raise FormatError(f"{name} holds no records")
    if labels is not None:
        records = attach(records, "label", _spelled(labels), encoding, label_column)
    if group_file:
        records = attach(records, "group", _spelled(group_file), encoding)
    for role, asked in (("group", groups), ("split", split_column)):
        if asked is not None:
            _require(records, role)
    values: list[Any] | None = None
    if any(record.label and record.label.strip() for record in records):
        _require(records, "label")
        texts = [record.label or "" for record in records]
        values = targets(records, decimal, name) if numeric else class_names(texts, name)
    review(records, name)
    log.info("%s: %s records", name, f"{len(records):,}")
    return _dataset(records, values, 1, loader)


def stream_dataset(
    path: Files,
    *,
    rows: int = 10_000,
    classes: Iterable[Any] | None = None,
    trained_on: str | None = None,
    lattice: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Iterator[Dataset]:
    """Yield a data set in order, at most `rows` records at a time, in constant memory.

    This is for prediction, so labels are optional and unchecked: a piece has them, as text, only
    if all its records do. An empty file yields nothing.

    Args:
        classes: The model's classes, which tell a labelled table from text that has commas.
        trained_on: The training set's `input_column`, taken if this file has such a column.
        lattice: The training set's `lattice`.
        reading: `format`, `sheet`, `input_column`, `label_column`, `id_column`, `numeric`,
            `encoding`, `delimiter`, `header` and `quotes`, as for `read_dataset`.
    """
    if rows < 1:
        raise InputError(f"rows is {rows}; expected at least 1")
    known = None if classes is None else frozenset(map(str, classes))
    options = _options(classes=known, trained_on=trained_on, streaming=True, **reading)
    loader = LatticeLoader(lattice)
    records = loader.load(_records(path, options))
    first = 1
    while piece := take(records, _size, rows, _PIECE_SYMBOLS):
        labels = [(record.label or "").strip() for record in piece]
        yield _dataset(piece, labels if all(labels) else None, first, loader)
        first += len(piece)


def require_labels(dataset: Dataset, path: Files) -> None:
    """Refuse data without labels, listing the ways to supply them."""
    if dataset.labels is None:
        raise FormatError(
            f"found no labels in {describe(path)}; point to them with ", flag("label_column"),
            " (and ", flag("delimiter"), ", if it is a table), give a file of them with ",
            flag("labels"), ", or give one file for each class with ", flag("positive"), " and ",
            flag("negative"),
        )  # fmt: skip


def describe(path: Files) -> str:
    names = [name_of(name) for _, name in _files(path)]
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _is_file(path: File) -> bool:
    return not isinstance(path, str) or (os.path.exists(path) and not os.path.isdir(path))


def _options(**choices: Any) -> Options:
    options = Options(**choices)
    if options.format is not None and options.format not in FORMAT_NAMES:
        expected = f"expected one of {', '.join(FORMAT_NAMES)}"
        raise InputError(flag("format"), f" is {shown(options.format)}; {expected}")
    for name in ("header", "quotes"):
        if not isinstance(getattr(options, name), bool | None):
            raise InputTypeError(f"{name} is {shown(choices[name])}; expected True, False or None")
    if options.delimiter is None:
        return options
    delimiter = _DELIMITER_WORDS.get(options.delimiter, options.delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        expected = "expected one character, such as ';', or 'tab'"
        raise InputError(flag("delimiter"), f" is {shown(delimiter)}; {expected}")
    return replace(options, delimiter=delimiter)


def _spelled(path: Any) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected the path of a file, got {type(path).__name__}")
    return os.fspath(path)


def _files(path: Files) -> list[tuple[str | None, str]]:
    """Each file with the label of all its records, if it has one."""
    if isinstance(path, Mapping):
        return [(str(label), name) for label, files in path.items() for _, name in _files(files)]
    return [(None, _spelled(file)) for file in (path if isinstance(path, list | tuple) else [path])]


def _records(path: Files, options: Options) -> Iterator[Record]:
    files = _files(path)
    if not files:
        raise InputError("expected at least one file to read, got none")
    for label, name in files:
        own = options if label is None else options.for_one_class()
        records = read_folder(Path(name), own) if os.path.isdir(name) else read_file(name, own)
        if len(files) == 1 and label is None:
            yield from records
            return
        count = 0
        for count, record in enumerate(records, 1):
            yield record._replace(
                label=record.label if label is None else label, id=record.id or f"{name}:{count}"
            )
        if not count and not options.streaming:
            raise FormatError(f"{name} holds no records")


def _size(record: Record) -> int:
    item = record.input
    return len(item) if isinstance(item, str | list) else item.num_arcs


def _dataset(records: list[Record], labels: Any, first: int, loader: LatticeLoader) -> Dataset:
    head = records[0]
    return Dataset(
        inputs=[record.input for record in records],
        labels=labels,
        ids=[(r.id or "").strip() or str(n) for n, r in enumerate(records, first)],
        groups=None if head.group is None else [(r.group or "").strip() for r in records],
        splits=None if head.split is None else [(r.split or "").strip() for r in records],
        input_column=head.origin.input_column,
        lattice=loader.settings,
    )


def _require(records: list[Record], role: str) -> None:
    for record in records:
        if not (getattr(record, role) or "").strip():
            raise record.error(f"the record has no {role}; add it or check ", column_flag(role))
