"""HTK's Standard Lattice Format, as HTK, Sphinx, SRILM and Kaldi's converter write it."""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from ..errors import FormatError
from ..symbols import EPSILON, Label
from .fields import Lines, Spans, Vocabulary
from .labels import Column
from .lattice_settings import LatticeSettings
from .scored import Scored
from .source import Source

SPHINX_ACOUSTIC_SCALE = 1 / 20  # what PocketSphinx itself uses for posteriors

_HEADER, _NODE, _LINK = range(3)
_SHORT_NAMES = {
    "NODES": "N", "LINKS": "L", "UTTERANCE": "U", "WORD": "W", "START": "S", "END": "E",
    "acoustic": "a", "language": "l", "posterior": "p", "SUBLAT": "S",
}  # fmt: skip
_NO_SUBLATTICES = "sub-lattices are not supported: expand them first"
_PATHS = ("UTTERANCE", "U", "lmname", "vocab", "hmms")  # HTK writes these raw, spaces and all
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)")


def read_slf(source: Source, key: str, settings: LatticeSettings) -> Scored:
    """States are the nodes, and one more if a word on the start node needs an arc."""
    block = b"".join(block for _, block in source.blocks())
    fields = _Fields(Lines(source.name, 1, block, comments=True, quotes=True), source.name)
    for kind, name in ((_HEADER, "S"), (_NODE, "L")):
        if len(spans := fields.get(kind, name)[1]):
            raise spans.error(0, _NO_SUBLATTICES)
    n_nodes, n_links = fields.counted(_NODE, "N", "nodes"), fields.counted(_LINK, "L", "links")
    nodes, sources, targets = (
        fields.nodes(kind, name) for kind, name in ((_NODE, "I"), (_LINK, "S"), (_LINK, "E"))
    )
    if len(nodes) and (times := np.bincount(nodes)).max() > 1:
        raise FormatError(f"{source.name}: node {times.argmax()} is defined more than once")

    vocabulary = Vocabulary()
    node_words = np.full(n_nodes, -1, np.int32)  # -1 picks the ε that ends `words`
    rows, spans = fields.get(_NODE, "W")
    node_words[nodes[rows]] = vocabulary.codes(spans)
    codes = node_words[targets]
    rows, spans = fields.get(_LINK, "W")
    codes[rows] = vocabulary.codes(spans)
    words = [*(_word(text) for text in vocabulary.words), EPSILON]

    costs, suggested = _costs(fields, n_links)
    final_costs = np.full((n_nodes, 2), np.inf)
    start = fields.terminal("start", targets) if n_nodes else -1
    if n_nodes:
        final_costs[fields.terminal("end", sources)] = 0
    posteriors = None if settings.weights == "scores" else _posteriors(fields)
    if (
        n_nodes
        and (word := words[node_words[start]]) is not EPSILON
        and word not in settings.silent
    ):
        sources, targets = np.append(sources, n_nodes), np.append(targets, start)
        codes, costs = np.append(codes, node_words[start]), np.vstack([costs, [0, 0]])
        posteriors = None if posteriors is None else np.append(posteriors, 1)
        start, final_costs = n_nodes, np.vstack([final_costs, [np.inf, np.inf]])
    utterance = fields.get(_HEADER, "U")[1]
    return Scored(
        key=_unquoted(utterance.string(0)) if len(utterance) else key,
        where=source.name,
        start=start,
        sources=sources,
        targets=targets,
        words=Column(codes, words),
        costs=costs,
        final_costs=final_costs,
        link_posteriors=posteriors,
        **suggested,
    )


class _Fields:
    """The name=value fields, by the kind of line they are on, which decides what they mean."""

    def __init__(self, lines: Lines, name: str) -> None:
        self.name = name
        names, found, self._values = lines.fields.partition("=")
        rows = np.repeat(np.arange(len(lines.widths)), lines.widths)
        owner = 0  # the last field that has a name
        for index in (~found).nonzero()[0].tolist():
            owner = index - 1 if index and found[index - 1] else owner
            if found[owner] and rows[owner] == rows[index] and names.string(owner) in _PATHS:
                self._values.ends[owner] = names.ends[index]
            elif names.string(index) == ".":
                raise names.error(index, _NO_SUBLATTICES)
            else:
                raise names.unexpected(index, "name=value")
        if not found.all():
            names, self._values, rows = names[found], self._values[found], rows[found]
        vocabulary = Vocabulary()
        codes = vocabulary.codes(names)
        short: dict[str, int] = defaultdict(lambda: len(short))
        merged = [short[_SHORT_NAMES.get(word, word)] for word in vocabulary.words]
        self._codes, codes = dict(short), np.array(merged, np.int64)[codes]
        kinds, self._ranks = np.zeros(len(lines.widths), np.int64), np.zeros(len(rows), np.int64)
        self.counts = [1, 0, 0]
        for kind, mark in ((_NODE, "I"), (_LINK, "J")):
            kinds[rows[codes == self._codes.get(mark, -1)]] = kind
        for kind in (_NODE, _LINK):
            self.counts[kind] = int(np.count_nonzero(kinds == kind))
            self._ranks += np.where(kinds == kind, np.cumsum(kinds == kind) - 1, 0)[rows]
        self.num_nodes = self.counts[_NODE]
        self._keys = 3 * codes + kinds[rows]

    def get(self, kind: int, name: str) -> tuple[np.ndarray, Spans]:
        """Which lines of this kind have the field, and its values."""
        if name not in self._codes:
            return self._ranks[:0], self._values[self._ranks[:0]]
        chosen = (self._keys == 3 * self._codes[name] + kind).nonzero()[0]
        rows, spans = self._ranks[chosen], self._values[chosen]
        for index in (rows[1:] == rows[:-1]).nonzero()[0][:1]:
            raise spans.error(index + 1, f"{name}= is given twice (a file holds one lattice)")
        return rows, spans

    def number(self, name: str, default: float) -> float:
        """A header's value."""
        if name not in self._codes or not len(spans := self.get(_HEADER, name)[1]):
            return default
        if not math.isfinite(value := spans.floats("a number").item()):
            raise spans.unexpected(0, "a finite number")
        return value

    def counted(self, kind: int, name: str, what: str) -> int:
        spans = self.get(_HEADER, name)[1]
        if not len(spans):
            raise FormatError(f"{self.name}: the size line 'N=nodes L=links' is missing")
        claimed = int(spans.integers(f"the number of {what}")[0])
        if (
            kind == _NODE
            and not self.counts[_NODE]
            and len(self.get(_LINK, "W")[0])
            and claimed <= 2 * self.counts[_LINK]
        ):
            self.num_nodes = claimed  # with words on the links, node lines would add only times
        elif claimed != self.counts[kind]:
            raise spans.error(
                0,
                f"the header claims {claimed:,} {what}, but the file has {self.counts[kind]:,}: "
                "it is cut short or damaged",
            )
        return claimed

    def nodes(self, kind: int, name: str) -> np.ndarray:
        """The values of a field that every line of its kind must have, and that name nodes."""
        rows, spans = self.get(kind, name)
        self.require_all(kind, name, rows)
        nodes = spans.integers("a node")
        if nodes.max(initial=-1) >= self.num_nodes:
            raise spans.unexpected(nodes.argmax(), f"a node below N={self.num_nodes}")
        return nodes

    def require_all(self, kind: int, name: str, rows: np.ndarray) -> None:
        if len(rows) < self.counts[kind]:
            lacking = np.setdiff1d(np.arange(self.counts[kind]), rows)[0]
            raise self.get(kind, "J")[1].error(lacking, f"the link has no {name}=")

    def terminal(self, name: str, ruled_out: np.ndarray) -> int:
        """The start or end node: the header's, or else the only one that is not ruled out."""
        if len(self.get(_HEADER, name)[0]):
            return self.nodes(_HEADER, name).item()
        free = (np.bincount(ruled_out, minlength=self.num_nodes) == 0).nonzero()[0]
        if len(free) != 1:
            raise FormatError(
                f"{self.name}: {len(free)} nodes could be the {name}: add {name}=NODE to the header"
            )
        return free.item()


def _costs(fields: _Fields, n_links: int) -> tuple[np.ndarray, dict[str, Any]]:
    """Each link's two costs, and the scales and word penalty that the header implies."""
    base = fields.number("base", math.e)
    if base < 0 or base == 1:
        raise FormatError(f"{fields.name}: base={base:g} is not the base of a logarithm")
    lm_scale, acoustic_scale = fields.number("lmscale", 1), fields.number("acscale", 1)
    uses_lm, unit = lm_scale != 0, lm_scale if lm_scale > 0 else 1
    costs, given = np.zeros((n_links, 2)), set()
    # Pronunciation scores join the language model's, or the acoustic ones if that is turned off.
    column, scale = (0, unit) if uses_lm else (1, acoustic_scale or 1)
    pronunciation = ("r", column, fields.number("prscale", 1) / scale)
    for name, column, factor in (("l", 0, 1), pronunciation, ("a", 1, 1)):
        rows, spans = fields.get(_LINK, name)
        if len(rows) and factor:
            given.add(name)
            scores = spans.floats("a score")
            with np.errstate(all="ignore"):
                costs[rows, column] -= factor * (
                    scores * math.log(base) if base else np.log(scores)
                )
            if not costs[:, column].min() > -np.inf:
                raise spans.unexpected(np.argmin(costs[rows, column]), "a score")
    # A decoder multiplies the language model up; posteriors need the acoustics divided instead.
    scale = acoustic_scale / unit
    if not 0 <= scale < 1:
        scale = Scored.acoustic_scale if "l" in given and uses_lm else SPHINX_ACOUSTIC_SCALE
    penalty = 0.0 - fields.number("wdpenalty", 0) * math.log(base or math.e)
    return costs, {
        "acoustic_scale": scale,
        "lm_scale": float(uses_lm),
        "word_penalty": penalty / unit,
        "acoustic_penalty": penalty / acoustic_scale if acoustic_scale > 0 else None,
    }


def _posteriors(fields: _Fields) -> np.ndarray | None:
    rows, spans = fields.get(_LINK, "p")
    if not len(rows):
        return None
    fields.require_all(_LINK, "p", rows)
    values = spans.floats("a posterior")
    for index in ((values < 0) | (values == np.inf)).nonzero()[0][:1]:
        raise spans.unexpected(index, 'a probability (weights="scores" passes over p=)')
    return values


def _word(text: str) -> Label:
    word = _unescaped(_unquoted(text))
    return EPSILON if word in ("!NULL", "") else word


def _unquoted(text: str) -> str:
    # Two apostrophes alone are a word: the closing quote of many text corpora.
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" and text != "''"
    return text[1:-1] if is_quoted else text


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    # HTK writes a byte beyond ASCII as a backslash and three octal digits.
    raw = _ESCAPE.sub(lambda m: m[1] if len(m[1]) == 1 else bytes([int(m[1], 8)]), text.encode())
    return raw.decode(errors="surrogateescape")
