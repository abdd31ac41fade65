"""What the figures of directions, components and cross-validation draw."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pcalib import classroom, figures, pca, pcr_cv

DATA = classroom.regression_example()
X = DATA.X + [50, 0]
MARKUP_TABLE = pd.DataFrame(X, columns=[r"$\nope$ a year", "<b>$_$</b>"])


@pytest.mark.parametrize("scale", [False, True])
def test_directions_are_eigenvectors_through_the_centroid(scale):
    Y = X * [1, 3]
    axes = figures.directions(Y, scale=scale).axes[0]
    sd = Y.std(axis=0) if scale else np.ones(2)
    V = sd[:, None] * np.linalg.eigh(np.cov((Y / sd).T)).eigenvectors[:, ::-1]
    for line, v, style in zip(axes.lines[:2], V.T, ["-", "--"], strict=True):
        assert_allclose(line.get_xy1(), Y.mean(axis=0))
        assert line.get_slope() == pytest.approx(v[1] / v[0])
        assert line.get_linestyle() == style
    assert axes.get_aspect() == 1


def test_a_vertical_direction_is_drawn():
    figure = figures.directions([[0, 2], [0, -2], [1, 0], [-1, 0]])
    figure.savefig(BytesIO())
    assert [line.get_slope() for line in figure.axes[0].lines[:2]] == [np.inf, 0]


def test_data_in_small_units_fill_the_axes():
    figure = figures.directions(X * 1e-6)
    figure.savefig(BytesIO())
    assert np.ptp(figure.axes[0].get_xlim()) < 3e-6 * np.ptp(X[:, 0])


@pytest.mark.parametrize("shape", [(9, 1), (9, 3), (2, 2)])
def test_directions_need_two_columns(shape):
    with pytest.raises(ValueError, match="needs 2 columns"):
        figures.directions(np.random.default_rng(0).normal(size=shape))


def test_column_names_stay_text():
    first = figures.directions(MARKUP_TABLE)
    second = figures.component_against_predictor(MARKUP_TABLE, pca(MARKUP_TABLE))
    for figure in (first, second):
        figure.savefig(BytesIO())
        assert figure.axes[0].get_xlabel() == MARKUP_TABLE.columns[0]


def test_each_panel_pairs_a_predictor_with_a_component():
    fit = pca(MARKUP_TABLE, scale=True)
    figure = figures.component_against_predictor(MARKUP_TABLE.iloc[:, ::-1], fit)
    for (j, k), axes in np.ndenumerate(np.reshape(figure.axes, (2, 2))):
        points = np.column_stack([X[:, j], fit.scores.iloc[:, k]])
        assert_array_equal(axes.collections[0].get_offsets(), points)
        assert axes.get_xlabel() == MARKUP_TABLE.columns[j]
        assert f"${np.corrcoef(points.T)[0, 1]:.2f}$" in axes.get_title()


def test_one_component_and_a_constant_predictor():
    Y = np.column_stack([X, np.ones(len(X))])
    panels = figures.component_against_predictor(Y, pca(Y, 1)).axes
    assert len(panels) == 3
    assert panels[-1].get_title() == "Correlation undefined"


@pytest.mark.parametrize(
    "table, message",
    [(X[:50], "50 rows"), (X[:, :1], "1 column"), (DATA.X_test, "not the table")],
)
def test_predictors_must_be_those_of_the_fit(table, message):
    with pytest.raises(ValueError, match=message):
        figures.component_against_predictor(table, pca(X))


def test_too_many_predictors_are_refused():
    wide = np.random.default_rng(0).normal(size=(20, 13))
    with pytest.raises(ValueError, match="13 predictors"):
        figures.component_against_predictor(wide, pca(wide))


@pytest.mark.parametrize("table", [X, MARKUP_TABLE])
def test_cv_curve_draws_the_errors_and_marks_the_minimum(table):
    cv = pcr_cv(table, X[:, 0] + X[:, 1] + DATA.y)
    axes = figures.cv_curve(cv, test=[3, 2, 1]).axes[0]
    curve, test, marker = (line.get_xydata() for line in axes.lines)
    assert_array_equal(curve, list(enumerate(cv.rmsep)))
    assert_array_equal(test, [[0, 3], [1, 2], [2, 1]])
    assert_array_equal(marker, [curve[curve[:, 1].argmin()]])
    assert axes.get_ylim()[0] == 0


def test_cv_curve_needs_a_test_error_for_each_count():
    with pytest.raises(ValueError, match="needs 3 errors"):
        figures.cv_curve(pcr_cv(X, DATA.y), test=[1, 1])
