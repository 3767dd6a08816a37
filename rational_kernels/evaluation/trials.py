"""Trying each kernel on each split, by the model's executor."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from sklearn.base import clone

from ..kernels.base import Kernel
from ..runtime import progress
from ..runtime.executor import LOCAL
from .examples import Examples
from .held_out import HeldOut

Result = TypeVar("Result")


def try_all(
    trials: Sequence[Callable[[HeldOut], Result]],
    model: Any,
    kernels: Sequence[Kernel],
    examples: Examples,
    doing: str,
) -> Iterator[Result]:
    """Every trial with the first kernel, then with the second, and so on.

    On a cluster each is a task, and a worker fetches the examples once for all of its tasks. But
    where one Gram matrix serves them all, the workers share out its tiles and the trials stay here.
    """
    executor, jobs = model._run().executor, list(itertools.product(range(len(kernels)), trials))
    if executor.workers == 1 or (
        len(kernels) == 1 and HeldOut(model, kernels[0], examples).has_one_gram()
    ):
        executor = LOCAL
    bench = executor.share(_Bench(model, kernels, examples))
    results = executor.map(_Bench.trial, ((bench, *job) for job in jobs))
    with progress.task(doing, len(jobs)) as advance:
        for result in results:
            advance(1)
            yield result


class _Bench:
    """Each thread keeps the design of the kernel that it tried last."""

    def __init__(self, model: Any, kernels: Sequence[Kernel], examples: Examples) -> None:
        self._model, self._kernels, self._examples = model, kernels, examples
        self._last = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        alone = clone(self._model).set_params(client=None, n_jobs=1)  # a worker has its own threads
        return _Bench, (alone, self._kernels, self._examples)

    def trial(self, number: int, function: Callable[[HeldOut], Result]) -> Result:
        last, kernel = self._last, self._kernels[number]
        if not hasattr(last, "held_out") or last.held_out.kernel is not kernel:
            last.held_out = HeldOut(self._model, kernel, self._examples)
        return function(last.held_out)
