"""Held-out scores for many splits and values of C, from as few Gram matrices as possible."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from svm.interface import Design, Task, training_scores

from ..kernels.base import Kernel
from ..learning.training import Training, fitted_kernel
from ..runtime import progress
from ..runtime.executor import LOCAL
from .examples import Examples
from .splits import Split

Result = TypeVar("Result")


class HeldOut:
    """What `model` would score on a split's test rows if it were trained on the others.

    The design (a Gram matrix, sparse features or cached rows, as the model's solver and memory
    budget decide) covers both sides, and a bound of 0 keeps the test rows out of training. One
    design thus serves every split, unless the kernel learns from data: then each split has its own,
    learned from its training rows, which still serves every C.
    """

    def __init__(self, model: Any, kernel: Kernel, examples: Examples) -> None:
        model._training_inputs(examples.x)  # checks the parameters
        self._model, self.examples, self.kernel = model, examples, kernel
        self._task: Task = model._task(examples.y, len(examples))
        self._design: Design | None = None
        self._only_for: Split | None = None  # the split that the design's kernel learned from

    def scores(self, split: Split, C: float) -> np.ndarray:
        if self._design is None or not (self._only_for is None or self._only_for is split):
            self._design = None  # frees the last design before the next is made
            training, self._rows, learns = self._training(split)
            self._design = training.design(training.plan.solver)
            self._only_for = split if learns else None
        design, rows = self._design, self._rows
        task = self._task.subset(rows, np.isin(rows, split.train) * 1.0)
        solution = task.train(design, C, **self._model._solver_options())
        return task.decisions(training_scores(design, solution)[np.searchsorted(rows, split.test)])

    def has_one_gram(self) -> bool:
        """Whether a single Gram matrix will serve every split."""
        training, _, learns = self._training(Split(np.arange(len(self.examples)), np.arange(0)))
        return training.plan.solver == "gram" and not learns

    def _training(self, split: Split) -> tuple[Training, np.ndarray, bool]:
        """The split's Training, the rows that it covers, and whether its kernel learns."""
        x, task = self.examples.x, self._task.subset(split.train, np.ones(len(split.train)))
        kernel = fitted_kernel(self._model, self.kernel, x[split.train], task)
        learns = _has_learned(kernel)
        rows = np.union1d(*split) if learns else np.arange(len(x))
        covered = x if len(rows) == len(x) else x[rows]
        return Training(self._model, kernel, covered, task), rows, learns


def _has_learned(kernel: Kernel) -> bool:
    has_own_fit = any(k._is_users and type(k).fit is not Kernel.fit for k in kernel._walk())
    return has_own_fit or any(hasattr(k, name) for k in kernel._walk() for name in k._learned)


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
