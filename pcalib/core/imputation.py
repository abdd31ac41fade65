"""Filling missing values by iterated low-rank fits."""

from dataclasses import replace
from typing import Any

import numpy as np

from pcalib.core.labels import attach_labels, format_location
from pcalib.core.preprocessing import standardise
from pcalib.core.svd import compute_svd
from pcalib.core.validation import Table, validate_count, validate_table

# Iteration stops when no value moves by this fraction of its column's observed range.
STEP_RTOL = 1e-10
# Keeps a least-squares step finite where the observed values do not determine it.
DAMPING = 1e-6


def impute_low_rank(
    Y: Any, rank: int, *, scale: bool = False, max_iterations: int = 2000
) -> Any:
    """A copy of Y with each NaN filled from a centred fit of the given rank.

    The missing values start at their column means. Each iteration fits `pca` to the
    filled matrix and predicts each row's missing values from its observed ones. At
    convergence they equal their values in the fit's `reconstruct()`. Observed values
    never change.

    Parameters
    ----------
    Y : array or DataFrame, n x p
    rank : int
        The number of components, below min(n - 1, p). A row needs at least `rank`
        observed values, and a column `rank` + 1.
    scale : bool
        Whether each fit standardises the columns. Use it if their units differ.
    max_iterations : int
        Raises a ValueError if the values have not converged after this many.

    Notes
    -----
    Filled values lie exactly on the fit, so a later PCA overstates the variance that
    the first `rank` components explain, and its intervals are too narrow.

    Examples
    --------
    >>> impute_low_rank([[1, 2], [2, 4], [3, np.nan], [4, 8]], 1)[2].round(6)
    array([3., 6.])
    """
    table = validate_table(Y, min_rows=3, allow_missing=True)
    missing = np.isnan(table.values)
    rank = _validate_rank(rank, table, missing)
    max_iterations = validate_count(max_iterations, "max_iterations", 1, np.inf)
    if table.residual is not None and table.residual[~missing].any():
        raise ValueError("Y has values that float64 would round; use Y.astype(float)")

    # Subtracting the minimum keeps a large offset from hiding small steps.
    offset = np.nanmin(table.values, axis=0)
    shifted = table.values - offset
    tolerances = STEP_RTOL * np.nanmax(shifted, axis=0)
    filled = np.where(missing, np.nanmean(shifted, axis=0), shifted)
    for _ in range(max_iterations):
        current = replace(table, values=filled, residual=None)
        E, standardiser = standardise(current, scale)
        fitted = _fit_observed_values(E, compute_svd(E, rank).V, ~missing)
        step = np.where(missing, standardiser.inverse_transform(fitted) - filled, 0)
        filled += step
        if (abs(step) <= tolerances).all():
            result = np.where(missing, filled + offset, table.values)
            return attach_labels(result, table.rows, table.columns)
    raise ValueError(
        f"the missing values did not converge in {max_iterations} iterations at rank "
        f"{rank}; use a lower rank, scale=True or a larger max_iterations"
    )


def _fit_observed_values(
    E: np.ndarray, V: np.ndarray, observed: np.ndarray
) -> np.ndarray:
    """FVᵀ, where each row of F is the least-squares fit to that row's observed values.

    F = EV has the same fixed point, but converges far more slowly in mixed units.
    """
    F, identity = E @ V, np.eye(V.shape[1])
    grams = np.tensordot(observed, V[:, :, None] * V[:, None, :], axes=1)
    gradients = (observed * (E - F @ V.T)) @ V
    F += np.linalg.solve(grams + DAMPING * identity, gradients[:, :, None])[:, :, 0]
    return F @ V.T


def _validate_rank(rank: Any, table: Table, missing: np.ndarray) -> int:
    """Require enough observed values in each row and column to determine the fit."""
    n, p = missing.shape
    if p < 2:
        raise ValueError("Y needs at least 2 columns, to fill one from the others")
    reason = f"Y has {n} rows and {p} columns, and a full-rank fit accepts any values"
    rank = validate_count(rank, "rank", 1, min(n - 1, p) - 1, reason)
    for axis_name, labels, counts, minimum in [
        ("column", table.columns, n - missing.sum(axis=0), rank + 1),
        ("row", table.rows, p - missing.sum(axis=1), rank),
    ]:
        if counts.min() < minimum:
            raise ValueError(
                f"{format_location(axis_name, labels, counts.argmin())} of Y has "
                f"{counts.min()} observed value(s), and rank {rank} needs at least "
                f"{minimum}; drop that {axis_name} or use a lower rank"
            )
    return rank
