"""Interactive figures of point clouds in two and three dimensions."""

from typing import Any

import numpy as np

from pcalib import center, cov, pca
from pcalib.core.validation import validate_table
from pcalib.interactive.display import MovingFigure

RHOS = np.arange(-20, 21) / 20
SCALES = np.arange(5, 21) / 10


def turn_direction(Y: Any) -> MovingFigure:
    """Turn the vector α over a cloud of two variables, and watch Var(αᵀX) = αᵀΣα.

    Σ is the sample covariance, with divisor n - 1. The variance along α and the
    residual at right angles to it always sum to tr Σ. The length of α can be freed,
    to show that the variance then has no maximum.

    Parameters
    ----------
    Y : array or DataFrame, n x 2
        At most 1,000 rows are drawn; the numbers use them all.

    Examples
    --------
    >>> turn_direction([[1, 2], [2, 3], [4, 4], [5, 7]])
    <Interactive figure: turn the direction α>
    """
    values, names = _validate_cloud(Y, ["X₁", "X₂"])
    fit = pca(values)
    points = center(values)[_sample_row_indices(len(values), 1000)]
    data = {
        "names": names,
        "rows": len(values),
        "points": _scale_to_unit_ball(points, points),
        "covariance": cov(values).tolist(),
        "variances": fit.variances.tolist(),
        "total": float(fit.variances.sum()),
        "directions": fit.directions.T.tolist(),
    }
    return MovingFigure("turn the direction α", "direction.js", data)


def correlation_cloud() -> MovingFigure:
    """Slide ρ and the scale s of X₂, and see the cloud before and after rotation.

    X₁ = W₁ and X₂ = s(ρW₁ + √(1 - ρ²)W₂), for 300 draws of W that are adjusted to have
    covariance exactly I (divisor n). So the cloud's covariance is exactly what the
    sliders say, [[1, ρs], [ρs, s²]], and `pca` has been run on it at every setting.

    Examples
    --------
    >>> correlation_cloud()
    <Interactive figure: correlation before and after rotation>
    """
    draws = pca(np.random.default_rng(6).normal(size=(300, 2)), ddof=0)
    noise = draws.scores / np.sqrt(draws.variances)
    settings = [(s, False) for s in SCALES] + [(SCALES[-1], True)]
    data = {
        "noise": noise.round(3).tolist(),
        "rhos": RHOS.tolist(),
        "scales": SCALES.tolist(),
        "fits": [
            [_compute_rotation(noise, rho, *each) for each in settings] for rho in RHOS
        ],
    }
    return MovingFigure("correlation before and after rotation", "correlation.js", data)


def best_fit_3d(Y: Any) -> MovingFigure:
    """Turn a cloud of three variables, with its best point, line and plane.

    The best fit of dimension q is 1ȳᵀ + F_q V_qᵀ. Its squared residuals sum to the
    eigenvalues of the scatter matrix S that it leaves out.

    Parameters
    ----------
    Y : array or DataFrame, n x 3
        At most 300 rows are drawn; the numbers use them all.

    Examples
    --------
    >>> best_fit_3d([[1, 2, 0], [2, 3, 1], [4, 4, 0], [5, 7, 3]])
    <Interactive figure: the best point, line and plane>
    """
    values, names = _validate_cloud(Y, ["Y₁", "Y₂", "Y₃"])
    E = center(values)
    fit, row_indices = pca(E), _sample_row_indices(len(E), 300)
    fitted = [fit.reconstruct(q) for q in range(3)]
    points = _scale_to_unit_ball(E[row_indices], E[row_indices])
    data = {
        "names": names,
        "rows": len(E),
        "points": points,
        "extent": np.abs(points).max(axis=0).clip(0.3, 0.7).tolist(),
        "fitted": [
            _scale_to_unit_ball(each[row_indices], E[row_indices]) for each in fitted
        ],
        "losses": [float(((E - each) ** 2).sum()) for each in fitted],
        "eigenvalues": ((len(E) - 1) * fit.variances).tolist(),
        "directions": fit.directions.T.tolist(),
    }
    return MovingFigure("the best point, line and plane", "subspace.js", data)


def _validate_cloud(Y: Any, default_names: list[str]) -> tuple[np.ndarray, list[str]]:
    """Return Y's values and column names. `default_names` sets the column count."""
    table = validate_table(Y, min_rows=len(default_names) + 1)
    if (p := table.values.shape[1]) != len(default_names):
        raise ValueError(
            f"this figure needs {len(default_names)} columns, but Y has {p}"
        )
    names = (
        default_names
        if table.columns is None
        else [str(name) for name in table.columns]
    )
    return table.values, names


def _sample_row_indices(n: int, max_count: int) -> np.ndarray:
    """Return row indices in random order, so that any prefix is a random sample."""
    return np.random.default_rng(0).permutation(n)[:max_count]


def _scale_to_unit_ball(points: np.ndarray, cloud: np.ndarray) -> list[list[float]]:
    """`points` in units of `cloud`'s radius. Three decimals is a fifth of a pixel."""
    radius = np.linalg.norm(cloud, axis=1).max() or 1
    return (points / radius).round(3).tolist()


def _compute_rotation(
    noise: np.ndarray, rho: float, s: float, scale: bool
) -> list[Any]:
    """For one setting: Cov X, Cov Z, the first direction, and X₂'s coefficients on W.

    A covariance matrix is given by its upper triangle.
    """
    coefficients = s * np.array([rho, np.sqrt(1 - rho**2)])
    X = np.column_stack([noise[:, 0], noise @ coefficients])
    fit = pca(X, scale=scale, ddof=0)
    before, after = (
        cov(A, ddof=0).flat[[0, 1, 3]] for A in (X / fit.scale, fit.scores)
    )
    parts = before, after, fit.directions[:, 0], coefficients / fit.scale[1]
    return [part.round(6).tolist() for part in parts]
