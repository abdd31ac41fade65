"""Position text labels so that each identifies its own point and overlaps no other.

A label has no leader line only if it is clearly nearer its own point than any rival.
Positions are computed at draw time, so they stay valid when the layout, the figure
size or the axis limits change. All lengths are in typographic points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation, Text
from numpy.typing import NDArray

type Array = NDArray[Any]

MAX_LABEL_LENGTH = 26
ADJACENT_GAP = 2.5  # between a point and a label that has no leader line
RIVAL_MARGIN = 3  # how much further from that label every rival must be
LEADER_GAPS = range(10, 200, 8)
SAMPLES_PER_SEGMENT = 80
# Candidate directions, relative to the direction from the origin to the point.
ANGLE_OFFSETS = np.radians(sorted(range(-165, 181, 15), key=abs))
# Penalties of a candidate position. Each step through LEADER_GAPS costs 1.
RIVAL_PENALTY = 5.0  # has a leader line, but is adjacent to another point or arrow
MARK_PENALTY = 30.0  # covers a line or a marker; an optional label is then hidden
CROSSING_PENALTY = 300.0  # its leader line crosses another label
OVERLAP_PENALTY = 3000.0  # overlaps another label or the frame


def get_variable_names(fit: Any) -> Array:
    """Return the column names of `fit`, or X1, X2, ... if it was fitted to an array."""
    if isinstance(fit.directions, pd.DataFrame):
        return np.array([str(name) for name in fit.directions.index], dtype=object)
    return np.array([f"X{j + 1}" for j in range(len(fit.directions))], dtype=object)


def truncate_label(name: str) -> str:
    """Elide the middle of a long name: similar names often differ only at the end."""
    name = " ".join(name.split())
    half = MAX_LABEL_LENGTH // 2
    if len(name) <= MAX_LABEL_LENGTH:
        return name
    return f"{name[:half]}…{name[1 - half :]}"


@dataclass(frozen=True)
class _Label:
    text: Annotation
    leader: Line2D
    leader_gaps: Sequence[float]
    is_required: bool
    is_arrow: bool


class LabelLayer(Artist):
    """The labels of one Axes, positioned greedily in the order that they were added.

    `points` are the plotted markers, and `arrow_tips` the ends of arrows from the
    origin, in data coordinates. `note`, if given, reports the number of hidden labels.
    """

    zorder = -1  # drawn before the labels that it positions

    def __init__(
        self,
        axes: Axes,
        points: Array,
        arrow_tips: Array | None = None,
        note: Text | None = None,
    ) -> None:
        super().__init__()
        self._host, self._points, self._note = axes, points, note
        self._tips = points[:0] if arrow_tips is None else arrow_tips
        self._labels: list[_Label] = []
        self._view: list[float] = []
        self.set_in_layout(False)
        axes.add_artist(self)

    def add_label(
        self,
        name: str,
        point: Array,
        *,
        max_gap: float = np.inf,
        is_required: bool = False,
        is_arrow: bool = False,
        **style: Any,
    ) -> None:
        """Label `point`. Unless `is_required`, hide it if no position is free."""
        text = self._host.annotate(
            truncate_label(name),
            (point[0], point[1]),
            xytext=(0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            parse_math=False,
            in_layout=False,
            path_effects=[withStroke(linewidth=2.5, foreground="white")],
            **style,
        )
        color = "black" if is_arrow else text.get_color()
        leader = Line2D([], [], color=color, lw=0.6, gid="leader", in_layout=False)
        self._host.add_artist(leader)
        gaps = [gap for gap in LEADER_GAPS if gap <= max_gap]
        self._labels.append(_Label(text, leader, gaps, is_required, is_arrow))

    def draw(self, renderer: RendererBase) -> None:
        """Reposition the labels if the size or the limits of the Axes have changed."""
        scale = 1 / np.asarray(renderer.points_to_pixels(1.0)).item()
        view = [
            *(scale * np.array(self._host.bbox.size)).round(1),
            *self._host.viewLim.extents,
        ]
        if view != self._view:
            self._view = view
            self._position_labels(renderer, scale)

    def _position_labels(self, renderer: RendererBase, scale: float) -> None:
        transform = self._host.transData
        origin = scale * transform.transform((0, 0))
        tips = scale * transform.transform(self._tips)
        points = _thin_points(scale * transform.transform(self._points))
        frame = scale * np.array(self._host.bbox.extents)
        scene = _Scene(frame, points, origin, tips)
        hidden_count = 0
        for label in self._labels:
            anchor = scale * transform.transform(label.text.xy)
            label.text.set_visible(True)
            size = scale * np.array(label.text.get_window_extent(renderer).size)
            cost, box, has_leader = scene.find_position(label, anchor, size / 2 + 0.5)
            is_visible = scene.contains(anchor) and (
                label.is_required or cost < MARK_PENALTY
            )
            label.text.set_visible(is_visible)
            label.leader.set_visible(is_visible and has_leader)
            if not is_visible:
                hidden_count += 1
                continue
            label.text.set_position(tuple((box[:2] + box[2:]) / 2 - anchor))
            ends = np.array([anchor, anchor.clip(box[:2], box[2:])])
            label.leader.set_data(*transform.inverted().transform(ends / scale).T)
            scene.reserve(box, ends if has_leader else None)
        if self._note is not None:
            self._note.set_text(
                f"names omitted: {hidden_count}" if hidden_count else ""
            )


class _Scene:
    """What a new label must avoid. A box is (left, bottom, right, top)."""

    def __init__(self, frame: Array, points: Array, origin: Array, tips: Array) -> None:
        self.frame, self.points, self.origin, self.tips = frame, points, origin, tips
        self.shafts = _sample_segments(origin, tips)
        self.line_samples = _thin_points(self.shafts.reshape(-1, 2))
        self.boxes = np.empty((0, 4))

    def contains(self, point: Array) -> bool:
        return bool((self.frame[:2] <= point).all() and (point <= self.frame[2:]).all())

    def reserve(self, box: Array, leader: Array | None) -> None:
        self.boxes = np.vstack([self.boxes, box])
        if leader is not None:
            samples = _sample_segments(leader[0], leader[1:])[0]
            self.line_samples = np.vstack([self.line_samples, _thin_points(samples)])

    def find_position(
        self, label: _Label, anchor: Array, half_size: Array
    ) -> tuple[float, Array, bool]:
        """Return the lowest cost, its box, and whether that box needs a leader line."""
        x, y = anchor - self.origin
        angles = np.arctan2(y, x) + ANGLE_OFFSETS
        units = np.column_stack([np.cos(angles), np.sin(angles)])
        edge_offsets = half_size * np.clip(2 * units, -1, 1)
        rivals = self._get_rivals(anchor, label.is_arrow)
        point_penalty = 1.0 if label.is_required else MARK_PENALTY
        best = (np.inf, self.frame, False)
        for step, gap in enumerate([ADJACENT_GAP, *label.leader_gaps]):
            if best[0] <= step:
                break
            centres = anchor + gap * units + edge_offsets
            boxes = np.hstack([centres - half_size, centres + half_size])
            costs = step + OVERLAP_PENALTY * self._is_blocked(boxes)
            # The remaining tests are slower, so skip boxes that cannot be the best.
            boxes, costs = boxes[costs < best[0]], costs[costs < best[0]]
            if not len(boxes):
                continue
            costs += point_penalty * _count_near(boxes, self.points, 1.5).clip(max=4)
            costs += MARK_PENALTY * (_count_near(boxes, self.line_samples, 1) > 0)
            is_ambiguous = _count_near(boxes, rivals, ADJACENT_GAP + RIVAL_MARGIN) > 0
            costs[is_ambiguous] += RIVAL_PENALTY if step else np.inf
            if step:
                costs += self._penalise_leaders(boxes, anchor)
            if costs.min() < best[0]:
                best = (costs.min(), boxes[costs.argmin()], step > 0)
        return best

    def _is_blocked(self, boxes: Array) -> Array:
        """Whether each box overlaps a label or extends beyond the frame."""
        low, high = boxes[:, None, :2], boxes[:, None, 2:]
        overlaps = ((low < self.boxes[:, 2:]) & (high > self.boxes[:, :2])).all(axis=2)
        is_outside = ((low < self.frame[:2]) | (high > self.frame[2:])).any(axis=(1, 2))
        return overlaps.any(axis=1) | is_outside

    def _penalise_leaders(self, boxes: Array, anchor: Array) -> Array:
        """Penalise a leader line that crosses a label or passes another arrow's tip."""
        samples = _sample_segments(anchor, anchor.clip(boxes[:, :2], boxes[:, 2:]))
        samples = samples[:, ::3]
        tips = self.tips[np.hypot(*(self.tips - anchor).T) > 4]
        crosses_label = _enters(samples, self.boxes)
        passes_tip = _enters(samples, np.hstack([tips - 3, tips + 3]))
        return CROSSING_PENALTY * crosses_label + MARK_PENALTY * passes_tip

    def _get_rivals(self, anchor: Array, is_arrow: bool) -> Array:
        """Return points on all arrows (or all markers) except the one at `anchor`."""
        marks = self.shafts if is_arrow else self.points[:, None]
        own_index = np.hypot(*(marks[:, -1] - anchor).T).argmin()
        return _thin_points(np.delete(marks, own_index, axis=0).reshape(-1, 2))


def _thin_points(points: Array) -> Array:
    """Keep one point in each cell of a 1-point grid, to bound the cost of a search."""
    return points[np.unique(points.round() @ [1, 1j], return_index=True)[1]]


def _enters(segments: Array, boxes: Array) -> Array:
    """Whether each sampled segment has a sample inside one of `boxes`."""
    x, y = segments[..., :1], segments[..., 1:]
    left, bottom, right, top = boxes.T
    return ((left < x) & (x < right) & (bottom < y) & (y < top)).any(axis=(1, 2))


def _sample_segments(start: Array, ends: Array) -> Array:
    """Return evenly spaced points from `start` to each end: (ends, samples, 2)."""
    return np.linspace(start, ends, SAMPLES_PER_SEGMENT, axis=1)


def _count_near(boxes: Array, points: Array, radius: float) -> Array:
    """Count, for each box, the `points` within `radius` of it."""
    low, high = boxes[:, None, :2], boxes[:, None, 2:]
    in_range = (points > low.min(axis=0) - radius) & (
        points < high.max(axis=0) + radius
    )
    x, y = points[in_range.all(axis=1)].T
    left, bottom, right, top = boxes.T[:, :, None]
    dx, dy = x - x.clip(left, right), y - y.clip(bottom, top)
    return (dx**2 + dy**2 < radius**2).sum(axis=1)
