"""The rows of a score plot or biplot: groups, ellipses and supplementary rows."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from pcalib import PCA
from pcalib.figures.labels import LabelLayer, truncate_label
from pcalib.figures.style import BLUE, GOLD, GREEN, GREY, PURPLE, add_legend

type Array = NDArray[Any]

# Above MAX_NAMED_ROWS, names would hide the points, so only the outermost are named.
MAX_NAMED_ROWS = 60
OUTERMOST_ROW_COUNT = 12
MAX_GROUPS = 20
# No group has the red of the arrows. The cycle lengths are coprime, so that each of
# MAX_GROUPS groups has its own pair of colour and marker.
GROUP_COLORS = (
    *(BLUE, "#d98e00", GREEN, PURPLE, "#222222"),
    *("#3fa9e0", GOLD, "#e0609f", "#7aa815", "#5b3fd1"),
)
GROUP_MARKERS = "o^sDvPX<>hp"
# The 95% quantile of the chi-squared distribution with 2 degrees of freedom is -2 ln α.
ELLIPSE_RADIUS = np.sqrt(-2 * np.log(0.05))
MIN_ELLIPSE_ROWS = 3


@dataclass(frozen=True)
class Group:
    """The row indices of one group, and its style."""

    name: str
    indices: Array
    color: str
    marker: str


class Rows:
    """The validated rows of `fit`, on the two components at `component_indices`."""

    def __init__(
        self,
        fit: PCA,
        component_indices: list[int],
        groups: Any,
        ellipses: bool,
        supplementary: Any,
    ) -> None:
        if not isinstance(fit, PCA):
            raise ValueError(
                "a fit to a covariance matrix has no rows to plot; "
                "use correlation_circle for its variables"
            )
        if not np.asarray(fit.variances)[component_indices].any():
            numbers = tuple(index + 1 for index in component_indices)
            raise ValueError(f"components {numbers} have no variance to plot")
        if not isinstance(ellipses, bool | np.bool_):
            raise ValueError(f"ellipses must be True or False, not {ellipses!r}")
        scores = fit.scores
        self.scores = np.asarray(scores)[:, component_indices]
        self.names = _get_row_names(scores)
        self.groups = _split_groups(groups, scores)
        self.has_legend = groups is not None
        self.title = getattr(groups, "name", None)
        self.ellipses = [
            (group, _compute_ellipse(self.scores[group.indices]))
            for group in self.groups
            if ellipses and len(group.indices) >= MIN_ELLIPSE_ROWS
        ]
        self.notes = ["ellipses: 95% of a fitted normal distribution"] * bool(ellipses)
        if ellipses and len(self.ellipses) < len(self.groups):
            self.notes.append(f"no ellipse for fewer than {MIN_ELLIPSE_ROWS} rows")
        self.supplementary, self.supplementary_names = self.scores[:0], None
        if supplementary is not None:
            projected = _project_rows(fit, supplementary)
            self.supplementary = np.asarray(projected)[:, component_indices]
            self.supplementary_names = _get_row_names(projected)
        self.points = np.vstack([self.scores, self.supplementary])

    def compute_bounds(self) -> tuple[Array, Array]:
        """Return the minimum and maximum coordinates of the points and ellipses."""
        drawn = np.vstack([self.points, *(outline for _, outline in self.ellipses)])
        return drawn.min(axis=0), drawn.max(axis=0)

    def draw_markers(self, axes: Axes) -> None:
        """Draw the points, the ellipses and the legend."""
        row_count = len(self.scores)
        area = float(np.clip(300 / row_count**0.5, 8, 20))
        alpha = float(np.clip(1000 / row_count, 0.15, 0.85))
        handles = []
        for group in self.groups:
            style: dict[str, Any] = {"color": group.color, "marker": group.marker}
            x, y = self.scores[group.indices].T
            is_dense = row_count > 1000
            axes.scatter(x, y, area, alpha=alpha, lw=0, rasterized=is_dense, **style)
            if self.has_legend:
                handles.append(Line2D([], [], ls="", label=group.name, **style))
        for group, outline in self.ellipses:
            axes.plot(*outline.T, color=group.color, lw=1.2, gid="ellipse")
        if len(self.supplementary):
            style = {"marker": "*", "ms": 11, "mfc": "white", "mec": "black", "ls": ""}
            x, y = self.supplementary.T
            handles += axes.plot(x, y, label="supplementary", zorder=2.5, **style)
        if handles:
            title = None if self.title is None else truncate_label(str(self.title))
            add_legend(axes, handles, title)

    def add_labels(self, layer: LabelLayer) -> None:
        """Name the supplementary rows, then the fitted rows, the outermost first."""
        if self.supplementary_names is not None:
            is_required = len(self.supplementary) <= OUTERMOST_ROW_COUNT
            for index in _select_named_rows(self.supplementary):
                name, point = self.supplementary_names[index], self.supplementary[index]
                layer.add_label(
                    str(name),
                    point,
                    is_required=is_required,
                    fontsize=9,
                    style="italic",
                )
        if self.names is not None:
            for index in _select_named_rows(self.scores):
                color = GREY if self.has_legend else BLUE
                name, point = str(self.names[index]), self.scores[index]
                layer.add_label(name, point, max_gap=26, color=color, fontsize=8)


def _get_row_names(scores: Any) -> pd.Index | None:
    is_named = isinstance(scores, pd.DataFrame)
    return (
        scores.index if is_named and type(scores.index) is not pd.RangeIndex else None
    )


def _select_named_rows(points: Array) -> Array:
    order = np.argsort(-np.hypot(*points.T), kind="stable")
    return order if len(points) <= MAX_NAMED_ROWS else order[:OUTERMOST_ROW_COUNT]


def _project_rows(fit: PCA, supplementary: Any) -> Any:
    if isinstance(supplementary, pd.Series):  # one row, as from table.loc[name]
        supplementary = supplementary.to_frame().T.infer_objects()
    try:
        return fit.transform(supplementary)
    except ValueError as error:
        raise ValueError(
            f"supplementary is not rows of the fit's Y: {error}"
        ) from error


def _split_groups(groups: Any, scores: Any) -> list[Group]:
    """Return the groups in sorted (or category) order, then the rows with no group."""
    if groups is None:
        return [Group("", np.arange(len(scores)), BLUE, "o")]
    values = pd.Categorical(_align_groups(groups, scores)).remove_unused_categories()
    values = values.set_categories([x for x in values.categories if x != ""])
    if len(values.categories) > MAX_GROUPS:
        raise ValueError(
            f"groups has {len(values.categories)} distinct values, and the maximum is "
            f"{MAX_GROUPS}; bin a numeric variable first, as with pandas.qcut"
        )
    styles = zip(values.categories, cycle(GROUP_COLORS), cycle(GROUP_MARKERS))
    result = [
        Group(_format_group_name(name), np.flatnonzero(values.codes == code), *style)
        for code, (name, *style) in enumerate(styles)
    ]
    if values.isna().any():
        result.append(Group("(missing)", np.flatnonzero(values.isna()), GREY, "."))
    return result


def _format_group_name(name: Any) -> str:
    """Format a group's value. An integer that was read as a float loses its ".0"."""
    is_float = isinstance(name, float)
    return str(name).removesuffix(".0") if is_float else truncate_label(str(name))


def _align_groups(groups: Any, scores: Any) -> Any:
    """Return a value for each row: by label for a Series, otherwise by position."""
    if np.ndim(groups) != 1:
        raise ValueError(
            "groups must be one-dimensional, with a value for each row, such as "
            f"table['species'], not a {type(groups).__name__} "
            f"of shape {np.shape(groups)}"
        )
    is_labelled = isinstance(groups, pd.Series) and isinstance(scores, pd.DataFrame)
    if is_labelled and not groups.index.equals(scores.index):
        if not (groups.index.is_unique and scores.index.isin(groups.index).all()):
            raise ValueError(
                "groups must have each row label of the fit exactly once; "
                "use groups.to_numpy() to pair the rows by position"
            )
        return groups.reindex(scores.index)
    if len(groups) != len(scores):
        raise ValueError(
            f"groups has {len(groups)} values, but the fit has {len(scores)} rows"
        )
    return groups


def _compute_ellipse(points: Array) -> Array:
    """Return the outline at Mahalanobis distance ELLIPSE_RADIUS from the mean."""
    variances, directions = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = ELLIPSE_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    return points.mean(axis=0) + (circle * np.sqrt(variances.clip(0))) @ directions.T
