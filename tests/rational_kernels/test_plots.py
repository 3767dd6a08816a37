import io
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

import rational_kernels as rk

matplotlib = pytest.importorskip("matplotlib")
Figure = pytest.importorskip("matplotlib.figure").Figure

POINTS = np.random.default_rng(0).normal(size=(6, 3))
GRAM = POINTS @ POINTS.T
NAMES = ["$5 or $6", "$\\frac{$", "_hidden"]
LABELS = NAMES * 2


@pytest.fixture
def ax():
    return Figure().subplots()


def drawn_text(ax):
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture, format="svg")
    return picture.getvalue()


@pytest.mark.parametrize(
    ("name", "first"), [("gram_heatmap", GRAM), ("kernel_pca", GRAM), ("confusion_matrix", LABELS)]
)
def test_labels_stay_text(name, first, ax):
    assert getattr(rk.plots, name)(first, LABELS, ax=ax) is ax
    picture = drawn_text(ax)
    assert all(f">{label}<" in picture for label in NAMES)


def test_the_heat_map_groups_classes(ax):
    order = [0, 3, 1, 4, 2, 5]
    assert_allclose(
        rk.plots.gram_heatmap(GRAM, LABELS, ax=ax).images[0].get_array(), GRAM[order][:, order]
    )


def test_kernel_pca_is_pca_for_a_linear_kernel(ax):
    dots = rk.plots.kernel_pca(GRAM, POINTS[:, 0], ax=ax).collections[0]
    assert_allclose(abs(dots.get_offsets()), abs(PCA(2).fit_transform(POINTS)))
    assert_allclose(dots.get_array(), POINTS[:, 0])


@pytest.mark.parametrize("gram", [[[1]], np.ones((3, 3)), -GRAM, np.eye(50)])
def test_degenerate_matrices_are_drawn_with_every_point(gram, ax):
    rk.plots.kernel_pca(gram, np.arange(len(gram)), ax=ax)
    points = np.concatenate([dots.get_offsets() for dots in ax.collections])
    assert points.shape == (len(gram), 2) and np.isfinite(points).all()
    assert rk.plots.gram_heatmap(gram, ax=ax).images[0].get_array().shape == np.shape(gram)


@pytest.mark.parametrize(
    ("name", "summary"),
    [("roc_curve", "area 0.750"), ("precision_recall_curve", "precision 0.833")],
)
def test_curves(name, summary, ax):
    getattr(rk.plots, name)([NAMES[1], "b"] * 2, [4, 3, 2, 1], positive=NAMES[1], ax=ax)
    assert summary in drawn_text(ax) and NAMES[1] in drawn_text(ax)


def test_confusion_has_true_classes_in_rows_and_keeps_unseen_ones(ax):
    rk.plots.confusion_matrix(list("aab"), list("acb"), ax=ax)
    assert "".join(text.get_text() for text in ax.texts) == "101010000"


def test_regression_on_a_new_figure():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    ax = rk.plots.regression_scatter([1, 2, 3], [3, 4, 5])
    pyplot.close(ax.figure)
    assert ax.get_title() == "RMSE 2, Spearman 1.000"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rk.plots.gram_heatmap(POINTS), "square"),
        (lambda: rk.plots.kernel_pca(GRAM, NAMES), "each of 6 inputs"),
        (lambda: rk.plots.roc_curve(["a", "b"], [1, 2], positive="c"), "positive='c'"),
        (lambda: rk.plots.confusion_matrix(["1"], [1]), "one kind"),
        (lambda: rk.plots.confusion_matrix([], []), "non-empty"),
        (lambda: rk.plots.regression_scatter([1, 2], [1, np.nan]), r"y_predicted\[1\] is nan"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        rk.plots.gram_heatmap(GRAM)
