"""Random paths, each as likely as its weight says."""

import math

import numpy as np

from ..construction import check_limit
from ..errors import InputError, SizeLimitError
from ..fst import Fst
from ..jit import jit
from .buffers import grown
from .costs import as_costs
from .distance import shortest_distance
from .operands import check_alphabet_free_sum, common_semiring
from .path_iteration import Path, Speller


def sample(
    fst: Fst,
    n: int = 1,
    *,
    seed: int | np.random.Generator | None = None,
    max_size: int = 100_000_000,
) -> list[Path]:
    """Draw independent accepting paths, each with its share of the total weight.

    A cost c stands for exp(−c), and the machine need not be normalised. Costs one shortest
    distance and a binary search per arc drawn.

    Args:
        fst: A machine in a built-in semiring, with no negative real weight, no wildcard on an
            accepting path, and a finite, non-zero total.
        n: How many paths to draw.
        seed: An int or a NumPy generator, to make the draws repeatable.
        max_size: The most steps that all the paths together may take.

    Returns:
        A list of `n` paths. Each has its weight in `fst`, not its probability of being drawn.

    Raises:
        SizeLimitError: The paths passed `max_size`.

    Example:
        >>> import wfst
        >>> draws = wfst.sample(wfst.from_nbest({"yes": 9, "no": 1}), 2000, seed=0)
        >>> round(sum(path.input == ("yes",) for path in draws) / 2000, 1)
        0.9
    """
    common_semiring("sample", fst)
    n, max_size = check_limit(n, "n"), check_limit(max_size, "max_size")
    fst = fst.trim()
    costs = as_costs(fst, "sample")
    if not fst.num_states:
        raise InputError("sample needs an accepting path, but the machine has none")
    if fst.has_wildcards:
        check_alphabet_free_sum("sample", costs._semiring)
    to_come = shortest_distance(costs, reverse=True)
    generator = np.random.default_rng(seed)
    shares, known = np.empty(fst.num_arcs), np.zeros(fst.num_states, bool)
    arcs, bounds = np.empty(0, np.int64), np.zeros(1, np.int64)
    state, used, found, block = fst._start, 0, 0, 256
    while found < n:
        block = min(2 * block, 1 << 18, max_size - used - found)
        if not block or n > max_size:
            raise SizeLimitError(
                f"sampling {n:,} paths passed max_size={max_size:,} steps; "
                "ask for fewer or raise it"
            )
        arcs, bounds = grown(arcs, used + block), grown(bounds, min(n, found + block) + 1)
        state, used, found = _walk(
            fst._start, fst._offsets, fst._targets, costs._weights, costs._finals, to_come,
            shares, known, generator.random(block), n, arcs, bounds, state, used, found,
        )  # fmt: skip
    return Speller(fst)(arcs[:used], bounds[: n + 1])


@jit
def _walk(
    start: int,
    offsets: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    finals: np.ndarray,
    to_come: np.ndarray,
    shares: np.ndarray,
    known: np.ndarray,
    draws: np.ndarray,
    n: int,
    arcs: np.ndarray,
    bounds: np.ndarray,
    state: int,
    used: int,
    found: int,
) -> tuple[int, int, int]:
    """Take one step per draw. `shares` holds the running sum of each known state's arc chances."""
    for draw in draws:
        low, end = offsets[state], offsets[state + 1]
        if not known[state]:
            known[state], total = True, 0.0
            for arc in range(low, end):
                total += math.exp(to_come[state] - costs[arc] - to_come[targets[arc]])
                shares[arc] = total
            if finals[state] == math.inf:  # rounding must leave no chance of stopping here
                shares[end - 1] = 1.0
        high = end
        while low < high:
            middle = (low + high) // 2
            if draw < shares[middle]:
                high = middle
            else:
                low = middle + 1
        if low < end:
            arcs[used], state = low, targets[low]
            used += 1
        else:
            found += 1
            bounds[found], state = used, start
            if found == n:
                break
    return state, used, found
