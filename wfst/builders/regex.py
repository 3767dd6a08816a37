"""A regular expression as an acceptor with one path for each string that it matches.

The subset construction treats `.` as one more letter, so its paths spell templates such as `a.b`.
Templates overlap where one has a wildcard and another a letter. An unambiguous acceptor with
wildcards must keep the most general templates, since nothing else matches their instances over an
unnamed symbol, and then can keep no other. So the rest are dropped, and if two of those that remain
still overlap, no such acceptor exists.
"""

from collections import defaultdict
from collections.abc import Iterable

from wfst.algorithms.compose import compose
from wfst.builders.checks import checked_alphabet
from wfst.builders.regex_syntax import Alternation, Concatenation, Node, OneOf, describe, parse
from wfst.errors import SizeLimitError
from wfst.fst import Fst
from wfst.semiring import REAL, Semiring
from wfst.symbols import SAME, Label, Symbol

from ..errors import InputError, InputTypeError

MAX_STEPS = 2_000_000

_ACCEPT = 0
_States = frozenset[int]


def regex(
    pattern: str, *, alphabet: Iterable[Symbol] | None = None, semiring: Semiring = REAL
) -> Fst:
    """An acceptor with one path, of weight one, for each string that `pattern` matches in full.

    The result is deterministic unless it has wildcards. Cost is exponential in the pattern at
    worst.

    Args:
        pattern: A regular expression in the syntax of `re` under `re.ASCII | re.DOTALL`, less
            anchors, back-references, possessive repetition and `(?...)` extensions other than
            `(?:...)`.
        alphabet: The symbols that strings are made of. Without it, `.` is a wildcard. Negated
            classes, and patterns that no wildcard acceptor matches unambiguously (`.*a.*`), need
            one.
        semiring: The semiring of the weights.

    Raises:
        SizeLimitError: The pattern is too large, or takes more than 2,000,000 steps.

    Example:
        >>> import wfst
        >>> site = wfst.regex("GA.{2,4}TC")
        >>> site.weight("GAxyzTC"), site.weight("GATC")
        (1.0, 0.0)
        >>> wfst.total_weight(wfst.regex("A[^A]", alphabet="ACGT"))
        3.0
    """
    if not isinstance(pattern, str):
        raise InputTypeError(f"pattern must be a str, not {type(pattern).__name__}")
    tree = parse(pattern, None if alphabet is None else checked_alphabet(alphabet))
    arcs, finals = _Automaton(pattern, tree).most_general_templates()
    acceptor = Fst.from_arcs(arcs, finals=finals, semiring=semiring)
    if not acceptor.has_wildcards:
        return acceptor
    if _is_ambiguous(Fst.from_arcs(arcs, finals=finals), pattern):
        raise InputError(
            f"{describe(pattern)}: with '.' as a wildcard some strings match in two ways, and "
            "would count twice; pass alphabet="
        )
    return acceptor.trim()


def _is_ambiguous(acceptor: Fst, pattern: str) -> bool:
    """Whether two different paths accept one string: such a pair adds arcs to the square."""
    acceptor = acceptor.trim()
    try:
        square = compose(acceptor, acceptor, max_size=MAX_STEPS)
    except SizeLimitError:
        raise _too_large(pattern) from None
    return square.trim().num_arcs > acceptor.num_arcs


def _too_large(pattern: str) -> SizeLimitError:
    return SizeLimitError(
        f"{describe(pattern)} takes more than {MAX_STEPS:,} steps to make unambiguous; "
        "use smaller counts or classes"
    )


class _Automaton:
    """Thompson's automaton: a state reads one of its labels, or has none and moves on ε."""

    def __init__(self, pattern: str, tree: Node) -> None:
        self.pattern = pattern
        self.steps = 0
        self.labels: list[tuple[Label, ...]] = [()]
        self.successors: list[list[int]] = [[]]
        self.closures: dict[tuple[int, ...], _States] = {}
        self.start = self.build(tree, _ACCEPT)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise _too_large(self.pattern)

    def add_state(self, successors: list[int], labels: tuple[Label, ...] = ()) -> int:
        self.labels.append(labels)
        self.successors.append(successors)
        return len(self.labels) - 1

    def build(self, node: Node, then: int) -> int:
        """A state from which `node` is matched on the way to `then`."""
        self.spend(1)
        if isinstance(node, OneOf):
            return self.add_state([then], node.labels)
        if isinstance(node, Alternation):
            return self.add_state([self.build(option, then) for option in node.options[::-1]])
        entry = then
        if isinstance(node, Concatenation):
            for part in reversed(node.parts):
                entry = self.build(part, entry)
            return entry
        required = node.least
        if node.most is None:
            loop = self.add_state([then])
            body = self.build(node.body, loop)
            self.successors[loop].append(body)
            entry, required = (body, required - 1) if required else (loop, 0)
        else:
            for _ in range(node.most - node.least):
                entry = self.add_state([self.build(node.body, entry), then])
        for _ in range(required):
            entry = self.build(node.body, entry)
        return entry

    def closure(self, *states: int) -> _States:
        """The reading or accepting states that ε moves lead to."""
        if states not in self.closures:
            seen, pending = set(), list(states)
            while pending:
                self.spend(1)
                if (state := pending.pop()) not in seen:
                    seen.add(state)
                    if not self.labels[state]:
                        pending += self.successors[state]
            self.closures[states] = frozenset(s for s in seen if self.labels[s] or s == _ACCEPT)
        return self.closures[states]

    def moves(self, states: _States) -> defaultdict[Label, list[int]]:
        moves: defaultdict[Label, list[int]] = defaultdict(list)
        for state in sorted(states, reverse=True):  # states are numbered right to left
            self.spend(len(self.labels[state]))
            for label in self.labels[state]:
                moves[label] += self.successors[state]
        return moves

    def most_general_templates(self) -> tuple[list[tuple[int, int, Label, Label]], list[int]]:
        """Arcs and final states of a deterministic acceptor of templates, starting at 0.

        Each state pairs where the template so far leads with where more general ones do.
        """
        subsets = [(self.closure(self.start), self.closure())]
        numbers = {subsets[0]: 0}
        arcs = []
        for source, (exact, general) in enumerate(subsets):
            exact_moves, general_moves = self.moves(exact), self.moves(general)
            for label, targets in exact_moves.items():
                rivals = general_moves[SAME]
                if label is not SAME:
                    rivals = rivals + general_moves[label] + exact_moves.get(SAME, [])
                reached, covered = self.closure(*targets), self.closure(*rivals)
                if covered:
                    self.spend(len(reached) + len(rivals))
                    reached -= covered
                if reached:
                    target = numbers.setdefault((reached, covered), len(subsets))
                    if target == len(subsets):
                        subsets.append((reached, covered))
                    arcs.append((source, target, label, label))
        return arcs, [state for state, (exact, _) in enumerate(subsets) if _ACCEPT in exact]
