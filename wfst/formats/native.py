"""The `.wfst` format: a lossless text that a person can type.

    wfst 1
    semiring real
    start 0
    0 0 <any>:<eps>      # source, target, input:output
    0 1 a 0.5            # one label stands for both sides; then the weight, unless it is one
    final 1
    end

It is parsed in plain Python, so that loading a saved model compiles nothing.
"""

import json
import math
import re

import numpy as np

from ..errors import FormatError, InputError
from ..fst import Fst
from ..semiring import BUILT_IN, Semiring
from ..symbols import ANY, EPSILON, SAME, Label, Mark, SymbolTable

VERSION = 1
MAX_UNMENTIONED_STATES = 1_000_000

_SPECIAL: dict[str, Label] = {"<eps>": EPSILON, "<any>": ANY, "<same>": SAME}
_SPECIAL_TEXT = {label: text for text, label in _SPECIAL.items()}
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_BARE = r'[^\s"#:<>]++'
_LABEL = rf"{_QUOTED}|{_BARE}|<(?:mark=(?:{_QUOTED}|{_BARE})|-?[0-9]{{1,100}}|eps|any|same)>"
_LABELS = re.compile(rf"({_LABEL})(?::({_LABEL}))?")
_FIELD = re.compile(rf'(?:{_QUOTED}|[^\s"])++|".*')
_IS_BARE = re.compile(_BARE).fullmatch


def dumps(fst: Fst) -> str:
    """The text of a machine over a built-in semiring. `loads` gives back an equal machine."""
    semiring = fst.semiring
    if BUILT_IN.get(semiring.name) != semiring:
        raise InputError(
            f"cannot write weights of the semiring {semiring.name!r}: "
            f"map them to one of {', '.join(BUILT_IN)} first, or pickle the machine"
        )
    names = [_spell(label) for label in fst._table.labels]
    one = repr(float(semiring.one))

    def weighted(line: str, weight: float) -> str:
        return line if repr(weight) == one else f"{line} {weight!r}"

    lines = [f"wfst {VERSION}", f"semiring {semiring.name}"]
    if fst._start >= 0:
        lines.append(f"start {fst._start}")
    sources = fst._sources()
    columns = (sources, fst._targets, fst._ilabels, fst._olabels, fst._weights)
    for source, target, i, o, weight in zip(*(c.tolist() for c in columns), strict=True):
        labels = names[i] if i == o and names[i] != "<any>" else f"{names[i]}:{names[o]}"
        lines.append(weighted(f"{source} {target} {labels}", weight))
    final = fst._finals != semiring.zero
    lines += [weighted(f"final {s}", fst._finals[s].item()) for s in np.flatnonzero(final)]
    mentioned = final.copy()
    mentioned[sources] = mentioned[fst._targets] = True
    lines += [f"state {s}" for s in np.flatnonzero(~mentioned) if s != fst._start]
    return "\n".join([*lines, "end", ""])


def loads(text: str, *, name: str = "the machine's text") -> Fst:
    """The machine that `text` describes. Errors call the text `name` and give the line."""
    parser = _Parser()
    for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        fields = _FIELD.findall(line) if '"' in line else line.split()
        if "#" in line:
            fields = fields[: next((i for i, f in enumerate(fields) if f[0] == "#"), None)]
        try:
            if fields:
                parser.take(fields)
        except ValueError as error:
            raise FormatError(f"{name}, line {number}: {error}") from None
    try:
        return parser.machine()
    except (ValueError, TypeError) as error:
        raise FormatError(f"{name}: {error}") from None


class _Parser:
    def __init__(self) -> None:
        self.begun = self.ended = False
        self.semiring: Semiring | None = None
        self.start = -1
        self.arcs: list[tuple[int, int, int, int]] = []
        self.weights: list[float] = []
        self.finals: dict[int, float] = {}
        self.ids = {label: i for i, label in enumerate(SymbolTable().labels)}
        self.ids_by_field: dict[str, tuple[int, int]] = {}
        self.mentions = self.num_states = 0

    def take(self, fields: list[str]) -> None:
        if self.ended:
            raise InputError("there is more text after 'end'")
        if not self.begun:
            _check_version(fields)
            self.begun = True
            return
        match fields:
            case [source, target, labels, *weight] if source[0].isdigit() and len(weight) < 2:
                self.arcs.append((self.state(source), self.state(target), *self.labels(labels)))
                self.weights.append(self.weight(weight))
            case ["final", state, *weight] if len(weight) < 2:
                if self.state(state) in self.finals:
                    raise InputError(f"state {state} is made final twice")
                self.finals[int(state)] = self.weight(weight)
            case ["state", state]:
                self.state(state)
            case ["start", state] if self.start < 0:
                self.start = self.state(state)
            case ["semiring", name] if self.semiring is None:
                if name.lower() not in BUILT_IN:
                    raise InputError(f"the semiring {name!r:.40} is none of {', '.join(BUILT_IN)}")
                self.semiring = BUILT_IN[name.lower()]
            case ["start" | "semiring" as keyword, _]:
                raise InputError(f"{keyword!r} is given twice")
            case ["end"]:
                self.ended = True
            case _:
                raise InputError(
                    f"cannot read {' '.join(fields)!r:.60}: an arc is 'SOURCE TARGET IN:OUT "
                    "[WEIGHT]' and a final state is 'final STATE [WEIGHT]'"
                )

    def state(self, field: str) -> int:
        if not (field.isascii() and field.isdigit() and len(field) < 11):
            raise InputError(f"expected the number of a state, found {field!r:.40}")
        self.mentions += 1
        self.num_states = max(self.num_states, int(field) + 1)
        return int(field)

    def labels(self, field: str) -> tuple[int, int]:
        if field not in self.ids_by_field:
            first, second = (self.ids.setdefault(x, len(self.ids)) for x in _labels(field))
            self.ids_by_field[field] = first, second
        return self.ids_by_field[field]

    def weight(self, fields: list[str]) -> float:
        if self.semiring is None:
            raise InputError("a line such as 'semiring real' must come before arcs and finals")
        if not fields:
            return float(self.semiring.one)
        try:
            weight = float(fields[0])
        except ValueError:
            weight = math.nan
        if math.isnan(weight):
            raise InputError(
                f"expected a weight such as 0.5, found {fields[0]!r:.40} "
                "(input and output labels are joined by a colon, as in a:b)"
            )
        return self.semiring.array([weight]).item()

    def machine(self) -> Fst:
        if not self.ended:
            raise InputError("the last line is not 'end': add it, unless the text was cut short")
        if self.semiring is None:
            raise InputError("a line such as 'semiring real' is missing")
        if self.start < 0 < self.num_states:
            raise InputError("a line such as 'start 0' is missing")
        if self.num_states > self.mentions + MAX_UNMENTIONED_STATES:
            raise InputError(f"state {self.num_states - 1} is out of range: number states from 0")
        finals = np.full(self.num_states, self.semiring.zero, np.float64)
        finals[list(self.finals)] = list(self.finals.values())
        sources, targets, inputs, outputs = np.array(self.arcs, np.int32).reshape(-1, 4).T.copy()
        symbols = [label for label in self.ids if isinstance(label, str | int | Mark)]
        weights, table = np.array(self.weights, np.float64), SymbolTable(symbols)
        return Fst._from_ids(
            sources, targets, inputs, outputs, weights, finals, self.start, table, self.semiring
        )


def _check_version(fields: list[str]) -> None:
    if len(fields) != 2 or fields[0] != "wfst":
        raise InputError(f"expected 'wfst {VERSION}' as the first line")
    if fields[1] != str(VERSION):
        raise InputError(
            f"the format's version is {fields[1]:.20} and this release reads {VERSION}: "
            "upgrade rational-kernels"
        )


def _labels(field: str) -> tuple[Label, Label]:
    match = _LABELS.fullmatch(field)
    if match is None:
        raise InputError(
            f"cannot read the labels {field!r:.60}: the special ones are <eps>, <any>, <same>, "
            '<7> and <mark=NAME>; put a symbol that holds any of " # : < > in JSON quotes'
        )
    if match[2] is None and match[1] == "<any>":
        return SAME, SAME  # an acceptor's wildcard; every pair is spelled <any>:<any>
    first, second = _label(match[1]), _label(match[2] or match[1])
    if (first is SAME) != (second is SAME):
        raise InputError("<same> copies a symbol, so it pairs only with itself")
    return first, second


def _label(text: str) -> Label:
    if text in _SPECIAL:
        return _SPECIAL[text]
    if text.startswith("<mark="):
        return Mark(_unquote(text[len("<mark=") : -1]))
    return int(text[1:-1]) if text[0] == "<" else _unquote(text)


def _unquote(text: str) -> str:
    try:
        return json.loads(text, strict=False) if text[0] == '"' else text
    except json.JSONDecodeError:
        raise InputError(f"{text:.60} has a bad escape: write a backslash as \\\\") from None


def _spell(label: Label) -> str:
    if isinstance(label, Mark):
        return f"<mark={_spell(label.name)}>"
    if isinstance(label, int):
        return f"<{label}>"
    if not isinstance(label, str):
        return _SPECIAL_TEXT[label]
    if label.isprintable() and _IS_BARE(label):
        return label
    return json.dumps(label, ensure_ascii=not label.isprintable())
