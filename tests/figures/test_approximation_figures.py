"""The drawings of Chapters 6 and 7 and Problems 1 and 2 show the right numbers."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bookfigures import approximation, covariance

# Its scatter matrix is [[68, 24], [24, 32]], with eigenvalues 80 and 20.
Y = np.array([[9.0, 9], [11, 5], [1, 5], [3, 1]])


def parse_last_number(text):
    return float(re.findall(r"-?[\d.]+", text)[-1])


def get_residuals(axes):
    return np.array([end - start for start, end in axes.collections[0].get_segments()])


@pytest.mark.parametrize("seed", range(3))
def test_each_step_of_the_proof_lowers_the_loss_to_the_second_eigenvalue(seed):
    rng = np.random.default_rng(seed)
    mu, a, w = rng.normal(size=2), rng.normal(size=4), rng.normal(size=2)
    panels = approximation.plot_proof_steps(Y, mu, a, w).axes
    losses = [np.sum(get_residuals(axes) ** 2) for axes in panels]
    assert_allclose(
        [parse_last_number(x.get_title()) for x in panels], losses, atol=0.05
    )
    assert np.all(np.diff(losses) < 0)
    assert_allclose(get_residuals(panels[0]), mu + np.outer(a, w) - Y)
    assert_allclose(get_residuals(panels[1]).sum(axis=0), 0, atol=1e-12)
    assert_allclose(get_residuals(panels[2]) @ w, 0, atol=1e-12)
    assert losses[-1] == pytest.approx(20)


def test_residuals_are_perpendicular_on_the_left_and_vertical_on_the_right():
    left, right = map(get_residuals, approximation.plot_two_residuals(Y).axes)
    assert_allclose(left @ [2, 1], 0, atol=1e-12)
    assert np.sum(left**2) == pytest.approx(20)
    assert_allclose(right[:, 0], 0)
    assert np.sum(right**2) == pytest.approx(32 - 24**2 / 68)


def test_truncations_drop_the_smallest_singular_values():
    panels = approximation.plot_truncations(np.diag([1.0, 3, 2]), [1, 2]).axes
    assert [axes.get_title() for axes in panels] == [
        "The matrix: rank 3",
        "Rank 1: loss 5.0",
        "Rank 2: loss 1.0",
        "",
    ]
    assert_allclose(panels[1].images[0].get_array(), np.diag([0, 3, 0]), atol=1e-12)


def test_row_sums_hatch_only_the_bars_above_one():
    X = [[1, 0.6], [0, 0.8], [0, 0]]
    (axes,) = approximation.plot_row_sums(np.array([5, 2, 1]), {"$X$": X}).axes
    assert_allclose([bar.get_height() for bar in axes.patches], [1.36, 0.64, 0])
    assert [bool(bar.get_hatch()) for bar in axes.patches] == [True, False, False]
    assert parse_last_number(axes.get_title("right")) == 8.08


def test_the_ellipse_reaches_two_standard_deviations_before_and_after():
    before, after = covariance.plot_decorrelation(Y).axes
    assert before.get_title().endswith("17.00 and 8.00\ncorrelation 0.51")
    assert after.get_title().endswith("20.00 and 5.00\ncorrelation 0.00")
    assert_allclose(before.collections[0].get_offsets(), Y - [6, 5], atol=1e-12)
    for axes, matrix in [(before, [[17, 6], [6, 8]]), (after, [[20, 0], [0, 5]])]:
        outline = axes.lines[0].get_xydata()
        assert_allclose(np.sum(outline @ np.linalg.inv(matrix) * outline, axis=1), 4)


def test_two_stocks_draws_some_days_of_scores_fitted_to_all():
    above, below = covariance.plot_two_stocks(Y, days=3).axes
    assert_allclose(above.lines[1].get_ydata(), Y[:3, 1])
    assert_allclose(below.lines[0].get_ydata(), np.sqrt(20) * np.array([1, 1, -1]))
    assert above.get_title("left") == "Returns: correlation 0.51"


def test_the_four_centrings_move_the_cloud_and_keep_its_covariance():
    (axes,) = covariance.plot_four_centrings(*Y.T).axes
    centres = [line.get_xydata().mean(axis=0) for line in axes.lines[:4]]
    assert_allclose(centres, [[6, 5], [0, 5], [6, 0], [0, 0]])
    assert [parse_last_number(label.get_text()) for label in axes.texts] == [8] * 4
