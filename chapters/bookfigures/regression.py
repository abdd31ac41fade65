"""Figures of Chapter 8, on principal component regression."""

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from pcalib import pca
from pcalib.figures.geometry import draw_directions, draw_line
from pcalib.figures.style import (
    BLUE,
    FIRST,
    GREEN,
    GREY,
    PURPLE,
    SECOND,
    BookFigure,
    create_figure,
)


def plot_bias_variance(squared_bias: ArrayLike, variance: ArrayLike) -> BookFigure:
    """Plot squared bias, variance and their sum for 0, 1, ... components."""
    figure, axes = create_figure(size=(6, 3.8))
    axes.plot(np.asarray(squared_bias), **SECOND, marker="s", label="Squared bias")
    axes.plot(np.asarray(variance), ":^", color=BLUE, linewidth=2, label="Variance")
    total = np.add(squared_bias, variance)
    axes.plot(total, **FIRST, marker="o", label="Their sum", zorder=1)
    axes.set(xlabel="Number of components", ylabel="Expected squared error")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def plot_spectra(wavelengths: ArrayLike, X: ArrayLike) -> BookFigure:
    """Plot each row of X as a curve, and below it the same rows centred."""
    values = np.asarray(X)
    figure, panels = create_figure(2, 1, size=(6, 4.8), sharex=True)
    for axes, rows in zip(panels, [values, values - values.mean(axis=0)], strict=True):
        axes.plot(wavelengths, rows.T, color=BLUE, linewidth=0.5, alpha=0.6)
    panels[0].set_ylabel("Absorbance")
    panels[1].set(xlabel="Wavelength (nm)", ylabel="Minus the mean spectrum")
    return figure


def plot_predictions(y: ArrayLike, predicted: dict[str, ArrayLike]) -> BookFigure:
    """Plot two models' predictions against the observed values, on common axes."""
    figure, panels = create_figure(1, 2, size=(6, 3.4), sharex=True, sharey=True)
    middle = float(np.mean(np.asarray(y)))
    for axes, (title, values) in zip(panels, predicted.items(), strict=True):
        axes.axline((middle, middle), slope=1, color=GREY, linewidth=1, zorder=0)
        axes.scatter(y, values, color=GREEN, s=24)
        axes.set(xlabel="Measured", aspect="equal")
        axes.set_title(title, parse_math=False)
    panels[0].set_ylabel("Predicted")
    return figure


def plot_wrong_intercept(data_sets: dict[str, ArrayLike]) -> BookFigure:
    """Draw two data sets' directions, each with the line x₂ = slope·x₁ + mean(x₂)."""
    figure, panels = create_figure(1, 2, size=(6, 4))
    style = {"color": PURPLE, "linestyle": ":", "linewidth": 2.5}
    for axes, (title, X) in zip(panels, data_sets.items(), strict=True):
        draw_directions(axes, X)
        fit = pca(np.asarray(X))
        point = np.array([0, fit.mean[1]])
        draw_line(axes, point, fit.directions[:, 0], label="Mean as intercept", **style)
        axes.axvline(0, color=GREY, linewidth=0.7, zorder=0)
        axes.set_title(title, parse_math=False)
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=2, frameon=False)
    return figure
