"""The two forms of a trained function: weights on features, or a sum over support vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine.engine import Weights, over_blocks
from ..engine.tabled import form_for
from ..engine.windows.counts import WindowCounts
from ..inputs.collection import Inputs, as_inputs
from ..kernels.base import Kernel
from ..runtime.run import Run
from ..runtime.threads import serial_blas
from .feature_map import FeatureMap

_BLOCK_BYTES = 128_000_000  # of kernel values held at once


@dataclass(eq=False)
class FeatureWeights:
    """Predicts in one pass over features or windows, however many support vectors there were."""

    tables: list[Weights]  # for each leaf of the kernel
    kinds: list[list[str]]  # of the training inputs

    form = "weights"  # in a model file

    def scores(self, kernel: Kernel, x: Inputs, run: Run) -> np.ndarray:
        features = FeatureMap(kernel, explicit=False)
        features.check_kinds(x, self.kinds)
        return features.scores(x, self.tables, run)

    def fields(self) -> dict[str, Any]:
        return {"tables": self.tables, "kinds": self.kinds}

    def fits(self, kernel: Kernel, problems: int) -> bool:
        formulas = [engine.formula for engine in FeatureMap(kernel, explicit=False).engines]
        return len(self.kinds) == len(formulas) == len(self.tables) and all(
            table.values.shape[1:] == (problems,)
            and (form_for(formula, table) if isinstance(table, WindowCounts) else formula.squared)
            for formula, table in zip(formulas, self.tables, strict=True)
        )


@dataclass(eq=False)
class SupportExpansion:
    """Predicts by evaluating the kernel on the support vectors."""

    support: Inputs
    coefficients: Any  # support vectors × problems, dense or as a CSR matrix

    form = "support"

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


def predict_scores(predictor: Predictor, kernel: Kernel, x: Inputs, run: Run) -> np.ndarray:
    """`predictor.scores`, on the executor."""
    kernel._encoded(x)
    parts = over_blocks(_scores, (predictor, kernel), x, run, "Predicting", key=predictor)
    return np.concatenate(list(parts))


def _scores(model: tuple[Predictor, Kernel], x: Inputs, run: Run) -> np.ndarray:
    predictor, kernel = model
    return predictor.scores(kernel, x, run)
