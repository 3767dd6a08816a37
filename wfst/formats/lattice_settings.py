"""How a recogniser's scores become a distribution over word strings."""

from __future__ import annotations

import dataclasses
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ..errors import InputError, InputTypeError, Parameter
from .labels import Numbering, Symbols

DEFAULT_FILLERS = (
    "!NULL", "!ENTER", "!EXIT", "!SENT_START", "!SENT_END", "<s>", "</s>", "#0",
    "sil", "sp", "SIL", "!SIL", "!sil", "<sil>", "<SIL>",
    "<noise>", "<NOISE>", "<SPOKEN_NOISE>", "[noise]", "[NOISE]", "[SPEECH]",
    "[laughter]", "[vocalized-noise]", "[LAUGHTER]", "[VOCALIZED-NOISE]",
    "[SILENCE]", "[silence]", "[SIL]", "[sil]", "<SILENCE>", "<silence>",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class LatticeSettings:
    """The keyword arguments of `read_lattice`, which describes them.

    A word table is loaded at once, so the settings never hold a path.
    """

    words: Symbols | None = field(default=None, repr=False, hash=False)
    weights: Literal["auto", "p", "scores"] = "auto"
    acoustic_scale: float | None = None
    lm_scale: float | None = None
    word_penalty: float | None = None
    posteriors: bool = True
    prune: float = 0.0
    fillers: Iterable[str | int] = DEFAULT_FILLERS
    acceptor: bool | None = None

    def __post_init__(self) -> None:
        if self.weights not in ("auto", "p", "scores"):
            raise InputError(
                Parameter("weights"), f' must be "auto", "p" or "scores", not {self.weights!r}'
            )
        for name in ("acoustic_scale", "lm_scale", "word_penalty"):
            if getattr(self, name) is not None:
                self._settle_number(name, -math.inf if name == "word_penalty" else 0, math.inf)
        self._settle_number("prune", 0, 1)
        for name, allowed in (("posteriors", bool), ("acceptor", bool | None)):
            if not isinstance(getattr(self, name), allowed):
                raise InputTypeError(
                    Parameter(name), f" must be True or False, not {getattr(self, name)!r}"
                )
        listed = isinstance(self.fillers, Iterable) and not isinstance(self.fillers, str | bytes)
        fillers = tuple(self.fillers) if listed else ()
        if not listed or not all(isinstance(word, str | int) for word in fillers):
            raise InputTypeError(
                Parameter("fillers"), f" must be a list of words, not {self.fillers!r:.60}"
            )
        vars(self).update(fillers=fillers, words=self.word_table and self.word_table.numbers)

    def _settle_number(self, name: str, low: float, high: float) -> None:
        value = getattr(self, name)
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise InputTypeError(Parameter(name), f" must be a number, not {value!r}")
        if not (math.isfinite(value) and low <= float(value) <= high):
            raise InputError(
                Parameter(name), f" must be finite and from {low} to {high}, not {value!r}"
            )
        vars(self)[name] = float(value)

    @cached_property
    def word_table(self) -> Numbering | None:
        return Numbering.of(self.words)

    @cached_property
    def silent(self) -> frozenset[str | int]:
        return frozenset(self.fillers)

    def to_json(self) -> dict[str, Any]:
        """Plain data that `from_json` reverses, and that `read_lattice` takes as keywords."""
        tree = {entry.name: getattr(self, entry.name) for entry in dataclasses.fields(self)}
        words = self.word_table and dict(self.word_table.numbers)
        return tree | {"words": words, "fillers": list(self.fillers)}

    @classmethod
    def from_json(cls, tree: Any) -> LatticeSettings:
        """Settings from data that may be damaged. It cannot make this open a file."""
        if not isinstance(tree, Mapping) or not isinstance(tree.get("words"), Mapping | None):
            raise InputError("saved lattice settings must be a mapping with any word table inline")
        return cls.from_keywords(tree)

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> LatticeSettings:
        known = [entry.name for entry in dataclasses.fields(cls)]
        for name in keywords:
            if name not in known:
                raise InputTypeError(
                    f"{name!r} is not a lattice setting; these are: {', '.join(known)}"
                )
        return cls(**keywords)
