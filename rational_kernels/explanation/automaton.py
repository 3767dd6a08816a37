"""A trained model as one weighted automaton: the input side of T ∘ W, for a trie W of weights."""

import math
from typing import Any

import numpy as np

from wfst import Fst, SizeLimitError, compose, union
from wfst.interface import FIRST_SYMBOL_ID, Arrays, SymbolTable, gather_ranges, offsets_of

from ..engine.features.space import FeatureSpace, FeatureTable
from ..engine.tabled import feature_transducer
from ..inputs.alphabets import Alphabet
from ..inputs.collection import Inputs
from ..kernels.algebra import Normalized
from ..kernels.base import Kernel
from ..kernels.sequence import SequenceKernel
from ..learning.estimators import SequenceEstimator
from ..learning.feature_map import FeatureMap
from ..runtime.errors import InputError
from .linear_model import by_feature, check_model, classes_of, sides_of, term_weights

_END = -1


def to_automaton(model: SequenceEstimator, *, label: Any = None) -> Fst:
    """A trained model as a real-weighted acceptor, whose weight on x is the score less the bias.

    If the kernel is normalised, that value is multiplied by √K(x, x) of the raw kernel. The
    automaton reads x split as the kernel's `tokens` says, and in lower case if the kernel has
    `lowercase`. It deals itself with both strands, with either case of an alphabet's letters, and
    (by SAME arcs) with symbols that training never saw. Its size grows at most as |T| × the total
    length of the features.

    Args:
        model: A fitted `SequenceClassifier` or `SequenceRegressor`. Its kernel must be one T∘T⁻¹,
            or a sum of them, of plain or IDF-weighted counts; or `LsGkm` with `t` up to 2.
        label: The class whose score is wanted. It is needed if there are more than two, and is
            otherwise the second, as in `decision_function`.

    Raises:
        ValueError: The score is not one sum over paths. That is so with `rescale` or position
            weights, with terms that are normalised separately or split text differently, and with
            one-vs-one among more than two classes.
        wfst.SizeLimitError: The automaton is too large.

    Example:
        >>> import rational_kernels as rk
        >>> import wfst
        >>> model = rk.SequenceClassifier(rk.NGram(2), normalize=False).fit(["ab", "ba"], [1, 0])
        >>> paths = wfst.compose(wfst.Fst.from_string("abcab"), rk.to_automaton(model))
        >>> score = wfst.total_weight(paths) + model.intercept_[0]
        >>> print(f"{score:.1f} {model.decision_function(['abcab'])[0]:.1f}")
        2.0 2.0
    """
    check_model(model)
    kernel, run = model.kernel_._raw, model._run()
    leaves = _rational_leaves(kernel)
    if len(classes_of(model)) > 2 and getattr(model, "multi_class_", None) == "ovo":
        raise InputError(
            "a model with multi_class='ovo' has no automaton, since a class scores the least of "
            "several duels; train it with multi_class='ovr'"
        )
    (side,) = sides_of(model, label)
    factors = side.sign * kernel._leaf_scales(np.ones((len(leaves), 1)), Inputs([""]))[:, 0]
    parts = []
    for leaf, held, factor in zip(leaves, term_weights(model)[1], factors, strict=True):
        table = by_feature(leaf, held, run)
        weights = factor * table.column(side.problem)
        if isinstance(idf := leaf._engine.formula.idf, FeatureTable):
            weights *= idf.at(table.space)
        try:
            parts += _strands(leaf, table.space, weights)
        except SizeLimitError:
            raise SizeLimitError(
                f"the automaton of {len(weights):,} features and a transducer of "
                f"{leaf._machine.num_arcs:,} arcs is too large; use a kernel with fewer features"
            ) from None
    return parts[0] if len(parts) == 1 else union(*parts).trim()


def with_unknown(automaton: Fst, unknown: str) -> Fst:
    """Without wildcards: it reads its own symbols, and `unknown` in place of any other."""
    symbols = automaton.symbols
    numbered = unknown.isdecimal() and any(isinstance(symbol, int) for symbol in symbols)
    symbol = int(unknown) if numbered else unknown
    if symbol in symbols:
        raise InputError(f"the model gives {unknown!r} a meaning; choose another unknown symbol")
    return automaton.expand([*symbols, symbol])


def how_to_score(model: SequenceEstimator, label: Any) -> str:
    """One line on the input that the automaton expects, and the way from its weight to a score."""
    (side,), leaf = sides_of(model, label), FeatureMap(model.kernel_, explicit=False).leaves[0]
    norm = " / √K(x, x)" * (model.kernel_._raw is not model.kernel_)
    return (
        f"score{'' if side.label is None else f' for {side.label}'} = weight(x){norm} "
        f"{side.sign * model.intercept_[side.problem]:+.17g}, with x "
        f"{'lower-cased and ' * leaf.lowercase}split as tokens={leaf.tokens}"
    )


def _rational_leaves(kernel: Kernel) -> list[SequenceKernel]:
    leaves = FeatureMap(kernel, explicit=False).leaves
    for leaf in leaves:
        if leaf.position_weights is not None:
            raise InputError(
                "a model with position weights has no automaton, since the weight of a window "
                "depends on the length of the input"
            )
        if getattr(leaf, "rescale", None) is not None:
            raise InputError(
                f"a model with rescale={leaf.rescale!r} has no automaton, since its score is not a "
                "sum over paths; train it on plain or IDF-weighted counts, such as ngram:n=1-3"
            )
    if any(isinstance(part, Normalized) for part in kernel._walk()):
        raise InputError(
            "a sum of separately normalised kernels has no automaton, since each term has its own "
            "norm; train on one kernel, or normalise only the whole sum"
        )
    if len({(leaf.tokens, leaf.lowercase) for leaf in leaves}) > 1:
        raise InputError(
            "a sum whose terms differ in tokens or lowercase has no automaton, since they read "
            "different symbols; give every term the same"
        )
    return leaves


def _strands(leaf: SequenceKernel, space: FeatureSpace, weights: np.ndarray) -> list[Fst]:
    """An acceptor for each strand that the kernel reads."""
    alphabet, machine = leaf._alphabet, feature_transducer(leaf._engine.formula)
    if leaf.both_strands:
        weights = weights * math.sqrt(0.5)
    strands = [compose(machine, _trie(space, weights)).project("input")]
    if alphabet is None:
        return strands
    if leaf.both_strands:
        # Reversing the first acceptor would also do, but it could enter every feature at once.
        backwards = compose(machine.reverse(), _reversed_trie(space, weights))
        strands.append(backwards.project("input").map_labels(alphabet.complement))
    return [_in_any_spelling(strand, alphabet) for strand in strands]


def _trie(space: FeatureSpace, weights: np.ndarray) -> Fst:
    """An acceptor of the features, each with its weight on its last arc."""
    parents, by_node = space.links[0], np.zeros(len(space.depths))
    by_node[space.is_feature] = weights
    inner, last = np.unique(parents[1:])[1:], np.flatnonzero(by_node[1:]) + 1
    steps = parents[inner], inner, space.labels[inner], 1.0
    ends = parents[last], _END, space.labels[last], by_node[last]
    return _acceptor(space, [steps, ends], by_node[0])


def _reversed_trie(space: FeatureSpace, weights: np.ndarray) -> Fst:
    """The same for the features spelt backwards, built a level at a time."""
    parents, width = space.links[0], len(space.table.labels)
    nodes = np.flatnonzero(space.is_feature)
    of_empty = weights[nodes == 0].sum()
    chosen = (nodes != 0) & (weights != 0)
    nodes, weights = nodes[chosen], weights[chosen]
    states, count = np.zeros(len(nodes), np.int64), 1
    arcs: list[tuple[Any, ...]] = []
    while not arcs or len(nodes):
        labels, last = space.labels[nodes], parents[nodes] == 0
        keys, ranks = np.unique((states * width + labels)[~last], return_inverse=True)
        arcs.append((keys // width, count + np.arange(len(keys)), keys % width, 1.0))
        arcs.append((states[last], _END, labels[last], weights[last]))
        nodes, weights, states = parents[nodes[~last]], weights[~last], count + ranks
        count += len(keys)
    return _acceptor(space, arcs, of_empty)


def _acceptor(space: FeatureSpace, arcs: list[tuple[Any, ...]], of_empty: float) -> Fst:
    """From groups of (sources, targets, labels, weights), and the weight of the empty feature.

    The target _END is one final state for all features, so that composing with T makes only one
    copy of the states that T passes through after its last output.
    """
    columns = zip(*(np.broadcast_arrays(*group) for group in arcs), strict=True)
    sources, targets, labels, weights = map(np.concatenate, columns)
    finals = np.zeros(targets.max(initial=0) + 2)
    finals[0], finals[_END] = of_empty, 1.0
    targets[targets == _END] = len(finals) - 1
    return Arrays(sources, targets, labels, labels, weights, finals, 0, space.table).to_fst()


def _in_any_spelling(acceptor: Fst, alphabet: Alphabet) -> Fst:
    """Each arc once for every symbol that the alphabet folds into its label."""
    fst, synonyms = Arrays.of(acceptor), [written for written, _ in alphabet.synonyms]
    spellings: list[list[Any]] = [[label] for label in fst.table.labels[:FIRST_SYMBOL_ID]]
    for symbol in fst.table.symbols:
        candidates: list[Any] = [symbol]
        if isinstance(symbol, str):
            candidates += [case for s in (symbol, *synonyms) for case in (s.upper(), s.lower())]
        spellings.append([c for c in dict.fromkeys(candidates) if alphabet.fold(c) == symbol])
    flat = [label for group in spellings for label in group]
    table = SymbolTable(flat[FIRST_SYMBOL_ID:])
    members, offsets = gather_ranges(offsets_of([*map(len, spellings)]), fst.ilabels)
    labels = np.array([*map(table.id_of, flat)], np.int32)[members]
    sources, targets, _, _, weights = (np.repeat(column, np.diff(offsets)) for column in fst[:5])
    return Arrays(sources, targets, labels, labels, weights, fst.finals, fst.start, table).to_fst()
