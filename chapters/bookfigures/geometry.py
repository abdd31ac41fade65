"""Figures of two-variable data, its directions and scores: Chapters 3, 5 and 8."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from pcalib import pca
from pcalib.figures.geometry import (
    draw_direction_lines,
    draw_directions,
    draw_line,
)
from pcalib.figures.style import (
    BLUE,
    FIRST,
    GREEN,
    GREY,
    POINTS,
    SECOND,
    BookFigure,
    create_figure,
)

LEGEND: dict[str, Any] = {"loc": "outside lower center", "frameon": False}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "zorder": 0}
TEXT_BOX = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}


def plot_directions_compared(tables: Mapping[str, ArrayLike]) -> BookFigure:
    """Draw `figures.directions` for two tables, side by side under their titles."""
    figure, panels = create_figure(1, 2, size=(6, 3.6))
    for axes, (title, Y) in zip(panels, tables.items(), strict=True):
        draw_directions(axes, Y)
        axes.set_title(title, parse_math=False)
    figure.legend(*panels[0].get_legend_handles_labels(), ncols=3, **LEGEND)
    return figure


def plot_mixing(W: ArrayLike, L: ArrayLike) -> BookFigure:
    """Draw the rows w of W and their images Lw, with a circle and its image."""
    figure, panels = create_figure(1, 2, size=(6, 3.3))
    angle = np.linspace(0, 2 * np.pi, 200)
    circle = 2 * np.array([np.cos(angle), np.sin(angle)])
    panel_data = [("Independent", "W", np.eye(2)), ("Mixed", "X", np.asarray(L))]
    for axes, (title, letter, M) in zip(panels, panel_data, strict=True):
        _draw_scatter(axes, np.asarray(W) @ M.T, letter, limit=4)
        axes.plot(*M @ circle, color="black")
        axes.set_title(title)
    return figure


def plot_variance_proportion(rho: float) -> BookFigure:
    """Draw the proportion ρ² against the correlation, and mark the value at `rho`."""
    figure, axes = create_figure(size=(6, 3.6))
    grid = np.linspace(0, 1, 101)
    axes.plot(grid, grid, ":", color=GREY, label=r"$\rho$, the mistaken proportion")
    axes.plot(grid, grid**2, **FIRST, label=r"$\rho^2$, the proportion due to $W_1$")
    for height, color, offset in [(rho, GREY, (-18, 8)), (rho**2, GREEN, (20, -8))]:
        axes.plot(rho, height, "o", color=color)
        _draw_label(axes, f"{height:.0%}", (rho, height), offset, color)
    axes.set(xlabel=r"Correlation $\rho$", ylabel="Proportion of the variance of $X_2$")
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.legend(frameon=False)
    return figure


def plot_sample_correlations(
    values: ArrayLike, rho: float, sample_value: float
) -> BookFigure:
    """Draw a histogram of sample correlations, marking `rho` and the class's value."""
    figure, axes = create_figure(size=(6, 3.2))
    axes.hist(np.asarray(values), bins=20, color=BLUE, alpha=0.45)
    axes.axvline(rho, **FIRST, label=f"Population: {rho:g}")
    axes.axvline(sample_value, **SECOND, label=f"Correlated pair: {sample_value:.3f}")
    axes.set(xlabel="Sample correlation", ylabel="Number of seeds")
    figure.legend(ncols=2, **LEGEND)
    return figure


def plot_projection(a: ArrayLike, v: ArrayLike) -> BookFigure:
    """Draw the projection of the point a on the line along the unit vector v."""
    figure, axes = create_figure(size=(5, 4.4))
    _draw_projection(axes, a, v, "$v_1$")
    return figure


def plot_opposite_signs(a: ArrayLike, v: ArrayLike) -> BookFigure:
    """Draw `plot_projection` twice, for v and for -v."""
    figure, panels = create_figure(1, 2, size=(6, 3.4))
    _draw_projection(panels[0], a, v, "$v_1$")
    _draw_projection(panels[1], a, -np.asarray(v), "$-v_1$")
    return figure


def plot_data_and_scores(Y: ArrayLike, marked: Mapping[str, int]) -> BookFigure:
    """Draw the centred data and the scores, with the `marked` rows named in both."""
    fit = pca(np.asarray(Y))
    figure, panels = create_figure(1, 2, size=(6, 3.6))
    limit = 1.15 * np.abs(fit.scores).max()
    panel_data = [
        ("Centred data", "X", np.asarray(Y) - fit.mean, fit.directions),
        ("Scores", "Z", fit.scores, np.eye(2)),
    ]
    for axes, (title, letter, points, V) in zip(panels, panel_data, strict=True):
        _draw_scatter(axes, points, letter, limit=limit)
        draw_direction_lines(axes, np.zeros(2), V)
        for name, row in marked.items():
            axes.plot(*points[row], "o", color="black", markersize=5)
            outwards = 11 * points[row] / np.linalg.norm(points[row])
            _draw_label(axes, name, points[row], tuple(outwards), "black")
        axes.set_title(title)
    figure.legend(*panels[0].get_legend_handles_labels(), ncols=2, **LEGEND)
    return figure


def _draw_projection(axes: Axes, a: ArrayLike, v: ArrayLike, name: str) -> None:
    point, direction = np.asarray(a), np.asarray(v)
    score = point @ direction
    projection = score * direction
    normal = (point - projection) / np.linalg.norm(point - projection)
    draw_line(axes, np.zeros(2), direction, color=GREEN, linewidth=0.8)
    highlight: dict[str, Any] = {
        "linewidth": 8,
        "alpha": 0.25,
        "solid_capstyle": "butt",
    }
    axes.plot(*np.transpose([(0, 0), projection]), color=GREEN, **highlight)
    axes.plot(*np.transpose([point, projection]), **SECOND)
    back = -np.sign(score) * direction
    corner = projection + 0.16 * np.array([back, back + normal, normal])
    axes.plot(*corner.T, color=GREY, linewidth=1)
    for tip, color in [(point, BLUE), (direction, GREEN)]:
        arrow = {"arrowstyle": "-|>", "color": color, "linewidth": 2, "shrinkA": 0}
        axes.annotate("", tuple(tip), (0, 0), arrowprops=arrow)
    axes.plot(*projection, "o", color="black")
    _draw_label(axes, "$a$", point, tuple(10 * normal), BLUE)
    _draw_label(axes, name, direction, tuple(-17 * normal), GREEN)
    _draw_label(axes, "$b$", projection, tuple(-13 * normal), "black")
    limits = (-1.3, 1.2 * np.abs(point).max())
    axes.axhline(0, **GUIDE)
    axes.axvline(0, **GUIDE)
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel="$X_1$", ylabel="$X_2$")
    axes.set_title(f"Score along {name}: ${score:+.3f}$")


def _draw_scatter(axes: Axes, points: np.ndarray, letter: str, *, limit: float) -> None:
    axes.scatter(*points.T, **{**POINTS, "s": 6})
    axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    axes.set(xlabel=f"${letter}_1$", ylabel=f"${letter}_2$")


def _draw_label(
    axes: Axes, text: str, position: Any, offset: Sequence[float], color: str
) -> None:
    axes.annotate(
        text,
        tuple(position),
        (offset[0], offset[1]),
        textcoords="offset points",
        color=color,
        fontsize=12,
        ha="center",
        va="center",
        bbox=TEXT_BOX,
    )
