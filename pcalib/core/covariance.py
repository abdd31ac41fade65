"""Principal components of a covariance or correlation matrix, without the data."""

from typing import Any

import numpy as np

from pcalib.core.components import Components, validate_n_components
from pcalib.core.svd import compute_svd, fix_signs
from pcalib.core.validation import Table, validate_choice, validate_table

# Each correlation may have this much rounding error, or more if the input is float32.
CORRELATION_ATOL = 1e-12
# Below p times this, an eigenvalue of the correlation matrix is rounding error.
ZERO_EIGENVALUE_ATOL = 2e-15


def pca_from_covariance(
    covariance: Any, n_components: float | None = None, *, scale: bool = False
) -> Components:
    """Principal components from a covariance or correlation matrix Σ = VΛVᵀ.

    The directions are the columns of V, and the variances are the eigenvalues λ.
    Without the data there are no scores.

    Parameters
    ----------
    covariance : array or DataFrame, p x p
        Symmetric and positive semidefinite, to within floating-point rounding.
    n_components : int or float, optional
        How many to keep, or the proportion of variance to explain. By default all p.
    scale : bool
        Whether to convert it to the correlation matrix first.

    Examples
    --------
    >>> pca_from_covariance([[5, 2], [2, 2]]).variances.round(6)
    array([6., 1.])
    """
    table = validate_table(covariance, "covariance", min_rows=1, allow_missing=True)
    A = _factorise_covariance(table, validate_choice(scale, "scale", (True, False)))
    p = len(A)
    q, proportion = validate_n_components(n_components, p, f"covariance is {p} x {p}")
    svd = compute_svd(A, q).truncate(proportion)
    return Components(A, fix_signs(svd), 1, table.columns)


def check_not_covariance(table: Table) -> None:
    """Reject a covariance matrix with equal row and column names, passed as data."""
    if table.rows is None or not table.rows.equals(table.columns):
        return
    if table.rows.tolist() == list(range(len(table.rows))):  # pandas' default labels
        return
    try:
        _factorise_covariance(table, scale=False)
    except ValueError:
        return
    raise ValueError(
        "Y is a covariance or correlation matrix, not data: it is symmetric and "
        "positive semidefinite, with the same row and column names; use "
        "pca_from_covariance(Y), or pass Y.to_numpy() if its rows are observations"
    )


def _factorise_covariance(table: Table, scale: bool) -> np.ndarray:
    """A matrix A such that AᵀA is the covariance or, with `scale`, correlation matrix.

    It works on the correlations, so that units affect neither checks nor accuracy.
    """
    S, (n, p) = table.values, table.values.shape
    if n != p:
        raise ValueError(f"covariance must be square, not {n} x {p}; for data, use pca")
    if np.isnan(S).any():
        cell = table.format_cell(*np.argwhere(np.isnan(S))[0])
        raise ValueError(f"covariance lacks a value in {cell}; fill both triangles")
    invalid = (S.diagonal() <= 0) & (bool(scale) | S.any(axis=0) | S.any(axis=1))
    if invalid.any():
        j = invalid.argmax()
        raise ValueError(
            f"{table.format_column(j)} has variance {S[j, j]:g}, so it "
            + ("cannot be scaled" if scale else "is not positive semidefinite")
        )

    deviations = np.sqrt(S.diagonal())
    divisors = np.where(deviations > 0, deviations, 1)
    R = S / divisors / divisors[:, None]
    tolerance = max(CORRELATION_ATOL, 4 * np.max(table.precision))
    i, j = divmod(int(abs(R - R.T).argmax()), p)
    if abs(R[i, j] - R[j, i]) > tolerance:
        raise ValueError(
            f"covariance is not symmetric: {table.format_cell(i, j)} is {S[i, j]}, but "
            f"{table.format_cell(j, i)} is {S[j, i]}"
        )
    eigenvalues, Q = np.linalg.eigh((R + R.T) / 2)
    if not eigenvalues[0] >= -p * tolerance:
        raise ValueError(
            "covariance is not positive semidefinite: its correlation matrix has the "
            f"eigenvalue {eigenvalues[0]:.3g}; check the entries, or give more digits"
        )
    eigenvalues[eigenvalues < p * ZERO_EIGENVALUE_ATOL] = 0
    return (Q * np.sqrt(eigenvalues)).T * (1 if scale else deviations)
