"""The options that say how to read data, and the data sets that they lead to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import click

import rational_kernels as rk
from wfst.formats import interface as formats

from .. import datasets
from .bundles import Bundle, Option, Values, given, refuse


class _FormatOption(Option):
    def get_help_record(self, ctx: click.Context) -> Any:
        """Lists the formats only when asked, since `rk --help` should not wait for the readers."""
        *names, last = datasets.reader.FORMAT_NAMES
        return "--format NAME", f"{', '.join(names)} or {last}."


layout_options = Bundle(
    "layout",
    "Reading data (inferred unless given)",
    _FormatOption("--format", metavar="NAME"),
    Option("--sheet", metavar="NAME", help="Of a workbook; or a number from 1."),
    Option("--input-column", metavar="COLUMN", help="A name, or a number from 1."),
    Option("--label-column", metavar="COLUMN", help="The column of labels or targets."),
    Option("--id-column", metavar="COLUMN", help="The column that names each record."),
    Option("--encoding", metavar="NAME", help="Such as utf-8 or cp1252."),
    Option("--delimiter", metavar="CHARACTER", help="Between cells; or tab, or space."),
    Option("--header/--no-header", default=None, help="Whether the first row holds names."),
    Option("--quotes/--no-quotes", default=None, help='Whether " encloses cells.'),
)

label_options = Bundle(
    "labelling",
    "Labels",
    Option(
        "--task",
        type=click.Choice(["classification", "regression"]),
        help="Regression reads the labels as numbers.  [default: classification]",
    ),
    Option("--labels", metavar="FILE", help="A label for each line or id of DATA."),
    Option(
        "--positive", metavar="FILE", multiple=True, help="Inputs labelled 1, in place of DATA."
    ),
    Option(
        "--negative", metavar="FILE", multiple=True, help="Inputs labelled 0, in place of DATA."
    ),
    Option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of targets."),
)

division_options = Bundle(
    "division",
    "Dividing data",
    Option("--split-column", metavar="COLUMN", help="The column that says train or test."),
    Option(
        "--groups", metavar="COLUMN|FILE", help="What stays within one fold, as a speaker does."
    ),
)

lattice_options = Bundle(
    "lattice",
    "Lattices",
    Option("--words", metavar="FILE", help="The symbol table, such as Kaldi's words.txt."),
    Option(
        "--lattice-weights",
        "weights",
        type=click.Choice(["auto", "p", "scores"]),
        help="Go by SLF link posteriors (p) or by scaled scores.  [default: auto]",
    ),
    Option("--acoustic-scale", type=float, help="[default: chosen and printed]"),
    Option("--lm-scale", type=float, help="Scales language-model costs.  [default: 1]"),
    Option("--word-penalty", type=float, help="A cost for each word."),
    Option("--prune", type=float, metavar="P", help="Drop arcs with a posterior below P."),
    Option("--fillers", metavar="A,B", help="Words that count as ε, in place of the usual ones."),
    Option(
        "--posteriors/--no-posteriors", default=None, help="Whether paths are made to sum to 1."
    ),
    Option(
        "--acceptor/--no-acceptor", default=None, help="Whether AT&T text has one label an arc."
    ),
)

reading_options = label_options, layout_options, lattice_options


def read_data(
    paths: Sequence[str], options: Values, saved: Values | None = None, *, labelled: bool = True
) -> rk.Dataset:
    """Read as a command's bundles of `options` say. `saved` is as for `lattice_settings`."""
    labelling = options["labelling"]
    dataset = rk.read_dataset(
        files := _files(paths, labelling),
        labels=labelling["labels"],
        numeric=labelling["task"] == "regression",
        decimal=labelling["decimal"],
        lattice=lattice_settings(saved, options["lattice"]),
        **options["layout"],
        **options.get("division", {}),
    )
    if labelled:
        datasets.reader.require_labels(dataset, files)
    return dataset


def lattice_settings(saved: Values | None, lattice: Values) -> Values:
    """The settings that other data was read with, overruled by any that are given."""
    settings = given(lattice)
    if "fillers" in settings:
        words = [word.strip() for word in settings["fillers"].split(",") if word.strip()]
        numbers = [int(word) for word in words if re.fullmatch(r"\d{1,18}", word)]
        settings["fillers"] = words + numbers
    if saved is None:
        return settings
    # This refuses a word table given as a path, so a model cannot make `rk` open other files.
    saved = formats.LatticeSettings.from_json(saved).to_json()
    if settings.keys() & {"acoustic_scale", "lm_scale", "word_penalty"}:
        saved["weights"] = "auto"  # saved link posteriors would ignore the new scales
    return saved | settings


def refuse_idle_lattice_options(options: Values, *read: rk.Dataset | None) -> None:
    if not any(dataset and dataset.lattice for dataset in read):
        refuse(options["lattice"], "is only for lattices, and the data has none")


def stream_for(model: Any, paths: Sequence[str], options: Values, **more: Any) -> Iterator[Any]:
    """Pieces of data, read as the model's training data was."""
    return datasets.reader.stream_dataset(
        list(paths),
        classes=getattr(model, "classes_", None),
        numeric=not hasattr(model, "classes_"),
        trained_on=model.metadata_.get("input_column"),
        lattice=lattice_settings(model.metadata_.get("lattice"), options.get("lattice", {})),
        **options["layout"],
        **more,
    )


def layout_for(model: Any, paths: Sequence[str], options: Values) -> Values:
    """The layout options, choosing the model's input column if the file has one of that name."""
    layout, column = options["layout"], model.metadata_.get("input_column")
    if column and not layout["input_column"] and paths and os.path.isfile(paths[0]):
        first = next(stream_for(model, paths[:1], options, rows=1), None)
        if first and (first.input_column or "").casefold() == column.casefold():
            return layout | {"input_column": column}
    return layout


def _files(paths: Sequence[str], labelling: Values) -> Any:
    """The DATA files, or the --positive and --negative files by their labels."""
    positive, negative = labelling["positive"], labelling["negative"]
    if not (positive or negative):
        if not paths:
            raise click.UsageError("give a DATA file, or --positive and --negative files")
        return list(paths)
    if paths:
        raise click.UsageError(f"--positive and --negative take the place of {paths[0]!r}")
    if not (positive and negative):
        raise click.UsageError("positive and negative files are both needed; got only one kind")
    if both := set(map(os.path.realpath, positive)) & set(map(os.path.realpath, negative)):
        raise click.UsageError(f"{min(both)} is given as both positive and negative")
    if labelling["task"] == "regression":
        raise click.UsageError("--positive and --negative give classes, not --task regression")
    return {"1": positive, "0": negative}
