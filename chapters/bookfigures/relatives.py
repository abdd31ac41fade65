"""Figures for Chapter 12."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.patches import Circle
from numpy.typing import ArrayLike, NDArray

from pcalib import pca_from_covariance
from pcalib.figures.style import BLUE, GREY, POINTS, RED, BookFigure, create_figure

type Array = NDArray[np.float64]


def plot_whitening(
    covariance: ArrayLike, points: Mapping[str, ArrayLike]
) -> BookFigure:
    """Plot a normal sample and named `points`, before and after whitening.

    A dotted circle about the mean passes through each named point.
    """
    fit = pca_from_covariance(covariance)
    deviations = np.sqrt(fit.variances)
    noise = np.random.default_rng(12).standard_normal((500, 2))
    sample = noise * deviations @ fit.directions.T
    views = [
        ("Original", "variable", np.eye(2), 5.5),
        ("Whitened", "whitened score", fit.directions / deviations, 3.3),
    ]
    figure, panels = create_figure(1, 2, size=(6, 3.2))
    for axes, (title, name, transform, limit) in zip(panels, views, strict=True):
        axes.scatter(*(sample @ transform).T, **POINTS | {"alpha": 0.25})
        for label, point in points.items():
            position = np.asarray(point) @ transform
            radius = float(np.linalg.norm(position))
            axes.add_patch(Circle((0, 0), radius, fill=False, linestyle=":"))
            axes.plot(*position, "D", color=RED)
            axes.annotate(
                label, position, (5, 5), textcoords="offset points", weight="bold"
            )
        axes.plot(0, 0, "+", color="black")
        axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
        axes.set(title=title, xlabel=f"{name} 1", ylabel=f"{name} 2")
    return figure


def plot_shrinkage(eigenvalues: Array, kappa: float, q: int) -> BookFigure:
    """Plot the factor that PCR and ridge regression apply to each component."""
    components = np.arange(1, len(eigenvalues) + 1)
    ridge_factors = eigenvalues / (eigenvalues + kappa)
    figure, axes = create_figure(size=(5.4, 3.2))
    axes.plot(components, components <= q, "s--", color=RED, label=f"PCR, {q} kept")
    axes.plot(components, ridge_factors, "o-", color=BLUE, label=f"ridge, κ = {kappa}")
    axes.set(xlabel="component", ylabel="shrinkage factor", xticks=components)
    axes.legend(frameon=False)
    return figure


def plot_rotation(before: Array, after: Array, names: Sequence[str]) -> BookFigure:
    """Plot two matrices of loadings as bars, one column of bars for each component.

    Columns are ordered by their sums of squares, and signed to have a positive sum.
    """
    rows = np.arange(len(names))
    figure, panels = create_figure(1, 2, size=(6, 5.4), sharey=True)
    views = {"Principal components": before, "After varimax": after}
    for axes, (title, loadings) in zip(panels, views.items(), strict=True):
        ordered = loadings[:, np.argsort(-(loadings**2).sum(axis=0))]
        positions = 1.35 * np.arange(ordered.shape[1])
        for position, column in zip(positions, ordered.T, strict=True):
            signed = column * np.sign(column.sum())
            colours = np.where(abs(signed) >= 0.5, BLUE, "#b6bcc6")
            axes.barh(rows, signed, left=position, color=colours)
            axes.axvline(position, color=GREY, linewidth=0.6)
        axes.set_xticks(positions, range(1, len(positions) + 1))
        axes.set_xlabel("component or factor")
        axes.set_title(title, fontsize=11)
    panels[0].set_yticks(rows, names)
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    return figure


def plot_unrolling(positions: Array, scores: Mapping[str, Array]) -> BookFigure:
    """Plot each method's first score against position, signed to rise with it."""
    figure, panels = create_figure(1, len(scores), size=(6, 2.5), sharex=True)
    for axes, (title, column) in zip(panels, scores.items(), strict=True):
        sign = np.sign(positions @ column.ravel())
        axes.scatter(positions, sign * column.ravel(), **POINTS)
        axes.set_title(title, fontsize=11)
    panels[0].set_ylabel("first score")
    figure.supxlabel("position along the arc, $t$", fontsize=10)
    return figure
