"""Principal component regression."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pcalib.core.blocks import compute_column_norms, multiply
from pcalib.core.labels import attach_labels
from pcalib.core.pca import PCA
from pcalib.core.preprocessing import Standardiser, standardise
from pcalib.core.svd import SVD, compute_orthonormaliser, compute_svd, fix_signs
from pcalib.core.validation import (
    Table,
    validate_count,
    validate_new_rows,
    validate_table,
)

# A component counts as cancellation only below this fraction of its columns' norms, so
# that a coarsely stored column, such as a float32 timestamp, is still a variable.
CANCELLATION_RTOL = 1e-3
# The components up to the rank must account for this fraction of each column's norm.
MIN_EXPLAINED_NORM = 0.99


@dataclass(frozen=True, eq=False, repr=False)
class PCR:
    """The result of `pcr`.

    Attributes
    ----------
    intercept
        The fitted rule is y = intercept + X @ coefficients.
    pca
        The components of X that were used.
    """

    intercept: float
    pca: PCA
    _beta: np.ndarray
    _y_mean: float

    @property
    def coefficients(self) -> Any:
        """β, in X's own units. It is a copy: changing it does not change the fit."""
        return attach_labels(self._beta.copy(), self.pca._columns)

    def predict(self, X: Any) -> Any:
        """The fitted y for each row of X.

        The columns of a DataFrame are matched by name, and others are ignored. X is
        centred first, since a large offset would cancel against the intercept.
        """
        table = validate_new_rows(X, "X", self.pca._columns, len(self._beta))
        centred = replace(self.pca._standardiser, scale=None).transform(table)
        return attach_labels(self._y_mean + centred @ self._beta, table.rows)

    def __repr__(self) -> str:
        q = len(self.pca.variances)
        title = f"PCR on {q} component(s), with intercept {self.intercept:.6g}"
        return f"{title} and coefficients\n{self.coefficients}"


def pcr(X: Any, y: Any, n_components: int, *, scale: bool = False) -> PCR:
    """Regress y on the first principal components of X.

    Component k gets the coefficient γ_k = f_kᵀy / λ_k, and β = V_q γ.

    Parameters
    ----------
    X : array or DataFrame, n x p
    y : array or Series, n
    n_components : int
        From 0, which predicts the mean of y, to the rank of the centred X, which is
        least squares. More is refused, since it would divide by λ = 0.
    scale : bool
        Whether to standardise the columns of X first.

    Examples
    --------
    >>> fit = pcr([[0, 0], [1, 1], [2, 2]], [1, 3, 5], 1)
    >>> fit.coefficients.round(6), round(fit.intercept, 6)
    (array([1., 1.]), 1.0)
    """
    table, response = validate_regression_data(X, y)
    q = validate_count(n_components, "n_components", 0, *table.get_rank_limit())
    E, standardiser = standardise(table, scale)
    svd = fix_signs(compute_svd(E, q))
    y_centred, y_standardiser = standardise(response)
    terms = compute_coefficient_terms(table, E, standardiser, svd, y_centred[:, 0])
    check_rank(terms, q, table.name)

    beta = terms.sum(axis=1)
    fit = PCA(E, svd, len(E) - 1, table.columns, table.rows, standardiser)
    y_mean = y_standardiser.inverse_transform(np.zeros(1)).item()
    return PCR(y_mean - float(np.asarray(fit.mean) @ beta), fit, beta, y_mean)


def validate_regression_data(X: Any, y: Any, min_rows: int = 2) -> tuple[Table, Table]:
    """Check the predictors, the single response, and that their rows are paired."""
    table = validate_table(X, "X", min_rows=min_rows)
    response = validate_table(y, "y", min_rows=1, vector=True)
    table.check_paired(response)
    if (column_count := response.values.shape[1]) != 1:
        raise ValueError(f"y must be one column, but it has {column_count}")
    return table, response


def compute_coefficient_terms(
    table: Table, E: np.ndarray, standardiser: Standardiser, svd: SVD, y: np.ndarray
) -> np.ndarray:
    """Each component's term of β, as a column: v_k f_kᵀy / λ_k, in X's own units.

    The columns stop at the numerical rank of X. A component is beyond it if it is no
    larger than the rounding error of X, as when one column is the sum of two others.
    """
    d, V = svd.d, svd.V
    norms = compute_column_norms(E)
    rounding = estimate_rounding(table, standardiser)
    noise = np.minimum(rounding, CANCELLATION_RTOL * norms)
    rank = np.logical_and.accumulate(d > noise @ abs(V)).sum()
    weights = V[:, :rank] / d[:rank]
    U = multiply(E, weights)
    if rank < len(d):
        unexplained = compute_column_norms(U.T @ E) < MIN_EXPLAINED_NORM * norms
        if unexplained.any():
            raise ValueError(
                f"{table.format_column(unexplained.argmax())} is so small beside the "
                "others that it is lost in their rounding; change its units or use "
                "scale=True"
            )
    # The formula needs uncorrelated scores, and a small λ would amplify the correlation
    # that rounding leaves. T, which is almost I, removes it.
    T = compute_orthonormaliser(U)
    terms = weights @ T * (y @ U @ T)
    return terms if standardiser.scale is None else terms / standardiser.scale[:, None]


def estimate_rounding(table: Table, standardiser: Standardiser) -> np.ndarray:
    """For each column of E, the norm of the rounding error of its input type."""
    norms = table.precision * compute_column_norms(table.values)
    return norms if standardiser.scale is None else norms / standardiser.scale


def check_rank(terms: np.ndarray, q: int, name: str) -> None:
    """Reject a regression on components that have no variance."""
    if (rank := terms.shape[1]) < q:
        raise ValueError(
            f"cannot use {q} components: {name} has rank {rank} after centring, since "
            f"some columns are constant or collinear; use at most {rank}"
        )
