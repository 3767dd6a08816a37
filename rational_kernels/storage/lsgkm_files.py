"""The `.model.txt` files of LS-GKM: named values, the line `SV`, and weighted support sequences."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import clone

from wfst import FormatError
from wfst.formats.interface import Source

from ..datasets.columns import finite_number
from ..datasets.records import Origin, listed, shown
from ..engine.planner.products import keeps_table
from ..inputs.collection import Inputs
from ..kernels.lsgkm import GAUSSIAN, WEIGHTED, LsGkm
from ..learning.estimators import SequenceClassifier, SequenceRegressor
from ..learning.predictors import SupportExpansion
from ..learning.training import tabulated
from ..runtime.errors import InputError, warn

SOLVER = "lsgkm"  # the `solver_` of a model that was trained there
_TYPES = ("gkm_cnt", "gkm_estfull", "gkm_esttrunc", "gkmrbf", "wgkm", "wgkmrbf")
_KEYS = (
    "svm_type", "kernel_type", "L", "k", "d", "norc", "gamma", "M", "H", "nr_class", "total_sv",
    "rho", "label", "nr_sv",
)  # fmt: skip
_DNA = re.compile(r"[ACGTUNRYSWKMBDHVX.*-]+", re.IGNORECASE | re.ASCII)

Lines = Iterator[tuple[int, list[str]]]


def read_lsgkm(source: Source) -> SequenceClassifier | SequenceRegressor:
    origin, content = Origin(source.name), source.peek(1 << 62)
    numbered = enumerate(content.splitlines(), 1)
    lines = ((n, words) for n, line in numbered if (words := line.decode(errors="replace").split()))
    header = _Header(origin, lines)
    is_regression = header.choice("svm_type", ("c_svc", "epsilon_svr"))
    kernel, bias = _kernel(header), -header.number("rho", float)
    header.choice("nr_class", ("2",))
    count = header.number("total_sv", int)
    sign = 1 if is_regression else (1, -1)[header.choice("label", ("1 -1", "-1 1"))]
    if "nr_sv" in header.values and sum(map(abs, header.numbers("nr_sv"))) != count:
        raise header.error("nr_sv", f"nr_sv does not add up to total_sv, which is {count:,}")
    coefficients, sequences = _support(origin, lines, count, header.end)
    if not content[-1:].isspace():
        warn(f"{origin.name} does not end with a line break, so its last sequence may be cut short")

    model: Any = (SequenceRegressor if is_regression else SequenceClassifier)(clone(kernel))
    dual = sign * np.array(coefficients).reshape(-1, 1)
    fitted = {"kernel_": kernel, "solver_": SOLVER, "support_": np.arange(count), "_dual": dual.T}
    fitted |= {"intercept_": np.array([sign * bias]), "n_iter_": 0, "metadata_": {}}
    if not is_regression:
        fitted |= {"classes_": np.arange(2), "_multi_class": "ovr", "_calibration": None}
    vars(model).update(fitted)
    model._predictor = support = SupportExpansion(Inputs(sequences), dual)
    terms, run = kernel._terms() or [], model._run()
    if all(keeps_table(term._engine, support.support, 1, run) for _, term in terms):
        model._predictor = tabulated(support, kernel, run)
    return model


class _Header:
    def __init__(self, origin: Origin, lines: Lines) -> None:
        self.origin, self.end = origin, 1  # the line that closes it
        self.values: dict[str, tuple[int, str]] = {}
        for self.end, (key, *words) in lines:
            if key == "SV" and not words:
                return
            if key in self.values:
                raise origin.error(self.end, f"{key} was given on line {self.values[key][0]} too")
            if key not in _KEYS:
                expected = f"expected a setting of an LS-GKM model or SV, got {shown(key)}"
                raise origin.error(self.end, expected)
            self.values[key] = self.end, " ".join(words)
        raise origin.error(self.end, "the file ends before the line SV; it is cut short")

    def text(self, key: str) -> str:
        if key not in self.values:
            raise self.origin.error(self.end, f"no line before SV gives {key}")
        return self.values[key][1]

    def choice(self, key: str, options: tuple[str, ...]) -> int:
        if (text := self.text(key)) not in options:
            raise self.error(key, f"{key} is {shown(text)}; expected {listed(options)}")
        return options.index(text)

    def number(self, key: str, kind: Callable[[str], Any]) -> Any:
        return _number(self.text(key), kind, key, self.origin, self.values[key][0])

    def numbers(self, key: str) -> list[int]:
        line, text = self.values[key]
        return [_number(word, int, key, self.origin, line) for word in text.split()]

    def error(self, key: str, problem: str) -> FormatError:
        return self.origin.error(self.values[key][0], problem)


def _kernel(header: _Header) -> LsGkm:
    t = header.choice("kernel_type", _TYPES)
    both_strands = "norc" not in header.values or not header.choice("norc", ("0", "1"))
    numbers = {"L": int, "k": int, "d": int} | ({"gamma": float} if t in GAUSSIAN else {})
    numbers |= {"M": int, "H": float} if t in WEIGHTED else {}
    kernel = LsGkm(t, k=1, d=0, both_strands=both_strands)
    for key, kind in numbers.items():  # one at a time, so that a refusal has its line
        value = header.number(key, kind)
        try:
            kernel.set_params(**{"length" if key == "L" else key: value})
        except InputError as error:
            raise header.error(key, str(error)) from None
    return kernel


def _support(origin: Origin, lines: Lines, count: int, line: int) -> tuple[list[float], list[str]]:
    coefficients, sequences = list[float](), list[str]()
    for line, words in lines:
        if len(words) != 2 or not _DNA.fullmatch(words[1]):
            got = shown(" ".join(words))
            raise origin.error(line, f"expected a coefficient and a DNA sequence, got {got}")
        if len(sequences) == count:
            raise origin.error(line, f"total_sv is {count:,}, but there are more sequences")
        coefficients.append(_number(words[0], float, "the coefficient", origin, line))
        # LS-GKM read any other letter as A when it found the coefficients.
        sequences.append(re.sub("[^ACGT]", "A", words[1].upper()))
    if len(sequences) != count:
        problem = f"total_sv is {count:,}, but the file ends after {len(sequences):,} sequences"
        raise origin.error(line, problem)
    return coefficients, sequences


def _number(text: str, kind: Callable[[str], Any], name: str, origin: Origin, line: int) -> Any:
    if finite_number(text) is not None:
        with suppress(ValueError):  # from a fraction where `kind` is int
            return kind(text)
    expected = "a whole number" if kind is int else "a finite number"
    raise origin.error(line, f"{name} is {shown(text)}; expected {expected}")
