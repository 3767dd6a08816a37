"""The two forms of a trained function: weights on features, or a sum over support vectors."""

from __future__ import annotations

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine.blocks import over_blocks, read_whole
from ..engine.features.space import FeatureTable
from ..inputs.collection import Inputs, as_inputs
from ..kernels.base import Kernel
from ..runtime.run import Run, serial_blas
from .feature_map import FeatureMap

_BLOCK_BYTES = 128_000_000  # of kernel values held at once


@dataclass(eq=False)
class FeatureWeights:
    """Predicts in one pass over the features, however many support vectors there were."""

    tables: list[FeatureTable]  # for each leaf of the kernel, features × problems
    kinds: list[list[str]]  # of the training inputs

    def scores(self, kernel: Kernel, x: Inputs, run: Run) -> np.ndarray:
        features = FeatureMap(kernel)
        features.check_kinds(x, self.kinds)
        return features.score(x, self.tables, run)

    def fields(self) -> dict[str, Any]:
        return {"tables": self.tables, "kinds": self.kinds}

    def fits(self, kernel: Kernel, problems: int) -> bool:
        shapes = [table.values.shape[1:] for table in self.tables]
        return shapes == [(problems,)] * len(FeatureMap(kernel).leaves) and len(shapes) == len(
            self.kinds
        )


@dataclass(eq=False)
class SupportExpansion:
    """Predicts by evaluating the kernel on the support vectors."""

    support: Inputs
    coefficients: np.ndarray  # support vectors × problems

    def __post_init__(self) -> None:
        self.support = as_inputs(self.support)

    def scores(self, kernel: Kernel, x: Inputs, run: Run) -> np.ndarray:
        scores = np.zeros((len(x), self.coefficients.shape[1]))
        if len(self.support):
            step = max(1, min(_BLOCK_BYTES, run.memory) // (8 * len(self.support)))
            for low in range(0, len(x), step):
                block = kernel._gram(x[low : low + step], self.support, run)
                with serial_blas():
                    scores[low : low + step] = block @ self.coefficients
        return scores

    def fields(self) -> dict[str, Any]:
        return {"support": self.support.items, "coefficients": self.coefficients}

    def fits(self, kernel: Kernel, problems: int) -> bool:
        return self.coefficients.shape == (len(self.support), problems)


Predictor = FeatureWeights | SupportExpansion

# A stream is predicted in many calls, and its model should cross the network only once.
_sent: weakref.WeakKeyDictionary[Predictor, Any] = weakref.WeakKeyDictionary()


def predict_scores(predictor: Predictor, kernel: Kernel, x: Inputs, run: Run) -> np.ndarray:
    """`predictor.scores`, on the cluster if there is one."""
    if run.cluster is None or not len(x):
        return predictor.scores(kernel, x, run)
    read_whole(kernel, x, run)
    model = _sent.get(predictor)
    if model is None or model.client is not run.cluster.client or model.status != "finished":
        model = _sent[predictor] = run.cluster.share((predictor, kernel))
    return np.concatenate(list(over_blocks(_scores, model, x, run, "Predicting")))


def _scores(model: tuple[Predictor, Kernel], x: Inputs, run: Run) -> np.ndarray:
    predictor, kernel = model
    return predictor.scores(kernel, x, run)
