"""Plot two-variable data with its principal directions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from pcalib import pca
from pcalib.figures.style import (
    FIRST,
    POINTS,
    SECOND,
    add_legend,
    resolve_axes,
)


def directions(Y: ArrayLike, *, scale: bool = False, ax: Axes | None = None) -> Figure:
    """Draw two-column data, with both principal directions through the centroid.

    Direction k is the line ȳ + t v_k. The axes have equal aspect, so that a right
    angle looks like one.

    Parameters
    ----------
    Y : array or DataFrame of shape (n, 2)
        The data. A DataFrame's column names label the axes.
    scale : bool
        Find the directions from the standardised data. They are drawn in Y's own units,
        as ȳ + t (s₁v_1k, s₂v_2k) with s the standard deviations, and there they are
        perpendicular only if s₁ = s₂.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    figure, axes = resolve_axes(ax, size=(6, 5))
    draw_directions(axes, Y, scale=scale)
    add_legend(axes, axes.get_legend_handles_labels()[0])
    return figure


def draw_directions(axes: Axes, Y: ArrayLike, *, scale: bool = False) -> None:
    """Draw the rows of `Y`, their centroid and both principal directions."""
    fit = pca(Y, scale=scale)
    V, centroid = np.asarray(fit.directions), np.asarray(fit.mean)
    if V.shape != (2, 2):
        n, p = np.shape(Y)
        raise ValueError(
            "the plot of the directions needs 2 columns and at least 3 rows, "
            f"but Y is {n} by {p}"
        )
    if scale:
        V = np.asarray(fit.scale)[:, None] * V
    axes.scatter(*np.asarray(Y, dtype=float).T, **POINTS)
    draw_direction_lines(axes, centroid, V)
    axes.plot(*centroid, "o", color="black", markerfacecolor="white", label="Centroid")
    axes.set_aspect("equal", adjustable="datalim")
    names = getattr(Y, "columns", ["$x_1$", "$x_2$"])
    axes.set_xlabel(str(names[0]), parse_math=not hasattr(Y, "columns"))
    axes.set_ylabel(str(names[1]), parse_math=not hasattr(Y, "columns"))


def draw_direction_lines(axes: Axes, point: np.ndarray, V: np.ndarray) -> None:
    """Draw a line through `point` along each of the two columns of `V`."""
    draw_line(axes, point, V[:, 0], **FIRST, label="First direction")
    draw_line(axes, point, V[:, 1], **SECOND, label="Second direction")


def draw_line(
    axes: Axes, point: np.ndarray, direction: np.ndarray, **style: Any
) -> None:
    """Draw the infinite line through `point` along `direction`."""
    # Given a slope, axline keeps only `point` in view; a second point would stretch
    # the axes of data in small units.
    slope = direction[1] / direction[0] if direction[0] else np.inf
    axes.axline(tuple(point), slope=slope, **style)
