"""An equivalent machine with one path for each input."""

import numpy as np

from ..construction import MAX_SIZE, check_limit, offsets_of
from ..errors import DivergenceError, InputError, SizeLimitError
from ..fst import Fst
from ..semiring import BUILT_IN, REAL, TROPICAL
from ..symbols import EPSILON_ID, FIRST_SYMBOL_ID, Label
from .buffers import EMPTY_STRING, LAST, LENGTH, PARENT
from .compose import compose
from .costs import out_of_range
from .distance import shortest_distance
from .operands import common_semiring
from .remove_epsilon import remove_epsilon
from .shortest_path import shortest_path
from .structure import topological_order
from .subsets import END, LABEL, STRING, TARGET, Subsets
from .trim import keep_arcs, select_states

_NO_EQUIVALENT = "no deterministic equivalent exists: two cycles read the same string"
_NOT_FUNCTIONAL = (
    "so no deterministic transducer is equivalent; list outputs with apply, determinise one side "
    "with project, or use minimize, which takes input:output pairs as labels"
)


def determinize(fst: Fst, *, max_size: int = MAX_SIZE) -> Fst:
    """An equivalent machine in which no state has two arcs that read the same label.

    Arcs of the result read ε only to write the rest of a longer output. Float weights within about
    1e-9 count as equal. In a semiring without division, weights move to the final states. The
    result can be exponentially large, or infinite.

    Args:
        fst: A weighted acceptor, or a transducer that gives each input at most one output,
            without wildcards.
        max_size: The limit on the number of the result's arcs, together with the states and
            pending symbols that its states stand for.

    Raises:
        SizeLimitError: The result passed `max_size`.
        ValueError: An input has two outputs, or the cycles show that no deterministic equivalent
            exists.

    Example:
        >>> import wfst
        >>> arcs = [(0, 1, "a", "a", 0.25), (0, 2, "a", "a", 0.5)]
        >>> twice = wfst.Fst.from_arcs(arcs, finals=[1, 2])
        >>> list(wfst.paths(wfst.determinize(twice)))
        [Path(input=('a',), output=('a',), weight=0.75)]
    """
    semiring = common_semiring("determinize", fst)
    max_size = check_limit(max_size, "max_size")
    refuse_wildcards(fst, "determinize")
    fst = _with_epsilons_forward(fst.trim())
    if not fst.num_states:
        return fst
    subsets, checked = Subsets(fst), 1
    suspicious_size = 100_000 + 20 * fst.num_arcs
    while subsets.finished < subsets.found:
        subsets.advance()
        if subsets.conflict:
            witness = _shown(_input_with_two_outputs(fst, subsets, *subsets.conflict))
            raise InputError(f"the input {witness} has two outputs, {_NOT_FUNCTIONAL}")
        fresh = slice(checked, checked := subsets.bounds[subsets.found])
        if subsets.pending_symbols:
            _check_delay(fst, subsets.trie.nodes[subsets.members[fresh, STRING], LENGTH])
        unsafe = out_of_range(semiring, subsets.residuals[fresh])
        if unsafe or subsets.size > min(suspicious_size, max_size):
            _check_cycle_weights(fst, suspicious_size if suspicious_size < max_size else 0)
            suspicious_size = max_size
        if unsafe:
            raise InputError(
                "determinize met paths whose weights differ beyond the range of float64; "
                "use to_semiring(wfst.LOG), or prune first"
            )
        if subsets.size > max_size:
            doubt = "" if fst.is_acyclic else ", and a cyclic machine may never finish"
            raise SizeLimitError(
                f"determinize passed max_size={max_size:,} with {subsets.found:,} states{doubt}; "
                "prune first, or raise max_size"
            )
    result = _assembled(fst, subsets)
    semiring.check_result(result._weights, "determinize")
    semiring.check_result(result._finals, "determinize")
    return result if semiring.idempotent else result.trim()  # signed weights may cancel


def refuse_wildcards(fst: Fst, what: str) -> None:
    if fst.has_wildcards:
        raise InputError(
            f"{what} depends on the symbols that the wildcards stand for; "
            "call fst.expand(alphabet) first"
        )


def _with_epsilons_forward(fst: Fst) -> Fst:
    """An equivalent machine whose arcs that read ε lead to higher-numbered states."""
    if EPSILON_ID not in fst._ilabels:
        return fst
    order = topological_order(keep_arcs(fst, fst._ilabels == EPSILON_ID))
    if order is None:
        fst = remove_epsilon(fst).trim()
        order = topological_order(keep_arcs(fst, fst._ilabels == EPSILON_ID))
    if order is None:
        raise InputError(
            f"a cycle writes without reading, which gives one input many outputs, {_NOT_FUNCTIONAL}"
        )
    return select_states(fst, order)


def _assembled(fst: Fst, subsets: Subsets) -> Fst:
    semiring, nodes = fst._semiring, subsets.trie.nodes
    if subsets.found == 1:
        return Fst._empty(fst._table, semiring)
    offsets = subsets.offsets[1 : subsets.found + 1] - 1
    arcs, weights = (column[1 : offsets[-1] + 1] for column in (subsets.arcs, subsets.weights))
    labels, strings = arcs[:, LABEL].copy(), arcs[:, STRING].copy()
    accepts = (labels == END) & (strings == EMPTY_STRING)
    finals, ends = semiring.zeros(len(offsets) - 1), np.flatnonzero(accepts)
    finals[np.searchsorted(offsets, ends, "right") - 1] = weights[ends]
    result = Fst._trusted(
        offsets, labels, strings, arcs[:, TARGET] - 1, weights, finals, 0, fst._table, semiring
    )
    result = keep_arcs(result, ~accepts)
    return result._replace(olabels=result._ilabels) if fst.is_acceptor else _spelled(result, nodes)


def _spelled(fst: Fst, nodes: np.ndarray) -> Fst:
    """Replace each arc's output string by its first symbol and a chain that writes the rest."""
    semiring, ends = fst._semiring, fst._ilabels == END
    targets, strings = np.where(ends, np.int32(fst.num_states), fst._targets), fst._olabels.copy()
    states = fst.num_states + (closing := int(ends.any()))
    chain_labels, chain_targets = [], []
    long = np.flatnonzero(nodes[strings, LENGTH] > 1)
    while len(long):
        chain_labels.append(nodes[strings[long], LAST])
        chain_targets.append(targets[long])
        targets[long], strings[long] = states + np.arange(len(long)), nodes[strings[long], PARENT]
        states += len(long)
        long = long[nodes[strings[long], LENGTH] > 1]
    links = states - fst.num_states - closing
    counts = (np.diff(fst._offsets), np.zeros(closing, int), np.ones(links, int))
    return fst._replace(
        offsets=offsets_of(np.concatenate(counts)),
        ilabels=np.append(np.where(ends, EPSILON_ID, fst._ilabels), np.zeros(links, np.int32)),
        olabels=np.concatenate([nodes[strings, LAST], *chain_labels]),
        targets=np.concatenate([targets, *chain_targets]),
        weights=np.append(fst._weights, semiring.full(links, semiring.one)),
        finals=np.concatenate(
            [fst._finals, semiring.full(closing, semiring.one), semiring.zeros(links)]
        ),
    )


def _check_delay(fst: Fst, lengths: np.ndarray) -> None:
    """Pending output is shorter than twice the pairs of states, unless it grows without bound."""
    if lengths.max(initial=0) > 2 * fst.num_states**2:
        raise InputError(
            f"{_NO_EQUIVALENT} but write different ones, so the output depends on symbols "
            "arbitrarily far ahead; use the machine as it is, or minimize it"
        )


def _check_cycle_weights(fst: Fst, max_size: int) -> None:
    """Raise if the twins property fails, which settles the matter for an unambiguous machine."""
    if fst.is_acyclic or fst._semiring not in BUILT_IN.values():
        return
    try:
        inputs = remove_epsilon(fst._replace(olabels=fst._ilabels), max_size=max_size).trim()
        if fst._semiring is REAL:
            inputs = inputs._replace(weights=abs(inputs._weights), finals=abs(inputs._finals))
        costs = inputs.to_semiring(TROPICAL)
        if compose(costs, costs, max_size=max_size).trim().num_arcs != costs.num_arcs:
            return
        # Two cycles of unequal cost make a negative cycle in the product with the negated costs.
        costs = costs._replace(finals=np.zeros(costs.num_states))
        negated = costs._replace(weights=1e-8 - costs._weights)
        product = compose(costs, negated, max_size=max_size)
    except SizeLimitError:
        return
    try:
        shortest_distance(product)
    except DivergenceError:
        raise InputError(
            f"{_NO_EQUIVALENT} with different weights, and which one counts depends on symbols "
            "arbitrarily far ahead; use the machine as it is, or compose it with its inputs first"
        ) from None


def _input_with_two_outputs(fst: Fst, subsets: Subsets, label: int, state: int) -> list[Label]:
    """The input that led to the conflict, completed so that the machine accepts it."""
    arcs = subsets.arcs[: subsets.offsets[subsets.finished]]
    moves = np.flatnonzero(arcs[:, LABEL] != END)[::-1]
    entered_by = np.zeros(subsets.found, np.int64)
    entered_by[arcs[moves, TARGET]] = moves  # the last write, and so the first arc, stays
    ids, subset = [label], subsets.finished
    while subset:
        ids.append(arcs[entered_by[subset], LABEL])
        subset = np.searchsorted(subsets.offsets[: subset + 1], entered_by[subset], "right") - 1
    witness = [fst._table.labels[i] for i in reversed(ids) if i >= FIRST_SYMBOL_ID]
    if label == END:
        return witness
    finals = np.where(fst._semiring.is_zero(fst._finals), np.inf, 0.0)
    lengths = fst._replace(weights=np.ones(fst.num_arcs), finals=finals, semiring=TROPICAL)
    rest = shortest_path(lengths._replace(start=state))
    return witness + list(rest.input if rest else ())


def _shown(symbols: list[Label]) -> str:
    letters = [symbol for symbol in symbols if isinstance(symbol, str) and len(symbol) == 1]
    text = repr("".join(letters) if letters == symbols else symbols)
    return text if len(text) <= 80 else f"{text[:80]}…"
