"""Figures for Chapter 11."""

import numpy as np
from numpy.typing import NDArray

from pcalib import pca_from_covariance
from pcalib.figures.style import (
    BLUE,
    FIRST,
    GREY,
    RED,
    SECOND,
    BookFigure,
    create_figure,
)


def plot_ellipse(covariance: NDArray[np.float64]) -> BookFigure:
    """Plot the contour xᵀΣ⁻¹x = 1 of a 2 x 2 covariance matrix, with its half-axes."""
    fit = pca_from_covariance(covariance)
    half_axes = fit.directions * np.sqrt(fit.variances)
    angles = np.linspace(0, 2 * np.pi, 200)

    figure, axes = create_figure(size=(4.8, 3.4))
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.plot(*half_axes @ [np.cos(angles), np.sin(angles)], color=BLUE)
    for index, style in enumerate([FIRST, SECOND]):
        label = f"$Z_{index + 1}$: variance {fit.variances[index]:.3g}"
        axes.plot(*np.outer(half_axes[:, index], [0, 1]), label=label, **style)
    axes.set(aspect="equal", xlabel="$X_1$", ylabel="$X_2$")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def plot_retention_rules(
    eigenvalues: NDArray[np.float64], thresholds: NDArray[np.float64]
) -> BookFigure:
    """Plot a scree plot with the cut-offs of Kaiser's rule and of parallel analysis."""
    components = np.arange(1, len(eigenvalues) + 1)
    figure, axes = create_figure(size=(5.4, 4))
    axes.plot(components, eigenvalues, "o-", color=BLUE, ms=4, label="eigenvalues")
    axes.plot(components, thresholds, "--", color=RED, label="parallel analysis")
    axes.axhline(1, color="black", linestyle=":", label="Kaiser's rule")
    ticks = [*range(1, 6), *range(10, len(components) + 1, 5)]
    axes.set(xlabel="component", ylabel="eigenvalue", xticks=ticks, ylim=(0, None))
    axes.legend(frameon=False)
    return figure
