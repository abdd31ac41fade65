"""The drawings of Chapter 10, on the ways in which PCA misleads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from pcalib import pca
from pcalib.figures.style import (
    BLUE,
    FIRST,
    GREEN,
    GREY,
    POINTS,
    RED,
    BookFigure,
    create_figure,
)

type Array = NDArray[Any]


def plot_loadings_by_unit(loadings: pd.DataFrame) -> BookFigure:
    """Plot the first component's loadings, a panel for each column of `loadings`."""
    figure, panels = create_figure(loadings.shape[1], size=(6, 5), sharex=True)
    for axes, title in zip(panels, loadings, strict=True):
        bars = axes.barh(loadings.index, loadings[title], color=BLUE)
        axes.bar_label(bars, fmt="%.2f", padding=3)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set_xlim(0, 1.1)
        axes.invert_yaxis()
    panels[-1].set_xlabel("loading on the first component")
    return figure


def plot_outlier(Y: Array, extra: Array) -> BookFigure:
    """The first direction of two-column data, without and with one `extra` row."""
    figure, axes = create_figure(size=(6, 4.35))
    axes.scatter(*Y.T, **POINTS | {"s": 18, "alpha": 0.7})
    axes.scatter(*extra, marker="X", s=90, color=RED, label="the extra row")
    _draw_first_direction(axes, Y, label="first direction without it", **FIRST)
    contaminated = np.vstack([Y, extra])
    _draw_first_direction(
        axes, contaminated, label="first direction with it", color=RED, ls="-.", lw=2
    )
    axes.set(xlabel="$X_1$", ylabel="$X_2$", aspect=1)
    axes.margins(0.15)
    figure.legend(frameon=False, loc="outside upper center", ncols=2)
    return figure


def plot_near_ties(samples: Mapping[str, Sequence[Array]]) -> BookFigure:
    """For each population, one sample's points and every sample's first direction."""
    figure, panels = create_figure(
        1, len(samples), size=(6, 3.4), sharex=True, sharey=True
    )
    for axes, (title, tables) in zip(panels, samples.items(), strict=True):
        axes.scatter(*tables[0].T[:2], **POINTS)
        for table in tables:
            ends = np.outer([-4.6, 4.6], pca(table).directions[:, 0])
            axes.plot(*ends.T[:2], color=GREEN, lw=0.8, alpha=0.6)
        axes.set(xlabel="$X_1$", xlim=(-5, 5), ylim=(-5, 5), aspect=1)
        axes.set_title(title, fontsize=11)
    panels[0].set_ylabel("$X_2$")
    return figure


def plot_noise_spectrum(
    variances: Array, on_new_rows: Array, edge: float
) -> BookFigure:
    """The variances that PCA finds in noise, and the same directions' on new rows."""
    figure, axes = create_figure(size=(6, 3.8))
    numbers = np.arange(1, len(variances) + 1)
    axes.plot(numbers, variances, "o", ms=4, color=BLUE, label="on the fitted rows")
    axes.plot(numbers, on_new_rows, "x", ms=4, color=RED, label="on new rows")
    axes.axhline(edge, color=GREY, ls="--")
    axes.text(numbers[-1], edge + 0.06, r"$(1+\sqrt{p/n})^2$", ha="right")
    axes.set(xlabel="component", ylabel="variance of the scores", ylim=(0, edge + 0.5))
    axes.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.6))
    return figure


def plot_nonlinear_data(Y: Array, position: Array) -> BookFigure:
    """Points along a curve, and their first score against their `position` on it."""
    figure, (left, right) = create_figure(1, 2, size=(6, 3.2))
    shading = {"c": position, "cmap": "viridis", "s": 12}
    left.scatter(*Y.T, **shading)
    _draw_first_direction(left, Y, **FIRST)
    left.set(xlabel="$X_1$", ylabel="$X_2$", aspect=1)
    right.scatter(position, pca(Y).scores[:, 0], **shading)
    right.set(xlabel="position along the curve, $t$", ylabel="first score")
    return figure


def plot_response(X: Array, y: Array) -> BookFigure:
    """A response against the first and the last component of the predictors."""
    fit = pca(X)
    figure, panels = create_figure(1, 2, size=(6, 3.2), sharey=True)
    for axes, k, name in zip(panels, (0, -1), ("first", "last"), strict=True):
        axes.scatter(fit.scores[:, k], y, **POINTS)
        axes.set_xlabel(f"{name} score")
        axes.set_title(f"{fit.explained[k]:.1%} of the variance", fontsize=11)
    panels[0].set_ylabel("response $y$")
    return figure


def plot_cancellation(
    offsets: Array, one_pass_errors: Array, two_pass_errors: Array
) -> BookFigure:
    """The relative error of two ways to compute the variances, against an offset."""
    figure, axes = create_figure(size=(6, 3.8))
    floor = np.finfo(float).eps / 2  # An error of exactly 0 has no logarithm.
    formula = r"$Y^\top Y - n\,\bar y\,\bar y^\top$"
    axes.loglog(
        offsets, np.maximum(one_pass_errors, floor), "x--", color=RED, label=formula
    )
    axes.loglog(
        offsets,
        np.maximum(two_pass_errors, floor),
        "o-",
        color=BLUE,
        label="centre first",
    )
    axes.axhline(1, color=GREY, lw=0.8)
    axes.text(offsets[0], 2, "no correct digit above this line", color=GREY)
    axes.set(xlabel="constant added to every entry", ylabel="largest relative error")
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(0, 0.6))
    return figure


def _draw_first_direction(axes: Axes, Y: Array, **style: Any) -> None:
    fit = pca(Y)
    axes.axline(tuple(fit.mean), tuple(fit.mean + fit.directions[:, 0]), **style)
