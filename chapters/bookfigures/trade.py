"""Figures of a trade matrix: every country twice, as exporter and as importer."""

import re
from collections.abc import Mapping
from io import StringIO
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from scipy.spatial.distance import cdist

from pcalib.figures.labels import LabelLayer, truncate_label
from pcalib.figures.style import (
    BLUE,
    GOLD,
    GREEN,
    GREY,
    PURPLE,
    RED,
    BookFigure,
    create_figure,
)

type Window = tuple[float, float, float, float]
"""Part of a plot: its left, right, bottom and top."""

SVG_SCALE = 2.5  # enlarges a 5-point name to 17 pixels
MAX_SHIFT_PIXELS = 90
NAME: dict[str, Any] = {"size": 5, "ha": "center", "va": "center", "in_layout": False}
EXPORTER: dict[str, Any] = {"color": BLUE, "fontstyle": "normal"}
IMPORTER: dict[str, Any] = {"color": RED, "fontstyle": "italic"}


class VectorFigure(BookFigure):
    """A figure that a notebook displays as SVG, with its text stored as text."""

    def _repr_png_(self) -> None:
        return None

    def _repr_svg_(self) -> tuple[str, dict[str, int]]:
        buffer = StringIO()
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "pcalib"}):
            self.savefig(buffer, format="svg", metadata={"Date": None})
        width, height = self.get_size_inches() * self.dpi
        # The page shows the image at `width`, and links to it at its intrinsic size.
        size = f'width="{SVG_SCALE * width:.0f}" height="{SVG_SCALE * height:.0f}"'
        svg = re.sub(r'width="[^"]*" height="[^"]*"', size, buffer.getvalue(), count=1)
        return svg, {"width": int(width)}


def compute_window(points: pd.DataFrame) -> Window:
    """Return a window around these rows of `u` or `v`, with room for their names."""
    coordinates = _get_coordinates(points)
    # Entries of a unit vector are at most 1, so 0.002 is small on any of these plots.
    margin = 0.15 * np.ptp(coordinates, axis=0) + 0.002
    (left, bottom), (right, top) = (
        coordinates.min(0) - margin,
        coordinates.max(0) + margin,
    )
    return left, right, bottom, top


def plot_names(
    u: pd.DataFrame,
    v: pd.DataFrame,
    title: str = "",
    windows: Mapping[str, Window] | None = None,
    *,
    separate: bool = True,
) -> BookFigure:
    """Write each country's name at its row of `u`, and again at its row of `v`.

    With `separate`, a name that would overlap another moves to the nearest free
    position, and a faint line leads to its point if it no longer covers it. Otherwise
    each name is centred on its point. The axes have equal scales.
    Each of `windows` is outlined, for `plot_windows` to enlarge.
    """
    windows = windows or {}
    points = np.vstack([_get_coordinates(u), _get_coordinates(v), [0, 0]])
    margin = np.ptp(points, axis=0).max() * np.array([0.07, 0.03])
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    for left, right, bottom, top in windows.values():
        low = np.minimum(low, np.array([left, bottom]) - margin / 4)
        high = np.maximum(high, np.array([right, top]) + margin / 4)
    width, height = 6.8 * (high - low) / (high - low).max()
    figure, axes = create_figure(
        size=(max(width, 4) + 0.7, height + 1), figure_class=VectorFigure
    )
    _format_axes(axes, (low[0], high[0], low[1], high[1]))
    axes.set_aspect("equal")
    axes.set_title(title, loc="left", fontsize=11, pad=28, parse_math=False)
    for x, key, style in [
        (0, "Exporter: row of U", EXPORTER),
        (0.45, "Importer: row of V", IMPORTER),
    ]:
        axes.text(x, 1.03, key, transform=axes.transAxes, fontsize=9, **style)
    for label, (left, right, bottom, top) in windows.items():
        size = (right - left, top - bottom)
        axes.add_patch(
            Rectangle(
                (left, bottom), *size, fill=False, ec=GREY, ls="--", lw=0.5, alpha=0.7
            )
        )
        corners = np.array(list(product((left, right), (bottom, top))))
        x, y = corners[
            cdist(corners, points).min(axis=1).argmax()
        ]  # furthest from any point
        tag = axes.text(x, y, label, ha="center", va="center", parse_math=False)
        tag.set(weight="bold", bbox={"boxstyle": "circle,pad=0.2", "fc": "white"})
    texts = [
        axes.text(x, y, truncate_label(str(name)), parse_math=False, **NAME | style)
        for table, style in [(u, EXPORTER), (v, IMPORTER)]
        for name, (x, y) in zip(table.index, _get_coordinates(table), strict=True)
    ]
    if separate:
        figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
        figure.set_layout_engine("none")
        axes.apply_aspect()
        _separate_texts(axes, texts)
    return figure


def plot_windows(
    u: pd.DataFrame, v: pd.DataFrame, windows: Mapping[str, Window]
) -> BookFigure:
    """Enlarge parts of a `plot_names`, moving the names until none covers another.

    A dot marks an exporter's true position and a triangle an importer's. A window is
    stretched to fill its panel. A panel says so if it has no room for some names.
    """
    figure, grid = create_figure(
        len(windows), size=(5.6, 3.6 * len(windows)), squeeze=False
    )
    for axes, (label, window) in zip(grid[:, 0], windows.items(), strict=True):
        _format_axes(axes, window)
        axes.set_title(f"Window {label}", loc="left", fontsize=10, parse_math=False)
        _draw_named_points(axes, u, v)
    return figure


def plot_regions(u: pd.DataFrame, v: pd.DataFrame, region: pd.Series) -> BookFigure:
    """Draw the rows of `u` and of `v` side by side, with a symbol for each region."""
    figure, panels = create_figure(1, 2, size=(6.4, 4), sharex=True, sharey=True)
    styles = zip(cycle("os^Dvx"), cycle([RED, GOLD, BLUE, GREEN, PURPLE, "black"]))
    for name, (marker, color) in zip(sorted(set(region)), styles, strict=False):
        for axes, table in zip(panels, (u, v), strict=True):
            points = _get_coordinates(table.loc[region.index[region == name]])
            axes.scatter(*points.T, s=16, marker=marker, color=color, lw=1, label=name)
    for axes, title, letter in zip(
        panels, ("Exporters", "Importers"), "uv", strict=True
    ):
        _draw_origin_lines(axes)
        axes.set(title=title, aspect="equal")
        axes.set(xlabel=f"${letter}_{{i1}}$", ylabel=f"${letter}_{{i2}}$")
    handles, names = panels[0].get_legend_handles_labels()
    legend = figure.legend(
        handles, names, loc="outside lower center", ncols=2, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def _get_coordinates(table: pd.DataFrame) -> np.ndarray:
    if table.shape[1] < 2:
        raise ValueError("The plot needs two singular vectors: use a rank of 2.")
    return table.to_numpy(float)[:, :2]


def _draw_origin_lines(axes: Axes) -> None:
    axes.axhline(0, color="#d1d5db", lw=0.8, zorder=0)
    axes.axvline(0, color="#d1d5db", lw=0.8, zorder=0)


def _format_axes(axes: Axes, window: Window) -> None:
    _draw_origin_lines(axes)
    axes.set(xlim=window[:2], ylim=window[2:])
    axes.set(xlabel="$u_{i1}$ or $v_{i1}$", ylabel="$u_{i2}$ or $v_{i2}$")
    axes.tick_params(labelsize=8)
    axes.locator_params(nbins=6)


def _draw_named_points(axes: Axes, u: pd.DataFrame, v: pd.DataFrame) -> None:
    """Mark and label the rows of `u` and `v` that are within the limits of `axes`."""
    low, high = axes.viewLim.get_points()
    labels: list[tuple[Any, np.ndarray, dict[str, Any]]] = []
    for table, marker, style in [(u, "o", EXPORTER), (v, "^", IMPORTER)]:
        points = _get_coordinates(table)
        is_inside = ((low <= points) & (points <= high)).all(axis=1)
        x, y = points[is_inside].T
        axes.scatter(x, y, 14, style["color"], marker=marker, lw=0)
        labels += zip(table.index[is_inside], points[is_inside], cycle([style]))
    points = np.reshape([point for _, point, _ in labels], (-1, 2))
    layer = LabelLayer(axes, points, note=axes.set_title("", loc="right", size=9))
    for index in _sort_by_density(points / (high - low), 0.15):
        name, point, style = labels[index]
        layer.add_label(str(name), point, fontsize=9.5, **style)


def _sort_by_density(points: np.ndarray, radius: float) -> np.ndarray:
    """Return indices, most neighbours first: those labels have the least free space."""
    return np.argsort(-(cdist(points, points) < radius).sum(axis=1), kind="stable")


def _separate_texts(axes: Axes, texts: list[Text]) -> None:
    """Move each text to the nearest free position, with a line to its true position."""
    to_data = axes.transData.inverted().transform
    points = axes.transData.transform([text.get_position() for text in texts])
    steps = np.arange(-MAX_SHIFT_PIXELS, MAX_SHIFT_PIXELS + 1, 2)
    distances = np.hypot.outer(steps, steps)
    renderer = RendererAgg(1, 1, axes.figure.dpi)  # or else each text creates its own
    lows, highs = np.empty((2, 0, 2))
    segments, colors = [], []
    for index in _sort_by_density(points, 40):
        text, point = texts[index], points[index]
        half_size = np.array(text.get_window_extent(renderer).size) / 2 + [1, 0]
        centre = point  # retained if no position is free
        low = point + steps[:, None, None] - half_size  # step, box, coordinate
        high = low + 2 * half_size
        # Two boxes overlap if they do in both x and y, so a product counts overlaps.
        overlaps = ((low < highs) & (high > lows)).astype(np.float32)
        is_inside = ((low >= axes.bbox.min) & (high <= axes.bbox.max))[:, 0]
        is_free = (overlaps[..., 0] @ overlaps[..., 1].T == 0) & np.outer(*is_inside.T)
        if is_free.any():
            nearest = np.where(is_free, distances, np.inf).argmin()
            centre = point + steps[list(divmod(nearest, len(steps)))]
        lows = np.vstack([lows, centre - half_size])
        highs = np.vstack([highs, centre + half_size])
        text.set_position(tuple(to_data(centre)))
        if (end := point.clip(lows[-1], highs[-1])).tolist() != point.tolist():
            segments.append(to_data([point, end]))
            colors.append(text.get_color())
    leaders = LineCollection(segments, colors=colors, lw=0.4, alpha=0.55, zorder=1)
    axes.add_collection(leaders, autolim=False)
