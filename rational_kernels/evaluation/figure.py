"""One picture of an evaluation. Needs matplotlib."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from wfst.interface import atomic_path

from .. import plots
from ..runtime.errors import InputError, Message, Parameter, import_extra
from .protocols import Evaluation

SUFFIXES = (".png", ".svg", ".pdf")
MAX_GRAM_ROWS = 400
Panel = Callable[..., Any]


def check_figure_path(path: str) -> None:
    """Raise now what `save_figure` would raise only after the evaluation."""
    plot = Parameter("plot")
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(plot, f" is {path!r}; end it with {', '.join(SUFFIXES)}")
    import_extra("matplotlib", Message(plot, " needs matplotlib: pip install matplotlib"))


def save_figure(evaluation: Evaluation, path: str, **options: Any) -> None:
    """`options` are passed to `Kernel.gram`."""
    from matplotlib.figure import Figure

    panels = _result_panels(evaluation) + _kernel_panels(evaluation, options)
    columns = 2 if len(panels) == 4 else 3
    rows = math.ceil(len(panels) / columns)
    figure = Figure((5 * columns, 4.4 * rows), layout="constrained")
    for number, panel in enumerate(panels, 1):
        panel(ax=figure.add_subplot(rows, columns, number))
    with atomic_path(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix.lower()[1:], dpi=120)


def _result_panels(evaluation: Evaluation) -> list[Panel]:
    outcome = evaluation.outcome
    if outcome.classes is None:
        return [partial(plots.regression_scatter, outcome.truth, outcome.predicted)]
    panels: list[Panel] = [partial(plots.confusion_matrix, outcome.truth, outcome.predicted)]
    if 0 < np.mean(outcome.truth == outcome.positive) < 1:
        panels += [
            partial(curve, outcome.truth, outcome.positive_scores, positive=outcome.positive)
            for curve in (plots.roc_curve, plots.precision_recall_curve)
        ]
    return panels


def _kernel_panels(evaluation: Evaluation, options: dict[str, Any]) -> list[Panel]:
    tested, kernel = evaluation.tested, evaluation.kernel
    if "folds" in evaluation.facts:  # each fold fitted its own copy of the kernel
        kernel = clone(kernel).fit(tested.x, tested.y)
    by_label = np.argsort(tested.y, kind="stable")
    places = np.linspace(0, len(tested) - 1, min(len(tested), MAX_GRAM_ROWS))
    sample = tested[by_label[places.round().astype(int)]]
    gram = (kernel * 1).gram(sample.x, **options)  # a subclass's own `gram` takes no options
    blocks = None if sample.classes is None else sample.y  # targets only order the rows
    return [partial(plots.gram_heatmap, gram, blocks), partial(plots.kernel_pca, gram, sample.y)]
