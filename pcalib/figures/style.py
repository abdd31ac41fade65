"""The colours, figure class and Axes setup that all figures share."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation
from PIL import Image

# Okabe and Ito's hues, darkened where text in them would lack contrast on white.
BLUE = "#0072b2"
GREEN = "#00795a"
RED = "#c2410c"
PURPLE = "#9c4a86"
GOLD = "#946200"
GREY = "#6b7280"

FIRST: dict[str, Any] = {"color": GREEN, "linestyle": "-", "linewidth": 2}
SECOND: dict[str, Any] = {"color": RED, "linestyle": "--", "linewidth": 2}
POINTS: dict[str, Any] = {"color": BLUE, "s": 12, "alpha": 0.45, "linewidths": 0}


class BookFigure(Figure):
    """A figure outside pyplot, which a notebook displays as a 2x, 128-colour PNG."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        rgba, png = BytesIO(), BytesIO()
        self.savefig(rgba, format="raw", dpi=2 * self.dpi)
        size = (self.get_size_inches() * 2 * self.dpi).astype(int)
        image = Image.frombytes("RGBA", tuple(size), rgba.getvalue()).convert("RGB")
        image.quantize(128, Image.Quantize.MAXCOVERAGE).save(png, format="png")
        return png.getvalue(), {"width": image.width // 2}


def create_figure(
    row_count: int = 1,
    column_count: int = 1,
    *,
    size: tuple[float, float] = (6, 4),
    layout: Literal["constrained", "compressed"] = "constrained",
    figure_class: type[BookFigure] = BookFigure,
    **subplot_options: Any,
) -> tuple[BookFigure, Any]:
    """Return a figure and its axes, as ``plt.subplots`` does. `size` is in inches."""
    figure = figure_class(figsize=size, dpi=100, layout=layout)
    panels = figure.subplots(row_count, column_count, **subplot_options)
    for axes in figure.axes:
        if axes.name == "rectilinear":
            axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def resolve_axes(
    ax: Any, shape: tuple[int, ...] = (), **figure_options: Any
) -> tuple[Figure, Any]:
    """Return the figure and the Axes to draw on: the caller's `ax`, or new ones.

    The default `shape` gives one Axes, and (rows, columns) an array of that shape.
    """
    if ax is None:
        return create_figure(*shape, squeeze=not shape, **figure_options)
    panels, count = np.ravel(np.asarray(ax, dtype=object)), int(np.prod(shape))
    if len(panels) != count or not all(isinstance(each, Axes) for each in panels):
        raise ValueError(
            f"ax must be {count} Matplotlib Axes, one for each panel, but holds "
            f"{len(panels)} of type {type(panels[0] if len(panels) else ax).__name__}"
        )
    return panels[0].get_figure(root=True), panels.reshape(shape)[()]


def add_legend(axes: Axes, handles: Sequence[Artist], title: str | None = None) -> None:
    """Add a legend below the x-axis label of `axes`. Its labels are literal text."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    labels = [str(handle.get_label()) for handle in handles]
    # A column is about 0.085 inch per character, plus 0.5 inch for the handle.
    column_inches = 0.5 + 0.085 * np.mean([len(label) for label in labels])
    max_columns = max(1, int(1.2 * axes.bbox.width / figure.dpi / column_inches))
    row_count = -(-len(labels) // max_columns)
    legend = axes.legend(
        handles,
        [""] * len(labels),  # Matplotlib treats a leading underscore specially
        title=title,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=axes.transAxes
        + ScaledTranslation(0, -0.45, figure.dpi_scale_trans),
        ncols=-(-len(labels) // row_count),
        frameon=False,
        columnspacing=1.2,
        handletextpad=0.4,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
    legend.get_title().set_parse_math(False)


def add_notes(axes: Axes, notes: Sequence[str]) -> None:
    """Write `notes`, one on each line, above the top left corner of `axes`."""
    if notes:
        axes.set_title("\n".join(notes), loc="left", fontsize=9, color=GREY)
