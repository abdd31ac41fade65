"""Figures of covariance under rotation and centring: Chapter 6 and Problem 2."""

from typing import Any

import numpy as np
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from pcalib import PCA, cov, pca
from pcalib.figures.style import (
    BLUE,
    FIRST,
    GOLD,
    GREEN,
    GREY,
    POINTS,
    PURPLE,
    SECOND,
    BookFigure,
    create_figure,
)

type Array = NDArray[np.float64]


def _format_correlation(data: Array) -> str:
    """Format the correlation of two columns, without a sign on a rounded zero."""
    matrix = np.asarray(np.corrcoef(data.T))
    return f"correlation {matrix[0, 1]:z.2f}"


def plot_decorrelation(Y: Array, *, ellipse: bool = True) -> BookFigure:
    """Draw a centred two-column data matrix and its scores, on the same scale.

    The ellipse reaches two standard deviations along each direction. The titles
    give the variances, with divisor n, and the correlation.
    """
    fit = pca(Y, ddof=0)
    angles = np.linspace(0, 2 * np.pi, 200)
    outline = 2 * np.sqrt(fit.variances) * np.c_[np.cos(angles), np.sin(angles)]
    panel_data = [
        ("Centred data", "variable", fit.directions),
        ("Scores", "score", np.eye(2)),
    ]
    figure, panels = create_figure(1, 2, size=(6, 3.7), sharex=True, sharey=True)
    for axes, (title, name, basis) in zip(panels, panel_data, strict=True):
        data = fit.scores @ basis.T
        axes.scatter(*data.T, **POINTS)
        if ellipse:
            axes.plot(*(outline @ basis.T).T, color="black", linewidth=1.2)
        axes.axline((0, 0), basis[:, 0], label="first direction", **FIRST)
        axes.axline((0, 0), basis[:, 1], label="second direction", **SECOND)
        first, second = np.diag(cov(data, ddof=0))
        variances = f"variances {first:.2f} and {second:.2f}"
        axes.set_title(
            f"{title}\n{variances}\n{_format_correlation(data)}", fontsize=11
        )
        axes.set(aspect="equal", xlabel=f"{name} 1", ylabel=f"{name} 2")
    figure.legend(
        *axes.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=2,
        frameon=False,
    )
    return figure


def plot_two_stocks(returns: Array, days: int = 60) -> BookFigure:
    """Draw the first `days` of two stocks' returns above those of their scores.

    The scores, and the correlations in the titles, come from all the rows.
    """
    stocks = [{"color": BLUE}, {"color": GOLD, "linestyle": "--"}]
    panel_data = [
        ("Returns", "stock", returns, stocks),
        ("Scores", "score", pca(returns).scores, [FIRST, SECOND]),
    ]
    figure, panels = create_figure(2, size=(6, 4.6), sharex=True, sharey=True)
    for axes, (title, name, data, styles) in zip(panels, panel_data, strict=True):
        for k, series in enumerate(data[:days].T):
            day = np.arange(1, len(series) + 1)
            axes.plot(day, series, label=f"{name} {k + 1}", **styles[k])
        axes.set_title(f"{title}: {_format_correlation(data)}", loc="left", fontsize=11)
        axes.set_ylabel("per cent")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2, frameon=False)
    axes.set_xlabel("day")
    return figure


def plot_four_centrings(x: Array, y: Array) -> BookFigure:
    """Draw `y` against `x` with neither, one and both centred. Lines join the rows."""
    cx, cy = x - x.mean(), y - y.mean()
    clouds = [
        ("x, y", x, y, BLUE, "o"),
        ("Cx, y", cx, y, GOLD, "s"),
        ("x, Cy", x, cy, PURPLE, "^"),
        ("Cx, Cy", cx, cy, GREEN, "D"),
    ]
    figure, axes = create_figure(size=(6, 4.4))
    for name, x_values, y_values, color, marker in clouds:
        axes.plot(x_values, y_values, color=color, marker=marker, linewidth=0.8)
        axes.annotate(
            rf"$\mathrm{{Cov}}[{name}] = {np.cov(x_values, y_values)[0, 1]:.2f}$",
            (x_values.mean(), y_values.max()),
            xytext=(0, 9),
            textcoords="offset points",
            ha="center",
            fontsize=11,
            bbox={"color": "white", "pad": 0},
        )
    axes.axhline(0, color=GREY, linewidth=0.8, zorder=0)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    axes.margins(0.15)
    axes.set(aspect="equal", xlabel="$x$ or $Cx$", ylabel="$y$ or $Cy$")
    return figure


def plot_covariance_matrices(fit: PCA) -> BookFigure:
    """Draw the covariance matrices of the variables and of the scores, on one scale.

    Each entry is a square whose area is proportional to its absolute value.
    """
    scores = np.asarray(fit.scores)
    variables = scores @ np.asarray(fit.directions).T
    size = scores.shape[1]
    largest_variance = scores.var(axis=0).max()
    styles: dict[str, dict[str, Any]] = {
        "positive": {"facecolor": BLUE, "linewidth": 0},
        "negative": {"facecolor": "white", "edgecolor": GOLD, "linewidth": 1.2},
    }
    figure, panels = create_figure(1, 2, size=(6, 3.7))
    panel_data = [("Standardised variables", variables), ("Scores", scores)]
    for axes, (title, data) in zip(panels, panel_data, strict=True):
        matrix = np.asarray(cov(data, ddof=0)).round(12)
        for row, column in np.argwhere(matrix):
            entry = matrix[row, column]
            side = 1.5 * np.sqrt(abs(entry) / largest_variance)
            corner = (column + 1 - side / 2, row + 1 - side / 2)
            style = styles["positive" if entry > 0 else "negative"]
            axes.add_patch(Rectangle(corner, side, side, **style))
        ticks = range(1, size + 1, 3)
        axes.set(xlim=(0, size + 1), ylim=(size + 1, 0), xticks=ticks, yticks=ticks)
        axes.set(aspect="equal", title=title)
    handles = [Patch(label=label, **style) for label, style in styles.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=2, frameon=False)
    return figure
