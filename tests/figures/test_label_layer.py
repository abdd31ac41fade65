"""Each label identifies its own arrow or point, and overlaps no other label."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import datasets

from pcalib import figures, pca, read_table

DATA = Path(__file__).parents[2] / "data"
TABLES = {
    "wine": lambda: datasets.load_wine(as_frame=True).data,
    "cancer": lambda: datasets.load_breast_cancer(as_frame=True).data,
    "diabetes": lambda: datasets.load_diabetes(as_frame=True).data,
    "iris": lambda: datasets.load_iris(as_frame=True).data,
    "arrests": lambda: read_table(DATA / "usarrests.csv"),
    "gasoline": lambda: read_table(DATA / "gasoline.csv"),
}


def measure_distance(box, points):
    """Return the minimum distance in pixels from `box` to `points`."""
    points = np.reshape(points, (-1, 2))
    return np.hypot(*(points - points.clip(box.min, box.max)).T).min()


def get_labels(axes, weight):
    return [t for t in axes.texts if t.get_visible() and t.get_fontweight() == weight]


def has_leader(axes, text):
    """Whether a solid line joins the labelled point to the edge of `text`."""
    anchor, box = axes.transData.transform(text.xy), text.get_window_extent()
    for line in axes.lines:
        if line.get_gid() == "leader" and line.get_visible():
            start, end = axes.transData.transform(line.get_xydata())
            if np.allclose(start, anchor) and measure_distance(box, end) < 2:
                return line.get_linestyle() == "-"
    return False


def find_ambiguous_labels(axes, marks, labels):
    """Return the labels that have no leader and are not nearest their own mark."""
    ambiguous = []
    for text in labels:
        box = text.get_window_extent()
        own = measure_distance(box, axes.transData.transform(text.xy))
        rivals = [mark for mark in marks if not np.allclose(mark[-1], text.xy)]
        nearest = measure_distance(box, axes.transData.transform(np.vstack(rivals)))
        if own >= nearest and not has_leader(axes, text):
            ambiguous.append(text.get_text())
    return ambiguous


def assert_arrow_labels_are_valid(axes, expected_count):
    axes.get_figure().draw_without_rendering()
    labels = get_labels(axes, "bold")
    shafts = [np.linspace((0, 0), text.xy, 500) for text in labels]
    assert len(labels) == expected_count
    assert find_ambiguous_labels(axes, shafts, labels) == []
    boxes = [text.get_window_extent() for text in axes.texts if text.get_visible()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("plot", [figures.biplot, figures.correlation_circle])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_arrow_label_is_nearest_its_arrow_or_has_a_leader(name, scale, plot):
    table = TABLES[name]()
    axes = plot(pca(table, scale=scale)).axes[0]
    assert_arrow_labels_are_valid(axes, min(12, table.shape[1]))


def test_swapped_labels_are_detected():
    axes = figures.biplot(pca(TABLES["arrests"](), scale=True)).axes[0]
    axes.get_figure().draw_without_rendering()
    first, second, *_ = labels = get_labels(axes, "bold")
    start, end = axes.transData.transform([first.xy, second.xy])
    first.set_position((end - start) * 72 / axes.get_figure().dpi)
    shafts = [np.linspace((0, 0), text.xy, 500) for text in labels]
    assert find_ambiguous_labels(axes, shafts, labels) == [first.get_text()]


def test_labels_are_repositioned_after_a_resize():
    figure = Figure(figsize=(14, 7))
    axes = figure.subplots(1, 2)[0]
    figures.biplot(pca(TABLES["wine"](), scale=True), ax=axes)
    assert_arrow_labels_are_valid(axes, 12)
    figure.set_size_inches(10, 5)
    assert_arrow_labels_are_valid(axes, 12)


@pytest.mark.parametrize("plot", [figures.biplot, figures.score_plot])
def test_row_label_is_nearest_its_point_or_has_a_leader(plot):
    fit = pca(TABLES["arrests"](), scale=True)
    axes = plot(fit).axes[0]
    axes.get_figure().draw_without_rendering()
    labels = get_labels(axes, "normal")
    assert len(labels) >= 35
    assert find_ambiguous_labels(axes, fit.scores.to_numpy()[:, None, :2], labels) == []
