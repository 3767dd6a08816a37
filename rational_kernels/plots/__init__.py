"""Pictures of Gram matrices and of predictions. Each draws on `ax`, or on a new figure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.linalg
import scipy.stats
from sklearn import metrics
from sklearn.preprocessing import KernelCenterer

from svm.interface import check_column, check_targets

from ..learning.definiteness import square_matrix
from ..runtime.errors import InputError
from ..runtime.figures import new_axes, short_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "confusion_matrix",
    "gram_heatmap",
    "kernel_pca",
    "precision_recall_curve",
    "regression_scatter",
    "roc_curve",
]

_MOST_NAMED = 20  # classes in a legend, or with counts in their cells
_GUIDE: dict[str, Any] = {"color": "0.55", "linestyle": "--", "linewidth": 1}


def gram_heatmap(gram: Any, labels: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw a Gram matrix in colour.

    With more than 20 inputs, the scale ends at the 99th percentile of the values off the diagonal.

    Args:
        gram: A square matrix of kernel values.
        labels: A class for each row. The matrix is then sorted, so that classes show as blocks.
        ax: The matplotlib axes to draw on, by default those of a new figure.

    Returns:
        The axes.

    Example:
        >>> import rational_kernels as rk
        >>> gram = rk.NGram(2).gram(["abab", "cdcd", "abba", "cddc"])
        >>> ax = rk.plots.gram_heatmap(gram, ["x", "y", "x", "y"])
        >>> [tick.get_text() for tick in ax.get_xticklabels()]
        ['x', 'y']
    """
    matrix = square_matrix(gram, real=True)
    classes: Any = ()
    if labels is not None:
        classes, codes, sizes = _classes(labels, len(matrix))
        order = np.argsort(codes, kind="stable")
        matrix = matrix[np.ix_(order, order)]
    ax = _axes(ax, len(classes))
    # A large diagonal or a few duplicates would leave one colour for all the rest.
    others = matrix[~np.eye(len(matrix), dtype=bool)] if len(matrix) > 20 else matrix
    top = np.quantile(others, 0.99, method="higher")
    top = top if top > matrix.min() else matrix.max()
    image = ax.imshow(matrix, vmax=top)
    extend = "max" if top < matrix.max() else "neither"
    ax.figure.colorbar(image, ax=ax, label="K(x, y)", extend=extend, shrink=0.8)
    if labels is not None:
        ends = np.cumsum(sizes) - 0.5
        _name_ticks(ax, ends - sizes / 2, classes)
        for end in ends[:-1]:
            ax.axhline(end, color="white", linewidth=0.5)
            ax.axvline(end, color="white", linewidth=0.5)
    else:
        ax.locator_params(integer=True)
    ax.set_title("Gram matrix")
    return ax


def kernel_pca(gram: Any, labels: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw the inputs on their first two principal axes in feature space. Time is cubic.

    Args:
        gram: A square matrix of kernel values.
        labels: A value for each row, which colours its point: by class, or on a scale if they are
            floats that have fractions or more than 20 values.
        ax: The matplotlib axes to draw on, by default those of a new figure.

    Returns:
        The axes.

    Example:
        >>> import rational_kernels as rk
        >>> gram = rk.NGram(2).gram(["abab", "cdcd", "abba", "cddc"])
        >>> ax = rk.plots.kernel_pca(gram, ["x", "y", "x", "y"])
        >>> [name.get_text() for name in ax.get_legend().get_texts()]
        ['x', 'y']
    """
    matrix = square_matrix(gram, real=True)
    column = None if labels is None else check_column("labels", labels, len(matrix))
    # scikit-learn's KernelPCA refuses some indefinite matrices, which are worth a look too.
    centred = KernelCenterer().fit_transform(matrix / 2 + matrix.T / 2)
    points, count = np.zeros((len(matrix), 2)), min(2, len(matrix))
    largest = (len(matrix) - count, len(matrix) - 1)
    values, directions = scipy.linalg.eigh(centred, subset_by_index=largest)
    points[:, : len(values)] = (directions * np.sqrt(values.clip(0)))[:, ::-1]
    ax = _axes(ax)
    style = _dots(len(points))
    if column is None:
        ax.scatter(*points.T, **style)
    elif column.dtype.kind == "f" and ((column % 1).any() or len(set(column)) > _MOST_NAMED):
        dots = ax.scatter(points[:, 0], points[:, 1], c=column, **style)
        ax.figure.colorbar(dots, ax=ax, label="target")
    else:
        _scatter_classes(ax, points, column)
    ax.set(title="Kernel PCA", xlabel="first component", ylabel="second component")
    return ax


def roc_curve(y_true: Any, scores: Any, *, positive: Any, ax: Axes | None = None) -> Axes:
    """Draw the true against the false positive rate, with the area under that curve.

    Args:
        y_true: The true class of each input.
        scores: A number for each input, higher for the class `positive`.
        positive: The class to detect. All others count as negative.
        ax: The matplotlib axes to draw on, by default those of a new figure.

    Returns:
        The axes.

    Example:
        >>> import rational_kernels as rk
        >>> ax = rk.plots.roc_curve([0, 0, 1, 1], [-2, 0.5, 0.1, 3], positive=1)
        >>> ax.get_legend().get_texts()[0].get_text()
        'area 0.750'
    """
    truth, values = _two_classes(y_true, scores, positive)
    false_rate, true_rate, _ = metrics.roc_curve(truth, values)
    ax = _axes(ax)
    ax.plot(false_rate, true_rate, label=f"area {metrics.auc(false_rate, true_rate):.3f}")
    ax.plot([0, 1], [0, 1], **_GUIDE)
    ax.set(xlabel="false positive rate", ylabel="true positive rate")
    return _finish_curve(ax, f"ROC curve for {short_label(positive)}", "lower right")


def precision_recall_curve(
    y_true: Any, scores: Any, *, positive: Any, ax: Axes | None = None
) -> Axes:
    """Draw precision against recall, with the average precision.

    Args:
        y_true: The true class of each input.
        scores: A number for each input, higher for the class `positive`.
        positive: The class to detect. All others count as negative.
        ax: The matplotlib axes to draw on, by default those of a new figure.

    Returns:
        The axes.

    Example:
        >>> import rational_kernels as rk
        >>> ax = rk.plots.precision_recall_curve([0, 0, 1, 1], [-2, 0.5, 0.1, 3], positive=1)
        >>> ax.get_legend().get_texts()[0].get_text()
        'average precision 0.833'
    """
    truth, values = _two_classes(y_true, scores, positive)
    precision, recall, _ = metrics.precision_recall_curve(truth, values)
    label = f"average precision {metrics.average_precision_score(truth, values):.3f}"
    ax = _axes(ax)
    ax.plot(recall, precision, drawstyle="steps-post", label=label)
    ax.axhline(truth.mean(), **_GUIDE)
    ax.set(xlabel="recall", ylabel="precision")
    return _finish_curve(ax, f"Precision and recall for {short_label(positive)}", "lower left")


def confusion_matrix(y_true: Any, y_predicted: Any, *, ax: Axes | None = None) -> Axes:
    """Draw counts with a row for each true class, shaded by their share of the row.

    Args:
        y_true: The true class of each input.
        y_predicted: The predicted class of each.
        ax: The matplotlib axes to draw on, by default those of a new figure.

    Returns:
        The axes.

    Example:
        >>> import rational_kernels as rk
        >>> rk.plots.confusion_matrix(["a", "a", "b", "b"], ["a", "b", "b", "b"]).get_title()
        'Confusion matrix (accuracy 0.750)'
    """
    count = _count(y_true)
    truth = check_column("y_true", y_true, count).tolist()
    both = truth + check_column("y_predicted", y_predicted, count).tolist()
    if isinstance(both[0], str) != isinstance(both[-1], str):
        raise InputError(
            f"y_true holds {both[0]!r:.40} and y_predicted {both[-1]!r:.40}; expected labels of "
            "one kind"
        )
    classes, codes, _ = _classes(both, 2 * count)
    counts = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(counts, (codes[:count], codes[count:]), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = _axes(ax, len(classes))
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="share of the true class", shrink=0.8)
    if len(classes) <= _MOST_NAMED:
        size = 10 if len(classes) <= 8 else 6
        for (row, column), number in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            ax.text(column, row, str(number), ha="center", va="center", color=colour, size=size)
    _name_ticks(ax, np.arange(len(classes)), classes)
    accuracy = np.trace(counts) / count
    ax.set(title=f"Confusion matrix (accuracy {accuracy:.3f})", xlabel="predicted", ylabel="true")
    return ax


def regression_scatter(y_true: Any, y_predicted: Any, *, ax: Axes | None = None) -> Axes:
    """Draw predictions against true values, with the line on which they would be equal.

    Args:
        y_true: The true value of each input.
        y_predicted: The predicted value of each.
        ax: The matplotlib axes to draw on, by default those of a new figure.

    Returns:
        The axes.

    Example:
        >>> import rational_kernels as rk
        >>> rk.plots.regression_scatter([1, 2, 3], [1.5, 2.5, 3.5]).get_title()
        'RMSE 0.5, Spearman 1.000'
    """
    truth = check_targets(y_true, _count(y_true), "y_true")
    predicted = check_targets(y_predicted, len(truth), "y_predicted")
    title = f"RMSE {metrics.root_mean_squared_error(truth, predicted):.3g}"
    if np.ptp(truth) and np.ptp(predicted):
        title += f", Spearman {scipy.stats.spearmanr(truth, predicted).statistic:.3f}"
    ax = _axes(ax)
    ax.scatter(truth, predicted, **_dots(len(truth)))
    ends = [min(truth.min(), predicted.min()), max(truth.max(), predicted.max())]
    ax.plot(ends, ends, **_GUIDE)
    ax.set(title=title, xlabel="true", ylabel="predicted", aspect="equal")
    return ax


def _axes(ax: Axes | None, classes: int = 0) -> Axes:
    side = float(np.clip(3 + 0.14 * classes, 5, 20))
    return new_axes(side + 1.2, side) if ax is None else ax


def _count(y_true: Any) -> int:
    if isinstance(y_true, str) or not hasattr(y_true, "__len__") or not len(y_true):
        raise InputError(f"y_true must be a non-empty list or array, got {y_true!r:.40}")
    return len(y_true)


def _classes(labels: Any, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted classes, each label's place among them, and their sizes."""
    return np.unique(check_column("labels", labels, count), return_inverse=True, return_counts=True)


def _two_classes(y_true: Any, scores: Any, positive: Any) -> tuple[np.ndarray, np.ndarray]:
    labels = check_column("y_true", y_true, _count(y_true)).tolist()
    truth = np.array([label == positive for label in labels])
    if truth.all() or not truth.any():
        raise InputError(
            f"y_true must hold positive={positive!r} and another class, got "
            f"{sorted(set(labels))!r:.60}"
        )
    return truth, check_targets(scores, len(truth), "scores")


def _dots(count: int) -> dict[str, Any]:
    return {"s": float(np.clip(8000 / count, 6, 30)), "alpha": 0.7, "linewidths": 0}


def _name_ticks(ax: Axes, places: np.ndarray, classes: np.ndarray) -> None:
    names = [short_label(label) for label in classes]
    style: dict[str, Any] = {"parse_math": False, "size": 10 if len(names) <= _MOST_NAMED else 7}
    crowded = len(names) * max(map(len, names)) > 30
    ax.set_xticks(places, names, rotation=90 if crowded else 0, **style)
    ax.set_yticks(places, names, **style)


def _scatter_classes(ax: Axes, points: np.ndarray, labels: np.ndarray) -> None:
    classes, codes, sizes = _classes(labels, len(points))
    named = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_NAMED])
    style, names = _dots(len(points)), [short_label(classes[code]) for code in named]
    handles = [
        ax.scatter(*points[codes == code].T, color=f"C{i % 10}", marker="o^"[i // 10], **style)
        for i, code in enumerate(named)
    ]
    if len(named) < len(classes):
        rest = points[~np.isin(codes, named)]
        handles.append(ax.scatter(*rest.T, color="0.8", zorder=0, **style))
        names.append(f"{len(classes) - len(named)} smaller classes")
    legend = ax.legend(
        handles,
        ["class"] * len(handles),  # named afterwards, or a leading underscore would hide one
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=10 if len(handles) <= 10 else 8,
        markerscale=(40 / style["s"]) ** 0.5,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)


def _finish_curve(ax: Axes, title: str, corner: Any) -> Axes:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    ax.set_title(title, parse_math=False)
    ax.legend(loc=corner)
    return ax
