from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pcalib import (
    bootstrap,
    figures,
    parallel_analysis,
    pca,
    pca_from_covariance,
    pcr,
    read_table,
)

ARRESTS = read_table(Path(__file__).parents[2] / "data" / "usarrests.csv")
FIT = pca(ARRESTS, scale=True)
each_arrow_plot = pytest.mark.parametrize(
    "plot", [figures.biplot, figures.correlation_circle]
)


def get_label_points(figure):
    """The point to which each name belongs."""
    return {text.get_text(): text.xy for text in figure.axes[0].texts}


def make_collinear_table(n, p):
    rng = np.random.default_rng(0)
    Y = rng.normal(size=(n, 1)) + 0.05 * rng.normal(size=(n, p))
    columns = [f"a rather long name for variable {j}" for j in range(p)]
    return pd.DataFrame(Y, [f"row {i}" for i in range(n)], columns)


def test_scree_shows_variances_thresholds_and_proportions():
    noise = parallel_analysis(ARRESTS, scale=True)
    figure = figures.scree(pca(ARRESTS, 3, scale=True), noise)
    figure.draw_without_rendering()
    axes = figure.axes[0]
    assert_allclose(axes.lines[0].get_xydata(), np.c_[1:4, FIT.variances[:3]])
    assert_allclose(axes.lines[1].get_ydata(), noise.thresholds[:3])
    assert_allclose(axes.child_axes[0].get_ylim(), np.divide(axes.get_ylim(), 4))


def test_scree_notes_omitted_components():
    axes = figures.scree(pca(make_collinear_table(50, 30))).axes[0]
    assert axes.get_title("left") == "the first 20 of 30 components"


def test_scree_refuses_thresholds_from_another_analysis():
    with pytest.raises(ValueError, match="same data, scale and ddof"):
        figures.scree(FIT, parallel_analysis(ARRESTS))


def test_scree_refuses_a_fit_without_components():
    with pytest.raises(ValueError, match="no components"):
        figures.scree(pcr(ARRESTS, ARRESTS["Rape"], 0).pca)


def test_biplot_points_are_scores_and_arrows_are_loadings():
    figure = figures.biplot(FIT, (3, 1))
    figure.draw_without_rendering()
    axes, points = figure.axes[0], get_label_points(figure)
    assert_allclose(axes.collections[0].get_offsets(), FIT.scores[["PC3", "PC1"]])
    assert_allclose(points["Vermont"], FIT.scores.loc["Vermont", ["PC3", "PC1"]])
    arrow_scale = axes.get_xlim()[1] / axes.child_axes[0].get_xlim()[1]
    tips = np.array([points[name] for name in ARRESTS])
    assert_allclose(tips / arrow_scale, FIT.directions[["PC3", "PC1"]])
    assert axes.get_aspect() == 1


def test_the_circle_shows_correlations_also_without_scaling():
    fit = pca(ARRESTS)
    for name, tip in get_label_points(figures.correlation_circle(fit)).items():
        assert_allclose(tip, fit.scores.iloc[:, :2].corrwith(ARRESTS[name]))


@each_arrow_plot
@pytest.mark.parametrize(
    "table", [ARRESTS, make_collinear_table(2000, 40)], ids=["arrests", "collinear"]
)
def test_every_arrow_is_named_and_no_names_collide(plot, table):
    figure = plot(pca(table, scale=True))
    figure.draw_without_rendering()
    axes = figure.axes[0]
    bold = [text for text in axes.texts if text.get_fontweight() == "bold"]
    assert len({text.get_text() for text in bold}) == min(12, table.shape[1])
    assert ("12 longest of 40" in axes.get_title("left")) == (table.shape[1] == 40)
    boxes = [text.get_window_extent() for text in axes.texts if text.get_visible()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@each_arrow_plot
def test_an_array_has_numbered_variables_and_unnamed_rows(plot):
    assert set(get_label_points(plot(pca(ARRESTS.to_numpy())))) == {
        "X1",
        "X2",
        "X3",
        "X4",
    }


def test_names_stay_text():
    names = [r"$\nonsense{$", "a_$b^$", "<b>", 7]
    table = ARRESTS.iloc[:4].set_axis(names, axis=1).set_axis([*names[:3], "d"])
    fit = pca(table, scale=True)
    for figure in figures.biplot(fit), figures.correlation_circle(fit):
        figure.draw_without_rendering()  # which fails on bad mathematics
        assert set(map(str, names)) <= set(get_label_points(figure))
    figure = figures.weight_intervals(bootstrap(table, 2, draws=39))
    figure.draw_without_rendering()
    assert figure.axes[0].get_yticklabels()[0].get_text() == names[0]


def test_fit_to_a_covariance_matrix_has_variable_plots_only():
    fit = pca_from_covariance(ARRESTS.cov(), scale=True)
    assert_allclose(figures.scree(fit).axes[0].lines[0].get_ydata(), FIT.variances)
    tips = get_label_points(figures.correlation_circle(fit))
    assert_allclose([tips[name] for name in ARRESTS], FIT.correlations.iloc[:, :2])
    for plot in figures.biplot, figures.score_plot:
        with pytest.raises(ValueError, match="no rows to plot"):
            plot(fit)


def test_a_constant_column_is_left_out_of_the_circle_with_a_note():
    figure = figures.correlation_circle(pca(ARRESTS.assign(year=1973)))
    assert set(get_label_points(figure)) == set(ARRESTS)
    assert "constant" in figure.axes[0].get_title("left")


def test_weight_intervals_run_from_limit_to_limit():
    result = bootstrap(ARRESTS, scale=True, draws=99)
    axes = figures.weight_intervals(result).axes[1]
    ends = np.array(axes.collections[0].get_segments())[:, :, 0]
    assert_allclose(ends.T, [result.directions_lower.PC2, result.directions_upper.PC2])


@each_arrow_plot
@pytest.mark.parametrize(
    "arguments, message",
    [
        ((ARRESTS,), "result of pca"),
        ((pca(ARRESTS, 1),), "needs two components"),
        ((FIT, (0, 1)), "from 1 to 4"),
        ((FIT, (2, 2)), "two different"),
        ((FIT, 2), "two different"),
        ((pca(np.outer(range(5), [1, 2, 3])), (2, 3)), "no variance"),
    ],
)
def test_bad_input_names_its_cause(plot, arguments, message):
    with pytest.raises(ValueError, match=message):
        plot(*arguments)
