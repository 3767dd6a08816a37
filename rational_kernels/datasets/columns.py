"""Which column of a table is the input, the label and the id: by option, name or content."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, median

from wfst.errors import FormatError, InputError

from .records import Column, Options, Origin, column_flag, flag, listed, log, shown

# fmt: off
NAMES = {
    "input": {
        "input", "text", "sentence", "message", "sms", "document", "content", "body", "review",
        "tweet", "comment", "question", "query", "utterance", "transcript", "example", "string",
        "sequence", "seq", "dna", "rna", "protein", "peptide", "tokens", "lattice", "onebest",
    },
    "label": {
        "label", "labels", "class", "category", "target", "y", "intent", "sentiment", "topic",
    },
    "id": {
        "id", "key", "index", "uid", "uttid", "seqid", "accession", "identifier", "unnamed0",
        "indexlevel0",
    },
    "other": {
        "set", "split", "fold", "partition", "validation", "group", "speaker", "date", "weight",
    },
}
# fmt: on
_KNOWN = frozenset().union(*NAMES.values())
_PLACEHOLDER = re.compile(r"(v|x|var|col|column|field|unnamed)\d+")
_NO_MARKS = str.maketrans("−", "-", ".,")
_CODE = re.compile(r"[\w.:#-]*")
_BASES = re.compile(r"[ACGTUN]{3,}|[acgtun]{3,}")
_RESIDUES = re.compile(r"[ACDEFGHIKLMNPQRSTVWXY*_.-]{7,}|[ACGTUNacgtun]{7,}")
_FEWEST_LETTER_COLUMNS = 8
_CLEARLY_LONGER, _FAR_SHORTER = 1.5, 1 / 3  # ratios of mean lengths
_ENOUGH_ROWS = 8

Values = Sequence[str]


def folded(name: str) -> str:
    """A column name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def is_known_name(cell: str, options: Options) -> bool:
    if len(cell) > 100:
        return False
    name = folded(cell)
    asked = [*options.columns.values(), options.trained_on]
    return (
        name in _KNOWN
        or bool(_PLACEHOLDER.fullmatch(name))
        or any(isinstance(a, str) and not a.isdecimal() and name == folded(a) for a in asked)
    )


def finite_number(text: str) -> float | None:
    """As `float` reads it, but not "nan", "inf" or "1_000", which in a table are words."""
    try:
        return value if math.isfinite(value := float(text)) and "_" not in text else None
    except ValueError:
        return None


def is_number(value: str) -> bool:
    """With either decimal mark, and any thousands separators."""
    return finite_number(value.translate(_NO_MARKS)) is not None


def are_numbers(values: Values) -> bool:
    """Mostly numbers: a faulty cell is reported later, with its line."""
    filled = [value for value in values if value]
    return 2 * sum(map(is_number, filled)) > len(filled)


def repeat(values: Values) -> bool:
    """Few different values, as classes have."""
    filled = [value for value in values if value]
    return bool(filled) and len(set(filled)) <= 0.75 * len(filled)


def are_classes(values: Values, classes: frozenset[str] | None) -> bool:
    return 2 * sum(value in (classes or ()) for value in values) >= max(1, len(values))


def are_ids(values: Values) -> bool:
    """Row numbers, or codes such as `seq12` that all differ."""
    if len(set(values)) < len(values) or not values:
        return False
    if all(value.isdecimal() and len(value) < 19 for value in values):
        numbers = [int(value) for value in values]
        return len(numbers) > 2 and numbers == sorted(numbers)
    return not are_numbers(values) and all(
        _CODE.fullmatch(value) and re.search(r"\d", value) for value in values
    )


def _are_sequences(values: Values) -> bool:
    return sum(bool(_RESIDUES.fullmatch(value)) for value in values) > 0.8 * len(values)


def _are_sentences(values: Values) -> bool:
    return 2 * sum(value.count(" ") > 1 for value in values) > len(values)


def join_letter_columns(names: list[str], columns: list[list[str]], options: Options) -> range:
    """Many columns of one letter each are a sequence, which is moved into the first of them."""
    asked = {str(column) for role, column in options.columns.items() if role != "input"}

    def holds_letters(i: int) -> bool:
        is_claimed = folded(names[i]) in _KNOWN or not asked.isdisjoint((names[i], str(i + 1)))
        letters = sum(len(value) == 1 and value.isalpha() for value in columns[i])
        return not is_claimed and letters > 0.8 * len(columns[i])

    runs = ([*run] for holds, run in groupby(range(len(names)), holds_letters) if holds)
    if len(run := max(runs, key=len, default=[])) < _FEWEST_LETTER_COLUMNS:
        return range(0)
    # A class of one letter may stand at either end: its name or its few values give it away.
    stems, sizes = [re.sub(r"\d", "", name) for name in names], [len(set(c)) for c in columns]
    run = [i for i in run if stems[i] == stems[run[len(run) // 2]]]
    first, last, usual = run[0], run[-1], median(sizes[i] for i in run)
    is_doubtful = not (names[first] or asked) and 2 * min(sizes[first], sizes[last]) <= usual
    if is_doubtful or last - first >= len(run) or len(run) < _FEWEST_LETTER_COLUMNS:
        return range(0)
    name = names[first] and f"{names[first]} to {names[last]}"
    if options.input_column not in (None, name):
        return range(0)
    names[first], joined = name, [*map("".join, zip(*columns[first : last + 1], strict=True))]
    columns[first : last + 1] = [joined, *([""] * len(joined) for _ in run[1:])]
    return range(first, last + 1)


def find_column(column: Column, names: Values, role: str, origin: Origin) -> int:
    """The position of a column given by name, or by number counting from 1."""
    option, wanted = column_flag(role), str(column)
    matches = [i for i, name in enumerate(names) if name and name == wanted] or [
        i for i, name in enumerate(names) if name and folded(name) == folded(wanted)
    ]
    if len(matches) > 1:
        problem = f"{origin.name} has {len(matches)} columns named {shown(wanted)}"
        raise FormatError(f"{problem}; give ", option, " a number")
    if matches:
        return matches[0]
    if wanted.isdecimal() and len(wanted) < 19 and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    choices = f"one of {listed(filter(None, names))} or " if any(names) else ""
    choices += f"a number from 1 to {len(names)}" + ", or a file that exists" * (role == "group")
    raise FormatError(f"{origin.name} has no column {shown(column)}; ", option, f" takes {choices}")


def choose_columns(
    names: Values, columns: Sequence[Values], options: Options, origin: Origin
) -> dict[str, int]:
    """Positions by role, from the names ("" for none) and a sample of each column's values."""
    roles = {role: find_column(c, names, role, origin) for role, c in options.columns.items()}
    chooser = _Chooser(names, columns, options, origin, roles)
    chooser.choose()
    if options.input_column is None and not chooser.as_in_training():
        chooser.check_rivals()
    origin.input_column = names[roles["input"]] or None
    found = [f"{role} {chooser.title(position)}" for role, position in roles.items()]
    log.info("%s: %s", origin.name, ", ".join(found if "label" in roles else [*found, "no labels"]))
    return roles


@dataclass
class _Chooser:
    """Adds to `roles` the columns that the caller left open. Each step lists candidates."""

    names: Values
    columns: Sequence[Values]
    options: Options
    origin: Origin
    roles: dict[str, int]

    def choose(self) -> None:
        if "input" in self.roles and self.roles["input"] == self.roles.get("label"):
            raise InputError(
                flag("input_column"), " and ", flag("label_column"), " name the same column"
            )
        # Whatever a name settles comes first, leaving fewer columns to tell apart by content.
        steps = (
            ("input", self.input_by_name),
            ("label", self.label_by_name),
            ("id", lambda: self.named("id")[:1]),
            ("input", self.input_by_content),
            ("id", self.names_of_records),
            ("label", self.label_by_content),
            ("id", self.id_by_content),
        )
        for role, step in steps:
            if role in self.roles or (role == "label" and self.options.labelled_elsewhere):
                continue
            candidates = step()
            if len(candidates) == 1:
                self.roles[role] = candidates[0]
            elif candidates and (role == "input" or not self.options.streaming):
                raise self.question(role, candidates)
        if "input" not in self.roles:
            advice = "choose one with ", flag("input_column"), ", or check ", flag("delimiter")
            raise FormatError(f"{self.origin.name} has no column that holds inputs; ", *advice)

    def check_rivals(self) -> None:
        """Ask if a column that is left over has as good a claim to be the input."""
        own = self.roles["input"]
        if folded(self.names[own]) == "lattice":
            return
        chosen, is_named = self.columns[own], folded(self.names[own]) in NAMES["input"]

        def is_rival(values: Values) -> bool:
            if are_numbers(values) or are_ids(values) or len(set(values)) == 1:
                return False
            ratio = fmean(map(len, values)) / max(fmean(map(len, chosen)), 1)
            varies_more = repeat(chosen) and len(set(values)) > len(set(chosen))
            if _are_sequences(values):  # but a barcode or a category is no rival to a long read
                is_alike = _are_sequences(chosen) and not (is_named and repeat(values))
                return ratio > _FAR_SHORTER and (varies_more or is_alike)
            if is_named:  # a text may well repeat, once for each person who labelled it
                return varies_more and _are_sentences(values) and not _are_sentences(chosen)
            is_label = are_classes(values, self.options.classes)
            return not is_label and (varies_more or ratio > _CLEARLY_LONGER)

        others = [i for i in self.unclaimed() if is_rival(self.columns[i])]
        if others:
            raise self.question("input", sorted([own, *others]))

    def question(self, role: str, candidates: list[int]) -> FormatError:
        problem = f"the {role} could be {' or '.join(map(self.title, candidates[:8]))}"
        return FormatError(f"{self.origin.name}: {problem}; choose with ", column_flag(role))

    def title(self, position: int) -> str:
        name = self.names[position]
        return f"column {shown(name) if name else position + 1}"

    def free(self) -> list[int]:
        return [i for i in range(len(self.names)) if i not in self.roles.values()]

    def named(self, role: str) -> list[int]:
        return [i for i in self.free() if folded(self.names[i]) in NAMES[role]]

    def unclaimed(self) -> list[int]:
        """Columns with values whose name does not give them another purpose."""
        free = self.free()
        return [i for i in free if any(self.columns[i]) and folded(self.names[i]) not in _KNOWN]

    def as_in_training(self) -> list[int]:
        trained_on = folded(self.options.trained_on or "")
        return [i for i, name in enumerate(self.names) if trained_on and folded(name) == trained_on]

    def input_by_name(self) -> list[int]:
        return [i for i in self.as_in_training() if i in self.free()] or self.named("input")

    def label_by_name(self) -> list[int]:
        named = self.named("label")
        if (classes := self.options.classes) and not named and len(self.names) > 1:
            return [i for i in self.free() if are_classes(self.columns[i], classes)]
        return [i for i in named if folded(self.names[i]) == "label"] or named

    def input_by_content(self) -> list[int]:
        pool = self.unclaimed()
        for unlikely in (are_numbers, are_ids, repeat):
            pool = [i for i in pool if not unlikely(self.columns[i])] or pool
        margin = _CLEARLY_LONGER
        if all(repeat(self.columns[i]) for i in pool):
            # All of them repeat as labels do, and labels can be longer than short inputs.
            margin *= 2
            if len(pool) == 2 == len(self.unclaimed()) and "label" not in self.roles:
                pool = (
                    [i for i in pool if _are_sequences(self.columns[i])]
                    or [i for i in pool if all(map(_BASES.fullmatch, self.columns[i]))]
                    or pool
                )
        length = {i: fmean(map(len, self.columns[i])) for i in pool}
        longest = max(length.values(), default=0.0)
        pool = [i for i in pool if length[i] * margin > longest]
        return [i for i in pool if any(" " in value for value in self.columns[i])] or pool

    def names_of_records(self) -> list[int]:
        named = [i for i in self.free() if folded(self.names[i]) == "name"]
        return [i for i in named if len(set(self.columns[i])) == len(self.columns[i])][:1]

    def label_by_content(self) -> list[int]:
        if self.options.classes:
            return []
        pool = [i for i in self.unclaimed() if not are_ids(self.columns[i])]
        numbers = [i for i in pool if are_numbers(self.columns[i])]
        if self.options.numeric:
            return numbers or pool or self.unclaimed()
        few = [i for i in pool if len(self.columns[i]) < _ENOUGH_ROWS]
        return [i for i in pool if repeat(self.columns[i])] or numbers or few

    def id_by_content(self) -> list[int]:
        for i in self.unclaimed():
            values = self.columns[i]
            unnamed_first = i == 0 and not self.names[i] and len(set(values)) == len(values)
            if (unnamed_first and all(values)) or are_ids(values):
                return [i]
        return []
