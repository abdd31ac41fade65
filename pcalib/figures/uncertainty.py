"""Draw the result of `bootstrap`."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pcalib.core.validation import validate_count
from pcalib.figures.labels import get_variable_names, truncate_label
from pcalib.figures.style import BLUE, GREY, add_notes, resolve_axes
from pcalib.resampling import Bootstrap


def weight_intervals(
    result: Bootstrap, *, max_variables: int = 15, ax: Any = None
) -> Figure:
    """Plot the loadings of the first two directions, each with its interval.

    Parameters
    ----------
    result : Bootstrap
        The result of `bootstrap`. If it has one component, there is one panel.
    max_variables : int
        The maximum number of variables. Those with the largest loadings are shown.
    ax : sequence of matplotlib.axes.Axes, optional
        One Axes for each panel. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if not isinstance(result, Bootstrap):
        kind = type(result).__name__
        raise ValueError(f"result must come from bootstrap(Y), but its type is {kind}")
    max_count = validate_count(max_variables, "max_variables", 1, np.inf)
    V = np.asarray(result.fit.directions)[:, :2]
    lower, upper = map(np.asarray, (result.directions_lower, result.directions_upper))
    shown = np.sort(np.argsort(-np.abs(V).max(axis=1), kind="stable")[:max_count])
    heights = np.arange(len(shown))

    size = (6, 1.2 + 0.3 * len(shown))
    figure, panels = resolve_axes(ax, (1, V.shape[1]), size=size, sharey=True)
    for k, axes in enumerate(panels[0]):
        axes.axvline(0, color=GREY, lw=0.8)
        axes.hlines(heights, lower[shown, k], upper[shown, k], color=BLUE)
        axes.plot(V[shown, k], heights, "o", color=BLUE)
        axes.set(xlim=(-1.08, 1.08), xlabel=f"loading on PC{k + 1}")
        axes.set(yticks=heights, ylim=(len(shown) - 0.5, -0.5))
        axes.tick_params(labelleft=k == 0)
    names = [truncate_label(name) for name in get_variable_names(result.fit)[shown]]
    panels[0, 0].set_yticks(heights, names, parse_math=False)
    notes = [f"{100 * result.level:g}% intervals"]
    if len(shown) < len(V):
        notes.append(f"largest {max_count} of {len(V)} variables")
    add_notes(panels[0, 0], notes)
    return figure
