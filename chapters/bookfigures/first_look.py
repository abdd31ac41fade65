"""Figures for "A first look"."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from pcalib import PCA, figures, pca
from pcalib.figures.style import FIRST, GREY, POINTS, BookFigure, create_figure


def plot_projection(pair: pd.DataFrame) -> BookFigure:
    """Plot two standardised columns, joined to their projections on PC1."""
    fit = pca(pair, scale=True)
    scores, loadings = np.asarray(fit.scores), np.asarray(fit.directions)
    points = scores @ loadings.T
    projections = np.outer(scores[:, 0], loadings[:, 0])

    figure, axes = create_figure(size=(4.4, 4.2))
    segments = list(np.stack([points, projections], axis=1))
    axes.add_collection(LineCollection(segments, color=GREY, linewidth=0.5))
    axes.scatter(*points.T, **POINTS | {"alpha": 0.8}, zorder=3)
    axes.axline((0, 0), loadings[:, 0], label="first principal component", **FIRST)
    x_name, y_name = (f"{name} (standardised)".replace("_", " ") for name in pair)
    axes.set(aspect="equal", xlabel=x_name, ylabel=y_name)
    axes.legend(loc="lower right", frameon=False)
    return figure


def plot_cultivars(fit: PCA, cultivars: pd.Series) -> BookFigure:
    """Plot the first two scores twice: unlabelled, and marked by cultivar."""
    figure, panels = create_figure(1, 2, size=(6.2, 4), sharex=True, sharey=True)
    figures.score_plot(fit, ax=panels[0])
    figures.score_plot(fit, groups=cultivars, ax=panels[1])
    panels[0].set_title("What PCA finds")
    panels[1].set(title="With the cultivars marked", ylabel="")
    return figure
