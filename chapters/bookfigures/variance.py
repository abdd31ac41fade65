"""Drawings for the chapters on variance and on the direction that maximises it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike, NDArray

from pcalib.figures.style import (
    BLUE,
    FIRST,
    GOLD,
    GREEN,
    GREY,
    PURPLE,
    RED,
    SECOND,
    BookFigure,
    create_figure,
)

type Array = NDArray[np.float64]

_ANGLES = np.linspace(0, 2 * np.pi, 361)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_LINE_STYLES = [(GREEN, "-"), (RED, "--"), (BLUE, "-."), (PURPLE, ":")]
_TEXT_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85}
_TEXT: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "fontsize": 12,
    "bbox": _TEXT_BOX,
}


def _compute_eigenpairs(A: Array) -> tuple[Array, Array]:
    """Eigenvalues, largest first, and eigenvectors (as rows) that point rightwards."""
    values, vectors = np.linalg.eigh(A)
    vectors = vectors * np.where(vectors[0] < 0, -1, 1)
    return values[::-1], vectors.T[::-1]


def _evaluate_quadratic_form(A: Array, points: Array) -> Array:
    """The value of x'Ax for each x along the last axis of `points`."""
    return np.einsum("...i,ij,...j->...", points, A, points)


def _draw_arrow(
    axes: Axes, start: Any, end: Any, color: str, linestyle: str = "-"
) -> None:
    style = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0, "linewidth": 2}
    style |= {"color": color, "linestyle": linestyle}
    axes.annotate("", tuple(end), tuple(start), arrowprops=style)


def _draw_label(
    axes: Axes, point: Any, text: str, color: str = "black", **text_options: Any
) -> None:
    axes.text(point[0], point[1], text, color=color, **(_TEXT | text_options))


def _format_square_axes(axes: Axes, limit: float, letter: str = "x") -> None:
    """Make `axes` a square about the origin, with equal scales."""
    axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    axes.set(xlabel=f"${letter}_1$", ylabel=f"${letter}_2$")
    axes.locator_params(nbins=5)


def _draw_rectangle(
    axes: Axes, corner: Any, sides: Any, text: str, color: str, size: int
) -> None:
    """Draw a tinted rectangle with `text` at its centre."""
    box = Rectangle(corner, *sides, facecolor=(color, 0.18), edgecolor="black")
    axes.add_patch(box)
    _draw_label(axes, box.get_center(), text, fontsize=size, bbox=None)


def plot_circle_image(A: ArrayLike) -> BookFigure:
    """Show how a symmetric 2 x 2 matrix moves the unit circle and three vectors."""
    A = np.asarray(A, dtype=float)
    values, (first, second) = _compute_eigenpairs(A)
    arrows = [(first, "v_1"), (second, "v_2"), (np.array([0.0, 1.0]), "x")]
    figure, panels = create_figure(1, 2, size=(6, 2.6), sharey=True)
    for axes, matrix, name in zip(panels, [np.eye(2), A], ["", "A"], strict=True):
        axes.plot(*(_CIRCLE @ matrix).T, color=GREY, linewidth=1)
        for (vector, letter), line_style in zip(arrows, _LINE_STYLES, strict=False):
            tip = matrix @ vector
            _draw_arrow(axes, (0, 0), tip, line_style[0])
            label_position = tip + 0.55 * tip / np.linalg.norm(tip)
            _draw_label(
                axes, label_position, f"${name}{letter}$", line_style[0], bbox=None
            )
        limit = np.abs(values).max()
        _format_square_axes(axes, 1.25 * limit)
        axes.set_ylim(-0.85 * limit, 0.85 * limit)
    panels[0].set_title("Before")
    panels[1].set(title="After multiplying by $A$", ylabel="")
    return figure


def plot_basis_projections(w: ArrayLike) -> BookFigure:
    """Project the plane's coordinate vectors on the line of the unit vector `w`."""
    w = np.asarray(w, dtype=float)
    figure, axes = create_figure(size=(6, 4))
    axes.axline((0, 0), tuple(w), color=GREY, linewidth=1)
    _draw_label(axes, 1.3 * w, "line of $w$", GREY)
    for j, (e, color) in enumerate(zip(np.eye(2), [GREEN, RED], strict=True), 1):
        projection = w * (w @ e)
        _draw_arrow(axes, (0, 0), e, color)
        _draw_label(axes, 1.08 * e, f"$e_{j}$", color)
        axes.plot(*np.array([e, projection]).T, color=color, linestyle=":")
        segment = np.outer([0, 1], projection).T
        axes.plot(
            *segment, color=color, linewidth=4 * j, alpha=0.4, solid_capstyle="butt"
        )
        axes.plot(*projection, "os"[j - 1], color=color)
        text = rf"$\Vert Pe_{j}\Vert^2 = {projection @ projection:.2f}$"
        _draw_label(axes, projection + np.array([0.06, -0.04]), text, color, ha="left")
    axes.set(xlim=(-0.15, 1.5), ylim=(-0.12, 1.15), aspect="equal")
    axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    return figure


def _draw_gradients(axes: Axes, point: Array, gradient: Array) -> None:
    """At a point of the unit circle, draw its normal and the way `gradient` points."""
    _draw_arrow(axes, point, point + 0.7 * gradient / np.linalg.norm(gradient), BLUE)
    _draw_arrow(axes, point, 1.4 * point, "black")
    axes.plot(*point, "o", color="black")


def plot_tangent_level_line(c: ArrayLike) -> BookFigure:
    """Draw level lines of f(x) = c'x over the unit circle, and the tangent one."""
    c = np.asarray(c, dtype=float)
    length = float(np.linalg.norm(c))
    best, tangent = c / length, np.array([c[1], -c[0]]) / length
    figure, axes = create_figure(size=(6, 4.8))
    for fraction in (-1, -0.5, 0, 0.5, 1):
        ends = fraction * best + np.outer([-1.1, 1.35], tangent)
        axes.plot(*ends.T, color=BLUE, linestyle="--", linewidth=1)
        _draw_label(axes, ends[1], f"$f = {fraction * length:g}$", BLUE, fontsize=11)
    axes.plot(*_CIRCLE.T, color="black")
    for point in (best, -tangent):
        _draw_gradients(axes, point, c)
    _draw_label(axes, best + np.array([0.25, -0.02]), "maximum", ha="left", fontsize=11)
    _draw_label(
        axes, -tangent - [0.25, 0.25], "not\nstationary", ha="right", fontsize=11
    )
    _draw_label(axes, 1.9 * best, r"$\nabla f$", BLUE)
    _draw_label(axes, 1.3 * best - 0.22 * tangent, r"$\nabla g$", bbox=None)
    _draw_label(axes, 0.72 * best - 1.2 * tangent, r"$\nabla f$", BLUE)
    _draw_label(axes, -1.58 * tangent, r"$\nabla g$")
    _format_square_axes(axes, 1.95)
    return figure


def plot_mean_of_squares(values: ArrayLike) -> BookFigure:
    """Show the variance of equally likely `values` as a gap above the parabola x^2."""
    x = np.asarray(values, dtype=float)
    mean, low, high = x.mean(), x.mean() ** 2, np.mean(x**2)
    grid = np.linspace(x.min() - 0.4, x.max() + 0.3)
    figure, axes = create_figure(size=(6, 4))
    axes.plot(grid, grid**2, color=GREY, linewidth=1)
    axes.plot(x, x**2, "o", color=BLUE)
    axes.plot([mean, mean], [low, high], color="black")
    axes.plot(mean, high, "s", color=GREEN, markersize=8)
    axes.plot(mean, low, "D", color=RED, markersize=7)
    text = f"mean of the squares, {high:.2f}"
    _draw_label(axes, (mean - 0.15, high + 0.8), text, GREEN, ha="right")
    text = f"square of the mean, {low:.2f}"
    _draw_label(axes, (mean + 0.15, low - 1.2), text, RED, ha="left")
    gap = (mean - 0.15, low + 0.3 * (high - low))
    _draw_label(axes, gap, f"gap, {high - low:.2f}", ha="right", bbox=None)
    axes.set(xlabel="$x$", ylabel="$x^2$")
    return figure


def plot_square_of_sum(a: float = 3, b: float = 2) -> BookFigure:
    """Draw (a + b)^2 as four tiles, beside the same tiles named for Var(A + B)."""
    figure, panels = create_figure(1, 2, size=(6, 3.3))
    names = [
        ("$(a+b)^2$", "ab", [["$a^2$", "$ab$"], ["$ba$", "$b^2$"]]),
        (
            "Var$(A+B)$",
            "AB",
            [["Var$(A)$", "Cov\n$(A,B)$"], ["Cov$(B,A)$", "Var$(B)$"]],
        ),
    ]
    starts, sides = (0, a), (a, b)
    for axes, (title, letters, texts) in zip(panels, names, strict=True):
        for i, j in np.ndindex(2, 2):
            corner, color = (starts[j], starts[i]), GREEN if i == j else GOLD
            _draw_rectangle(axes, corner, (sides[j], sides[i]), texts[i][j], color, 13)
        for start, side, letter in zip(starts, sides, letters, strict=True):
            _draw_label(axes, (start + side / 2, -0.35), f"${letter}$")
            _draw_label(axes, (-0.35, start + side / 2), f"${letter}$")
        axes.set(xlim=(-0.7, a + b + 0.1), ylim=(a + b + 0.1, -0.7), aspect="equal")
        axes.set_title(title, fontsize=14)
        axes.set_axis_off()
    return figure


def plot_centring_as_projection(y: ArrayLike) -> BookFigure:
    """Split a column of two observations into its mean part and its centred part."""
    y = np.asarray(y, dtype=float)
    level = np.full(2, y.mean())
    figure, axes = create_figure(size=(6, 4.2))
    axes.axline((0, 0), slope=1, color=GREY, linewidth=1)
    axes.axline((0, 0), slope=-1, color=GREY, linewidth=1, linestyle="--")
    axes.plot(*np.array([level, y, y - level]).T, color=GREY, linestyle=":")
    parts = [(y, "$y$", BLUE), (level, r"$\bar y\,\mathbf{1}$", GREEN)]
    for tip, name, color in [*parts, (y - level, "$Cy$", RED)]:
        _draw_arrow(axes, (0, 0), tip, color)
        _draw_label(axes, tip + np.array([0.3, 0]), name, color, ha="left", fontsize=14)
    _draw_label(axes, 0.6 * level + [-0.3, 0.1], "entries equal", GREY, ha="right")
    _draw_label(
        axes, 1.25 * (y - level) + [0.3, 0], "entries sum to 0", GREY, ha="left"
    )
    limit = np.abs(y).max()
    axes.set(xlim=(-0.4 * limit, 1.2 * limit), ylim=(-0.55 * limit, 0.75 * limit))
    axes.set(xlabel="observation 1", ylabel="observation 2", aspect="equal")
    return figure


def plot_two_divisors(
    sizes: ArrayLike, scatters: ArrayLike, variance: float
) -> BookFigure:
    """Plot average sums of squared deviations, over n and over n - 1, against n."""
    n, scatters = np.asarray(sizes), np.asarray(scatters, dtype=float)
    figure, axes = create_figure(size=(6, 3.6))
    axes.axhline(variance, **FIRST, label=r"$\sigma^2$")
    axes.plot(n, variance * (n - 1) / n, **SECOND, label=r"$\sigma^2(n-1)/n$")
    axes.plot(n, scatters / (n - 1), "o", color=GREEN, label="simulated, divisor $n-1$")
    axes.plot(n, scatters / n, "s", color=RED, label="simulated, divisor $n$")
    axes.set(xlabel="sample size $n$", ylabel="average estimate", xticks=n)
    axes.set_ylim(0, 1.15 * variance)
    axes.legend(frameon=False, loc="lower right", fontsize=11)
    return figure


def plot_quadratic_form_terms() -> BookFigure:
    """Lay out the terms of the 3 x 3 quadratic form, and mark the symmetric pairs."""
    figure, axes = create_figure(size=(6, 3.6))
    for i, j in np.ndindex(3, 3):
        weights = rf"\alpha_{i + 1}" + ("^2" if i == j else rf"\alpha_{j + 1}")
        color = GREEN if i == j else (GOLD, BLUE, PURPLE)[i + j - 1]
        term = rf"${weights}\,\sigma_{{{i + 1}{j + 1}}}$"
        _draw_rectangle(axes, (j, i), (1, 1), term, color, 16)
        pair = f"pair {min(i, j) + 1} and {max(i, j) + 1}"
        role = "variance" if i == j else pair
        _draw_label(axes, (j + 0.5, i + 0.84), role, fontsize=11, bbox=None)
    for k in range(3):
        _draw_label(axes, (k + 0.5, -0.18), f"$j = {k + 1}$")
        _draw_label(axes, (-0.22, k + 0.5), f"$i = {k + 1}$")
    axes.set(xlim=(-0.45, 3.02), ylim=(3.02, -0.35))
    axes.set_axis_off()
    return figure


def plot_combination_variance(correlations: Sequence[float]) -> BookFigure:
    """Plot Var(w X1 + (1 - w) X2) for unit variances and up to four correlations."""
    w = np.linspace(0, 1, 101)
    figure, axes = create_figure(size=(6, 3.8))
    for rho, (color, line) in zip(correlations, _LINE_STYLES, strict=False):
        curve = _evaluate_quadratic_form(
            np.array([[1, rho], [rho, 1]]), np.column_stack([w, 1 - w])
        )
        axes.plot(w, curve, color=color, linestyle=line, linewidth=2)
        _draw_label(
            axes, (0.5, curve[50] + 0.09), rf"$\rho = {rho:g}$", color, bbox=None
        )
    axes.set(xlabel="coefficient $w$ of $X_1$", ylabel="variance of $wX_1 + (1-w)X_2$")
    axes.set_ylim(-0.03, 1.15)
    return figure


def plot_common_correlation() -> BookFigure:
    """Show which correlations three variables can all share with one another."""
    rho = np.linspace(-1, 1, 41)
    matrices = [(1 - r) * np.eye(3) + r for r in rho]
    combinations = {"X_1+X_2+X_3": [1, 1, 1], "X_1-X_2": [1, -1, 0]}
    figure, axes = create_figure(size=(6, 3.6))
    for (name, weights), line in zip(
        combinations.items(), [FIRST, SECOND], strict=True
    ):
        curve = [
            _evaluate_quadratic_form(matrix, np.array(weights, float))
            for matrix in matrices
        ]
        axes.plot(rho, curve, **line, label=f"Var$({name})$")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.axvspan(-1, -0.5, color=GREY, alpha=0.18, linewidth=0)
    _draw_label(axes, (-0.75, 7), "impossible", bbox=None)
    axes.set(xlabel=r"common correlation $\rho$", ylabel="value of the formula")
    axes.set(xlim=(-1, 1), xticks=[-1, -0.5, 0, 0.5, 1])
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(0.27, 1), fontsize=11)
    return figure


def plot_variance_against_norm(
    Sigma: ArrayLike, weights: dict[str, ArrayLike]
) -> BookFigure:
    """Plot variance against the norm of the coefficients, for up to four directions."""
    matrix = np.asarray(Sigma, dtype=float)
    length = np.linspace(0, 4, 81)
    figure, axes = create_figure(size=(6, 3.6))
    for (name, coefficients), (color, line) in zip(
        weights.items(), _LINE_STYLES, strict=False
    ):
        vector = np.asarray(coefficients, dtype=float)
        unit_variance = _evaluate_quadratic_form(
            matrix, vector / np.linalg.norm(vector)
        )
        axes.plot(
            length,
            unit_variance * length**2,
            line,
            color=color,
            linewidth=2,
            label=name,
        )
        axes.plot(1, unit_variance, "o", color=color)
    axes.axvline(1, color=GREY, linewidth=1)
    axes.set(xlabel=r"length of $\alpha$", ylabel=r"variance $\alpha^\top\Sigma\alpha$")
    axes.set(xlim=(0, 4), ylim=(0, 2.5 * np.trace(matrix)), xticks=range(5))
    for text in axes.legend(frameon=False, fontsize=11, loc="upper right").get_texts():
        text.set_parse_math(False)
    return figure


def plot_tangent_ellipses(Sigma: ArrayLike) -> BookFigure:
    """Draw level curves of a positive definite 2 x 2 form over the unit circle."""
    Sigma = np.asarray(Sigma, dtype=float)
    values, vectors = _compute_eigenpairs(Sigma)
    figure, axes = create_figure(size=(6, 5.6))
    axes.plot(*_CIRCLE.T, color="black", linewidth=1.5)
    between = {"color": GREY, "linestyle": ":", "linewidth": 1.5}
    levels = [(values[0], FIRST), (Sigma[0, 0], between), (values[1], SECOND)]
    for level, line in levels:
        ellipse = _CIRCLE * np.sqrt(level / values) @ vectors
        axes.plot(*ellipse.T, **line, label=f"variance {level:.2f}")
    for k, (vector, color) in enumerate(zip(vectors, [GREEN, RED], strict=True), 1):
        axes.plot(*np.array([vector, -vector]).T, "o", color=color, markersize=8)
        _draw_label(axes, 0.8 * vector, f"$v_{k}$", color)
        _draw_label(axes, -0.76 * vector, f"$-v_{k}$", color)
    for point in (*vectors, np.array([1.0, 0.0])):
        _draw_gradients(axes, point, Sigma @ point)
    _draw_label(axes, 1.9 * vectors[0], r"$\Sigma\alpha$", BLUE)
    _draw_label(axes, (1.52, 0), r"$\alpha$")
    _draw_label(axes, (1.7, 0.55), r"$\Sigma\alpha$", BLUE)
    _format_square_axes(axes, 1.9, "a")
    figure.legend(loc="outside upper center", ncols=3, frameon=False, columnspacing=1)
    return figure


def plot_variance_on_sphere(Sigma: ArrayLike) -> BookFigure:
    """Map a 3 x 3 form over the unit sphere, with its top eigenvector as the pole.

    The point at latitude s and longitude t is
    sin(s) v1 + cos(s) (cos(t) v2 + sin(t) v3), so the equator holds the unit vectors
    orthogonal to v1.
    """
    Sigma = np.asarray(Sigma, dtype=float)
    values, vectors = _compute_eigenpairs(Sigma)
    longitude, latitude = np.meshgrid(np.linspace(-135, 225, 241), np.arange(-90, 91))
    t, s = np.radians(longitude), np.radians(latitude)
    points = np.stack([np.sin(s), np.cos(s) * np.cos(t), np.cos(s) * np.sin(t)], -1)
    height = _evaluate_quadratic_form(Sigma, points @ vectors)
    figure, axes = create_figure(size=(6, 3.9))
    levels = np.linspace(values[2], values[0], 7)
    axes.contourf(longitude, latitude, height, levels, cmap="Blues", alpha=0.5)
    lines = axes.contour(longitude, latitude, height, levels[1:-1], colors=GREY)
    fraction = (levels[1:-1] - values[2]) / (values[0] - values[2])
    label_positions = [
        (90, angle) for angle in np.degrees(np.arcsin(np.sqrt(fraction)))
    ]
    axes.clabel(lines, fontsize=11, colors="black", fmt="%g", manual=label_positions)
    axes.axhline(0, **SECOND)
    for position, name in [(0, "v_2"), (90, "v_3"), (180, "-v_2"), (-90, "-v_3")]:
        axes.plot(position, 0, "o", color="black")
        _draw_label(axes, (position, -14), f"${name}$", bbox=None)
    axes.set_yticks([-90, -45, 0, 45, 90], ["$-v_1$", "−45°", "0°", "45°", "$v_1$"])
    axes.set(
        xlabel="longitude, in degrees", ylabel="latitude", xticks=[-90, 0, 90, 180]
    )
    return figure
