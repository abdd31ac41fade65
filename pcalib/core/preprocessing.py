"""Means, centring, standardising and covariance."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pcalib.core import blocks
from pcalib.core.labels import attach_labels
from pcalib.core.validation import (
    Table,
    validate_choice,
    validate_count,
    validate_table,
)

CENTRING_MODES = ("grand", "columns", "rows", "both")


def centering_matrix(n: int) -> np.ndarray:
    """The n x n centring matrix C = I - 11ᵀ/n.

    It is for illustration. To centre data use `center`, which never forms C.

    Examples
    --------
    >>> centering_matrix(2)
    array([[ 0.5, -0.5],
           [-0.5,  0.5]])
    """
    n = validate_count(n, "n", 1, np.inf)
    return np.eye(n) - 1 / n


def center(Y: Any, by: str = "columns") -> Any:
    """Subtract means from a table.

    Parameters
    ----------
    Y : array or DataFrame, n x p
    by : {"columns", "rows", "both", "grand"}
        CY, YC, CYC, or Y minus the mean of all its entries.

    Examples
    --------
    >>> center([[1, 10], [3, 30]])
    array([[ -1., -10.],
           [  1.,  10.]])
    """
    table = validate_table(Y, min_rows=1, vector=True)
    E = remove_means(table, validate_choice(by, "by", CENTRING_MODES))
    return attach_labels(E[:, 0] if np.ndim(Y) == 1 else E, table.rows, table.columns)


@blocks.ignore_overflow
def cov(X: Any, Y: Any = None, *, ddof: int = 1) -> Any:
    """The p x q covariances between the columns of X and of Y: (CX)ᵀ(CY) / (n - ddof).

    Parameters
    ----------
    X : array or DataFrame, n x p
        A vector counts as one column.
    Y : array or DataFrame, n x q, optional
        X itself by default.
    ddof : int
        The divisor is n - ddof: 1 as in R, or 0 for the divisor n.

    Examples
    --------
    >>> cov([[1, 10], [3, 30]])
    array([[  2.,  20.],
           [ 20., 200.]])
    """
    left = validate_table(X, "X", vector=True)
    right = left if Y is None else validate_table(Y, "Y", vector=True)
    left.check_paired(right)
    divisor = left.get_divisor(ddof)
    E = remove_means(left)
    S = blocks.compute_gram(E) if Y is None else E.T @ remove_means(right)
    S /= divisor
    if not np.isfinite(S).all():
        raise ValueError("the covariances are too large for float64; change the units")
    if left.columns is None and right.columns is not None:
        return attach_labels(S, range(len(S)), right.columns)
    return attach_labels(S, left.columns, right.columns)


@dataclass(frozen=True, eq=False)
class Standardiser:
    """The map y -> (y - mean) / scale, as fitted to one data matrix.

    The mean is stored as `mean` + `mean_correction`: near 1e9 one float64 has an error
    of 1e-7, which would appear in every score. `scale` is None for centring alone.
    """

    mean: np.ndarray
    mean_correction: np.ndarray
    scale: np.ndarray | None

    def transform(self, table: Table) -> np.ndarray:
        """Centre and scale other rows in the same way."""
        E = table.values - self.mean
        if table.residual is not None:
            E += table.residual
        E -= self.mean_correction
        return E if self.scale is None else np.divide(E, self.scale, out=E)

    def inverse_transform(self, E: np.ndarray) -> np.ndarray:
        """Convert back to the original units."""
        unscaled = E if self.scale is None else E * self.scale
        return unscaled + self.mean_correction + self.mean


def standardise(
    table: Table, scale: bool = False, ddof: int = 1
) -> tuple[np.ndarray, Standardiser]:
    """Centre the columns and, with `scale`, divide each by its standard deviation.

    Subtracting the mean's rounding error too makes E independent of any offset, and a
    constant column exactly 0. That pass is skipped if the error is negligible.
    """
    E, n = np.empty_like(table.values), len(table.values)
    mean = table.column_sums / n
    correction = blocks.subtract_row(table.values, mean, out=E) / n
    if table.residual is not None:
        E += table.residual
        correction = blocks.sum_columns(E) / n
    if (abs(correction) > 1e-14 * abs(E[:8]).max(axis=0)).any():
        blocks.subtract_row(E, correction, out=E)
    if not validate_choice(scale, "scale", (True, False)):
        return E, Standardiser(mean, correction, None)

    deviations = blocks.compute_column_norms(E) / np.sqrt(table.get_divisor(ddof))
    # A column such as (0.3, 0.1 + 0.2) varies only in its last bit. Scaling would
    # amplify that rounding error to variance 1, so it counts as constant too.
    constant = deviations <= np.minimum(table.precision, 2**-52) * abs(mean)
    if constant.any():
        raise ValueError(
            f"{table.format_column(constant.argmax())} is constant, so it cannot be "
            "scaled; drop it or use scale=False"
        )
    E /= deviations
    return E, Standardiser(mean, correction, deviations)


def remove_means(table: Table, by: str = "columns") -> np.ndarray:
    """The array that `center` returns. Each mode centres the columns of some view."""
    if by == "columns":
        return standardise(table)[0]
    Y, residual = table.values, table.residual
    if by == "both":
        Y, residual = standardise(table)[0], None
    view: Any = (lambda A: A.reshape(-1, 1)) if by == "grand" else np.transpose
    residual = None if residual is None else view(residual)
    E = standardise(replace(table, values=view(Y), residual=residual))[0]
    return E.T.reshape(Y.shape)
