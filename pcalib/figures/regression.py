"""Plots of principal component regression."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from pcalib import PCA, CrossValidation
from pcalib.core.validation import validate_new_rows
from pcalib.figures.style import (
    FIRST,
    POINTS,
    SECOND,
    add_legend,
    resolve_axes,
)

MAX_PREDICTORS = 12


def component_against_predictor(X: ArrayLike, fit: PCA, *, ax: Any = None) -> Figure:
    """Plot the first two components against each predictor, a row of panels for each.

    Each panel's title gives the correlation of the two.

    Parameters
    ----------
    X : array or DataFrame of shape (n, p)
        The predictors, at most 12. A DataFrame's column names label the axes.
    fit : PCA
        The components of the same X, such as ``pcr(X, y, q).pca``.
    ax : array of matplotlib.axes.Axes, optional
        The p x 2 Axes to draw on (p x 1 for one component). By default, new ones.

    Returns
    -------
    matplotlib.figure.Figure
    """
    scores, correlations = np.asarray(fit.scores)[:, :2], np.asarray(fit.correlations)
    n, p = len(scores), len(correlations)
    if p > MAX_PREDICTORS:
        raise ValueError(
            f"{p} predictors are too many to give each a row of panels; "
            f"the maximum is {MAX_PREDICTORS}"
        )
    table = validate_new_rows(X, "X", getattr(fit.mean, "index", None), p)
    if len(table.values) != n:
        raise ValueError(f"X has {len(table.values)} rows, but the fit has {n}")
    if not np.allclose(
        np.asarray(fit.transform(X))[:, :2], scores, atol=1e-6 * abs(scores).max()
    ):
        raise ValueError("X is not the table that the fit was made from")
    names = table.columns
    if names is None:
        names = [f"Predictor {j + 1}" for j in range(p)]
    figure, panels = resolve_axes(
        ax, (p, scores.shape[1]), size=(6, 2.4 * p), sharey=True
    )
    if ax is None:
        figure.set_layout_engine("constrained", hspace=0.08, wspace=0.05)
    for (j, k), axes in np.ndenumerate(panels):
        axes.scatter(table.values[:, j], scores[:, k], **POINTS)
        axes.set_xlabel(str(names[j]), parse_math=False)
        axes.set_ylabel(f"Component {k + 1}")
        r = correlations[j, k]
        title = "undefined" if np.isnan(r) else f"${r:z.2f}$"
        axes.set_title(f"Correlation {title}", fontsize=10)
    return figure


def cv_curve(
    cv: CrossValidation, *, test: ArrayLike | None = None, ax: Axes | None = None
) -> Figure:
    """Plot the cross-validated error against the number of components.

    The error axis starts at 0, so that a small difference looks small.

    Parameters
    ----------
    cv : CrossValidation
        The result of `pcr_cv`. Its best number of components is circled.
    test : array, optional
        The RMSEP on a test set for 0, 1, ... components, as long as ``cv.rmsep``.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    errors = np.asarray(cv.rmsep)
    figure, axes = resolve_axes(ax, size=(6, 3.8))
    axes.plot(errors, **FIRST, marker="o", markersize=4, label="Cross-validation")
    if test is not None:
        if np.shape(test) != errors.shape:
            raise ValueError(
                f"test needs {len(errors)} errors, for 0 to {len(errors) - 1} "
                f"components, but has shape {np.shape(test)}"
            )
        axes.plot(np.asarray(test), **SECOND, marker="s", markersize=4, label="Test")
    ring: dict[str, Any] = {"color": "black", "markersize": 12, "fillstyle": "none"}
    axes.plot(cv.best, errors[cv.best], "o", **ring, label=f"Chosen: {cv.best}")
    axes.set(xlabel="Number of components", ylabel="RMSEP")
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(axes, axes.get_legend_handles_labels()[0])
    return figure
