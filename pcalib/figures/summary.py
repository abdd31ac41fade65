"""The standard plots of a fit: scree plot, score plot, biplot, correlation circle."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from pcalib import PCA
from pcalib.core.components import Components
from pcalib.core.validation import validate_count
from pcalib.figures.labels import LabelLayer, get_variable_names
from pcalib.figures.rows import Rows
from pcalib.figures.style import BLUE, GREY, RED, add_notes, resolve_axes
from pcalib.resampling import ParallelAnalysis

type Array = NDArray[Any]

# Above this count, variables with no arrow are marked in PALE_RED. It is opaque, so
# overlapping marks cannot accumulate to a colour that hides the rows.
MAX_DARK_MARKS = 50
PALE_RED = "#f5d5c6"


def scree(
    fit: Components,
    noise: ParallelAnalysis | None = None,
    *,
    max_components: int = 20,
    ax: Axes | None = None,
) -> Figure:
    """Plot each component's variance, and the proportion of variance that it explains.

    Parameters
    ----------
    fit : PCA or Components
        The result of `pca` or `pca_from_covariance`.
    noise : ParallelAnalysis, optional
        The result of `parallel_analysis` for the same data and scaling. Its thresholds
        are drawn as a dashed line.
    max_components : int
        How many of the leading components to show.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    _validate_fit(fit)
    validate_count(max_components, "max_components", 1, np.inf)
    variances = np.asarray(fit.variances)[:max_components]
    total = variances[0] / np.asarray(fit.explained)[0]
    numbers = np.arange(1, len(variances) + 1)
    thresholds = variances[:0] if noise is None else _get_thresholds(noise, variances)

    figure, axes = resolve_axes(ax, size=(6, 3.6))
    axes.plot(numbers, variances, "o-", color=BLUE, label="data", clip_on=False)
    if noise is not None:
        label = f"permuted columns ({100 * noise.level:g}% quantile)"
        axes.plot(numbers[: len(thresholds)], thresholds, "x--", color=RED, label=label)
        axes.legend(frameon=False)
    axes.set(xlabel="component", ylabel="variance", xlim=(0.6, len(variances) + 0.4))
    axes.set_ylim(0, 1.1 * axes.dataLim.y1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    right = axes.secondary_yaxis("right", (lambda v: v / total, lambda p: p * total))
    right.set_ylabel("proportion of variance explained")
    right.yaxis.set_major_formatter(lambda proportion, _: f"{100 * proportion:g}%")
    if len(fit.variances) > len(variances):
        add_notes(
            axes, [f"the first {len(variances)} of {len(fit.variances)} components"]
        )
    return figure


def score_plot(
    fit: PCA,
    components: tuple[int, int] = (1, 2),
    *,
    groups: Any = None,
    ellipses: bool = False,
    supplementary: Any = None,
    ax: Axes | None = None,
) -> Figure:
    """Plot each row at its scores on two components, with equal scales.

    Rows are named if the data were a DataFrame with row labels: up to 60 rows, or else
    the 12 outermost, and only where the name overlaps nothing.

    Parameters
    ----------
    fit : PCA
        The result of `pca`, with at least two components.
    components : pair of int
        The components on the horizontal and vertical axes, counted from 1.
    groups : sequence or Series, optional
        A value for each row, which sets its colour and marker; at most 20 distinct
        values. A Series is matched to labelled rows by its index. Rows with a missing
        value form a group of their own. The groups have no effect on the fit.
    ellipses : bool
        Whether to draw, for each group of at least 3 rows, the ellipse that holds 95%
        of a normal distribution with the group's sample mean and covariance. It
        describes the spread of the rows, and is not a confidence region for the mean.
    supplementary : array or DataFrame, optional
        Rows that were not in the fit, in the original units. They are drawn as stars
        at ``fit.transform(supplementary)``.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    indices = _validate_components(fit, components)
    rows = Rows(fit, indices, groups, ellipses, supplementary)
    low, high = rows.compute_bounds()
    # Neither side is shorter than half of the other, which leaves room for the labels.
    longest = (high - low).max()
    spans = np.maximum(high - low, longest / 2) + 0.16 * longest

    height = 0.7 + 5.3 * min(1, spans[1] / spans[0]) + 0.9 * (groups is not None)
    figure, axes = resolve_axes(ax, size=(6, height), layout="compressed")
    _format_axes(axes, fit, indices, spans / 2, centre=(low + high) / 2)
    rows.draw_markers(axes)
    rows.add_labels(LabelLayer(axes, rows.points))
    add_notes(axes, rows.notes)
    return figure


def biplot(
    fit: PCA,
    components: tuple[int, int] = (1, 2),
    *,
    groups: Any = None,
    ellipses: bool = False,
    supplementary: Any = None,
    max_variables: int = 12,
    ax: Axes | None = None,
) -> Figure:
    """Draw the rows as points and the variables as arrows, on two components.

    Row i is at its scores (f_i1, f_i2), read on the bottom and left axes. Variable j is
    at its loadings (v_j1, v_j2), read on the top and right axes. Their inner product is
    the two-component fit to entry (i, j) of the centred (and perhaps scaled) data. This
    is R's ``biplot(fit, scale = 0)``. For correlations, see `correlation_circle`.

    A variable's name is nearer its own arrow than any other, or is joined to its tip
    by a thin black line. Rows are named as in `score_plot`.

    Parameters
    ----------
    fit : PCA
        The result of `pca`, with at least two components.
    components : pair of int
        The components on the horizontal and vertical axes, counted from 1.
    groups, ellipses, supplementary : optional
        As in `score_plot`.
    max_variables : int
        The maximum number of arrows. The longest are drawn; the rest are marked.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    indices = _validate_components(fit, components)
    validate_count(max_variables, "max_variables", 1, np.inf)
    rows = Rows(fit, indices, groups, ellipses, supplementary)
    loadings = np.asarray(fit.directions)[:, indices]
    limit = np.abs(rows.compute_bounds()).max()
    scale = limit / np.abs(loadings).max()

    figure, axes = resolve_axes(
        ax, size=(6, 6 + 0.7 * (groups is not None)), layout="compressed"
    )
    _format_axes(axes, fit, indices, 1.2 * limit)
    rows.draw_markers(axes)
    conversions = (lambda score: score / scale, lambda loading: loading * scale)
    axes.secondary_xaxis("top", conversions, color=RED).set_xlabel("loading (arrows)")
    axes.secondary_yaxis("right", conversions, color=RED)
    names = get_variable_names(fit)
    layer = _draw_arrows(
        axes, scale * loadings, names, max_variables, rows.points, rows.notes
    )
    rows.add_labels(layer)
    return figure


def correlation_circle(
    fit: Components,
    components: tuple[int, int] = (1, 2),
    *,
    max_variables: int = 12,
    ax: Axes | None = None,
) -> Figure:
    """Draw each variable at its correlations with two components.

    An arrow's squared length is the proportion of that variable's variance which the
    two components explain. Between two arrows that reach the circle, the cosine of the
    angle is the variables' correlation. A constant column has no correlation and no
    arrow.

    Parameters
    ----------
    fit : PCA or Components
        The result of `pca` or `pca_from_covariance`, with at least two components.
    components : pair of int
        The components on the horizontal and vertical axes, counted from 1.
    max_variables : int
        The maximum number of arrows. The longest are drawn; the rest are marked.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    indices = _validate_components(fit, components)
    validate_count(max_variables, "max_variables", 1, np.inf)
    tips = np.asarray(fit.correlations)[:, indices]
    for number, is_undefined in zip(
        components, np.isnan(tips).all(axis=0), strict=True
    ):
        if is_undefined:
            raise ValueError(f"component {number} has no variance, so no correlations")
    is_constant = np.isnan(tips).any(axis=1)
    notes = [f"constant columns omitted: {is_constant.sum()}"] * bool(is_constant.any())

    figure, axes = resolve_axes(ax, size=(6, 6))
    _format_axes(axes, fit, indices, 1.35, prefix="correlation with ")
    axes.add_patch(Circle((0, 0), 1, fill=False, color=GREY))
    axes.set(xticks=[-1, -0.5, 0, 0.5, 1], yticks=[-1, -0.5, 0, 0.5, 1])
    names = get_variable_names(fit)[~is_constant]
    _draw_arrows(axes, tips[~is_constant], names, max_variables, tips[:0], notes)
    return figure


def _validate_fit(fit: object) -> None:
    if not isinstance(fit, Components):
        raise ValueError(f"fit must be the result of pca(Y), not {type(fit).__name__}")
    if len(fit.variances) == 0:
        raise ValueError("the fit has no components to draw")


def _validate_components(fit: Components, components: tuple[int, int]) -> list[int]:
    """Convert two component numbers, counted from 1, to column indices."""
    _validate_fit(fit)
    q = len(fit.variances)
    if q < 2:
        raise ValueError("this figure needs two components, and the fit has only one")
    is_valid = np.shape(components) == (2,) and set(components) <= set(range(1, q + 1))
    if not is_valid or components[0] == components[1]:
        raise ValueError(
            f"components must be two different numbers from 1 to {q}, "
            f"not {components!r}"
        )
    return [int(number) - 1 for number in components]


def _get_thresholds(noise: ParallelAnalysis, variances: Array) -> Array:
    """Return the thresholds of `noise`, which must come from the same `variances`."""
    if not isinstance(noise, ParallelAnalysis):
        raise ValueError("noise must be the result of parallel_analysis(Y)")
    observed = np.asarray(noise.variances)[: len(variances)]
    # Both come from `pca`, which is accurate to 1e-8, so 1e-7 is not rounding error.
    if np.abs(observed - variances[: len(observed)]).max() > 1e-7 * variances[0]:
        raise ValueError(
            "fit and noise have different variances: give pca and parallel_analysis "
            "the same data, scale and ddof"
        )
    return np.asarray(noise.thresholds)[: len(variances)]


def _format_axes(
    axes: Axes,
    fit: Components,
    indices: list[int],
    half_size: Any,
    centre: Any = (0, 0),
    prefix: str = "",
) -> None:
    """Set the limits and axis labels, and equal aspect so that angles are preserved."""
    explained = np.asarray(fit.explained)
    x, y = (f"{prefix}PC{k + 1} ({explained[k]:.1%} of the variance)" for k in indices)
    xlim, ylim = np.transpose(
        [np.subtract(centre, half_size), np.add(centre, half_size)]
    )
    axes.set(xlabel=x, ylabel=y, xlim=xlim, ylim=ylim, aspect=1)
    axes.axhline(0, color=GREY, lw=0.4, zorder=0)
    axes.axvline(0, color=GREY, lw=0.4, zorder=0)


def _draw_arrows(
    axes: Axes,
    tips: Array,
    names: Array,
    max_count: int,
    points: Array,
    notes: list[str],
) -> LabelLayer:
    """Draw and label the `max_count` longest arrows, and mark the other `tips`."""
    order = np.argsort(-np.hypot(*tips.T), kind="stable")
    longest, others = order[:max_count], order[max_count:]
    if len(others):
        is_dense = len(others) > MAX_DARK_MARKS
        x, y = tips[others].T
        color = PALE_RED if is_dense else RED
        axes.scatter(
            x, y, 16, color, marker="+", lw=0.7, zorder=0.5, rasterized=is_dense
        )
        notes = [
            *notes,
            f"arrows: the {max_count} longest of {len(tips)} variables (+: the rest)",
        ]
    add_notes(axes, notes)
    layer = LabelLayer(axes, points, tips[longest])
    arrow: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 12, "lw": 1.3}
    font: dict[str, Any] = {"color": RED, "fontsize": 10, "weight": "bold"}
    for index in longest:
        tip = tips[index]
        axes.add_patch(
            FancyArrowPatch((0, 0), tip, color=RED, shrinkA=0, shrinkB=0, **arrow)
        )
        layer.add_label(names[index], tip, is_required=True, is_arrow=True, **font)
    return layer
