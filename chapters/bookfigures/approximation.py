"""Drawings of best approximations, for Chapter 7 and Problem 1."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike, NDArray

from pcalib import low_rank, pca
from pcalib.figures.style import (
    BLUE,
    FIRST,
    GREY,
    PURPLE,
    RED,
    BookFigure,
    create_figure,
)

type Array = NDArray[np.float64]
REGRESSION = {"color": PURPLE, "linestyle": "-.", "linewidth": 2}


def _draw_fit(axes: Axes, Y: Array, fitted: Array, title: str) -> None:
    """Draw the rows of `Y`, each joined to its fitted point, and mark their mean."""
    segments = list(np.stack([Y, fitted], axis=1))
    axes.add_collection(LineCollection(segments, colors=GREY, linewidths=1))
    axes.plot(*Y.T, "o", color=BLUE, ms=4.5, zorder=3, label="row")
    axes.plot(*fitted.T, "ko", mfc="white", ms=4, zorder=3, label="fitted")
    axes.plot(*Y.mean(axis=0), "k+", ms=11, mew=1.5, zorder=4, label="mean")
    loss = np.sum((Y - fitted) ** 2)
    axes.set_title(f"{title}\nsum of squares {loss:.1f}", fontsize=11)
    axes.set(aspect="equal", xlabel="variable 1", ylabel="variable 2")
    axes.label_outer()


def plot_proof_steps(Y: Array, mu: Array, a: Array, w: Array) -> BookFigure:
    """Improve the fit ``1 mu' + a w'`` to a two-column `Y`, as Theorem 4's proof does.

    The four panels show the guess, the guess moved to the mean, the perpendicular
    projections on that line, and the projections on the first principal axis.
    """
    fit = pca(Y, 1)
    mean, unit = Y.mean(axis=0), w / np.linalg.norm(w)
    stages = {
        "A guess": (mu, a, w),
        "Step 1: shift": (mean, a - a.mean(), w),
        "Step 2: project": (mean, (Y - mean) @ unit, unit),
        "Steps 3 and 4: rotate": (mean, fit.scores[:, 0], fit.directions[:, 0]),
    }
    figure, panels = create_figure(2, 2, size=(6, 6.8), sharex=True, sharey=True)
    for axes, title in zip(panels.flat, stages, strict=True):
        point, positions, direction = stages[title]
        _draw_fit(axes, Y, point + np.outer(positions, direction), title)
        axes.axline(point, point + direction, **FIRST)
    figure.legend(
        *axes.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        frameon=False,
    )
    return figure


def plot_two_residuals(Y: Array) -> BookFigure:
    """Draw the lines that minimise perpendicular and vertical residuals of `Y`."""
    fit = pca(Y, 1)
    slope, intercept = np.polyfit(Y[:, 0], Y[:, 1], deg=1)
    predicted = np.column_stack([Y[:, 0], intercept + slope * Y[:, 0]])
    figure, (left, right) = create_figure(1, 2, size=(6, 3.9), sharex=True, sharey=True)
    _draw_fit(left, Y, fit.reconstruct(), "Perpendicular residuals")
    _draw_fit(right, Y, predicted, "Vertical residuals")
    second_point = fit.mean + fit.directions[:, 0]
    lines = [
        left.axline(fit.mean, second_point, label="first principal axis", **FIRST),
        right.axline(fit.mean, slope=slope, label="regression line", **REGRESSION),
    ]
    left.axline(fit.mean, slope=slope, **REGRESSION, alpha=0.3)
    right.axline(fit.mean, second_point, **FIRST, alpha=0.3)
    figure.legend(handles=lines, loc="outside lower center", ncols=2, frameon=False)
    return figure


def plot_truncations(M: Array, ranks: Sequence[int]) -> BookFigure:
    """Show `M` in shades of grey, beside its best approximation of each of `ranks`."""
    images = {f"The matrix: rank {np.linalg.matrix_rank(M)}": M}
    for rank in ranks:
        fitted = low_rank(M, rank).fitted
        images[f"Rank {rank}: loss {np.sum((M - fitted) ** 2):.1f}"] = fitted
    row_count = (len(images) + 1) // 2
    figure, panels = create_figure(
        row_count, 2, size=(6, 1.6 * row_count), gridspec_kw={"wspace": 0.15}
    )
    for axes in panels.flat:
        axes.set_axis_off()
    for axes, (title, image) in zip(panels.flat, images.items(), strict=False):
        axes.imshow(image, cmap="Greys", vmin=M.min(), vmax=M.max())
        axes.set_title(title, fontsize=11)
    return figure


def plot_row_sums(
    eigenvalues: Array, candidates: Mapping[str, ArrayLike]
) -> BookFigure:
    """Draw the row sums ``h_j`` of the squared entries of each candidate matrix X.

    Each title gives the sum of ``eigenvalues[j] * h_j``. A bar above 1 is hatched:
    no matrix with orthonormal columns produces one.
    """
    panel_count = len(candidates)
    figure, panels = create_figure(
        panel_count,
        size=(6, 1.7 * panel_count),
        sharex=True,
        sharey=True,
        squeeze=False,
    )
    labels = [
        f"$j={j}$\n$\\lambda_{{{j}}}={value:.3g}$"
        for j, value in enumerate(eigenvalues, start=1)
    ]
    for axes, (title, X) in zip(panels.flat, candidates.items(), strict=True):
        h = np.sum(np.asarray(X) ** 2, axis=1)
        bars = axes.bar(labels, h, color=BLUE, width=0.55)
        for bar, height in zip(bars, h.round(2), strict=True):
            if height > 1:
                bar.set(facecolor="white", edgecolor=RED, hatch="///")
        axes.bar_label(bars, fmt="%.2f", padding=3, bbox={"color": "white", "pad": 0})
        axes.axhline(1, color=GREY, linestyle="--", linewidth=1, zorder=0)
        axes.set_title(title, loc="left", fontsize=11, parse_math=False)
        axes.set_title(
            rf"$\Sigma_j\,\lambda_j h_j = {eigenvalues @ h:.3g}$", loc="right"
        )
        axes.set_ylabel("$h_j$", rotation=0, labelpad=10)
        axes.margins(y=0.3)
    return figure
