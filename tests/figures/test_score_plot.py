"""Groups, ellipses and supplementary rows, and the `ax` option of every figure."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.stats import chi2

from pcalib import bootstrap, figures, pca, pcr_cv, read_table

WINE = read_table(Path(__file__).parents[2] / "data" / "wine.csv")
Y, CULTIVAR = WINE.drop(columns="cultivar"), WINE["cultivar"]
FIT = pca(Y, scale=True)
SCORES = FIT.scores.to_numpy()[:, :2]
each_plot = pytest.mark.parametrize("plot", [figures.score_plot, figures.biplot])


def get_legend_labels(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def get_ellipses(axes):
    return [line.get_xydata() for line in axes.lines if line.get_gid() == "ellipse"]


@each_plot
@pytest.mark.parametrize(
    "groups",
    [CULTIVAR, CULTIVAR[::-1], list(CULTIVAR)],
    ids=["same", "reversed", "list"],
)
def test_each_group_has_its_rows_colour_and_marker(plot, groups):
    axes = plot(FIT, groups=groups).axes[0]
    assert get_legend_labels(axes) == ["A", "B", "C"]
    handles = axes.get_legend().legend_handles
    assert len({handle.get_marker() for handle in handles}) == 3
    assert len({handle.get_color() for handle in handles}) == 3
    for name, points in zip("ABC", axes.collections, strict=False):
        assert_allclose(points.get_offsets(), SCORES[(name == CULTIVAR).to_numpy()])
    assert axes.get_aspect() == 1


@each_plot
def test_ellipse_is_the_95_percent_contour_and_is_within_the_limits(plot):
    axes = plot(FIT, groups=CULTIVAR, ellipses=True).axes[0]
    for name, outline in zip("ABC", get_ellipses(axes), strict=True):
        points = SCORES[(name == CULTIVAR).to_numpy()]
        offsets = outline - points.mean(axis=0)
        distances = np.sum(offsets @ np.linalg.inv(np.cov(points.T)) * offsets, axis=1)
        assert_allclose(distances, chi2.ppf(0.95, 2))
        assert all(axes.viewLim.contains(*point) for point in outline)


def test_an_empty_group_name_counts_as_missing():
    axes = figures.score_plot(FIT, groups=["A"] * 170 + [""] * 7 + [None]).axes[0]
    assert get_legend_labels(axes) == ["A", "(missing)"]
    assert [len(points.get_offsets()) for points in axes.collections] == [170, 8]


def test_an_empty_group_name_keeps_the_category_order():
    names = ["low", "", "high"]
    groups = pd.Categorical(np.resize(names, len(SCORES)), categories=names)
    axes = figures.score_plot(FIT, groups=groups).axes[0]
    assert get_legend_labels(axes) == ["low", "high", "(missing)"]


def test_small_group_has_no_ellipse_and_missing_values_form_a_group():
    groups = [10.0] * 2 + [2.0] * 170 + [np.nan] * 6
    axes = figures.score_plot(FIT, groups=groups, ellipses=True).axes[0]
    assert get_legend_labels(axes) == ["2", "10", "(missing)"]
    assert [len(points.get_offsets()) for points in axes.collections] == [170, 2, 6]
    assert len(get_ellipses(axes)) == 2
    assert "fewer than 3 rows" in axes.get_title("left")


@each_plot
def test_supplementary_rows_are_projected_with_the_fit(plot):
    rows = (3 * Y.iloc[:2]).set_axis(["first", "second"])
    axes = plot(FIT, (3, 1), supplementary=rows.iloc[:, ::-1]).axes[0]
    expected = ((rows - Y.mean()) / Y.std() @ FIT.directions)[["PC3", "PC1"]]
    (stars,) = [line for line in axes.lines if line.get_marker() == "*"]
    assert_allclose(stars.get_xydata(), expected)
    assert all(axes.viewLim.contains(*point) for point in stars.get_xydata())
    assert {"first", "second"} <= {text.get_text() for text in axes.texts}


def test_a_series_is_one_supplementary_row():
    axes = figures.score_plot(FIT, supplementary=WINE.iloc[5]).axes[0]
    (stars,) = [line for line in axes.lines if line.get_marker() == "*"]
    assert_allclose(stars.get_xydata(), SCORES[[5]])


@each_plot
@pytest.mark.parametrize("group_count", [2, 10, 20])
def test_legend_is_literal_text_and_fits_in_the_figure(plot, group_count):
    names = [rf"_$\nonsense{{$ {index:02}" for index in range(group_count)]
    groups = pd.Series(np.resize(names, len(Y)), Y.index, name=names[0])
    figure = plot(FIT, groups=groups, ellipses=True)
    figure.draw_without_rendering()
    assert get_legend_labels(figure.axes[0]) == names
    box = figure.axes[0].get_tightbbox()
    assert (box.min >= 0).all() and (box.max <= figure.bbox.max).all()


def test_ten_thousand_variables_are_pale_and_beneath_the_rows():
    fit = pca(np.random.default_rng(0).normal(size=(30, 10_000)))
    rows, variables = figures.biplot(fit).axes[0].collections
    assert len(variables.get_offsets()) == 10_000 - 12
    assert variables.get_zorder() < rows.get_zorder()
    assert variables.get_facecolor().min() > 0.75


@each_plot
@pytest.mark.parametrize(
    "options, message",
    [
        ({"groups": "cultivar"}, "one-dimensional"),
        ({"groups": WINE[["cultivar"]]}, "one-dimensional"),
        ({"groups": ["A", "B"]}, "2 values, but the fit has 178 rows"),
        ({"groups": CULTIVAR[1:]}, "each row label"),
        ({"groups": Y["proline"]}, "maximum is 20"),
        ({"ellipses": 0.9}, "True or False"),
        ({"supplementary": Y.iloc[:2, 1:]}, "supplementary.*alcohol"),
        ({"ax": "left"}, "ax must be 1 Matplotlib Axes"),
        ({"ax": Figure().subplots(2)}, "holds 2"),
    ],
)
def test_invalid_option_is_named(plot, options, message):
    with pytest.raises(ValueError, match=message):
        plot(FIT, **options)


PAIR = Y.iloc[:, :2]


@pytest.mark.parametrize(
    "plot, make_arguments, panel_count",
    [
        (figures.scree, lambda: [FIT], 1),
        (figures.score_plot, lambda: [FIT], 1),
        (figures.biplot, lambda: [FIT], 1),
        (figures.correlation_circle, lambda: [FIT], 1),
        (figures.directions, lambda: [PAIR], 1),
        (figures.cv_curve, lambda: [pcr_cv(PAIR, Y["hue"])], 1),
        (figures.weight_intervals, lambda: [bootstrap(PAIR, draws=39)], 2),
        (figures.component_against_predictor, lambda: [PAIR, pca(PAIR)], 4),
    ],
)
def test_ax_receives_the_plot_and_nothing_else_changes(
    plot, make_arguments, panel_count
):
    figure = Figure(layout="tight")
    engine = figure.get_layout_engine()
    unused, *panels = figure.subplots(1, panel_count + 1)
    ax = panels[0] if panel_count == 1 else panels
    assert plot(*make_arguments(), ax=ax) is figure
    assert all(axes.has_data() and axes.get_xlabel() for axes in panels)
    assert not (unused.has_data() or figure.legends or figure.texts)
    assert figure.get_layout_engine() is engine
