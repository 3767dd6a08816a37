"""Counts of n-grams, contiguous or with gaps."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from wfst import ANY, EPSILON, SAME, Fst

from ..runtime.checks import check_int, check_lengths, check_number
from .factored import CatalogueKernel


def windowed(arcs: list[tuple[Any, ...]], start: Any, end: Any) -> Fst:
    """Skip, follow `arcs` from `start` to `end`, skip. States may have any hashable names."""
    named = (state for arc in arcs for state in arc[:2] if state != end)
    numbers = {state: number for number, state in enumerate(dict.fromkeys([start, *named, end]))}
    last = numbers[end]
    inner = [(numbers[source], numbers[target], *rest) for source, target, *rest in arcs]
    skips = [(state, state, ANY, EPSILON, 1.0) for state in (0, last)]
    return Fst.from_arcs([skips[0], *inner, skips[1]], finals=[last])


def after_symbol(count: int, shortest: int, longest: int) -> list[Any]:
    """Where an n-gram may go once it has `count` symbols: on, to the end, or both."""
    return [count] * (count < longest) + ["end"] * (count >= shortest)


@dataclass(eq=False, repr=False)
class NGram(CatalogueKernel):
    """Counts of every stretch of n symbols (the spectrum kernel). n may be (shortest, longest).

    Args:
        n: The length in symbols, from 1 to 1,000, or (shortest, longest) for all those lengths.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.NGram(2).value("abab", "bab")  # ab: 2 × 1, ba: 1 × 1
        3.0
    """

    n: int | tuple[int, int] = 3

    def _build(self) -> Fst:
        shortest, longest = check_lengths("n", self.n)
        copies = [
            (count - 1, target, SAME, SAME, 1.0)
            for count in range(1, longest + 1)
            for target in after_symbol(count, shortest, longest)
        ]
        return windowed(copies, 0, "end")


@dataclass(eq=False, repr=False)
class GappyNGram(CatalogueKernel):
    """N-grams whose symbols need not be adjacent, each skipped symbol costing a factor `decay`.

    Args:
        n: The length in symbols, from 1 to 1,000, or (shortest, longest) for all those lengths.
        decay: The factor for each skipped symbol, at least 0.
        max_gap: The most symbols skipped between two neighbours, from 0 to 100. With None there is
            no limit, and a long text has many features.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.GappyNGram(2, decay=0.5).value("cat", "ct")  # ct, with one letter skipped
        0.5
    """

    n: int | tuple[int, int] = 2
    _: KW_ONLY
    decay: float = 0.5
    max_gap: int | None = None

    _name = "gappy"

    def _build(self) -> Fst:
        shortest, longest = check_lengths("n", self.n)
        decay = check_number("decay", self.decay, least=0)
        widest = 0 if self.max_gap is None else check_int("max_gap", self.max_gap, 0, 100)
        arcs: list[tuple[Any, ...]] = []
        for count in range(longest):
            for gap in range(widest + 1 if count else 1):
                here = (count, gap)
                for target in after_symbol(count + 1, shortest, longest):
                    arcs.append((here, "end" if target == "end" else (target, 0), SAME, SAME, 1.0))
                if count and self.max_gap is None:
                    arcs.append((here, here, ANY, EPSILON, decay))
                elif count and gap < widest:
                    arcs.append((here, (count, gap + 1), ANY, EPSILON, decay))
        return windowed(arcs, (0, 0), "end")
