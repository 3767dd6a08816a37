"""The string subsequence kernel of Lodhi and others (2002)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from wfst import ANY, EPSILON, SAME, Fst

from ..runtime.checks import check_lengths, check_number
from .factored import CatalogueKernel
from .ngrams import after_symbol, windowed


@dataclass(eq=False, repr=False)
class Subsequence(CatalogueKernel):
    """Subsequences of n symbols, each weighing `decay` to the power of the length that it spans.

    Args:
        n: The length in symbols, from 1 to 1,000, or (shortest, longest) for all those lengths.
        decay: The factor for each symbol spanned, whether kept or skipped. Above 0.
        (inherited Args)

    Attributes:
        (inherited Attributes)

    Example:
        >>> import rational_kernels as rk
        >>> rk.Subsequence(2, decay=0.5).value("cat", "car")  # ca: 0.5² in each
        0.0625
    """

    n: int | tuple[int, int] = 3
    _: KW_ONLY
    decay: float = 0.5

    def _build(self) -> Fst:
        shortest, longest = check_lengths("n", self.n)
        decay = check_number("decay", self.decay, above=0)
        arcs: list[tuple[Any, ...]] = [(n, n, ANY, EPSILON, decay) for n in range(1, longest)]
        for count in range(longest):
            targets = after_symbol(count + 1, shortest, longest)
            arcs += [(count, target, SAME, SAME, decay) for target in targets]
        return windowed(arcs, 0, "end")
